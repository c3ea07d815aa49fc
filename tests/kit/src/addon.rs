//! Assembles the addon as users get it, zips it and puts it in a project.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use crate::command::{output, variable};
use crate::files::{create_file, files_under, with_forward_slashes, write_file};
use crate::workspace::{cargo, checkout};

/// Where the addon lives, in a project and in the zip.
pub const FOLDER: &str = "addons/godex-cli";

/// The addon's files, by their paths in a project.
#[derive(Clone, Default)]
pub struct Addon {
    pub files: BTreeMap<String, Vec<u8>>,
}

/// A built library.
pub struct Library {
    /// The folder of `bin/` in which `godex.gdextension` expects it.
    pub platform: String,
    pub file: PathBuf,
}

impl Addon {
    /// The zip that `GODEX_ZIP` names, or else a fresh debug build. It is loaded only once.
    pub fn under_test() -> Result<&'static Self> {
        static ADDON: LazyLock<Result<Addon>> = LazyLock::new(|| match variable("GODEX_ZIP") {
            Some(zip) => Addon::read_zip(Path::new(&zip)),
            None => Addon::assemble(&[Library::build("dev")?]),
        });
        ADDON.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Gathers the addon from the checkout and from these libraries.
    pub fn assemble(libraries: &[Library]) -> Result<Self> {
        let mut addon = Self::default();
        addon.add_folder(FOLDER, "")?;
        addon.add_folder("context", "context/")?;
        // An upgrade compares with this second copy to find the files that the user edited.
        addon.add_folder("context", "bin/context/")?;
        // The README links to the manual, whose pictures Godot must not import.
        addon.add("docs/.gdignore", Vec::new());
        addon.add_folder("docs", "docs/")?;
        for name in ["LICENSE", "README.md"] {
            let file = checkout().join(name);
            if file.exists() {
                addon.add(name, fs::read(file)?);
            }
        }
        for Library { platform, file } in libraries {
            let name = file.file_name().context("A library has no file name")?;
            let path = format!("bin/{platform}/{}", name.display());
            addon.add(&path, fs::read(file)?);
        }
        Ok(addon)
    }

    /// Adds a file, or replaces one.
    pub fn add(&mut self, path_in_addon: &str, content: Vec<u8>) {
        let path = format!("{FOLDER}/{path_in_addon}");
        self.files.insert(path, content);
    }

    fn add_folder(&mut self, folder_in_checkout: &str, prefix_in_addon: &str) -> Result<()> {
        let folder = checkout().join(folder_in_checkout);
        for name in files_under(&folder)? {
            let content = fs::read(folder.join(&name))?;
            self.add(&format!("{prefix_in_addon}{name}"), content);
        }
        Ok(())
    }

    pub fn read_zip(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("Cannot open {}", path.display()))?;
        let mut zip = ZipArchive::new(file)?;
        let mut addon = Self::default();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            let name = entry
                .enclosed_name()
                .context("The zip holds a path that leaves its folder")?;
            if entry.is_file() {
                let mut content = Vec::new();
                entry.read_to_end(&mut content)?;
                addon.files.insert(with_forward_slashes(&name), content);
            }
        }
        Ok(addon)
    }

    /// Writes the zip. It has no real dates, so the same files always give the same bytes.
    pub fn write_zip(&self, path: &Path) -> Result<()> {
        let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
        let mut zip = ZipWriter::new(create_file(path)?);
        for (name, content) in &self.files {
            zip.start_file(name, options)?;
            zip.write_all(content)?;
        }
        zip.finish()?;
        Ok(())
    }

    /// Writes the files into a project, as unzipping there would.
    pub fn install(&self, project: &Path) -> Result<()> {
        for (name, content) in &self.files {
            write_file(&project.join(name), content)?;
        }
        Ok(())
    }
}

/// The message in which Cargo says what it has built.
#[derive(Deserialize)]
struct Artifact {
    filenames: Vec<PathBuf>,
}

impl Library {
    /// Builds the library for this machine, with the Cargo profile `dev` or `release`.
    pub fn build(profile: &str) -> Result<Self> {
        let messages = output(
            cargo()
                .args(["build", "--package", "godex-editor", "--profile", profile])
                .arg("--message-format=json-render-diagnostics")
                .stderr(Stdio::inherit()),
        )?;
        let name = format!("{DLL_PREFIX}godex_editor{DLL_SUFFIX}");
        let file = messages
            .lines()
            .filter_map(|line| serde_json::from_str::<Artifact>(line).ok())
            .flat_map(|artifact| artifact.filenames)
            .find(|file| file.ends_with(&name))
            .context("Cargo built no library")?;
        Ok(Self {
            platform: this_platform(),
            file,
        })
    }
}

fn this_platform() -> String {
    // On macOS one library holds both architectures.
    if OS == "macos" {
        return OS.into();
    }
    format!("{OS}-{}", ARCH.replace("aarch64", "arm64"))
}
