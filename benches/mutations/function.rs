//! A real function, and the parts of it that cases are made from.

use std::ops::Range;

use fastrand::Rng;
use godex::gdscript::{Line, Role, Script, TokenKind, outline};

use crate::samples::Sample;

pub struct Function<'a> {
    pub script: Script<'a>,
    /// With its comments and annotations.
    pub lines: Range<usize>,
    pub body: Range<usize>,
}

impl<'a> Function<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        let script = Script::new(&sample.source);
        let members = outline(&script).members;
        let own = members
            .iter()
            .find(|member| member.lines.end == sample.body.end);
        let start = own.expect("a sample is a member").lines.start;
        Self {
            script,
            lines: start..sample.body.end,
            body: sample.body.clone(),
        }
    }

    pub fn texts(&self, lines: Range<usize>) -> Vec<String> {
        let lines = self.script.lines[lines].iter();
        lines.map(|line| line.text.to_owned()).collect()
    }

    /// The whole true script.
    pub fn truth(&self) -> String {
        self.script_with(0..0, &[])
    }

    /// The whole script, with `new` in place of `lines`.
    pub fn script_with(&self, lines: Range<usize>, new: &[String]) -> String {
        let mut texts = self.texts(0..self.script.lines.len());
        texts.splice(lines, new.iter().cloned());
        texts.join("\n")
    }

    /// The function alone, with `new` in place of the script's `lines`.
    pub fn with(&self, lines: Range<usize>, new: &[String]) -> Vec<String> {
        let before = self.texts(self.lines.start..lines.start);
        let after = self.texts(lines.end..self.lines.end);
        [&before, new, &after].concat()
    }

    /// The script with an `#F` and then `function` in this function's place.
    pub fn marked(&self, prompt: &str, function: &[String]) -> String {
        let marker = [format!("#F {prompt} /#")];
        self.script_with(self.lines.clone(), &[&marker, function].concat())
    }

    /// The script with an `#I` in place of `lines`.
    pub fn with_gap(&self, lines: Range<usize>) -> String {
        let marker = format!("{}#I go on /#", self.script.lines[lines.start].indent());
        self.script_with(lines, &[marker])
    }

    /// Any statement of the body, with all that is nested in it.
    pub fn any_statement(&self, random: &mut Rng) -> Option<Range<usize>> {
        let mut starts = Vec::new();
        for line in &self.script.lines[self.body.clone()] {
            if line.starts_statement() && !line.starts_branch() && line.code() != "pass" {
                starts.push(line.number);
            }
        }
        Some(self.script.statement_with_branches(random.choice(starts)?))
    }

    /// Up to `most` statements that follow one another in one body.
    pub fn any_run(&self, most: usize, random: &mut Rng) -> Option<Range<usize>> {
        let mut run = self.any_statement(random)?;
        for _ in 1..random.usize(1..=most) {
            let Some(next) = self.next_sibling(&run) else {
                break;
            };
            run.end = next.end;
        }
        Some(run)
    }

    pub fn next_sibling(&self, statement: &Range<usize>) -> Option<Range<usize>> {
        let next = self.script.next_statement(statement.end)?;
        if self.script.lines[next].depth() != self.script.lines[statement.start].depth() {
            return None;
        }
        Some(self.script.statement_with_branches(next))
    }

    /// True if the body that holds `lines` would be empty without them.
    pub fn is_whole_body(&self, lines: &Range<usize>) -> bool {
        let above = self.script.previous_statement(lines.start);
        above == self.script.parent(lines.start) && self.next_sibling(lines).is_none()
    }

    /// Any statement that takes one line and opens no block.
    pub fn any_simple_line(&self, random: &mut Rng) -> Option<&Line<'a>> {
        let mut simple = Vec::new();
        for line in &self.script.lines[self.body.clone()] {
            if line.starts_statement()
                && self.script.statement_with_branches(line.number).len() == 1
                && matches!(
                    self.script.role(line.number),
                    Role::Instruction | Role::Either
                )
                && line.code() != "pass"
            {
                simple.push(line);
            }
        }
        random.choice(simple)
    }

    /// Any line of the body, and its text with a mistake in one name or number.
    pub fn any_typo(&self, random: &mut Rng) -> Option<(usize, String)> {
        let mut tokens = self.script.tokens(self.body.clone());
        tokens.retain(|token| matches!(token.kind, TokenKind::Name | TokenKind::Number));
        let token = random.choice(tokens)?;
        let mut text = self.script.lines[token.line].text.to_owned();
        text.insert(token.end(), '7');
        Some((token.line, text))
    }
}

/// Code with tabs, as some model would write it: at any depth, in any style, perhaps in a fence.
pub fn in_any_style(lines: &[String], random: &mut Rng) -> String {
    let script = Script::from_strings(lines);
    let base = script.lines[0].indent().len();
    let unit = ["\t", "\t", "    ", "  "][random.usize(..4)];
    let dropped = [0, base][random.usize(..2)];
    let mut texts = Vec::new();
    for line in &script.lines {
        let tabs = line.text.len() - line.text.trim_start_matches('\t').len();
        if line.starts_in_string() {
            texts.push(line.text.to_owned());
        } else if line.is_blank() {
            texts.push(String::new());
        } else {
            texts.push(unit.repeat(tabs.saturating_sub(dropped)) + &line.text[tabs..]);
        }
    }
    let text = texts.join("\n");
    match random.usize(..6) {
        0 => text.trim_start().to_owned(),
        1 => format!("```gdscript\n{text}\n```"),
        2 => text.replace('\n', "\r\n") + "\r\n",
        _ => text,
    }
}
