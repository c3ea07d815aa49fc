//! What a user sees of Godex in the editor.

use super::Editor;

impl Editor {
    pub fn set(&self, key: &str, value: impl serde::Serialize) {
        self.set_setting(&format!("GodexCLI/{key}"), value);
    }

    /// The labels and previews drawn over the current script, as a screen reader gets them.
    pub fn drawn(&self) -> String {
        let body = "await d.frames(2)\nvar overlay = edit.get_node_or_null('GodexOverlay')\n\
                    return overlay.accessibility_description if overlay and overlay.visible else ''";
        self.run(body).as_str().unwrap_or_default().into()
    }

    /// What Godex has printed to Output about requests, oldest first.
    pub fn reports(&self) -> Vec<String> {
        let log = self.log();
        let report = |text: &str| {
            let mut lines = text.lines();
            let first = lines.next().filter(|line| line.contains(" (res://"))?;
            Some(
                [first]
                    .into_iter()
                    .chain(lines.take_while(|line| line.starts_with("    ")))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        };
        log.split("\nGodex ").skip(1).filter_map(report).collect()
    }

    /// Does `act`, and waits for the report of the request that this ends.
    #[track_caller]
    pub fn report_of(&self, act: impl FnOnce()) -> String {
        let before = self.reports().len();
        act();
        self.wait_until(|_| self.reports().len() > before);
        self.reports().swap_remove(before)
    }

    #[track_caller]
    pub fn wait_for_drawn(&self, text: &str) {
        self.wait_until(|_| self.drawn().contains(text));
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(|editor| editor.text() == text);
    }
}
