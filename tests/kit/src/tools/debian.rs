//! Unpacks Debian unstable's Godot, its export template and their libraries into a folder. It needs no root and installs nothing.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::output;

pub const EDITOR: &str = "usr/bin/godot";
pub const TEMPLATE: &str = "godot-template-release";
const PACKAGES: [&str; 7] = [
    "godot",
    TEMPLATE,
    "libgl1",
    "libglx-mesa0",
    "libgl1-mesa-dri",
    "libegl1",
    "patchelf",
];

pub fn unpack_godot(folder: &Path) -> Result<()> {
    let apt = tempfile::tempdir_in(folder)?;
    for package in download(apt.path())? {
        output(
            Command::new("dpkg-deb")
                .arg("--extract")
                .arg(package)
                .arg(folder),
        )?;
    }
    bind_to_own_libraries(folder)
}

/// Runs apt with lists and a cache of its own, so that the system's stay as they are.
fn download(apt: &Path) -> Result<Vec<PathBuf>> {
    let sources = output(Command::new("apt-get").args([
        "indextargets",
        "--no-release-info",
        "--format",
        "$(REPO_URI)",
    ]))?;
    let mirror = sources
        .lines()
        .find(|address| address.trim_end_matches('/').ends_with("/debian"))
        .context(
            "apt's sources name no Debian mirror. Set GODEX_GODOT to the path of a Godot editor",
        )?;
    fs::create_dir_all(apt.join("lists/partial"))?;
    fs::create_dir_all(apt.join("archives/partial"))?;
    fs::write(apt.join("status"), "")?;
    fs::write(apt.join("sources.list"), format!("deb {mirror} sid main\n"))?;
    let user = output(Command::new("id").arg("-un"))?;
    let options = [
        format!("Dir::Etc::sourcelist={}/sources.list", apt.display()),
        format!("Dir::State::lists={}/lists", apt.display()),
        format!("Dir::State::status={}/status", apt.display()),
        format!("Dir::Cache={}", apt.display()),
        format!("APT::Sandbox::User={}", user.trim()),
        "Dir::Etc::sourceparts=-".into(),
        "APT::Install-Recommends=0".into(),
    ];
    let apt_get = || {
        let mut command = Command::new("apt-get");
        command.args(options.iter().flat_map(|option| ["-o", option]));
        command
    };
    output(apt_get().args(["update", "--error-on=any"]))?;
    output(
        apt_get()
            .args(["install", "--yes", "--download-only"])
            .args(PACKAGES),
    )?;
    files_named(&apt.join("archives"), ".deb")
}

/// Writes the library paths into the executable, because `LD_LIBRARY_PATH` would leak into the editor's children.
fn bind_to_own_libraries(folder: &Path) -> Result<()> {
    let libraries = folder.join(format!("usr/lib/{ARCH}-linux-gnu"));
    let loader = files_named(&libraries, "ld-linux")?
        .pop()
        .context("Debian's packages hold no dynamic loader")?;
    let patchelf = || {
        let mut command = Command::new(&loader);
        command
            .arg("--library-path")
            .arg(&libraries)
            .arg(folder.join("usr/bin/patchelf"));
        command
    };
    // A library's own search path would hide the executable's.
    for library in files_named(&libraries, ".so")? {
        if output(patchelf().arg("--print-rpath").arg(&library))
            .is_ok_and(|path| !path.trim().is_empty())
        {
            output(patchelf().arg("--remove-rpath").arg(&library))?;
        }
    }
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    for program in [
        folder.join(EDITOR),
        folder.join(EDITOR).with_file_name(TEMPLATE),
    ] {
        output(
            patchelf()
                .arg("--set-interpreter")
                .arg(&loader)
                .arg(&program),
        )?;
        output(
            patchelf()
                .args(["--force-rpath", "--set-rpath", &search_path])
                .arg(&program),
        )?;
    }
    Ok(())
}

fn files_named(folder: &Path, part: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() && entry.file_name().to_string_lossy().contains(part) {
            files.push(entry.path());
        }
    }
    Ok(files)
}
