//! Reads how code is indented, and writes it again at another depth and in another style.

use std::ops::Range;

use super::{Line, Script, width_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IndentStyle {
    Tabs,
    Spaces(usize),
}

/// How a piece of code is indented, in columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IndentScale {
    /// The depth of its first statement.
    pub origin: usize,
    /// The width of one level.
    pub step: usize,
}

impl IndentStyle {
    /// The script's own style, if it has an indented statement. Lines outside `block` count first,
    /// as the block may be what needs fixing.
    pub fn of(script: &Script, block: &Range<usize>) -> Option<Self> {
        let lines = &script.lines;
        let first = lines[..block.start]
            .iter()
            .chain(&lines[block.end..])
            .chain(&lines[block.clone()])
            .find(|line| line.depth() > 0 && line.starts_statement())?;
        if first.indent().contains('\t') {
            return Some(Self::Tabs);
        }
        // The first line of a body is one level in, whatever stray lines follow it.
        let header = script.previous_statement(first.number);
        if header.is_some_and(|header| script.opens_block(header)) {
            return Some(Self::Spaces(first.depth()));
        }
        lines
            .iter()
            .filter(|line| line.text.starts_with(' ') && line.starts_statement())
            .map(Line::depth)
            .min()
            .map(Self::Spaces)
    }

    /// The width of one level.
    pub fn step(self) -> usize {
        match self {
            Self::Tabs => width_of("\t"),
            Self::Spaces(count) => count.max(1),
        }
    }

    /// An indent of `width` columns.
    pub fn indent(self, width: usize) -> String {
        match self {
            Self::Tabs => "\t".repeat(width / self.step()) + &" ".repeat(width % self.step()),
            Self::Spaces(_) => " ".repeat(width),
        }
    }
}

impl IndentScale {
    /// The scale of code that is known to be in `style`, with its first statement at `origin`.
    pub fn exact(origin: usize, style: IndentStyle) -> Self {
        Self {
            origin,
            step: style.step(),
        }
    }

    /// The scale of code that may be in any style. `fallback` is for code with only one level.
    pub fn guess(code: &Script, fallback: IndentStyle) -> Self {
        let mut lines: Vec<&Line> = code.lines.iter().filter(|line| has_depth(line)).collect();
        let first = lines.iter().find(|line| line.starts_statement());
        let mut origin = first.or(lines.first()).map_or(0, |line| line.depth());
        // Trimming a text takes the indent from its first line alone, so that line tells nothing.
        if code.lines.first().is_some_and(|line| line.depth() == 0) && !lines.is_empty() {
            lines.remove(0);
            // Code that is commented out often stands at column 0, wherever it is.
            let mut later_code = lines.iter().filter(|line| !line.is_comment());
            if code.lines[0].starts_statement() && later_code.all(|line| line.depth() > 0) {
                origin = untrimmed_origin(code, &lines);
            }
        }

        let step = likely_step(&lines, origin);
        Self {
            origin,
            step: step.unwrap_or(fallback.step()),
        }
    }

    /// The depth in `style` of a line at `depth`, once the first statement has moved to `base`.
    pub fn convert(self, depth: usize, base: usize, style: IndentStyle) -> usize {
        let offset = depth.abs_diff(self.origin) * style.step() / self.step;
        if depth < self.origin {
            base.saturating_sub(offset)
        } else {
            base + offset
        }
    }
}

/// Moves the first statement to `base`, and keeps the structure. Lines in strings are not touched.
pub fn reindent(code: &Script, scale: IndentScale, base: usize, style: IndentStyle) -> Vec<String> {
    let mut lines = Vec::with_capacity(code.lines.len());
    for line in &code.lines {
        if line.starts_in_string() {
            lines.push(line.text.to_owned());
        } else if line.is_blank() {
            lines.push(String::new());
        } else {
            let was_trimmed = line.number == 0 && line.depth() == 0;
            let depth = if was_trimmed {
                base
            } else {
                scale.convert(line.depth(), base, style)
            };
            lines.push(style.indent(depth) + &line.text[line.indent().len()..]);
        }
    }
    lines
}

fn has_depth(line: &Line) -> bool {
    !line.is_blank() && !line.starts_in_string()
}

fn statements<'l, 'a>(lines: &[&'l Line<'a>]) -> Vec<&'l Line<'a>> {
    let mut statements = lines.to_vec();
    statements.retain(|line| line.starts_statement());
    statements
}

/// The depth that a first statement at column 0 was meant to have, when all `later` lines are
/// indented.
fn untrimmed_origin(code: &Script, later: &[&Line]) -> usize {
    let statements = statements(later);
    let Some(second) = statements.first() else {
        let last = code.lines[code.logical_line(0).end - 1];
        let closes = last
            .first_token()
            .is_some_and(|token| token.closes_bracket());
        return if closes { last.depth() } else { 0 };
    };
    if !code.opens_block(0) {
        return second.depth();
    }
    let step = likely_step(later, second.depth()).unwrap_or(second.depth());
    let shallowest = statements.iter().map(|line| line.depth()).min();
    let header = second.depth().saturating_sub(step);
    header.min(shallowest.unwrap_or(header))
}

/// The width of one level. Statements show it best, since continuation lines are often indented
/// twice, or lined up with a bracket.
fn likely_step(lines: &[&Line], origin: usize) -> Option<usize> {
    let mut telling = lines.to_vec();
    telling.retain(|line| line.starts_statement() || line.first_word() == "func");
    if let Some(step) = common_step(&telling, origin) {
        return Some(step);
    }
    common_step(lines, origin).filter(|step| (2..=4).contains(step))
}

/// The widest step that leads from `origin` to the depth of each line.
fn common_step(lines: &[&Line], origin: usize) -> Option<usize> {
    let mut step = 0;
    for line in lines {
        step = greatest_common_divisor(step, line.depth().abs_diff(origin));
        if line.indent().contains('\t') {
            step = greatest_common_divisor(step, IndentStyle::Tabs.step());
        }
    }
    if step == 0 { None } else { Some(step) }
}

fn greatest_common_divisor(first: usize, second: usize) -> usize {
    if second == 0 {
        return first;
    }
    greatest_common_divisor(second, first % second)
}
