//! What a wrapper script does to Codex's arguments. Codex is made to tell, as reading the script
//! would miss the other scripts that it calls.

use crate::codex::cli::Cli;
use crate::codex::error::Error;
use crate::codex::locate::Program;
use crate::codex::overrides::{Overrides, displaced_key};
use crate::codex::process::CodexProcess;
use crate::codex::protocol::config::{LayerKind, LayeredConfig};
use crate::codex::version::merges_overrides;

/// Whether `codex exec` is given `--oss` or `--profile`. The app server cannot follow either, and
/// ignores `--oss` without a word.
///
/// Codex refuses a flag that it is given twice, which shows the wrapper's on either side of the
/// subcommand.
pub async fn redirects_exec(program: &Program) -> bool {
    let (before, after) = tokio::join!(
        repeats_a_flag(program, &["--oss", "--profile=godex", "exec"]),
        repeats_a_flag(program, &["exec", "--oss", "--profile=godex"]),
    );
    before || after
}

async fn repeats_a_flag(program: &Program, arguments: &[&str]) -> bool {
    let mut command = program.command();
    command.args(arguments).arg("--version");
    match CodexProcess::output(command).await {
        Err(Error::Exited(reason)) => reason.contains("multiple times"),
        _ => false,
    }
}

/// Fails if the app server was given another value for one of the safety keys.
pub fn check_overrides_hold(layered: &LayeredConfig) -> Result<(), Error> {
    let mut layers = layered.layers.iter();
    if let Some(received) = layers.find(|layer| layer.source.kind == LayerKind::SessionFlags)
        && let Some(key) = displaced_key(&received.values)
    {
        return Err(Error::Displaced(key));
    }
    Ok(())
}

/// Fails if our overrides do not reach `codex exec`.
///
/// A wrapper's `-c` after `exec` makes an older Codex drop all of ours. It then does not notice
/// that one of them is nonsense.
pub async fn check_overrides_arrive(cli: &Cli) -> Result<(), Error> {
    const KEY: &str = "sandbox_mode";
    const NONSENSE: &str = "godex-probe";
    if merges_overrides(&cli.version) {
        return Ok(());
    }
    let mut overrides = Overrides::safe();
    overrides.set(KEY, NONSENSE);
    let command = cli.command(&["exec", "--skip-git-repo-check", "-"], &overrides);
    match CodexProcess::output(command).await {
        Err(Error::Exited(reason)) if reason.contains(NONSENSE) => Ok(()),
        Ok(_) | Err(Error::Exited(_)) => Err(Error::Displaced(KEY)),
        Err(error) => Err(error),
    }
}
