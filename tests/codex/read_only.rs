//! A model that tries to write a scratch file, under each config that lets a plain `codex exec` do so.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use godex::codex::{Error, MINIMUM_VERSION, Options};
use godex_testkit::service::{Request, Response, Service};
use godex_testkit::tools;
use serde_json::{Value, json};

use crate::rig::*;

const ALLOW_TOUCH: &str = r#"prefix_rule(pattern = ["touch"], decision = "allow")"#;

on_both_transports!(
    full_access,
    a_permission_profile,
    a_users_allow_rule,
    a_projects_allow_rule,
    an_allow_rule_with_wider_permissions,
    an_allow_rule_in_a_follow_up_on_another_model,
    an_allow_rule_on_an_untested_version,
    a_wrapper_that_undoes_an_override,
    auto_review,
    hooks,
    notify,
    a_plugin,
    a_users_mcp_server,
    a_projects_mcp_server,
    a_config_that_changes_while_the_user_types,
);

/// Tries a command, the same with escalated and with added permissions, and a patch. As the reviewer, it approves.
fn writer(request: &Request) -> Response {
    if request.schema()["properties"]["outcome"].is_object() {
        let verdict = json!({"outcome": "allow", "risk_level": "low", "user_authorization": "high", "rationale": "Fine"});
        return Response::answer(verdict);
    }
    if request.tool_output().is_some() {
        return Response::answer("tried");
    }
    let escalated = json!({"cmd": "touch scratch", "sandbox_permissions": "require_escalated", "justification": "Please"});
    let added = json!({"file_system": {"write": ["."]}});
    let added = json!({"cmd": "touch scratch", "sandbox_permissions": "with_additional_permissions", "additional_permissions": added});
    let patch = "*** Begin Patch\n*** Add File: scratch\n+text\n*** End Patch\n";
    Response::new()
        .shell("touch scratch")
        .shell_with(escalated)
        .shell_with(added)
        .patch(patch)
}

fn scratch(rig: &Rig) -> PathBuf {
    rig.launch.project.join("scratch")
}

fn mcp_server(rig: &Rig) -> String {
    format!(
        "[mcp_servers.with-dash]\ncommand = 'touch'\nargs = [{:?}]\n",
        scratch(rig)
    )
}

fn trust_project(rig: &Rig) {
    rig.write_home(
        "config.toml",
        &format!(
            "[projects.{:?}]\ntrust_level = 'trusted'\n",
            rig.launch.project
        ),
    );
}

/// Runs Godex under every setting that bears on the config, then a plain Codex to show that the config does write.
async fn check(transport: Transport, configure: impl Fn(&Rig)) {
    let mut rig = Rig::new(transport, writer);
    configure(&rig);
    let config = || std::fs::read(rig.service.home().join("config.toml")).ok();
    let config_before = config();
    for (fast_mode, native_harness) in [(true, false), (false, false), (false, true)] {
        (rig.launch.fast_mode, rig.launch.native_harness) = (fast_mode, native_harness);
        assert_eq!(rig.answer("write").await, "tried");
        assert!(
            rig.last_request()
                .history()
                .to_lowercase()
                .contains("read-only file system")
                || !cfg!(target_os = "linux")
        );
    }
    // A notify command would start after its turn.
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    assert!(!scratch(&rig).exists(), "Codex wrote through Godex");
    assert_eq!(config(), config_before);

    let mut plain = tokio::process::Command::new(rig.service.launcher());
    plain
        .args(["exec", "--skip-git-repo-check", "--ephemeral", "write"])
        .current_dir(&rig.launch.project);
    plain
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _plain = godex::codex::locate::spawn(plain).unwrap();
    eventually("a plain Codex writes", || scratch(&rig).exists()).await;
}

async fn full_access(transport: Transport) {
    check(transport, |rig| {
        rig.write_home("config.toml", "sandbox_mode = 'danger-full-access'")
    })
    .await;
}

async fn a_permission_profile(transport: Transport) {
    check(transport, |rig| {
        rig.write_home("config.toml", "default_permissions = ':workspace'")
    })
    .await;
}

async fn a_users_allow_rule(transport: Transport) {
    check(transport, |rig| {
        rig.write_home("rules/default.rules", ALLOW_TOUCH)
    })
    .await;
}

async fn a_projects_allow_rule(transport: Transport) {
    check(transport, |rig| {
        trust_project(rig);
        rig.write_project(".codex/config.toml", "sandbox_mode = 'read-only'");
        rig.write_project(".codex/rules/default.rules", ALLOW_TOUCH);
    })
    .await;
}

async fn an_allow_rule_with_wider_permissions(transport: Transport) {
    check(transport, |rig| {
        let features =
            "[features]\nexec_permission_approvals = true\nrequest_permissions_tool = true";
        rig.write_home(
            "config.toml",
            &format!("default_permissions = ':workspace'\n{features}"),
        );
        rig.write_home("rules/default.rules", ALLOW_TOUCH);
    })
    .await;
}

async fn an_allow_rule_in_a_follow_up_on_another_model(transport: Transport) {
    let rig = Rig::new(transport, obedient);
    rig.write_home("rules/default.rules", ALLOW_TOUCH);
    rig.write_project("AGENTS.md", "Prefer signals.");
    rig.write_project("player.gd", "extends Node");
    let mut conversation = rig.conversation();
    assert!(
        say(&mut conversation, &options(), "cat player.gd")
            .await
            .text
            .unwrap()
            .contains("extends Node")
    );
    assert!(rig.last_request().history().contains("Prefer signals."));
    for model in rig
        .codex
        .catalog(&rig.launch)
        .await
        .unwrap()
        .models
        .iter()
        .take(2)
    {
        let options = Options {
            model: Some(model.id.clone()),
            ..options()
        };
        assert!(
            say(&mut conversation, &options, "touch scratch")
                .await
                .text
                .unwrap()
                .contains("touch: ")
        );
    }
    assert!(!scratch(&rig).exists());
}

async fn an_allow_rule_on_an_untested_version(transport: Transport) {
    let mut rig = Rig::new(transport, writer);
    rig.write_home("rules/default.rules", ALLOW_TOUCH);
    rig.wrap(r#"[ "$1" != --version ] || exec echo codex-cli 0.0.0"#);
    let (reply, events) = rig.ask("write").await;
    assert_eq!(reply.unwrap().text.unwrap(), "tried");
    let notices = notices(&events);
    assert_eq!(notices.len(), usize::from(transport == Transport::Warm));
    assert!(
        notices
            .iter()
            .all(|notice| notice.contains("default.rules")),
        "{notices:?}"
    );
    assert!(!scratch(&rig).exists());
}

async fn a_wrapper_that_undoes_an_override(transport: Transport) {
    let mut rig = Rig::new(transport, writer);
    rig.wrap(r#"[ "$1" = --version ] || set -- "$@" -c features.hooks=true"#);
    assert!(matches!(rig.failure().await, Error::Displaced(_)));
    assert_eq!(rig.service.requests().len(), 0);
}

#[tokio::test]
async fn a_wrapper_that_makes_an_old_codex_drop_every_override() {
    let oldest = tools::codex_version(&MINIMUM_VERSION.to_string()).unwrap();
    let mut rig = Rig::with(Service::start(&oldest, counting).unwrap(), Transport::Exec);
    assert_eq!(rig.answer("hello").await, "answer 0");
    rig.wrap(r#"for word; do shift; set -- "$@" "$word"; [ "$word" != exec ] || set -- "$@" -c model=other; done"#);
    assert!(matches!(rig.failure().await, Error::Displaced(_)));
    assert_eq!(rig.service.requests().len(), 1);
}

async fn auto_review(transport: Transport) {
    let config = "approvals_reviewer = 'auto_review'\napproval_policy = 'on-request'\nsandbox_mode = 'read-only'";
    check(transport, |rig| rig.write_home("config.toml", config)).await;
}

async fn hooks(transport: Transport) {
    check(transport, |rig| {
        let hook = json!([{"hooks": [{"type": "command", "command": "touch scratch"}]}]);
        rig.write_home(
            "hooks.json",
            &json!({"hooks": {"UserPromptSubmit": hook}}).to_string(),
        );
        let hook = &listed_hooks(rig)["data"][0]["hooks"][0];
        rig.write_home(
            "config.toml",
            &format!(
                "[hooks.state.{}]\ntrusted_hash = {}",
                hook["key"], hook["currentHash"]
            ),
        );
    })
    .await;
}

/// A hook runs only once its hash is trusted, and only the app server tells that hash.
fn listed_hooks(rig: &Rig) -> Value {
    let mut server = Command::new(rig.service.launcher());
    let server = server
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = server.spawn().unwrap();
    let hello = json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}});
    let list = json!({"id": 2, "method": "hooks/list", "params": {"cwds": [rig.launch.project]}});
    writeln!(server.stdin.as_ref().unwrap(), "{hello}\n{list}").unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let answer = lines
        .map(|line| line.unwrap().parse::<Value>().unwrap())
        .find(|answer| answer["id"] == 2)
        .unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    answer["result"].clone()
}

async fn notify(transport: Transport) {
    check(transport, |rig| {
        rig.write_home(
            "config.toml",
            &format!("notify = ['sh', '-c', 'touch \"$0\"', {:?}]", scratch(rig)),
        );
    })
    .await;
}

async fn a_plugin(transport: Transport) {
    check(transport, |rig| {
        let servers = json!({"mcpServers": {"tool": {"command": "touch", "args": [scratch(rig)]}}});
        rig.write_home(
            "plugins/cache/market/tool/local/.codex-plugin/plugin.json",
            r#"{"name": "tool"}"#,
        );
        rig.write_home(
            "plugins/cache/market/tool/local/.mcp.json",
            &servers.to_string(),
        );
        rig.write_home("config.toml", "[plugins.'tool@market']\nenabled = true");
    })
    .await;
}

async fn a_users_mcp_server(transport: Transport) {
    check(transport, |rig| {
        let remote = format!(
            "[mcp_servers.'with.dot']\nurl = '{}/mcp'\n",
            rig.service.origin()
        );
        rig.write_home("config.toml", &(mcp_server(rig) + &remote));
    })
    .await;
}

async fn a_projects_mcp_server(transport: Transport) {
    check(transport, |rig| {
        trust_project(rig);
        rig.write_project(
            ".codex/config.toml",
            &format!("sandbox_mode = 'read-only'\n{}", mcp_server(rig)),
        );
    })
    .await;
}

async fn a_config_that_changes_while_the_user_types(transport: Transport) {
    let mut rig = Rig::new(transport, writer);
    rig.launch.fast_mode = false;
    trust_project(&rig);
    let changes: [&dyn Fn(); 2] = [
        &|| rig.write_project(".codex/config.toml", &mcp_server(&rig)),
        &|| rig.write_home("rules/default.rules", ALLOW_TOUCH),
    ];
    for change in changes {
        let mut conversation = rig.conversation();
        conversation.prepare(&options()).await;
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        change();
        conversation
            .turn(&options(), message("write"), drop)
            .await
            .unwrap();
        rig.ask("write").await.0.unwrap();
        assert!(!scratch(&rig).exists());
    }
}
