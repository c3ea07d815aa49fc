//! Fast mode changes neither where a prompt goes nor who is signed in.

use std::fs;

use godex::codex::{Error, SignIn};
use godex_testkit::service::{self, PROVIDER_KEY};

use crate::rig::*;

on_both_transports!(
    a_custom_provider_gets_the_prompt,
    a_new_provider_is_used_at_once_and_its_secrets_are_on_no_command_line,
    a_profile_is_honoured,
    a_wrapper_for_a_local_model_never_reaches_openai,
    the_credential_store_is_honoured,
    a_key_in_the_environment_signs_in,
    the_models_shell_sees_no_key,
);

async fn a_custom_provider_gets_the_prompt(transport: Transport) {
    let mut rig = Rig::signed_in(service::SignIn::Provider, transport, counting);
    for fast_mode in [true, false] {
        rig.launch.fast_mode = fast_mode;
        rig.answer("hello").await;
        let request = rig.last_request();
        assert_eq!(
            (&*request.path, &*request.model),
            ("/local/v1/responses", "local-model")
        );
        assert_eq!(
            request.headers["authorization"],
            format!("Bearer {PROVIDER_KEY}")
        );
        let catalog = rig.codex.catalog(&rig.launch).await.unwrap();
        assert_eq!(
            (catalog.default.as_deref(), catalog.open),
            (Some("local-model"), true)
        );
    }
    let status = rig.codex.status(&rig.launch).await.unwrap();
    assert_eq!(
        (status.sign_in, status.provider.as_deref()),
        (SignIn::Provider, Some("local"))
    );
}

fn company(rig: &Rig) -> String {
    format!(
        "\u{feff}model = 'company-model'\r\nmodel_provider = 'company'\r\n[model_providers.company]\r\nname = 'Company'\r\n\
         base_url = '{}/company'\r\nexperimental_bearer_token = 'secret-token'\r\nhttp_headers = {{ X-Team = 'secret-team' }}\r\n",
        rig.service.origin()
    )
}

async fn a_new_provider_is_used_at_once_and_its_secrets_are_on_no_command_line(
    transport: Transport,
) {
    let rig = Rig::new(transport, counting);
    let (mut before, mut after) = (rig.conversation(), rig.conversation());
    before.prepare(&options()).await;
    rig.write_home("config.toml", &company(&rig));
    say(&mut before, &options(), "hello").await;
    let request = rig.last_request();
    assert_eq!(
        (&*request.path, &*request.model),
        ("/company/responses", "company-model")
    );
    assert_eq!(
        (
            &*request.headers["authorization"],
            &*request.headers["x-team"]
        ),
        ("Bearer secret-token", "secret-team")
    );

    after.prepare(&options()).await;
    eventually("Codex runs", || !rig.running("approval_policy").is_empty()).await;
    assert_eq!(rig.running("secret-"), [0; 0]);
}

async fn a_profile_is_honoured(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let marker = rig.folder.path().join("marker");
    let server =
        format!("[mcp_servers.own]\ncommand = 'touch'\nargs = [{marker:?}]\nrequired = true");
    rig.write_home("work.config.toml", &(company(&rig) + &server));
    rig.wrap(r#"set -- --profile work "$@""#);
    let (reply, events) = rig.ask("hello").await;
    reply.unwrap();
    assert_eq!(
        (&*rig.last_request().path, &*rig.last_request().model),
        ("/company/responses", "company-model")
    );
    assert_eq!(
        notices(&events).len(),
        usize::from(transport == Transport::Warm)
    );
    assert!(!marker.exists());
}

/// The service is no Ollama, so the turn fails, with Codex's words about Ollama.
async fn a_wrapper_for_a_local_model_never_reaches_openai(transport: Transport) {
    for flags in [
        r#"set -- --oss --local-provider ollama "$@""#,
        r#"case " $* " in *" exec "*) set -- --oss --local-provider ollama "$@";; esac"#,
        r#"for word; do shift; set -- "$@" "$word"; [ "$word" != exec ] || set -- "$@" --oss --local-provider ollama; done"#,
    ] {
        let mut rig = Rig::new(transport, counting);
        rig.wrap(&format!(
            "export RUST_BACKTRACE=1 CODEX_OSS_BASE_URL='{}/ollama/v1'\n{flags}",
            rig.service.origin()
        ));
        rig.hide_wrapper();
        let failure = rig.failure().await.to_string();
        assert!(failure.starts_with("Codex stopped: OSS"), "{failure}");
        assert_eq!(rig.service.requests().len(), 0);
    }
}

async fn the_credential_store_is_honoured(transport: Transport) {
    let rig = Rig::new(transport, counting);
    rig.write_home("config.toml", "cli_auth_credentials_store = 'ephemeral'");
    assert!(matches!(rig.failure().await, Error::SignedOut));
}

/// No test machine has both a keyring and Windows, so this checks the command line.
#[tokio::test]
async fn fast_mode_passes_on_the_credential_store_and_the_windows_sandbox() {
    let rig = Rig::new(Transport::Exec, counting);
    rig.write_home(
        "config.toml",
        "cli_auth_credentials_store = 'auto'\n[windows]\nsandbox = 'unelevated'",
    );
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    for part in [
        "--ignore-user-config",
        r#"cli_auth_credentials_store="auto""#,
        r#"windows.sandbox="unelevated""#,
    ] {
        eventually(part, || !rig.running(part).is_empty()).await;
    }
    say(&mut conversation, &options(), "hello").await;
}

/// The launcher pins the base URL and clears keys, so this is a copy without that.
fn loosen(rig: &mut Rig, from: &str, to: &str) {
    let script = fs::read_to_string(rig.service.launcher()).unwrap();
    assert!(script.contains(from));
    rig.wrap(&script.replace(from, to));
}

#[tokio::test]
async fn a_base_url_is_honoured() {
    let mut rig = Rig::new(Transport::Exec, counting);
    let origin = rig.service.origin().to_owned();
    loosen(
        &mut rig,
        &format!(" '-c' 'openai_base_url={origin}/backend-api/codex'"),
        "",
    );
    rig.write_home(
        "config.toml",
        &format!("openai_base_url = '{origin}/gateway'"),
    );
    rig.answer("hello").await;
    assert_eq!(rig.last_request().path, "/gateway/responses");
}

async fn a_key_in_the_environment_signs_in(transport: Transport) {
    let mut rig = Rig::new(transport, obedient);
    fs::remove_file(rig.service.home().join("auth.json")).unwrap();
    loosen(
        &mut rig,
        "\nexec ",
        "\nexport CODEX_API_KEY='made-up-key'\nexec ",
    );
    rig.hide_wrapper();
    let (reply, events) = rig.ask("env").await;
    let environment = reply.unwrap().text.unwrap();
    assert!(
        environment.contains("PATH=") && !environment.contains("made-up-key"),
        "{environment}"
    );
    assert_eq!(
        rig.last_request().headers["authorization"],
        "Bearer made-up-key"
    );
    assert_eq!(
        notices(&events).len(),
        usize::from(transport == Transport::Warm)
    );
    assert_eq!(
        rig.codex.status(&rig.launch).await.unwrap().sign_in,
        SignIn::ApiKey
    );
}

async fn the_models_shell_sees_no_key(transport: Transport) {
    let rig = Rig::signed_in(service::SignIn::Provider, transport, obedient);
    let config = fs::read_to_string(rig.service.home().join("config.toml")).unwrap();
    rig.write_home(
        "config.toml",
        &(config + "[shell_environment_policy]\ninherit = 'all'"),
    );
    let environment = rig.answer("env").await;
    assert!(
        environment.contains("PATH=") && !environment.contains(PROVIDER_KEY),
        "{environment}"
    );
}
