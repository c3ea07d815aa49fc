//! No process outlives its owner. This test program plays each process, so that the tests also run on Windows.

use std::io::{ErrorKind, Read};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use godex::codex::locate::spawn;
use tokio::process::Command;

#[tokio::test]
async fn dropping_a_tree_kills_grandchildren() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let tree = spawn(player("launcher", &address(&listener))).unwrap();
    let processes = accept(&listener, 2);
    drop(tree);
    assert_all_end(processes);
}

#[tokio::test]
async fn what_a_finished_process_left_behind_is_killed_too() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let tree = spawn(player("deserter", &address(&listener))).unwrap();
    let mut processes = accept(&listener, 2);
    assert_all_end(vec![processes.remove(0)]);
    assert!(is_running(&processes[0]));
    drop(tree);
    assert_all_end(processes);
}

#[tokio::test]
async fn killing_the_owner_kills_the_tree() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut owner = player("owner", &address(&listener)).spawn().unwrap();
    let processes = accept(&listener, 3);
    owner.kill().await.unwrap();
    assert_all_end(processes);
}

#[test]
fn a_tree_outlives_the_thread_that_started_it() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let start =
        || runtime.block_on(async { spawn(player("launcher", &address(&listener))).unwrap() });
    let _tree = std::thread::scope(|scope| scope.spawn(start).join().unwrap());
    assert!(accept(&listener, 2).iter().all(is_running));
}

#[tokio::test]
async fn the_exit_status_and_a_missing_program_are_reported() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("--no-such-option").stderr(Stdio::null());
    assert_eq!(
        spawn(command).unwrap().wait().await.unwrap().code(),
        Some(101)
    );
    assert_eq!(
        spawn(Command::new("no-such-program")).unwrap_err().kind(),
        ErrorKind::NotFound
    );
}

/// Connects to the test, which takes the connection's end for the process's, and starts the next process.
#[tokio::test]
#[ignore = "the other tests run it as a child process"]
async fn play() {
    let (Ok(role), Ok(address)) = (std::env::var("ROLE"), std::env::var("ADDRESS")) else {
        return;
    };
    let mut connection = TcpStream::connect(&address).unwrap();
    let _tree = (role == "owner").then(|| spawn(player("launcher", &address)).unwrap());
    let _child = matches!(&*role, "launcher" | "deserter")
        .then(|| player("leaf", &address).spawn().unwrap());
    if role != "deserter" {
        let _ = connection.read(&mut [0]);
    }
}

fn player(role: &str, address: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--ignored", "--exact", "tree::play"])
        .env("ROLE", role)
        .env("ADDRESS", address);
    command.stdout(Stdio::null());
    command
}

fn address(listener: &TcpListener) -> String {
    listener.local_addr().unwrap().to_string()
}

fn accept(listener: &TcpListener, count: usize) -> Vec<TcpStream> {
    listener
        .incoming()
        .take(count)
        .map(Result::unwrap)
        .collect()
}

fn is_running(process: &TcpStream) -> bool {
    !ends_within(process, Duration::from_millis(200))
}

fn assert_all_end(processes: Vec<TcpStream>) {
    assert!(
        processes
            .iter()
            .all(|process| ends_within(process, Duration::from_secs(30))),
        "a process lives on"
    );
}

fn ends_within(mut process: &TcpStream, patience: Duration) -> bool {
    process.set_read_timeout(Some(patience)).unwrap();
    !process
        .read(&mut [0])
        .is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut))
}
