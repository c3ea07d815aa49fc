//! "Applied" means that the script changed.

use expect_test::expect;

use super::check;
use crate::fixture::{Editor, Reply, code, edits};

#[track_caller]
fn assert_unchanged(script: &str, reply: Reply) {
    let mut editor = Editor::asking(script);
    editor.insist(&reply);
    assert_eq!(editor.status(), "unchanged", "{}", editor.outcome());
    assert_eq!(editor.text(), script);
    assert!(editor.undo_steps.is_empty());
    assert!(editor.reports[0].starts_with("Godex unchanged (res://player.gd): Nothing was"));
}

#[test]
fn the_prompt_stays_if_the_answer_is_the_block() {
    let script = "#F is it right\nfunc a():\n\tb()\n\t\n\tc()\n/#\n";
    assert_unchanged(script, code("func a():\n\tb()\n\n\tc()"));
    assert_unchanged(script, code("```\nfunc a():\n    b()\n\n    c()\n```"));
    assert_unchanged(script, edits(&[]));
    assert_unchanged(script, edits(&[("b()", "b()")]));
}

#[test]
fn white_space_at_the_ends_of_lines_is_no_change() {
    let script = "#F /#\nfunc a():  \n\tb()\n";
    assert_unchanged(script, code("func a():\n\tb()  "));
}

#[test]
fn the_prompt_stays_if_the_answer_declares_what_is_there() {
    let script = "signal died\n\nfunc a():\n\t#I add a died signal /#\n\tpass\n";
    assert_unchanged(script, code("").declaring(&["signal died"]));
}

#[test]
fn the_prompt_stays_if_the_only_change_is_refused() {
    check(
        "var speed = 1\n\n#F be faster /#\nfunc a():\n\tmove(speed)\n",
        edits(&[]).declaring(&["var speed = 2"]),
        expect![[r#"
            unchanged, calls: 2
            The script already has `speed`, which cannot be changed from here, so the answer's version is left out.
            ---
            var speed = 1

            #F be faster /#
            func a():
            →move(speed)
        "#]],
    );
}

#[test]
fn an_empty_insertion_fails() {
    check(
        "func a():\n\t#I x /#\n\tpass\n",
        code(""),
        expect![[r#"
        failed, calls: 1
        Nothing was changed: reword the prompt or close it with /3#. The answer is empty.
        ---
        func a():
        →#I x /#
        →pass
    "#]],
    );
}

#[test]
fn an_empty_block_is_no_deletion_unless_one_was_asked_for() {
    check(
        "func a():\n\t#F x /#\n\tb()\n\tc()\n",
        code(""),
        expect![[r#"
            held, as it may be a mistake, calls: 2
            The answer leaves out `b()`.
            ---
            func a():
            →#F x /#
            →b()
            →c()
        "#]],
    );
    check(
        "func a():\n\t#F delete /#\n\tb()\n\tc()\n",
        code(""),
        expect![[r#"
            applied, calls: 1
            Removed `b()`.
            ---
            func a():
            →c()
        "#]],
    );
}
