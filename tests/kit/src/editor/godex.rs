//! What a user sets and sees of Godex in the editor.

use serde::Serialize;

use super::Editor;

impl Editor {
    /// Ticks or clears Godex's box under Project Settings > Plugins.
    pub fn set_addon_enabled(&self, enabled: bool) {
        let body = "
            EditorInterface.set_plugin_enabled('godex-cli', args)
            await d.frames(2)";
        self.run_with(body, enabled);
    }

    /// Changes one of Godex's settings, such as `keep_warm`.
    pub fn set(&self, key: &str, value: impl Serialize) {
        self.set_setting(&format!("GodexCLI/{key}"), value);
    }

    /// The labels and previews drawn over the current script, as a screen reader gets them.
    pub fn drawn(&self) -> String {
        let body = "
            await d.frames(2)
            var overlay = edit.get_node_or_null('GodexOverlay')
            return overlay.accessibility_description if overlay and overlay.visible else ''";
        self.evaluate(body, ())
    }

    /// What Godex has printed to Output about requests, oldest first, without the word `Godex`.
    pub fn reports(&self) -> Vec<String> {
        let log = self.log();
        let messages = log.split("\nGodex ").skip(1);
        messages.filter_map(leading_report).collect()
    }

    /// Does `act`, and waits for the report of the request that this ends.
    #[track_caller]
    pub fn report_of(&self, act: impl FnOnce()) -> String {
        let before = self.reports().len();
        act();
        self.wait_until(|editor| editor.reports().len() > before);
        self.reports().swap_remove(before)
    }

    /// Waits until [`Self::drawn`] contains `text`.
    #[track_caller]
    pub fn wait_for_drawn(&self, text: &str) {
        self.wait_until(|editor| editor.drawn().contains(text));
    }

    /// Waits until the current tab holds exactly `text`.
    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(|editor| editor.text() == text);
    }
}

/// The report that `text` starts with, if any: a line that names a script, and the indented lines
/// below it.
fn leading_report(text: &str) -> Option<String> {
    let mut lines = text.lines();
    let first = lines.next()?;
    if !first.contains(" (res://") {
        return None;
    }
    let mut report = vec![first];
    report.extend(lines.take_while(|line| line.starts_with("    ")));
    Some(report.join("\n"))
}
