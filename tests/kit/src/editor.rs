//! A remote control for a real Godot editor. Every call waits for the editor, and panics with its log on failure.
//!
//! ```no_run
//! let editor = godex_testkit::editor::Editor::builder().start();
//! editor.open("res://player.gd", "extends Node\n");
//! editor.type_text("var health := 3");
//! assert_eq!(editor.text(), "extends Node\nvar health := 3");
//! editor.finish();
//! ```

mod builder;
mod godex;
mod log;
mod processes;

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use builder::{Builder, Sandbox};
pub use log::problems_in;
use processes::Owned;
pub use processes::Process;

/// Long, because a loaded machine must not fail a test.
const PATIENCE: Duration = Duration::from_secs(60);

/// Lines and columns count from 0, columns in characters, as in Godot. Dropping it kills all that it started.
pub struct Editor {
    godot: Owned,
    display: Option<(String, Owned)>,
    connection: TcpStream,
    lsp_port: u16,
    allowed: Vec<String>,
    sandbox: Sandbox,
}

impl Editor {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Writes a script, such as `res://player.gd`, and opens it as [`Self::open_existing`] does.
    pub fn open(&self, path: &str, text: &str) {
        let written = crate::addon::create(&self.file(path))
            .and_then(|mut file| Ok(file.write_all(text.as_bytes())?));
        written.unwrap_or_else(|error| self.fail(&format!("{error:#}")));
        self.open_existing(path);
    }

    /// Makes the script the current tab, focused, with the caret at its end.
    pub fn open_existing(&self, path: &str) {
        self.run_with("await d.open(args)", resource_path(path));
    }

    pub fn open_scene(&self, path: &str) {
        self.run_with(
            "EditorInterface.open_scene_from_path(args)\nawait d.frames(3)",
            resource_path(path),
        );
    }

    /// Real keys, one a frame. Godot indents after Enter, as it would for a user.
    pub fn type_text(&self, text: &str) {
        self.run_with("await d.type_text(args)", text);
    }

    /// Real keys, all in one frame.
    pub fn type_burst(&self, text: &str) {
        self.run_with("await d.type_text(args, true)", text);
    }

    /// Takes Godot's names for keys, such as `ctrl+shift+z` or `escape`. On macOS `ctrl` is Command.
    pub fn press(&self, keys: &str) {
        assert_eq!(
            self.run_with("return await d.press(args)", keys),
            true,
            "Godot has no key named {keys}"
        );
    }

    /// The current tab's text, saved or not.
    pub fn text(&self) -> String {
        self.get("return edit.text", ())
    }

    /// The text of an open tab, current or not.
    pub fn text_of(&self, path: &str) -> String {
        self.get("return d.edit_of(args).text", resource_path(path))
    }

    pub fn caret(&self) -> (usize, usize) {
        self.get(
            "return [edit.get_caret_line(), edit.get_caret_column()]",
            (),
        )
    }

    pub fn set_caret(&self, line: usize, column: usize) {
        self.run_with(
            "edit.deselect()\nedit.set_caret_line(args[0])\nedit.set_caret_column(args[1])",
            [line, column],
        );
    }

    pub fn select(&self, from: (usize, usize), to: (usize, usize)) {
        self.run_with(
            "edit.select(args[0], args[1], args[2], args[3])",
            [from.0, from.1, to.0, to.1],
        );
    }

    /// The window's pixel at the middle of a character in view.
    pub fn point_at(&self, line: usize, column: usize) -> (i32, i32) {
        let body = "var point = Vector2i(edit.global_position) + edit.get_rect_at_line_column(args[0], args[1]).get_center()\n\
                    return [point.x, point.y]";
        self.get(body, [line, column])
    }

    pub fn click(&self, x: i32, y: i32) {
        self.run_with(
            "await d.click(Vector2(args[0], args[1]), MOUSE_BUTTON_LEFT)",
            [x, y],
        );
    }

    pub fn right_click(&self, x: i32, y: i32) {
        self.run_with(
            "await d.click(Vector2(args[0], args[1]), MOUSE_BUTTON_RIGHT)",
            [x, y],
        );
    }

    /// Changes an editor setting.
    pub fn set_setting(&self, name: &str, value: impl Serialize) {
        // Godot reads every JSON number as a float, but its own format keeps integers.
        let body = "EditorInterface.get_editor_settings().set_setting(args[0], str_to_var(args[1]))\nawait d.frames(1)";
        self.run_with(body, [name, &json!(value).to_string()]);
    }

    /// Ticks or clears Godex's box under Project Settings > Plugins.
    pub fn set_addon_enabled(&self, enabled: bool) {
        self.run_with(
            "EditorInterface.set_plugin_enabled('godex-cli', args)\nawait d.frames(2)",
            enabled,
        );
    }

    pub fn frames(&self, count: u32) {
        self.run_with("await d.frames(args)", count);
    }

    /// Saves the window as a PNG. Needs [`Builder::window`].
    pub fn screenshot(&self, path: impl AsRef<Path>) {
        let path = std::path::absolute(path).unwrap_or_else(|error| self.fail(&error.to_string()));
        crate::addon::create(&path).unwrap_or_else(|error| self.fail(&format!("{error:#}")));
        assert_eq!(
            self.run_with("return await d.screenshot(args)", &path),
            true,
            "cannot save {}",
            path.display()
        );
    }

    /// Runs the body of a GDScript function, which may await. `edit` is the current `CodeEdit` and `d` is `driver.gd`.
    pub fn run(&self, body: &str) -> Value {
        self.run_with(body, ())
    }

    /// As [`Self::run`], with a value in `args`. Its numbers arrive as floats.
    pub fn run_with(&self, body: &str, args: impl Serialize) -> Value {
        let logged = self.sandbox.log_length();
        let reply = self.exchange(&json!([indent(body), args]));
        let reply =
            reply.unwrap_or_else(|error| self.fail(&format!("No answer ({error}) to:\n{body}")));
        match reply.into_iter().next() {
            Some(value) if !log::has_driver_error(&self.sandbox.log_from(logged)) => value,
            _ => self.fail(&format!("This script failed:\n{body}")),
        }
    }

    /// Polls for up to a minute.
    #[track_caller]
    pub fn wait_until(&self, condition: impl FnMut(&Self) -> bool) {
        self.wait_within(PATIENCE, condition);
    }

    #[track_caller]
    pub fn wait_within(&self, patience: Duration, mut condition: impl FnMut(&Self) -> bool) {
        if !eventually(patience, || condition(self)) {
            let text: String = self.get("return edit.text.left(8000) if edit else ''", ());
            self.fail(&format!(
                "Still waiting after {patience:?}.\n--- buffer ---\n{text}"
            ));
        }
    }

    /// All that the editor has printed, without colours.
    pub fn log(&self) -> String {
        self.sandbox.log_from(0)
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn project(&self) -> &Path {
        &self.sandbox.project
    }

    /// Where a `res://` path is on disk.
    pub fn file(&self, path: &str) -> PathBuf {
        self.sandbox.file(path)
    }

    pub fn lsp_port(&self) -> u16 {
        self.lsp_port
    }

    /// The editor's own X display, for programs such as `xdotool`.
    pub fn display(&self) -> Option<&str> {
        self.display.as_ref().map(|(name, _)| name.as_str())
    }

    pub fn pid(&self) -> u32 {
        self.godot.id()
    }

    /// The running processes that the editor started, directly or not. Orphans count, also after [`Self::kill`].
    pub fn descendants(&self) -> Vec<Process> {
        self.godot.descendants()
    }

    /// Kills the editor alone, as a crash would.
    pub fn kill(&self) {
        self.godot.kill();
    }

    /// Lets [`Self::finish`] pass log lines that contain this text.
    pub fn allow(&mut self, text: &str) {
        self.allowed.push(text.into());
    }

    /// Quits and returns the log. Fails on errors, panics or leaks in it, a bad exit, or a process left behind.
    #[track_caller]
    pub fn finish(self) -> String {
        let _ = self.connection.shutdown(Shutdown::Both);
        eventually(PATIENCE, || self.godot.status().is_some());
        match self.godot.status() {
            Some(status) if status.success() => {}
            Some(status) => self.fail(&format!("The editor ended badly ({status}).")),
            None => self.fail("The editor did not quit."),
        }
        let log = self.log();
        let mut problems = problems_in(&log);
        problems.retain(|line| !self.allowed.iter().any(|allowed| line.contains(allowed)));
        if !problems.is_empty() {
            self.fail(&format!(
                "The editor logged problems:\n{}",
                problems.join("\n")
            ));
        }
        if !eventually(Duration::from_secs(10), || self.descendants().is_empty()) {
            self.fail(&format!(
                "The editor left processes behind: {:#?}",
                self.descendants()
            ));
        }
        log
    }

    fn get<T: DeserializeOwned>(&self, body: &str, args: impl Serialize) -> T {
        serde_json::from_value(self.run_with(body, args))
            .unwrap_or_else(|error| self.fail(&format!("{body}: {error}")))
    }

    /// Each message is JSON after its length, as `StreamPeer.put_utf8_string` frames it.
    fn exchange(&self, request: &Value) -> anyhow::Result<Vec<Value>> {
        let mut connection = &self.connection;
        let request = request.to_string();
        connection.write_all(
            &[
                &u32::try_from(request.len())?.to_le_bytes(),
                request.as_bytes(),
            ]
            .concat(),
        )?;
        let mut length = [0; 4];
        connection.read_exact(&mut length)?;
        let mut reply = vec![0; u32::from_le_bytes(length) as usize];
        connection.read_exact(&mut reply)?;
        Ok(serde_json::from_slice(&reply)?)
    }

    #[track_caller]
    fn fail(&self, message: &str) -> ! {
        panic!("{message}\n--- editor log ---\n{}", log::tail(&self.log()))
    }
}

/// Whether the condition comes true in time.
pub fn eventually(patience: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + patience;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        sleep(Duration::from_millis(10));
    }
    true
}

fn resource_path(path: &str) -> String {
    format!("res://{}", path.trim_start_matches("res://"))
}

/// A body that starts on its own line is indented already, by the Rust around it.
fn indent(body: &str) -> String {
    if body.trim_start_matches('\n').starts_with([' ', '\t']) {
        return body.into();
    }
    let step = if body.contains("\n ") { "    " } else { "\t" };
    body.lines().map(|line| format!("{step}{line}\n")).collect()
}
