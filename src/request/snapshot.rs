//! A buffer at one moment, with the place in it that a request is about.

use std::sync::Arc;

use super::Target;
use super::marker_line::is_closed_marker;
use crate::gdscript::{IndentStyle, Script};

#[derive(Debug, Clone)]
pub struct Snapshot {
    /// The script's `res://` path.
    pub path: String,
    /// The whole buffer, markers included.
    pub text: Arc<str>,
    pub target: Target,
    pub marker_tails: Vec<MarkerTail>,
    /// The editor's setting, for a script with no indented line yet.
    pub default_style: IndentStyle,
    /// The [`Buffer::version`](super::Buffer::version) that `text` had.
    pub version: u64,
}

/// Text that has come to stand after a marker on its line, typed there or joined from below.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MarkerTail {
    pub line: usize,
    pub text: String,
}

impl Snapshot {
    pub fn lines(&self) -> Vec<&str> {
        self.text.split('\n').collect()
    }

    pub fn script(&self) -> Script<'_> {
        Script::from_lines(self.text.split('\n'))
    }

    /// The block's lines without the markers.
    pub fn code(&self) -> Vec<String> {
        let lines = self.lines();
        let code_lines = self.target.code_lines();
        code_lines.map(|line| lines[line].to_owned()).collect()
    }

    /// The text as the model and the compiler read it. See [`without_markers`].
    pub fn unmarked_text(&self) -> String {
        without_markers(&self.script(), &self.target.markers)
    }

    /// The style that new code takes. `script` is [`Self::script`].
    pub fn style(&self, script: &Script) -> IndentStyle {
        IndentStyle::of(script, &self.target.block).unwrap_or(self.default_style)
    }
}

/// The script's text with only the indent left of the lines in `own`, and of every closed marker.
///
/// Other requests' markers would confuse the model, and a bare `/#` is a syntax error to Godot.
pub fn without_markers(script: &Script, own: &[usize]) -> String {
    let mut lines = Vec::with_capacity(script.lines.len());
    for line in &script.lines {
        if own.contains(&line.number) || is_closed_marker(line) {
            lines.push(line.indent());
        } else {
            lines.push(line.text);
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_blanked_except_in_strings() {
        let script = Script::new("\t#F a\nb\n/#\n#I other /#\ns = '''\n/#\n'''");
        assert_eq!(
            without_markers(&script, &[0, 2]),
            "\t\nb\n\n\ns = '''\n/#\n'''"
        );
    }
}
