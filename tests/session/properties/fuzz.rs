//! Any text at all goes through without a panic, and changes no code outside its target.

use godex::change::answer;
use godex::request::marker::Mode;
use godex::session::Action;
use godex::text::{markdown, one_line};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::check;
use crate::fixture::{Editor, Reply, code, edits};

/// The pieces of a text, each followed by `|`. Some stand twice, to be drawn more often.
const PIECES: &str = "\n|\n|\n|\n\t|\n\t|\n  |\n#I x /#\n|\n#F\n|\n/#\n|\n#F /#\n|\n#R /#\n|#A |\
    #/2#|/|#| |\u{a0}|\u{3000}|é|🎮|a|b|\"|'''|\\|(|)|]|:|```|...|func f():|static |var v|\
    class C:|if x:|else:|@export |enum {A}|extends N|\u{feff}|<block>|\"code\":\"|\\u00|\
    #region|#endregion|## |match x:|;";
const MEMBERS: [&str; 5] = [
    "var m",
    "var n = v",
    "signal s",
    "func g():\n\tpass",
    "@rpc",
];

fn text(most: usize) -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

fn reply() -> impl Strategy<Value = Reply> {
    let whole = text(12).prop_map(|text| code(&text));
    let edit = (text(3), text(5)).prop_map(|(find, replace)| edits(&[(&find, &replace)]));
    let member = select(&MEMBERS[..]).prop_map(str::to_owned);
    let declarations = vec(prop_oneof![4 => member, 1 => text(4)], 0..2);
    (prop_oneof![3 => whole, 1 => edit], declarations).prop_map(|(reply, declarations)| {
        let texts: Vec<&str> = declarations.iter().map(String::as_str).collect();
        reply.declaring(&texts)
    })
}

/// Has the newest request answered, and accepts the answer if it waits.
fn land(editor: &mut Editor, reply: &Reply) {
    editor.insist(reply);
    editor.press(Action::Accept);
    let mut messages = editor.reports.iter().chain(&editor.toasts);
    assert!(!messages.any(|message| message.contains("hit a bug")));
}

/// Returns whether anything landed.
fn run_at(text: &str, line: usize, reply: &Reply) -> bool {
    let mut editor = Editor::open(text);
    editor.go_to_line(line);
    editor.press(Action::Run);
    let Some(open) = editor.worker.requests.values().next() else {
        return false;
    };
    let target = open.input.request.snapshot.target.clone();
    land(&mut editor, reply);
    if editor.status() != "applied" {
        assert_eq!(editor.text(), text);
        return false;
    }

    // A member that is deleted takes its annotations and doc comment along, and says so.
    let notes = editor.newest_job().record.notes().concat();
    let mut after = editor.lines.iter();
    for (number, line) in text.split('\n').enumerate() {
        let may_go = line.trim().starts_with(['@', '#']) && notes.contains("Removed");
        if !target.touches(number) && !line.trim().is_empty() && !may_go {
            assert!(after.any(|kept| kept == line), "{line:?} is gone");
        }
    }
    editor.press(Action::Retry);
    land(&mut editor, &code("a"));
    true
}

#[test]
fn code_outside_the_target_stays() {
    check(1500, 0.25, (text(40), reply()), |(text, reply)| {
        let mut has_landed = false;
        for line in 0..text.split('\n').count() {
            has_landed |= run_at(&text, line, &reply);
        }
        has_landed
    });
}

#[test]
fn any_edit_meanwhile_is_survived() {
    let inputs = (text(30), reply(), 0..100_usize, 0..3_usize, text(6));
    check(1500, 0.25, inputs, |(text, reply, line, count, typed)| {
        let mut editor = Editor::asking(&format!("#F\na\n{text}\n/#\nb"));
        if editor.worker.requests.is_empty() {
            return false;
        }
        let start = line % editor.lines.len();
        let end = editor.lines.len().min(start + count);
        editor.edit(start..end, &typed.split('\n').collect::<Vec<_>>());
        land(&mut editor, &reply);
        editor.worker.model_calls > 0
    });
}

#[test]
fn messages_are_read_without_a_panic() {
    check(3000, 1.0, text(30), |message| {
        assert!(answer::parse(Mode::Fix, Some(&message)).is_err());
        assert!(answer::preview(&message).is_none_or(|code| code.len() <= message.len()));
        assert!(markdown::read(&message).len() <= message.len());
        assert!(!one_line(&message).contains(char::is_control));
        true
    });
}
