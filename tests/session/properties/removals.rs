//! No statement, member, annotation or comment disappears unnoticed.

use godex::session::Action;
use proptest::sample::{select, subsequence};

use super::check;
use crate::fixture::{Editor, code, edits};

const BLOCK: [&str; 12] = [
    "## Fires once.",
    "@rpc(\"any_peer\")",
    "func shoot():",
    "\t# Spend first.",
    "\tammo -= 1",
    "\tsound.play()",
    "\tspawn(bullet)",
    "\tfired.emit()",
    "",
    "signal emptied",
    "",
    "var reload_time := 2.0",
];
/// The lines of `BLOCK` that an answer can lack and still be code.
const LOSABLE: [usize; 8] = [0, 1, 3, 4, 5, 6, 9, 11];
const STAND_INS: [&str; 4] = ["", "\t# as before", "\t# 同上", "\t..."];

fn script() -> String {
    format!("#F add a return type\n{}\n/#\n", BLOCK.join("\n"))
}

#[test]
fn what_whole_code_leaves_out_is_kept_listed_or_held() {
    let inputs = (subsequence(&LOSABLE[..], 1..4), select(&STAND_INS[..]));
    check(200, 1.0, inputs, |(lost, stand_in)| {
        let mut answer = BLOCK;
        answer[2] = "func shoot() -> void:";
        for &line in &lost {
            answer[line] = if (4..7).contains(&line) { stand_in } else { "" };
        }
        let mut editor = Editor::asking(&script());
        editor.insist(&code(&answer.join("\n")));
        if lost.iter().any(|line| !BLOCK[*line].contains('#')) {
            assert_eq!(editor.status(), "held, as it may be a mistake");
            assert_eq!(editor.worker.model_calls, 2);
            editor.press(Action::Accept);
        }
        assert_eq!(editor.status(), "applied");
        assert_kept_or_listed(&editor, &lost);
        true
    });
}

#[test]
fn what_an_edit_deletes_goes_at_once_and_is_listed() {
    check(200, 1.0, subsequence(&LOSABLE[..], 1..4), |lost| {
        let pairs: Vec<(&str, &str)> = lost.iter().map(|line| (BLOCK[*line], "")).collect();
        let mut editor = Editor::asking(&script());
        editor.answer(&edits(&pairs));
        assert_eq!(editor.status(), "applied");
        for (number, line) in BLOCK.iter().enumerate() {
            let is_there = editor.lines.iter().any(|own| own == line);
            assert_eq!(is_there, !lost.contains(&number), "{line}");
        }
        assert_kept_or_listed(&editor, &lost);
        true
    });
}

#[track_caller]
fn assert_kept_or_listed(editor: &Editor, lost: &[usize]) {
    let outcome = editor.outcome();
    for &line in lost {
        assert!(outcome.contains(BLOCK[line].trim()), "{outcome}");
    }
}
