//! The folders in which Codex may be.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

use semver::Version;

use super::machine::Machine;
use BaseFolder::{Home, Root, Variable};

enum BaseFolder {
    Home,
    Root,
    /// The folder that this environment variable names.
    Variable(&'static str),
}

/// Each is a base and a path under it. A `*` stands for versions, newest first.
const INSTALL_FOLDERS: &[(BaseFolder, &str)] = &[
    (Home, ".local/bin"),
    (Variable("HOMEBREW_PREFIX"), "bin"),
    (Root, "opt/homebrew/bin"),
    (Root, "usr/local/bin"),
    (Root, "home/linuxbrew/.linuxbrew/bin"),
    (Home, ".linuxbrew/bin"),
    (Variable("NVM_DIR"), "versions/node/*/bin"),
    (Home, ".nvm/versions/node/*/bin"),
    (Home, ".config/nvm/versions/node/*/bin"),
    (Variable("NVM_SYMLINK"), ""),
    (Variable("FNM_DIR"), "node-versions/*/installation/bin"),
    (Home, ".local/share/fnm/node-versions/*/installation/bin"),
    (Home, ".fnm/node-versions/*/installation/bin"),
    (
        Home,
        "Library/Application Support/fnm/node-versions/*/installation/bin",
    ),
    (Variable("APPDATA"), "fnm/node-versions/*/installation"),
    (Variable("VOLTA_HOME"), "bin"),
    (Home, ".volta/bin"),
    (Variable("LOCALAPPDATA"), "Volta/bin"),
    (Variable("BUN_INSTALL"), "bin"),
    (Home, ".bun/bin"),
    (Variable("PNPM_HOME"), ""),
    (Variable("PNPM_HOME"), "bin"),
    (Home, ".local/share/pnpm"),
    (Home, "Library/pnpm"),
    (Variable("LOCALAPPDATA"), "pnpm"),
    (Variable("NPM_CONFIG_PREFIX"), "bin"),
    (Home, ".npm-global/bin"),
    (Variable("APPDATA"), "npm"),
    (Variable("PROGRAMFILES"), "nodejs"),
    (Variable("LOCALAPPDATA"), "Microsoft/WinGet/Links"),
    (Variable("LOCALAPPDATA"), "Programs/OpenAI/Codex/bin"),
];

/// The desktop app comes with a Codex of its own, which is the last choice.
const DESKTOP_APP_FOLDERS: &[(BaseFolder, &str)] = &[
    (Root, "Applications/Codex.app/Contents/Resources"),
    (Home, "Applications/Codex.app/Contents/Resources"),
    (Variable("LOCALAPPDATA"), "OpenAI/Codex/bin"),
    (Variable("LOCALAPPDATA"), "OpenAI/Codex/bin/*"),
];

pub fn path_folders(machine: &Machine) -> Vec<PathBuf> {
    match machine.variable("PATH") {
        Some(path) => env::split_paths(&path).collect(),
        None => Vec::new(),
    }
}

/// Where installers and package managers put programs.
pub fn install_folders(machine: &Machine) -> Vec<PathBuf> {
    let mut folders = resolve(machine, INSTALL_FOLDERS);
    if let Some(folder) = npmrc_folder(machine) {
        folders.push(folder);
    }
    folders.extend(resolve(machine, DESKTOP_APP_FOLDERS));
    folders
}

fn resolve(machine: &Machine, table: &[(BaseFolder, &str)]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (base, pattern) in table {
        let base = match base {
            Home => Some(machine.home.clone()),
            Root => Some(machine.root.clone()),
            Variable(name) => machine.variable(name),
        };
        let Some(base) = base else {
            continue;
        };
        let Some((before, after)) = pattern.split_once('*') else {
            folders.push(join(&base, pattern));
            continue;
        };
        for version in newest_first(&join(&base, before)) {
            folders.push(join(&version, after));
        }
    }
    folders
}

/// Joins a path from the tables to `base`, with the system's own separators and none at the end.
fn join(base: &Path, path: &str) -> PathBuf {
    base.join(path.trim_matches('/')).components().collect()
}

/// The entries of a folder, by the version that each is named for. Other names come last.
fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| Reverse(version_in_name(path)));
    paths
}

fn version_in_name(path: &Path) -> Option<Version> {
    let name = path.file_name()?.to_str()?;
    Version::parse(name.trim_start_matches('v')).ok()
}

/// The folder of global programs under the `prefix` in the user's `.npmrc`.
fn npmrc_folder(machine: &Machine) -> Option<PathBuf> {
    let text = fs::read_to_string(machine.home.join(".npmrc")).ok()?;
    let (_, value) = text
        .trim_start_matches('\u{feff}')
        .lines()
        .filter_map(|line| line.split_once('='))
        .rfind(|(key, _)| key.trim() == "prefix")?;
    let value = value.trim().trim_matches(['"', '\'']);
    let prefix = machine.expand_home(&value.replace("${HOME}", "~"));
    if cfg!(windows) {
        Some(prefix)
    } else {
        Some(prefix.join("bin"))
    }
}
