//! Unpacks Debian unstable's Godot, its export template and their libraries into a folder. It needs
//! no root and installs nothing.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::command::output;

/// The editor's path in the folder.
pub const EDITOR: &str = "usr/bin/godot";
/// The name of the export template, which lies beside the editor, and of its package.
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
    let apt_folder = tempfile::tempdir_in(folder)?;
    for package in download(apt_folder.path())? {
        let mut dpkg = Command::new("dpkg-deb");
        output(dpkg.arg("--extract").arg(package).arg(folder))?;
    }
    bind_to_own_libraries(folder)
}

/// Downloads the packages and all that they depend on, and returns their files.
fn download(apt_folder: &Path) -> Result<Vec<PathBuf>> {
    let sources = format!("deb {} sid main\n", mirror()?);
    fs::create_dir_all(apt_folder.join("lists/partial"))?;
    fs::create_dir_all(apt_folder.join("archives/partial"))?;
    fs::write(apt_folder.join("status"), "")?;
    fs::write(apt_folder.join("sources.list"), sources)?;

    output(apt_get(apt_folder)?.args(["update", "--error-on=any"]))?;
    output(
        apt_get(apt_folder)?
            .args(["install", "--yes", "--download-only"])
            .args(PACKAGES),
    )?;
    files_named(&apt_folder.join("archives"), ".deb")
}

/// The Debian mirror that the system uses.
fn mirror() -> Result<String> {
    let addresses = output(
        Command::new("apt-get")
            .args(["indextargets", "--no-release-info"])
            .args(["--format", "$(REPO_URI)"]),
    )?;
    let mirror = addresses
        .lines()
        .find(|address| address.trim_end_matches('/').ends_with("/debian"))
        .context(
            "apt's sources name no Debian mirror. Set GODEX_GODOT to the path of a Godot editor",
        )?;
    Ok(mirror.into())
}

/// `apt-get` with its lists and cache in `apt_folder`, so that the system's stay as they are.
fn apt_get(apt_folder: &Path) -> Result<Command> {
    let user = output(Command::new("id").arg("-un"))?;
    let folder = apt_folder.display();
    let options = [
        format!("Dir::Etc::sourcelist={folder}/sources.list"),
        format!("Dir::State::lists={folder}/lists"),
        format!("Dir::State::status={folder}/status"),
        format!("Dir::Cache={folder}"),
        format!("APT::Sandbox::User={}", user.trim()),
        "Dir::Etc::sourceparts=-".into(),
        "APT::Install-Recommends=0".into(),
    ];
    let mut command = Command::new("apt-get");
    for option in options {
        command.arg("-o").arg(option);
    }
    Ok(command)
}

/// Writes the library paths into the executables, because `LD_LIBRARY_PATH` would leak into the
/// editor's children.
fn bind_to_own_libraries(folder: &Path) -> Result<()> {
    let libraries = folder.join(format!("usr/lib/{ARCH}-linux-gnu"));
    let loader = files_named(&libraries, "ld-linux")?
        .pop()
        .context("Debian's packages hold no dynamic loader")?;
    let patchelf = Patchelf {
        program: folder.join("usr/bin/patchelf"),
        loader: &loader,
        libraries: &libraries,
    };

    // A library's own search path would hide the executable's.
    for library in files_named(&libraries, ".so")? {
        let search_path = output(patchelf.command().arg("--print-rpath").arg(&library));
        if search_path.is_ok_and(|path| !path.trim().is_empty()) {
            output(patchelf.command().arg("--remove-rpath").arg(&library))?;
        }
    }

    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    let editor = folder.join(EDITOR);
    for program in [&editor, &editor.with_file_name(TEMPLATE)] {
        output(
            patchelf
                .command()
                .arg("--set-interpreter")
                .args([&loader, program]),
        )?;
        output(
            patchelf
                .command()
                .args(["--force-rpath", "--set-rpath", &search_path])
                .arg(program),
        )?;
    }
    Ok(())
}

/// The unpacked `patchelf`, which itself runs only with the unpacked loader and libraries.
struct Patchelf<'a> {
    program: PathBuf,
    loader: &'a Path,
    libraries: &'a Path,
}

impl Patchelf<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(self.loader);
        command.arg("--library-path").arg(self.libraries);
        command.arg(&self.program);
        command
    }
}

/// The files in `folder` whose names contain `part`. Links are left out.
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
