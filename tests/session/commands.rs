//! What fires a request, and which job a key is meant for.

use godex::session::{Action, Event, JobId};

use crate::fixture::{Editor, code};

const TWO_MARKERS: &str = "func a():\n\t#I first /#\n\t#I second /#\n\tpass\n";

fn statuses(editor: &Editor) -> Vec<&'static str> {
    let jobs = editor.session.jobs().iter();
    jobs.map(|job| job.state.name()).collect()
}

fn running_both() -> Editor {
    let mut editor = Editor::asking(TWO_MARKERS);
    editor.go_to("second");
    editor.press(Action::Run);
    editor
}

#[test]
fn a_typed_closer_fires_and_a_pasted_one_does_not() {
    let mut editor = Editor::open("func a():\n\tpass\n");
    editor.edit(1..1, &["\t#I pasted /#"]);
    assert!(editor.worker.requests.is_empty());
    editor.type_below("pass", "\t#I typed /#");
    assert_eq!(editor.session.jobs().len(), 1);
    assert_eq!(editor.newest_job().record.intent.prompt, "typed");
}

#[test]
fn undo_brings_the_marker_back_without_firing_it() {
    let mut editor = Editor::asking(TWO_MARKERS);
    editor.answer(&code("one()").declaring(&["func one(): pass"]));
    editor.undo();
    assert_eq!(editor.text(), TWO_MARKERS);
    assert!(editor.worker.requests.is_empty());
}

#[test]
fn running_a_marker_twice_asks_once() {
    let mut editor = Editor::asking(TWO_MARKERS);
    editor.press(Action::Run);
    assert_eq!(statuses(&editor), ["thinking"]);
}

#[test]
fn a_selection_is_the_block() {
    let mut editor = Editor::open("var a = 1\nvar b = 2\nvar c = 3\n");
    editor.run_on_selection(1..2);
    editor.answer(&code("var b := 2"));
    assert_eq!(editor.text(), "var a = 1\nvar b := 2\nvar c = 3\n");
}

#[test]
fn escape_cancels_the_request_at_the_caret() {
    let mut editor = running_both();
    editor.go_to("first");
    editor.press(Action::Cancel);
    assert_eq!(statuses(&editor), ["cancelled", "thinking"]);
}

#[test]
fn elsewhere_escape_cancels_the_newest() {
    let mut editor = running_both();
    editor.go_to("pass");
    editor.press(Action::Cancel);
    assert_eq!(statuses(&editor), ["thinking", "cancelled"]);
    assert_eq!(editor.text(), TWO_MARKERS);
}

#[test]
fn escape_rejects_a_held_answer_only_at_its_place() {
    let mut editor = Editor::asking(TWO_MARKERS);
    editor.insist(&code("my_missing()"));
    editor.go_to("pass");
    editor.press(Action::Cancel);
    assert_eq!(editor.status(), "held, as it does not compile");
    editor.go_to("first");
    editor.press(Action::Cancel);
    assert_eq!(editor.status(), "rejected");
    assert_eq!(editor.text(), TWO_MARKERS);
}

#[test]
fn accept_takes_the_held_answer_from_anywhere_in_its_script() {
    let mut editor = Editor::asking(TWO_MARKERS);
    editor.insist(&code("my_missing()"));
    editor.go_to("pass");
    editor.press(Action::Accept);
    assert_eq!(editor.lines[1], "\tmy_missing()");
}

#[test]
fn accept_with_nothing_held_says_so() {
    let mut editor = Editor::asking(TWO_MARKERS);
    editor.press(Action::Accept);
    assert_eq!(editor.toasts.len(), 1);
    assert_eq!(editor.status(), "thinking");
}

#[test]
fn with_the_check_off_nothing_is_compiled() {
    let mut editor = Editor::open(TWO_MARKERS);
    editor.settings.check_before_apply = false;
    editor.press(Action::Run);
    editor.answer(&code("my_missing()"));
    assert_eq!(editor.status(), "applied");
    assert!(editor.worker.compiled.is_empty());
}

#[test]
fn a_panic_in_a_jobs_work_fails_that_job_alone() {
    let mut editor = running_both();
    editor.send(Event::Panicked(Some(JobId(0))));
    editor.answer(&code("two()"));
    assert_eq!(statuses(&editor), ["failed", "applied"]);
    assert!(editor.reports[0].contains("Godex hit a bug"));
    assert_eq!(editor.lines[1..3], ["\t#I first /#", "\ttwo()"]);
}

#[test]
fn a_panic_inside_the_session_is_reported_and_survived() {
    let mut editor = Editor::asking(TWO_MARKERS);
    // No editor would send lines that the buffer lacks, so nothing guards against them.
    editor.run_on_selection(50..60);
    assert!(editor.toasts[0].contains("Godex hit a bug"));
    editor.answer(&code("one()"));
    assert_eq!(editor.status(), "applied");
}
