//! No process outlives its owner. This test program plays each process, so that the tests also run
//! on Windows.
//!
//! Each process connects to its test, which takes the end of that connection for the end of the
//! process. What else it does depends on its role:
//!
//! | Role | What it does |
//! |---|---|
//! | `owner` | Starts a `launcher` as a tree, and waits. |
//! | `launcher` | Starts a `leaf`, and waits. |
//! | `deserter` | Starts a `leaf`, and ends. |
//! | `leaf` | Waits. |

use std::io::{ErrorKind, Read};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;
use std::{env, thread};

use godex::codex::locate::spawn;
use tokio::process::Command;
use tokio::runtime::Runtime;

const END_TIMEOUT: Duration = Duration::from_secs(30);

#[tokio::test]
async fn dropping_a_tree_kills_grandchildren() {
    let watcher = Watcher::new();
    let tree = spawn(watcher.player("launcher")).unwrap();
    let processes = watcher.accept(2);
    drop(tree);
    assert_all_end(&processes);
}

#[tokio::test]
async fn what_a_finished_process_left_behind_is_killed_too() {
    let watcher = Watcher::new();
    let tree = spawn(watcher.player("deserter")).unwrap();
    let deserter = watcher.accept(1);
    let leaf = watcher.accept(1);
    assert_all_end(&deserter);
    assert_all_run(&leaf);
    drop(tree);
    assert_all_end(&leaf);
}

#[tokio::test]
async fn killing_the_owner_kills_the_tree() {
    let watcher = Watcher::new();
    let mut owner = watcher.player("owner").spawn().unwrap();
    let processes = watcher.accept(3);
    owner.kill().await.unwrap();
    assert_all_end(&processes);
}

#[test]
fn a_tree_outlives_the_thread_that_started_it() {
    let watcher = Watcher::new();
    let command = watcher.player("launcher");
    let runtime = Runtime::new().unwrap();
    let handle = runtime.handle().clone();
    let starter = thread::spawn(move || handle.block_on(async { spawn(command).unwrap() }));
    let _tree = starter.join().unwrap();
    assert_all_run(&watcher.accept(2));
}

#[tokio::test]
async fn the_exit_status_is_reported() {
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg("--no-such-option").stderr(Stdio::null());
    let status = spawn(command).unwrap().wait().await.unwrap();
    assert_eq!(status.code(), Some(101));
}

#[tokio::test]
async fn a_missing_program_is_reported() {
    let error = spawn(Command::new("no-such-program")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
}

#[tokio::test]
#[ignore = "the other tests run it as a child process"]
async fn play() {
    let Ok(role) = env::var("ROLE") else {
        return;
    };
    let address = env::var("ADDRESS").unwrap();
    let connection = TcpStream::connect(&address).unwrap();
    match role.as_str() {
        "owner" => {
            let _tree = spawn(player("launcher", &address)).unwrap();
            wait_for_end(connection);
        }
        "launcher" => {
            let _leaf = player("leaf", &address).spawn().unwrap();
            wait_for_end(connection);
        }
        "deserter" => {
            let _leaf = player("leaf", &address).spawn().unwrap();
        }
        _ => wait_for_end(connection),
    }
}

/// Nothing is ever sent, so a read fails when the connection ends, and not before.
fn wait_for_end(mut connection: TcpStream) {
    connection.read_exact(&mut [0]).unwrap_err();
}

fn player(role: &str, address: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args(["--ignored", "--exact", "tree::play"])
        .env("ROLE", role)
        .env("ADDRESS", address)
        .stdout(Stdio::null());
    command
}

/// The port that a test's processes connect to.
struct Watcher(TcpListener);

impl Watcher {
    fn new() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap())
    }

    fn player(&self, role: &str) -> Command {
        player(role, &self.0.local_addr().unwrap().to_string())
    }

    /// Waits for the next `count` processes.
    fn accept(&self, count: usize) -> Vec<TcpStream> {
        self.0.incoming().take(count).map(Result::unwrap).collect()
    }
}

#[track_caller]
fn assert_all_run(processes: &[TcpStream]) {
    for process in processes {
        let has_ended = ends_within(process, Duration::from_millis(200));
        assert!(!has_ended, "a process has ended");
    }
}

#[track_caller]
fn assert_all_end(processes: &[TcpStream]) {
    for process in processes {
        assert!(ends_within(process, END_TIMEOUT), "a process lives on");
    }
}

fn ends_within(mut process: &TcpStream, timeout: Duration) -> bool {
    process.set_read_timeout(Some(timeout)).unwrap();
    // Unlike `read`, this goes on waiting when the SIGCHLD of another process interrupts it.
    let error = process.read_exact(&mut [0]).unwrap_err();
    !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
