//! The real programs that tests and chores run. Each is fetched into a cache when it is missing.

mod cache;
mod debian;
mod godot;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::command::{run, variable};

pub use cache::cached;
pub use godot::{export_template, godot};

const CODEX_VERSION: &str = "0.177.4";
const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

const CODEX_LAUNCHER: &str = if cfg!(windows) { "codex.cmd" } else { "codex" };
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// Where a Python virtual environment keeps its programs.
const PYTHON_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// npm's launcher for the Codex CLI, in the version that `GODEX_CODEX_VERSION` names, if any.
pub fn codex() -> Result<PathBuf> {
    let version = variable("GODEX_CODEX_VERSION");
    codex_version(version.as_deref().unwrap_or(CODEX_VERSION))
}

/// npm's launcher for one version of the Codex CLI.
pub fn codex_version(version: &str) -> Result<PathBuf> {
    let name = format!("codex-{version}");
    let folder = cached(&name, |folder| install_codex(version, folder))?;
    let programs = folder.join("node_modules").join(".bin");
    Ok(programs.join(CODEX_LAUNCHER))
}

fn install_codex(version: &str, folder: &Path) -> Result<()> {
    let npm = which::which("npm")
        .context("Codex comes from npm, which is not on PATH. Install Node.js")?;
    run(Command::new(npm)
        .args(["install", "--no-audit", "--no-fund", "--no-update-notifier"])
        .args(["--loglevel=error", "--prefix"])
        .arg(folder)
        .arg(format!("@openai/codex@{version}")))
}

/// gdtoolkit's linter for GDScript.
pub fn gdlint() -> Result<PathBuf> {
    let programs = python_programs(&[GDTOOLKIT])?;
    Ok(programs.join(format!("gdlint{EXE_SUFFIX}")))
}

/// The folder of programs in a Python virtual environment that holds these pinned packages.
pub fn python_programs(packages: &[&str]) -> Result<PathBuf> {
    let name = packages.join("_").replace("==", "-");
    let folder = cached(&name, |folder| install_python_packages(packages, folder))?;
    Ok(folder.join(PYTHON_PROGRAMS))
}

fn install_python_packages(packages: &[&str], folder: &Path) -> Result<()> {
    run(Command::new(PYTHON).args(["-m", "venv"]).arg(folder))
        .context("Install Python 3 with its venv module (python3-venv on Debian and Ubuntu)")?;
    run(Command::new(folder.join(PYTHON_PROGRAMS).join("python"))
        .args(["-m", "pip", "install", "--quiet"])
        .args(packages))
}
