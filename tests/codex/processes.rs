//! Nothing outlives its request, the plugin or the editor.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use godex::codex::Codex;
use godex_testkit::service::{Request, Response};
use serde_json::json;
use tokio::time::{self, sleep, timeout};

use crate::rig::{Rig, Transport, assert_contains, counting, eventually, message, options, say};
use crate::stand_in_editor::StandInEditor;
use crate::wrapper::{COUNT_RUN, in_turns, when_given};

on_both_transports!(
    a_prepared_process_runs_the_turn,
    an_idle_conversation_holds_no_exec,
    cancelling_ends_the_response_and_the_models_command,
    a_finished_turn_ends_the_models_command,
    cancelling_at_any_moment_leaves_no_turn_running,
    dropping_codex_ends_everything,
    killing_the_editor_ends_everything,
    a_codex_that_stops_reading_does_not_kill_the_editor,
);

const SLEEP: &str = "sleep 612";

/// A model that leaves a command running, and then hangs unless the prompt is `finish`.
fn sleeper(request: &Request) -> Response {
    match request.tool_output() {
        None => Response::new().shell_with(json!({"cmd": SLEEP, "yield_time_ms": 1000})),
        Some(output) if request.prompt() == "finish" => Response::answer(output),
        Some(_) => Response::new().hang(),
    }
}

async fn wait_until_asleep(rig: &Rig) {
    eventually("the model sleeps", || {
        rig.request_count() == 2 && rig.is_running(SLEEP)
    })
    .await;
}

async fn a_prepared_process_runs_the_turn(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.wrap(&in_turns(COUNT_RUN));
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    conversation.prepare(&options()).await;
    eventually("Codex has started", || rig.counted_runs() > 0).await;
    say(&mut conversation, &options(), "hello").await;
    assert_eq!(rig.counted_runs(), 1);
}

async fn an_idle_conversation_holds_no_exec(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    say(&mut conversation, &options(), "hello").await;
    eventually("no exec runs", || !rig.is_running("--json")).await;
}

async fn cancelling_ends_the_response_and_the_models_command(transport: Transport) {
    let rig = Rig::new(transport, sleeper);
    let mut conversation = rig.conversation();
    let options = options();
    tokio::select! {
        reply = conversation.turn(&options, message("hang"), |_| {}) => panic!("{reply:?}"),
        () = wait_until_asleep(&rig) => {}
    }
    eventually("the command ends", || !rig.is_running(SLEEP)).await;
    eventually("the response ends", || rig.last_request().has_ended()).await;

    let next = say(&mut conversation, &options, "finish").await;
    assert_eq!(next.sent, "finish");
}

async fn a_finished_turn_ends_the_models_command(transport: Transport) {
    let rig = Rig::new(transport, sleeper);
    let mut conversation = rig.conversation();
    let reply = say(&mut conversation, &options(), "finish").await;
    assert_contains(&reply.text.unwrap(), "Process running");
    eventually("the command ends", || !rig.is_running(SLEEP)).await;
}

async fn cancelling_at_any_moment_leaves_no_turn_running(transport: Transport) {
    let rig = Rig::new(transport, |_| Response::new().hang());
    let options = options();
    for milliseconds in [0, 1, 3, 10, 30, 100, 300] {
        let mut conversation = rig.conversation();
        conversation.prepare(&options).await;
        let turn = conversation.turn(&options, message("hello"), |_| {});
        let turn = timeout(Duration::from_millis(milliseconds), turn).await;
        assert!(turn.is_err(), "{turn:?}");
    }
    sleep(Duration::from_secs(1)).await;
    eventually("every response ends", || {
        rig.service.requests().iter().all(Request::has_ended)
    })
    .await;
}

async fn dropping_codex_ends_everything(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    let file = catalog_file(&rig).await;
    assert!(file.exists());

    drop(conversation);
    rig.codex = Codex::default();
    let folder = file.parent().unwrap();
    eventually("all is gone", || {
        rig.processes().is_empty() && !folder.exists()
    })
    .await;
}

/// Waits for a Codex that runs turns, and gives the temporary file on its command line.
async fn catalog_file(rig: &Rig) -> PathBuf {
    const BEFORE_PATH: &str = "model_catalog_json=\"";
    eventually("Codex has started", || rig.is_running(BEFORE_PATH)).await;
    let processes = rig.processes_with(BEFORE_PATH);
    let (_, rest) = processes[0].command.split_once(BEFORE_PATH).unwrap();
    let (path, _) = rest.split_once('"').unwrap();
    path.into()
}

async fn killing_the_editor_ends_everything(transport: Transport) {
    let rig = Rig::new(transport, sleeper);
    let temp = tempfile::tempdir().unwrap();
    let mut editor = StandInEditor::start(&rig, temp.path());
    tokio::select! {
        report = editor.ask("hang") => panic!("{report:?}"),
        () = wait_until_asleep(&rig) => {}
    }
    assert_eq!(entry_count(temp.path()), 1);

    editor.kill().await;
    eventually("all is gone", || {
        rig.processes().is_empty() && entry_count(temp.path()) == 0
    })
    .await;
}

fn entry_count(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

/// The prompt is longer than a pipe holds, so it is still being written when the reader goes.
async fn a_codex_that_stops_reading_does_not_kill_the_editor(transport: Transport) {
    let stop_reading = "exec <&-; sleep 1; exit";
    // The server's first three lines open the thread. The fourth has the prompt.
    let open_thread = r#"
        mkfifo "$0.in"
        "$codex" "$@" < "$0.in" &
        exec > "$0.in"
        for _ in 1 2 3; do read -r line; printf '%s\n' "$line"; done"#;
    let mut rig = Rig::new(transport, counting);
    let server_fault = when_given("app-server", open_thread);
    rig.wrap(&in_turns(&(server_fault + stop_reading)));

    let temp = tempfile::tempdir().unwrap();
    let mut editor = StandInEditor::start(&rig, temp.path());
    let report = editor.ask(&"long ".repeat(20_000)).await;
    let error = report.result.unwrap_err();
    assert!(error.starts_with("Exited("), "{error}");
    assert_eq!(editor.quit().await.code(), Some(0));
}

#[tokio::test]
async fn the_server_stops_after_ten_idle_minutes_and_its_conversations_go_on() {
    let rig = Rig::new(Transport::Warm, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    pass_minutes(9).await;
    assert!(rig.is_running("app-server"));
    pass_minutes(1).await;
    eventually("the server stops", || rig.processes().is_empty()).await;

    say(&mut conversation, &options(), "second prompt").await;
    assert_contains(&rig.last_request().history(), "first prompt");
}

/// Moves the runtime's clock on, and gives what was waiting for it a moment to act.
async fn pass_minutes(minutes: u64) {
    time::pause();
    time::advance(Duration::from_secs(minutes * 60)).await;
    time::resume();
    sleep(Duration::from_millis(300)).await;
}
