//! Finds the Codex CLI. An editor started from the desktop has a shorter PATH than the user's terminal.

mod folders;
mod npm;
mod tree;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tokio::process::Command;
use tokio::sync::Mutex;

pub use npm::native_behind;
pub use tree::{Tree, spawn};

/// Resolves the `codex_executable` setting, a name or a path. The result is kept for as long as its file exists.
pub async fn locate(setting: &str) -> Result<Program, NotFound> {
    static LAST: Mutex<Option<(String, Program)>> = Mutex::const_new(None);
    let mut last = LAST.lock().await;
    if let Some((known, program)) = &*last
        && known == setting
        && (program.host.is_some() || program.path.is_file())
    {
        return Ok(program.clone());
    }
    let program = Machine::current().locate(setting).await?;
    *last = Some((setting.into(), program.clone()));
    Ok(program)
}

/// A way to start Codex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    path: PathBuf,
    /// The PATH to give it, in which a launcher finds its `node`.
    search_path: OsString,
    host: Option<Host>,
}

/// The way out of a Flatpak, inside which Codex's own sandbox cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Host {
    flatpak_spawn: PathBuf,
    shared_folder: PathBuf,
}

impl Host {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.flatpak_spawn);
        command.args(["--host", "--watch-bus"]);
        command
    }
}

impl Program {
    /// A command that lacks only Codex's own arguments. Start it with [`spawn`].
    pub fn command(&self) -> Command {
        let mut command;
        if let Some(host) = &self.host {
            command = host.command();
            command
                .arg(OsString::from_iter([
                    OsStr::new("--env=PATH="),
                    &self.search_path,
                ]))
                .arg(&self.path);
        } else {
            command = Command::new(&self.path);
            command.env("PATH", &self.search_path);
        }
        command
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where to put temporary files that Codex must read. A Flatpak's `/tmp` is its own.
    pub fn temporary_folder(&self) -> PathBuf {
        self.host
            .as_ref()
            .map_or_else(env::temp_dir, |host| host.shared_folder.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotFound {
    #[error(
        "Codex was not found. Install it with `npm install -g @openai/codex`, or put its path in Editor Settings > \
         GodexCLI/codex_executable. Looked for `{name}` in: {}",
        .folders.iter().map(|folder| folder.to_string_lossy()).collect::<Vec<_>>().join(", ")
    )]
    Name { name: String, folders: Vec<PathBuf> },
    #[error(
        "Codex was not found: {} is not a program that you can run. Correct Editor Settings > \
         GodexCLI/codex_executable, or set it to `codex` to search for it.",
        .0.display()
    )]
    Path(PathBuf),
    #[error(
        "This Flatpak of Godot may not start Codex on the host. Run `flatpak override --user \
         --talk-name=org.freedesktop.Flatpak {0}` and restart Godot."
    )]
    Flatpak(String),
}

/// What the search depends on. Tests make one up.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The environment, with names in capitals.
    pub variables: HashMap<String, OsString>,
    pub home: PathBuf,
    /// What system folders such as `opt/homebrew` are under.
    pub root: PathBuf,
}

impl Machine {
    fn current() -> Self {
        let capitalize = |name: OsString| name.to_string_lossy().to_uppercase();
        let variables = env::vars_os()
            .map(|(name, value)| (capitalize(name), value))
            .collect();
        Self {
            variables,
            home: env::home_dir().unwrap_or_default(),
            root: "/".into(),
        }
    }

    pub async fn locate(&self, setting: &str) -> Result<Program, NotFound> {
        // Explorer's "Copy as path" adds quotes.
        let setting = setting.trim().trim_matches('"');
        let wanted = self.expand_home(if setting.is_empty() { "codex" } else { setting });
        if self.root.join(".flatpak-info").exists() {
            return self.locate_on_host(&wanted).await;
        }
        let mut folders = [self.path_folders(), self.install_folders()].concat();
        let found = find(&wanted, &folders);
        let lacks_node =
            |path: &Path| needs_node(path) && find(Path::new("node"), &folders).is_none();
        if found.as_deref().map_or(is_name(&wanted), lacks_node) {
            folders.extend(self.login_shell_folders().await);
        }
        let Some(mut path) = found.or_else(|| find(&wanted, &folders)) else {
            return Err(not_found(&wanted, folders));
        };
        if let Some(native) = native_behind(&path) {
            path = native.path;
            folders.insert(0, native.helpers);
        }
        folders.retain(|folder| folder.is_dir());
        Ok(Program {
            path,
            search_path: join(folders),
            host: None,
        })
    }

    /// The host's files may be hidden from the sandbox, so a shell on the host does the looking.
    async fn locate_on_host(&self, wanted: &Path) -> Result<Program, NotFound> {
        let refused = || {
            NotFound::Flatpak(
                self.variable("FLATPAK_ID")
                    .unwrap_or_default()
                    .display()
                    .to_string(),
            )
        };
        let host = Host {
            flatpak_spawn: self.root.join("usr/bin/flatpak-spawn"),
            shared_folder: self
                .variable("XDG_CACHE_HOME")
                .unwrap_or_else(|| self.home.join(".cache")),
        };
        let folders = [
            self.install_folders(),
            self.host_shell_folders(&host).await.ok_or_else(refused)?,
        ]
        .concat();
        let search_path = join(folders.clone());
        let mut command = host.command();
        command
            .args(["/bin/sh", "-c", r#"PATH=$1; command -v -- "$2""#, "sh"])
            .arg(&search_path)
            .arg(wanted);
        let path = folders::line_after(command, None)
            .await
            .ok_or_else(|| not_found(wanted, folders))?;
        Ok(Program {
            path: path.into(),
            search_path,
            host: Some(host),
        })
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        self.variables
            .get(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    }

    fn expand_home(&self, path: &str) -> PathBuf {
        Path::new(path)
            .strip_prefix("~")
            .map_or_else(|_| path.into(), |rest| self.home.join(rest))
    }
}

fn find(wanted: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    which::which_in(
        wanted,
        Some(join(folders.to_vec())),
        env::current_dir().unwrap_or_default(),
    )
    .ok()
}

fn is_name(wanted: &Path) -> bool {
    wanted.components().count() == 1
}

/// Any script may, as a wrapper can call npm's launcher.
fn needs_node(path: &Path) -> bool {
    let mut start = [0; 2];
    let is_script = fs::File::open(path)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && &start == b"#!";
    is_script && native_behind(path).is_none()
}

fn not_found(wanted: &Path, folders: Vec<PathBuf>) -> NotFound {
    if is_name(wanted) {
        NotFound::Name {
            name: wanted.display().to_string(),
            folders: searchable(folders),
        }
    } else {
        NotFound::Path(wanted.into())
    }
}

fn join(folders: Vec<PathBuf>) -> OsString {
    env::join_paths(searchable(folders)).unwrap_or_default()
}

/// Drops repeats, and relative folders, through which a downloaded project could supply its own `codex`.
fn searchable(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    folders.retain(|folder| {
        folder.is_absolute() && env::join_paths([folder]).is_ok() && seen.insert(folder.clone())
    });
    folders
}
