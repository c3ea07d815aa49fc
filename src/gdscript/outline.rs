//! What a script declares, read statement by statement so that broken code still has an outline.

use std::ops::Range;

use super::line::without_annotations;
use super::signature::{outside_brackets, signature};
use super::{Line, Script, Token, TokenKind};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    pub class_name: Option<String>,
    /// As written: `Node2D`, `Outer.Inner` or a path with its quotes.
    pub extends: Option<String>,
    /// The line after `@tool`, `class_name`, `extends` and the class's own doc comment.
    pub header_end: usize,
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub kind: MemberKind,
    /// Empty for an unnamed enum.
    pub name: String,
    /// With its annotations, the comments straight above it and its body. Members that a `;` joins
    /// have the same lines.
    pub lines: Range<usize>,
    /// The first line of the statement that declares it.
    pub declared_at: usize,
    /// The declaration on one line: no comments or body, and a long value cut short with `…`.
    pub signature: String,
    /// The members of an inner class, or the values of an enum as constants.
    pub members: Vec<Member>,
}

/// In the order of the GDScript style guide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MemberKind {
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

impl MemberKind {
    pub fn is_variable(self) -> bool {
        (Self::StaticVariable..=Self::OnreadyVariable).contains(&self)
    }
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

/// Bounds the recursion. Real scripts nest two or three classes.
const MAX_CLASS_DEPTH: usize = 16;

pub fn outline(script: &Script) -> Outline {
    read_class(script, 0..script.lines.len(), 0)
}

/// True for an annotation that belongs to no member, such as `@export_group` or `@tool`.
pub fn stands_alone(annotation: &str) -> bool {
    starts_export_group(annotation)
        || describes_script(annotation)
        || matches!(
            annotation,
            "@warning_ignore_start" | "@warning_ignore_restore"
        )
}

/// True for an annotation that puts the exports below it under a heading in the Inspector.
pub fn starts_export_group(annotation: &str) -> bool {
    matches!(
        annotation,
        "@export_group" | "@export_subgroup" | "@export_category"
    )
}

fn describes_script(annotation: &str) -> bool {
    matches!(annotation, "@tool" | "@icon" | "@static_unload")
}

struct ClassReader<'s, 'a> {
    script: &'s Script<'a>,
    /// How many classes this one is nested in.
    class_depth: usize,
    outline: Outline,
    /// Annotations on lines of their own, which belong to the next declaration.
    annotations: Vec<Token<'a>>,
    previous_end: usize,
}

fn read_class(script: &Script, lines: Range<usize>, class_depth: usize) -> Outline {
    let mut reader = ClassReader {
        script,
        class_depth,
        outline: Outline::default(),
        annotations: Vec::new(),
        previous_end: lines.start,
    };
    let mut next = lines.start;
    while next < lines.end {
        let line = &script.lines[next];
        // A stray indented line is part of broken code, not a member.
        if !line.starts_statement() || class_depth == 0 && line.depth() > 0 {
            next += 1;
            continue;
        }
        let statement = next..script.statement(next).end.min(lines.end);
        next = statement.end;
        reader.read_statement(statement);
    }

    // What is left of the doc comments before the first member describes the class.
    let mut outline = reader.outline;
    let first_member = outline.members.first();
    for line in outline.header_end..first_member.map_or(lines.end, |member| member.lines.start) {
        if script.lines[line].text.starts_with("##") {
            outline.header_end = line + 1;
        }
    }
    outline
}

impl ClassReader<'_, '_> {
    fn read_statement(&mut self, statement: Range<usize>) {
        let head_end = self.script.logical_line(statement.start).end;
        let body = head_end.min(statement.end)..statement.end;
        let mut tokens = std::mem::take(&mut self.annotations);
        let own_start = tokens.len();
        tokens.extend(self.script.tokens(statement.start..body.start));
        let Some(own_first) = tokens.get(own_start) else {
            return;
        };
        if without_annotations(&tokens).is_empty() && !stands_alone(own_first.text) {
            self.annotations = tokens;
            return;
        }

        let mut is_header = describes_script(own_first.text);
        let lines = self.comments_start(tokens[0].line)..statement.end;
        for part in split_at_semicolons(&tokens) {
            let declaration = without_annotations(part);
            if declaration.first().is_some_and(starts_header) {
                self.read_header(declaration);
                is_header = true;
            } else if let Some(mut member) = read_member(part, lines.clone(), statement.start) {
                self.read_body(&mut member, body.clone());
                self.outline.members.push(member);
            }
        }
        if is_header && self.outline.members.is_empty() {
            self.outline.header_end = statement.end;
        }
        self.previous_end = statement.end;
    }

    /// The first of the comment lines straight above `line`, or `line` if there are none.
    fn comments_start(&self, line: usize) -> usize {
        let mut start = line;
        while start > self.previous_end && describes_member(&self.script.lines[start - 1]) {
            start -= 1;
        }
        start
    }

    /// Reads `class_name` and `extends`, which may share a statement in either order.
    fn read_header(&mut self, tokens: &[Token]) {
        for (index, keyword) in tokens.iter().enumerate() {
            if !starts_header(keyword) {
                continue;
            }
            let value: String = tokens[index + 1..]
                .iter()
                .take_while(|token| {
                    matches!(token.kind, TokenKind::Name | TokenKind::String) || token.is(".")
                })
                .map(|token| token.text)
                .collect();
            if value.is_empty() {
                continue;
            }
            if keyword.is("class_name") {
                self.outline.class_name = Some(value);
            } else {
                self.outline.extends = Some(value);
            }
        }
    }

    fn read_body(&self, member: &mut Member, body: Range<usize>) {
        if member.kind == MemberKind::Class && self.class_depth < MAX_CLASS_DEPTH {
            member.members = read_class(self.script, body, self.class_depth + 1).members;
        } else if member.kind.is_variable() {
            // Assigning to the variable runs its setter, so the signature says that there is one.
            let lines = &self.script.lines[body];
            if lines.iter().any(|line| line.first_word() == "set") {
                member.signature += ": set…";
            }
        }
    }
}

fn starts_header(token: &Token) -> bool {
    token.is("class_name") || token.is("extends")
}

/// True for a comment line that is not the start or end of a region.
fn describes_member(line: &Line) -> bool {
    !line.continues() && line.is_comment() && !line.starts_region() && !line.ends_region()
}

/// The declarations on one logical line. What follows `func` or `class` is that member's own.
fn split_at_semicolons<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (index, token) in outside_brackets(tokens) {
        if token.is("func") || token.is("class") {
            break;
        }
        if token.is(";") {
            parts.push(&tokens[start..index]);
            start = index + 1;
        }
    }
    parts.push(&tokens[start..]);
    parts
}

/// `tokens` are a declaration's, with its annotations and without its indented body.
fn read_member(tokens: &[Token], lines: Range<usize>, declared_at: usize) -> Option<Member> {
    let declaration = without_annotations(tokens);
    let annotations = &tokens[..tokens.len() - declaration.len()];
    let is_static = declaration.first()?.is("static");
    let (keyword, rest) = declaration[usize::from(is_static)..].split_first()?;
    let kind = match keyword.text {
        "signal" => MemberKind::Signal,
        "enum" => MemberKind::Enum,
        "const" => MemberKind::Constant,
        "var" if is_static => MemberKind::StaticVariable,
        "var" => variable_kind(annotations),
        "func" => MemberKind::Function,
        "class" => MemberKind::Class,
        _ => return None,
    };
    let name = match rest.first() {
        // Godot allows some keywords as names, such as `match`.
        Some(token) if matches!(token.kind, TokenKind::Name | TokenKind::Keyword) => token.text,
        _ if kind == MemberKind::Enum => "",
        _ => return None,
    };
    let mut member = Member {
        kind,
        name: name.to_owned(),
        lines,
        declared_at,
        signature: signature(kind, annotations, declaration),
        members: Vec::new(),
    };
    if kind == MemberKind::Enum {
        member.members = enum_values(rest, declared_at..member.lines.end);
    }
    Some(member)
}

fn variable_kind(annotations: &[Token]) -> MemberKind {
    let mut kind = MemberKind::Variable;
    for token in annotations {
        if token.text.starts_with("@export") && !stands_alone(token.text) {
            return MemberKind::ExportVariable;
        }
        if token.text == "@onready" {
            kind = MemberKind::OnreadyVariable;
        }
    }
    kind
}

fn enum_values(tokens: &[Token], lines: Range<usize>) -> Vec<Member> {
    let mut values = Vec::new();
    for pair in tokens.windows(2) {
        if (pair[0].is("{") || pair[0].is(",")) && pair[1].kind == TokenKind::Name {
            values.push(Member {
                kind: MemberKind::Constant,
                name: pair[1].text.to_owned(),
                lines: lines.clone(),
                declared_at: lines.start,
                signature: pair[1].text.to_owned(),
                members: Vec::new(),
            });
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn check(source: &str, expected: Expect) {
        let outline = outline(&Script::new(source));
        let mut text = format!(
            "{:?} {:?} {}\n",
            outline.class_name, outline.extends, outline.header_end
        );
        write_members(&outline.members, "", &mut text);
        expected.assert_eq(&text);
    }

    fn write_members(members: &[Member], indent: &str, text: &mut String) {
        for member in members {
            *text += &format!(
                "{indent}{:?} {} {:?} `{}`\n",
                member.kind, member.name, member.lines, member.signature
            );
            write_members(&member.members, "  ", text);
        }
    }

    #[test]
    fn members_keep_their_annotations_comments_and_bodies() {
        let source = "\
            @tool\n\
            class_name Hero extends Node2D\n\
            ## The hero.\n\
            \n\
            signal died(by: Node)\n\
            enum State {\n\
            \tIDLE, # a\n\
            \tRUN = 2,\n\
            }\n\
            @export_group(\"A b\")\n\
            ## Speed.\n\
            @export_range(0, 9)\n\
            var speed := 1.0:\n\
            \tset(value):\n\
            \t\tspeed = value\n\
            static var count: int\n\
            @onready var label: Label = $\"A: b\"\n\
            \n\
            @rpc(\"any_peer\") func hit(\n\
            \tamount: int, # b\n\
            \tby := {\"a\": 1}\n\
            ) -> void: pass\n\
            \n\
            class Inner extends Node:\n\
            \tconst É = 1\n\
            \tstatic func make() -> Inner:\n\
            \t\treturn null\n";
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

    #[test]
    fn members_after_a_semicolon_are_read() {
        check(
            "extends Node; var a = 1; @onready var b\nfunc c(): pass; var local",
            expect![[r#"
                None Some("Node") 0
                Variable a 0..1 `var a = 1`
                OnreadyVariable b 0..1 `@onready var b`
                Function c 1..2 `func c()`
            "#]],
        );
    }

    #[test]
    fn text_in_an_annotations_string_is_only_text() {
        check(
            "@warning_ignore(\"@export\")\nvar a\n@export_enum(\"@tool\", \"a class b\")\nvar b",
            expect![[r#"
                None None 0
                Variable a 0..2 `var a`
                ExportVariable b 2..4 `@export_enum("@tool", "a class b") var b`
            "#]],
        );
    }

    const FRAGMENTS: &str =
        r#"(func |var |class |enum |extends |@a|@tool|é|a|#|##|[:=(){}"\\ ]|\n|\n|\n\t){0,60}"#;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]
        #[test]
        fn members_never_overlap(source in FRAGMENTS) {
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
