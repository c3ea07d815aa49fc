//! A Codex whose temporary files have vanished is replaced, and the request goes on.

use std::fs;
use std::path::{Path, PathBuf};

use godex_testkit::service::{Gate, Request, Response};
use serde_json::json;
use walkdir::WalkDir;

use crate::faults::STARTED;
use crate::rig::{INSTRUCTIONS, Rig, Transport, assert_contains, counting, eventually, obedient};
use crate::stand_in_editor::StandInEditor;
use crate::wrapper::{COUNT_RUN, for_each_request, in_turns};

on_both_transports!(
    a_folder_emptied_while_the_user_types_gets_a_new_codex,
    a_folder_removed_while_the_user_types_gets_a_new_codex,
    the_native_harness_gets_a_new_codex_too,
    the_loss_of_any_one_file_gets_a_new_codex,
    a_folder_emptied_between_turns_keeps_the_conversation,
    a_folder_removed_between_requests_is_made_again,
    a_folder_that_never_existed_is_made,
    a_turn_that_the_model_has_begun_is_not_paid_for_twice,
    files_lost_as_codex_starts_are_written_again,
    files_that_are_lost_every_time_fail_the_request,
);

/// A line of script that empties the temp folder.
const EMPTY_TEMP_FOLDER: &str = r#"rm -rf "${0%/*}"/temp/*"#;

/// The temp folder of both the editor and its Codex.
fn temp_folder(rig: &Rig) -> PathBuf {
    rig.folder.path().join("temp")
}

/// Starts an editor whose Codex shares its temp folder, as a real one does. Each process that runs
/// turns is counted, and then runs `script`.
fn start_editor(rig: &mut Rig, script: &str) -> StandInEditor {
    let temp = temp_folder(rig);
    fs::create_dir(&temp).unwrap();
    let launcher = rig.launcher_with_variable("TMPDIR", temp.to_str().unwrap());
    rig.wrap(&(in_turns(&format!("{COUNT_RUN}\n{script}")) + &launcher));
    StandInEditor::start(rig, &temp)
}

/// Starts an editor in which a marker is being typed, and waits for its Codex.
async fn start_typing(rig: &mut Rig) -> StandInEditor {
    let mut editor = start_editor(rig, "");
    editor.prepare().await;
    eventually("Codex has started", || rig.counted_runs() == 1).await;
    editor
}

fn empty(folder: &Path) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }
}

/// The files with this name in the temp folder.
fn find_files(rig: &Rig, name: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(temp_folder(rig)).into_iter().flatten();
    entries
        .filter(|entry| entry.file_name() == name)
        .map(|entry| entry.into_path())
        .collect()
}

/// Asserts that a request has what each of the temporary files gives it.
#[track_caller]
fn assert_is_complete(request: &Request) {
    assert_contains(&request.history(), INSTRUCTIONS);
    assert!(request.schema().is_object());
    assert!(!request.offers("apply_patch"), "the catalog is not trimmed");
}

async fn a_folder_emptied_while_the_user_types_gets_a_new_codex(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut editor = start_typing(&mut rig).await;
    empty(&temp_folder(&rig));
    assert_eq!(editor.answer("hello").await, "answer 0");
    assert_is_complete(&rig.only_request());
    assert_eq!(rig.counted_runs(), 2);
}

async fn a_folder_removed_while_the_user_types_gets_a_new_codex(transport: Transport) {
    let mut rig = Rig::new(transport, obedient);
    rig.write_project("player.gd", "var lives := 9");
    let mut editor = start_typing(&mut rig).await;
    fs::remove_dir_all(temp_folder(&rig)).unwrap();
    assert_contains(&editor.answer("cat player.gd").await, "var lives := 9");
    assert_is_complete(&rig.last_request());
    assert_eq!(rig.counted_runs(), 2);
}

async fn the_native_harness_gets_a_new_codex_too(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.launch.native_harness = true;
    let mut editor = start_typing(&mut rig).await;
    fs::remove_dir_all(temp_folder(&rig)).unwrap();
    assert_eq!(editor.answer("hello").await, "answer 0");
    assert!(rig.only_request().schema().is_object());
    assert_eq!(rig.counted_runs(), 2);
}

/// Some cleaners remove old files and leave their folders.
async fn the_loss_of_any_one_file_gets_a_new_codex(transport: Transport) {
    let names: &[&str] = match transport {
        Transport::Exec => &["models.json", "instructions.md", "schema.json"],
        Transport::Warm => &["models.json"],
    };
    for name in names {
        let mut rig = Rig::new(transport, counting);
        let mut editor = start_typing(&mut rig).await;
        fs::remove_file(&find_files(&rig, name)[0]).unwrap();
        assert_eq!(editor.answer("hello").await, "answer 0", "{name}");
        assert_is_complete(&rig.only_request());
        assert_eq!(rig.counted_runs(), 2, "{name}");
    }
}

async fn a_folder_emptied_between_turns_keeps_the_conversation(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut editor = start_editor(&mut rig, "");
    editor.answer("first prompt").await;
    editor.prepare().await;
    empty(&temp_folder(&rig));
    assert_eq!(editor.answer("second prompt").await, "answer 1");
    let request = rig.last_request();
    assert_is_complete(&request);
    assert_eq!(request.history().matches("first prompt").count(), 1);
}

async fn a_folder_removed_between_requests_is_made_again(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut editor = start_editor(&mut rig, "");
    editor.answer("first prompt").await;
    fs::remove_dir_all(temp_folder(&rig)).unwrap();
    editor.new_conversation().await;
    assert_eq!(editor.answer("second prompt").await, "answer 1");
    assert_is_complete(&rig.last_request());
}

async fn a_folder_that_never_existed_is_made(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut editor = start_editor(&mut rig, "");
    fs::remove_dir(temp_folder(&rig)).unwrap();
    assert_eq!(editor.answer("hello").await, "answer 0");
    assert_is_complete(&rig.only_request());
}

/// A Codex that needs its files for the request after the command fails the turn.
async fn a_turn_that_the_model_has_begun_is_not_paid_for_twice(transport: Transport) {
    let gate = Gate::default();
    let held_command = Response::new().gate(&gate).shell("ls");
    let mut rig = Rig::new(transport, move |request| match request.index {
        0 => held_command.clone(),
        _ => Response::answer("done"),
    });
    let mut editor = start_editor(&mut rig, "");
    let clean_up = async {
        eventually("the model is asked", || rig.request_count() == 1).await;
        empty(&temp_folder(&rig));
        gate.release();
    };
    tokio::join!(editor.ask("first prompt"), clean_up);
    assert_eq!(rig.counted_runs(), 1);

    assert_eq!(editor.answer("second prompt").await, "done");
    assert_is_complete(&rig.last_request());
}

/// Codex's complaint about a missing file must not be taken for the rejection of its key.
async fn files_lost_as_codex_starts_are_written_again(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut editor = start_editor(&mut rig, &only_once(EMPTY_TEMP_FOLDER));
    assert_eq!(editor.answer("hello").await, "answer 0");
    assert_is_complete(&rig.only_request());
    assert_eq!(rig.counted_runs(), 2);
}

async fn files_that_are_lost_every_time_fail_the_request(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let mut editor = start_editor(&mut rig, EMPTY_TEMP_FOLDER);
    let error = editor.ask("hello").await.result.unwrap_err();
    assert_contains(&error, "No such file");
    assert_eq!(rig.request_count(), 0);
}

/// Empties the temp folder just before the server first reads a call of `method`.
async fn check_files_lost_before_call(method: &str) {
    let mut rig = Rig::new(Transport::Warm, counting);
    let lose_files = only_once(EMPTY_TEMP_FOLDER);
    let script = for_each_request(&format!(
        r#"case $line in *{method}*) {lose_files};; esac; printf '%s\n' "$line""#
    ));
    let mut editor = start_editor(&mut rig, &script);
    assert_eq!(editor.answer("hello").await, "answer 0");
    assert_is_complete(&rig.only_request());
}

#[tokio::test]
async fn files_lost_as_a_thread_opens_get_a_new_server() {
    check_files_lost_before_call("thread/start").await;
}

#[tokio::test]
async fn files_lost_as_a_turn_starts_get_a_new_server() {
    check_files_lost_before_call("turn/start").await;
}

/// The real Codex cannot be held between starting its turn and asking the model, so the wrapper
/// says what it would.
#[tokio::test]
async fn files_lost_as_a_turn_starts_get_a_new_exec() {
    let mut rig = Rig::new(Transport::Exec, counting);
    let message = "failed to load workspace requirements: entity not found";
    let failed = json!({"type": "turn.failed", "error": {"message": message}});
    let fault = format!("echo '{STARTED}'; {EMPTY_TEMP_FOLDER}; echo '{failed}'; exit 1");
    let mut editor = start_editor(&mut rig, &only_once(&fault));
    assert_eq!(editor.answer("hello").await, "answer 0");
    assert_is_complete(&rig.only_request());
}

#[tokio::test]
async fn a_crash_in_a_turn_is_not_paid_for_twice_though_the_files_are_lost() {
    let mut rig = Rig::new(Transport::Exec, counting);
    let crash = format!("echo '{STARTED}'; {EMPTY_TEMP_FOLDER}; exit 1");
    let mut editor = start_editor(&mut rig, &crash);
    editor.ask("hello").await.result.unwrap_err();
    assert_eq!(rig.counted_runs(), 1);
}

/// Runs `script` only the first time that any process reaches it.
fn only_once(script: &str) -> String {
    format!(r#"if [ ! -e "$0.done" ]; then : > "$0.done"; {script}; fi"#)
}
