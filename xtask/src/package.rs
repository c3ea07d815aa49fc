//! Builds the zip that users install.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use godex_testkit::addon::{Addon, Library, checkout};
use godex_testkit::tools::{run, variable};

use crate::cross::{LINUX, MACOS, Toolchain, WINDOWS};
use crate::{notices, step};

const LARGEST_ARCHITECTURE_BYTES: u64 = 10_000_000;

/// The folder in `bin/`, cargo-zigbuild's target, the library's name, and how many architectures it holds.
const PLATFORMS: [(&str, &str, &str, u64); 4] = [
    (
        "linux-x86_64",
        "x86_64-unknown-linux-gnu.2.28",
        "libgodex_editor.so",
        1,
    ),
    ("windows-x86_64", WINDOWS, "godex_editor.dll", 1),
    (
        "macos",
        "universal2-apple-darwin",
        "libgodex_editor.dylib",
        2,
    ),
    (
        "linux-arm64",
        "aarch64-unknown-linux-gnu.2.28",
        "libgodex_editor.so",
        1,
    ),
];

/// The zip that `GODEX_ZIP` names, or else a new one for this platform.
pub fn given_or_new() -> Result<PathBuf> {
    variable("GODEX_ZIP").map_or_else(for_this_platform, |zip| Ok(std::path::absolute(zip)?))
}

pub fn for_this_platform() -> Result<PathBuf> {
    step("Building the library for this platform. The first build takes several minutes");
    write_zip(&[Library::build("release")?])
}

pub fn for_all_platforms() -> Result<PathBuf> {
    let toolchain = Toolchain::with_targets(&[&LINUX[..], &MACOS, &[WINDOWS]].concat())?;
    let mut libraries = Vec::new();
    for (platform, target, name, architectures) in PLATFORMS {
        step(&format!("Building the library for {platform}"));
        run(toolchain
            .cargo("zigbuild", target)?
            .args(["--release", "--package", "godex-editor"]))?;
        let file = Toolchain::target_folder()
            .join(target.trim_end_matches(".2.28"))
            .join("release")
            .join(name);
        let bytes = fs::metadata(&file)?.len() / architectures;
        eprintln!("{platform}: {:.1} MB an architecture", megabytes(bytes));
        ensure!(
            bytes <= LARGEST_ARCHITECTURE_BYTES,
            "The library for {platform} is over the limit of 10 MB"
        );
        libraries.push(Library {
            platform: platform.into(),
            file,
        });
    }
    write_zip(&libraries)
}

fn write_zip(libraries: &[Library]) -> Result<PathBuf> {
    let mut addon = Addon::assemble(libraries)?;
    addon.add("THIRD_PARTY_NOTICES.md", notices::text()?.into_bytes());
    let zip = checkout()
        .join("target")
        .join("dist")
        .join(format!("godex-cli-{}.zip", env!("CARGO_PKG_VERSION")));
    addon.write_zip(&zip)?;
    eprintln!(
        "Wrote {} ({:.1} MB)",
        zip.display(),
        megabytes(fs::metadata(&zip)?.len())
    );
    Ok(zip)
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
