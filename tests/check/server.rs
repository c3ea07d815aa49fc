//! The connection: servers that are missing or wrong, several requests at once, and restarts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use godex::check::{Candidate, Checker, Unavailable};
use godex::project::{Symbols, editor_channel};
use godex_testkit::editor::eventually;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::projects::{PATH, bare_project, game};
use crate::rig::Rig;

const RESTART_SERVER: &str = "
    var settings = EditorInterface.get_editor_settings()
    settings.mark_setting_changed('network/language_server/use_thread')
    var root = EditorInterface.get_base_control().get_tree().root
    root.propagate_notification(EditorSettings.NOTIFICATION_EDITOR_SETTINGS_CHANGED)";

/// A checker whose editor keeps drawing frames. Call it inside a runtime.
fn checker(project: impl Into<PathBuf>) -> Checker {
    let (client, mut questions) = editor_channel();
    tokio::spawn(async move {
        loop {
            questions.start_frame();
            sleep(Duration::from_millis(10)).await;
        }
    });
    Checker::new(project.into(), client)
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[tokio::test]
async fn a_server_that_never_answers_is_silent() {
    let (_listener, port) = listen();
    let connected = checker("/game").connect(port).await;
    assert_eq!(connected, Err(Unavailable::Silent(port)));
}

#[tokio::test]
async fn a_wait_for_the_server_ends_when_the_editors_end_is_dropped() {
    let (listener, port) = listen();
    let (client, questions) = editor_channel();
    let editor = thread::spawn(move || {
        let (mut connection, _) = listener.accept().unwrap();
        connection.read_exact(&mut [0]).unwrap();
        drop(questions);
        connection
    });
    let connected = Checker::new("/game".into(), client).connect(port).await;
    assert_eq!(connected, Err(Unavailable::Silent(port)));
    editor.join().unwrap();
}

#[tokio::test]
async fn without_a_server_the_edit_is_unchecked_but_still_doubted() {
    let (listener, port) = listen();
    drop(listener);
    let first_line = 0..1;
    let candidate = Candidate {
        path: PATH,
        before: "",
        after: "var held = Input.is_action_pressed(\"jump\")",
        written: &[first_line],
        symbols: &Symbols::default(),
    };
    let verdict = checker("/game").check(port, &candidate).await;
    assert_eq!(verdict.unchecked, Some(Unavailable::Refused(port)));
    assert_eq!(verdict.doubts.len(), 1);
}

#[tokio::test]
async fn another_program_on_the_port_is_not_a_server() {
    for reply in [
        "HTTP/1.1 400 Bad Request\r\n\r\n",
        "Content-Length: 99999999999\r\n\r\n",
        "Content-Length: 1\r\n\r\n{",
        "",
    ] {
        let (listener, port) = listen();
        thread::spawn(move || listener.accept().unwrap().0.write_all(reply.as_bytes()));
        let connected = checker("/game").connect(port).await;
        assert_eq!(connected, Err(Unavailable::Silent(port)));
    }
}

#[tokio::test]
async fn a_server_that_insists_is_initialised() {
    let (listener, port) = listen();
    thread::spawn(move || serve_once_initialised(listener.accept().unwrap().0));
    assert_eq!(checker("/game").connect(port).await, Ok(()));
}

/// Answers every request, but ignores documents until `initialize` has come.
fn serve_once_initialised(stream: TcpStream) {
    let mut stream = BufReader::new(stream);
    let mut is_initialised = false;
    while let Some(message) = receive(&mut stream) {
        is_initialised |= message["method"] == "initialize";
        if !message["id"].is_null() {
            send(stream.get_mut(), json!({ "id": message["id"] }));
        } else if is_initialised && message["method"] == "textDocument/didOpen" {
            let error = json!({
                "range": { "start": { "line": 0 } },
                "message": "No \"res://godex_missing\".",
            });
            let uri = &message["params"]["textDocument"]["uri"];
            let reply = json!({
                "method": "textDocument/publishDiagnostics",
                "params": { "uri": uri, "diagnostics": [error] },
            });
            send(stream.get_mut(), reply);
        }
    }
}

fn receive(stream: &mut impl BufRead) -> Option<Value> {
    let header = stream.lines().next()?.ok()?;
    let length: usize = header.strip_prefix("Content-Length: ")?.parse().unwrap();
    let mut body = vec![0; "\r\n".len() + length];
    stream.read_exact(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

fn send(stream: &mut TcpStream, message: Value) {
    let body = message.to_string();
    write!(stream, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
}

/// Connects to the rig's server on behalf of the project in `folder`.
fn connect_from(rig: &Rig, folder: &Path) -> Result<(), Unavailable> {
    let port = rig.editor.lsp_port();
    let connect = async { checker(folder).connect(port).await };
    rig.runtime.block_on(connect)
}

#[test]
fn another_projects_server_is_not_used() {
    let rig = game();
    let own = rig.editor.project();
    for other in [
        own.parent().unwrap().into(),
        own.join("nested"),
        PathBuf::from(format!("{}2", own.display())),
        own.with_file_name("other"),
    ] {
        fs::create_dir_all(&other).unwrap();
        let expected = Err(Unavailable::OtherProject(rig.editor.lsp_port()));
        assert_eq!(connect_from(&rig, &other), expected, "{other:?}");
    }
}

/// Compiles a script that uses the undeclared `name`, and checks that the reply is about that name.
async fn assert_own_reply(checker: Checker, port: u16, name: String) {
    let text = format!("var a = {name}");
    let diagnostics = checker.diagnose(port, PATH, &text).await.unwrap();
    assert!(diagnostics[0].message.contains(&name));
}

fn request(rig: &Rig, name: &str) -> impl Future<Output = ()> + use<> {
    assert_own_reply(rig.checker.clone(), rig.editor.lsp_port(), name.to_owned())
}

#[test]
fn requests_at_once_each_get_their_own_reply() {
    let rig = game();
    let mut requests = Vec::new();
    for number in 0..12 {
        let name = format!("missing_{number}_");
        requests.push(rig.runtime.spawn(request(&rig, &name)));
    }
    for request in requests {
        rig.runtime.block_on(request).unwrap();
    }
}

#[test]
fn a_cancelled_request_leaves_nothing_behind() {
    let rig = game();
    rig.runtime.block_on(async {
        let _ = timeout(Duration::ZERO, request(&rig, "cancelled")).await;
        request(&rig, "next").await;
    });
}

#[test]
fn the_connection_comes_back_after_the_server_restarts() {
    let rig = Rig::new(bare_project().start());
    rig.runtime.block_on(request(&rig, "first"));
    // Changing one of its settings restarts the server.
    let setting = "network/language_server/poll_limit_usec";
    rig.editor.set_setting(setting, 90_000);
    rig.editor.run(RESTART_SERVER);
    rig.editor.frames(3);
    rig.runtime.block_on(request(&rig, "again"));
}

#[test]
fn a_kept_connection_does_not_outlive_its_server() {
    let rig = Rig::new(bare_project().start());
    let port = rig.editor.lsp_port();
    rig.runtime.block_on(request(&rig, "first"));
    rig.editor.kill();
    assert!(eventually(Duration::from_secs(20), || {
        rig.runtime.block_on(rig.checker.connect(port)) == Err(Unavailable::Refused(port))
    }));
}
