//! Follows a request's target through the user's edits.

use std::ops::Range;

use super::{Buffer, MarkerTail, Snapshot, Target};
use crate::text::{Span, diff};

#[derive(Debug)]
pub struct Anchor {
    /// `None` if the block is just the markers and what lies between them.
    block: Option<Span>,
    /// The block's lines when the anchor was made, without their indents.
    block_text: Vec<String>,
    markers: Vec<TrackedMarker>,
}

#[derive(Debug)]
struct TrackedMarker {
    span: Span,
    text: String,
}

impl Anchor {
    pub fn new(buffer: &mut Buffer, target: &Target) -> Self {
        let mut markers = Vec::new();
        for &line in &target.markers {
            markers.push(TrackedMarker {
                span: buffer.track(line..line + 1),
                text: buffer.lines()[line].trim().to_owned(),
            });
        }
        let mut block = None;
        if lines_from_first_to_last(&target.markers) != target.block {
            block = Some(buffer.track(target.block.clone()));
        }
        let block_text = trimmed(buffer, target.block.clone());
        Self {
            block,
            block_text: block_text.into_iter().map(str::to_owned).collect(),
            markers,
        }
    }

    /// Where the target is now. `None` once the user has deleted it or reworded its marker.
    pub fn locate(&self, buffer: &Buffer) -> Option<Target> {
        let mut markers = Vec::new();
        for marker in &self.markers {
            markers.push(marker.locate(buffer)?);
        }
        markers.sort_unstable();
        markers.dedup();
        let block = match &self.block {
            Some(span) => self.without_neighbours(buffer, span.lines()),
            None => lines_from_first_to_last(&markers),
        };
        if block.is_empty() {
            return None;
        }
        Some(Target { block, markers })
    }

    /// True if the block still says what it did, whatever saving has done to its white space.
    pub fn is_intact(&self, buffer: &Buffer) -> bool {
        let target = self.locate(buffer);
        target.is_some_and(|target| trimmed(buffer, target.block) == self.block_text)
    }

    /// The buffer as it is now, if the target is still in it.
    pub fn snapshot(&self, buffer: &Buffer) -> Option<Snapshot> {
        let mut snapshot = buffer.snapshot(self.locate(buffer)?);
        for marker in &self.markers {
            let line = marker.locate(buffer)?;
            let tail = buffer.lines()[line].trim()[marker.text.len()..].trim_start();
            if !tail.is_empty() {
                snapshot.marker_tails.push(MarkerTail {
                    line,
                    text: tail.to_owned(),
                });
            }
        }
        Some(snapshot)
    }

    /// Joining a neighbouring line and splitting it off again leaves that line inside the span.
    fn without_neighbours(&self, buffer: &Buffer, span: Range<usize>) -> Range<usize> {
        if span.len() <= self.block_text.len() {
            return span;
        }
        let wanted: Vec<&str> = self.block_text.iter().map(String::as_str).collect();
        match diff::find_once(&trimmed(buffer, span.clone()), &wanted) {
            Some(found) => span.start + found.start..span.start + found.end,
            None => span,
        }
    }
}

impl TrackedMarker {
    fn locate(&self, buffer: &Buffer) -> Option<usize> {
        let mut lines = self.span.lines();
        lines.find(|line| buffer.lines()[*line].trim().starts_with(&self.text))
    }
}

fn lines_from_first_to_last(lines: &[usize]) -> Range<usize> {
    match (lines.first(), lines.last()) {
        (Some(first), Some(last)) => *first..last + 1,
        _ => 0..0,
    }
}

fn trimmed(buffer: &Buffer, lines: Range<usize>) -> Vec<&str> {
    buffer.lines()[lines]
        .iter()
        .map(|line| line.trim())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What has become of an `#F` block after `edits`, each an action of its own.
    fn after(edits: &[(Range<usize>, &str)]) -> String {
        let mut buffer = Buffer::new("a\n#F x\nif b:\n    c\n    d\n/#\ne");
        let target = Target {
            block: 1..6,
            markers: vec![1, 5],
        };
        let anchor = Anchor::new(&mut buffer, &target);
        for (old, new) in edits {
            buffer.replace(old.clone(), new.split('\n').map(str::to_owned).collect());
            buffer.settle();
        }
        match anchor.locate(&buffer) {
            Some(target) if anchor.is_intact(&buffer) => format!("at {:?}", target.block),
            Some(_) => "edited".into(),
            None => "gone".into(),
        }
    }

    #[test]
    fn edits_outside_and_saving_keep_the_target() {
        assert_eq!(after(&[(0..1, "a\n\n"), (7..8, "/#\nmore")]), "at 3..8");
        assert_eq!(after(&[(3..5, "\tc  \n\td")]), "at 1..6");
        assert_eq!(after(&[(5..7, "/#e"), (5..6, "/#\ne")]), "at 1..6");
    }

    #[test]
    fn a_change_inside_is_seen() {
        for edit in [(3..4, "    c2"), (3..4, "    c\n"), (5..6, "/# more")] {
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
