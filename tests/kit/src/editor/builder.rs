//! Fills a sandbox with a project, and starts an editor in it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

use super::display::VirtualDisplay;
use super::driver::Driver;
use super::ports::unused_port;
use super::processes::OwnedChild;
use super::sandbox::{Sandbox, is_codex_variable};
use super::{Editor, log};
use crate::addon::{self, Addon};
use crate::files::{copy_folder, create_file, write_file};
use crate::workspace::checkout;

/// Where the driver plugin goes in the project.
const DRIVER_FOLDER: &str = "addons/godex_driver";
/// What Godot sometimes aborts with as it starts on a loaded machine. It has a race in which two
/// threads join the one that documents scripts (godotengine/godot#123273).
const THREAD_RACE: &str = "std::system_error";
const MAX_START_RETRIES: usize = 2;

/// Describes an editor to start. The default is a headless one in an empty project, with the addon
/// installed and enabled.
#[derive(Clone, Default)]
pub struct Builder {
    original_project: Option<PathBuf>,
    files: Vec<(String, Vec<u8>)>,
    project_settings: String,
    editor_settings: BTreeMap<String, Value>,
    variables: Vec<(OsString, OsString)>,
    /// The window's size, such as `1280x720`. Without one, the editor is headless.
    resolution: Option<String>,
    has_lsp_port_argument: bool,
    addon: Option<Addon>,
    is_addon_left_out: bool,
    is_addon_disabled: bool,
    allowed_problems: Vec<String>,
}

impl Builder {
    /// Starts from a copy of this project. Its plugins stay enabled.
    pub fn copy_of(mut self, project: impl Into<PathBuf>) -> Self {
        self.original_project = Some(project.into());
        self
    }

    /// Adds a file to the project, or replaces one, the addon's included.
    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.push((path.into(), content.into()));
        self
    }

    /// Appends sections to `project.godot`.
    pub fn project_settings(mut self, text: &str) -> Self {
        self.project_settings += &format!("\n{text}\n");
        self
    }

    /// Sets an editor setting before the editor starts.
    pub fn setting(mut self, name: &str, value: impl Serialize) -> Self {
        self.editor_settings.insert(name.into(), json!(value));
        self
    }

    /// Picks a colour preset, such as `Default` or `Light`.
    pub fn theme(self, preset: &str) -> Self {
        self.setting("interface/theme/color_preset", preset)
    }

    pub fn display_scale(self, scale: f64) -> Self {
        const CUSTOM: u8 = 7;
        self.setting("interface/editor/display_scale", CUSTOM)
            .setting("interface/editor/custom_display_scale", scale)
    }

    /// Sets an environment variable for the editor and all that it starts.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Opens a real window, which on Linux is on an Xvfb of its own. Popups are drawn inside it.
    pub fn window(mut self, width: u32, height: u32) -> Self {
        self.resolution = Some(format!("{width}x{height}"));
        self
    }

    /// Gives the language server a port with `--lsp-port`, which overrules the one in the settings.
    pub fn lsp_port_as_argument(mut self) -> Self {
        self.has_lsp_port_argument = true;
        self
    }

    /// Gives Codex the user's own sign-in and config, so requests are real and are billed.
    pub fn with_users_sign_in(mut self) -> Self {
        if let Some(home) = env::home_dir() {
            self = self.env("CODEX_HOME", home.join(".codex"));
        }
        for (name, value) in env::vars_os() {
            if is_codex_variable(&name) {
                self = self.env(name, value);
            }
        }
        self
    }

    /// Installs this in place of [`Addon::under_test`].
    pub fn addon(mut self, addon: Addon) -> Self {
        self.addon = Some(addon);
        self
    }

    pub fn without_addon(mut self) -> Self {
        self.is_addon_left_out = true;
        self
    }

    /// Installs the addon but leaves its box unticked.
    pub fn addon_disabled(mut self) -> Self {
        self.is_addon_disabled = true;
        self
    }

    /// Lets [`Editor::finish`] pass log lines that contain this text.
    pub fn allow(mut self, text: &str) -> Self {
        self.allowed_problems.push(text.into());
        self
    }

    /// Makes the sandbox, starts the editor in it, and waits until it is ready.
    #[track_caller]
    pub fn start(self) -> Editor {
        let mut retries = 0;
        loop {
            let started = self
                .sandbox()
                .and_then(|sandbox| self.clone().start_in(sandbox));
            let error = match started {
                Ok(editor) => return editor,
                Err(error) => format!("{error:#}"),
            };
            if retries == MAX_START_RETRIES || !error.contains(THREAD_RACE) {
                panic!("The editor did not start: {error}");
            }
            eprintln!("Godot aborted with {THREAD_RACE} as it started. Starting it again.");
            retries += 1;
        }
    }

    /// Makes only the folders, for a test that changes them first or runs Godot in another way.
    pub fn sandbox(&self) -> Result<Sandbox> {
        let sandbox = Sandbox::new()?;
        if let Some(original) = &self.original_project {
            copy_folder(original, &sandbox.project)?;
        }
        let driver = checkout().join("tests/kit/driver");
        copy_folder(&driver, &sandbox.file(DRIVER_FOLDER))?;
        if !self.is_addon_left_out {
            let addon = match &self.addon {
                Some(addon) => addon,
                None => Addon::under_test()?,
            };
            addon.install(&sandbox.project)?;
        }
        for (path, content) in &self.files {
            write_file(&sandbox.file(path), content)?;
        }
        self.write_project_file(&sandbox)?;
        Ok(sandbox)
    }

    /// Starts the editor in folders that [`Self::sandbox`] made, and waits until it is ready.
    pub fn start_in(self, sandbox: Sandbox) -> Result<Editor> {
        let mut command = sandbox.godot()?;
        let display = self.set_up_window(&mut command, &sandbox)?;

        let mut lsp_port = unused_port()?;
        self.write_editor_settings(&sandbox, lsp_port)?;
        if self.has_lsp_port_argument {
            lsp_port = unused_port()?;
            command.arg("--lsp-port").arg(lsp_port.to_string());
        }

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let driver_port = listener.local_addr()?.port();
        let log_file = sandbox.log_file();
        let output = File::options().create(true).append(true).open(&log_file)?;
        command
            .arg("--editor")
            .env("GODEX_DRIVER_PORT", driver_port.to_string())
            .envs(self.variables)
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output);
        let godot = OwnedChild::spawn(&mut command, &sandbox.project.to_string_lossy())?;
        let driver =
            Driver::accept(&listener, &godot).with_context(|| log::tail(&log::read(&log_file)))?;
        Ok(Editor {
            godot,
            display,
            driver,
            lsp_port,
            allowed_problems: self.allowed_problems,
            sandbox,
        })
    }

    /// Adds the arguments for a window or for none, and starts the display that a window needs.
    fn set_up_window(
        &self,
        godot: &mut Command,
        sandbox: &Sandbox,
    ) -> Result<Option<VirtualDisplay>> {
        let Some(resolution) = &self.resolution else {
            godot.arg("--headless");
            return Ok(None);
        };
        godot
            .args(["--rendering-method", "gl_compatibility"])
            .args(["--rendering-driver", "opengl3"])
            .args(["--audio-driver", "Dummy"])
            .args(["--resolution", resolution])
            .args(["--position", "0,0"]);
        if !cfg!(target_os = "linux") {
            return Ok(None);
        }
        let display = VirtualDisplay::start(resolution, &sandbox.home.to_string_lossy())?;
        godot.env("DISPLAY", display.name());
        Ok(Some(display))
    }

    fn write_project_file(&self, sandbox: &Sandbox) -> Result<()> {
        let path = sandbox.file("project.godot");
        let mut text = fs::read_to_string(&path).unwrap_or_else(|_| "config_version=5\n".into());
        text += &self.project_settings;

        // The last value of a key wins, so the new list repeats the project's own plugins.
        let mut plugins = enabled_plugins(&text);
        plugins.retain(|plugin| !plugin.contains(addon::FOLDER));
        if !self.is_addon_left_out && !self.is_addon_disabled {
            plugins.push(format!("res://{}/plugin.cfg", addon::FOLDER));
        }
        plugins.push(format!("res://{DRIVER_FOLDER}/plugin.cfg"));
        let list = plugins.join("\", \"");
        text += &format!("\n[editor_plugins]\nenabled=PackedStringArray(\"{list}\")\n");
        fs::write(path, text)?;
        Ok(())
    }

    fn write_editor_settings(&self, sandbox: &Sandbox, lsp_port: u16) -> Result<()> {
        let defaults = [
            ("network/language_server/remote_port", json!(lsp_port)),
            ("network/debug_adapter/remote_port", json!(unused_port()?)),
            ("network/debug/remote_port", json!(unused_port()?)),
            ("interface/editor/single_window_mode", json!(true)),
            ("interface/editor/editor_language", json!("en")),
            // Without a window manager nothing has the focus, and the editor would run at ten
            // frames a second.
            (
                "interface/editor/unfocused_low_processor_mode_sleep_usec",
                json!(6900),
            ),
        ];
        let mut file = create_file(&sandbox.settings_file())?;
        writeln!(file, "[gd_resource type=\"EditorSettings\" format=3]\n")?;
        writeln!(file, "[resource]")?;
        for (name, value) in defaults {
            writeln!(file, "{name} = {value}")?;
        }
        for (name, value) in &self.editor_settings {
            writeln!(file, "{name} = {value}")?;
        }
        Ok(())
    }
}

/// The paths of the plugins that the text of a `project.godot` enables.
fn enabled_plugins(project_file: &str) -> Vec<String> {
    let list = project_file
        .lines()
        .rfind(|line| line.starts_with("enabled=PackedStringArray("))
        .unwrap_or_default();
    let quoted = list.split('"').skip(1).step_by(2);
    quoted.map(String::from).collect()
}
