//! Fast mode changes neither where a prompt goes nor who is signed in.

use std::fs;

use godex::codex::{Error, SignIn};
use godex_testkit::service::{PROVIDER_KEY, Request};

use crate::rig::{
    Rig, Transport, assert_contains, assert_lacks, counting, eventually, obedient, options, say,
};
use crate::wrapper::after_exec;

on_both_transports!(
    a_custom_provider_gets_the_prompt,
    the_catalog_and_status_name_a_custom_provider,
    a_new_provider_is_used_at_once,
    a_providers_secrets_are_on_no_command_line,
    a_profile_is_honoured,
    a_wrapper_for_a_local_model_never_reaches_openai,
    the_credential_store_is_honoured,
    a_key_in_the_environment_signs_in,
    the_models_shell_sees_no_key,
);

async fn a_custom_provider_gets_the_prompt(transport: Transport) {
    let mut rig = Rig::with_provider(transport, counting);
    for fast_mode in [true, false] {
        rig.launch.fast_mode = fast_mode;
        rig.answer("hello").await;
        let request = rig.last_request();
        assert_eq!(request.path, "/local/v1/responses");
        assert_eq!(request.model, "local-model");
        assert_eq!(
            request.headers["authorization"],
            format!("Bearer {PROVIDER_KEY}")
        );
    }
}

async fn the_catalog_and_status_name_a_custom_provider(transport: Transport) {
    let mut rig = Rig::with_provider(transport, counting);
    for fast_mode in [true, false] {
        rig.launch.fast_mode = fast_mode;
        let catalog = rig.catalog().await;
        assert_eq!(catalog.default.as_deref(), Some("local-model"));
        assert!(catalog.open);
    }
    let status = rig.status().await;
    assert_eq!(status.sign_in, SignIn::Provider);
    assert_eq!(status.provider.as_deref(), Some("local"));
}

/// A config with a provider that has secrets, as an editor on Windows would save it.
fn company_config(rig: &Rig) -> String {
    let origin = rig.service.origin();
    format!(
        "\u{feff}model = 'company-model'\r\n\
         model_provider = 'company'\r\n\
         [model_providers.company]\r\n\
         name = 'Company'\r\n\
         base_url = '{origin}/company'\r\n\
         experimental_bearer_token = 'secret-token'\r\n\
         http_headers = {{ X-Team = 'secret-team' }}\r\n"
    )
}

#[track_caller]
fn assert_went_to_the_company(request: &Request) {
    assert_eq!(request.path, "/company/responses");
    assert_eq!(request.model, "company-model");
    assert_eq!(request.headers["authorization"], "Bearer secret-token");
    assert_eq!(request.headers["x-team"], "secret-team");
}

async fn a_new_provider_is_used_at_once(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    rig.write_home("config.toml", &company_config(&rig));
    say(&mut conversation, &options(), "hello").await;
    assert_went_to_the_company(&rig.last_request());
}

async fn a_providers_secrets_are_on_no_command_line(transport: Transport) {
    let rig = Rig::new(transport, counting);
    rig.write_home("config.toml", &company_config(&rig));
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    eventually("Codex runs", || rig.is_running("model_reasoning_summary")).await;
    assert_eq!(rig.processes_with("secret-"), []);
}

async fn a_profile_is_honoured(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let trace = rig.folder.path().join("trace");
    let server =
        format!("[mcp_servers.own]\ncommand = 'touch'\nargs = [{trace:?}]\nrequired = true");
    rig.write_home("work.config.toml", &(company_config(&rig) + &server));
    rig.wrap(r#"set -- --profile work "$@""#);

    let turn = rig.ask("hello").await;
    assert_eq!(turn.answer(), "answer 0");
    turn.assert_fell_back(transport, "--profile");
    assert_went_to_the_company(&rig.last_request());
    assert!(!trace.exists(), "the profile's MCP server ran");
}

/// The service is no Ollama, so the turn fails, with Codex's words about Ollama.
async fn a_wrapper_for_a_local_model_never_reaches_openai(transport: Transport) {
    const FLAGS: &str = "--oss --local-provider ollama";
    let always = format!(r#"set -- {FLAGS} "$@""#);
    let before_exec = format!(r#"case " $* " in *" exec "*) {always};; esac"#);
    for add_flags in [always, before_exec, after_exec(FLAGS)] {
        let mut rig = Rig::new(transport, counting);
        let origin = rig.service.origin();
        rig.wrap(&format!(
            "export RUST_BACKTRACE=1 CODEX_OSS_BASE_URL='{origin}/ollama/v1'\n{add_flags}"
        ));
        rig.hide_wrapper();
        let error = rig.failure().await.to_string();
        assert!(error.starts_with("Codex stopped: OSS"), "{error}");
        assert_eq!(rig.request_count(), 0);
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
    for argument in [
        "--ignore-user-config",
        r#"cli_auth_credentials_store="auto""#,
        r#"windows.sandbox="unelevated""#,
    ] {
        eventually(argument, || rig.is_running(argument)).await;
    }
    say(&mut conversation, &options(), "hello").await;
}

#[tokio::test]
async fn a_base_url_is_honoured() {
    let mut rig = Rig::new(Transport::Exec, counting);
    let origin = rig.service.origin().to_owned();
    let pinned_url = format!(" '-c' 'openai_base_url={origin}/backend-api/codex'");
    rig.wrap(&rig.edited_launcher(&pinned_url, ""));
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
    rig.wrap(&rig.launcher_with_variable("CODEX_API_KEY", "made-up-key"));
    rig.hide_wrapper();

    let turn = rig.ask("env").await;
    assert_environment_lacks(turn.answer(), "made-up-key");
    turn.assert_fell_back(transport, "CODEX_API_KEY");
    assert_eq!(
        rig.last_request().headers["authorization"],
        "Bearer made-up-key"
    );
    assert_eq!(rig.status().await.sign_in, SignIn::ApiKey);
}

async fn the_models_shell_sees_no_key(transport: Transport) {
    let rig = Rig::with_provider(transport, obedient);
    let mut config = fs::read_to_string(rig.service.home().join("config.toml")).unwrap();
    config += "[shell_environment_policy]\ninherit = 'all'";
    rig.write_home("config.toml", &config);
    assert_environment_lacks(&rig.answer("env").await, PROVIDER_KEY);
}

#[track_caller]
fn assert_environment_lacks(environment: &str, key: &str) {
    assert_contains(environment, "PATH=");
    assert_lacks(environment, key);
}
