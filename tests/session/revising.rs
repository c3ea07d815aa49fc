//! What `#R` revises, and what it may take away.

use expect_test::expect;
use godex::request::Request;
use godex::session::Action;

use crate::fixture::{Editor, code};

fn with_result() -> Editor {
    let mut editor = Editor::asking("func a():\n\t#I move /#\n\tlast()\n");
    let reply = code("walk(speed)\nturn()").declaring(&["var speed = 1", "var spare = 1"]);
    editor.answer(&reply);
    editor
}

fn open_request(editor: &Editor) -> &Request {
    &editor.worker.requests[&editor.oldest_request()]
        .input
        .request
}

#[test]
fn a_revision_replaces_the_result_and_what_it_declared() {
    let mut editor = with_result();
    editor.type_below("turn()", "\t#R run /#");
    assert_eq!(open_request(&editor).revision.earlier_prompts, ["move"]);
    editor.answer(&code("run(speed)").declaring(&["var speed = 2"]));
    expect![[r#"
        applied, calls: 2
        Removed `turn()`.
        ---
        var speed = 2
        var spare = 1


        func a():
        →run(speed)
        →last()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn a_member_that_the_user_has_edited_is_theirs() {
    let mut editor = with_result();
    editor.replace("speed = 1", "speed = 5");
    editor.type_below("turn()", "\t#R run /#");
    editor.insist(&code("run(speed)").declaring(&["var speed = 2"]));
    expect![[r#"
        applied, calls: 3
        Removed `turn()`.
        The script already has `speed`, which cannot be changed from here, so the answer's version is left out.
        ---
        var speed = 5
        var spare = 1


        func a():
        →run(speed)
        →last()
    "#]].assert_eq(&editor.outcome());
}

#[test]
fn an_empty_revision_asks_the_first_question_again() {
    let mut editor = with_result();
    editor.type_below("turn()", "\t#R /#");
    let request = open_request(&editor);
    assert_eq!(request.intent.prompt, "move");
    assert!(!request.shown.text.contains("walk"));
    editor.answer(&code("run(speed)"));
    expect![[r#"
        applied, calls: 2
        ---
        var speed = 1


        func a():
        →run(speed)
        →last()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn an_empty_revision_after_a_revision_asks_that_again() {
    let mut editor = with_result();
    editor.type_below("turn()", "\t#R run /#");
    editor.answer(&code("run(speed)"));
    editor.type_below("run(", "\t#R /#");
    let request = open_request(&editor);
    assert_eq!(request.intent.prompt, "run");
    assert_eq!(request.revision.earlier_prompts, ["move"]);
    assert_eq!(request.shown.code(), ["\twalk(speed)", "\tturn()"]);
}

#[test]
fn an_empty_revision_never_takes_the_users_line_unasked() {
    let mut editor = with_result();
    editor.type_below("walk(", "\tmine()");
    editor.type_below("turn()", "\t#R /#");
    editor.insist(&code("run(speed)"));
    assert_eq!(editor.status(), "held, as you edited the block");
    assert!(editor.text().contains("mine()"));
}

#[test]
fn an_empty_revision_keeps_the_users_line_where_it_can() {
    let mut editor = with_result();
    editor.type_below("walk(", "\tmine()");
    editor.type_below("turn()", "\t#R /#");
    editor.answer(&code("walk(speed)\nturn(2)"));
    expect![[r#"
        applied, calls: 2
        ---
        var speed = 1


        func a():
        →walk(speed)
        →mine()
        →turn(2)
        →last()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn a_revision_that_drops_the_users_line_waits() {
    let mut editor = with_result();
    editor.type_below("walk(", "\tmine()");
    editor.type_below("turn()", "\t#R run /#");
    editor.insist(&code("run(speed)"));
    expect![[r#"
        held, as it may be a mistake, calls: 3
        The answer leaves out `mine()`, `turn()`.
        ---
        var speed = 1
        var spare = 1


        func a():
        →walk(speed)
        →mine()
        →turn()
        →#R run /#
        →last()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn the_nearest_result_is_revised() {
    let mut editor = with_result();
    editor.type_below("last()", "\t#I more /#");
    editor.answer(&code("more()"));
    editor.type_below("turn()", "\t#R x /#");
    let block = open_request(&editor).shown.code();
    assert_eq!(block, ["\twalk(speed)", "\tturn()"]);
}

#[test]
fn a_result_that_was_undone_cannot_be_revised() {
    let mut editor = with_result();
    editor.undo();
    editor.type_below("last()", "\t#R x /#");
    assert_eq!(editor.status(), "failed");
}

#[test]
fn retry_generates_the_result_again() {
    let mut editor = with_result();
    editor.press(Action::Retry);
    assert_eq!(open_request(&editor).intent.prompt, "move");
    editor.answer(&code("fly()"));
    assert_eq!(editor.text(), "func a():\n\tfly()\n\tlast()\n");
}
