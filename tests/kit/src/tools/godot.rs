//! Gets the Godot editor.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use super::{cache, cached, debian, is_finished, output, run, variable};

const VERSION: &str = "4.6.3";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
const DEBIAN: &str = "debian-godot";

/// The editor that `GODEX_GODOT` names, or else the official release, or else Debian's build.
pub fn godot() -> Result<PathBuf> {
    if let Some(path) = variable("GODEX_GODOT") {
        return which::which(&path)
            .with_context(|| format!("GODEX_GODOT is {path}, which is not a program"));
    }
    let pinned = variable("GODEX_GODOT_VERSION");
    let source = variable("GODEX_GODOT_SOURCE");
    let version = pinned.as_deref().unwrap_or(VERSION);
    match source.as_deref() {
        Some("debian") => from_debian(pinned.as_deref()),
        Some(releases) => official(releases, version),
        None if pinned.is_none() && is_finished(&cache()?.join(DEBIAN)) => from_debian(None),
        None => official(RELEASES, version).or_else(|error| {
            if !Path::new("/etc/debian_version").exists() {
                return Err(
                    error.context("Set GODEX_GODOT to the path of a Godot editor, 4.6 or later")
                );
            }
            eprintln!("{error:#}\nTaking Debian's build of Godot instead.");
            from_debian(pinned.as_deref())
        }),
    }
}

/// The Linux export template that came with the editor. Only Debian's has one: the official ones are a gigabyte.
pub fn export_template() -> Result<Option<PathBuf>> {
    Ok(Some(godot()?.with_file_name(debian::TEMPLATE)).filter(|template| template.exists()))
}

fn from_debian(pinned: Option<&str>) -> Result<PathBuf> {
    let editor = cached(DEBIAN, debian::unpack_godot)?.join(debian::EDITOR);
    if let Some(pinned) = pinned {
        let found = output(Command::new(&editor).arg("--version"))?;
        ensure!(
            found.starts_with(&format!("{pinned}.")),
            "Debian has Godot {}, not {pinned}",
            found.trim()
        );
    }
    Ok(editor)
}

fn official(releases: &str, version: &str) -> Result<PathBuf> {
    let stem = format!("Godot_v{version}-stable");
    let (build, editor) = match (OS, ARCH) {
        ("linux", "x86_64") => ("linux.x86_64", format!("{stem}_linux.x86_64")),
        ("linux", "aarch64") => ("linux.arm64", format!("{stem}_linux.arm64")),
        ("windows", _) => ("win64.exe", format!("{stem}_win64.exe")),
        ("macos", _) => ("macos.universal", "Godot.app/Contents/MacOS/Godot".into()),
        _ => bail!("Godot has no official build for {OS} on {ARCH}"),
    };
    let release = format!("{releases}/{version}-stable");
    let folder = cached(&format!("godot-{version}"), |folder| {
        unpack(&release, &format!("{stem}_{build}.zip"), folder)
    })?;
    Ok(folder.join(editor))
}

fn unpack(release: &str, name: &str, folder: &Path) -> Result<()> {
    let download = |name: &str| {
        let path = folder.join(name);
        run(Command::new("curl")
            .args([
                "--fail",
                "--location",
                "--progress-bar",
                "--connect-timeout",
                "15",
                "--output",
            ])
            .arg(&path)
            .arg(format!("{release}/{name}")))
        .map(|()| path)
    };
    let sums = fs::read_to_string(download("SHA512-SUMS.txt")?)?;
    let archive = download(name)?;
    let sum = format!("{:x}", Sha512::digest(fs::read(&archive)?));
    ensure!(
        sums.lines().any(|line| line.starts_with(&sum)),
        "{name} does not match its published checksum"
    );
    zip::ZipArchive::new(File::open(&archive)?)?.extract(folder)?;
    Ok(fs::remove_file(archive)?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::addon::Addon;

    #[test]
    fn a_download_is_unpacked_only_if_it_matches_its_checksum() {
        let (release, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let archive = release.path().join("Godot.zip");
        Addon {
            files: [("Godot".into(), "editor".into())].into(),
        }
        .write_zip(&archive)
        .unwrap();
        let unpack_with_sum_of = |content: &[u8]| {
            let sums = format!("{:x}  Godot.zip\n", Sha512::digest(content));
            fs::write(release.path().join("SHA512-SUMS.txt"), sums).unwrap();
            unpack(
                &format!("file://{}", release.path().display()),
                "Godot.zip",
                folder.path(),
            )
        };
        assert!(
            unpack_with_sum_of(b"other")
                .unwrap_err()
                .to_string()
                .contains("checksum")
        );
        assert!(!folder.path().join("Godot").exists());
        unpack_with_sum_of(&fs::read(&archive).unwrap()).unwrap();
        assert_eq!(
            fs::read_to_string(folder.path().join("Godot")).unwrap(),
            "editor"
        );
    }
}
