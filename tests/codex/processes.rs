//! Nothing outlives its request, the plugin or the editor.

use std::env;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use godex::codex::{Codex, Error};
use godex_testkit::service::{Request, Response};
use serde_json::json;
use tokio::process::Command;

use crate::rig::*;

on_both_transports!(
    a_prepared_process_runs_the_turn,
    cancelling_ends_the_response_and_the_models_command,
    a_finished_turn_ends_the_models_command,
    cancelling_at_any_moment_leaves_no_turn_running,
    dropping_codex_ends_everything,
    killing_the_editor_ends_everything,
    a_codex_that_stops_reading_does_not_kill_the_editor,
);

/// Leaves a command running, then hangs unless the prompt is `finish`.
fn sleeper(request: &Request) -> Response {
    match request.tool_output() {
        None => Response::new().shell_with(json!({"cmd": "sleep 612", "yield_time_ms": 1000})),
        Some(_) if request.prompt() == "finish" => Response::answer(request.tool_output().unwrap()),
        Some(_) => Response::new().hang(),
    }
}

async fn is_asleep(rig: &Rig) {
    eventually("the model sleeps", || {
        rig.service.requests().len() == 2 && !rig.running("sleep 612").is_empty()
    })
    .await;
}

async fn a_prepared_process_runs_the_turn(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let log = rig.folder.path().join("log");
    rig.wrap(&format!(
        r#"case "$*" in *model_catalog_json*) echo started >> {log:?};; esac"#
    ));
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    conversation.prepare(&options()).await;
    eventually("Codex has started", || log.exists()).await;
    say(&mut conversation, &options(), "hello").await;
    assert_eq!(std::fs::read_to_string(log).unwrap(), "started\n");
    eventually("an idle conversation holds no exec", || {
        rig.running("--json").is_empty()
    })
    .await;
}

async fn cancelling_ends_the_response_and_the_models_command(transport: Transport) {
    let rig = Rig::new(transport, sleeper);
    let (mut conversation, options) = (rig.conversation(), options());
    tokio::select! {
        reply = conversation.turn(&options, message("hang"), drop) => panic!("{reply:?}"),
        () = is_asleep(&rig) => {}
    }
    eventually("the command ends", || rig.running("sleep 612").is_empty()).await;
    eventually("the response ends", || rig.last_request().has_ended()).await;
    assert_eq!(
        say(&mut conversation, &options, "finish").await.sent,
        "finish"
    );
}

async fn a_finished_turn_ends_the_models_command(transport: Transport) {
    let rig = Rig::new(transport, sleeper);
    let mut conversation = rig.conversation();
    assert!(
        say(&mut conversation, &options(), "finish")
            .await
            .text
            .unwrap()
            .contains("Process running")
    );
    eventually("the command ends", || rig.running("sleep 612").is_empty()).await;
}

async fn cancelling_at_any_moment_leaves_no_turn_running(transport: Transport) {
    let rig = Rig::new(transport, |_| Response::new().hang());
    for milliseconds in [0, 1, 3, 10, 30, 100, 300] {
        let (mut conversation, options) = (rig.conversation(), options());
        conversation.prepare(&options).await;
        let turn = conversation.turn(&options, message("hello"), drop);
        tokio::time::timeout(Duration::from_millis(milliseconds), turn)
            .await
            .unwrap_err();
    }
    tokio::time::sleep(Duration::from_secs(1)).await;
    eventually("every response ends", || {
        rig.service.requests().iter().all(Request::has_ended)
    })
    .await;
}

async fn dropping_codex_ends_everything(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    eventually("Codex has started", || {
        !rig.running("model_catalog_json").is_empty()
    })
    .await;
    let command = rig
        .processes()
        .into_iter()
        .find(|process| process.command.contains("model_catalog_json"))
        .unwrap()
        .command;
    let file = command
        .split("model_catalog_json=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    assert!(Path::new(file).exists());
    drop(conversation);
    rig.codex = Codex::default();
    eventually("all is gone", || {
        rig.processes().is_empty() && !Path::new(file).parent().unwrap().exists()
    })
    .await;
}

async fn killing_the_editor_ends_everything(transport: Transport) {
    let rig = Rig::new(transport, sleeper);
    let temporary = tempfile::tempdir().unwrap();
    let mut editor = editor(&rig, "hang")
        .env("TMPDIR", temporary.path())
        .spawn()
        .unwrap();
    is_asleep(&rig).await;
    let files = || temporary.path().read_dir().unwrap().count();
    assert_eq!(files(), 1);
    editor.kill().await.unwrap();
    eventually("all is gone", || rig.processes().is_empty() && files() == 0).await;
}

/// The prompt is longer than a pipe holds, so it is still being written when the reader goes.
async fn a_codex_that_stops_reading_does_not_kill_the_editor(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let first_lines =
        r#"for _ in 1 2 3; do read -r line; printf '%s\n' "$line"; done; exec <&-; sleep 1"#;
    rig.wrap(&format!(
        r#"case "$*" in *--json*) exec <&-; sleep 1; exit;;
        *model_catalog_json*) mkfifo "$0.in"; "$codex" "$@" < "$0.in" & exec > "$0.in"; {first_lines}; exit;; esac"#
    ));
    assert_eq!(
        editor(&rig, &"long ".repeat(20_000))
            .status()
            .await
            .unwrap()
            .code(),
        Some(0)
    );
}

fn editor(rig: &Rig, prompt: &str) -> Command {
    let mut editor = Command::new(env::current_exe().unwrap());
    editor
        .args(["--exact", "processes::stand_in_editor", "--ignored"])
        .env("PROMPT", prompt);
    editor.env(
        "LAUNCH",
        json!([
            rig.launch.executable,
            rig.launch.project,
            rig.launch.keep_warm
        ])
        .to_string(),
    );
    editor.stdout(Stdio::null()).kill_on_drop(true);
    editor
}

#[tokio::test]
#[ignore = "the process that `editor` starts"]
async fn stand_in_editor() {
    unsafe extern "C" {
        safe fn signal(number: i32, handler: usize) -> usize;
    }
    // A Rust program ignores SIGPIPE. Godot leaves it at its default, which is fatal.
    const SIGPIPE: i32 = 13;
    signal(SIGPIPE, 0);
    let (executable, project, is_warm): (String, String, bool) =
        serde_json::from_str(&env::var("LAUNCH").unwrap()).unwrap();
    let launch = launch(
        executable.as_ref(),
        project.as_ref(),
        if is_warm {
            Transport::Warm
        } else {
            Transport::Exec
        },
    );
    let prompt = message(&env::var("PROMPT").unwrap());
    let failure = Codex::default()
        .conversation(launch)
        .turn(&options(), prompt, drop)
        .await
        .unwrap_err();
    assert!(matches!(failure, Error::Exited(_)), "{failure}");
}

#[tokio::test]
async fn the_server_stops_after_ten_idle_minutes_and_its_conversations_go_on() {
    let rig = Rig::new(Transport::Warm, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    let pass = async |seconds| {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(seconds)).await;
        tokio::time::resume();
        tokio::time::sleep(Duration::from_millis(300)).await;
    };
    pass(9 * 60).await;
    assert!(!rig.running("app-server").is_empty());
    pass(60).await;
    eventually("the server stops", || rig.processes().is_empty()).await;
    say(&mut conversation, &options(), "second prompt").await;
    assert!(rig.last_request().history().contains("first prompt"));
}
