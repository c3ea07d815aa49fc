//! Every check and test, the quick ones first.

use std::env::consts::OS;
use std::process::Command;

use anyhow::Result;
use godex_testkit::command::run;
use godex_testkit::files::files_under;
use godex_testkit::tools;
use godex_testkit::workspace::{cargo, checkout};

use crate::announce::announce;
use crate::cross::{MACOS_ARM64, Toolchain, WINDOWS};
use crate::package;

/// The folders in which gdlint looks for scripts.
const SOURCE_FOLDERS: [&str; 5] = ["addons", "benches", "examples", "src", "tests"];

/// Runs the linters, then every test against the release zip.
pub fn everything() -> Result<()> {
    announce("Looking for Godot and Codex");
    let godot = tools::godot()?;
    let codex = tools::codex()?;
    eprintln!("{}\n{}", godot.display(), codex.display());
    lint()?;
    let zip = package::given_or_new()?;
    announce(&format!("Testing {}", zip.display()));
    run(cargo()
        .args(["test", "--locked", "--workspace", "--exclude=godex-editor"])
        .arg("--no-fail-fast")
        .env("GODEX_ZIP", zip))?;
    announce("All passed");
    Ok(())
}

/// Runs rustfmt, gdlint and clippy. Godot's own check of the addon's scripts needs the editor, so
/// that one is among the tests.
pub fn lint() -> Result<()> {
    announce("rustfmt");
    run(cargo().args(["fmt", "--all", "--check"]))?;
    announce("gdlint");
    run(Command::new(tools::gdlint()?)
        .current_dir(checkout())
        .args(scripts()?))?;
    announce("clippy");
    run(cargo()
        .args(["clippy", "--locked", "--workspace", "--all-targets"])
        .args(["--", "--deny=warnings"]))?;
    clippy_for_other_systems()
}

fn clippy_for_other_systems() -> Result<()> {
    let targets: &[&str] = match OS {
        "windows" => &[MACOS_ARM64],
        "macos" => &[WINDOWS],
        _ => &[WINDOWS, MACOS_ARM64],
    };
    let toolchain = Toolchain::with_targets(targets)?;
    for target in targets {
        announce(&format!("clippy for {target}"));
        // The editor crate has no code for particular platforms, and Godot's bindings would take
        // minutes more.
        run(toolchain
            .cargo("clippy", target)?
            .args(["--workspace", "--exclude=godex-editor", "--all-targets"])
            .args(["--", "--deny=warnings"]))?;
    }
    Ok(())
}

/// The path of every GDScript file, from the root of the checkout.
fn scripts() -> Result<Vec<String>> {
    let mut scripts = Vec::new();
    for folder in SOURCE_FOLDERS {
        let path = checkout().join(folder);
        if !path.exists() {
            continue;
        }
        for name in files_under(&path)? {
            if name.ends_with(".gd") {
                scripts.push(format!("{folder}/{name}"));
            }
        }
    }
    Ok(scripts)
}
