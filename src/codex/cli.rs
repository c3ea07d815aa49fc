//! Builds the command line of every Codex process that loads a config.

use std::path::PathBuf;

use semver::Version;
use tokio::process::Command;

use super::locate::Program;
use super::overrides::Overrides;
use super::version::merges_overrides;

/// A Codex of a known version, to be run in a project.
#[derive(PartialEq)]
pub struct Cli {
    pub program: Program,
    pub version: Version,
    pub project: PathBuf,
}

impl Cli {
    /// A command for `subcommand`, which is kept read-only by its overrides.
    pub fn command(&self, subcommand: &[&str], overrides: &Overrides) -> Command {
        let mut command = self.program.command();
        command.current_dir(&self.project);
        if merges_overrides(&self.version) {
            command.args(subcommand).args(overrides.arguments());
        } else {
            command.args(overrides.arguments()).args(subcommand);
        }
        command
    }
}
