//! Asks a shell what only it knows: the user's PATH, and what is on a Flatpak's host.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

use super::machine::Machine;
use super::program::FlatpakHost;
use super::tree::spawn_shell;

/// Start-up files print greetings, so this label marks the line that counts.
const PATH_LABEL: &str = "GODEX_PATH";
const SHELL_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// The PATH of the user's login shell, or nothing if it cannot be had.
pub async fn login_folders(machine: &Machine) -> Vec<PathBuf> {
    if !cfg!(unix) {
        return Vec::new();
    }
    let Some(shell) = machine.variable("SHELL") else {
        return Vec::new();
    };
    let mut command = Command::new(shell);
    command
        .args(["-l", "-i", "-c", &print_path_script()])
        .env("HOME", &machine.home)
        .env("PATH", machine.variable("PATH").unwrap_or_default());
    read_path(command).await.unwrap_or_default()
}

/// The PATH of the user's login shell on the host, or else of a plain shell there. It gives `None`
/// if nothing can be run on the host.
pub async fn host_folders(host: &FlatpakHost) -> Option<Vec<PathBuf>> {
    let print_path = print_path_script();
    // A Flatpak's own `SHELL` is not the user's, so the host supplies it.
    let through_login_shell = r#"exec "$SHELL" -l -i -c "$0""#;
    for script in [through_login_shell, &print_path] {
        let mut command = host.command();
        command.args(["/bin/sh", "-c", script, &print_path]);
        if let Some(folders) = read_path(command).await {
            return Some(folders);
        }
    }
    None
}

pub async fn find_on_host(
    host: &FlatpakHost,
    wanted: &Path,
    search_path: &OsStr,
) -> Option<PathBuf> {
    let mut command = host.command();
    command
        .args(["/bin/sh", "-c", r#"PATH=$1; command -v -- "$2""#, "sh"])
        .arg(search_path)
        .arg(wanted);
    Some(printed_line(command, None).await?.into())
}

/// It uses `printenv`, which also suits fish and nushell.
fn print_path_script() -> String {
    format!("echo; echo {PATH_LABEL}; printenv PATH")
}

async fn read_path(command: Command) -> Option<Vec<PathBuf>> {
    let path = printed_line(command, Some(PATH_LABEL)).await?;
    Some(env::split_paths(&path).collect())
}

/// The line that a command prints after `label`, or its first line.
///
/// It does not wait for the end of the output, which may never come. A start-up file can leave a
/// program running that holds it open.
async fn printed_line(mut command: Command, label: Option<&str>) -> Option<String> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut tree = spawn_shell(command).ok()?;
    let output = tree.stdout().take()?.take(MAX_OUTPUT_BYTES);
    timeout(SHELL_TIMEOUT, read_line(output, label))
        .await
        .ok()?
}

async fn read_line(output: impl AsyncRead + Unpin, label: Option<&str>) -> Option<String> {
    // A greeting need not be UTF-8, so the lines are read as bytes.
    let mut lines = BufReader::new(output).split(b'\n');
    let mut awaited_label = label;
    while let Ok(Some(line)) = lines.next_segment().await {
        let Some(label) = awaited_label else {
            return Some(String::from_utf8_lossy(&line).into());
        };
        if line.ends_with(label.as_bytes()) {
            awaited_label = None;
        }
    }
    None
}
