//! A Codex that has been found, and how to start it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::machine::Machine;

/// A way to start Codex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub(super) path: PathBuf,
    /// The PATH to give it, in which a launcher finds its `node`.
    pub(super) search_path: OsString,
    /// Set if the editor runs in a Flatpak, and Codex outside it.
    pub(super) host: Option<FlatpakHost>,
}

impl Program {
    /// A command that lacks only Codex's own arguments. Start it with [`spawn`](super::spawn).
    pub fn command(&self) -> Command {
        let Some(host) = &self.host else {
            let mut command = Command::new(&self.path);
            command.env("PATH", &self.search_path);
            return command;
        };
        let mut set_path = OsString::from("--env=PATH=");
        set_path.push(&self.search_path);
        let mut command = host.command();
        command.arg(set_path).arg(&self.path);
        command
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where to put temporary files that Codex must read.
    pub fn temporary_folder(&self) -> PathBuf {
        match &self.host {
            Some(host) => host.shared_folder.clone(),
            None => env::temp_dir(),
        }
    }

    /// Whether its file is still there, or is on the host, where it cannot be looked at.
    pub(super) fn may_still_exist(&self) -> bool {
        self.host.is_some() || self.path.is_file()
    }
}

/// The way out of a Flatpak, inside which Codex's own sandbox cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FlatpakHost {
    flatpak_spawn: PathBuf,
    /// A folder that both sides see. A Flatpak's `/tmp` is its own.
    shared_folder: PathBuf,
}

impl FlatpakHost {
    pub fn of(machine: &Machine) -> Self {
        let cache = machine.variable("XDG_CACHE_HOME");
        Self {
            flatpak_spawn: machine.root.join("usr/bin/flatpak-spawn"),
            shared_folder: cache.unwrap_or_else(|| machine.home.join(".cache")),
        }
    }

    /// A command that runs its further arguments on the host.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.flatpak_spawn);
        command.args(["--host", "--watch-bus"]);
        command
    }
}
