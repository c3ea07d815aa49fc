//! The folders in which Codex may be.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Command;

use super::tree::spawn_shell;
use super::{Host, Machine};

/// Each is a base (a variable, `~` or `/`) and a path under it. `*` stands for versions, newest first.
const INSTALL_FOLDERS: &[(&str, &str)] = &[
    ("~", ".local/bin"),
    ("HOMEBREW_PREFIX", "bin"),
    ("/", "opt/homebrew/bin"),
    ("/", "usr/local/bin"),
    ("/", "home/linuxbrew/.linuxbrew/bin"),
    ("~", ".linuxbrew/bin"),
    ("NVM_DIR", "versions/node/*/bin"),
    ("~", ".nvm/versions/node/*/bin"),
    ("~", ".config/nvm/versions/node/*/bin"),
    ("NVM_SYMLINK", ""),
    ("FNM_DIR", "node-versions/*/installation/bin"),
    ("~", ".local/share/fnm/node-versions/*/installation/bin"),
    ("~", ".fnm/node-versions/*/installation/bin"),
    (
        "~",
        "Library/Application Support/fnm/node-versions/*/installation/bin",
    ),
    ("APPDATA", "fnm/node-versions/*/installation"),
    ("VOLTA_HOME", "bin"),
    ("~", ".volta/bin"),
    ("LOCALAPPDATA", "Volta/bin"),
    ("BUN_INSTALL", "bin"),
    ("~", ".bun/bin"),
    ("PNPM_HOME", ""),
    ("PNPM_HOME", "bin"),
    ("~", ".local/share/pnpm"),
    ("~", "Library/pnpm"),
    ("LOCALAPPDATA", "pnpm"),
    ("NPM_CONFIG_PREFIX", "bin"),
    ("~", ".npm-global/bin"),
    ("APPDATA", "npm"),
    ("PROGRAMFILES", "nodejs"),
    ("LOCALAPPDATA", "Microsoft/WinGet/Links"),
    ("LOCALAPPDATA", "Programs/OpenAI/Codex/bin"),
];

const DESKTOP_APP_FOLDERS: &[(&str, &str)] = &[
    ("/", "Applications/Codex.app/Contents/Resources"),
    ("~", "Applications/Codex.app/Contents/Resources"),
    ("LOCALAPPDATA", "OpenAI/Codex/bin"),
    ("LOCALAPPDATA", "OpenAI/Codex/bin/*"),
];

/// Start-up files print greetings, so a label marks the line that counts. `printenv` also suits fish and nushell.
const PRINT_PATH: &str = "echo; echo GODEX_PATH; printenv PATH";
const SHELL_PATIENCE: Duration = Duration::from_secs(5);
const SHELL_OUTPUT_BYTES: u64 = 1 << 20;

impl Machine {
    pub(super) fn path_folders(&self) -> Vec<PathBuf> {
        self.variable("PATH")
            .iter()
            .flat_map(env::split_paths)
            .collect()
    }

    /// Where installers and package managers put programs.
    pub(super) fn install_folders(&self) -> Vec<PathBuf> {
        [
            self.resolve(INSTALL_FOLDERS),
            self.npmrc_folder().into_iter().collect(),
            self.resolve(DESKTOP_APP_FOLDERS),
        ]
        .concat()
    }

    fn resolve(&self, table: &[(&str, &str)]) -> Vec<PathBuf> {
        let base = |name| match name {
            "~" => Some(self.home.clone()),
            "/" => Some(self.root.clone()),
            name => self.variable(name),
        };
        table
            .iter()
            .filter_map(|&(name, pattern)| Some(expand(&base(name)?, pattern)))
            .flatten()
            .collect()
    }

    fn npmrc_folder(&self) -> Option<PathBuf> {
        let text = fs::read_to_string(self.home.join(".npmrc")).ok()?;
        let mut entries = text
            .trim_start_matches('\u{feff}')
            .lines()
            .filter_map(|line| line.split_once('='));
        let (_, prefix) = entries.rfind(|(key, _)| key.trim() == "prefix")?;
        let prefix = self.expand_home(
            &prefix
                .trim()
                .trim_matches(['"', '\''])
                .replace("${HOME}", "~"),
        );
        Some(if cfg!(windows) {
            prefix
        } else {
            prefix.join("bin")
        })
    }

    pub(super) async fn login_shell_folders(&self) -> Vec<PathBuf> {
        let Some(shell) = self.variable("SHELL").filter(|_| cfg!(unix)) else {
            return Vec::new();
        };
        let mut command = Command::new(shell);
        command
            .args(["-l", "-i", "-c", PRINT_PATH])
            .env("HOME", &self.home);
        command.env("PATH", self.variable("PATH").unwrap_or_default());
        labelled_path(command).await.unwrap_or_default()
    }

    /// A Flatpak's own `SHELL` is not the user's, so the host supplies it.
    pub(super) async fn host_shell_folders(&self, host: &Host) -> Option<Vec<PathBuf>> {
        let through = |script: &str| {
            let mut command = host.command();
            command.args(["/bin/sh", "-c", script, PRINT_PATH]);
            labelled_path(command)
        };
        match through(r#"exec "$SHELL" -l -i -c "$0""#).await {
            None => through(PRINT_PATH).await,
            folders => folders,
        }
    }
}

fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let under = |base: &Path, path: &str| {
        base.join(path.trim_matches('/'))
            .components()
            .collect::<PathBuf>()
    };
    let Some((before, after)) = pattern.split_once('*') else {
        return vec![under(base, pattern)];
    };
    let mut versions: Vec<_> = fs::read_dir(under(base, before))
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    versions.sort_by_cached_key(|entry| {
        Reverse(
            semver::Version::parse(entry.file_name().to_string_lossy().trim_start_matches('v'))
                .ok(),
        )
    });
    versions
        .iter()
        .map(|entry| under(&entry.path(), after))
        .collect()
}

async fn labelled_path(command: Command) -> Option<Vec<PathBuf>> {
    Some(env::split_paths(&line_after(command, Some("GODEX_PATH")).await?).collect())
}

/// The line that a command prints after `label`, or its first. The end of the output may never come, as a start-up
/// file can leave a program running that holds it open.
pub(super) async fn line_after(mut command: Command, label: Option<&str>) -> Option<String> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut tree = spawn_shell(command).ok()?;
    let mut lines = BufReader::new(tree.stdout().take()?.take(SHELL_OUTPUT_BYTES)).split(b'\n');
    let read = async {
        if let Some(label) = label {
            while !lines
                .next_segment()
                .await
                .ok()??
                .ends_with(label.as_bytes())
            {}
        }
        Some(String::from_utf8_lossy(&lines.next_segment().await.ok()??).into_owned())
    };
    tokio::time::timeout(SHELL_PATIENCE, read).await.ok()?
}
