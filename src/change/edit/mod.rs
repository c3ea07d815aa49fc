//! Works out the smallest change that puts an answer into a script. The same plan is compiled, shown and applied.

use std::ops::Range;

use similar::DiffTag;

use crate::change::declare::{self, Declaration};
use crate::change::fit::{self, Flaw, Style};
use crate::gdscript::{Line, Script};
use crate::request::target::Target;
use crate::text::diff::{self, Row};

/// A cleaned answer. It is indented and placed only when it lands, since the script may have changed by then.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Proposal {
    /// Empty when there is only a marker to remove.
    pub code: Vec<String>,
    pub declarations: Vec<Declaration>,
    /// What the answers that this one revises declared.
    pub earlier: Vec<Declaration>,
    /// True if this answer takes the last one's place.
    pub roll_back: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// To be applied in order; each counts lines as the one before left them.
    pub hunks: Vec<Hunk>,
    /// The block afterwards.
    pub result: Range<usize>,
    /// The lines afterwards that are new or changed.
    pub written: Vec<Range<usize>>,
    pub owned: Vec<Declaration>,
    pub refused: Vec<String>,
}

/// `fallback` is for a script with no indented line yet.
pub fn plan(
    script: &Script,
    target: &Target,
    proposal: &Proposal,
    fallback: Style,
) -> Result<Plan, Flaw> {
    let style = Style::of(script, target).unwrap_or(fallback);
    let original = target.code(script);
    let code = fitted(script, target, &original, proposal, style)?;
    let mut plan = Plan {
        result: target.block.clone(),
        ..Plan::default()
    };

    // Markers go first, so that the diff compares code with code. One that holds the answer's place is overwritten.
    let placeholder = (original.is_empty() && !code.is_empty()).then_some(target.block.start);
    for &line in target
        .markers
        .iter()
        .rev()
        .filter(|line| Some(**line) != placeholder)
    {
        plan.push(Hunk {
            old: line..line + 1,
            new: Vec::new(),
        });
    }
    let start = plan.result.start;
    let old = if placeholder.is_some() {
        vec![None]
    } else {
        comparable(original.iter().copied())
    };
    let steps = diff::steps(&old, &comparable(code.iter().map(String::as_str)));
    for step in steps
        .iter()
        .rev()
        .filter(|step| step.tag() != DiffTag::Equal)
    {
        let old = start + step.old_range().start..start + step.old_range().end;
        plan.push(Hunk {
            old,
            new: code[step.new_range()].to_vec(),
        });
    }
    let is_written = |line: &String| !line.trim().is_empty();
    let first = code.iter().position(is_written).unwrap_or(0);
    plan.result =
        start + first..start + code.iter().rposition(is_written).map_or(0, |last| last + 1);

    if !proposal.declarations.is_empty() || !proposal.earlier.is_empty() {
        let placement = {
            let changed = Script::from_lines(plan.applied_to(script));
            declare::place(
                &changed,
                &plan.result,
                &proposal.declarations,
                &proposal.earlier,
                proposal.roll_back,
                style,
            )
        };
        placement.hunks.into_iter().for_each(|hunk| plan.push(hunk));
        (plan.owned, plan.refused) = (placement.owned, placement.refused);
    }

    // Saving would add the final line end as an undo step of its own.
    let length = plan.hunks.iter().fold(script.lines.len(), |length, hunk| {
        length + hunk.new.len() - hunk.old.len()
    });
    let ends_last = plan
        .written
        .iter()
        .chain([&plan.result])
        .any(|lines| lines.end == length && !lines.is_empty());
    if ends_last || target.markers.contains(&(script.lines.len() - 1)) {
        // Put first, so that a script that is only a marker is never without a line.
        let end = script.lines.len();
        plan.hunks.insert(
            0,
            Hunk {
                old: end..end,
                new: vec![String::new()],
            },
        );
    }
    Ok(plan)
}

impl Plan {
    pub fn applied_to<'a>(&'a self, script: &Script<'a>) -> Vec<&'a str> {
        let mut lines: Vec<&str> = script.lines.iter().map(|line| line.text).collect();
        for hunk in &self.hunks {
            lines.splice(hunk.old.clone(), hunk.new.iter().map(String::as_str));
        }
        lines
    }

    /// The change as a person reads it, without the lines in `markers`.
    pub fn rows(&self, script: &Script, markers: &[usize]) -> Vec<Row> {
        let unmarked = (0..script.lines.len()).filter(|line| !markers.contains(line));
        diff::rows(
            &unmarked
                .map(|line| script.lines[line].text)
                .collect::<Vec<_>>(),
            &self.applied_to(script),
        )
    }

    /// Where a line outside the change ends up.
    pub fn moved(&self, line: usize) -> usize {
        self.hunks
            .iter()
            .fold(line, |line, hunk| hunk.shift(&(line..line + 1)).start)
    }

    fn push(&mut self, hunk: Hunk) {
        for lines in self.written.iter_mut().chain([&mut self.result]) {
            *lines = hunk.shift(lines);
        }
        if !hunk.new.is_empty() {
            self.written
                .push(hunk.old.start..hunk.old.start + hunk.new.len());
        }
        self.hunks.push(hunk);
    }
}

impl Hunk {
    fn shift(&self, lines: &Range<usize>) -> Range<usize> {
        let past = |line: usize| line + self.new.len() - self.old.len();
        let start = if lines.start >= self.old.end {
            past(lines.start)
        } else {
            lines.start.min(self.old.start)
        };
        let end = if lines.end <= self.old.start {
            lines.end
        } else {
            past(lines.end.max(self.old.end))
        };
        start..end.max(start)
    }
}

/// The answer at the block's indent, between the blank lines that the block had around it.
fn fitted(
    script: &Script,
    target: &Target,
    original: &[&str],
    proposal: &Proposal,
    style: Style,
) -> Result<Vec<String>, Flaw> {
    if proposal.code.is_empty() {
        return Ok(original.iter().map(|line| (*line).to_owned()).collect());
    }
    let answer = Script::from_lines(proposal.code.iter().map(String::as_str));
    let base = fit::base_indent(script, target, &answer, style);
    let code = fit::reindent(&answer, original, base, style);

    let shallowest = |script: Script| {
        script
            .lines
            .iter()
            .filter(|line| line.starts_statement())
            .map(Line::depth)
            .min()
    };
    let next = script
        .next_statement(target.block.end)
        .map_or(0, |line| script.lines[line].depth());
    let floor = shallowest(Script::from_lines(original.iter().copied()))
        .unwrap_or(base)
        .min(next);
    if shallowest(Script::from_lines(code.iter().map(String::as_str)))
        .is_some_and(|depth| depth < floor)
    {
        return Err(Flaw::LeavesScope);
    }
    let is_written = |line: &&str| !line.trim().is_empty();
    let first = original
        .iter()
        .position(is_written)
        .unwrap_or(original.len());
    let end = original
        .iter()
        .rposition(is_written)
        .map_or(original.len(), |last| last + 1);
    let owned = |lines: &[&str]| {
        lines
            .iter()
            .map(|line| (*line).to_owned())
            .collect::<Vec<_>>()
    };
    Ok([owned(&original[..first]), code, owned(&original[end..])].concat())
}

/// Blank lines are alike, whatever indent the editor left on them.
fn comparable<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Option<&'a str>> {
    Script::from_lines(lines)
        .lines
        .iter()
        .map(|line| Some(if line.is_blank() { "" } else { line.text }))
        .collect()
}

#[cfg(test)]
mod tests;
