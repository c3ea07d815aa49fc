//! Blank lines and line ends.

use godex::worker::Outcome;

use super::assert_lands;
use crate::fixture::{Editor, code};

#[test]
fn a_new_function_gets_the_scripts_own_gap() {
    for gap in ["\n", "\n\n"] {
        let head = format!("func a():\n\tpass\n{gap}func b():\n\tpass\n");
        assert_lands(
            &format!("{head}#I x /#\nfunc d():\n\tpass\n"),
            code("func c():\n\tpass"),
            &format!("{head}{gap}func c():\n\tpass\n{gap}func d():\n\tpass\n"),
        );
    }
}

#[test]
fn a_new_statement_adds_no_gap() {
    let script = "func a():\n\tone()\n\t#I x /#\nfunc b():\n\tpass\n";
    assert_lands(script, code("two()"), &script.replace("#I x /#", "two()"));
}

#[test]
fn a_fix_typed_on_the_blank_line_gives_that_line_back() {
    assert_lands(
        "func a():\n\tpass\n\nfunc b():\n\tpass\n#F /#\nfunc c():\n\tpass\n",
        code("func c() -> void:\n\tpass"),
        "func a():\n\tpass\n\nfunc b():\n\tpass\n\nfunc c() -> void:\n\tpass\n",
    );
}

#[test]
fn a_question_typed_on_the_blank_line_gives_that_line_back() {
    let script = "func a():\n\tpass\n\nfunc b():\n\tpass\n#A why /#\nfunc c():\n\tpass\n";
    let mut editor = Editor::asking(script);
    editor.end_request(Outcome::Explanation {
        markdown: "Because.".into(),
        summary: String::new(),
    });
    assert_eq!(editor.status(), "answered");
    assert_eq!(editor.text(), script.replace("#A why /#", ""));
}

#[test]
fn a_marker_on_a_line_of_its_own_leaves_no_line_behind() {
    assert_lands(
        "func a():\n\tpass\n\n\n#F /#\nfunc b():\n\tpass\n",
        code("func b() -> void:\n\tpass"),
        "func a():\n\tpass\n\n\nfunc b() -> void:\n\tpass\n",
    );
}

#[test]
fn blank_lines_of_the_block_are_not_rewritten() {
    assert_lands(
        "#F\n\nvar a\nvar b\n\t\nvar c\n/#\nvar d",
        code("var a\nvar b := 1\n\nvar c"),
        "\nvar a\nvar b := 1\n\t\nvar c\nvar d",
    );
}

#[test]
fn a_block_at_the_end_gets_the_final_line_end() {
    for script in [
        "#F\nvar a\n/#",
        "#F\nvar a\n/#\n",
        "#F /#\nvar a",
        "#I x /#",
    ] {
        assert_lands(script, code("var a := 1"), "var a := 1\n");
    }
}
