//! When Codex itself misbehaves. A wrapper script supplies the fault, and the real Codex does the rest.

use std::fs;
use std::process::Command;

use godex::codex::{Error, MINIMUM_VERSION};
use godex_testkit::service::{Gate, Response};

use crate::rig::*;

on_both_transports!(
    an_old_version_is_refused,
    a_rejected_optional_key_is_dropped_and_remembered,
    a_rejected_safety_key_is_never_dropped,
    broken_lines_and_a_flood_on_stderr_are_skipped,
    an_endless_line_is_refused,
    a_huge_event_fails_only_its_own_turn,
);

const ANSWER: &str = r#"{"type":"item.completed","item":{"type":"agent_message","text":"fake"}}"#;
const COMPLETED: &str = r#"{"type":"turn.completed"}"#;

fn with_fault(transport: Transport, fault: &str) -> Rig {
    let mut rig = Rig::new(transport, counting);
    rig.wrap(&in_turns(fault));
    rig
}

/// Runs `fault` only in the processes that run turns, which alone are given a catalog.
fn in_turns(fault: &str) -> String {
    format!("case \"$*\" in *model_catalog_json*)\n{fault}\n;; esac")
}

/// Passes the app server's input through `sed`, to stand for another protocol.
fn edited_input(edit: &str) -> String {
    let filter = format!(r#"while read -r line; do printf '%s\n' "$line" | sed '{edit}'; done"#);
    format!(r#"case "$*" in *app-server*) {filter} | "$codex" "$@"; exit;; esac"#)
}

async fn an_old_version_is_refused(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.wrap(r#"[ "$1" != --version ] || exec echo codex-cli 0.99.0"#);
    let expected =
        format!("Codex 0.99.0 is too old: Godex needs {MINIMUM_VERSION} or newer. Update it");
    assert!(rig.failure().await.to_string().starts_with(&expected));
    rig.wrap("exec echo GNU bash, version 5.2.15");
    assert!(matches!(rig.failure().await, Error::NotCodex));
}

fn rejecting(transport: Transport, key: &str) -> Rig {
    let mut rig = Rig::new(transport, counting);
    let error = format!("Error: unknown configuration field `{key}` for -c/--config.");
    rig.wrap(&format!(
        r#"case "$*" in *{key}=*) echo >> "$0.rejections"; echo '{error}' >&2; exit 1;; esac"#
    ));
    rig
}

async fn a_rejected_optional_key_is_dropped_and_remembered(transport: Transport) {
    let mut rig = rejecting(transport, "features.goals");
    let mut conversation = rig.conversation();
    assert_eq!(
        say(&mut conversation, &options(), "hello")
            .await
            .text
            .unwrap(),
        "answer 0"
    );
    rig.launch.native_harness = true;
    assert_eq!(rig.answer("hello").await, "answer 1");
    assert_eq!(
        fs::read_to_string(rig.folder.path().join("wrapper.rejections")).unwrap(),
        "\n"
    );
}

async fn a_rejected_safety_key_is_never_dropped(transport: Transport) {
    for key in ["approval_policy", "features.hooks"] {
        let rig = rejecting(transport, key);
        assert!(rig.failure().await.to_string().contains(key));
        assert_eq!(rig.service.requests().len(), 0);
    }
}

async fn broken_lines_and_a_flood_on_stderr_are_skipped(transport: Transport) {
    let lines = r#"printf 'hello\n\n\377\376\n[1]\n{"type":7,"id":[]}\n{"type":"item.completed"}\n{"type":"tu\r\n'"#;
    let rig = with_fault(
        transport,
        &format!("{lines}; head -c 50000000 /dev/zero >&2"),
    );
    assert_eq!(rig.answer("hello").await, "answer 0");
}

async fn an_endless_line_is_refused(transport: Transport) {
    let rig = with_fault(transport, "exec cat /dev/zero");
    assert!(matches!(rig.failure().await, Error::LineTooLong));
    eventually("the flood ends", || rig.processes().is_empty()).await;
}

async fn a_huge_event_fails_only_its_own_turn(transport: Transport) {
    let gate = Gate::default();
    let held = gate.clone();
    let rig = Rig::new(transport, move |request| match &*request.prompt() {
        "flood" => Response::new()
            .reasoning(&"flood ".repeat(1_500_000))
            .message("flooded"),
        _ => Response::new().gate(&held).message("calm"),
    });
    let flood = async {
        eventually("the other turn runs", || !rig.service.requests().is_empty()).await;
        assert!(matches!(rig.ask("flood").await.0, Err(Error::LineTooLong)));
        gate.release();
    };
    assert_eq!(tokio::join!(rig.answer("hello"), flood).0, "calm");
}

#[tokio::test]
async fn a_line_of_exactly_the_limit_is_read() {
    for (extra, is_read) in [(0, true), (1, false)] {
        let padding = format!(
            "head -c {} /dev/zero | tr '\\0' ' '",
            (8 << 20) - ANSWER.len() + extra
        );
        let rig = with_fault(
            Transport::Exec,
            &format!("{padding}; echo '{ANSWER}'; echo '{COMPLETED}'; exit"),
        );
        assert_eq!(
            rig.ask("hello").await.0.ok().and_then(|reply| reply.text),
            is_read.then(|| "fake".into())
        );
    }
}

#[tokio::test]
async fn the_answer_does_not_wait_for_the_exit() {
    let rig = with_fault(
        Transport::Exec,
        &format!("echo '{ANSWER}'; echo '{COMPLETED}'; sleep 613"),
    );
    assert_eq!(rig.answer(&"unread ".repeat(100_000)).await, "fake");
    eventually("it is killed", || rig.processes().is_empty()).await;
}

#[tokio::test]
async fn a_crash_is_reported_though_a_child_holds_the_pipe() {
    let rig = with_fault(
        Transport::Exec,
        &format!("sleep 613 & echo '{ANSWER}'; echo 'out of memory' >&2; exit 1"),
    );
    assert!(
        rig.failure()
            .await
            .to_string()
            .starts_with("Codex stopped: out of memory.")
    );
    eventually("the child is killed", || rig.processes().is_empty()).await;
}

#[tokio::test]
async fn a_flood_of_events_can_be_cancelled() {
    let rig = with_fault(Transport::Exec, &format!("exec yes '{ANSWER}'"));
    rig.codex.status(&rig.launch).await.unwrap();
    tokio::time::timeout(std::time::Duration::from_secs(1), rig.ask("hello"))
        .await
        .unwrap_err();
    eventually("the flood ends", || rig.processes().is_empty()).await;
}

#[tokio::test]
async fn a_server_that_fails_before_the_turn_gives_way_to_exec() {
    for fault in [
        r#"case "$*" in *app-server*) exit 1;; esac"#.into(),
        edited_input("s,thread/start,thread/begin,"),
        edited_input("s,turn/start,turn/begin,"),
        edited_input("/turn.start/d"),
        edited_input("s,read-only,workspace-write,"),
    ] {
        let rig = with_fault(Transport::Warm, &fault);
        let (reply, events) = rig.ask("hello").await;
        assert_eq!(reply.unwrap().text.unwrap(), "answer 0");
        assert_eq!(
            (notices(&events).len(), rig.service.requests().len()),
            (1, 1),
            "{events:?}"
        );
    }
}

#[tokio::test]
async fn every_approval_is_declined() {
    let mut rig = Rig::new(Transport::Warm, |request| {
        match request.tool_output() {
        Some(output) => Response::answer(output),
        None => Response::new().shell_with(serde_json::json!({
            "cmd": "touch scratch", "sandbox_permissions": "require_escalated", "justification": "Please",
        })),
    }
    });
    let edit = r#"s,"input":,"approvalPolicy":"on-request"\,"input":,"#;
    rig.wrap(&in_turns(&edited_input(edit)));
    assert!(rig.answer("write").await.contains("rejected by user"));
    assert!(!rig.launch.project.join("scratch").exists());
}

fn kill_server(rig: &Rig) {
    for id in rig.running("app-server") {
        Command::new("kill")
            .args(["-KILL", &id.to_string()])
            .status()
            .unwrap();
    }
}

#[tokio::test]
async fn a_server_that_crashes_while_idle_costs_nothing() {
    let rig = Rig::new(Transport::Warm, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    kill_server(&rig);
    let reply = conversation
        .turn(&options(), message("second prompt"), drop)
        .await
        .unwrap();
    assert_eq!(reply.text.unwrap(), "answer 1");
    assert!(rig.last_request().history().contains("first prompt"));
}

#[tokio::test]
async fn a_server_that_crashes_in_a_turn_does_not_pay_for_it_twice() {
    let rig = Rig::new(Transport::Warm, |request| {
        if request.index == 0 {
            Response::new().hang()
        } else {
            counting(request)
        }
    });
    let crash = async {
        eventually("the model is asked", || !rig.service.requests().is_empty()).await;
        kill_server(&rig);
    };
    let (error, ()) = tokio::join!(rig.failure(), crash);
    assert!(
        error.to_string().contains("Run the request again"),
        "{error}"
    );
    assert_eq!(rig.answer("hello").await, "answer 1");
}
