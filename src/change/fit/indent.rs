//! Gives an answer the file's indentation, whatever the model used.

use std::collections::HashSet;

use crate::gdscript::{Line, Script, width_of};
use crate::request::target::Target;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Tabs,
    Spaces(usize),
}

impl Style {
    /// The script's own style, by preference from outside the block, which may be what needs fixing.
    pub fn of(script: &Script, target: &Target) -> Option<Self> {
        let is_indented = |line: &usize| {
            script.lines[*line].starts_statement() && script.lines[*line].depth() > 0
        };
        let outside = (0..target.block.start).chain(target.block.end..script.lines.len());
        let line = script.lines[outside.chain(target.block.clone()).find(is_indented)?];
        if line.indent().contains('\t') {
            return Some(Self::Tabs);
        }
        let in_spaces = script
            .lines
            .iter()
            .filter(|line| line.starts_statement() && line.text.starts_with(' '));
        in_spaces.map(Line::depth).min().map(Self::Spaces)
    }

    /// The width of one level.
    pub fn step(self) -> usize {
        match self {
            Self::Tabs => width_of("\t"),
            Self::Spaces(count) => count.max(1),
        }
    }

    fn write(self, width: usize) -> String {
        match self {
            Self::Tabs => "\t".repeat(width / self.step()) + &" ".repeat(width % self.step()),
            Self::Spaces(_) => " ".repeat(width),
        }
    }
}

/// How far in the answer's first statement belongs.
///
/// A marker's own indent is whatever Enter left there, so it only chooses among the depths that make sense.
pub fn base_indent(script: &Script, target: &Target, answer: &Script, style: Style) -> usize {
    let original = Script::from_lines(target.code(script));
    if let Some(first) = original.next_statement(0) {
        return original.lines[first].depth();
    }
    let own = script.lines[target.block.start];
    let mut above = (0..target.block.start)
        .rev()
        .filter(|line| script.lines[*line].starts_statement())
        .peekable();
    let Some(&previous) = above.peek().filter(|_| !own.continues()) else {
        return if own.continues() { own.depth() } else { 0 };
    };
    let next = script
        .next_statement(target.block.end)
        .map(|line| script.lines[line]);
    let floor = next.map_or(0, |line| line.depth() + usize::from(line.starts_branch()));
    let previous_depth = script.lines[previous].depth();
    if script.opens_block(previous) {
        return next
            .map(|line| line.depth())
            .filter(|depth| *depth > previous_depth)
            .unwrap_or(previous_depth + style.step());
    }
    // The statement above, then each one that it is nested in.
    let mut open: Vec<Line> = Vec::new();
    for line in above.map(|line| script.lines[line]) {
        match open.last().map(Line::depth) {
            Some(0) => break,
            Some(depth) if line.depth() >= depth => {}
            _ => open.push(line),
        }
    }
    let first = answer.next_statement(0).map(|line| answer.lines[line]);
    let suits = |level: &usize| {
        let in_class = open
            .get(level + 1)
            .is_none_or(|parent| parent.first_word() == "class");
        first.is_none_or(|first| match first.first_word() {
            "elif" | "else" => matches!(open[*level].first_word(), "if" | "elif"),
            "var" | "const" => true,
            "func" | "static" | "signal" | "enum" | "class" => in_class,
            _ => {
                in_class
                    == (first.text.trim_start().starts_with('@')
                        && !first.text.contains("@warning_ignore"))
            }
        })
    };
    let allowed = || (0..open.len()).filter(|level| open[*level].depth() >= floor);
    let distance = |level: &usize| open[*level].depth().abs_diff(own.depth());
    let continues_above = || {
        (0..open.len())
            .filter(|_| first.is_some_and(|first| first.starts_branch()))
            .find(suits)
    };
    let level = allowed()
        .filter(suits)
        .min_by_key(distance)
        .or_else(continues_above);
    level
        .or_else(|| allowed().min_by_key(distance))
        .map_or(previous_depth, |level| open[level].depth())
}

/// Moves the first statement to `base` and keeps the structure. Lines inside strings are not touched.
pub fn reindent(answer: &Script, original: &[&str], base: usize, style: Style) -> Vec<String> {
    let (origin, unit) = scale(answer, style);
    let own: HashSet<&str> = original.iter().copied().collect();
    let place = |(index, line): (usize, &Line)| {
        let is_kept = origin == base && !line.starts_statement() && own.contains(line.text);
        if line.starts_in_string() || is_kept {
            return line.text.to_owned();
        }
        if line.is_blank() {
            return String::new();
        }
        let depth = if index == 0 && line.depth() == 0 {
            origin
        } else {
            line.depth()
        };
        let offset = (depth as isize - origin as isize) * style.step() as isize / unit as isize;
        style.write(base.saturating_add_signed(offset)) + &line.text[line.indent().len()..]
    };
    answer.lines.iter().enumerate().map(place).collect()
}

/// The depth that the answer's first statement was meant to have, and the width of one of its levels.
fn scale(answer: &Script, style: Style) -> (usize, usize) {
    let indented = || {
        answer
            .lines
            .iter()
            .filter(|line| !line.is_blank() && !line.starts_in_string())
    };
    let statements = || indented().filter(|line| line.starts_statement());
    let in_tabs = indented().any(|line| line.indent().contains('\t'));
    let unit_from = |origin: usize, lines: &mut dyn Iterator<Item = &Line>| {
        let unit = lines
            .map(|line| line.depth().abs_diff(origin))
            .fold(if in_tabs { Style::Tabs.step() } else { 0 }, gcd);
        (unit > 0).then_some(unit)
    };
    let mut origin = statements().chain(indented()).next().map_or(0, Line::depth);
    // Trimming an answer takes the indent from its first line alone.
    let others = indented().skip(1).map(Line::depth).min().unwrap_or(0);
    if origin == 0 && others > 0 && answer.lines[0].starts_statement() {
        let closer = answer.lines[answer.logical_line(0).end - 1];
        origin = match statements().nth(1).map(Line::depth) {
            Some(body) if answer.opens_block(0) => body
                .saturating_sub(unit_from(body, &mut statements().skip(1)).unwrap_or(body))
                .min(statements().skip(1).map(Line::depth).min().unwrap_or(body)),
            Some(sibling) => sibling,
            None if closer.continues() && closer.text.trim_start().starts_with([')', ']', '}']) => {
                closer.depth()
            }
            None => 0,
        };
    }
    let is_placed = |line: &&Line| !std::ptr::eq(*line, &answer.lines[0]) || line.depth() > 0;
    let of_statements = unit_from(origin, &mut statements().filter(is_placed));
    let of_all = || {
        unit_from(origin, &mut indented().filter(is_placed)).filter(|unit| (2..=4).contains(unit))
    };
    (
        origin,
        of_statements.or_else(of_all).unwrap_or(style.step()),
    )
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
