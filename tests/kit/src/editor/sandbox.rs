//! A throwaway project and home folder, which keep a test away from the user's own.

use std::env::{self, consts::OS};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::tools;

/// Folders outside the checkout that are deleted on drop.
pub struct Sandbox {
    pub project: PathBuf,
    pub home: PathBuf,
    /// The editor's folder for temporary files.
    pub temporary: PathBuf,
    root: TempDir,
}

impl Sandbox {
    pub(super) fn new() -> Result<Self> {
        let root = tempfile::Builder::new().prefix("godex-test-").tempdir()?;
        let sandbox = Self {
            // With this name, every test covers a path with spaces, a quote and an accent.
            project: root.path().join("Mon jeu d'été"),
            home: root.path().join("home"),
            temporary: root.path().join("temporary"),
            root,
        };
        for folder in [&sandbox.project, &sandbox.home, &sandbox.temporary] {
            fs::create_dir(folder)?;
        }
        Ok(sandbox)
    }

    /// Where a `res://` path is on disk.
    pub fn file(&self, path: &str) -> PathBuf {
        self.project.join(path.trim_start_matches("res://"))
    }

    /// A command for Godot, pointed at the project.
    pub fn godot(&self) -> Result<Command> {
        let mut command = self.command(&tools::godot()?);
        command.arg("--path").arg(&self.project);
        Ok(command)
    }

    /// A command for a program that is kept away from the user's settings and sign-in.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        for name in ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"] {
            command.env(name, &self.home);
        }
        for name in ["TMPDIR", "TMP", "TEMP"] {
            command.env(name, &self.temporary);
        }
        for (name, _value) in env::vars_os() {
            if is_codex_variable(&name) || is_desktop_variable(&name) {
                command.env_remove(name);
            }
        }
        command
    }

    /// The file that takes all that the editor prints.
    pub(super) fn log_file(&self) -> PathBuf {
        self.root.path().join("editor.log")
    }

    /// The file of editor settings. Later versions of Godot start from 4.6's when they have none
    /// of their own.
    pub(super) fn settings_file(&self) -> PathBuf {
        let folder = match OS {
            "windows" => "Godot",
            "macos" => "Library/Application Support/Godot",
            _ => ".config/godot",
        };
        self.home.join(folder).join("editor_settings-4.6.tres")
    }
}

/// Whether an environment variable may hold the user's Codex sign-in or config.
pub fn is_codex_variable(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with("CODEX_") || name.starts_with("OPENAI_")
}

/// Whether an environment variable would lead Godot to the user's own folders or screen.
fn is_desktop_variable(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with("XDG_") || name.starts_with("WAYLAND_")
}
