//! Runs the programs in `benches/` against the release zip.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use godex_testkit::addon::cargo;
use godex_testkit::tools::{output, run};
use serde_json::Value;

use crate::{package, step};

/// These take long or spend credits, so each has a command of its own.
const APART: [&str; 2] = ["soak", "eval"];

/// A first argument that is neither a flag nor a path picks benchmarks by name.
pub fn figures(arguments: &[&str]) -> Result<()> {
    let (filter, arguments) = match arguments {
        [first, rest @ ..] if !first.starts_with('-') && !is_path(first) => (*first, rest),
        _ => ("", arguments),
    };
    let mut all = targets()?;
    all.retain(|name| !APART.contains(&name.as_str()));
    let chosen: Vec<_> = all
        .iter()
        .map(String::as_str)
        .filter(|name| name.contains(filter))
        .collect();
    ensure!(
        !chosen.is_empty(),
        "`{filter}` is no folder and no benchmark. There are: {}",
        all.join(", ")
    );
    run_targets(&chosen, arguments)
}

pub fn one(name: &str, arguments: &[&str]) -> Result<()> {
    run_targets(&[name], arguments)
}

/// A missed target does not hide the figures after it.
fn run_targets(names: &[&str], arguments: &[&str]) -> Result<()> {
    let zip = package::given_or_new()?;
    // Cargo runs a benchmark in the checkout, wherever the user is.
    let anchor = |argument: &&str| match std::path::absolute(argument) {
        Ok(path) if is_path(argument) => path.into_os_string(),
        _ => OsString::from(argument),
    };
    let mut failed = Vec::new();
    for name in names {
        step(name);
        let mut command = cargo();
        command
            .args(["bench", "--quiet", "--bench", name, "--"])
            .args(arguments.iter().map(anchor));
        if run(command.env("GODEX_ZIP", &zip)).is_err() {
            failed.push(*name);
        }
    }
    ensure!(failed.is_empty(), "Failed: {}", failed.join(", "));
    Ok(())
}

fn is_path(argument: &str) -> bool {
    argument.contains(['/', '\\', '.']) && Path::new(argument).exists()
        || Path::new(argument).join("project.godot").exists()
}

fn targets() -> Result<Vec<String>> {
    let metadata: Value = serde_json::from_str(&output(cargo().args([
        "metadata",
        "--format-version=1",
        "--no-deps",
    ]))?)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let targets = packages
        .filter_map(|package| package["targets"].as_array())
        .flatten();
    let benches = targets.filter(|target| target["kind"][0] == "bench");
    Ok(benches
        .filter_map(|target| target["name"].as_str().map(String::from))
        .collect())
}
