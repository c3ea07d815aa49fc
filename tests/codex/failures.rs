//! When the service or the sign-in fails.

use std::fs;

use godex::codex::{Error, Event, SignIn};
use godex_testkit::service::{self, Response};
use serde_json::json;

use crate::rig::*;

on_both_transports!(
    a_missing_codex_is_named,
    a_signed_out_prompt_is_not_sent,
    each_refusal_names_its_fix,
    a_refused_key_is_not_retried_for_long,
    offline_is_reported,
    a_stopped_provider_is_reported,
    a_cut_stream_reconnects,
    use_git_needs_a_repository,
    a_broken_config_is_quoted,
);

async fn a_missing_codex_is_named(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.launch.executable = rig.folder.path().join("nothing").display().to_string();
    assert!(
        rig.failure()
            .await
            .to_string()
            .contains("GodexCLI/codex_executable")
    );
}

async fn a_signed_out_prompt_is_not_sent(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let (file, aside) = (
        rig.service.home().join("auth.json"),
        rig.folder.path().join("auth.json"),
    );
    fs::rename(&file, &aside).unwrap();
    assert_eq!(
        rig.failure().await.to_string(),
        "Codex is not signed in. Run `codex login` in a terminal."
    );
    assert_eq!(
        rig.codex.status(&rig.launch).await.unwrap().sign_in,
        SignIn::SignedOut
    );
    fs::rename(&aside, &file).unwrap();
    assert_eq!(rig.answer("hello").await, "answer 0");
}

async fn each_refusal_names_its_fix(transport: Transport) {
    let rig = Rig::new(transport, |request| match &*request.prompt() {
        "limit" => Response::error(
            429,
            json!({"type": "usage_limit_reached", "plan_type": "plus", "message": "Limit"}),
        ),
        "rate" => Response::error(429, json!({"message": "Slow down"})),
        "retired" => Response::error(400, json!({"message": "The model `old` does not exist"})),
        _ => counting(request),
    });
    let mut conversation = rig.conversation();
    for (prompt, expected) in [
        ("limit", "hit your usage limit"),
        ("rate", "Wait a moment"),
        (
            "retired",
            "The model `old` does not exist. Choose another model",
        ),
    ] {
        let error = conversation
            .turn(&options(), message(prompt), drop)
            .await
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(
        say(&mut conversation, &options(), "hello").await.sent,
        "hello"
    );
    assert!(!rig.last_request().history().contains("retired"));
}

async fn a_refused_key_is_not_retried_for_long(transport: Transport) {
    let rig = Rig::signed_in(service::SignIn::Provider, transport, |_| {
        Response::error(401, json!({"message": "No"}))
    });
    let error = rig.failure().await;
    assert!(matches!(error, Error::Unauthorized), "{error:?}");
    assert!(
        rig.service.requests().len() < 6,
        "Codex by itself tries six times"
    );
}

async fn offline_is_reported(transport: Transport) {
    check_offline(Rig::new(transport, counting)).await;
}

async fn a_stopped_provider_is_reported(transport: Transport) {
    check_offline(Rig::signed_in(
        service::SignIn::Provider,
        transport,
        counting,
    ))
    .await;
}

async fn check_offline(mut rig: Rig) {
    rig.service.go_offline();
    let (reply, events) = rig.ask("hello").await;
    assert!(
        matches!(reply, Err(Error::Offline)),
        "{reply:?} after {events:?}"
    );
    assert!(
        events.len() < 5,
        "Codex by itself reports five retries or more: {events:?}"
    );
}

async fn a_cut_stream_reconnects(transport: Transport) {
    let model = |request: &service::Request| match request.index {
        0 | 1 => Response::answer("lost").cut(),
        _ => Response::answer("kept"),
    };
    let (reply, events) = Rig::new(transport, model).ask("hello").await;
    assert_eq!(reply.unwrap().text.unwrap(), "kept");
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::Reconnecting(_))),
        "{events:?}"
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
    let error = rig.failure().await.to_string();
    assert!(error.contains("config.toml"), "{error}");
    assert_eq!(rig.service.requests().len(), 0);
}
