//! When the service or the sign-in fails.

use std::fs;

use godex::codex::{Activity, Error, SignIn};
use godex_testkit::service::{Request, Response};
use serde_json::json;

use crate::rig::{
    Rig, Transport, Turn, assert_contains, assert_lacks, counting, message, options, say,
};

on_both_transports!(
    a_missing_codex_is_named,
    a_prompt_is_not_sent_until_the_user_signs_in,
    each_refusal_names_its_fix,
    a_refused_turn_leaves_no_trace_in_the_conversation,
    a_refused_key_is_not_retried_for_long,
    being_offline_is_reported,
    a_stopped_provider_is_reported,
    a_cut_stream_reconnects,
    use_git_needs_a_repository,
    a_broken_config_is_quoted,
);

async fn a_missing_codex_is_named(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.launch.executable = rig.folder.path().join("nothing").display().to_string();
    let error = rig.failure().await.to_string();
    assert_contains(&error, "GodexCLI/codex_executable");
}

async fn a_prompt_is_not_sent_until_the_user_signs_in(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let file = rig.service.home().join("auth.json");
    let set_aside = rig.folder.path().join("auth.json");
    fs::rename(&file, &set_aside).unwrap();
    assert_eq!(
        rig.failure().await.to_string(),
        "Codex is not signed in. Run `codex login` in a terminal."
    );
    assert_eq!(rig.status().await.sign_in, SignIn::SignedOut);

    fs::rename(&set_aside, &file).unwrap();
    assert_eq!(rig.answer("hello").await, "answer 0");
}

/// A service that refuses the prompts `limit`, `rate` and `retired`.
fn refusing(request: &Request) -> Response {
    match request.prompt().as_str() {
        "limit" => Response::error(
            429,
            json!({"type": "usage_limit_reached", "plan_type": "plus", "message": "Limit"}),
        ),
        "rate" => Response::error(429, json!({"message": "Slow down"})),
        "retired" => Response::error(400, json!({"message": "The model `old` does not exist"})),
        _ => counting(request),
    }
}

async fn each_refusal_names_its_fix(transport: Transport) {
    let rig = Rig::new(transport, refusing);
    for (prompt, expected) in [
        ("limit", "hit your usage limit"),
        ("rate", "Wait a moment"),
        (
            "retired",
            "The model `old` does not exist. Choose another model",
        ),
    ] {
        let error = rig.ask(prompt).await.result.unwrap_err();
        assert_contains(&error.to_string(), expected);
    }
}

async fn a_refused_turn_leaves_no_trace_in_the_conversation(transport: Transport) {
    let rig = Rig::new(transport, refusing);
    let mut conversation = rig.conversation();
    for prompt in ["limit", "rate", "retired"] {
        let turn = Turn::run(&mut conversation, &options(), message(prompt)).await;
        turn.result.unwrap_err();
    }
    let reply = say(&mut conversation, &options(), "hello").await;
    assert_eq!(reply.sent, "hello");
    assert_lacks(&rig.last_request().history(), "retired");
}

async fn a_refused_key_is_not_retried_for_long(transport: Transport) {
    let rig = Rig::with_provider(transport, |_| {
        Response::error(401, json!({"message": "No"}))
    });
    let error = rig.failure().await;
    assert!(matches!(error, Error::Unauthorized), "{error:?}");
    assert!(rig.request_count() < 6, "Codex by itself tries six times");
}

async fn being_offline_is_reported(transport: Transport) {
    check_offline(Rig::new(transport, counting)).await;
}

async fn a_stopped_provider_is_reported(transport: Transport) {
    check_offline(Rig::with_provider(transport, counting)).await;
}

async fn check_offline(mut rig: Rig) {
    rig.service.go_offline();
    let turn = rig.ask("hello").await;
    assert!(matches!(turn.result, Err(Error::Offline)), "{turn:?}");
    assert!(
        turn.events.len() < 5,
        "Codex by itself reports five retries or more: {turn:?}"
    );
}

async fn a_cut_stream_reconnects(transport: Transport) {
    let rig = Rig::new(transport, |request| match request.index {
        0 | 1 => Response::answer("lost").cut(),
        _ => Response::answer("kept"),
    });
    let turn = rig.ask("hello").await;
    assert_eq!(turn.answer(), "kept");
    let mut events = turn.events.iter();
    assert!(
        events.any(|event| matches!(event, Activity::Reconnecting(_))),
        "{turn:?}"
    );
}

async fn use_git_needs_a_repository(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.launch.use_git = true;
    assert!(matches!(rig.failure().await, Error::NotGit));

    rig.write_project(".git/HEAD", "ref: refs/heads/main\n");
    assert_eq!(rig.answer("hello").await, "answer 0");
}

/// Skipping the config instead would send a custom provider's prompt to OpenAI.
async fn a_broken_config_is_quoted(transport: Transport) {
    let rig = Rig::new(transport, counting);
    rig.write_home(
        "config.toml",
        "model_provider = 'company'\n[model_providers.company\n",
    );
    assert_contains(&rig.failure().await.to_string(), "config.toml");
    assert_eq!(rig.request_count(), 0);
}
