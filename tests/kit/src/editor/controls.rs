//! What a user does in the editor, and what they see there.

use std::path::{self, Path};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::Editor;
use crate::files::{create_file, write_file};

impl Editor {
    /// Writes a script, such as `res://player.gd`, and opens it as [`Self::open_existing`] does.
    pub fn open(&self, path: &str, text: &str) {
        if let Err(error) = write_file(&self.file(path), text) {
            self.fail(&format!("{error:#}"));
        }
        self.open_existing(path);
    }

    /// Makes the script the current tab, focused, with the caret at its end.
    pub fn open_existing(&self, path: &str) {
        self.run_with("await d.open(args)", resource_path(path));
    }

    pub fn open_scene(&self, path: &str) {
        let body = "
            EditorInterface.open_scene_from_path(args)
            await d.frames(3)";
        self.run_with(body, resource_path(path));
    }

    /// Sends real keys, one a frame. Godot indents after Enter, as it would for a user.
    pub fn type_text(&self, text: &str) {
        self.run_with("await d.type_text(args)", text);
    }

    /// Sends real keys, all in one frame.
    pub fn type_burst(&self, text: &str) {
        self.run_with("await d.type_text(args, true)", text);
    }

    /// Presses keys by Godot's names for them, such as `ctrl+shift+z` or `escape`. On macOS `ctrl`
    /// is Command.
    pub fn press(&self, keys: &str) {
        let is_known: bool = self.evaluate("return await d.press(args)", keys);
        assert!(is_known, "Godot has no key named {keys}");
    }

    /// The current tab's text, saved or not.
    pub fn text(&self) -> String {
        self.evaluate("return edit.text", ())
    }

    /// The text of an open tab, current or not.
    pub fn text_of(&self, path: &str) -> String {
        self.evaluate("return d.edit_of(args).text", resource_path(path))
    }

    /// The caret's line and column.
    pub fn caret(&self) -> (usize, usize) {
        let body = "return [edit.get_caret_line(), edit.get_caret_column()]";
        self.evaluate(body, ())
    }

    /// Moves the caret, and ends any selection.
    pub fn set_caret(&self, line: usize, column: usize) {
        let body = "
            edit.deselect()
            edit.set_caret_line(args[0])
            edit.set_caret_column(args[1])";
        self.run_with(body, [line, column]);
    }

    /// Moves the caret to the end of a line, and ends any selection.
    pub fn set_caret_at_end_of(&self, line: usize) {
        let length = self.evaluate("return edit.get_line(args).length()", line);
        self.set_caret(line, length);
    }

    /// Selects from one line and column to another.
    pub fn select(&self, from: (usize, usize), to: (usize, usize)) {
        let body = "edit.select(args[0], args[1], args[2], args[3])";
        self.run_with(body, [from.0, from.1, to.0, to.1]);
    }

    /// The window's pixel at the middle of a character in view.
    pub fn point_at(&self, line: usize, column: usize) -> (i32, i32) {
        let body = "
            var character = edit.get_rect_at_line_column(args[0], args[1])
            var point = Vector2i(edit.global_position) + character.get_center()
            return [point.x, point.y]";
        self.evaluate(body, [line, column])
    }

    pub fn click(&self, x: i32, y: i32) {
        let body = "await d.click(Vector2(args[0], args[1]), MOUSE_BUTTON_LEFT)";
        self.run_with(body, [x, y]);
    }

    pub fn right_click(&self, x: i32, y: i32) {
        let body = "await d.click(Vector2(args[0], args[1]), MOUSE_BUTTON_RIGHT)";
        self.run_with(body, [x, y]);
    }

    /// Changes an editor setting.
    pub fn set_setting(&self, name: &str, value: impl Serialize) {
        // Godot reads every JSON number as a float, but `str_to_var` keeps integers.
        let body = "
            EditorInterface.get_editor_settings().set_setting(args[0], str_to_var(args[1]))
            await d.frames(1)";
        self.run_with(body, [name, &json!(value).to_string()]);
    }

    /// Lets this many frames pass.
    pub fn frames(&self, count: u32) {
        self.run_with("await d.frames(args)", count);
    }

    /// Blocks the editor's main thread for this long, as an import does. Returns as that begins.
    pub fn stall(&self, duration: Duration) {
        self.run_with(
            "OS.delay_msec.call_deferred(int(args))",
            duration.as_millis(),
        );
    }

    /// Stops painting the window, which without a GPU takes most of an editor's time. Controls are
    /// still laid out and asked to draw, and [`Self::screenshot`] still works.
    pub fn stop_rendering(&self) {
        self.run("RenderingServer.render_loop_enabled = false");
    }

    /// Saves the window as a PNG. Needs [`super::Builder::window`].
    pub fn screenshot(&self, path: impl AsRef<Path>) {
        let path = match path::absolute(path) {
            Ok(path) => path,
            Err(error) => self.fail(&error.to_string()),
        };
        // Godot does not make the folders.
        if let Err(error) = create_file(&path) {
            self.fail(&format!("{error:#}"));
        }
        let is_saved: bool = self.evaluate("return await d.screenshot(args)", &path);
        assert!(is_saved, "cannot save {}", path.display());
    }
}

/// The path with `res://` in front, which tests may leave out.
fn resource_path(path: &str) -> String {
    format!("res://{}", path.trim_start_matches("res://"))
}
