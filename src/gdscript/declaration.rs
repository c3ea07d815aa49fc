//! One class member as text, apart from any script.

use std::ops::Range;

use super::{Member, MemberKind, Script};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    pub kind: MemberKind,
    /// See [`Member::key`].
    pub key: String,
    /// At column 0 and indented with tabs, with its comments and annotations.
    pub lines: Vec<String>,
}

impl Declaration {
    pub fn script(&self) -> Script<'_> {
        Script::from_strings(&self.lines)
    }

    /// The lines at the end of `member` that say just what this does, if they do.
    pub fn lines_in(&self, script: &Script, member: &Member) -> Option<Range<usize>> {
        let lines = member.lines.end.checked_sub(self.lines.len())?..member.lines.end;
        for (theirs, own) in script.lines[lines.clone()].iter().zip(&self.lines) {
            if theirs.text.trim() != own.trim() {
                return None;
            }
        }
        Some(lines)
    }
}

impl Member {
    /// What tells it from the other members of its class: its name, or an unnamed enum's text.
    pub fn key(&self) -> &str {
        if self.name.is_empty() {
            &self.signature
        } else {
            &self.name
        }
    }
}
