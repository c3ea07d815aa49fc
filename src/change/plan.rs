//! Fits a proposal into one snapshot of the buffer. The same plan is compiled, shown and written.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::class::ClassScope;
use super::clean::written_range;
use super::depth::Surroundings;
use super::draft::Draft;
use super::merge::{Merged, merge};
use super::placement::Placer;
use super::proposal::{BlockChange, statement_end};
use super::spacing::{Seam, join_gaps, widen_gap};
use super::{ChangeSet, Concern, EditError, Overlap, Proposal, ScriptChange, declarations, scope};
use crate::gdscript::{
    Declaration, IndentScale, IndentStyle, Script, early_reads, outline, reindent, stands_alone,
};
use crate::request::{Snapshot, Target, awaits_code};
use crate::text::diff::{self, Row};
use crate::text::line_after_hunks;

#[derive(Debug, Clone)]
pub struct Plan {
    pub snapshot: Arc<Snapshot>,
    /// Empty if the answer changes nothing. The marker then stays too.
    pub change: ChangeSet,
    /// The answer's code afterwards, or its first declaration if it has none. It is empty, at the
    /// block's place, if the answer only deletes.
    pub result: Range<usize>,
    /// The result as the answer has it, without what the user has typed into the block.
    pub answer_lines: Vec<String>,
    /// The members that stand in the script because of this answer or the ones that it revises.
    pub declared: Vec<Declaration>,
    /// The user's edits that the change would undo.
    pub overlaps: Vec<Overlap>,
    pub concerns: Vec<Concern>,
}

impl Plan {
    pub fn new(snapshot: Arc<Snapshot>, proposal: &Proposal) -> Result<Self, EditError> {
        let plan = Planner::new(&snapshot).plan(proposal);
        // New members that cannot stand at the marker, or would be set too early there, go where
        // they work.
        let concerns = match &plan {
            Ok(plan) if plan.has_early_read() => plan.concerns.len(),
            Err(EditError::LeavesScope | EditError::TakesAnnotation(_)) => usize::MAX,
            _ => return plan,
        };
        if let Some(declaring) = as_declarations(proposal)
            && let Ok(other) = Planner::new(&snapshot).plan(&declaring)
            && other.concerns.len() < concerns
        {
            return Ok(other);
        }
        plan
    }

    /// The change that only takes the markers away, as after a question.
    pub fn marker_removal(snapshot: &Arc<Snapshot>) -> ScriptChange {
        let mut planner = Planner::new(snapshot);
        planner.remove_markers();
        planner.tidy_gaps(None);
        planner.script_change()
    }

    /// The change of the request's own script.
    pub fn own_change(&self) -> Option<&ScriptChange> {
        self.change.script(&self.snapshot.path)
    }

    /// The change as a person reads it. A marker is not shown, unless its line holds more.
    pub fn rows(&self) -> Vec<Row> {
        let Some(change) = self.own_change() else {
            return Vec::new();
        };
        let mut old = self.snapshot.lines();
        for &marker in self.snapshot.target.markers.iter().rev() {
            if self
                .snapshot
                .marker_tails
                .iter()
                .all(|tail| tail.line != marker)
            {
                old.remove(marker);
            }
        }
        diff::rows(&old, &change.new_lines())
    }

    fn has_early_read(&self) -> bool {
        let mut concerns = self.concerns.iter();
        concerns.any(|concern| matches!(concern, Concern::EarlyRead(_)))
    }
}

/// The proposal with its inserted code among the declarations, if that is nothing but members.
fn as_declarations(proposal: &Proposal) -> Option<Proposal> {
    let (BlockChange::Replace(lines), []) = (&proposal.block, &proposal.base[..]) else {
        return None;
    };
    let mut declaring = proposal.clone();
    declaring.block = BlockChange::Keep;
    declaring
        .declarations
        .extend(declarations::read(&[lines.join("\n")]).ok()?.members);
    Some(declaring)
}

struct Planner<'a> {
    snapshot: &'a Arc<Snapshot>,
    script: Script<'a>,
    style: IndentStyle,
    /// The snapshot's target, grown or widened as the answer needs it.
    target: Target,
    draft: Draft<'a>,
    concerns: Vec<Concern>,
}

impl<'a> Planner<'a> {
    fn new(snapshot: &'a Arc<Snapshot>) -> Self {
        let script = snapshot.script();
        Self {
            style: snapshot.style(&script),
            target: snapshot.target.clone(),
            draft: Draft::new(snapshot.lines()),
            concerns: Vec::new(),
            snapshot,
            script,
        }
    }

    fn plan(mut self, proposal: &Proposal) -> Result<Plan, EditError> {
        self.concerns = proposal.concerns.clone();
        if proposal.is_whole {
            self.target.block.end = statement_end(&self.script, &self.target.block);
        }
        let current = self.current_code();
        let (base, answer_lines) = self.fit_again(proposal, &current);
        let Merged {
            lines,
            mut overlaps,
        } = merge(&base, &current, &answer_lines);
        overlaps.extend(self.overlaps_with_markers());
        let changes_block = lines != current;

        let block_start = self.write_block(&lines);
        if changes_block {
            scope::check(&self.script, &self.target, &self.draft)?;
        }
        let written = lines.iter().find(|line| !line.trim().is_empty());
        let depth = written.map_or(self.marker_depth(), |line| {
            Script::new(line).lines[0].depth()
        });
        if changes_block && written.is_none() {
            self.finish_deletion(block_start);
        } else if lines.is_empty() {
            join_gaps(&mut self.draft, block_start);
        }
        self.fill_emptied_blocks();
        self.tidy_gaps(Some(depth));

        let mut plan = Plan {
            snapshot: Arc::clone(self.snapshot),
            change: ChangeSet::default(),
            result: 0..0,
            answer_lines: answer_lines[written_range(&answer_lines)].to_vec(),
            declared: Vec::new(),
            overlaps,
            concerns: Vec::new(),
        };
        let changes_members = self.place_declarations(proposal, depth, &mut plan);
        if changes_block || changes_members {
            self.find_early_reads();
            plan.change.scripts.push(self.script_change());
            let place = self.draft.position_of(self.target.block.start);
            plan.result = self.draft.result().unwrap_or(place..place);
        }
        plan.concerns = self.concerns;
        Ok(plan)
    }

    fn current_code(&self) -> Vec<String> {
        let lines = self.target.code_lines();
        lines
            .map(|line| self.script.lines[line].text.to_owned())
            .collect()
    }

    fn marker_depth(&self) -> usize {
        self.script.lines[self.target.block.start].depth()
    }

    /// The proposal's base and its new block, indented as the block is now. Saving may have
    /// converted the indent, and the user may have moved the block in or out.
    fn fit_again(&self, proposal: &Proposal, current: &[String]) -> (Vec<String>, Vec<String>) {
        let lines = match &proposal.block {
            BlockChange::Keep => proposal.base.clone(),
            BlockChange::Replace(lines) => lines.clone(),
            BlockChange::Delete => Vec::new(),
        };
        let new = Script::from_strings(&lines);
        if proposal.base.is_empty() {
            let scale = IndentScale::exact(first_depth(&new), proposal.style);
            let place = Surroundings {
                script: &self.script,
                block: self.target.block.clone(),
                style: self.style,
            };
            // The code keeps its distance from the marker's depth, as far as that makes sense here.
            let from_marker = IndentScale::exact(proposal.marker_depth, proposal.style);
            let wanted = from_marker.convert(scale.origin, self.marker_depth(), self.style);
            let depth = place.nearest_depth(&new, scale, wanted);
            return (Vec::new(), reindent(&new, scale, depth, self.style));
        }

        let base = Script::from_strings(&proposal.base);
        let scale = IndentScale::exact(first_depth(&base), proposal.style);
        let depth = first_depth(&Script::from_strings(current));
        let moved_base = reindent(&base, scale, depth, self.style);
        if common_lines(&moved_base, current) <= common_lines(&proposal.base, current) {
            return (proposal.base.clone(), lines);
        }
        (moved_base, reindent(&new, scale, depth, self.style))
    }

    /// Text after a marker is kept, but it may be code or more of the prompt, so the user must
    /// look. So must they if the place has come to lie inside a string.
    fn overlaps_with_markers(&self) -> Vec<Overlap> {
        let mut typed: Vec<String> = self
            .snapshot
            .marker_tails
            .iter()
            .map(|tail| tail.text.clone())
            .collect();
        let first = &self.script.lines[self.target.block.start];
        if first.starts_in_string() {
            typed.push(first.text.trim().to_owned());
        }
        if typed.is_empty() {
            return Vec::new();
        }
        let removed = Vec::new();
        vec![Overlap { removed, typed }]
    }

    /// Puts `lines` in place of the block and removes the markers. Returns where the block starts.
    fn write_block(&mut self, lines: &[String]) -> usize {
        self.remove_markers();
        let above = self
            .target
            .markers
            .iter()
            .filter(|line| **line < self.target.block.start);
        let start = self.target.block.start - above.count();
        self.draft
            .rewrite(start..start + self.target.code_lines().count(), lines);
        self.draft.mark_result(start..start + lines.len());

        for tail in &self.snapshot.marker_tails {
            let line = format!("{}{}", self.script.lines[tail.line].indent(), tail.text);
            let at = if self.target.has_code() {
                self.draft.position_of(tail.line)
            } else {
                start + lines.len()
            };
            self.draft.insert(at, &[line]);
        }
        start
    }

    fn remove_markers(&mut self) {
        for &line in self.target.markers.iter().rev() {
            self.draft.remove(line..line + 1);
        }
    }

    /// A deleted member takes its annotations and doc comment along, or they would pass to the
    /// next.
    fn finish_deletion(&mut self, line: usize) {
        let script = self.draft.script();
        let mut start = line;
        let mut removed = Vec::new();
        for above in script.lines[..line].iter().rev() {
            let is_annotation = above.is_annotation_only() && !stands_alone(above.first_word());
            if !is_annotation && !above.is_doc_comment() {
                break;
            }
            removed.insert(0, above.text.trim().to_owned());
            start = above.number;
        }
        match self.concerns.last_mut() {
            _ if removed.is_empty() => {}
            Some(Concern::Removed(code)) => code.append(&mut removed),
            _ => self.concerns.push(Concern::Removed(removed)),
        }
        self.draft.remove(start..line);
        join_gaps(&mut self.draft, start);
    }

    /// Puts `pass` into each block that the change has left with no statement.
    fn fill_emptied_blocks(&mut self) {
        let script = self.draft.script();
        let start = self
            .draft
            .position_of(self.target.block.start)
            .min(script.lines.len());
        let end = self.draft.position_of(self.target.block.end);
        let mut fillers = Vec::new();
        for line in &script.lines[script.previous_statement(start).unwrap_or(start)..end.max(start)]
        {
            let Some(origin) = self.draft.origin(line.number) else {
                continue;
            };
            let had_body = self.script.statement(origin).end > self.script.logical_line(origin).end;
            if !line.starts_statement() || !had_body || !script.opens_empty_block(line.number) {
                continue;
            }
            let body = script.statement(line.number);
            if !script.lines[body.clone()].iter().any(awaits_code) {
                fillers.push((
                    body.end,
                    self.style.indent(line.depth() + self.style.step()) + "pass",
                ));
            }
        }
        for (line, filler) in fillers.into_iter().rev() {
            self.draft.insert(line, &[filler]);
        }
    }

    /// Restores the script's spacing where markers were, and around inserted code at `code_depth`.
    fn tidy_gaps(&mut self, code_depth: Option<usize>) {
        let depth = code_depth.unwrap_or(self.marker_depth());
        let class = ClassScope::around(&self.script, self.target.block.start, depth, self.style);
        let usual_gap = class.usual_gap(&self.script);
        let mut seams = Vec::new();
        match self.draft.result() {
            Some(result) if !self.target.has_code() => {
                seams.push((result.start, Seam::NewCode));
                seams.push((result.end, Seam::NewCode));
            }
            _ => {
                for marker in &self.target.markers {
                    seams.push((self.seam_at(*marker), Seam::RemovedMarker));
                }
            }
        }
        for (line, seam) in seams.into_iter().rev() {
            widen_gap(&mut self.draft, line, depth, seam, usual_gap, self.style);
        }
    }

    /// Where the line `marker` stood. Lines that the answer added beside it count as its block's.
    fn seam_at(&self, marker: usize) -> usize {
        let position = self.draft.position_of(marker);
        match self.draft.result() {
            Some(result) if marker <= self.target.block.start => position.min(result.start),
            _ => position,
        }
    }

    /// Returns whether that changes the script.
    fn place_declarations(&mut self, proposal: &Proposal, depth: usize, plan: &mut Plan) -> bool {
        if proposal.declarations.is_empty() && proposal.earlier_declarations.is_empty() {
            return false;
        }
        let place = self.draft.position_of(self.target.block.start);
        let answer_line = self.draft.result().map_or(place, |result| result.start);
        let script = self.draft.script();
        let class = ClassScope::around(&script, answer_line, depth, self.style);
        let placer = Placer {
            script: &script,
            class: &class,
            style: self.style,
            answer_line,
        };
        let mut placement = placer.place(proposal);
        placement.hunks.retain(|hunk| {
            let old = script.lines[hunk.old.clone()].iter().map(|line| line.text);
            old.ne(hunk.new.iter().map(String::as_str))
        });

        for hunk in placement.hunks.iter().rev() {
            self.draft.rewrite(hunk.old.clone(), &hunk.new);
        }
        let first_new = placement.hunks.iter().position(|hunk| !hunk.new.is_empty());
        if let (None, Some(index)) = (self.draft.result(), first_new) {
            let hunk = &placement.hunks[index];
            let start = line_after_hunks(hunk.old.start, &placement.hunks[..index]);
            self.draft.mark_result(start..start + hunk.new.len());
            plan.answer_lines = hunk.new[written_range(&hunk.new)].to_vec();
        }
        plan.declared = placement.declared;
        self.concerns.extend(placement.concerns);
        !placement.hunks.is_empty()
    }

    fn find_early_reads(&mut self) {
        let script = self.draft.script();
        let mut reads = early_reads(&script, &outline(&script).members);
        if !reads.is_empty() {
            let old_reads = early_reads(&self.script, &outline(&self.script).members);
            reads.retain(|read| !old_reads.contains(read));
        }
        self.concerns
            .extend(reads.into_iter().map(Concern::EarlyRead));
    }

    fn script_change(&mut self) -> ScriptChange {
        // Saving would add a missing final line end as an undo step of its own.
        let last = self.script.lines.len() - 1;
        let end = self.draft.len();
        let touches_end =
            end == 0 || self.target.touches(last) || self.draft.origin(end - 1) != Some(last);
        if touches_end
            && (end == 0 || !self.draft.is_blank(end - 1) || self.target.markers.contains(&last))
        {
            self.draft.insert(end, &[String::new()]);
        }
        ScriptChange {
            path: self.snapshot.path.clone(),
            expected: Arc::clone(&self.snapshot.text),
            hunks: self.draft.hunks(),
        }
    }
}

/// The depth of the first statement or, with none, of the first line that is not blank.
fn first_depth(code: &Script) -> usize {
    let statement = code.lines.iter().find(|line| line.starts_statement());
    let first = statement.or(code.lines.iter().find(|line| !line.is_blank()));
    first.map_or(0, |line| line.depth())
}

fn common_lines(first: &[String], second: &[String]) -> usize {
    let second: HashSet<&str> = second.iter().map(|line| line.trim_end()).collect();
    first
        .iter()
        .filter(|line| second.contains(line.trim_end()))
        .count()
}
