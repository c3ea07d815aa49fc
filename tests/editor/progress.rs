//! What a running request is doing is drawn over the script, and never written into it.

use godex_testkit::rig::answer;

use crate::steps::*;

on_both_transports!(
    reasoning_and_commands_are_drawn,
    escalation_asks_the_deep_model,
    the_last_message_is_the_answer,
);

fn reasoning_and_commands_are_drawn(rig: &Rig) {
    rig.script(BODY);
    let thought = Gate::default();
    let answered = Gate::default();
    let first = Response::new()
        .reasoning("**Reading the scene**\n\nMore.")
        .gate(&thought)
        .shell("sleep 1");
    rig.respond("", |_| first);
    rig.reply_after("", Response::new().gate(&answered), code("print(1)"));
    rig.type_text("#I x /#");
    let version = rig.run("return edit.get_version()");

    rig.wait_for_drawn("low · Reading the scene");
    thought.release();
    rig.wait_for_drawn("sleep 1");
    assert_eq!(rig.run("return edit.get_version()"), version);
    assert_eq!(rig.reports(), [""; 0]);
    assert_applied(&rig.release(&answered), 1);
    assert_lacks(&rig.log(), "Reading the scene");
}

fn escalation_asks_the_deep_model(rig: &Rig) {
    rig.set("deep_model", "gpt-5.5");
    rig.script(BODY);
    rig.reply(json!({ "effort": "high" }));
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.wait_for_drawn("high · thinking harder");
    let report = rig.release(&gate);
    assert_applied(&report, 2);
    assert_has(&report, &["low effort", "then gpt-5.5, high effort"]);
    let request = rig.last_request();
    assert_eq!(request.model, "gpt-5.5");
    assert_eq!(request.effort.as_deref(), Some("high"));
}

fn the_last_message_is_the_answer(rig: &Rig) {
    rig.script(BODY);
    rig.respond("", |request| {
        Response::new()
            .message(answer(request, &code("print(8)")))
            .message(answer(request, &code("print(9)")))
    });
    assert_applied(&rig.report_of(|| rig.type_text("#I x /#")), 1);
    assert_eq!(rig.text(), body("print(9)"));
}

#[test]
fn reconnecting_is_drawn() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.respond("", |_| Response::new().cut());
    rig.respond("", |_| Response::new().cut());
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.wait_for_drawn("reconnecting");
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(rig.text(), body("print(1)"));
}

#[test]
fn a_warm_answer_is_previewed_as_it_arrives() {
    let rig = Rig::shared();
    rig.set("keep_warm", true);
    rig.script(BODY);
    let gate = Gate::default();
    let end = gate.clone();
    rig.respond("", move |request| {
        let fields = code(&prints(10).replace("(0)", "(-1)"));
        Response::answer(answer(request, &fields))
            .pace(100.0)
            .gate(&end)
    });
    rig.type_text("#I x /#");
    rig.wait_for_drawn("print(9)");
    assert_eq!(rig.text(), body("#I x /#"));
    assert_applied(&rig.release(&gate), 1);
}
