//! Makes a throwaway project and home folder, and starts an editor in them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Editor, Owned, eventually, log};
use crate::addon::{self, Addon, checkout, create, files_under};
use crate::tools;

const CODEX_PREFIXES: [&str; 2] = ["CODEX_", "OPENAI_"];
const DRIVER: &str = "addons/godex_driver";
/// A real game's first import, or a benchmark's single script, can take minutes.
const LONGEST_STEP: Duration = Duration::from_secs(600);

/// By default: a headless editor in an empty project, with the addon installed and enabled.
#[derive(Clone, Default)]
pub struct Builder {
    template: Option<PathBuf>,
    files: Vec<(String, Vec<u8>)>,
    project_text: String,
    settings: BTreeMap<String, Value>,
    variables: Vec<(OsString, OsString)>,
    window: Option<(u32, u32)>,
    has_lsp_port_argument: bool,
    addon: Option<Addon>,
    without_addon: bool,
    addon_disabled: bool,
    allowed: Vec<String>,
}

impl Builder {
    /// Starts from a copy of this project. Its plugins stay enabled.
    pub fn copy_of(mut self, project: impl Into<PathBuf>) -> Self {
        self.template = Some(project.into());
        self
    }

    /// Adds a file to the project, or replaces one, the addon's included.
    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.push((path.into(), content.into()));
        self
    }

    /// Appends sections to `project.godot`.
    pub fn project_settings(mut self, text: &str) -> Self {
        self.project_text += &format!("\n{text}\n");
        self
    }

    /// An editor setting, in place before the editor starts.
    pub fn setting(mut self, name: &str, value: impl Serialize) -> Self {
        self.settings.insert(name.into(), json!(value));
        self
    }

    /// A colour preset, such as `Default` or `Light`.
    pub fn theme(self, preset: &str) -> Self {
        self.setting("interface/theme/color_preset", preset)
    }

    pub fn display_scale(self, scale: f64) -> Self {
        const CUSTOM: u8 = 7;
        self.setting("interface/editor/display_scale", CUSTOM)
            .setting("interface/editor/custom_display_scale", scale)
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// A real window, which on Linux is on an Xvfb of its own. Popups are drawn inside it.
    pub fn window(mut self, width: u32, height: u32) -> Self {
        self.window = Some((width, height));
        self
    }

    /// Gives the language server a port with `--lsp-port`, which overrules the one in the settings.
    pub fn lsp_port_as_argument(mut self) -> Self {
        self.has_lsp_port_argument = true;
        self
    }

    /// Gives Codex the user's own sign-in and config, so requests are real and are billed.
    pub fn with_users_sign_in(mut self) -> Self {
        self.variables.extend(
            std::env::home_dir().map(|home| ("CODEX_HOME".into(), home.join(".codex").into())),
        );
        self.variables
            .extend(std::env::vars_os().filter(|(name, _)| starts_with_any(name, &CODEX_PREFIXES)));
        self
    }

    /// Installs this in place of [`Addon::under_test`].
    pub fn addon(mut self, addon: Addon) -> Self {
        self.addon = Some(addon);
        self
    }

    pub fn without_addon(mut self) -> Self {
        self.without_addon = true;
        self
    }

    /// Installs the addon but leaves its box unticked.
    pub fn addon_disabled(mut self) -> Self {
        self.addon_disabled = true;
        self
    }

    /// Lets [`Editor::finish`] pass log lines that contain this text.
    pub fn allow(mut self, text: &str) -> Self {
        self.allowed.push(text.into());
        self
    }

    #[track_caller]
    pub fn start(self) -> Editor {
        match self.sandbox().and_then(|sandbox| self.start_in(sandbox)) {
            Ok(editor) => editor,
            Err(error) => panic!("The editor did not start: {error:#}"),
        }
    }

    /// Only the folders, for a test that changes them first or runs Godot in another way.
    pub fn sandbox(&self) -> Result<Sandbox> {
        let sandbox = Sandbox::new()?;
        if let Some(template) = &self.template {
            copy(template, &sandbox.project)?;
        }
        copy(&checkout().join("tests/kit/driver"), &sandbox.file(DRIVER))?;
        if !self.without_addon {
            self.addon
                .as_ref()
                .map_or_else(|| Addon::under_test(), Ok)?
                .install(&sandbox.project)?;
        }
        for (path, content) in &self.files {
            create(&sandbox.file(path))?.write_all(content)?;
        }
        let path = sandbox.file("project.godot");
        let text = fs::read_to_string(&path).unwrap_or_else(|_| "config_version=5\n".into())
            + &self.project_text;
        fs::write(path, self.with_plugins_enabled(&text))?;
        Ok(sandbox)
    }

    pub fn start_in(self, sandbox: Sandbox) -> Result<Editor> {
        let mut command = sandbox.godot()?;
        let mut display = None;
        match self.window {
            None => command.arg("--headless"),
            Some((width, height)) => {
                if cfg!(target_os = "linux") {
                    command.env(
                        "DISPLAY",
                        &display.insert(start_xvfb(width, height, &sandbox)?).0,
                    );
                }
                command.args([
                    "--rendering-method",
                    "gl_compatibility",
                    "--rendering-driver",
                    "opengl3",
                ]);
                command.args([
                    "--audio-driver",
                    "Dummy",
                    "--resolution",
                    &format!("{width}x{height}"),
                    "--position",
                    "0,0",
                ])
            }
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let lsp_port = unused_port()?;
        if self.has_lsp_port_argument {
            command.arg("--lsp-port").arg(lsp_port.to_string());
        }
        self.write_settings(
            &sandbox,
            if self.has_lsp_port_argument {
                unused_port()?
            } else {
                lsp_port
            },
        )?;
        let log = File::options()
            .create(true)
            .append(true)
            .open(sandbox.log())?;
        command
            .arg("--editor")
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        command
            .env(
                "GODEX_DRIVER_PORT",
                listener.local_addr()?.port().to_string(),
            )
            .envs(self.variables);
        let godot = Owned::spawn(&mut command, &sandbox.project.to_string_lossy())?;
        let connection =
            accept(&listener, &godot).with_context(|| log::tail(&sandbox.log_from(0)))?;
        Ok(Editor {
            godot,
            display,
            connection,
            lsp_port,
            allowed: self.allowed,
            sandbox,
        })
    }

    /// The last value of a key wins, so the project's own list is repeated in ours.
    fn with_plugins_enabled(&self, project: &str) -> String {
        let listed = project
            .lines()
            .rfind(|line| line.starts_with("enabled=PackedStringArray("))
            .unwrap_or_default();
        let mut plugins: Vec<_> = listed
            .split('"')
            .skip(1)
            .step_by(2)
            .map(String::from)
            .collect();
        plugins.retain(|plugin| !plugin.contains(addon::FOLDER));
        if !self.without_addon && !self.addon_disabled {
            plugins.push(format!("res://{}/plugin.cfg", addon::FOLDER));
        }
        plugins.push(format!("res://{DRIVER}/plugin.cfg"));
        format!(
            "{project}\n[editor_plugins]\nenabled=PackedStringArray(\"{}\")\n",
            plugins.join("\", \"")
        )
    }

    fn write_settings(&self, sandbox: &Sandbox, lsp_port: u16) -> Result<()> {
        let defaults = [
            ("network/language_server/remote_port", json!(lsp_port)),
            ("network/debug_adapter/remote_port", json!(unused_port()?)),
            ("network/debug/remote_port", json!(unused_port()?)),
            ("interface/editor/single_window_mode", json!(true)),
            ("interface/editor/editor_language", json!("en")),
            // Without a window manager nothing has the focus, and the editor would run at ten frames a second.
            (
                "interface/editor/unfocused_low_processor_mode_sleep_usec",
                json!(6900),
            ),
        ];
        let folder = match std::env::consts::OS {
            "windows" => "Godot",
            "macos" => "Library/Application Support/Godot",
            _ => ".config/godot",
        };
        // Later versions of Godot start from this file when they have none of their own.
        let mut file = create(&sandbox.home.join(folder).join("editor_settings-4.6.tres"))?;
        writeln!(
            file,
            "[gd_resource type=\"EditorSettings\" format=3]\n\n[resource]"
        )?;
        for (name, value) in defaults.into_iter().chain(
            self.settings
                .iter()
                .map(|(name, value)| (&**name, value.clone())),
        ) {
            writeln!(file, "{name} = {value}")?;
        }
        Ok(())
    }
}

/// Folders outside the checkout that are deleted on drop.
pub struct Sandbox {
    pub project: PathBuf,
    pub home: PathBuf,
    /// The editor's folder for temporary files.
    pub temporary: PathBuf,
    root: TempDir,
}

impl Sandbox {
    fn new() -> Result<Self> {
        let root = tempfile::Builder::new().prefix("godex-test-").tempdir()?;
        let [project, home, temporary] =
            ["Mon jeu d'été", "home", "temporary"].map(|name| root.path().join(name));
        [&project, &home, &temporary]
            .into_iter()
            .try_for_each(fs::create_dir)?;
        Ok(Self {
            project,
            home,
            temporary,
            root,
        })
    }

    pub fn file(&self, path: &str) -> PathBuf {
        self.project.join(path.trim_start_matches("res://"))
    }

    /// Godot, pointed at the project.
    pub fn godot(&self) -> Result<Command> {
        let mut command = self.command(&tools::godot()?);
        command.arg("--path").arg(&self.project);
        Ok(command)
    }

    /// A program that is kept away from the user's settings and sign-in.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.envs(
            ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name, &self.home)),
        );
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &self.temporary)));
        for (name, _) in std::env::vars_os() {
            if starts_with_any(&name, &CODEX_PREFIXES)
                || starts_with_any(&name, &["XDG_", "WAYLAND_"])
            {
                command.env_remove(name);
            }
        }
        command
    }

    fn log(&self) -> PathBuf {
        self.root.path().join("editor.log")
    }

    pub(super) fn log_length(&self) -> u64 {
        fs::metadata(self.log()).map_or(0, |log| log.len())
    }

    pub(super) fn log_from(&self, offset: u64) -> String {
        let mut bytes = Vec::new();
        let _ = File::open(self.log()).and_then(|mut log| {
            log.seek(SeekFrom::Start(offset))
                .and(log.read_to_end(&mut bytes))
        });
        anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()
    }
}

fn starts_with_any(name: &OsStr, prefixes: &[&str]) -> bool {
    prefixes
        .iter()
        .any(|prefix| name.to_string_lossy().starts_with(prefix))
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    files_under(from)?
        .iter()
        .try_for_each(|name| Ok(create(&to.join(name))?.write_all(&fs::read(from.join(name))?)?))
}

/// Godot binds it seconds later. Ports below the range that the system hands out stay free until then, and walking
/// them from a random start keeps editors apart.
fn unused_port() -> Result<u16> {
    use std::hash::{BuildHasher, RandomState};
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicU64, Ordering};

    static NEXT: LazyLock<AtomicU64> =
        LazyLock::new(|| AtomicU64::new(RandomState::new().hash_one(0)));
    let candidates =
        (0..1000).map(|_| 10_000 + (NEXT.fetch_add(1, Ordering::Relaxed) % 20_000) as u16);
    candidates
        .into_iter()
        .find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
        .context("No port is free")
}

fn start_xvfb(width: u32, height: u32, sandbox: &Sandbox) -> Result<(String, Owned)> {
    let (reader, writer) = std::io::pipe()?;
    let xvfb = Owned::spawn(
        Command::new("Xvfb")
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-terminate",
                "60",
                "-screen",
                "0",
                &format!("{width}x{height}x24"),
            ])
            .stdout(writer)
            .stderr(Stdio::null()),
        &sandbox.home.to_string_lossy(),
    )?;
    let number = BufReader::new(reader)
        .lines()
        .next()
        .context("Xvfb did not start")??;
    Ok((format!(":{number}"), xvfb))
}

fn accept(listener: &TcpListener, godot: &Owned) -> Result<TcpStream> {
    listener.set_nonblocking(true)?;
    let mut accepted = None;
    eventually(LONGEST_STEP, || {
        accepted = listener.accept().ok();
        accepted.is_some() || godot.status().is_some()
    });
    ensure!(godot.status().is_none(), "It ended early");
    let (connection, _) = accepted.context("The driver never called back")?;
    connection.set_nonblocking(false)?;
    connection.set_nodelay(true)?;
    connection.set_read_timeout(Some(LONGEST_STEP))?;
    Ok(connection)
}
