//! Runs the programs in `benches/` against the release zip.

use std::ffi::OsString;
use std::path::{self, Path};

use anyhow::{Result, ensure};
use godex_testkit::command::run;
use godex_testkit::workspace::cargo;

use crate::announce::announce;
use crate::{metadata, package};

/// The programs that take long or spend credits. `bench` leaves them out, and each has a command
/// of its own.
pub const OWN_COMMANDS: [&str; 2] = ["soak", "eval"];

/// Runs the benchmarks. A first argument that is neither a flag nor a path picks them by name.
pub fn run_matching(arguments: &[&str]) -> Result<()> {
    let (filter, arguments) = match arguments {
        [first, rest @ ..] if !first.starts_with('-') && !is_path(first) => (*first, rest),
        _ => ("", arguments),
    };
    let all = benchmarks()?;
    let chosen: Vec<&str> = all
        .iter()
        .map(String::as_str)
        .filter(|name| name.contains(filter))
        .collect();
    ensure!(
        !chosen.is_empty(),
        "`{filter}` is no folder and no benchmark. There are: {}",
        all.join(", ")
    );
    run_each(&chosen, arguments)
}

/// Runs these programs in turn. It goes on after one that fails, so that a missed target does not
/// hide the figures after it.
pub fn run_each(names: &[&str], arguments: &[&str]) -> Result<()> {
    let zip = package::given_or_new()?;
    let mut failed = Vec::new();
    for name in names {
        announce(name);
        let result = run(cargo()
            .args(["bench", "--quiet", "--bench", name, "--"])
            .args(arguments.iter().copied().map(absolute_if_path))
            .env("GODEX_ZIP", &zip));
        if result.is_err() {
            failed.push(*name);
        }
    }
    ensure!(failed.is_empty(), "Failed: {}", failed.join(", "));
    Ok(())
}

/// Makes a path absolute, because Cargo runs a benchmark in the checkout, wherever the user is.
fn absolute_if_path(argument: &str) -> OsString {
    match path::absolute(argument) {
        Ok(path) if is_path(argument) => path.into(),
        _ => argument.into(),
    }
}

/// Whether an argument names a file or folder. A bare word does so only if it is a Godot project,
/// since a benchmark may have the name of some other folder.
fn is_path(argument: &str) -> bool {
    let path = Path::new(argument);
    if argument.contains(['/', '\\', '.']) {
        path.exists()
    } else {
        path.join("project.godot").exists()
    }
}

fn benchmarks() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for package in metadata::own_packages()? {
        for target in package.targets {
            if target.kind == ["bench"] && !OWN_COMMANDS.contains(&target.name.as_str()) {
                names.push(target.name);
            }
        }
    }
    Ok(names)
}
