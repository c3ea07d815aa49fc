//! A right answer lands for one model call, whatever its indentation.

use godex::session::Action;
use proptest::prelude::*;
use proptest::sample::select;

use super::check;
use crate::fixture::{Editor, code};

const STATEMENTS: [&str; 7] = [
    "a()",
    "b = \"é # 体 🎮\"",
    "c = \"\"\"  \n\t one\n\n    two  \n```\n#I x /#\n  \"\"\"",
    "d = r'''\\'\n/#\n\t'''",
    "e = 'one\\\n        two'",
    "f()  # it's",
    "g = [\"\"\"\n x\"\"\", '\t']",
];

/// A statement and how many levels it is in.
type Statement = (usize, &'static str);

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let statement = (0..4_usize, select(&STATEMENTS[..]));
    prop::collection::vec(statement, 1..8).prop_map(with_headers)
}

/// Puts an `if` before each step inwards.
fn with_headers(statements: Vec<Statement>) -> Vec<Statement> {
    let mut lines = Vec::new();
    let mut level = 0;
    for (goal, text) in statements {
        for header_level in level..goal {
            lines.push((header_level, "if x:"));
        }
        lines.push((goal, text));
        level = goal;
    }
    lines
}

fn unit() -> impl Strategy<Value = &'static str> {
    select(&["\t", "  ", "   ", "    "][..])
}

fn written(statements: &[Statement], base: usize, unit: &str) -> String {
    let mut lines = Vec::new();
    for (level, text) in statements {
        lines.push(unit.repeat(base + level) + text);
    }
    lines.join("\n")
}

/// The answer in any style, at any depth, and trimmed, fenced or with Windows' line ends.
fn answer_for(statements: &[Statement]) -> impl Strategy<Value = String> + use<> {
    let statements = statements.to_vec();
    (unit(), 0..4_usize, 0..4).prop_map(move |(unit, base, wrapping)| {
        let answer = written(&statements, base, unit);
        match wrapping {
            0 => answer,
            1 => answer.trim_start().to_owned(),
            2 => format!("```gdscript\n{answer}\n```"),
            _ => answer.replace('\n', "\r\n"),
        }
    })
}

fn cases() -> impl Strategy<Value = (Vec<Statement>, String, &'static str)> {
    statements()
        .prop_flat_map(|statements| (Just(statements.clone()), answer_for(&statements), unit()))
}

#[test]
fn an_insertion_keeps_its_structure_and_strings() {
    check(400, 1.0, cases(), |(statements, answer, unit)| {
        let head = format!("func a():\n{unit}if y:\n");
        let mut editor = Editor::asking(&format!("{head}{unit}{unit}#I x /#\n"));
        editor.answer(&code(&answer));
        let expected = format!("{head}{}\n", written(&statements, 2, unit));
        assert_eq!(editor.text(), expected);
        true
    });
}

#[test]
fn a_block_that_comes_back_in_any_style_is_unchanged() {
    check(400, 1.0, cases(), |(statements, answer, unit)| {
        let block = written(&statements, 1, unit);
        let script = format!("func a():\n{unit}first()\n{unit}#F\n{block}\n{unit}/#\n");
        let mut editor = Editor::open(&script);
        editor.go_to("#F");
        editor.press(Action::Run);
        editor.answer(&code(&answer));
        assert_eq!(editor.status(), "unchanged", "{}", editor.outcome());
        assert_eq!(editor.text(), script);
        true
    });
}
