//! Chooses how far in an answer belongs. A model's own indent, like the one that Enter left before
//! a marker, is only a hint among the depths at which the code makes sense.

use std::ops::Range;

use crate::gdscript::{IndentScale, IndentStyle, Level, Line, Role, Script};
use crate::request::awaits_code;

/// A place in a script for which a depth is chosen.
pub struct Surroundings<'s, 'a> {
    pub script: &'s Script<'a>,
    /// The lines that the answer replaces.
    pub block: Range<usize>,
    pub style: IndentStyle,
}

impl Surroundings<'_, '_> {
    /// The depth nearest to `wanted` at which the first statement of `answer` can stand.
    pub fn nearest_depth(&self, answer: &Script, scale: IndentScale, wanted: usize) -> usize {
        if self.script.lines[self.block.start].continues() {
            return self.depth_in_brackets(wanted);
        }
        let role = answer_role(answer);
        let levels = self.levels();
        let mut candidates: Vec<&Level> = Vec::new();
        for level in &levels {
            if role.is_some_and(|role| !level.takes(self.script, role)) {
                continue;
            }
            if self.needs_body(level) {
                return level.depth;
            }
            candidates.push(level);
        }
        if candidates.is_empty() {
            candidates.extend(&levels);
        }
        let best = candidates.into_iter().min_by_key(|level| {
            (
                !self.leaves_next_in_place(answer, scale, level.depth),
                role.is_some() && level.is_unreachable(self.script),
                level.depth.abs_diff(wanted),
            )
        });
        best.map_or(wanted, |level| level.depth)
    }

    /// False if Godot would reject the indent of the block's first statement, at line `first`.
    pub fn is_at_valid_depth(&self, first: usize) -> bool {
        let script = self.script;
        let line = &script.lines[first];
        if line.continues() {
            return true;
        }
        let is_alone = script.previous_statement(self.block.end) == Some(first);
        let next_is_deeper = self.next().is_some_and(|next| next.depth() > line.depth());
        if is_alone && next_is_deeper && !script.opens_block(first) {
            return false;
        }
        let role = script.role(first);
        for level in self
            .levels()
            .iter()
            .filter(|level| level.takes(script, role))
        {
            match level.parent {
                Some(header) if self.needs_body(level) => {
                    return line.depth() > script.lines[header].depth();
                }
                _ if level.depth == line.depth() => return true,
                _ => {}
            }
        }
        false
    }

    /// True if a statement at `depth` would be inside a function, and not a member of a class.
    pub fn is_in_function(&self, depth: usize) -> bool {
        let levels = self.levels();
        let level = levels.iter().find(|level| level.depth <= depth);
        level.is_some_and(|level| !level.takes(self.script, Role::Member))
    }

    /// True if the function goes on below the block, or has no statement yet.
    pub fn is_amid_function(&self) -> bool {
        let innermost = self.levels()[0];
        if self.needs_body(&innermost) {
            return self.is_in_function(innermost.depth);
        }
        self.next()
            .is_some_and(|next| self.is_in_function(next.depth()))
    }

    /// The first statement below the block.
    pub fn next(&self) -> Option<&Line<'_>> {
        let next = self.script.next_statement(self.block.end)?;
        Some(&self.script.lines[next])
    }

    fn levels(&self) -> Vec<Level> {
        let mut levels = self.script.levels_at(self.block.start, self.style.step());
        // A body that goes on below the block has its depth already.
        if let (Some(header), None, Some(next)) = (levels[0].parent, levels[0].sibling, self.next())
            && next.depth() > self.script.lines[header].depth()
        {
            levels[0].depth = next.depth();
        }
        levels
    }

    /// True for a block that has just opened, unless another request is about to fill it.
    fn needs_body(&self, level: &Level) -> bool {
        let (Some(header), None) = (level.parent, level.sibling) else {
            return false;
        };
        let between = &self.script.lines[header + 1..self.block.start];
        !between.iter().any(awaits_code)
    }

    /// True if, with the answer at `depth`, the next statement stays in the body that it is in.
    fn leaves_next_in_place(&self, answer: &Script, scale: IndentScale, depth: usize) -> bool {
        let Some(next) = self.next() else {
            return true;
        };
        if let Some(last) = answer.previous_statement(answer.lines.len())
            && answer.opens_block(last)
        {
            return next.depth() > scale.convert(answer.lines[last].depth(), depth, self.style);
        }
        // An `else` must stay next to its `if`.
        if next.starts_branch() && answer_role(answer) != Some(Role::Branch) {
            return depth > next.depth();
        }
        depth >= next.depth()
    }

    /// Inside brackets any depth will do, except for the first line of a block in a lambda.
    fn depth_in_brackets(&self, wanted: usize) -> usize {
        let above = &self.script.lines[..self.block.start];
        match above.iter().rfind(|line| !line.code().is_empty()) {
            Some(header) if header.code().ends_with(':') && wanted <= header.depth() => {
                header.depth() + self.style.step()
            }
            _ => wanted,
        }
    }
}

/// The role of the answer as a whole, or `None` if it has only comments. A `var` may stand almost
/// anywhere, so the statements beside it decide.
pub fn answer_role(answer: &Script) -> Option<Role> {
    let mut next = answer.next_statement(0);
    let depth = answer.lines[next?].depth();
    while let Some(first) = next
        && answer.lines[first].depth() >= depth
    {
        match answer.role(first) {
            Role::Either if answer.opens_block(first) => {
                next = answer.next_statement(answer.statement(first).end);
            }
            Role::Either => next = answer.next_statement(first + 1),
            role => return Some(role),
        }
    }
    Some(Role::Either)
}
