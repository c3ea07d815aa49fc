//! Every check and test, the quick ones first.

use std::env::consts::OS;
use std::process::Command;

use anyhow::Result;
use godex_testkit::addon::{cargo, checkout, files_under};
use godex_testkit::tools::{self, run};

use crate::cross::{MACOS, Toolchain, WINDOWS};
use crate::{package, step};

pub fn everything() -> Result<()> {
    step("Looking for Godot and Codex");
    eprintln!(
        "{}\n{}",
        tools::godot()?.display(),
        tools::codex()?.display()
    );
    lint()?;
    let zip = package::given_or_new()?;
    step(&format!("Testing {}", zip.display()));
    run(cargo()
        .args([
            "test",
            "--locked",
            "--workspace",
            "--exclude=godex-editor",
            "--no-fail-fast",
        ])
        .env("GODEX_ZIP", zip))?;
    step("All passed");
    Ok(())
}

/// Godot's own check of the addon's scripts needs the editor, so it is among the tests.
pub fn lint() -> Result<()> {
    step("rustfmt");
    run(cargo().args(["fmt", "--all", "--check"]))?;
    step("gdlint");
    run(Command::new(tools::gdlint()?)
        .current_dir(checkout())
        .args(scripts()?))?;
    step("clippy");
    run(cargo().args([
        "clippy",
        "--locked",
        "--workspace",
        "--all-targets",
        "--",
        "--deny=warnings",
    ]))?;
    let others = [("windows", WINDOWS), ("macos", MACOS[0])]
        .into_iter()
        .filter(|(system, _)| *system != OS);
    let targets: Vec<_> = others.map(|(_, target)| target).collect();
    let toolchain = Toolchain::with_targets(&targets)?;
    for target in targets {
        step(&format!("clippy for {target}"));
        // The editor layer has no code for particular platforms, and Godot's bindings would take minutes more.
        let crates = ["--workspace", "--exclude=godex-editor", "--all-targets"];
        run(toolchain
            .cargo("clippy", target)?
            .args(crates)
            .args(["--", "--deny=warnings"]))?;
    }
    Ok(())
}

fn scripts() -> Result<Vec<String>> {
    let mut scripts = Vec::new();
    for folder in ["addons", "benches", "examples", "src", "tests"]
        .into_iter()
        .filter(|name| checkout().join(name).exists())
    {
        scripts.extend(
            files_under(&checkout().join(folder))?
                .iter()
                .map(|name| format!("{folder}/{name}")),
        );
    }
    scripts.retain(|name| name.ends_with(".gd"));
    Ok(scripts)
}
