//! Builds the zip that users install.

use std::fs;
use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use godex_testkit::addon::{Addon, Library};
use godex_testkit::command::{run, variable};
use godex_testkit::workspace::checkout;

use crate::announce::announce;
use crate::cross::{LINUX_ARM64, LINUX_X86_64, TARGETS, Toolchain, WINDOWS};
use crate::notices;

const MAX_BYTES_PER_ARCHITECTURE: u64 = 10_000_000;
/// The oldest glibc that the Linux libraries load with.
const OLDEST_GLIBC: &str = "2.28";

/// One of the libraries in the zip.
struct ShippedPlatform {
    /// Its folder in `bin/`.
    name: &'static str,
    /// cargo-zigbuild's name for it.
    target: &'static str,
    library_name: &'static str,
    /// How many architectures the library holds.
    architectures: u64,
}

const PLATFORMS: [ShippedPlatform; 4] = [
    ShippedPlatform {
        name: "linux-x86_64",
        target: LINUX_X86_64,
        library_name: "libgodex_editor.so",
        architectures: 1,
    },
    ShippedPlatform {
        name: "windows-x86_64",
        target: WINDOWS,
        library_name: "godex_editor.dll",
        architectures: 1,
    },
    ShippedPlatform {
        name: "macos",
        target: "universal2-apple-darwin",
        library_name: "libgodex_editor.dylib",
        architectures: 2,
    },
    ShippedPlatform {
        name: "linux-arm64",
        target: LINUX_ARM64,
        library_name: "libgodex_editor.so",
        architectures: 1,
    },
];

/// The zip that `GODEX_ZIP` names, or else a new one for this platform.
pub fn given_or_new() -> Result<PathBuf> {
    match variable("GODEX_ZIP") {
        Some(zip) => Ok(path::absolute(zip)?),
        None => for_this_platform(),
    }
}

/// Writes a zip with this platform's library alone, and returns its path.
pub fn for_this_platform() -> Result<PathBuf> {
    announce("Building the library for this platform. The first build takes several minutes");
    write_zip(&[Library::build("release")?])
}

/// Writes the zip for a release, with the library of every platform.
pub fn for_all_platforms() -> Result<()> {
    let toolchain = Toolchain::with_targets(&TARGETS)?;
    let mut libraries = Vec::new();
    for platform in &PLATFORMS {
        libraries.push(build_library(platform, &toolchain)?);
    }
    write_zip(&libraries)?;
    Ok(())
}

/// Builds one platform's library, and fails if it is too large.
fn build_library(platform: &ShippedPlatform, toolchain: &Toolchain) -> Result<Library> {
    let name = platform.name;
    announce(&format!("Building the library for {name}"));
    let mut target = platform.target.to_owned();
    if name.starts_with("linux") {
        target += &format!(".{OLDEST_GLIBC}");
    }
    let mut command = toolchain.cargo("zigbuild", &target)?;
    run(command.args(["--release", "--package", "godex-editor"]))?;

    let file = Toolchain::target_folder()
        .join(platform.target)
        .join("release")
        .join(platform.library_name);
    let bytes = fs::metadata(&file)?.len() / platform.architectures;
    eprintln!("{name}: {:.1} MB an architecture", megabytes(bytes));
    ensure!(
        bytes <= MAX_BYTES_PER_ARCHITECTURE,
        "The library for {name} is over the limit of {} MB",
        megabytes(MAX_BYTES_PER_ARCHITECTURE)
    );
    Ok(Library {
        platform: name.into(),
        file,
    })
}

fn write_zip(libraries: &[Library]) -> Result<PathBuf> {
    let mut addon = Addon::assemble(libraries)?;
    addon.add("THIRD_PARTY_NOTICES.md", notices::text()?.into_bytes());
    let name = format!("godex-cli-{}.zip", env!("CARGO_PKG_VERSION"));
    let zip = checkout().join("target").join("dist").join(name);
    addon.write_zip(&zip)?;
    let size = megabytes(fs::metadata(&zip)?.len());
    eprintln!("Wrote {} ({size:.1} MB)", zip.display());
    Ok(zip)
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
