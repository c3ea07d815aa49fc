//! The connection: servers that are missing or wrong, several requests at once, and very long scripts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use expect_test::expect;
use godex::check::{Candidate, Checker, Unavailable};
use godex::project::Symbols;
use godex::project::editor_channel;
use serde_json::{Value, json};

use crate::{PATH, Rig, project};

fn checker(project: impl Into<PathBuf>) -> Checker {
    Checker::new(project.into(), editor_channel().0)
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[tokio::test]
async fn without_a_server_the_edit_is_unchecked_but_still_doubted() {
    let (listener, port) = listen();
    assert_eq!(
        checker("/game").connect(port).await,
        Err(Unavailable::Silent(port))
    );
    drop(listener);
    let (after, written) = ("var held = Input.is_action_pressed(\"jump\")", 0..1);
    let candidate = Candidate {
        path: PATH,
        before: "",
        after,
        written: &[written],
        symbols: &Symbols::default(),
    };
    let verdict = checker("/game").check(port, &candidate).await;
    assert_eq!(
        (verdict.unchecked, verdict.doubts.len()),
        (Some(Unavailable::Refused(port)), 1)
    );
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
        std::thread::spawn(move || listener.accept().unwrap().0.write_all(reply.as_bytes()));
        assert_eq!(
            checker("/game").connect(port).await,
            Err(Unavailable::Silent(port))
        );
    }
}

#[tokio::test]
async fn a_server_that_insists_is_initialised() {
    let (listener, port) = listen();
    std::thread::spawn(move || {
        let (mut stream, mut is_initialised) =
            (BufReader::new(listener.accept().unwrap().0), false);
        loop {
            let Some(Ok(header)) = stream.by_ref().lines().next() else {
                return;
            };
            let mut body =
                vec![0; header["Content-Length: ".len()..].parse::<usize>().unwrap() + 2];
            stream.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            is_initialised |= message["method"] == "initialize";
            let error = json!({ "range": { "start": { "line": 0 } }, "message": "No \"res://godex_missing\"." });
            let found =
                json!({ "uri": message["params"]["textDocument"]["uri"], "diagnostics": [error] });
            let reply = match &message["id"] {
                Value::Null if !is_initialised || message["method"] != "textDocument/didOpen" => {
                    continue;
                }
                Value::Null => {
                    json!({ "method": "textDocument/publishDiagnostics", "params": found })
                        .to_string()
                }
                id => json!({ "id": id }).to_string(),
            };
            write!(
                stream.get_mut(),
                "Content-Length: {}\r\n\r\n{reply}",
                reply.len()
            )
            .unwrap();
        }
    });
    assert_eq!(checker("/game").connect(port).await, Ok(()));
}

#[test]
fn another_projects_server_is_not_used() {
    let rig = Rig::new(project().start());
    let (port, own) = (rig.editor.lsp_port(), rig.editor.project());
    let sibling = PathBuf::from(format!("{}2", own.display()));
    for other in [
        own.parent().unwrap().into(),
        own.join("nested"),
        sibling,
        own.with_file_name("other"),
    ] {
        std::fs::create_dir_all(&other).unwrap();
        assert_eq!(
            rig.runtime.block_on(checker(&other).connect(port)),
            Err(Unavailable::OtherProject(port)),
            "{other:?}"
        );
    }
    rig.editor.finish();
}

#[test]
fn one_connection_serves_every_request_and_comes_back() {
    let rig = Rig::new(project().start());
    let port = rig.editor.lsp_port();
    let diagnose = |name: String| {
        let checker = rig.checker.clone();
        async move {
            checker
                .diagnose(port, PATH, &format!("var a = {name}"))
                .await
                .unwrap()[0]
                .message
                .contains(&name)
        }
    };
    rig.runtime.block_on(async {
        // A request that is cancelled midway leaves nothing behind for the others.
        assert!(
            tokio::time::timeout(Duration::ZERO, diagnose("cancelled".into()))
                .await
                .unwrap_or(true)
        );
        let requests: Vec<_> = (0..12)
            .map(|number| tokio::spawn(diagnose(format!("missing_{number}_"))))
            .collect();
        for request in requests {
            assert!(request.await.unwrap());
        }
    });
    // Changing one of its settings restarts the server.
    rig.editor
        .set_setting("network/language_server/poll_limit_usec", 90_000);
    rig.editor.run("EditorInterface.get_editor_settings().mark_setting_changed('network/language_server/use_thread')\n\
        EditorInterface.get_base_control().get_tree().root.propagate_notification(EditorSettings.NOTIFICATION_EDITOR_SETTINGS_CHANGED)");
    rig.editor.frames(3);
    assert!(rig.runtime.block_on(diagnose("again".into())));
    rig.editor.kill();
    rig.editor.wait_within(Duration::from_secs(20), |_| {
        rig.runtime.block_on(rig.checker.connect(port)) == Err(Unavailable::Refused(port))
    });
}

#[test]
fn a_script_of_100_000_lines_is_checked() {
    let rig = Rig::new(project().start());
    let function = |n| {
        format!("var v{n} := {n}\nfunc f{n}(a: int) -> int:\n\tvar b := a + v{n}\n\treturn b\n\n")
    };
    let functions: String = (0..20_000).map(function).collect();
    let script = format!(
        "extends Node\nclass Inner:\n\tvar a := 1\n\tfunc _init(n: int):\n\t\ta = n\n{functions}"
    );
    rig.passes(&format!(
        "{script}func a() -> void:\n-\n+\tprint(f7(v19999), Inner.new(1).a)"
    ));
    rig.finds(&format!("{script}func a() -> void:\n-\n+\tprint(f7())"), expect![[r#"
        error: Line 100007, `print(f7())`: Too few arguments for "f7()" call. Expected at least 1 but received 0. Its signature is `func f7(a: int) -> int`.
    "#]]);
    rig.finds(&script.replace("var v9000 := 9000", "-var v9000 := 9000\n+var v9000 := \"\""), expect![[r#"
        error: Line 45008, `var b := a + v9000`: Invalid operands "int" and "String" for "+" operator.
        error: Line 45008, `var b := a + v9000`: Cannot infer the type of "b" variable because the value doesn't have a set type.
    "#]]);

    let body = "\tprint(\"one function can be too long\")\n".repeat(100_000);
    rig.finds(
        &format!("func a() -> void:\n{body}-\n+\tprint(1)"),
        expect![[r#"
        unchecked: The code that this edit touches is over 512 KiB. Split it into smaller parts.
    "#]],
    );
    // Each side sends more than a socket holds.
    let body = "\tprint(a_name_that_is_declared_nowhere_in_this_script)\n".repeat(9_000);
    rig.passes(&format!("func a() -> void:\n{body}-\n+\tprint(1)"));
    rig.editor.finish();
}
