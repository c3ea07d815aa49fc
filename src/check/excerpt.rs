//! Cuts a script down to what an edit can affect.
//!
//! The server reads its socket a byte at a time and compiles on the editor's main thread, so every line costs frame
//! time. Leaving out other functions' bodies also keeps code that the user is still typing from hiding the answer.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::tokens::{has_keyword, words};
use super::{Diagnostic, Severity};
use crate::gdscript::{Line, Member, MemberKind, Outline, Script, outline};
use crate::pattern;

/// Longer scripts also lose the members that nothing kept refers to. Shorter ones keep them, so that Godot can tell
/// whether every abstract method is implemented.
const PRUNE_ABOVE_LINES: usize = 1500;
/// How far a changed type is followed through variables and constants that are declared before the one they use.
const AFFECT_PASSES: usize = 8;
/// Only the analyser reports this call, so it shows whether Godot got past parsing and inheritance.
const END: &str = "func _godex_end(): _godex_analysed()";
const END_ERROR: &str = "\"_godex_analysed()\"";

pub struct Source<'a> {
    pub text: &'a str,
    pub script: Script<'a>,
    pub outline: Outline,
    parts: Vec<Part>,
}

/// A member of the script or of an inner class, other than a class.
struct Part {
    lines: Range<usize>,
    /// What other code can see: all of `lines`, but for a function's body.
    head: Range<usize>,
    /// The body's stand-in, for a function that can have one.
    stub: Option<&'static str>,
    is_function: bool,
    /// A class cannot be empty.
    opens_class: bool,
    names: Vec<String>,
    text_hash: u64,
    head_hash: u64,
}

/// What to keep. One plan serves the script before and after the edit, so that their errors can be compared.
pub struct Plan {
    /// The `text_hash` of each part to keep with its body.
    whole: HashSet<u64>,
    /// The names to keep, if the rest may go.
    needed: Option<HashSet<String>>,
}

#[derive(Clone)]
pub struct Excerpt<'a> {
    source: &'a Source<'a>,
    lines: Vec<(Origin, String)>,
}

#[derive(Clone, Copy)]
enum Origin {
    Line(usize),
    /// A line of a function that lost its body.
    Stub(usize),
    /// The header of a block that was empty, or the `pass` that fills it.
    Filled(usize),
    Probe(usize),
}

/// A statement to put before a line, for the sake of what Godot says about it.
pub struct Probe {
    pub id: usize,
    pub before: usize,
    pub text: String,
}

/// Godot's answer for an excerpt, in the lines of the whole script.
pub struct Compiled {
    pub diagnostics: Vec<Diagnostic>,
    /// False if an error stopped Godot before it looked at types and names.
    pub analysed: bool,
    pub probes: Vec<(usize, String)>,
    /// The headers of the empty blocks that were filled.
    pub filled: HashSet<usize>,
}

impl Plan {
    pub fn new(before: &Source, after: &Source, written: &[Range<usize>]) -> Self {
        let (mut whole, mut affected) = (HashSet::new(), HashSet::new());
        for (source, other) in [(before, after), (after, before)] {
            let texts: HashSet<_> = other.parts.iter().map(|part| part.text_hash).collect();
            let heads: HashSet<_> = other.parts.iter().map(|part| part.head_hash).collect();
            for part in source
                .parts
                .iter()
                .filter(|part| !texts.contains(&part.text_hash))
            {
                whole.insert(part.text_hash);
                affected.extend(
                    part.names
                        .iter()
                        .map(String::as_str)
                        .filter(|_| !heads.contains(&part.head_hash)),
                );
            }
        }
        for _ in 0..AFFECT_PASSES {
            let count = affected.len();
            for part in after.parts.iter().filter(|part| !part.is_function) {
                if after.mentions(part, &affected) {
                    affected.extend(part.names.iter().map(String::as_str));
                }
            }
            if affected.len() == count {
                break;
            }
        }
        // A changed base class or inner class can break anything.
        let (old_frame, new_frame) = (before.frame(), after.frame());
        let reframed =
            !old_frame.is_subset(&new_frame) || before.outline.extends != after.outline.extends;
        for part in &after.parts {
            let is_written = written
                .iter()
                .any(|lines| lines.start < part.lines.end && part.lines.start < lines.end);
            if reframed || is_written || after.mentions(part, &affected) {
                whole.insert(part.text_hash);
            }
        }
        let needed = (after.script.lines.len() > PRUNE_ABOVE_LINES).then(|| {
            [before, after]
                .iter()
                .flat_map(|source| source.needed(&whole))
                .map(str::to_owned)
                .collect()
        });
        Self { whole, needed }
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let script = Script::new(text);
        let outline = outline(&script);
        let mut parts = Vec::new();
        collect_parts(&script, &outline.members, false, &mut parts);
        Self {
            text,
            script,
            outline,
            parts,
        }
    }

    /// The line without its indent and comment.
    pub fn code(&self, line: usize) -> &'a str {
        self.script.lines[line].without_comment().trim_start()
    }

    /// The first line of the statement that `line` continues, or `line` itself.
    pub fn statement_start(&self, line: usize) -> usize {
        self.script.logical_line(line).start
    }

    /// The names of all members, those of inner classes included.
    pub fn declared(&self) -> HashSet<&str> {
        self.parts
            .iter()
            .flat_map(|part| &part.names)
            .map(String::as_str)
            .collect()
    }

    /// The headers of blocks with nothing in them, which is what a blanked marker leaves.
    pub fn empty_blocks(&self) -> HashSet<&'a str> {
        (0..self.script.lines.len())
            .filter(|line| self.opens_empty_block(*line))
            .map(|line| self.code(line))
            .collect()
    }

    /// `may_fill` says whether an empty block that opens on a line gets a `pass`.
    pub fn excerpt(&self, plan: &Plan, may_fill: impl Fn(usize) -> bool) -> Excerpt<'_> {
        let mut excerpt = Excerpt {
            source: self,
            lines: Vec::new(),
        };
        let mut at = 0;
        for part in &self.parts {
            excerpt.copy(at..part.lines.start, Origin::Line, &may_fill);
            at = part.lines.end;
            let is_whole = plan.whole.contains(&part.text_hash);
            let is_needed = plan
                .needed
                .as_ref()
                .is_none_or(|needed| part.names.iter().any(|name| needed.contains(name)));
            match part.stub {
                _ if !is_whole && !is_needed && !part.opens_class => {}
                Some(stub) if !is_whole => {
                    excerpt.copy(part.head.clone(), Origin::Stub, &|_| true);
                    let body = self.script.lines[part.head.end..part.lines.end].iter();
                    let first = body.filter(|line| line.starts_statement()).take(1);
                    excerpt.lines.extend(first.map(|line| {
                        (Origin::Stub(part.head.end), line.indent().to_owned() + stub)
                    }));
                }
                _ => excerpt.copy(part.lines.clone(), Origin::Line, &may_fill),
            }
        }
        excerpt.copy(at..self.script.lines.len(), Origin::Line, &may_fill);
        excerpt
    }

    fn opens_empty_block(&self, line: usize) -> bool {
        let lines = &self.script.lines;
        if !lines[line].text.contains(':') || lines.get(line + 1).is_some_and(Line::continues) {
            return false;
        }
        let next = || {
            lines[line + 1..]
                .iter()
                .find(|next| next.starts_statement())
        };
        self.code(line).ends_with(':')
            && next().is_none_or(|next| next.depth() <= lines[self.statement_start(line)].depth())
    }

    fn words_in(&self, lines: Range<usize>) -> impl Iterator<Item = &'a str> {
        self.script.lines[lines]
            .iter()
            .flat_map(|line| words(line.text))
    }

    fn mentions(&self, part: &Part, names: &HashSet<&str>) -> bool {
        !names.is_empty()
            && self
                .words_in(part.lines.clone())
                .any(|word| names.contains(word))
    }

    /// The code that is in no member: the script's header, inner classes' headers and annotations that stand alone.
    fn frame(&self) -> HashSet<&'a str> {
        let starts = [0]
            .into_iter()
            .chain(self.parts.iter().map(|part| part.lines.end));
        let ends = self
            .parts
            .iter()
            .map(|part| part.lines.start)
            .chain([self.script.lines.len()]);
        starts
            .zip(ends)
            .flat_map(|(start, end)| start..end)
            .map(|line| self.code(line))
            .filter(|code| !code.is_empty())
            .collect()
    }

    /// Every word that the kept code uses, directly or through the declarations that it names.
    fn needed(&self, whole: &HashSet<u64>) -> HashSet<&'a str> {
        let mut declaring: HashMap<&str, Vec<&Part>> = HashMap::new();
        let mut waiting: Vec<_> = self.frame().into_iter().flat_map(words).collect();
        let kept = |part: &Part| {
            if part.stub.is_some() {
                part.head.clone()
            } else {
                part.lines.clone()
            }
        };
        for part in &self.parts {
            part.names
                .iter()
                .for_each(|name| declaring.entry(name).or_default().push(part));
            if whole.contains(&part.text_hash) {
                waiting.extend(self.words_in(part.lines.clone()));
            } else if part.opens_class {
                waiting.extend(self.words_in(kept(part)));
            }
        }
        // A call to `new` is checked against the constructor, which it does not name.
        waiting.push("_init");
        let mut needed = HashSet::new();
        while let Some(word) = waiting.pop() {
            needed.insert(word);
            waiting.extend(
                declaring
                    .remove(word)
                    .into_iter()
                    .flatten()
                    .flat_map(|part| self.words_in(kept(part))),
            );
        }
        needed
    }
}

fn collect_parts(script: &Script, members: &[Member], is_inner: bool, parts: &mut Vec<Part>) {
    for (index, member) in members.iter().enumerate() {
        if member.kind == MemberKind::Class {
            collect_parts(script, &member.members, true, parts);
            continue;
        }
        let is_function = member.kind == MemberKind::Function;
        let body = body_start(script, &member.lines).filter(|_| is_function);
        let head = member.lines.start..body.unwrap_or(member.lines.end);
        let has = |keyword| {
            script.lines[head.end..member.lines.end]
                .iter()
                .any(|line| has_keyword(line, keyword))
        };
        // An `await` changes how a function must be called, unless it is in a lambda.
        let stub = body.and(if has("await") {
            (!has("func")).then_some("await null")
        } else {
            Some("pass")
        });
        let hash = |lines: &Range<usize>| {
            let mut hasher = DefaultHasher::new();
            script.lines[lines.clone()]
                .iter()
                .for_each(|line| line.text.hash(&mut hasher));
            stub.hash(&mut hasher);
            hasher.finish()
        };
        let names = [member]
            .into_iter()
            .chain(&member.members)
            .map(|member| member.name.clone());
        parts.push(Part {
            text_hash: hash(&member.lines),
            head_hash: hash(&head),
            lines: member.lines.clone(),
            head,
            stub,
            is_function,
            opens_class: is_inner && index == 0,
            names: names.filter(|name| !name.is_empty()).collect(),
        });
    }
}

/// `None` for a function on one line, an abstract one or one with a broken header.
fn body_start(script: &Script, function: &Range<usize>) -> Option<usize> {
    let header = function
        .clone()
        .find(|line| script.lines[*line].starts_function())?;
    script
        .opens_block(header)
        .then(|| script.logical_line(header).end.min(function.end))
}

impl Excerpt<'_> {
    pub fn text(&self) -> String {
        self.lines
            .iter()
            .flat_map(|(_, text)| [text, "\n"])
            .chain([END, "\n"])
            .collect()
    }

    pub fn with_probes(&self, mut probes: Vec<Probe>) -> Self {
        probes.sort_by_key(|probe| probe.before);
        let mut probes = probes.into_iter().peekable();
        let mut lines = Vec::new();
        for (origin, text) in &self.lines {
            if let Origin::Line(line) | Origin::Filled(line) = *origin {
                while let Some(probe) = probes.next_if(|probe| probe.before <= line) {
                    lines.extend(
                        (probe.before == line).then_some((Origin::Probe(probe.id), probe.text)),
                    );
                }
            }
            lines.push((*origin, text.clone()));
        }
        Self {
            source: self.source,
            lines,
        }
    }

    pub fn read(&self, answer: &[Diagnostic]) -> Compiled {
        static AT_LINE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"at line (\d+)( in the base class)?"));
        let analysed = answer
            .iter()
            .any(|diagnostic| diagnostic.message.contains(END_ERROR));
        let filled = |(origin, _): &(Origin, _)| {
            if let Origin::Filled(line) = origin {
                Some(*line)
            } else {
                None
            }
        };
        let filled = self.lines.iter().filter_map(filled).collect();
        let mut compiled = Compiled {
            diagnostics: Vec::new(),
            analysed,
            probes: Vec::new(),
            filled,
        };
        for diagnostic in answer {
            match self.lines.get(diagnostic.line) {
                Some((Origin::Probe(id), _)) if !diagnostic.message.starts_with("Unreachable") => {
                    compiled.probes.push((*id, diagnostic.message.clone()));
                }
                Some((Origin::Stub(_), _)) if analysed => {}
                // An error on `END` is the script's only if something was left open and nothing else says so.
                None if analysed || !compiled.diagnostics.is_empty() => {}
                _ if self.is_used_elsewhere(&diagnostic.message) => {}
                _ => {
                    let renumber = |found: &Captures| match found[1].parse::<usize>() {
                        Ok(line) if found.get(2).is_none() => {
                            format!("at line {}", self.line(line.max(1) - 1) + 1)
                        }
                        _ => found[0].to_owned(),
                    };
                    let message = AT_LINE.replace(&diagnostic.message, renumber).into_owned();
                    compiled.diagnostics.push(Diagnostic {
                        line: self.line(diagnostic.line),
                        message,
                        ..*diagnostic
                    });
                }
            }
        }
        compiled
    }

    fn copy(
        &mut self,
        lines: Range<usize>,
        origin: fn(usize) -> Origin,
        may_fill: &dyn Fn(usize) -> bool,
    ) {
        let source = self.source;
        for index in lines {
            let line = &source.script.lines[index];
            let code = line.without_comment();
            if source.opens_empty_block(index) && may_fill(index) {
                let origin = if let Origin::Line(_) = origin(index) {
                    Origin::Filled(index)
                } else {
                    origin(index)
                };
                let header = &source.script.lines[source.statement_start(index)];
                if has_keyword(header, "match") {
                    let indent = header.indent().repeat(2);
                    self.lines
                        .extend([(origin, code.to_owned()), (origin, indent + "_: pass")]);
                } else {
                    self.lines.push((origin, format!("{code} pass")));
                }
            } else if !code.is_empty() || line.continues() && line.text.trim().is_empty() {
                self.lines.push((origin(index), code.to_owned()));
            }
        }
    }

    /// The script's line for one of the excerpt's; the nearest before it for a line that the script lacks.
    fn line(&self, line: usize) -> usize {
        let own = |(origin, _): &(Origin, _)| match *origin {
            Origin::Line(line) | Origin::Stub(line) | Origin::Filled(line) => Some(line),
            Origin::Probe(_) => None,
        };
        self.lines[..self.lines.len().min(line.saturating_add(1))]
            .iter()
            .rev()
            .find_map(own)
            .unwrap_or(0)
    }

    /// Godot calls a member unused when its only uses were left out.
    fn is_used_elsewhere(&self, message: &str) -> bool {
        static UNUSED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"The (?:class variable|signal) "(\w+)" is declared but never"#)
        });
        let Some(unused) = UNUSED.captures(message) else {
            return false;
        };
        let uses = |text| words(text).filter(|word| *word == &unused[1]).count();
        let kept: usize = self.lines.iter().map(|(_, text)| uses(text)).sum();
        uses(self.source.text) > kept
    }
}

impl Compiled {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error)
    }
}
