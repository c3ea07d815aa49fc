//! Gathers the licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use godex_testkit::addon::{cargo, files_under};
use godex_testkit::tools::output;
use serde_json::Value;

use crate::cross::{LINUX, MACOS, WINDOWS};

const INTRODUCTION: &str = "\
# Third-party notices

Godex's library contains the Rust standard library (MIT or Apache-2.0, https://github.com/rust-lang/rust) and the
crates below, all unmodified. The source of each is at its address. The Windows build also contains parts of the
mingw-w64 runtime (https://www.mingw-w64.org) and LLVM's libunwind (Apache-2.0 with LLVM exceptions).
The Mozilla Public License 2.0 is at https://mozilla.org/MPL/2.0/.

| Crate | Licence | Source |
|---|---|---|
";

pub fn text() -> Result<String> {
    let linked = linked_crates()?;
    let metadata: Value =
        serde_json::from_str(&output(cargo().args(["metadata", "--format-version=1"]))?)?;
    let mut notices = String::from(INTRODUCTION);
    let mut crates_by_licence = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if linked.lines().any(|line| line == name) {
            writeln!(
                notices,
                "| {name} | {} | {} |",
                field("license"),
                field("repository")
            )?;
            for licence in licence_texts(
                Path::new(field("manifest_path"))
                    .parent()
                    .context("A crate has no folder")?,
            )? {
                crates_by_licence
                    .entry(licence)
                    .or_default()
                    .insert(field("name").into());
            }
        }
    }
    for (licence, crates) in crates_by_licence {
        writeln!(
            notices,
            "\n## {}\n\n````\n{licence}\n````",
            Vec::from_iter(crates).join(", ")
        )?;
    }
    Ok(notices)
}

/// A line of `name vVERSION` for each crate from a registry. Our own have their path after that.
fn linked_crates() -> Result<String> {
    let targets = LINUX
        .into_iter()
        .chain(MACOS)
        .chain([WINDOWS])
        .flat_map(|target| ["--target", target]);
    output(
        cargo()
            .args([
                "tree",
                "--package=godex-editor",
                "--edges=normal,no-proc-macro",
                "--prefix=none",
            ])
            .args(targets),
    )
}

fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let is_licence = |name: &String| {
        let name = name.to_uppercase();
        ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let read = |name| {
        Ok(String::from_utf8_lossy(&fs::read(folder.join(name))?)
            .replace("\r\n", "\n")
            .trim()
            .into())
    };
    files_under(folder)?
        .into_iter()
        .filter(is_licence)
        .map(read)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn linked_crates_are_listed_and_others_are_not() {
        let notices = super::text().unwrap();
        for linked in [
            "| godot v",
            "| MPL-2.0 |",
            "| tokio v",
            "| windows-sys v",
            "Permission is hereby granted",
        ] {
            assert!(notices.contains(linked), "{linked} is missing");
        }
        for other in ["| proptest v", "| syn v", "| godex v"] {
            assert!(!notices.contains(other), "{other} is listed");
        }
    }
}
