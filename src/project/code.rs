//! What a script's tokens refer to: names, files, groups and its base class.

use crate::gdscript::{Line, Outline, Script, Token, TokenKind, words};

/// One use of a name in code.
#[derive(Debug, Clone, Copy)]
pub struct NameUse<'a> {
    pub name: &'a str,
    pub is_after_dot: bool,
}

/// What follows `extends`, without any inner class.
pub enum BaseClass {
    /// An engine class, a `class_name` or an autoload.
    Name(String),
    /// As written, so perhaps relative or a `uid://`.
    Path(String),
}

/// Visits each word of the code in `lines`, keywords included.
///
/// The words of a string are visited only if it has no space or dot: such strings name nodes,
/// actions and methods.
pub fn visit_names<'a>(lines: &[Line<'a>], mut visit: impl FnMut(NameUse<'a>)) {
    for line in lines {
        let mut is_after_dot = false;
        for token in line.code_tokens() {
            if matches!(token.kind, TokenKind::Name | TokenKind::Keyword) {
                visit(NameUse {
                    name: token.text,
                    is_after_dot,
                });
            } else if holds_names(&token) {
                for name in names_in_text(token.text) {
                    visit(NameUse {
                        name,
                        is_after_dot: false,
                    });
                }
            }
            is_after_dot = token.is(".");
        }
    }
}

fn holds_names(token: &Token) -> bool {
    match token.kind {
        TokenKind::Annotation | TokenKind::NodePath => true,
        TokenKind::String => !token.text.contains([' ', '.']),
        _ => false,
    }
}

/// The words of a prompt, a path or a string that could be names, as they start with no digit.
pub fn names_in_text(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| !word.starts_with(|first: char| first.is_ascii_digit()))
}

/// The `referenced_path` of each string in `lines` that has one.
pub fn referenced_paths<'a>(lines: &[Line<'a>]) -> Vec<&'a str> {
    let mut paths = Vec::new();
    for line in lines {
        // Most lines have no string, and need not be tokenised.
        if line.text.contains('"') || line.text.contains('\'') {
            paths.extend(line.code_tokens().filter_map(referenced_path));
        }
    }
    paths
}

/// The path, as written, if the token is a string that names a script, a scene or a `uid://`.
pub fn referenced_path(token: Token<'_>) -> Option<&str> {
    let text = token.string_value()?;
    if text.ends_with(".gd") || text.ends_with(".tscn") || text.starts_with("uid://") {
        return Some(text);
    }
    None
}

/// The groups that the script's calls to `add_to_group` name with a string.
pub fn added_groups(script: &Script) -> Vec<String> {
    let mut groups = Vec::new();
    for line in &script.lines {
        // Nearly all lines fail this test, and need not be tokenised.
        if !line.text.contains("add_to_group") {
            continue;
        }
        let tokens: Vec<Token> = line.code_tokens().collect();
        for (position, token) in tokens.iter().enumerate() {
            if token.text == "add_to_group"
                && let Some(group) = first_string_argument(&tokens[position + 1..])
                && !group.is_empty()
            {
                groups.push(group.to_owned());
            }
        }
    }
    groups
}

/// The text of the string in tokens that start with `("text"` or `(&"text"`.
fn first_string_argument<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    match tokens {
        [bracket, sign, text, ..] if bracket.is("(") && sign.is("&") => text.string_value(),
        [bracket, text, ..] if bracket.is("(") => text.string_value(),
        _ => None,
    }
}

impl BaseClass {
    pub fn of(outline: &Outline) -> Option<Self> {
        let extends = Script::new(outline.extends.as_deref()?);
        let first = extends.lines.first()?.first_token()?;
        if first.kind == TokenKind::String {
            return Some(Self::Path(first.string_value()?.to_owned()));
        }
        Some(Self::Name(first.text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names that `source` uses, with a dot before those that follow one.
    fn names(source: &str) -> String {
        let mut names = Vec::new();
        visit_names(&Script::new(source).lines, |used| {
            let dot = if used.is_after_dot { "." } else { "" };
            names.push(format!("{dot}{}", used.name));
        });
        names.join(" ")
    }

    #[test]
    fn names_come_from_code_node_paths_and_strings_of_one_word() {
        assert_eq!(
            names("@onready var a = $B/C.d(1.5e3, \"jump\")"),
            "onready var a B C .d jump"
        );
    }

    #[test]
    fn comments_and_sentences_hold_no_names() {
        assert_eq!(names("a(\"Game over\", 'b.c') # d.e"), "a");
    }

    #[test]
    fn a_path_is_a_whole_string_outside_comments() {
        let script = Script::new(
            "a(\"it's\", \"b.gd\", 'uid://c', \"d.png\") # \"e.gd\"\nf(\"load 'g.tscn' now\")",
        );
        assert_eq!(referenced_paths(&script.lines), ["b.gd", "uid://c"]);
    }

    #[test]
    fn groups_come_from_calls() {
        let script = Script::new("add_to_group(&\"a\"); node.add_to_group( 'b', true)");
        assert_eq!(added_groups(&script), ["a", "b"]);
    }

    #[test]
    fn text_that_only_looks_like_a_call_adds_no_group() {
        for source in [
            "# add_to_group(\"a\")",
            "print(\"add_to_group('a')\")",
            "var help = \"\"\"\nadd_to_group(\"a\")\n\"\"\"",
            "never_add_to_group(\"a\")",
            "add_to_group(a)",
        ] {
            assert!(added_groups(&Script::new(source)).is_empty(), "{source}");
        }
    }
}
