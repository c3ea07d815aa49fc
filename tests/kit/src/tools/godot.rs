//! Gets the Godot editor.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use zip::ZipArchive;

use super::cache::{cached, is_cached};
use super::debian;
use crate::command::{output, run, variable};

const DEFAULT_VERSION: &str = "4.6.3";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
/// Where Debian's build is in the cache.
const DEBIAN_FOLDER: &str = "debian-godot";

/// The editor that `GODEX_GODOT` names, or else the official release, or else Debian's build.
pub fn godot() -> Result<PathBuf> {
    if let Some(path) = variable("GODEX_GODOT") {
        return which::which(&path)
            .with_context(|| format!("GODEX_GODOT is {path}, which is not a program"));
    }
    let version = variable("GODEX_GODOT_VERSION");
    let version = version.as_deref();
    match variable("GODEX_GODOT_SOURCE").as_deref() {
        Some("debian") => from_debian(version),
        Some(mirror) => from_releases(mirror, version),
        None => from_any_source(version),
    }
}

/// The Linux export template that came with the editor. Only Debian's build has one, as the
/// official templates are a gigabyte.
pub fn export_template() -> Result<Option<PathBuf>> {
    let template = godot()?.with_file_name(debian::TEMPLATE);
    if !template.exists() {
        return Ok(None);
    }
    Ok(Some(template))
}

fn from_any_source(version: Option<&str>) -> Result<PathBuf> {
    if version.is_none() && is_cached(DEBIAN_FOLDER)? {
        return from_debian(None);
    }
    let error = match from_releases(RELEASES, version) {
        Ok(editor) => return Ok(editor),
        Err(error) => error,
    };
    if !Path::new("/etc/debian_version").exists() {
        return Err(error.context("Set GODEX_GODOT to the path of a Godot editor, 4.6 or later"));
    }
    eprintln!("{error:#}\nTaking Debian's build of Godot instead.");
    from_debian(version)
}

/// Gets Debian's build. Debian has only one, so this fails if `version` names another.
fn from_debian(version: Option<&str>) -> Result<PathBuf> {
    let editor = cached(DEBIAN_FOLDER, debian::unpack_godot)?.join(debian::EDITOR);
    if let Some(version) = version {
        let found = output(Command::new(&editor).arg("--version"))?;
        ensure!(
            found.starts_with(&format!("{version}.")),
            "Debian has Godot {}, not {version}",
            found.trim()
        );
    }
    Ok(editor)
}

fn from_releases(releases: &str, version: Option<&str>) -> Result<PathBuf> {
    let version = version.unwrap_or(DEFAULT_VERSION);
    let platform = match (OS, ARCH) {
        ("linux", "x86_64") => "linux.x86_64",
        ("linux", "aarch64") => "linux.arm64",
        ("windows", _) => "win64.exe",
        ("macos", _) => "macos.universal",
        _ => bail!("Godot has no official build for {OS} on {ARCH}"),
    };
    let release = format!("{releases}/{version}-stable");
    let build = format!("Godot_v{version}-stable_{platform}");
    let folder = cached(&format!("godot-{version}"), |folder| {
        unpack(&release, &format!("{build}.zip"), folder)
    })?;
    if OS == "macos" {
        return Ok(folder.join("Godot.app/Contents/MacOS/Godot"));
    }
    Ok(folder.join(build))
}

/// Downloads the release's archive `name`, checks it and unpacks it.
fn unpack(release: &str, name: &str, folder: &Path) -> Result<()> {
    let sums = fs::read_to_string(download(release, "SHA512-SUMS.txt", folder)?)?;
    let archive = download(release, name, folder)?;
    let sum = format!("{:x}", Sha512::digest(fs::read(&archive)?));
    ensure!(
        sums.lines().any(|line| line.starts_with(&sum)),
        "{name} does not match its published checksum"
    );
    ZipArchive::new(File::open(&archive)?)?.extract(folder)?;
    fs::remove_file(archive)?;
    Ok(())
}

fn download(release: &str, name: &str, folder: &Path) -> Result<PathBuf> {
    let path = folder.join(name);
    run(Command::new("curl")
        .args(["--fail", "--location", "--progress-bar"])
        .args(["--connect-timeout", "15", "--output"])
        .arg(&path)
        .arg(format!("{release}/{name}")))?;
    Ok(path)
}

#[cfg(all(test, unix))]
mod tests {
    use tempfile::{TempDir, tempdir};

    use super::*;
    use crate::addon::Addon;

    /// A release whose archive holds the file `Godot`.
    fn release() -> TempDir {
        let release = tempdir().unwrap();
        let mut archive = Addon::default();
        archive.files.insert("Godot".into(), "editor".into());
        archive
            .write_zip(&release.path().join("Godot.zip"))
            .unwrap();
        release
    }

    fn unpack_with_sum_of(content: &[u8], release: &Path, folder: &Path) -> Result<()> {
        let sums = format!("{:x}  Godot.zip\n", Sha512::digest(content));
        fs::write(release.join("SHA512-SUMS.txt"), sums).unwrap();
        let address = format!("file://{}", release.display());
        unpack(&address, "Godot.zip", folder)
    }

    #[test]
    fn a_download_that_matches_its_checksum_is_unpacked() {
        let release = release();
        let folder = tempdir().unwrap();
        let archive = fs::read(release.path().join("Godot.zip")).unwrap();
        unpack_with_sum_of(&archive, release.path(), folder.path()).unwrap();
        let editor = fs::read_to_string(folder.path().join("Godot")).unwrap();
        assert_eq!(editor, "editor");
    }

    #[test]
    fn a_download_with_another_checksum_is_not_unpacked() {
        let release = release();
        let folder = tempdir().unwrap();
        let error = unpack_with_sum_of(b"other", release.path(), folder.path()).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{error}");
        assert!(!folder.path().join("Godot").exists());
    }
}
