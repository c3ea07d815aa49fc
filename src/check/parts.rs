//! Splits a script into the parts that a compile can keep or leave out.
//!
//! A part is a member of the script or of an inner class. All other lines are the script's
//! skeleton, which is always compiled: its header, the headers of inner classes, and annotations
//! that stand alone.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::gdscript::{Line, Member, MemberKind, Outline, Script, Token, outline, words};

pub struct SplitScript<'a> {
    pub text: &'a str,
    pub script: Script<'a>,
    pub outline: Outline,
    /// In order. They never overlap.
    pub parts: Vec<ScriptPart>,
}

/// One member other than a class, or several that `;` joins.
pub struct ScriptPart {
    pub lines: Range<usize>,
    /// The lines that other code depends on: all of `lines`, but for a body that `stub` can
    /// replace.
    pub head: Range<usize>,
    /// The statement that can stand in for a function's body.
    pub stub: Option<&'static str>,
    /// True for a function with no return type whose body has a `return`. Godot infers a type from
    /// that body, and rejects some uses of the result, such as `list()["key"]`.
    pub infers_return_type: bool,
    /// True if leaving it out could change what Godot says of its class. A class cannot be empty,
    /// and its abstract methods bind the classes that extend it.
    pub is_always_kept: bool,
    /// The words by which other code reaches it.
    pub names: Vec<String>,
    /// Equal for the same code in the same class.
    pub code_hash: u64,
    /// Equal for parts that other code cannot tell apart, inferred types aside.
    pub head_hash: u64,
}

impl<'a> SplitScript<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = without_bom(text);
        let script = Script::new(text);
        let outline = outline(&script);
        let mut parts = Vec::new();
        collect_parts(&script, &outline.members, "", &mut parts);
        Self {
            text,
            script,
            outline,
            parts,
        }
    }

    /// The line without its indent and comment.
    pub fn code(&self, line: usize) -> &'a str {
        self.script.lines[line].code()
    }

    /// The first line of the statement that `line` continues, or `line` itself.
    pub fn statement_start(&self, line: usize) -> usize {
        self.script.logical_line(line).start
    }

    /// The tokens of each statement that has one of `lines`, without the block below it. `lines`
    /// must be in order.
    pub fn statements(&self, lines: impl Iterator<Item = usize>) -> Vec<Vec<Token<'a>>> {
        let mut statements = Vec::new();
        let mut read_up_to = 0;
        for line in lines {
            if line < read_up_to {
                continue;
            }
            let statement = self.script.logical_line(line);
            read_up_to = statement.end;
            let tokens = self.script.tokens(statement);
            if !tokens.is_empty() {
                statements.push(tokens);
            }
        }
        statements
    }

    /// The header of the block that holds the statement on `line`.
    pub fn parent(&self, line: usize) -> Option<&Line<'a>> {
        let depth = self.script.lines[line].depth();
        if depth == 0 {
            return None;
        }
        self.script.lines[..line]
            .iter()
            .rfind(|above| above.depth() < depth && above.starts_statement())
    }

    /// True if the statement on `line` stands directly in the script or in an inner class.
    pub fn is_in_class_body(&self, line: usize) -> bool {
        self.parent(line)
            .is_none_or(|parent| parent.has_keyword("class"))
    }

    /// True if the statement on `line` stands where a `match` expects a pattern.
    pub fn is_match_arm(&self, line: usize) -> bool {
        self.parent(line)
            .is_some_and(|parent| parent.first_word() == "match")
    }

    /// True if `line` ends a header that has no body, which is what a blanked marker leaves.
    pub fn opens_empty_block(&self, line: usize) -> bool {
        let is_continued = self.script.lines.get(line + 1).is_some_and(Line::continues);
        if is_continued || !self.script.lines[line].without_comment().ends_with(':') {
            return false;
        }
        let header = &self.script.lines[self.statement_start(line)];
        match self.script.next_statement(line + 1) {
            Some(next) => self.script.lines[next].depth() <= header.depth(),
            None => true,
        }
    }

    /// Every member, with those of inner classes and the values of enums.
    pub fn members(&self) -> Vec<&Member> {
        let mut members = Vec::new();
        let mut waiting: Vec<&Member> = self.outline.members.iter().collect();
        while let Some(member) = waiting.pop() {
            members.push(member);
            waiting.extend(&member.members);
        }
        members
    }

    pub fn declared_names(&self) -> HashSet<&str> {
        let members = self.members().into_iter();
        members.map(|member| member.name.as_str()).collect()
    }

    pub fn declares(&self, name: &str) -> bool {
        self.members().iter().any(|member| member.name == name)
    }

    /// The words in the code of `lines`. Those in strings count, as in `emit_signal("died")`.
    pub fn words_in(&self, lines: &Range<usize>) -> impl Iterator<Item = &'a str> {
        let lines = self.script.lines[lines.clone()].iter();
        lines.flat_map(|line| words(line.without_comment()))
    }

    pub fn mentions(&self, lines: &Range<usize>, name: &str) -> bool {
        self.words_in(lines).any(|word| word == name)
    }

    /// The lines of code that are in no part.
    pub fn skeleton(&self) -> Vec<&Line<'a>> {
        let mut lines: Vec<&Line> = Vec::new();
        let mut start = 0;
        for part in &self.parts {
            lines.extend(&self.script.lines[start..part.lines.start]);
            start = part.lines.end;
        }
        lines.extend(&self.script.lines[start..]);
        lines.retain(|line| !line.code().is_empty());
        lines
    }
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// `class` is the path of the inner class that has the `members`, or empty for the script itself.
fn collect_parts(script: &Script, members: &[Member], class: &str, parts: &mut Vec<ScriptPart>) {
    let groups = members.chunk_by(|member, next| member.lines == next.lines);
    for (index, joined) in groups.enumerate() {
        if let Some(inner) = joined.iter().find(|it| it.kind == MemberKind::Class) {
            let path = format!("{class}.{}", inner.name);
            collect_parts(script, &inner.members, &path, parts);
        } else if !shares_line_with_header(script, &joined[0]) {
            let mut part = read_part(script, joined, class);
            part.is_always_kept |= index == 0 && !class.is_empty();
            parts.push(part);
        }
    }
}

/// True for the variable in `extends Node; var speed`, which stays in the skeleton.
fn shares_line_with_header(script: &Script, member: &Member) -> bool {
    let line = &script.lines[member.declared_at];
    line.has_keyword("extends") || line.has_keyword("class_name")
}

fn read_part(script: &Script, joined: &[Member], class: &str) -> ScriptPart {
    let member = &joined[0];
    let lines = member.lines.clone();
    let mut head = lines.clone();
    let mut stub = None;
    let mut infers_return_type = false;
    if member.kind == MemberKind::Function && script.opens_block(member.declared_at) {
        let body_start = script.logical_line(member.declared_at).end.min(lines.end);
        let body = &script.lines[body_start..lines.end];
        stub = stub_for(body);
        if stub.is_some() {
            head.end = body_start;
            infers_return_type = !has_return_type(member) && has_keyword(body, "return");
        }
    }
    ScriptPart {
        code_hash: hash(class, &script.lines[lines.clone()], None),
        head_hash: hash(class, &script.lines[head.clone()], stub),
        lines,
        head,
        stub,
        infers_return_type,
        is_always_kept: member.signature.contains("@abstract"),
        names: names_of(joined),
    }
}

/// An `await` changes how a function must be called, unless it is in a lambda. A body that has both
/// gets no stub, and Godot decides.
fn stub_for(body: &[Line]) -> Option<&'static str> {
    if !has_keyword(body, "await") {
        Some("pass")
    } else if !has_keyword(body, "func") {
        Some("await null")
    } else {
        None
    }
}

fn has_keyword(lines: &[Line], keyword: &str) -> bool {
    lines.iter().any(|line| line.has_keyword(keyword))
}

fn has_return_type(function: &Member) -> bool {
    let split = function.signature.rsplit_once(')');
    split.is_some_and(|(_, after_parameters)| after_parameters.contains("->"))
}

fn names_of(joined: &[Member]) -> Vec<String> {
    let mut names = Vec::new();
    for member in joined {
        if !member.name.is_empty() {
            names.push(member.name.clone());
        }
        for enum_value in &member.members {
            names.push(enum_value.name.clone());
        }
        // The language calls these functions where the code does not name them.
        if member.name == "_init" {
            names.push("new".to_owned());
        } else if member.name.starts_with("_iter_") {
            names.push("for".to_owned());
        }
    }
    names
}

fn hash(class: &str, lines: &[Line], stub: Option<&str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    class.hash(&mut hasher);
    stub.hash(&mut hasher);
    for line in lines {
        let code = line.without_comment();
        if !code.is_empty() {
            code.hash(&mut hasher);
        }
    }
    hasher.finish()
}
