//! The script changes while a request runs or waits for Accept.

use expect_test::expect;
use godex::check::Unavailable;
use godex::session::{Action, Event, JobId};
use godex::worker::{Failure, Outcome};

use crate::fixture::{Editor, code, edits};

const FUNCTION: &str = "func a():$0\n\tone()\n\ttwo()\n\tthree()\n";
const USES_MEMBER: &str = "var my_hp = 1\nfunc a():\n\t#I heal /#\n\tpass\nfunc b():\n\tpass\n";

#[test]
fn an_untouched_script_is_compiled_once() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.answer(&code("my_hp += 1"));
    assert_eq!(editor.status(), "applied");
    assert_eq!(editor.worker.compiled.len(), 1);
    assert_eq!(editor.undo_steps.len(), 1);
}

#[test]
fn an_edit_elsewhere_costs_a_compile_and_no_call() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.type_below("func b", "\tprint(1)");
    editor.answer(&code("my_hp += 1"));
    assert_eq!(editor.worker.compiled.len(), 2);
    expect![[r#"
        applied, calls: 1
        ---
        var my_hp = 1
        func a():
        →my_hp += 1
        →pass
        func b():
        →print(1)
        →pass
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn an_edit_during_the_second_check_starts_a_third() {
    let mut editor = Editor::asking(USES_MEMBER);
    let job = editor.oldest_request();
    editor.type_below("func b", "\tprint(1)");
    editor.answer_without_waiting(job, &code("my_hp += 1"));
    editor.type_text("2");
    editor.finish_check(job);
    assert_eq!(editor.status(), "checking");
    editor.finish_check(job);
    assert_eq!(editor.status(), "applied");
}

#[test]
fn a_saved_file_has_the_answer_compiled_again() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.send(Event::ProjectChanged);
    editor.answer(&code("my_hp += 1"));
    assert_eq!(editor.worker.compiled.len(), 2);
}

#[test]
fn an_edit_that_the_session_missed_is_not_overwritten() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.lines[5] = "\tmine()".into();
    editor.answer(&code("my_hp += 1"));
    expect![[r#"
        applied, calls: 1
        ---
        var my_hp = 1
        func a():
        →my_hp += 1
        →pass
        func b():
        →mine()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn the_second_of_two_clashing_answers_is_repaired() {
    let mut editor = Editor::asking("func a():\n\t#I fade /#\n\tpass\n");
    editor.type_below("pass", "\t#I grow /#");
    editor.answer(&code("var tween := create_tween()"));
    editor.answer(&code("var tween := create_tween()"));
    let repair = &editor.worker.requests[&JobId(1)].input;
    assert!(repair.outdated_by[0].contains("tween is declared twice"));
    assert!(repair.request.shown.text.contains("var tween"));
    editor.answer(&code("tween.play()"));
    expect![[r#"
        applied, calls: 3
        ---
        func a():
        →var tween := create_tween()
        →pass
        →tween.play()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn an_answer_that_a_rename_broke_is_held_if_it_is_not_repaired() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.replace("my_hp", "my_health");
    editor.insist(&code("my_hp += 1"));
    expect![[r#"
        held, as it does not compile, calls: 3
        Line 3, `my_hp += 1`: my_hp is not declared.
        ---
        var my_health = 1
        func a():
        →#I heal /#
        →pass
        func b():
        →pass
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn a_failed_repair_does_not_cost_the_first_answer() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.replace("my_hp", "my_health");
    editor.answer(&code("my_hp += 1"));
    editor.end_request(Outcome::Failed(Failure::Timeout { seconds: 9 }));
    assert_eq!(editor.status(), "held, as it does not compile");
    editor.replace("my_health", "my_hp");
    editor.press(Action::Accept);
    assert!(editor.text().contains("\tmy_hp += 1\n"));
}

#[test]
fn accept_shows_an_error_that_came_while_the_answer_waited() {
    let mut editor = Editor::open(USES_MEMBER);
    editor.settings.review_before_apply = true;
    editor.press(Action::Run);
    editor.answer(&code("my_hp += 1"));
    assert_eq!(editor.status(), "ready for review");
    editor.replace("my_hp", "my_health");
    editor.press(Action::Accept);
    assert_eq!(editor.status(), "held, as it does not compile");
    assert!(editor.toasts[0].starts_with("The script has changed."));
    editor.press(Action::Accept);
    assert_eq!(editor.status(), "applied");
}

#[test]
fn a_moved_marker_is_checked_where_it_stands() {
    let mut editor = Editor::asking("func a():\n\t#I x /#\nfunc b():\n\tvar c = 1\n");
    editor.edit(1..4, &["func b():", "\tvar c = 1", "\t#I x /#"]);
    editor.insist(&code("var c = 2"));
    expect![[r#"
        held, as it does not compile, calls: 3
        Line 4, `var c = 2`: c is declared twice.
        ---
        func a():
        func b():
        →var c = 1
        →#I x /#
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn an_edit_that_stops_the_compiler_holds_the_answer() {
    let mut editor = Editor::asking(USES_MEMBER);
    let job = editor.oldest_request();
    editor.edit(0..0, &["extends Nod"]);
    editor.answer_without_waiting(job, &code("my_hp += 1"));
    editor.worker.obstacle = Some(Unavailable::Blocked {
        line: 0,
        message: "No such class.".into(),
    });
    editor.finish_checks();
    assert_eq!(editor.status(), "held, as it cannot be checked");
    editor.press(Action::Accept);
    assert_eq!(editor.status(), "applied");
}

#[test]
fn edits_of_different_lines_merge() {
    let mut editor = Editor::asking(FUNCTION);
    editor.replace("one()", "one(1)");
    editor.answer(&code("func a():\n\tone()\n\ttwo(2)\n\tthree()"));
    expect![[r#"
        applied, calls: 1
        ---
        func a():
        →one(1)
        →two(2)
        →three()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn a_line_that_the_user_deleted_stays_deleted() {
    let mut editor = Editor::asking(FUNCTION);
    editor.delete_line("one()");
    editor.answer(&edits(&[("three()", "three(3)")]));
    assert_eq!(editor.text(), "func a():\n\ttwo()\n\tthree(3)\n");
}

#[test]
fn a_last_line_does_not_join_the_answers_helper() {
    let mut editor = Editor::asking(FUNCTION);
    editor.type_below("three()", "\tmine()");
    editor.answer(&code(
        "func a():\n\tone()\n\ttwo()\n\tthree()\n\thelp()\n\n\nfunc help():\n\tpass",
    ));
    expect![[r#"
        applied, calls: 1
        ---
        func a():
        →one()
        →two()
        →three()
        →mine()
        →help()


        func help():
        →pass
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn a_line_is_not_moved_under_a_new_condition() {
    let mut editor = Editor::asking(FUNCTION);
    editor.type_below("one()", "\tmine()");
    editor.answer(&code("func a():\n\tif b:\n\t\tone()\n\t\ttwo()\n\tthree()"));
    expect![[r#"
        held, as you edited the block, calls: 1
        ---
        func a():
        →one()
        →mine()
        →two()
        →three()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn a_line_stays_above_the_answers_else() {
    let mut editor = Editor::asking("func a():$0\n\tif b:\n\t\tone()\n");
    editor.type_below("one()", "\t\tmine()");
    editor.answer(&code("func a():\n\tif b:\n\t\tone()\n\telse:\n\t\ttwo()"));
    let expected = "func a():\n\tif b:\n\t\tone()\n\t\tmine()\n\telse:\n\t\ttwo()\n";
    assert_eq!(editor.text(), expected);
}

#[test]
fn a_line_is_not_left_below_a_new_return() {
    let mut editor = Editor::asking(FUNCTION);
    editor.type_below("three()", "\tmine()");
    editor.answer(&edits(&[("three()", "return three()")]));
    assert_eq!(editor.status(), "held, as you edited the block");
}

#[test]
fn a_new_function_goes_below_a_line_that_follows_its_marker() {
    let mut editor = Editor::asking("func a():\n\tone()\n\t#I x /#\n");
    editor.type_below("#I", "\tmine()");
    editor.answer(&code("func b():\n\tpass"));
    let expected = "func a():\n\tone()\n\tmine()\n\n\nfunc b():\n\tpass\n";
    assert_eq!(editor.text(), expected);
}

#[test]
fn only_an_overlap_is_a_conflict_and_accept_keeps_the_other_edits() {
    let mut editor = Editor::asking(FUNCTION);
    editor.replace("one()", "one(1)");
    editor.replace("three()", "three(4)");
    editor.answer(&edits(&[("three()", "three(3)")]));
    assert_eq!(editor.status(), "held, as you edited the block");
    editor.press(Action::Accept);
    expect![[r#"
        applied, calls: 1
        ---
        func a():
        →one(1)
        →two()
        →three(3)
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn accept_does_not_cover_an_overlap_that_the_user_has_not_seen() {
    let mut editor = Editor::asking(FUNCTION);
    editor.replace("one()", "one(5)");
    editor.answer(&edits(&[("one()", "one(1)"), ("three()", "three(3)")]));
    editor.replace("three()", "three(4)");
    editor.press(Action::Accept);
    assert_eq!(editor.status(), "held, as you edited the block");
    assert!(editor.text().contains("three(4)"));
}

#[test]
fn a_change_that_the_user_has_made_too_is_nothing_to_apply() {
    let mut editor = Editor::asking(FUNCTION);
    editor.replace("two()", "two(2)");
    editor.answer(&edits(&[("two()", "two(2)")]));
    assert_eq!(editor.status(), "unchanged");
}

#[test]
fn converting_the_indent_is_no_edit() {
    let mut editor = Editor::asking("func a():$0\n    if b:\n        one()\n");
    editor.replace("    ", "\t");
    editor.answer(&code("func a():\n    if b:\n        one(1)"));
    assert_eq!(editor.text(), "func a():\n\tif b:\n\t\tone(1)\n");
}

#[test]
fn text_after_the_marker_is_kept() {
    let mut editor = Editor::asking("func a():\n\t#I x /#\n\tmine()\n");
    editor.edit(1..3, &["\t#I x /#\tmine()"]);
    editor.answer(&code("one()"));
    assert_eq!(editor.status(), "held, as you edited the block");
    editor.press(Action::Accept);
    assert_eq!(editor.text(), "func a():\n\tone()\n\tmine()\n");
}

#[test]
fn deleting_the_marker_or_closing_the_tab_cancels() {
    let mut editor = Editor::asking(USES_MEMBER);
    editor.delete_line("#I");
    assert_eq!(editor.status(), "cancelled");
    assert!(editor.worker.requests.is_empty());

    let mut editor = Editor::asking(USES_MEMBER);
    editor.close();
    assert_eq!(editor.status(), "cancelled");
    assert!(editor.worker.requests.is_empty());
}
