//! What a conversation carries from one turn to the next.

use std::time::Duration;

use godex::codex::Options;
use godex::settings::Effort;
use tokio::time::{sleep, timeout};

use crate::rig::{
    INSTRUCTIONS, Rig, Transport, assert_contains, assert_lacks, counting, options,
    options_with_effort, options_with_model, say,
};

on_both_transports!(
    preparing_sends_nothing_and_may_be_cancelled,
    preparing_binds_no_options,
    later_turns_see_earlier_ones_and_no_others,
    only_exec_sends_earlier_turns_again,
    a_later_turn_may_change_the_effort,
    a_later_turn_may_change_the_model,
    each_turn_counts_only_its_own_tokens,
    rewinding_forgets_a_turn,
);

async fn preparing_sends_nothing_and_may_be_cancelled(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    let options = options();
    for milliseconds in [0, 1, 20, 100] {
        let preparing = conversation.prepare(&options);
        // Whether it finishes in time does not matter.
        let _ = timeout(Duration::from_millis(milliseconds), preparing).await;
    }
    conversation.prepare(&options).await;
    sleep(Duration::from_millis(500)).await;
    assert_eq!(rig.request_count(), 0);

    say(&mut conversation, &options, "hello").await;
    assert_eq!(rig.request_count(), 1);
}

async fn preparing_binds_no_options(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    let expected = Options {
        fast_tier: true,
        schema: None,
        ..options()
    };
    conversation.prepare(&expected).await;
    let actual = options_with_effort(Effort::Medium);
    say(&mut conversation, &actual, "hello").await;

    let request = rig.only_request();
    assert_eq!(request.effort.as_deref(), Some("medium"));
    assert_eq!(request.tier, None);
    assert!(request.schema().is_object());
}

async fn later_turns_see_earlier_ones_and_no_others(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    rig.answer("unrelated prompt").await;
    assert_lacks(&rig.last_request().history(), "first prompt");

    say(&mut conversation, &options(), "second prompt").await;
    let history = rig.last_request().history();
    assert_eq!(history.matches("first prompt").count(), 1);
    assert_eq!(history.matches("answer 0").count(), 1);
    assert_lacks(&history, "unrelated");
    assert_eq!(conversation.turns(), 2);
}

async fn only_exec_sends_earlier_turns_again(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let is_exec = transport == Transport::Exec;
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;

    let high_effort = options_with_effort(Effort::High);
    let reply = say(&mut conversation, &high_effort, "second prompt").await;
    assert_eq!(reply.sent, rig.last_request().prompt());
    assert!(reply.sent.ends_with("second prompt"));
    assert_eq!(reply.sent.contains("first prompt"), is_exec);

    // With the same options as the turn before, Codex too sends only what is new.
    say(&mut conversation, &high_effort, "third prompt").await;
    let body = rig.last_request().body.to_string();
    assert_eq!(body.contains("first prompt"), is_exec);
}

async fn a_later_turn_may_change_the_effort(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    let high_effort = options_with_effort(Effort::High);
    say(&mut conversation, &high_effort, "second prompt").await;

    let request = rig.last_request();
    assert_eq!(request.effort.as_deref(), Some("high"));
    assert_eq!(request.history().matches("first prompt").count(), 1);
}

async fn a_later_turn_may_change_the_model(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let catalog = rig.catalog().await;
    let default = catalog.default.as_deref().unwrap();
    let other = catalog.models.last().unwrap().id.as_str();
    let mut conversation = rig.conversation();
    say(
        &mut conversation,
        &options_with_model(other),
        "first prompt",
    )
    .await;
    say(&mut conversation, &options(), "second prompt").await;

    let requests = rig.service.requests();
    let models: Vec<_> = requests.iter().map(|request| &request.model).collect();
    assert_eq!(models, [other, default]);
    let history = rig.last_request().history();
    assert_contains(&history, "first prompt");
    assert_contains(&history, INSTRUCTIONS);
}

async fn each_turn_counts_only_its_own_tokens(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    for _ in 0..3 {
        let reply = say(&mut conversation, &options(), "hello").await;
        assert_eq!(reply.usage.input, 1234);
    }
}

async fn rewinding_forgets_a_turn(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "kept prompt").await;
    say(&mut conversation, &options(), "dropped prompt").await;
    conversation.rewind(1);
    say(&mut conversation, &options(), "new prompt").await;

    let history = rig.last_request().history();
    assert_contains(&history, "kept prompt");
    assert_contains(&history, "answer 0");
    assert_lacks(&history, "dropped");
    assert_lacks(&history, "answer 1");
    assert_eq!(conversation.turns(), 2);
}
