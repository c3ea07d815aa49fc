//! The plain way to launch Codex, which Godex's own is compared with.

use std::path::Path;
use std::process::Command;

const OVERRIDES: [&str; 3] = [
    "model_reasoning_effort=low",
    "web_search=cached",
    "features.image_generation=false",
];

/// Builds a read-only `codex exec`, which takes its prompt on stdin. `codex` is a service's
/// launcher, or the user's own Codex.
pub fn baseline_command(codex: &Path, project: &Path, schema: &Path) -> Command {
    let mut command = Command::new(codex);
    // After the subcommand, these would make an older Codex drop the launcher's own.
    for setting in OVERRIDES {
        command.args(["-c", setting]);
    }
    command
        .args(["exec", "--json", "--sandbox", "read-only"])
        .args(["--skip-git-repo-check", "--ephemeral"])
        .args(["--ignore-user-config", "--ignore-rules", "--output-schema"])
        .arg(schema)
        .arg("-")
        .current_dir(project);
    command
}
