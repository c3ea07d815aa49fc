//! The search itself: which folders are tried, and in what order.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::folders::{install_folders, path_folders};
use super::machine::Machine;
use super::npm::native_behind;
use super::program::{FlatpakHost, Program};
use super::shell;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotFound {
    #[error(
        "Codex was not found. Install it with `npm install -g @openai/codex`, or put its path in \
         Editor Settings > GodexCLI/codex_executable. Looked for `{name}` in: {}",
        comma_separated(.folders)
    )]
    Name { name: String, folders: Vec<PathBuf> },
    #[error(
        "Codex was not found: {} is not a program that you can run. Correct Editor Settings > \
         GodexCLI/codex_executable, or set it to `codex` to search for it.",
        .0.display()
    )]
    Path(PathBuf),
    /// Holds the Flatpak's id.
    #[error(
        "This Flatpak of Godot may not start Codex on the host. Run `flatpak override --user \
         --talk-name=org.freedesktop.Flatpak {0}` and restart Godot."
    )]
    Flatpak(String),
}

impl Machine {
    /// Finds the program that the `codex_executable` setting names.
    pub async fn locate(&self, setting: &str) -> Result<Program, NotFound> {
        // Explorer's "Copy as path" adds quotes.
        let setting = setting.trim().trim_matches('"');
        let wanted = self.expand_home(if setting.is_empty() { "codex" } else { setting });
        if self.is_flatpak() {
            search_host(self, &wanted).await
        } else {
            search(self, &wanted).await
        }
    }
}

async fn search(machine: &Machine, wanted: &Path) -> Result<Program, NotFound> {
    let mut folders = path_folders(machine);
    folders.extend(install_folders(machine));
    let mut found = find(wanted, &folders);

    // A login shell is slow, so it is asked only for what is still missing.
    let needs_shell = match &found {
        Some(path) => may_need_node(path) && find(Path::new("node"), &folders).is_none(),
        None => is_bare_name(wanted),
    };
    if needs_shell {
        folders.extend(shell::login_folders(machine).await);
    }
    if found.is_none() {
        found = find(wanted, &folders);
    }

    let Some(mut path) = found else {
        return Err(not_found(wanted, &folders));
    };
    if let Some(native) = native_behind(&path) {
        path = native.path;
        folders.insert(0, native.helpers);
    }
    folders.retain(|folder| folder.is_dir());
    Ok(Program {
        path,
        search_path: search_path(&folders),
        host: None,
    })
}

/// Searches outside the Flatpak. The host's files may be hidden from it, so a shell on the host
/// does the looking.
async fn search_host(machine: &Machine, wanted: &Path) -> Result<Program, NotFound> {
    let host = FlatpakHost::of(machine);
    let Some(shell_folders) = shell::host_folders(&host).await else {
        let id = machine.variable("FLATPAK_ID").unwrap_or_default();
        return Err(NotFound::Flatpak(id.display().to_string()));
    };
    let mut folders = install_folders(machine);
    folders.extend(shell_folders);
    let search_path = search_path(&folders);
    let Some(path) = shell::find_on_host(&host, wanted, &search_path).await else {
        return Err(not_found(wanted, &folders));
    };
    Ok(Program {
        path,
        search_path,
        host: Some(host),
    })
}

fn find(wanted: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    let current_folder = env::current_dir().unwrap_or_default();
    which::which_in(wanted, Some(search_path(folders)), current_folder).ok()
}

fn is_bare_name(wanted: &Path) -> bool {
    wanted.components().count() == 1
}

/// Whether running this may need `node`. Any script may, as a wrapper can call npm's launcher.
fn may_need_node(path: &Path) -> bool {
    is_script(path) && native_behind(path).is_none()
}

fn is_script(path: &Path) -> bool {
    let Ok(mut file) = File::open(path) else {
        return false;
    };
    let mut start = [0; 2];
    let read = file.read_exact(&mut start);
    read.is_ok() && start == *b"#!"
}

fn not_found(wanted: &Path, folders: &[PathBuf]) -> NotFound {
    if !is_bare_name(wanted) {
        return NotFound::Path(wanted.into());
    }
    NotFound::Name {
        name: wanted.display().to_string(),
        folders: searchable(folders),
    }
}

/// The folders as a value for PATH.
fn search_path(folders: &[PathBuf]) -> OsString {
    env::join_paths(searchable(folders)).unwrap_or_default()
}

/// Leaves out repeats, folders that PATH cannot hold, and relative folders. Through a relative one,
/// a downloaded project could supply its own `codex`.
fn searchable(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut kept = Vec::new();
    for folder in folders {
        if folder.is_absolute() && env::join_paths([folder]).is_ok() && !kept.contains(folder) {
            kept.push(folder.clone());
        }
    }
    kept
}

fn comma_separated(folders: &[PathBuf]) -> String {
    let names: Vec<_> = folders
        .iter()
        .map(|folder| folder.to_string_lossy())
        .collect();
    names.join(", ")
}
