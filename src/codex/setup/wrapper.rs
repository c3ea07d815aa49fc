//! What a wrapper script does that Codex's config does not show. Codex is made to tell, as scripts call other scripts.

use std::env;
use std::path::Path;

use semver::Version;
use serde_json::json;
use tokio::time::timeout;

use crate::codex::Error;
use crate::codex::locate::Program;
use crate::codex::process::{PATIENCE, Process};
use crate::codex::rpc::Rpc;
use crate::codex::settings::{MERGES_OVERRIDES, Settings};

const KEY_VARIABLE: &str = "CODEX_API_KEY";

/// Whether `codex exec` gets `--oss` or `--profile`. The app server cannot follow either, and ignores `--oss` without
/// a word. Codex refuses a flag that it is given twice, which shows the wrapper's on either side of the subcommand.
pub async fn redirects_exec(program: &Program) -> bool {
    let is_repeated = async |arguments: [&str; 3]| {
        let mut command = program.command();
        command.args(arguments).arg("--version");
        matches!(Process::output(command).await, Err(Error::Exited(reason)) if reason.contains("multiple times"))
    };
    let (before, after) = tokio::join!(
        is_repeated(["--oss", "--profile=godex", "exec"]),
        is_repeated(["exec", "--oss", "--profile=godex"])
    );
    before || after
}

/// A `-c` after `exec` makes an older Codex drop all of ours. Then it does not notice that one of them is nonsense.
pub async fn check_overrides(
    program: &Program,
    version: &Version,
    project: &Path,
) -> Result<(), Error> {
    const KEY: &str = "sandbox_mode";
    const NONSENSE: &str = "godex-probe";
    if *version >= MERGES_OVERRIDES {
        return Ok(());
    }
    let mut settings = Settings::safe();
    settings.set(KEY, NONSENSE);
    match Process::output(settings.command(
        program,
        version,
        project,
        &["exec", "--skip-git-repo-check", "-"],
    ))
    .await
    {
        Err(Error::Exited(reason)) if reason.contains(NONSENSE) => Ok(()),
        Ok(_) | Err(Error::Exited(_)) => Err(Error::Displaced(KEY)),
        Err(error) => Err(error),
    }
}

/// Whether Codex's environment holds an API key. A shell that the server starts tests for it, so Godex never sees it.
pub async fn has_key_variable(rpc: &Rpc, project: &Path) -> bool {
    // By its whole path, so that no file in the project can stand in for it.
    let command = if cfg!(windows) {
        json!([
            env::var("COMSPEC").ok(),
            "/d",
            "/c",
            format!("if defined {KEY_VARIABLE} (exit 0) else (exit 1)")
        ])
    } else {
        json!(["/bin/sh", "-c", format!("test -n \"${KEY_VARIABLE}\"")])
    };
    let mut news = rpc.listen(KEY_VARIABLE);
    let parameters = json!({"command": command, "processHandle": KEY_VARIABLE, "cwd": project.to_string_lossy()});
    let exit_code = async {
        rpc.call("process/spawn", parameters).await.ok()?;
        timeout(PATIENCE, news.recv()).await.ok()??["params"]["exitCode"].as_i64()
    };
    exit_code.await.map_or_else(
        || env::var_os(KEY_VARIABLE).is_some_and(|key| !key.is_empty()),
        |code| code == 0,
    )
}
