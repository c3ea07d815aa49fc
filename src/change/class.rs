//! The class, outer or inner, that a place in a script belongs to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::gdscript::{IndentStyle, Member, MemberKind, Script, outline};
use crate::request::is_closed_marker;

/// The style guide's blank lines around a function.
pub const STANDARD_GAP: usize = 2;

pub struct ClassScope {
    pub members: Vec<Member>,
    /// From the first line that a member could stand on.
    pub lines: Range<usize>,
    /// The first line after `extends` and the like.
    pub header_end: usize,
    /// The depth of its members.
    pub depth: usize,
}

impl ClassScope {
    /// The class of code that stands on `line` at `depth`.
    pub fn around(script: &Script, line: usize, depth: usize, style: IndentStyle) -> Self {
        let outline = outline(script);
        let mut class = Self {
            members: outline.members,
            lines: 0..script.lines.len(),
            header_end: outline.header_end,
            depth: 0,
        };
        let Some(previous) = script.previous_statement(line) else {
            return class;
        };
        while depth > class.depth
            && let Some(index) = class.members.iter().position(|member| {
                member.kind == MemberKind::Class
                    && (member.declared_at..member.lines.end).contains(&previous)
            })
        {
            let inner = class.members.swap_remove(index);
            let start = script.logical_line(inner.declared_at).end;
            class.lines = start..inner.lines.end.max(start);
            class.header_end = start;
            class.members = inner.members;
            class.depth += style.step();
            if let Some(first) = script.next_statement(start)
                && first < class.lines.end
            {
                class.depth = script.lines[first].depth();
                if script.lines[first].first_word() == "extends" {
                    class.header_end = first + 1;
                }
            }
        }
        class
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.key() == key)
    }

    /// The blank lines that the class most often has between two functions, if it shows any habit.
    /// A gap with a marker in it is not counted, since the marker may stand on a blank line.
    pub fn usual_gap(&self, script: &Script) -> Option<usize> {
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        for pair in self.members.windows(2) {
            if pair[0].kind != MemberKind::Function || pair[1].kind != MemberKind::Function {
                continue;
            }
            let between = &script.lines[pair[0].lines.end - 1..pair[1].declared_at];
            let gap = &script.lines[pair[0].lines.end..pair[1].lines.start];
            if !between.iter().any(is_closed_marker) && gap.iter().all(|line| line.is_blank()) {
                *counts.entry(gap.len()).or_default() += 1;
            }
        }
        let most_often = counts
            .into_iter()
            .min_by_key(|(gap, count)| Reverse((*count, *gap)));
        most_often.map(|(gap, _)| gap)
    }
}
