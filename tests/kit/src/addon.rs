//! Assembles the addon as users get it, zips it and puts it in a project.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::tools::{output, variable};

/// Where the addon lives, in a project and in the zip.
pub const FOLDER: &str = "addons/godex-cli";

/// Files by their paths in a project.
#[derive(Clone, Default)]
pub struct Addon {
    pub files: BTreeMap<String, Vec<u8>>,
}

/// A built library, and the folder of `bin/` in which `godex.gdextension` expects it.
pub struct Library {
    pub platform: String,
    pub file: PathBuf,
}

impl Addon {
    /// The zip that `GODEX_ZIP` names, or else a fresh debug build.
    pub fn under_test() -> Result<&'static Self> {
        static ADDON: LazyLock<Result<Addon>> = LazyLock::new(|| match variable("GODEX_ZIP") {
            Some(zip) => Addon::read_zip(Path::new(&zip)),
            None => Addon::assemble(&[Library::build("dev")?]),
        });
        ADDON.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    pub fn assemble(libraries: &[Library]) -> Result<Self> {
        let mut addon = Self::default();
        let context = checkout().join("context");
        let (own, docs) = (checkout().join(FOLDER), checkout().join("docs"));
        // The README links to the manual, whose pictures Godot must not import.
        addon.add("docs/.gdignore", Vec::new());
        for (source, folder) in [
            (&own, ""),
            (&context, "context/"),
            (&context, "bin/context/"),
            (&docs, "docs/"),
        ] {
            for name in files_under(source)? {
                addon.add(&format!("{folder}{name}"), fs::read(source.join(&name))?);
            }
        }
        for name in ["LICENSE", "README.md"]
            .into_iter()
            .filter(|name| checkout().join(name).exists())
        {
            addon.add(name, fs::read(checkout().join(name))?);
        }
        for Library { platform, file } in libraries {
            let name = file
                .file_name()
                .context("A library has no file name")?
                .display();
            addon.add(&format!("bin/{platform}/{name}"), fs::read(file)?);
        }
        Ok(addon)
    }

    pub fn add(&mut self, path_in_addon: &str, content: Vec<u8>) {
        self.files
            .insert(format!("{FOLDER}/{path_in_addon}"), content);
    }

    pub fn read_zip(path: &Path) -> Result<Self> {
        let mut zip = zip::ZipArchive::new(
            File::open(path).with_context(|| format!("Cannot open {}", path.display()))?,
        )?;
        let mut addon = Self::default();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            let name = entry
                .enclosed_name()
                .context("The zip holds a path that leaves its folder")?;
            if entry.is_file() {
                entry.read_to_end(addon.files.entry(slashed(&name)).or_default())?;
            }
        }
        Ok(addon)
    }

    /// The same files always give the same bytes.
    pub fn write_zip(&self, path: &Path) -> Result<()> {
        let mut zip = zip::ZipWriter::new(create(path)?);
        for (name, content) in &self.files {
            zip.start_file(
                name,
                SimpleFileOptions::default().last_modified_time(zip::DateTime::default()),
            )?;
            zip.write_all(content)?;
        }
        zip.finish()?;
        Ok(())
    }

    /// Does what unzipping into the project does.
    pub fn install(&self, project: &Path) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|(name, content)| Ok(create(&project.join(name))?.write_all(content)?))
    }
}

impl Library {
    /// Builds for this machine, with the Cargo profile `dev` or `release`.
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
            .filter_map(|line| {
                serde_json::from_str::<Value>(line).ok()?["filenames"]
                    .as_array()
                    .cloned()
            })
            .flatten()
            .filter_map(|file| file.as_str().map(PathBuf::from))
            .find(|file| file.ends_with(&name))
            .context("Cargo built no library")?;
        let platform = if OS == "macos" {
            OS.into()
        } else {
            format!("{OS}-{}", ARCH.replace("aarch64", "arm64"))
        };
        Ok(Self { platform, file })
    }
}

/// The root of Godex's source.
pub fn checkout() -> &'static Path {
    let kit = Path::new(env!("CARGO_MANIFEST_DIR"));
    kit.ancestors().nth(2).unwrap_or(kit)
}

/// The Cargo that is running us, in the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(variable("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(checkout());
    command
}

/// Relative paths with forward slashes, leaving out what Git and Godot keep for themselves.
pub fn files_under(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    for entry in
        entries.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".godot")
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            names.push(slashed(entry.path().strip_prefix(folder)?));
        }
    }
    Ok(names)
}

fn slashed(path: &Path) -> String {
    path.iter()
        .map(|part| part.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

/// Makes a new file, and its folders. Overwriting a library in place would crash an editor that has it loaded.
pub fn create(path: &Path) -> Result<File> {
    let create = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        if path.exists() {
            fs::remove_file(path)?;
        }
        File::create(path)
    };
    create().with_context(|| format!("Cannot write {}", path.display()))
}
