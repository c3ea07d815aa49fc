//! Finds the line on which a script's author would put a new member.

use std::ops::Range;

use super::class::ClassScope;
use super::declarations::export_group_line;
use crate::gdscript::{
    CALLBACKS, Declaration, Line, Member, MemberKind, Script, starts_export_group,
};
use crate::request::closes_block;

/// Words that make a comment at the top of a script its licence, not the first member's comment.
const LICENCE_WORDS: [&str; 4] = ["copyright", "licen", "spdx", "©"];

/// The style guide's order: by kind, and among functions the engine's callbacks first.
pub fn rank(kind: MemberKind, name: &str) -> (MemberKind, usize) {
    let callback = CALLBACKS.iter().position(|callback| *callback == name);
    (kind, callback.unwrap_or(usize::MAX))
}

pub struct Slots<'s, 'a> {
    script: &'s Script<'a>,
    class: &'s ClassScope,
    /// The lines that open an export group.
    export_groups: Vec<usize>,
    /// The outermost regions that do not hold the answer's own code.
    regions: Vec<Range<usize>>,
}

impl<'s, 'a> Slots<'s, 'a> {
    /// `answer_line` is where the answer's code stands.
    pub fn new(script: &'s Script<'a>, class: &'s ClassScope, answer_line: usize) -> Self {
        let mut slots = Self {
            script,
            class,
            export_groups: Vec::new(),
            regions: Vec::new(),
        };
        let mut open_regions = Vec::new();
        for line in &script.lines[class.lines.clone()] {
            if line.depth() != class.depth {
                continue;
            }
            if line.starts_region() {
                open_regions.push(line.number);
            } else if line.ends_region()
                && let Some(start) = open_regions.pop()
                && !(start..=line.number).contains(&answer_line)
            {
                slots.regions.retain(|inner| inner.start < start);
                slots.regions.push(start..line.number + 1);
            } else if line.text.contains("@export_") && starts_export_group(line.first_word()) {
                slots.export_groups.push(line.number);
            }
        }
        slots
    }

    /// The line to insert `new` before.
    pub fn line_for(&self, new: &Declaration) -> usize {
        let mut members: &[Member] = &self.class.members;
        if new.kind == MemberKind::ExportVariable {
            match (self.group_of(new), self.export_groups.first()) {
                (Some(group), _) => return self.end_of_group(group),
                // Below a group's heading it would join that group.
                (None, Some(&first_group)) if export_group_line(new).is_none() => {
                    members = &members
                        [..members.partition_point(|member| member.lines.end <= first_group)];
                }
                _ => {}
            }
        }
        let earlier = members
            .iter()
            .filter(|member| rank_of(member) <= rank(new.kind, &new.key));
        match earlier.max_by_key(|member| rank_of(member)) {
            Some(previous) => self.outside_regions(self.after(previous), new),
            None => self.after_header(),
        }
    }

    /// The line of the script's export group that `new` names too.
    pub fn group_of(&self, new: &Declaration) -> Option<usize> {
        let heading = new.lines[export_group_line(new)?].trim();
        let mut groups = self.export_groups.iter().copied();
        groups.find(|line| self.script.lines[*line].code() == heading)
    }

    /// The line after `member`, and after the comments that hang on to its end.
    pub fn after(&self, member: &Member) -> usize {
        let mut end = member.lines.end;
        let next_member = self
            .class
            .members
            .iter()
            .find(|next| next.lines.start >= end);
        let next_start = next_member.map_or(usize::MAX, |next| next.lines.start);
        for line in &self.script.lines[end..] {
            let is_attached =
                line.number == end && line.number < next_start && is_plain_comment(line);
            // The member may also be the end of another request's block, which must stay whole.
            if is_attached || is_commented_out_body(line) || closes_block(line) {
                end = line.number + 1;
            } else if !line.is_blank() {
                break;
            }
        }
        end
    }

    fn end_of_group(&self, heading: usize) -> usize {
        let next_heading = self.export_groups.iter().find(|line| **line > heading);
        let group = heading..next_heading.copied().unwrap_or(usize::MAX);
        let last = self.class.members.iter().rfind(|member| {
            member.kind == MemberKind::ExportVariable && group.contains(&member.declared_at)
        });
        last.map_or(heading + 1, |last| self.after(last))
    }

    /// The line after the class's header, and after the comments that belong to the whole script.
    fn after_header(&self) -> usize {
        let start = self.class.header_end;
        let lines = &self.script.lines[start..self.class.lines.end.max(start)];
        let first_member = self
            .class
            .members
            .first()
            .map_or(usize::MAX, |member| member.lines.start);
        let mut end = start;
        let mut run_start = start;
        for line in lines {
            if is_plain_comment(line) {
                let is_licence = lines[run_start - start..=line.number - start]
                    .iter()
                    .any(mentions_licence);
                let is_loose = run_start == start && line.number < first_member;
                let is_doc = line.is_doc_comment() && line.number >= first_member;
                if is_loose || is_licence && !is_doc {
                    end = line.number + 1;
                }
            } else if line.is_blank() {
                run_start = line.number + 1;
            } else {
                break;
            }
        }
        end
    }

    /// Moves `line` out of a region that is about something else than `new`.
    fn outside_regions(&self, line: usize, new: &Declaration) -> usize {
        let Some(region) = self
            .regions
            .iter()
            .find(|region| region.start < line && line < region.end)
        else {
            return line;
        };
        let title = self.script.lines[region.start].text.to_lowercase();
        if title_words(new.kind)
            .iter()
            .any(|word| title.contains(word))
        {
            return line;
        }
        let mut members = self.class.members.iter();
        let has_later_kind =
            members.any(|member| region.contains(&member.declared_at) && member.kind > new.kind);
        if !has_later_kind {
            return region.end;
        }
        let above = self.script.lines[..region.start]
            .iter()
            .rposition(|line| !line.is_blank());
        above.map_or(region.start, |above| above + 1)
    }
}

fn rank_of(member: &Member) -> (MemberKind, usize) {
    rank(member.kind, &member.name)
}

/// Words in the title of a region that is meant for members of this kind.
fn title_words(kind: MemberKind) -> &'static [&'static str] {
    match kind {
        MemberKind::Signal => &["signals"],
        MemberKind::Enum => &["enum"],
        MemberKind::Constant => &["const"],
        MemberKind::ExportVariable => &["export", "var"],
        MemberKind::OnreadyVariable => &["onready", "var"],
        MemberKind::StaticVariable | MemberKind::Variable => &["var"],
        MemberKind::Function => &["helper", "private"],
        MemberKind::Class => &["classes"],
    }
}

fn is_plain_comment(line: &Line) -> bool {
    line.is_comment() && !line.starts_region() && !line.ends_region()
}

/// True for a comment at column 0 whose text is indented, as a commented-out statement's is.
fn is_commented_out_body(line: &Line) -> bool {
    ["#\t", "# \t", "#  "]
        .iter()
        .any(|start| line.text.starts_with(start))
}

fn mentions_licence(line: &Line) -> bool {
    let text = line.text.to_lowercase();
    LICENCE_WORDS.iter().any(|word| text.contains(word))
}
