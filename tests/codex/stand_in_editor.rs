//! A child process that uses Codex as the editor does. Unlike a test, it can be killed and can
//! have an environment of its own.

use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::{env, io};

use godex::codex::Codex;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::rig::{Rig, Transport, Turn, launch, message, options};

const LAUNCH_VARIABLE: &str = "STAND_IN_LAUNCH";
/// Sets the editor's reports apart from what the test harness prints.
const REPORT_LABEL: &str = "STAND_IN_REPORT ";

pub struct StandInEditor {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

/// How a turn ended in the editor.
#[derive(Debug, Serialize, Deserialize)]
pub struct TurnReport {
    /// The answer, or the error as `Debug` prints it.
    pub result: Result<String, String>,
    pub notices: Vec<String>,
}

/// The parts of a `Launch` in which tests differ.
#[derive(Serialize, Deserialize)]
struct StandInLaunch {
    executable: PathBuf,
    project: PathBuf,
    keep_warm: bool,
    native_harness: bool,
}

/// One line of the editor's input.
#[derive(Serialize, Deserialize)]
enum Instruction {
    NewConversation,
    Prepare,
    Ask(String),
}

impl StandInEditor {
    pub fn start(rig: &Rig, temp_folder: &Path) -> Self {
        let launch = StandInLaunch {
            executable: rig.launch.executable.clone().into(),
            project: rig.launch.project.clone(),
            keep_warm: rig.launch.keep_warm,
            native_harness: rig.launch.native_harness,
        };
        let mut child = Command::new(env::current_exe().unwrap())
            .args([
                "--exact",
                "stand_in_editor::run",
                "--ignored",
                "--nocapture",
            ])
            .env(LAUNCH_VARIABLE, serde_json::to_string(&launch).unwrap())
            .env("TMPDIR", temp_folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, output }
    }

    pub async fn new_conversation(&mut self) {
        self.carry_out(&Instruction::NewConversation).await;
    }

    pub async fn prepare(&mut self) {
        self.carry_out(&Instruction::Prepare).await;
    }

    pub async fn ask(&mut self, text: &str) -> TurnReport {
        let report = self.carry_out(&Instruction::Ask(text.into())).await;
        serde_json::from_str(&report).unwrap()
    }

    /// The answer to a turn, which must run on the chosen transport.
    pub async fn answer(&mut self, text: &str) -> String {
        let report = self.ask(text).await;
        assert!(report.notices.is_empty(), "{report:?}");
        report.result.unwrap()
    }

    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }

    /// Closes the editor's input, and waits for it to end.
    pub async fn quit(mut self) -> ExitStatus {
        self.child.wait().await.unwrap()
    }

    /// Sends an instruction and waits for its report.
    async fn carry_out(&mut self, instruction: &Instruction) -> String {
        let line = serde_json::to_string(instruction).unwrap() + "\n";
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(line.as_bytes()).await.unwrap();
        while let Some(line) = self.output.next_line().await.unwrap() {
            if let Some((_, report)) = line.split_once(REPORT_LABEL) {
                return report.into();
            }
        }
        panic!("The editor ended: {:?}", self.child.wait().await);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "the other tests run it as a child process"]
async fn run() {
    let Ok(given) = env::var(LAUNCH_VARIABLE) else {
        return;
    };
    let given: StandInLaunch = serde_json::from_str(&given).unwrap();
    let mut launch = launch(&given.executable, &given.project, Transport::Exec);
    launch.keep_warm = given.keep_warm;
    launch.native_harness = given.native_harness;
    make_sigpipe_fatal();

    let codex = Codex::default();
    let mut conversation = codex.conversation(launch.clone());
    for line in io::stdin().lines() {
        let mut report = String::new();
        match serde_json::from_str(&line.unwrap()).unwrap() {
            Instruction::NewConversation => conversation = codex.conversation(launch.clone()),
            Instruction::Prepare => conversation.prepare(&options()).await,
            Instruction::Ask(text) => {
                let turn = Turn::run(&mut conversation, &options(), message(&text)).await;
                report = serde_json::to_string(&TurnReport::from(turn)).unwrap();
            }
        }
        println!("{REPORT_LABEL}{report}");
    }
}

/// A Rust program ignores SIGPIPE. Godot leaves it at its default, which is fatal.
fn make_sigpipe_fatal() {
    unsafe extern "C" {
        safe fn signal(number: i32, handler: usize) -> usize;
    }
    const SIGPIPE: i32 = 13;
    const DEFAULT_HANDLER: usize = 0;
    signal(SIGPIPE, DEFAULT_HANDLER);
}

impl From<Turn> for TurnReport {
    fn from(turn: Turn) -> Self {
        let notices = turn.notices();
        let result = match turn.result {
            Ok(reply) => Ok(reply.text.unwrap()),
            Err(error) => Err(format!("{error:?}")),
        };
        Self { result, notices }
    }
}
