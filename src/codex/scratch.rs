//! Temporary files for Codex to read. They go with their owner, even if the editor is killed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::Error;
use super::locate::Program;

pub struct Scratch {
    /// Open for as long as the files are needed, as Windows deletes each when its handle closes.
    files: Vec<fs::File>,
    folder: TempDir,
    #[cfg(unix)]
    _sweeper: tokio::process::Child,
}

impl Scratch {
    pub fn new(program: &Program) -> Result<Self, Error> {
        let create = || {
            let folder = tempfile::Builder::new()
                .prefix("godex-")
                .tempdir_in(program.temporary_folder())?;
            io::Result::Ok(Self {
                files: Vec::new(),
                #[cfg(unix)]
                _sweeper: sweeper(folder.path())?,
                folder,
            })
        };
        create().map_err(|error| Error::File(error.into()))
    }

    /// The folder's name, which is random.
    pub fn name(&self) -> String {
        self.folder
            .path()
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string()
    }

    pub fn write(&mut self, name: &str, text: &str) -> Result<PathBuf, Error> {
        self.fill(name, text.as_bytes())
            .map_err(|error| Error::File(error.into()))
    }

    /// A copy has a path that Codex can reach from outside a Flatpak, and no comma for `--image` to split at.
    pub fn copy_image(&mut self, image: &Path) -> Result<PathBuf, Error> {
        let name = format!(
            "{}.{}",
            self.files.len(),
            image.extension().unwrap_or_default().display()
        );
        fs::File::open(image)
            .and_then(|image| self.fill(&name, image))
            .map_err(|error| Error::File(error.into()))
    }

    fn fill(&mut self, name: &str, mut content: impl io::Read) -> io::Result<PathBuf> {
        let path = self.folder.path().join(name);
        let mut options = fs::File::options();
        #[cfg(windows)]
        {
            const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
            std::os::windows::fs::OpenOptionsExt::custom_flags(
                &mut options,
                FILE_FLAG_DELETE_ON_CLOSE,
            );
        }
        let mut file = options.write(true).create_new(true).open(&path)?;
        io::copy(&mut content, &mut file)?;
        self.files.push(file);
        Ok(path)
    }
}

/// A shell that removes the folder when its input closes, which the system sees to however the editor ends.
#[cfg(unix)]
fn sweeper(folder: &Path) -> io::Result<tokio::process::Child> {
    use std::process::Stdio;

    let mut command = tokio::process::Command::new("/bin/sh");
    command
        .args(["-c", r#"read _; [ ! -e "$1" ] || rm -rf -- "$1""#, "sh"])
        .arg(folder);
    command
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
