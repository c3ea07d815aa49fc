//! Seeds the mistakes that models make into true function bodies.

use std::ops::Range;

use godex::gdscript::{Line, Script, TokenKind};
use regex::Regex;

use crate::samples::Sample;

pub struct MistakeKind {
    pub name: &'static str,
    /// Patterns in a true body, each with the mistake that replaces it.
    replacements: &'static [(&'static str, &'static str)],
}

pub const KINDS: [MistakeKind; 4] = [
    MistakeKind {
        name: "Godot 3 calls",
        replacements: &[
            (r"\.instantiate\(", ".instance("),
            (r"\.is_empty\(", ".empty("),
            (r"\.remove_at\(", ".remove("),
            (r"\.reverse\(", ".invert("),
            (r"\.change_scene_to_file\(", ".change_scene("),
            (r"\.limit_length\(", ".clamped("),
            (r"\bdeg_to_rad\(", "deg2rad("),
            (r"\brandf_range\(", "rand_range("),
            (r"\bsnapped[fi]?\(", "stepify("),
            (r"\bqueue_redraw\(", "update("),
            (r"\bTime\.get_ticks_msec\(", "OS.get_ticks_msec("),
            (r"\bPacked(String|Byte|Vector2)Array\(", "Pool${1}Array("),
            (r"\bawait ([\w.()]+)\.(\w+)$", r#"yield($1, "$2")"#),
            (r"\b(\w+)\.connect\((\w+)\)", r#"connect("$1", self, "$2")"#),
        ],
    },
    MistakeKind {
        name: "`:=` on a Variant",
        replacements: &[
            (
                concat!(
                    r"^(\s+var \w+)(?:: ?[\w.\[\]]+ | )= ",
                    r"(.*\.(?:get|pop_back|pop_front|front|back|get_meta|call)\(.*)",
                ),
                "$1 := $2",
            ),
            (
                r"^(\s+var (\w+)) ?:[\w. ]*= ?([\w.]+)$",
                "$1 := {0: $3}.get(0)",
            ),
        ],
    },
    MistakeKind {
        name: "misspelt members",
        replacements: &[(r"([\w)\]]\.[A-Za-z_]\w)(\w)(\w+)", "$1$2$2$3")],
    },
    MistakeKind {
        name: "wrong node paths",
        replacements: &[(r"((?:\$|(?:^|[\s(=])%)[A-Za-z_][\w/]*)", "${1}Node")],
    },
];

/// A script with one mistake in a function's body.
pub struct SeededScript {
    pub text: String,
    /// The line that has the mistake.
    pub line: String,
}

pub struct Seeder {
    replacements: Vec<(Regex, &'static str)>,
}

impl Seeder {
    pub fn new(kind: &MistakeKind) -> Self {
        let mut replacements = Vec::new();
        for (pattern, mistake) in kind.replacements {
            let pattern = Regex::new(pattern).expect("the pattern is valid");
            replacements.push((pattern, *mistake));
        }
        Self { replacements }
    }

    /// Seeds one mistake, the same on every run. `None` if the body has no place for one.
    pub fn seed(&self, sample: &Sample) -> Option<SeededScript> {
        let script = Script::new(&sample.source);
        let mut choices = Vec::new();
        for line in &script.lines[sample.body.clone()] {
            for wrong in self.wrong_versions(line) {
                choices.push((line.number, wrong));
            }
        }
        let (number, line) = &choices[sample.body.start.checked_rem(choices.len())?];
        let mut lines: Vec<&str> = script.lines.iter().map(|line| line.text).collect();
        lines[*number] = line;
        Some(SeededScript {
            text: lines.join("\n"),
            line: line.clone(),
        })
    }

    /// The line with each mistake that fits it.
    fn wrong_versions(&self, line: &Line) -> Vec<String> {
        let mut versions = Vec::new();
        for range in outside_strings_and_comments(line) {
            let code = &line.text[range.clone()];
            for (pattern, mistake) in &self.replacements {
                let needs_whole_line = pattern.as_str().ends_with('$');
                if pattern.is_match(code) && (code == line.text || !needs_whole_line) {
                    let mut version = line.text.to_owned();
                    version.replace_range(range.clone(), &pattern.replace(code, *mistake));
                    versions.push(version);
                }
            }
        }
        versions
    }
}

fn outside_strings_and_comments(line: &Line) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for token in line.tokens() {
        if matches!(token.kind, TokenKind::String | TokenKind::Comment) {
            ranges.push(start..token.start);
            start = token.end();
        }
    }
    ranges.push(start..line.text.len());
    ranges
}
