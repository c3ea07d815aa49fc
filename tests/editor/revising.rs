//! `#R` goes on with the conversation of the nearest result.

use crate::steps::*;

on_both_transports!(
    a_revision_hears_its_own_conversation_and_the_users_edits,
    an_empty_revision_asks_the_last_wish_again,
    an_empty_revision_of_an_insertion_starts_afresh,
);

/// `BODY` with these members and this code.
fn with_members(members: &str, code: &str) -> String {
    body(code).replace("Node\n", &format!("Node\n\n{members}\n"))
}

/// Gets a result, adds a comment to it, and has it revised.
fn revise_once(rig: &Rig) {
    rig.ask(
        "#I first wish /#",
        declaring("print(speed)", &["var speed := 1"]),
    );
    rig.type_text(" # mine");
    let fields = declaring("print(speed, twice) # mine", &["var twice := 2"]);
    assert_applied(&rig.ask("\n#R second wish /#", fields), 1);
}

fn a_revision_hears_its_own_conversation_and_the_users_edits(rig: &Rig) {
    rig.script(BODY);
    rig.ask("#I unrelated /#", code("print(7)"));
    rig.type_text("\n\n");
    revise_once(rig);
    let history = rig.last_request().history();
    let block = "<block>\n\tprint(speed) # mine\n</block>";
    assert_has(&history, &["first wish", block, "second wish"]);
    assert_lacks(&history, "Request: unrelated");
    let code = "print(7)\n\t\n\tprint(speed, twice) # mine";
    assert_eq!(
        rig.text(),
        with_members("var speed := 1\nvar twice := 2", code)
    );
}

fn an_empty_revision_asks_the_last_wish_again(rig: &Rig) {
    rig.script(BODY);
    revise_once(rig);
    let revised = rig.text();
    let fields = declaring("print(speed * 3) # mine", &["var speed := 3"]);
    assert_applied(&rig.ask("\n#R /#", fields), 1);
    let history = rig.last_request().history();
    let block = "<block>\n\tprint(speed) # mine\n</block>";
    assert_has(&history, &["first wish", block, "Request: second wish"]);
    assert_eq!(history.matches("second wish").count(), 1, "{history}");
    assert_lacks(&history, "speed, twice");
    assert_eq!(
        rig.text(),
        with_members("var speed := 3", "print(speed * 3) # mine")
    );
    rig.press("ctrl+z");
    assert_eq!(rig.text(), format!("{revised}\t#R /#\n"));
}

fn an_empty_revision_of_an_insertion_starts_afresh(rig: &Rig) {
    rig.script(BODY);
    rig.ask("#I once /#", code("print(1)\nprint(2)"));
    assert_applied(&rig.ask("\n#R /#", code("print(3)")), 1);
    assert_has(&rig.last_request().prompt(), &["<insert/>"]);
    assert_lacks(&rig.last_request().history(), "print(2)");
    assert_eq!(rig.text(), body("print(3)"));
}

#[test]
fn a_revision_needs_a_result() {
    let rig = Rig::shared();
    rig.script(BODY);
    let report = rig.report_of(|| rig.type_text("#R more /#"));
    assert_has(&report, &["no Godex result"]);
    assert_has(&rig.drawn(), &["no Godex result"]);
}

#[test]
fn a_warm_revision_sends_only_what_is_new() {
    let rig = Rig::shared();
    rig.set("keep_warm", true);
    rig.script(BODY);
    rig.ask("#I x /#", code("print(1)\nprint(2)"));
    let first = rig.last_request().size;
    assert_applied(&rig.ask("\n#R shorter /#", code("print(1, 2)")), 1);
    let second = rig.last_request().size;
    assert!(second < first / 3, "{second} bytes after {first}");
}
