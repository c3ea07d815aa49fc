//! When the app server misbehaves or crashes.

use godex_testkit::service::Response;
use serde_json::json;

use crate::faults::with_fault;
use crate::rig::{
    Rig, Transport, Turn, assert_contains, counting, eventually, message, options, say,
};
use crate::wrapper::{for_each_request, in_turns, when_given};

/// Passes the app server's input through `sed`, to stand for another protocol.
fn edited_input(edit: &str) -> String {
    for_each_request(&format!(r#"printf '%s\n' "$line" | sed '{edit}'"#))
}

async fn check_gives_way_to_exec(fault: &str) {
    let rig = with_fault(Transport::Warm, fault);
    let turn = rig.ask("hello").await;
    assert_eq!(turn.answer(), "answer 0");
    turn.assert_fell_back(Transport::Warm, "Using `codex exec` in place of keep_warm.");
    assert_eq!(rig.request_count(), 1);
}

#[tokio::test]
async fn a_server_that_does_not_start_gives_way_to_exec() {
    check_gives_way_to_exec(&when_given("app-server", "exit 1")).await;
}

#[tokio::test]
async fn a_server_that_refuses_the_thread_gives_way_to_exec() {
    check_gives_way_to_exec(&edited_input("s,thread/start,thread/begin,")).await;
}

#[tokio::test]
async fn a_server_that_refuses_the_turn_gives_way_to_exec() {
    check_gives_way_to_exec(&edited_input("s,turn/start,turn/begin,")).await;
}

#[tokio::test]
async fn a_server_that_ignores_the_turn_gives_way_to_exec() {
    check_gives_way_to_exec(&edited_input("/turn.start/d")).await;
}

#[tokio::test]
async fn a_server_whose_thread_could_write_gives_way_to_exec() {
    check_gives_way_to_exec(&edited_input("s,read-only,workspace-write,")).await;
}

#[tokio::test]
async fn every_approval_is_declined() {
    let escalated_write = Response::new().shell_with(json!({
        "cmd": "touch scratch",
        "sandbox_permissions": "require_escalated",
        "justification": "Please",
    }));
    let mut rig = Rig::new(Transport::Warm, move |request| {
        match request.tool_output() {
            Some(output) => Response::answer(output),
            None => escalated_write.clone(),
        }
    });
    let ask_for_approval = r#"s,"input":,"approvalPolicy":"on-request"\,"input":,"#;
    rig.wrap(&in_turns(&edited_input(ask_for_approval)));
    assert_contains(&rig.answer("write").await, "rejected by user");
    assert!(!rig.launch.project.join("scratch").exists());
}

fn kill_server(rig: &Rig) {
    for process in rig.processes_with("app-server") {
        process.kill();
    }
}

#[tokio::test]
async fn a_server_that_crashes_while_idle_costs_nothing() {
    let rig = Rig::new(Transport::Warm, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    kill_server(&rig);
    let turn = Turn::run(&mut conversation, &options(), message("second prompt")).await;
    assert_eq!(turn.answer(), "answer 1");
    assert_contains(&rig.last_request().history(), "first prompt");
}

#[tokio::test]
async fn a_server_that_crashes_in_a_turn_does_not_pay_for_it_twice() {
    let rig = Rig::new(Transport::Warm, |request| match request.index {
        0 => Response::new().hang(),
        _ => counting(request),
    });
    let crash = async {
        eventually("the model is asked", || rig.request_count() > 0).await;
        kill_server(&rig);
    };
    let (error, ()) = tokio::join!(rig.failure(), crash);
    assert_contains(&error.to_string(), "Run the request again");
    assert_eq!(rig.answer("hello").await, "answer 1");
}
