//! Lines of either transport, from their bytes to what the turn reports.

use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::codex::protocol::exec::parse_event;
use crate::codex::protocol::rpc::ServerMessage;

/// What a turn reported, and how it ended if it did.
struct Tracked {
    events: Vec<Activity>,
    result: Result<Option<Reply>, Error>,
}

fn track(turn_events: impl IntoIterator<Item = TurnEvent>) -> Tracked {
    let mut events = Vec::new();
    let on_event = &mut |event| events.push(event);
    let mut tracker = TurnTracker::new("", Usage::default(), on_event);
    let mut result = Ok(None);
    for event in turn_events {
        assert!(matches!(result, Ok(None)), "the turn ended early");
        result = tracker.handle(event);
    }
    Tracked { events, result }
}

fn exec_event(line: &Value) -> Option<TurnEvent> {
    parse_event(line.to_string().as_bytes())
}

fn server_event(line: &Value) -> Option<TurnEvent> {
    match ServerMessage::parse(line.to_string().as_bytes())? {
        ServerMessage::Notification { notification, .. } => notification.into_turn_event(),
        _ => None,
    }
}

/// A line of the app server.
fn notification(method: &str, mut params: Value) -> Value {
    params["threadId"] = "thread".into();
    json!({"method": method, "params": params})
}

fn describe(tracked: &Tracked) -> String {
    let mut text = String::new();
    for event in &tracked.events {
        text += &format!("{event:?}\n");
    }
    text + &match &tracked.result {
        Ok(Some(reply)) => format!("{:?}, {:?}\n", reply.text, reply.usage),
        Ok(None) => "still running\n".into(),
        Err(error) => format!("{error:?}\n"),
    }
}

/// Checks that the lines of the two transports mean the same.
fn check(exec: &[Value], server: &[Value], expected: Expect) {
    let on_exec = describe(&track(exec.iter().filter_map(exec_event)));
    let on_server = describe(&track(server.iter().filter_map(server_event)));
    expected.assert_eq(&on_exec);
    assert_eq!(on_server, on_exec);
}

#[test]
fn both_transports_report_the_same_progress() {
    let command = "/bin/bash -lc 'sh -c ls'";
    let exec_items = [
        json!({"type": "command_execution", "command": command}),
        json!({"type": "web_search", "query": "clampf"}),
        json!({"type": "reasoning", "text": "**Reading**\n**Writing**\nSlowly."}),
    ];
    let server_items = [
        json!({"type": "commandExecution", "command": command}),
        json!({"type": "webSearch", "query": "clampf"}),
        json!({"type": "reasoning", "summary": ["**Reading**", 7, "**Writing**\nSlowly."]}),
    ];
    check(
        &[
            json!({"type": "item.started", "item": exec_items[0]}),
            json!({"type": "item.completed", "item": exec_items[1]}),
            json!({"type": "item.completed", "item": exec_items[2]}),
            json!({"type": "error", "message": "Reconnecting... 1/5 cut"}),
        ],
        &[
            notification("item/started", json!({"item": server_items[0]})),
            notification("item/completed", json!({"item": server_items[1]})),
            notification("item/completed", json!({"item": server_items[2]})),
            notification(
                "error",
                json!({
                    "willRetry": true,
                    "error": {"message": "Reconnecting... 1/5", "additionalDetails": "cut"},
                }),
            ),
        ],
        expect![[r#"
            Tool("sh -c ls")
            Tool("web search clampf")
            Reasoning("Writing")
            Reconnecting("Reconnecting... 1/5 cut")
            still running
        "#]],
    );
}

#[test]
fn an_oddly_typed_field_costs_only_itself() {
    let exec_message = json!({"type": "agent_message", "text": "done", "phase": 7});
    let server_message = json!({"type": "agentMessage", "text": "done", "phase": [null]});
    let exec_usage = json!({"input_tokens": -1, "output_tokens": 5});
    let server_usage = json!({"total": {"inputTokens": "many", "outputTokens": 5}});
    check(
        &[
            json!({"type": "item.completed", "item": exec_message}),
            json!({"type": "turn.completed", "usage": exec_usage}),
        ],
        &[
            notification("item/completed", json!({"item": server_message})),
            notification(
                "thread/tokenUsage/updated",
                json!({"tokenUsage": server_usage}),
            ),
            notification(
                "turn/completed",
                json!({"turn": {"status": "completed", "error": 0}}),
            ),
        ],
        expect![[r#"
            Some("done"), Usage { input: 0, cached_input: 0, output: 5, reasoning: 0 }
        "#]],
    );
}

#[test]
fn a_failure_without_a_readable_reason_still_ends_the_turn() {
    check(
        &[json!({"type": "turn.failed", "error": 7})],
        &[notification("turn/completed", json!({"turn": 7}))],
        expect![[r#"
            Failed(".")
        "#]],
    );
}

#[test]
fn what_is_not_known_is_skipped() {
    check(
        &[
            json!(["turn.completed"]),
            json!({"type": 0}),
            json!({"type": "turn.paused"}),
            json!({"type": "item.completed", "item": {"type": "dream", "text": "x"}}),
            json!({"type": "item.completed", "item": ["agent_message", "x"]}),
            json!({"type": "error", "message": "401 Unauthorized"}),
        ],
        &[
            json!([null, "turn/completed", {"threadId": "thread"}]),
            json!({"method": "turn/completed"}),
            notification("turn/paused", json!({})),
            notification("item/completed", json!({"item": {"type": "dream"}})),
            notification("error", json!({"error": {"message": "401 Unauthorized"}})),
        ],
        expect![[r#"
            still running
        "#]],
    );
}

/// Text that the tracker looks into, or a value of the wrong type.
fn any_field() -> impl Strategy<Value = Value> {
    let text = r#"(Reconnecting|commentary|\*\*| -c |['"\n é漢]|\PC{0,200}){0,6}"#;
    let odd = vec![
        json!(null),
        json!(-1),
        json!(u64::MAX),
        json!([[]]),
        json!({"message": {}}),
    ];
    prop_oneof![text.prop_map(Value::from), select(odd)]
}

prop_compose! {
    fn any_exec_line()(
        event_type in select(vec![
            "item.started", "item.completed", "error", "turn.failed", "turn.completed", "new",
        ]),
        item_type in select(vec![
            "command_execution", "web_search", "reasoning", "agent_message", "error",
        ]),
        text in any_field(),
        other in any_field(),
    ) -> Value {
        json!({
            "type": event_type,
            "item": {
                "type": item_type, "text": text, "command": text, "query": text, "phase": other,
            },
            "message": text,
            "error": other,
            "usage": {"input_tokens": other},
        })
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_a_completed_turn_replies(line in any_exec_line()) {
        let has_replied = matches!(track(exec_event(&line)).result, Ok(Some(_)));
        prop_assert_eq!(has_replied, line["type"] == "turn.completed");
    }

    #[test]
    fn progress_is_one_short_line(line in any_exec_line()) {
        for event in track(exec_event(&line)).events {
            let (Activity::Reasoning(text) | Activity::Tool(text) | Activity::Reconnecting(text)) = event
            else {
                panic!("{event:?}");
            };
            prop_assert!(!text.contains('\n'), "{text}");
            prop_assert!(text.chars().count() <= 301, "{text}");
        }
    }
}
