//! What a script declares, read line by line so that broken code still has an outline.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Line, Piece, Script, identifier};
use crate::pattern;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    pub class_name: Option<String>,
    /// As written: `Node2D`, `Outer.Inner` or a path with its quotes.
    pub extends: Option<String>,
    /// The line after `@tool`, `class_name`, `extends` and the class's own doc comment; 0 with none of them.
    pub header_end: usize,
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub kind: Kind,
    /// Empty for an unnamed enum.
    pub name: String,
    /// With its annotations, the comments straight above it and its body.
    pub lines: Range<usize>,
    /// The declaration on one line: no comments or body, and a long value cut short with `…`.
    pub signature: String,
    /// The members of an inner class, or the values of an enum as constants.
    pub members: Vec<Member>,
}

/// In the order of the GDScript style guide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Signal,
    Enum,
    Constant,
    StaticVariable,
    ExportVariable,
    Variable,
    OnreadyVariable,
    Function,
    Class,
}

/// The functions that the engine calls, in the order of the style guide.
pub const CALLBACKS: [&str; 14] = [
    "_static_init",
    "_init",
    "_enter_tree",
    "_ready",
    "_process",
    "_physics_process",
    "_exit_tree",
    "_notification",
    "_input",
    "_shortcut_input",
    "_unhandled_input",
    "_unhandled_key_input",
    "_gui_input",
    "_draw",
];

const VALUE_CHARACTERS: usize = 80;
/// Bounds the recursion. Real scripts nest two or three classes.
const CLASS_DEPTH: usize = 16;

static IGNORED_WARNING: LazyLock<Regex> = LazyLock::new(|| pattern(r"@warning_ignore\([^)]*\) *"));

pub fn outline(script: &Script) -> Outline {
    read_class(script, 0..script.lines.len(), 0)
}

fn read_class(script: &Script, lines: Range<usize>, depth: usize) -> Outline {
    let mut outline = Outline::default();
    // Annotations on lines of their own belong to the next declaration.
    let mut annotated: Option<(usize, String)> = None;
    let (mut at, mut previous_end) = (lines.start, lines.start);
    while at < lines.end {
        // A stray indented line is part of broken code, not a member.
        if !script.lines[at].starts_statement() || depth == 0 && script.lines[at].depth() > 0 {
            at += 1;
            continue;
        }
        let statement = at..script.statement(at).end.min(lines.end);
        at = statement.end;
        let head = Head::read(&script.lines[statement.clone()]);
        let (annotations, declaration) = head.split_annotations();
        let (first, mut earlier) = annotated.take().unwrap_or((statement.start, String::new()));
        earlier.push_str(annotations);
        let keyword = identifier(declaration);
        if keyword == "class_name" || keyword == "extends" {
            read_header(declaration, &mut outline);
        } else if let Some(mut member) = read_member(&earlier, declaration, &head) {
            let is_comment = |line: &usize| script.lines[*line].is_comment_above_member();
            let start = (previous_end..first)
                .rev()
                .take_while(is_comment)
                .last()
                .unwrap_or(first);
            member.lines = start..statement.end;
            // Whoever assigns to the variable runs that code.
            let body = &script.lines[statement.start + head.lines..statement.end];
            if member.kind < Kind::Function && body.iter().any(|line| line.first_word() == "set") {
                member.signature += ": set…";
            }
            member
                .members
                .iter_mut()
                .for_each(|value| value.lines = statement.clone());
            if member.kind == Kind::Class && depth < CLASS_DEPTH {
                member.members = read_class(
                    script,
                    statement.start + head.lines..statement.end,
                    depth + 1,
                )
                .members;
            }
            outline.members.push(member);
        } else if declaration.is_empty()
            && !["@tool", "@icon", "@static_unload"]
                .iter()
                .any(|a| earlier.contains(a))
        {
            let stands_alone = ["_group", "_subgroup", "_category", "_start", "_restore"];
            let name = identifier(annotations.trim_start_matches('@'));
            if !stands_alone.iter().any(|ending| name.ends_with(ending)) {
                annotated = Some((first, earlier + " "));
                continue;
            }
        }
        let is_header =
            matches!(keyword, "class_name" | "extends") || annotations.starts_with("@tool");
        if outline.members.is_empty() && (is_header || annotations.starts_with("@icon")) {
            outline.header_end = statement.end;
        }
        previous_end = statement.end;
    }
    // What is left of the doc comments before the first member describes the class.
    let first_member = outline
        .members
        .first()
        .map_or(lines.end, |member| member.lines.start);
    let is_doc = |line: &usize| script.lines[*line].text.starts_with("##");
    outline.header_end = (outline.header_end..first_member)
        .rfind(is_doc)
        .map_or(outline.header_end, |line| line + 1);
    outline
}

fn read_header(declaration: &str, outline: &mut Outline) {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let start = r#"^(?:class_name (\w+)[ ;]*)?(?:extends ?((?:"[^"]*"|'[^']*')?[\w.]*))?"#;
        pattern(&format!(r"{start}(?:[ ;]*class_name (\w+))?"))
    });
    let Some(found) = HEADER.captures(declaration) else {
        return;
    };
    let text = |group| {
        found
            .get(group)
            .map(|text| text.as_str().to_owned())
            .filter(|text| !text.is_empty())
    };
    outline.class_name = text(1).or(text(3)).or(outline.class_name.take());
    outline.extends = text(2).or(outline.extends.take());
}

fn read_member(annotations: &str, declaration: &str, head: &Head) -> Option<Member> {
    let unqualified = declaration.strip_prefix("static ").unwrap_or(declaration);
    let keyword = identifier(unqualified);
    let name = identifier(unqualified[keyword.len()..].trim_start());
    let kind = match keyword {
        "signal" => Kind::Signal,
        "enum" => Kind::Enum,
        "const" => Kind::Constant,
        "var" if unqualified != declaration => Kind::StaticVariable,
        "var" if annotations.contains("@export") => Kind::ExportVariable,
        "var" if annotations.contains("@onready") => Kind::OnreadyVariable,
        "var" => Kind::Variable,
        "func" => Kind::Function,
        "class" => Kind::Class,
        _ => return None,
    };
    if name.is_empty() && kind != Kind::Enum {
        return None;
    }
    let start = head.text.len() - declaration.len();
    let end = match kind {
        Kind::Function | Kind::Class => head.find(start, b':').unwrap_or(head.text.len()),
        _ => head.text.trim_end_matches([':', ' ']).len(),
    };
    let mut signature = head.text[start..end.max(start)].trim_end().to_owned();
    if let Some(value) = head.find(start, b'=').filter(|value| *value < end)
        && let Some((cut, _)) = head.text[value..end].char_indices().nth(VALUE_CHARACTERS)
    {
        signature.replace_range(value - start + cut.., "…");
    }
    let member = |kind, name: &str, signature, members| Member {
        kind,
        name: name.into(),
        lines: 0..0,
        signature,
        members,
    };
    let values = (kind == Kind::Enum)
        .then(|| signature.split_once('{'))
        .flatten()
        .into_iter();
    let values = values
        .flat_map(|(_, values)| values.split(','))
        .map(|value| identifier(value.trim_start()));
    let values = values.filter(|value| !value.is_empty());
    let values = values
        .map(|value| member(Kind::Constant, value, value.to_owned(), Vec::new()))
        .collect();
    if !annotations.is_empty() {
        signature.insert_str(0, &IGNORED_WARNING.replace_all(annotations, ""));
    }
    Some(member(kind, name, signature, values))
}

/// A statement's first line and its continuations, joined without comments.
struct Head {
    text: String,
    /// Where `text` has a space, `:` or `=` outside strings and brackets.
    outer: Vec<usize>,
    lines: usize,
}

impl Head {
    fn read(statement: &[Line]) -> Self {
        let lines = 1 + statement[1..]
            .iter()
            .take_while(|line| line.continues())
            .count();
        let bytes = statement[..lines]
            .iter()
            .map(|line| line.text.len() + 1)
            .sum();
        let mut head = Self {
            text: String::with_capacity(bytes),
            outer: Vec::with_capacity(8),
            lines,
        };
        let (mut brackets, mut spaced) = (0_usize, false);
        for line in &statement[..lines] {
            line.pieces(|piece| match piece {
                Piece::Comment(_) | Piece::String("") => {}
                Piece::String(text) => head.push(text, std::mem::take(&mut spaced), brackets),
                Piece::Code(mut code) => {
                    while let Some(first) = code.chars().next() {
                        let token;
                        (token, code) = code.split_at(identifier(code).len().max(first.len_utf8()));
                        if first.is_whitespace() || matches!(first, '\\' | '\u{feff}') {
                            spaced = true;
                            continue;
                        }
                        head.push(
                            token,
                            std::mem::take(&mut spaced) && !matches!(first, ')' | ']'),
                            brackets,
                        );
                        match first {
                            '(' | '[' | '{' => brackets += 1,
                            ')' | ']' | '}' => brackets = brackets.saturating_sub(1),
                            _ => {}
                        }
                    }
                }
            });
            spaced = true;
        }
        head
    }

    fn push(&mut self, token: &str, spaced: bool, brackets: usize) {
        if spaced && !matches!(self.text.as_bytes().last(), None | Some(b'(' | b'[')) {
            self.outer
                .extend((brackets == 0).then_some(self.text.len()));
            self.text.push(' ');
        }
        self.outer
            .extend((brackets == 0 && matches!(token, ":" | "=")).then_some(self.text.len()));
        self.text.push_str(token);
    }

    fn find(&self, from: usize, byte: u8) -> Option<usize> {
        let later = &self.outer[self.outer.partition_point(|at| *at < from)..];
        later
            .iter()
            .copied()
            .find(|at| self.text.as_bytes()[*at] == byte)
    }

    fn split_annotations(&self) -> (&str, &str) {
        let mut at = 0;
        while self.text[at..].starts_with(['@', '(']) {
            at = self
                .find(at, b' ')
                .map_or(self.text.len(), |space| space + 1);
        }
        self.text.split_at(at)
    }
}

impl Line<'_> {
    fn is_comment_above_member(&self) -> bool {
        let text = self.text.trim_start();
        !self.continues()
            && text.starts_with('#')
            && !text.starts_with("#region")
            && !text.starts_with("#endregion")
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn check(source: &str, expected: Expect) {
        fn show(members: &[Member], indent: &str) -> String {
            let line = |member: &Member| {
                let Member {
                    kind,
                    name,
                    lines,
                    signature,
                    members,
                } = member;
                format!(
                    "{indent}{kind:?} {name} {lines:?} `{signature}`\n{}",
                    show(members, "  ")
                )
            };
            members.iter().map(line).collect()
        }
        let Outline {
            class_name,
            extends,
            header_end,
            members,
        } = outline(&Script::new(source));
        expected.assert_eq(&format!(
            "{class_name:?} {extends:?} {header_end}\n{}",
            show(&members, "")
        ));
    }

    #[test]
    fn members_keep_their_annotations_comments_and_bodies() {
        let source = "@tool\nclass_name Hero extends Node2D\n## The hero.\n\nsignal died(by: Node)\nenum State {\n\tIDLE, # a\n\
            \tRUN = 2,\n}\n@export_group(\"A b\")\n## Speed.\n@export_range(0, 9)\nvar speed := 1.0:\n\tset(value):\n\
            \t\tspeed = value\nstatic var count: int\n@onready var label: Label = $\"A: b\"\n\n@rpc(\"any_peer\") func hit(\n\
            \tamount: int, # b\n\tby := {\"a\": 1}\n) -> void: pass\n\nclass Inner extends Node:\n\tconst É = 1\n\
            \tstatic func make() -> Inner:\n\t\treturn null\n";
        check(
            source,
            expect![[r#"
                Some("Hero") Some("Node2D") 3
                Signal died 4..5 `signal died(by: Node)`
                Enum State 5..9 `enum State { IDLE, RUN = 2, }`
                  Constant IDLE 5..9 `IDLE`
                  Constant RUN 5..9 `RUN`
                ExportVariable speed 10..15 `@export_range(0, 9) var speed := 1.0: set…`
                StaticVariable count 15..16 `static var count: int`
                OnreadyVariable label 16..17 `@onready var label: Label = $"A: b"`
                Function hit 18..22 `@rpc("any_peer") func hit(amount: int, by := {"a": 1}) -> void`
                Class Inner 23..27 `class Inner extends Node`
                  Constant É 24..25 `const É = 1`
                  Function make 25..27 `static func make() -> Inner`
            "#]],
        );
    }

    #[test]
    fn broken_code_keeps_its_other_members() {
        check(
            "extends \"res://a b.gd\"\n#F\nfunc a(x)\n\tvar local\n/#\nvar\nfunc b():\nenum { A }",
            expect![[r#"
            None Some("\"res://a b.gd\"") 1
            Function a 1..4 `func a(x)`
            Function b 6..7 `func b()`
            Enum  7..8 `enum { A }`
              Constant A 7..8 `A`
        "#]],
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn members_never_overlap(source in r#"(func |var |class |enum |extends |@a|@tool|é|a|#|##|[:=(){}"\\ ]|\n|\n|\n\t){0,60}"#) {
            let script = Script::new(&source);
            let outline = outline(&script);
            let mut end = outline.header_end;
            for member in outline.members {
                prop_assert!(end <= member.lines.start && member.lines.start < member.lines.end);
                end = member.lines.end;
            }
            prop_assert!(end <= script.lines.len());
        }
    }
}
