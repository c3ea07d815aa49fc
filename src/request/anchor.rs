//! Follows a request's target through the user's edits, and tells whether it still holds what was sent.

use crate::gdscript::{Line, Script};
use crate::request::target::Target;
use crate::text::diff;
use crate::text::document::{Document, Span};

#[derive(Debug)]
pub struct Anchor {
    block: Span,
    block_text: Vec<String>,
    markers: Vec<(Span, String)>,
    fingerprint: Fingerprint,
}

/// A target's text, blind to what saving changes: the style of indent and white space at line ends.
#[derive(Debug, PartialEq, Eq)]
struct Fingerprint {
    /// Each line's text, and how many different depths of the block lie left of it.
    code: Vec<(usize, String)>,
    /// Each marker's text, and its place if it is inside the block.
    markers: Vec<(Option<usize>, String)>,
    in_string: bool,
}

impl Anchor {
    pub fn new(document: &mut Document, target: &Target) -> Self {
        let trimmed = |document: &Document, line: usize| document.lines()[line].trim().to_owned();
        Self {
            block: document.track(target.block.clone()),
            block_text: target
                .block
                .clone()
                .map(|line| trimmed(document, line))
                .collect(),
            markers: target
                .markers
                .iter()
                .map(|&at| (document.track(at..at + 1), trimmed(document, at)))
                .collect(),
            fingerprint: Fingerprint::of(document, target),
        }
    }

    /// Where the target is now. `None` once the user has deleted it, or changed what its marker says.
    pub fn locate(&self, document: &Document) -> Option<Target> {
        let lines = document.lines();
        let find = |(span, text): &(Span, String)| {
            span.lines()
                .find(|line| lines[*line].trim().starts_with(text))
        };
        let mut markers: Vec<usize> = self.markers.iter().map(find).collect::<Option<_>>()?;
        markers.sort_unstable();
        markers.dedup();
        let mut block = self.block.lines();
        // Joining a neighbouring line and splitting it off again leaves that line inside the span.
        if block.len() > self.block_text.len() {
            let now: Vec<&str> = lines[block.clone()]
                .iter()
                .map(|line| line.trim())
                .collect();
            let sent: Vec<&str> = self.block_text.iter().map(String::as_str).collect();
            if let Some(found) = diff::find_once(&now, &sent) {
                block = block.start + found.start..block.start + found.end;
            }
        }
        (!block.is_empty()).then_some(Target { block, markers })
    }

    /// The target, if it is as it was when the anchor was made.
    pub fn intact(&self, document: &Document) -> Option<Target> {
        self.locate(document)
            .filter(|target| Fingerprint::of(document, target) == self.fingerprint)
    }
}

impl Fingerprint {
    fn of(document: &Document, target: &Target) -> Self {
        let lines = document.lines();
        let code = Script::from_lines(target.code_lines().map(|line| lines[line].as_str()));
        let is_indented = |line: &&Line| !line.is_blank() && !line.starts_in_string();
        let mut depths: Vec<usize> = code
            .lines
            .iter()
            .filter(is_indented)
            .map(Line::depth)
            .collect();
        depths.sort_unstable();
        depths.dedup();
        let essence = |line: &Line| {
            let text = if line.starts_in_string() {
                line.text
            } else {
                line.text.trim_start()
            };
            let text = if line.ends_in_string() {
                text
            } else {
                text.trim_end()
            };
            let rank = if is_indented(&line) {
                depths.partition_point(|depth| *depth < line.depth())
            } else {
                0
            };
            (rank, text.to_owned())
        };
        let marker = |line: &usize| {
            (
                target
                    .block
                    .contains(line)
                    .then(|| line - target.block.start),
                lines[*line].trim().to_owned(),
            )
        };
        Self {
            code: code.lines.iter().map(essence).collect(),
            markers: target.markers.iter().map(marker).collect(),
            in_string: document.starts_in_string(target.block.start),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn after(edits: &[(Range<usize>, &str)]) -> String {
        let mut document = Document::new("a\n#F x\nif b:\n    c\n    d\n/#\ne");
        let anchor = Anchor::new(
            &mut document,
            &Target {
                block: 1..6,
                markers: vec![1, 5],
            },
        );
        for (old, new) in edits {
            document.replace(old.clone(), new.split('\n').map(str::to_owned).collect());
            document.settle();
        }
        match (anchor.intact(&document), anchor.locate(&document)) {
            (Some(target), _) => format!("at {:?}", target.block),
            (None, Some(_)) => "edited".into(),
            (None, None) => "gone".into(),
        }
    }

    #[test]
    fn edits_outside_and_saving_keep_the_target() {
        assert_eq!(after(&[(0..1, "a\n\n"), (7..8, "/#\nmore")]), "at 3..8");
        assert_eq!(after(&[(3..5, "\tc  \n\td")]), "at 1..6");
        assert_eq!(after(&[(5..7, "/#e"), (5..6, "/#\ne")]), "at 1..6");
    }

    #[test]
    fn any_other_change_inside_is_seen() {
        for edit in [
            (3..4, "    c2"),
            (4..5, "d"),
            (3..4, "    c\n"),
            (5..6, "/# more"),
        ] {
            assert_eq!(after(std::slice::from_ref(&edit)), "edited", "{edit:?}");
        }
    }

    #[test]
    fn a_deleted_or_reworded_marker_is_gone() {
        for edit in [(0..2, "a"), (5..6, "/"), (1..2, "#F y"), (0..7, "")] {
            assert_eq!(after(std::slice::from_ref(&edit)), "gone", "{edit:?}");
        }
    }
}
