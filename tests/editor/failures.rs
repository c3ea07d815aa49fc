//! When Codex or the model misbehaves, the text stays and the user is told what to do.

use godex_testkit::rig::answer;

use crate::*;

on_both_transports!(
    a_failure_changes_nothing_and_names_the_fix,
    progress_is_drawn_and_escalation_reruns
);

fn a_failure_changes_nothing_and_names_the_fix(rig: Rig) {
    let fails = |said: &[&str]| {
        rig.script(BODY);
        let report = rig.report_of(|| rig.type_text("#I x /2#"));
        assert_has(&report, said);
        assert_has(&rig.drawn(), said);
        assert_eq!(rig.text(), body("#I x /2#"));
        rig.press("escape");
        assert_has(&rig.drawn(), &["runs this"]);
    };
    for (response, said) in [
        (Response::new().commentary("Hm."), "without an answer"),
        (Response::answer("Sure, here it is."), "prose"),
        (Response::answer(json!({ "code": "pass" })), "wrong shape"),
        (
            Response::error(
                429,
                json!({ "type": "usage_limit_reached", "plan_type": "plus" }),
            ),
            "usage limit",
        ),
    ] {
        rig.respond("", |_| response);
        fails(&[said]);
    }
    for (fields, said) in [
        (code(" \n"), "empty"),
        (json!({ "effort": "medium" }), "no higher"),
        (
            json!({ "status": "decline", "summary": "No [url]such[/url] [img]res://x[/img]\u{7}" }),
            "No [url]such[/url] [img]res://x[/img]␇",
        ),
    ] {
        rig.reply(fields);
        fails(&[said]);
    }
    assert_eq!(rig.service.requests().len(), 7);

    let block: String = (0..20).map(|index| format!("\tprint({index})\n")).collect();
    rig.script(&format!("func a():\n\t#F\n{block}\t$0\n"));
    let elided = code("print(0)\n# ...same as before\nprint(19)");
    rig.reply(elided.clone());
    assert_has(
        &rig.ask("#/#", elided),
        &["failed", "placeholder", "2 attempts"],
    );
    assert!(rig.text().contains(&block));

    rig.set("request_timeout_sec", 2);
    rig.respond("", |_| Response::new().hang());
    fails(&["within 2 s", "request_timeout_sec"]);
    rig.assert_no_process();
    rig.set("request_timeout_sec", 300);
    rig.script(BODY);
    assert_has(
        &rig.report_of(|| rig.type_text("#I like @res://missing.gd /#")),
        &["failed", "missing.gd"],
    );
    rig.set("codex_executable", "no-such-codex");
    fails(&["no-such-codex"]);
    assert_eq!(rig.service.requests().len(), 10);
    rig.finish();
}

fn progress_is_drawn_and_escalation_reruns(rig: Rig) {
    rig.set("deep_model", "gpt-5.5");
    rig.script(BODY);
    let gates = [(); 3].map(|()| Gate::default());
    let first = Response::new()
        .reasoning("**Reading the scene**\n\nMore.")
        .gate(&gates[0])
        .shell("sleep 1");
    rig.respond("", |_| first);
    rig.reply_after(
        "",
        Response::new().gate(&gates[1]),
        json!({ "effort": "high" }),
    );
    let last = Response::new().gate(&gates[2]);
    rig.respond("", |request| {
        last.message(answer(request, &code("print(8)")))
            .message(answer(request, &code("print(9)")))
    });

    rig.type_text("#I x /#");
    let version = rig.run("return edit.get_version()");
    for (gate, said) in gates.iter().zip([
        "low · Reading the scene",
        "sleep 1",
        "high · thinking harder",
    ]) {
        rig.wait_for_drawn(said);
        assert_eq!(
            (rig.run("return edit.get_version()"), rig.reports().len()),
            (version.clone(), 0)
        );
        gate.release();
    }
    rig.wait_for_text(&body("print(9)"));
    assert_has(
        &rig.reports()[0],
        &["low effort", "then gpt-5.5, high effort", "2 attempts"],
    );
    let request = rig.last_request();
    assert_eq!(
        (request.model.as_str(), request.effort.as_deref()),
        ("gpt-5.5", Some("high"))
    );
    assert!(!rig.finish().contains("Reading the scene"));
}

#[test]
fn reconnecting_is_shown() {
    let rig = Rig::start(Editor::builder());
    rig.script(BODY);
    (0..2).for_each(|_| rig.respond("", |_| Response::new().cut()));
    let gate = rig.hold("#I x /#", code("print(1)"));
    rig.wait_for_drawn("reconnecting");
    gate.release();
    rig.wait_for_text(&body("print(1)"));
    rig.finish();
}
