//! Temporary files for Codex to read. They go with their owner, even if the editor is killed.

use std::fs::{DirBuilder, File};
use std::io::{self, Read};
#[cfg(unix)]
use std::os::unix::fs::DirBuilderExt;
#[cfg(windows)]
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
#[cfg(unix)]
use std::process::Stdio;

use tempfile::TempDir;
#[cfg(unix)]
use tokio::process::{Child, Command};

use super::error::Error;
use super::locate::Program;

#[cfg(windows)]
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;

/// A folder of temporary files, which is removed when this is dropped.
pub struct Scratch {
    files: Vec<ScratchFile>,
    folder: TempDir,
    #[cfg(unix)]
    _sweeper: Child,
}

struct ScratchFile {
    path: PathBuf,
    /// Open for as long as the file is needed, as Windows deletes it when the handle closes.
    _handle: File,
}

impl Scratch {
    /// Makes an empty folder that `program` can read.
    pub fn new(program: &Program) -> Result<Self, Error> {
        Self::create_in(&program.temporary_folder()).map_err(file_error)
    }

    fn create_in(parent: &Path) -> io::Result<Self> {
        create_if_missing(parent)?;
        let folder = TempDir::with_prefix_in("godex-", parent)?;
        Ok(Self {
            files: Vec::new(),
            #[cfg(unix)]
            _sweeper: start_sweeper(folder.path())?,
            folder,
        })
    }

    /// The folder's name, which is random.
    pub fn name(&self) -> String {
        let name = self.folder.path().file_name().unwrap_or_default();
        name.display().to_string()
    }

    /// Whether the folder and all its files are still there. The system or the user may clear the
    /// temp folder at any time, and Codex reads the files again before each request.
    pub fn is_intact(&self) -> bool {
        // Windows may go on listing a deleted file while we hold it, but will not open it again.
        self.folder.path().is_dir() && self.files.iter().all(|file| File::open(&file.path).is_ok())
    }

    pub fn write(&mut self, name: &str, text: &str) -> Result<PathBuf, Error> {
        self.add_file(name, text.as_bytes()).map_err(file_error)
    }

    /// Copies an image into the folder. The copy has a path that Codex can reach from outside a
    /// Flatpak, and no comma for `--image` to split at.
    pub fn copy_image(&mut self, image: &Path) -> Result<PathBuf, Error> {
        let extension = image.extension().unwrap_or_default();
        let name = format!("{}.{}", self.files.len(), extension.display());
        let content = File::open(image).map_err(file_error)?;
        self.add_file(&name, content).map_err(file_error)
    }

    fn add_file(&mut self, name: &str, mut content: impl Read) -> io::Result<PathBuf> {
        let path = self.folder.path().join(name);
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(windows)]
        options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        let mut handle = options.open(&path)?;
        io::copy(&mut content, &mut handle)?;
        self.files.push(ScratchFile {
            path: path.clone(),
            _handle: handle,
        });
        Ok(path)
    }
}

fn file_error(error: io::Error) -> Error {
    Error::File(error.into())
}

/// Makes the temp folder again if a clean-up has removed it. It may have been private, so the new
/// one is.
fn create_if_missing(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    builder.mode(0o700);
    builder.create(folder)
}

/// Starts a shell that removes `folder` when its input closes. The system closes that pipe however
/// the editor ends.
#[cfg(unix)]
fn start_sweeper(folder: &Path) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", r#"read _; [ ! -e "$1" ] || rm -rf -- "$1""#, "sh"])
        .arg(folder)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
