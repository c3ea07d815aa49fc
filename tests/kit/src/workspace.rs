//! Where Godex's source is, and how to run Cargo on it.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::variable;

/// The root of Godex's source.
pub fn checkout() -> &'static Path {
    let kit = Path::new(env!("CARGO_MANIFEST_DIR"));
    kit.ancestors().nth(2).unwrap_or(kit)
}

/// The folder of the example game.
pub fn example_game() -> PathBuf {
    checkout().join("examples")
}

/// The Cargo that started this program, set to run in the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(variable("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(checkout());
    command
}
