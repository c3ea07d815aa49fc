//! When Codex itself misbehaves. A wrapper script supplies the fault, and the real Codex does the
//! rest.

use std::time::Duration;

use godex::codex::{Error, MINIMUM_VERSION};
use godex_testkit::service::{Gate, Response};
use tokio::time::timeout;

use crate::rig::{Rig, Transport, assert_contains, counting, eventually};
use crate::wrapper::{COUNT_RUN, in_turns, when_given, with_version};

on_both_transports!(
    an_old_version_is_refused,
    another_program_is_refused,
    a_rejected_optional_key_is_dropped_and_remembered,
    a_rejected_safety_key_is_never_dropped,
    broken_lines_and_a_flood_on_stderr_are_skipped,
    an_endless_line_is_refused,
    a_huge_event_fails_only_its_own_turn,
);

const MAX_LINE_BYTES: usize = 8 << 20;

pub const STARTED: &str = r#"{"type":"turn.started"}"#;
const ANSWER: &str = r#"{"type":"item.completed","item":{"type":"agent_message","text":"fake"}}"#;
const COMPLETED: &str = r#"{"type":"turn.completed"}"#;

/// A rig in which each process that runs turns first runs the script `fault`.
pub fn with_fault(transport: Transport, fault: &str) -> Rig {
    let mut rig = Rig::new(transport, counting);
    rig.wrap(&in_turns(fault));
    rig
}

async fn an_old_version_is_refused(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.wrap(&with_version("0.99.0"));
    let error = rig.failure().await.to_string();
    let expected =
        format!("Codex 0.99.0 is too old: Godex needs {MINIMUM_VERSION} or newer. Update it");
    assert!(error.starts_with(&expected), "{error}");
}

async fn another_program_is_refused(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.wrap("exec echo GNU bash, version 5.2.15");
    assert!(matches!(rig.failure().await, Error::NotCodex));
}

/// A script that ends as a Codex does that does not know `key`.
fn rejection(key: &str) -> String {
    let error = format!("Error: unknown configuration field `{key}` for -c/--config.");
    format!("{COUNT_RUN}; echo '{error}' >&2; exit 1")
}

fn rejecting(transport: Transport, key: &str) -> Rig {
    let mut rig = Rig::new(transport, counting);
    rig.wrap(&when_given(&format!("{key}="), &rejection(key)));
    rig
}

async fn a_rejected_optional_key_is_dropped_and_remembered(transport: Transport) {
    let mut rig = rejecting(transport, "features.goals");
    assert_eq!(rig.answer("hello").await, "answer 0");
    // Another harness needs another process, even with `keep_warm`.
    rig.launch.native_harness = true;
    assert_eq!(rig.answer("hello").await, "answer 1");
    assert_eq!(rig.counted_runs(), 1);
}

async fn a_rejected_safety_key_is_never_dropped(transport: Transport) {
    for key in ["approval_policy", "features.hooks"] {
        let rig = rejecting(transport, key);
        assert_contains(&rig.failure().await.to_string(), key);
        assert_eq!(rig.request_count(), 0);
    }
}

#[tokio::test]
async fn a_crash_in_a_turn_is_not_paid_for_twice_though_it_names_an_optional_key() {
    let crash = format!("echo '{STARTED}'; {}", rejection("features.goals"));
    let rig = with_fault(Transport::Exec, &crash);
    assert!(matches!(rig.failure().await, Error::Exited(_)));
    assert_eq!(rig.counted_runs(), 1);
}

async fn broken_lines_and_a_flood_on_stderr_are_skipped(transport: Transport) {
    let fault = r#"
        printf 'hello\n\n\377\376\n[1]\n'
        printf '{"type":7,"id":[]}\n{"type":"item.completed"}\n{"type":"tu\r\n'
        head -c 50000000 /dev/zero >&2"#;
    let rig = with_fault(transport, fault);
    assert_eq!(rig.answer("hello").await, "answer 0");
}

async fn an_endless_line_is_refused(transport: Transport) {
    let rig = with_fault(transport, "exec cat /dev/zero");
    assert!(matches!(rig.failure().await, Error::LineTooLong));
    eventually("the flood ends", || rig.processes().is_empty()).await;
}

async fn a_huge_event_fails_only_its_own_turn(transport: Transport) {
    let gate = Gate::default();
    let held_answer = Response::new().gate(&gate).message("calm");
    let rig = Rig::new(transport, move |request| {
        if request.prompt() != "flood" {
            return held_answer.clone();
        }
        let huge = "flood ".repeat(1_500_000);
        Response::new().reasoning(&huge).message("flooded")
    });
    let flood = async {
        eventually("the other turn runs", || rig.request_count() > 0).await;
        let turn = rig.ask("flood").await;
        assert!(matches!(turn.result, Err(Error::LineTooLong)));
        gate.release();
    };
    let (answer, ()) = tokio::join!(rig.answer("hello"), flood);
    assert_eq!(answer, "calm");
}

/// A rig whose Codex answers on a line of this many bytes.
fn with_answer_line(bytes: usize) -> Rig {
    let padding = bytes - ANSWER.len();
    let fault = format!(
        "head -c {padding} /dev/zero | tr '\\0' ' '; echo '{ANSWER}'; echo '{COMPLETED}'; exit"
    );
    with_fault(Transport::Exec, &fault)
}

#[tokio::test]
async fn a_line_of_exactly_the_limit_is_read() {
    let rig = with_answer_line(MAX_LINE_BYTES);
    assert_eq!(rig.answer("hello").await, "fake");
}

#[tokio::test]
async fn a_line_one_byte_over_the_limit_is_refused() {
    let rig = with_answer_line(MAX_LINE_BYTES + 1);
    assert!(matches!(rig.failure().await, Error::LineTooLong));
}

#[tokio::test]
async fn the_answer_does_not_wait_for_the_exit() {
    let fault = format!("echo '{ANSWER}'; echo '{COMPLETED}'; sleep 613");
    let rig = with_fault(Transport::Exec, &fault);
    assert_eq!(rig.answer(&"unread ".repeat(100_000)).await, "fake");
    eventually("it is killed", || rig.processes().is_empty()).await;
}

#[tokio::test]
async fn a_crash_is_reported_though_a_child_holds_the_pipe() {
    let fault = format!("sleep 613 & echo '{ANSWER}'; echo 'out of memory' >&2; exit 1");
    let rig = with_fault(Transport::Exec, &fault);
    let error = rig.failure().await.to_string();
    assert!(
        error.starts_with("Codex stopped: out of memory."),
        "{error}"
    );
    eventually("the child is killed", || rig.processes().is_empty()).await;
}

#[tokio::test]
async fn a_flood_of_events_can_be_cancelled() {
    let rig = with_fault(Transport::Exec, &format!("exec yes '{ANSWER}'"));
    // With the set-up known, the time runs out in the turn itself.
    rig.status().await;
    let turn = timeout(Duration::from_secs(1), rig.ask("hello")).await;
    assert!(turn.is_err(), "{turn:?}");
    eventually("the flood ends", || rig.processes().is_empty()).await;
}
