//! Writes the text that Godot compiles, and reads its reply back into the script's lines.
//!
//! The server reads its socket a byte at a time and compiles on the editor's main thread, so every
//! line costs frame time. The text therefore has no comments, and only the selected parts.

use std::collections::HashMap;
use std::ops::Range;

use super::diagnostic::{Diagnostic, DiagnosticKind, Severity, renumber};
use super::parts::{ScriptPart, SplitScript};
use super::selection::{PartExtent, PartSelection};
use crate::gdscript::{Line, stands_alone, words};

/// Ends the text. Only the analyser reports this call, so its error shows that Godot got past
/// parsing and inheritance.
const END: &str = "func _godex_end(): _godex_analysed()\n";
const END_ERROR: &str = "\"_godex_analysed()\"";

pub struct Excerpt<'a> {
    script: &'a SplitScript<'a>,
    lines: Vec<ExcerptLine>,
    /// True if any code was left out.
    is_partial: bool,
}

#[derive(Clone)]
struct ExcerptLine {
    /// The script's line that it stands for. A probe has the line that it stands before.
    number: usize,
    role: LineRole,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineRole {
    Code,
    /// Part of a function that lost its body, so Godot's analysis of it means nothing.
    Stub,
    Probe {
        id: usize,
    },
}

/// A statement to put before a line, for the sake of what Godot says about it.
pub struct TypeProbe {
    pub id: usize,
    pub before_line: usize,
    pub text: String,
}

pub struct ProbeReply {
    pub id: usize,
    pub message: String,
}

/// Godot's reply for an excerpt, in the lines of the whole script.
#[derive(Default)]
pub struct Compilation {
    /// In Godot's order.
    pub diagnostics: Vec<Diagnostic>,
    /// Errors about what a class lacks, which may be in the code that was left out.
    pub inconclusive: Vec<Diagnostic>,
    /// False if an error stopped Godot before it looked at types and names.
    pub is_analysed: bool,
    pub probe_replies: Vec<ProbeReply>,
}

impl Compilation {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let diagnostics = self.diagnostics.iter();
        diagnostics.filter(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

impl<'a> Excerpt<'a> {
    /// `may_fill` says whether an empty block whose header ends on a line gets a `pass`.
    pub fn new(
        script: &'a SplitScript<'a>,
        selection: &PartSelection,
        may_fill: &dyn Fn(usize) -> bool,
    ) -> Self {
        let mut excerpt = Self {
            script,
            lines: Vec::new(),
            is_partial: false,
        };
        let mut copied_up_to = 0;
        for part in &script.parts {
            excerpt.copy(copied_up_to..part.lines.start, LineRole::Code, may_fill);
            copied_up_to = part.lines.end;
            match (selection.extent(part), part.stub) {
                (PartExtent::Nothing, _) => excerpt.is_partial = true,
                (PartExtent::Head, Some(stub)) => excerpt.copy_with_stub(part, stub),
                _ => excerpt.copy(part.lines.clone(), LineRole::Code, may_fill),
            }
        }
        let rest = copied_up_to..script.script.lines.len();
        excerpt.copy(rest, LineRole::Code, may_fill);
        excerpt
    }

    fn copy(&mut self, lines: Range<usize>, role: LineRole, may_fill: &dyn Fn(usize) -> bool) {
        for line in &self.script.script.lines[lines] {
            let text = text_to_compile(line);
            if self.script.opens_empty_block(line.number) && may_fill(line.number) {
                self.push_filled(line, role);
            } else if !text.is_empty() || line.continues() && !line.is_comment() {
                self.push(line.number, role, text.to_owned());
            }
        }
    }

    fn copy_with_stub(&mut self, part: &ScriptPart, stub: &str) {
        self.is_partial = true;
        self.copy(part.head.clone(), LineRole::Stub, &|_| true);
        let body = &self.script.script.lines[part.head.end..part.lines.end];
        if let Some(first) = body.iter().find(|line| line.starts_statement()) {
            let text = format!("{}{stub}", first.indent());
            self.push(part.head.end, LineRole::Stub, text);
        }
    }

    /// Adds the last line of an empty block's header, with a body that does nothing.
    fn push_filled(&mut self, line: &Line, role: LineRole) {
        let code = line.without_comment();
        let header = &self.script.script.lines[self.script.statement_start(line.number)];
        if header.has_keyword("match") {
            let arm = format!("{}_: pass", header.indent().repeat(2));
            self.push(line.number, role, code.to_owned());
            self.push(line.number, role, arm);
        } else {
            self.push(line.number, role, format!("{code} pass"));
        }
    }

    fn push(&mut self, number: usize, role: LineRole, text: String) {
        self.lines.push(ExcerptLine { number, role, text });
    }

    /// A copy with each probe in its place.
    pub fn with_probes(&self, probes: Vec<TypeProbe>) -> Self {
        let mut by_line: HashMap<usize, Vec<TypeProbe>> = HashMap::new();
        for probe in probes {
            by_line.entry(probe.before_line).or_default().push(probe);
        }
        let mut probed = Self {
            lines: Vec::new(),
            ..*self
        };
        for line in &self.lines {
            if line.role == LineRole::Code {
                for probe in by_line.remove(&line.number).unwrap_or_default() {
                    probed.push(line.number, LineRole::Probe { id: probe.id }, probe.text);
                }
            }
            probed.lines.push(line.clone());
        }
        probed
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for line in &self.lines {
            text += &line.text;
            text.push('\n');
        }
        if !self.ends_in_dangling_annotation() {
            text += END;
        }
        text
    }

    /// An annotation with nothing below it is a syntax error, which `END` would hide.
    fn ends_in_dangling_annotation(&self) -> bool {
        let Some(last) = self.lines.last() else {
            return false;
        };
        let line = &self.script.script.lines[self.script.statement_start(last.number)];
        line.is_annotation_only() && !stands_alone(line.first_word())
    }

    /// Reads Godot's reply to `text`.
    pub fn read(&self, reply: &[Diagnostic]) -> Compilation {
        let mut compilation = Compilation {
            is_analysed: reply.iter().any(|it| it.message.contains(END_ERROR)),
            ..Compilation::default()
        };
        for diagnostic in reply {
            match self.lines.get(diagnostic.line).map(|line| line.role) {
                // That a probe is unreachable is true of the statement that it stands before.
                Some(LineRole::Probe { id })
                    if diagnostic.kind() != DiagnosticKind::Unreachable =>
                {
                    let message = diagnostic.message.clone();
                    compilation.probe_replies.push(ProbeReply { id, message });
                }
                Some(LineRole::Stub) if compilation.is_analysed => {}
                // An error on `END` counts only if something was left open and nothing else says
                // so.
                None if compilation.is_analysed || !compilation.diagnostics.is_empty() => {}
                _ if self.is_inconclusive(diagnostic) => {
                    if diagnostic.severity == Severity::Error {
                        compilation.inconclusive.push(self.in_script(diagnostic));
                    }
                }
                _ => compilation.diagnostics.push(self.in_script(diagnostic)),
            }
        }
        compilation
    }

    /// The diagnostic with the script's lines in place of the excerpt's.
    fn in_script(&self, diagnostic: &Diagnostic) -> Diagnostic {
        Diagnostic {
            line: self.script_line(diagnostic.line),
            severity: diagnostic.severity,
            message: renumber(&diagnostic.message, |line| self.script_line(line)),
        }
    }

    /// The script's line for one of the excerpt's, or the last one for a line past the end.
    fn script_line(&self, line: usize) -> usize {
        let line = self.lines.get(line).or(self.lines.last());
        line.map_or(0, |line| line.number)
    }

    /// True if Godot may say this only because of what was left out.
    fn is_inconclusive(&self, diagnostic: &Diagnostic) -> bool {
        if !self.is_partial {
            return false;
        }
        match diagnostic.kind() {
            DiagnosticKind::Unimplemented => true,
            DiagnosticKind::Unused { name } => {
                let line = self.script_line(diagnostic.line);
                self.declares_member(line, name) && self.leaves_out_mention_of(name)
            }
            _ => false,
        }
    }

    fn declares_member(&self, line: usize, name: &str) -> bool {
        let parts = &self.script.parts;
        let index = parts.partition_point(|part| part.lines.end <= line);
        match parts.get(index) {
            Some(part) if part.lines.contains(&line) => part.names.iter().any(|own| own == name),
            // Only a member can share a line with the script's header.
            _ => true,
        }
    }

    fn leaves_out_mention_of(&self, name: &str) -> bool {
        let script_lines = self.script.script.lines.iter();
        let kept_lines = self.lines.iter().filter(|line| !line.is_probe());
        count_mentions(script_lines.map(Line::without_comment), name)
            > count_mentions(kept_lines.map(|line| line.text.as_str()), name)
    }
}

impl ExcerptLine {
    fn is_probe(&self) -> bool {
        matches!(self.role, LineRole::Probe { .. })
    }
}

/// The line without its comment and trailing blanks, unless Godot may object to those: nothing may
/// follow a backslash, and only spaces and tabs are blanks.
fn text_to_compile<'a>(line: &Line<'a>) -> &'a str {
    let code = line.without_comment();
    let rest = line.text[code.len()..].trim_start_matches([' ', '\t']);
    let is_harmless = rest.is_empty() || rest.starts_with('#');
    if is_harmless && !code.ends_with('\\') {
        code
    } else {
        line.text
    }
}

fn count_mentions<'a>(lines: impl Iterator<Item = &'a str>, name: &str) -> usize {
    lines
        .filter(|line| line.contains(name))
        .flat_map(words)
        .filter(|word| *word == name)
        .count()
}
