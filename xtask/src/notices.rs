//! Gathers the licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use godex_testkit::command::output;
use godex_testkit::files::files_under;
use godex_testkit::workspace::cargo;

use crate::cross::TARGETS;
use crate::metadata::{self, CargoPackage};

const INTRODUCTION: &str = "\
# Third-party notices

Godex's library contains the Rust standard library \
(MIT or Apache-2.0, https://github.com/rust-lang/rust) and the
crates below, all unmodified. The source of each is at its address. \
The Windows build also contains parts of the
mingw-w64 runtime (https://www.mingw-w64.org) and LLVM's libunwind \
(Apache-2.0 with LLVM exceptions).
The Mozilla Public License 2.0 is at https://mozilla.org/MPL/2.0/.

| Crate | Licence | Source |
|---|---|---|
";

/// How the names of licence files start.
const LICENCE_FILES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

/// The text of `THIRD_PARTY_NOTICES.md`: a table of the crates, then each distinct licence once.
pub fn text() -> Result<String> {
    let mut notices = String::from(INTRODUCTION);
    let mut crates_by_licence = BTreeMap::<String, BTreeSet<String>>::new();
    for package in linked_packages()? {
        writeln!(
            notices,
            "| {} | {} | {} |",
            name_and_version(&package),
            package.license.as_deref().unwrap_or_default(),
            package.repository.as_deref().unwrap_or_default()
        )?;
        for licence in licence_texts(&package)? {
            let crates = crates_by_licence.entry(licence).or_default();
            crates.insert(package.name.clone());
        }
    }
    for (licence, crates) in crates_by_licence {
        let heading = Vec::from_iter(crates).join(", ");
        writeln!(notices, "\n## {heading}\n\n````\n{licence}\n````")?;
    }
    Ok(notices)
}

/// The packages from a registry that are in the library on any platform.
fn linked_packages() -> Result<Vec<CargoPackage>> {
    let mut command = cargo();
    command
        .args(["tree", "--package=godex-editor"])
        .args(["--edges=normal,no-proc-macro", "--prefix=none"]);
    for target in TARGETS {
        command.args(["--target", target]);
    }
    // The line of one of Godex's own crates goes on with its path, so it matches no package.
    let tree = output(&mut command)?;
    let lines: BTreeSet<&str> = tree.lines().collect();
    let mut packages = metadata::all_packages()?;
    packages.retain(|package| lines.contains(name_and_version(package).as_str()));
    Ok(packages)
}

/// Names a package as `cargo tree` does.
fn name_and_version(package: &CargoPackage) -> String {
    format!("{} v{}", package.name, package.version)
}

fn licence_texts(package: &CargoPackage) -> Result<Vec<String>> {
    let manifest = &package.manifest_path;
    let folder = manifest.parent().context("A crate has no folder")?;
    let mut texts = Vec::new();
    for name in files_under(folder)? {
        if is_licence_file(&name) {
            let bytes = fs::read(folder.join(name))?;
            let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
            texts.push(text.trim().to_owned());
        }
    }
    Ok(texts)
}

fn is_licence_file(name: &str) -> bool {
    let name = name.to_uppercase();
    LICENCE_FILES.iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linked_crates_are_listed_with_their_licences() {
        let notices = text().unwrap();
        for part in [
            "| godot v",
            "| MPL-2.0 |",
            "| tokio v",
            "| windows-sys v",
            "Permission is hereby granted",
        ] {
            assert!(notices.contains(part), "{part} is missing");
        }
    }

    #[test]
    fn crates_for_tests_and_macros_and_godex_itself_are_not_listed() {
        let notices = text().unwrap();
        for row in ["| proptest v", "| syn v", "| godex v"] {
            assert!(!notices.contains(row), "{row} is listed");
        }
    }
}
