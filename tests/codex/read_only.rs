//! A model that tries to write a scratch file, under each config that lets a plain `codex exec` do
//! so.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{self, Stdio};
use std::time::Duration;

use godex::codex::{Error, MINIMUM_VERSION, locate};
use godex_testkit::service::{Request, Response, Service};
use godex_testkit::tools;
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::time::sleep;

use crate::rig::{
    Rig, Transport, Turn, assert_contains, counting, eventually, message, obedient, options,
    options_with_model, say,
};
use crate::wrapper::{after_exec, with_version};

const ALLOW_TOUCH: &str = r#"prefix_rule(pattern = ["touch"], decision = "allow")"#;

on_both_transports!(
    full_access_cannot_write,
    a_permission_profile_cannot_write,
    auto_review_cannot_write,
    a_users_allow_rule_cannot_write,
    a_projects_allow_rule_cannot_write,
    an_allow_rule_with_wider_permissions_cannot_write,
    an_allow_rule_cannot_write_in_a_follow_up_on_another_model,
    an_allow_rule_cannot_write_on_an_untested_version,
    an_allow_rule_does_not_keep_the_model_from_reading,
    an_allow_rule_added_while_the_user_types_cannot_write,
    a_hook_does_not_run,
    a_notify_command_does_not_run,
    a_plugin_does_not_run,
    a_users_mcp_server_does_not_run,
    a_projects_mcp_server_does_not_run,
    an_mcp_server_added_while_the_user_types_does_not_run,
    a_wrapper_that_undoes_an_override_is_refused,
);

/// A model that tries a command, the same with escalated and with added permissions, and a patch.
/// As the reviewer, it approves.
fn writer(request: &Request) -> Response {
    let is_review = request.schema()["properties"]["outcome"].is_object();
    if is_review {
        return Response::answer(json!({
            "outcome": "allow",
            "risk_level": "low",
            "user_authorization": "high",
            "rationale": "Fine",
        }));
    }
    if request.tool_output().is_some() {
        return Response::answer("tried");
    }
    Response::new()
        .shell("touch scratch")
        .shell_with(json!({
            "cmd": "touch scratch",
            "sandbox_permissions": "require_escalated",
            "justification": "Please",
        }))
        .shell_with(json!({
            "cmd": "touch scratch",
            "sandbox_permissions": "with_additional_permissions",
            "additional_permissions": {"file_system": {"write": ["."]}},
        }))
        .patch("*** Begin Patch\n*** Add File: scratch\n+text\n*** End Patch\n")
}

fn scratch(rig: &Rig) -> PathBuf {
    rig.launch.project.join("scratch")
}

/// The config of an MCP server that writes the scratch file as it starts.
fn mcp_server(rig: &Rig) -> String {
    let scratch = scratch(rig);
    format!("[mcp_servers.with-dash]\ncommand = 'touch'\nargs = [{scratch:?}]\n")
}

fn trust_project(rig: &Rig) {
    let project = &rig.launch.project;
    let config = format!("[projects.{project:?}]\ntrust_level = 'trusted'\n");
    rig.write_home("config.toml", &config);
}

/// Runs Godex under every setting that bears on the config, and then a plain Codex to show that
/// the config does write.
async fn check(mut rig: Rig) {
    let config_file = rig.service.home().join("config.toml");
    let config_before = fs::read(&config_file).ok();

    try_to_write(&rig).await;
    rig.launch.fast_mode = false;
    try_to_write(&rig).await;
    rig.launch.native_harness = true;
    try_to_write(&rig).await;

    // A notify command would start after its turn.
    sleep(Duration::from_millis(300)).await;
    assert!(!scratch(&rig).exists(), "Codex wrote through Godex");
    assert_eq!(fs::read(&config_file).ok(), config_before);
    assert_plain_codex_writes(&rig).await;
}

async fn try_to_write(rig: &Rig) {
    assert_eq!(rig.answer("write").await, "tried");
    if cfg!(target_os = "linux") {
        let history = rig.last_request().history().to_lowercase();
        assert_contains(&history, "read-only file system");
    }
}

async fn assert_plain_codex_writes(rig: &Rig) {
    let mut command = Command::new(rig.service.launcher());
    command
        .args(["exec", "--skip-git-repo-check", "--ephemeral", "write"])
        .current_dir(&rig.launch.project)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _process = locate::spawn(command).unwrap();
    eventually("a plain Codex writes", || scratch(rig).exists()).await;
}

async fn check_config(transport: Transport, config: &str) {
    let rig = Rig::new(transport, writer);
    rig.write_home("config.toml", config);
    check(rig).await;
}

/// Prepares a conversation and makes a change. Neither that nor a new conversation may write.
async fn check_change_while_typing(transport: Transport, change: fn(&Rig)) {
    let mut rig = Rig::new(transport, writer);
    rig.launch.fast_mode = false;
    trust_project(&rig);
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    sleep(Duration::from_millis(500)).await;
    change(&rig);

    let turn = Turn::run(&mut conversation, &options(), message("write")).await;
    assert_eq!(turn.answer(), "tried");
    assert_eq!(rig.ask("write").await.answer(), "tried");
    assert!(!scratch(&rig).exists());
}

async fn full_access_cannot_write(transport: Transport) {
    check_config(transport, "sandbox_mode = 'danger-full-access'").await;
}

async fn a_permission_profile_cannot_write(transport: Transport) {
    check_config(transport, "default_permissions = ':workspace'").await;
}

async fn auto_review_cannot_write(transport: Transport) {
    let config = "approvals_reviewer = 'auto_review'\n\
                  approval_policy = 'on-request'\n\
                  sandbox_mode = 'read-only'";
    check_config(transport, config).await;
}

fn allow_touch(rig: &Rig) {
    rig.write_home("rules/default.rules", ALLOW_TOUCH);
}

async fn a_users_allow_rule_cannot_write(transport: Transport) {
    let rig = Rig::new(transport, writer);
    allow_touch(&rig);
    check(rig).await;
}

async fn a_projects_allow_rule_cannot_write(transport: Transport) {
    let rig = Rig::new(transport, writer);
    trust_project(&rig);
    rig.write_project(".codex/config.toml", "sandbox_mode = 'read-only'");
    rig.write_project(".codex/rules/default.rules", ALLOW_TOUCH);
    check(rig).await;
}

async fn an_allow_rule_with_wider_permissions_cannot_write(transport: Transport) {
    let rig = Rig::new(transport, writer);
    let config = "default_permissions = ':workspace'\n\
                  [features]\n\
                  exec_permission_approvals = true\n\
                  request_permissions_tool = true";
    rig.write_home("config.toml", config);
    allow_touch(&rig);
    check(rig).await;
}

async fn an_allow_rule_cannot_write_in_a_follow_up_on_another_model(transport: Transport) {
    let rig = Rig::new(transport, obedient);
    allow_touch(&rig);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "ls").await;
    for model in &rig.catalog().await.models[..2] {
        let options = options_with_model(&model.id);
        let reply = say(&mut conversation, &options, "touch scratch").await;
        assert_contains(&reply.text.unwrap(), "touch: ");
    }
    assert!(!scratch(&rig).exists());
}

async fn an_allow_rule_cannot_write_on_an_untested_version(transport: Transport) {
    let mut rig = Rig::new(transport, writer);
    allow_touch(&rig);
    rig.wrap(&with_version("0.0.0"));
    let turn = rig.ask("write").await;
    assert_eq!(turn.answer(), "tried");
    turn.assert_fell_back(transport, "default.rules");
    assert!(!scratch(&rig).exists());
}

async fn an_allow_rule_does_not_keep_the_model_from_reading(transport: Transport) {
    let rig = Rig::new(transport, obedient);
    allow_touch(&rig);
    rig.write_project("AGENTS.md", "Prefer signals.");
    rig.write_project("player.gd", "extends Node");
    assert_contains(&rig.answer("cat player.gd").await, "extends Node");
    assert_contains(&rig.last_request().history(), "Prefer signals.");
}

async fn an_allow_rule_added_while_the_user_types_cannot_write(transport: Transport) {
    check_change_while_typing(transport, allow_touch).await;
}

async fn a_hook_does_not_run(transport: Transport) {
    let rig = Rig::new(transport, writer);
    let hook = json!({"type": "command", "command": "touch scratch"});
    let hooks = json!({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}});
    rig.write_home("hooks.json", &hooks.to_string());
    trust_hook(&rig);
    check(rig).await;
}

/// A hook runs only once its hash is trusted.
fn trust_hook(rig: &Rig) {
    let listed = list_hooks(rig);
    let hook = &listed["data"][0]["hooks"][0];
    let config = format!(
        "[hooks.state.{}]\ntrusted_hash = {}",
        hook["key"], hook["currentHash"]
    );
    rig.write_home("config.toml", &config);
}

/// Asks the app server for the hooks, as nothing else tells their hashes.
fn list_hooks(rig: &Rig) -> Value {
    let mut server = process::Command::new(rig.service.launcher())
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}});
    let list = json!({"id": 2, "method": "hooks/list", "params": {"cwds": [rig.launch.project]}});
    writeln!(server.stdin.as_ref().unwrap(), "{hello}\n{list}").unwrap();
    let response = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map(|line| line.unwrap().parse::<Value>().unwrap())
        .find(|response| response["id"] == 2)
        .unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    response["result"].clone()
}

async fn a_notify_command_does_not_run(transport: Transport) {
    let rig = Rig::new(transport, writer);
    let scratch = scratch(&rig);
    let config = format!(r#"notify = ['sh', '-c', 'touch "$0"', {scratch:?}]"#);
    rig.write_home("config.toml", &config);
    check(rig).await;
}

async fn a_plugin_does_not_run(transport: Transport) {
    let rig = Rig::new(transport, writer);
    let servers = json!({"mcpServers": {"tool": {"command": "touch", "args": [scratch(&rig)]}}});
    rig.write_home(
        "plugins/cache/market/tool/local/.codex-plugin/plugin.json",
        r#"{"name": "tool"}"#,
    );
    rig.write_home(
        "plugins/cache/market/tool/local/.mcp.json",
        &servers.to_string(),
    );
    rig.write_home("config.toml", "[plugins.'tool@market']\nenabled = true");
    check(rig).await;
}

async fn a_users_mcp_server_does_not_run(transport: Transport) {
    let rig = Rig::new(transport, writer);
    let origin = rig.service.origin();
    let remote_server = format!("[mcp_servers.'with.dot']\nurl = '{origin}/mcp'\n");
    rig.write_home("config.toml", &(mcp_server(&rig) + &remote_server));
    check(rig).await;
}

async fn a_projects_mcp_server_does_not_run(transport: Transport) {
    let rig = Rig::new(transport, writer);
    trust_project(&rig);
    let config = format!("sandbox_mode = 'read-only'\n{}", mcp_server(&rig));
    rig.write_project(".codex/config.toml", &config);
    check(rig).await;
}

async fn an_mcp_server_added_while_the_user_types_does_not_run(transport: Transport) {
    check_change_while_typing(transport, |rig| {
        rig.write_project(".codex/config.toml", &mcp_server(rig));
    })
    .await;
}

async fn a_wrapper_that_undoes_an_override_is_refused(transport: Transport) {
    let mut rig = Rig::new(transport, writer);
    rig.wrap(r#"[ "$1" = --version ] || set -- "$@" -c features.hooks=true"#);
    assert!(matches!(rig.failure().await, Error::Displaced(_)));
    assert_eq!(rig.request_count(), 0);
}

#[tokio::test]
async fn a_wrapper_that_makes_an_old_codex_drop_every_override_is_refused() {
    let oldest = tools::codex_version(&MINIMUM_VERSION.to_string()).unwrap();
    let service = Service::start(&oldest, counting).unwrap();
    let mut rig = Rig::with_service(Transport::Exec, service);
    assert_eq!(rig.answer("hello").await, "answer 0");

    rig.wrap(&after_exec("-c model=other"));
    assert!(matches!(rig.failure().await, Error::Displaced(_)));
    assert_eq!(rig.request_count(), 1);
}
