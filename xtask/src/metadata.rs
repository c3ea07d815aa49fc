//! What `cargo metadata` says about packages.

use std::path::PathBuf;

use anyhow::Result;
use godex_testkit::command::output;
use godex_testkit::workspace::cargo;
use serde::Deserialize;

#[derive(Deserialize)]
struct CargoMetadata {
    packages: Vec<CargoPackage>,
}

#[derive(Deserialize)]
pub struct CargoPackage {
    pub name: String,
    pub version: String,
    pub license: Option<String>,
    pub repository: Option<String>,
    pub manifest_path: PathBuf,
    pub targets: Vec<CargoTarget>,
}

/// A library, program, test or benchmark.
#[derive(Deserialize)]
pub struct CargoTarget {
    pub name: String,
    pub kind: Vec<String>,
}

/// The workspace's own packages.
pub fn own_packages() -> Result<Vec<CargoPackage>> {
    packages(&["--no-deps"])
}

/// The workspace's packages and all that they depend on.
pub fn all_packages() -> Result<Vec<CargoPackage>> {
    packages(&[])
}

fn packages(flags: &[&str]) -> Result<Vec<CargoPackage>> {
    let json = output(cargo().args(["metadata", "--format-version=1"]).args(flags))?;
    let metadata: CargoMetadata = serde_json::from_str(&json)?;
    Ok(metadata.packages)
}
