//! Adds an answer's new members to their class: never twice, and each variable after those that
//! its initial value reads.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::class::{ClassScope, STANDARD_GAP};
use super::declarations::export_group_line;
use super::slot::Slots;
use super::{Concern, Proposal};
use crate::gdscript::{
    Declaration, IndentScale, IndentStyle, Initializers, MemberKind, Script, outline, reindent,
    words,
};
use crate::request::closes_block;
use crate::text::Hunk;

#[derive(Debug, Default)]
pub struct Placement {
    pub hunks: Vec<Hunk>,
    /// The members that stand in the script because of this answer or the ones that it revises.
    pub declared: Vec<Declaration>,
    pub concerns: Vec<Concern>,
}

pub struct Placer<'s, 'a> {
    pub script: &'s Script<'a>,
    pub class: &'s ClassScope,
    pub style: IndentStyle,
    /// Where the answer's code stands.
    pub answer_line: usize,
}

/// A new member, and the line that it goes before.
struct Addition {
    declaration: Declaration,
    line: usize,
}

/// What decides the blank lines beside a member.
#[derive(Clone, Copy, PartialEq)]
struct MemberShape {
    kind: MemberKind,
    is_one_line: bool,
}

impl Placer<'_, '_> {
    /// A member of an earlier answer is replaced if it is declared again, and removed if that
    /// answer is rolled back and nothing uses it any more. Once the user has touched it, it is
    /// theirs.
    pub fn place(&self, proposal: &Proposal) -> Placement {
        let mut placement = Placement::default();
        let mut new = Vec::new();
        for declaration in &proposal.declarations {
            let Some(member) = self.class.member(&declaration.key) else {
                new.push(declaration);
                continue;
            };
            let earlier = proposal
                .earlier_declarations
                .iter()
                .find(|old| old.key == declaration.key);
            if let Some(old) = earlier.and_then(|old| old.lines_in(self.script, member)) {
                placement.hunks.push(Hunk {
                    old,
                    new: self.indented(declaration),
                });
                placement.declared.push(declaration.clone());
            } else if without_group(declaration)
                .lines_in(self.script, member)
                .is_none()
            {
                placement
                    .concerns
                    .push(Concern::AlreadyDeclared(declaration.key.clone()));
            }
        }
        let additions = self.order(&new);
        placement.declared.extend(
            additions
                .iter()
                .map(|addition| addition.declaration.clone()),
        );
        self.keep_or_remove_earlier(proposal, &mut placement);

        for group in additions.chunk_by(|first, second| first.line == second.line) {
            placement.hunks.push(self.insertion(group));
        }
        placement.hunks = without_overlaps(placement.hunks);
        placement
    }

    fn keep_or_remove_earlier(&self, proposal: &Proposal, placement: &mut Placement) {
        let mut removed = Vec::new();
        for old in &proposal.earlier_declarations {
            if proposal.declarations.iter().any(|new| new.key == old.key) {
                continue;
            }
            let member = self.class.member(&old.key);
            let Some(lines) = member.and_then(|member| old.lines_in(self.script, member)) else {
                continue;
            };
            if !proposal.rolls_back || self.is_used(old, &lines, proposal) {
                placement.declared.push(old.clone());
                continue;
            }
            removed.push(lines);
        }
        removed.sort_by_key(|lines| lines.start);
        for run in removed.chunk_by(|first, second| first.end == second.start) {
            placement.hunks.push(Hunk {
                old: self.with_gap(run[0].start..run[run.len() - 1].end),
                new: Vec::new(),
            });
        }
    }

    /// `lines` with the blank lines that would be one gap too many without them.
    fn with_gap(&self, mut lines: Range<usize>) -> Range<usize> {
        let below = self.script.lines[lines.end..].iter();
        let blank_below = below.take_while(|line| line.is_blank()).count();
        if lines.start == 0 {
            lines.end += blank_below;
        } else if blank_below > 0 || lines.end == self.script.lines.len() {
            while lines.start > 0 && self.script.lines[lines.start - 1].is_blank() {
                lines.start -= 1;
            }
        }
        lines
    }

    /// True if any text but the declaration's own `lines` has its name, or one of its enum's
    /// values.
    fn is_used(&self, old: &Declaration, lines: &Range<usize>, proposal: &Proposal) -> bool {
        let mut names = vec![old.key.as_str()];
        if let (MemberKind::Enum, Some(member)) = (old.kind, self.class.member(&old.key)) {
            names.extend(member.members.iter().map(|value| value.name.as_str()));
        }
        let others = self
            .script
            .lines
            .iter()
            .filter(|line| !lines.contains(&line.number));
        let declared = proposal.declarations.iter().flat_map(|new| &new.lines);
        let texts = others
            .map(|line| line.text)
            .chain(declared.map(String::as_str));
        texts.flat_map(words).any(|word| names.contains(&word))
    }

    /// Gives each new member its line, in the order in which they are to stand.
    fn order(&self, new: &[&Declaration]) -> Vec<Addition> {
        let new_script =
            Script::from_lines(new.iter().flat_map(|new| &new.lines).map(String::as_str));
        let new_members = outline(&new_script).members;
        let mut initializers = Initializers::default();
        initializers.add(self.script, &self.class.members);
        initializers.add(&new_script, &new_members);

        let mut order = VariableOrder {
            class: self.class,
            slots: Slots::new(self.script, self.class, self.answer_line),
            new: new.iter().map(|new| (new.key.as_str(), *new)).collect(),
            initializers: &initializers,
            latest_lines: HashMap::new(),
            lines: HashMap::new(),
            additions: Vec::new(),
        };
        order.find_latest_lines();
        for declaration in new {
            order.add(declaration);
        }
        let mut additions = order.additions;
        additions.sort_by_key(|addition| addition.line);

        // An export that follows its group's heading does not repeat it.
        let mut last_heading = None;
        for addition in &mut additions {
            let declaration = &mut addition.declaration;
            let Some(heading) =
                export_group_line(declaration).map(|line| declaration.lines[line].clone())
            else {
                continue;
            };
            if order.slots.group_of(declaration).is_some()
                || last_heading.as_ref() == Some(&heading)
            {
                *declaration = without_group(declaration);
            }
            last_heading = Some(heading);
        }
        additions
    }

    /// The hunk for members that go before the same line, with blank lines around them.
    fn insertion(&self, group: &[Addition]) -> Hunk {
        let line = group[0].line;
        let members = &self.class.members;
        let function_gap = self.class.usual_gap(self.script).unwrap_or(STANDARD_GAP);
        let above = members.iter().rfind(|member| member.lines.end <= line);
        let mut above = above.map(|member| MemberShape::new(member.kind, member.lines.len()));
        let lines_above = self.script.lines[self.class.lines.start..line].iter().rev();
        let mut blank_lines = lines_above.take_while(|line| line.is_blank()).count();
        let is_at_top = line - blank_lines == self.class.lines.start;
        if line > blank_lines && self.script.lines[line - blank_lines - 1].ends_region() {
            above = above.map(|shape| MemberShape::new(shape.kind, 2));
        }

        let mut new = Vec::new();
        for Addition { declaration, .. } in group {
            let own = MemberShape::new(declaration.kind, declaration.lines.len());
            if !is_at_top || !new.is_empty() {
                let missing = gap(above, own, function_gap).saturating_sub(blank_lines);
                new.resize(new.len() + missing, String::new());
            }
            new.extend(self.indented(declaration));
            above = Some(own);
            blank_lines = 0;
        }

        let next = self.script.lines.get(line);
        if next.is_some_and(|next| !next.is_blank() && !next.ends_region() && !closes_block(next)) {
            let below = members.iter().find(|member| member.lines.contains(&line));
            let below = below.map(|member| MemberShape::new(member.kind, member.lines.len()));
            let missing = below.map_or(1, |below| gap(above, below, function_gap));
            new.resize(new.len() + missing, String::new());
        }
        Hunk {
            old: line..line,
            new,
        }
    }

    fn indented(&self, declaration: &Declaration) -> Vec<String> {
        let scale = IndentScale::exact(0, IndentStyle::Tabs);
        reindent(&declaration.script(), scale, self.class.depth, self.style)
    }
}

/// Moves new variables from where the style guide has them to where they work.
struct VariableOrder<'s, 'a> {
    class: &'s ClassScope,
    slots: Slots<'s, 'a>,
    new: HashMap<&'s str, &'s Declaration>,
    initializers: &'s Initializers<'s, 's>,
    /// For a new variable, the first line of the script's first variable that needs it.
    latest_lines: HashMap<&'s str, usize>,
    /// For each new member that has been taken up, its line.
    lines: HashMap<&'s str, usize>,
    additions: Vec<Addition>,
}

impl<'s> VariableOrder<'s, '_> {
    fn find_latest_lines(&mut self) {
        let mut followed = HashSet::new();
        let mut variables: Vec<_> = self
            .class
            .members
            .iter()
            .filter(|member| member.kind.is_variable())
            .collect();
        variables.sort_by_key(|variable| variable.kind.initialization_phase());
        for variable in variables {
            let mut pending = self.initializers.reads(&variable.name, &mut followed);
            while let Some(name) = pending.pop() {
                let is_ordered = self
                    .new
                    .get(name)
                    .is_some_and(|new| is_same_phase(new.kind, variable.kind));
                if is_ordered && !self.latest_lines.contains_key(name) {
                    self.latest_lines.insert(name, variable.lines.start);
                    pending.extend(self.initializers.reads(name, &mut followed));
                }
            }
        }
    }

    /// Adds `first`, after the new variables that it needs.
    fn add(&mut self, first: &'s Declaration) {
        let mut pending = vec![first];
        let mut started = HashSet::new();
        while let Some(&declaration) = pending.last() {
            let key = declaration.key.as_str();
            if self.lines.contains_key(key) {
                pending.pop();
                continue;
            }
            let needs = self.needs(declaration);
            if started.insert(key) {
                let unplaced = needs.iter().filter(|name| !started.contains(*name));
                pending.extend(unplaced.rev().filter_map(|name| self.new.get(name)));
                continue;
            }
            let mut line = self.slots.line_for(declaration);
            for name in needs {
                let existing = self
                    .class
                    .member(name)
                    .map(|member| self.slots.after(member));
                line = line.max(existing.or(self.lines.get(name).copied()).unwrap_or(0));
            }
            line = line.min(self.latest_lines.get(key).copied().unwrap_or(usize::MAX));
            self.lines.insert(key, line);
            self.additions.push(Addition {
                declaration: declaration.clone(),
                line,
            });
        }
    }

    /// The variables that must stand above `declaration`.
    fn needs(&self, declaration: &Declaration) -> Vec<&'s str> {
        if !declaration.kind.is_variable() {
            return Vec::new();
        }
        let mut names = self
            .initializers
            .reads(&declaration.key, &mut HashSet::new());
        names.retain(|name| {
            let new = self.new.get(name).map(|new| new.kind);
            let kind = new.or_else(|| self.class.member(name).map(|member| member.kind));
            kind.is_some_and(|kind| is_same_phase(kind, declaration.kind))
        });
        names
    }
}

/// The hunks in order. One that starts among the lines that another removes follows that one.
fn without_overlaps(mut hunks: Vec<Hunk>) -> Vec<Hunk> {
    hunks.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    let mut end = 0;
    for hunk in &mut hunks {
        hunk.old.start = hunk.old.start.max(end);
        hunk.old.end = hunk.old.end.max(end);
        end = hunk.old.end;
    }
    hunks
}

fn is_same_phase(first: MemberKind, second: MemberKind) -> bool {
    first.initialization_phase() == second.initialization_phase()
}

fn without_group(declaration: &Declaration) -> Declaration {
    let mut declaration = declaration.clone();
    if let Some(heading) = export_group_line(&declaration) {
        declaration.lines.remove(heading);
    }
    declaration
}

impl MemberShape {
    fn new(kind: MemberKind, line_count: usize) -> Self {
        Self {
            kind,
            is_one_line: line_count == 1,
        }
    }
}

/// The blank lines between two members. Only one-line members of the same kind have none.
fn gap(above: Option<MemberShape>, below: MemberShape, function_gap: usize) -> usize {
    if below.kind >= MemberKind::Function
        || above.is_some_and(|above| above.kind >= MemberKind::Function)
    {
        return function_gap;
    }
    if above == Some(below) && below.is_one_line {
        0
    } else {
        1
    }
}
