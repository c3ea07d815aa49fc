//! The real programs that tests and chores run. Each is fetched into a per-user cache when it is missing.

mod debian;
mod godot;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub use godot::{export_template, godot};

const CODEX_VERSION: &str = "0.177.4";
const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

/// npm's launcher for the Codex CLI, in the version that `GODEX_CODEX_VERSION` names.
pub fn codex() -> Result<PathBuf> {
    codex_version(&variable("GODEX_CODEX_VERSION").unwrap_or_else(|| CODEX_VERSION.into()))
}

/// npm's launcher for one version of the Codex CLI.
pub fn codex_version(version: &str) -> Result<PathBuf> {
    let folder = cached(&format!("codex-{version}"), |folder| {
        let npm = which::which("npm")
            .context("Codex comes from npm, which is not on PATH. Install Node.js")?;
        run(Command::new(npm)
            .args([
                "install",
                "--no-audit",
                "--no-fund",
                "--no-update-notifier",
                "--loglevel=error",
                "--prefix",
            ])
            .arg(folder)
            .arg(format!("@openai/codex@{version}")))
    })?;
    Ok(folder
        .join("node_modules")
        .join(".bin")
        .join(if cfg!(windows) { "codex.cmd" } else { "codex" }))
}

/// gdtoolkit's linter for GDScript.
pub fn gdlint() -> Result<PathBuf> {
    Ok(python_programs(&[GDTOOLKIT])?.join(format!("gdlint{}", env::consts::EXE_SUFFIX)))
}

/// The folder of programs in a Python virtual environment that holds these pinned packages.
pub fn python_programs(packages: &[&str]) -> Result<PathBuf> {
    let (programs, python) = if cfg!(windows) {
        ("Scripts", "python")
    } else {
        ("bin", "python3")
    };
    let folder = cached(&packages.join("_").replace("==", "-"), |folder| {
        run(Command::new(python).args(["-m", "venv"]).arg(folder))
            .context("Install Python 3 with its venv module (python3-venv on Debian and Ubuntu)")?;
        run(Command::new(folder.join(programs).join("python"))
            .args(["-m", "pip", "install", "--quiet"])
            .args(packages))
    })?;
    Ok(folder.join(programs))
}

/// The cache's folder `name`, which `fill` fills the first time.
///
/// It is filled in place, because virtual environments and patched executables cannot be moved. A lock holds other
/// callers back, and a stamp tells a finished folder from an interrupted one.
pub fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = cache()?;
    let folder = cache.join(name);
    if is_finished(&folder) {
        return Ok(folder);
    }
    fs::create_dir_all(&cache)
        .with_context(|| format!("Cannot create {}. Set GODEX_CACHE", cache.display()))?;
    let lock = File::create(cache.join(format!("{name}.lock")))?;
    lock.lock()?;
    if !is_finished(&folder) {
        eprintln!("Getting {name} into {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        fill(&folder).with_context(|| format!("Could not get {name}"))?;
        fs::write(folder.join(STAMP), "")?;
    }
    Ok(folder)
}

const STAMP: &str = ".finished";

fn is_finished(folder: &Path) -> bool {
    folder.join(STAMP).exists()
}

fn cache() -> Result<PathBuf> {
    match variable("GODEX_CACHE") {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(dirs::cache_dir()
            .context("This user has no cache folder. Set GODEX_CACHE")?
            .join("godex")),
    }
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Runs a command in view of the user and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{} failed ({status})", describe(command));
    Ok(())
}

/// What a command prints. Its complaints go into the error if it fails.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| cannot_start(command))?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{} failed ({}):\n{complaints}",
        describe(command),
        output.status
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn cannot_start(command: &Command) -> String {
    format!(
        "Cannot start {}. Is it installed?",
        command.get_program().display()
    )
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!(
        "`{}`",
        words
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ")
    )
}
