//! Godot's errors and warnings, and what each is about. Godot does not translate them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern;

static LINE_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"at line (?<number>\d+)(?<in_base_class> in the base class)?"));

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// Counted from 0.
    pub line: usize,
    pub severity: Severity,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum DiagnosticKind<'a> {
    /// A name that does not exist. `class` is `self` for a name that stands alone.
    Missing {
        name: &'a str,
        class: &'a str,
    },
    /// A call that does not fit the function's signature.
    WrongCall {
        name: &'a str,
    },
    /// A variable, constant, parameter or signal that nothing uses.
    Unused {
        name: &'a str,
    },
    /// A class lacks a method that its abstract base class requires.
    Unimplemented,
    /// A function with a return type has a path with no `return`.
    MissingReturn,
    /// A statement comes after a `return`.
    Unreachable,
    /// A statement may be right in itself, but cannot stand where it does.
    Misplaced,
    /// Another script does not compile.
    BrokenDependency,
    Other,
}

impl Diagnostic {
    pub(super) fn kind(&self) -> DiagnosticKind<'_> {
        DiagnosticKind::of(&self.message)
    }

    /// The name that does not exist, if that is what is wrong.
    pub(super) fn missing_name(&self) -> Option<&str> {
        match self.kind() {
            DiagnosticKind::Missing { name, .. } => Some(name),
            _ => None,
        }
    }
}

impl<'a> DiagnosticKind<'a> {
    pub fn of(message: &'a str) -> Self {
        static WRONG_CALL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?:arguments? for|call to) "(?<name>\w+)\(\)""#));
        static UNUSED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#""(?<name>\w+)" is (?:declared but )?never (?:\w+ )?used"#));

        if let Some(missing) = Self::missing(message) {
            missing
        } else if let Some(name) = name_in(message, &WRONG_CALL) {
            Self::WrongCall { name }
        } else if let Some(name) = name_in(message, &UNUSED) {
            Self::Unused { name }
        } else if message.contains("and other inherited abstract methods") {
            Self::Unimplemented
        } else if message.starts_with("Not all code paths") {
            Self::MissingReturn
        } else if message.starts_with("Unreachable") {
            Self::Unreachable
        } else if is_about_placement(message) {
            Self::Misplaced
        } else if is_about_another_script(message) {
            Self::BrokenDependency
        } else {
            Self::Other
        }
    }

    fn missing(message: &'a str) -> Option<Self> {
        static MISSING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(concat!(
                r#"^(?:\w+ )+"(?<name>\w+)(?:\(\))?" "#,
                "(?:not found in base|in base|under base|not declared in|in the current",
                "|is not present on the inferred type) ",
                r#"(?:"(?<quoted>[^"]+)"|(?<bare>[\w\[\], ]+\w\]?)\.)?"#,
            ))
        });
        let found = MISSING.captures(message)?;
        let name = found.name("name")?.as_str();
        let class = match found.name("quoted").or(found.name("bare")) {
            Some(class) if !class.as_str().ends_with("scope") => class.as_str(),
            _ => "self",
        };
        Some(Self::Missing { name, class })
    }
}

fn name_in<'a>(message: &'a str, pattern: &Regex) -> Option<&'a str> {
    Some(pattern.captures(message)?.name("name")?.as_str())
}

fn is_about_placement(message: &str) -> bool {
    message.starts_with("Expected statement, found")
        || message.starts_with("Expected end of file")
        || message.ends_with("in class body.")
        || message.contains("indentation")
}

fn is_about_another_script(message: &str) -> bool {
    const STARTS: [&str; 5] = [
        "Could not parse",
        "Could not resolve class",
        "Could not resolve external",
        "Could not resolve script",
        "Error while getting cache",
    ];
    STARTS.iter().any(|start| message.starts_with(start)) && !message.contains("Cyclic")
}

/// The message without the lines that it names, so that it stays the same when code moves.
pub(super) fn without_line_numbers(message: &str) -> Cow<'_, str> {
    LINE_NUMBER.replace_all(message, "")
}

/// Changes each line of this script that the message names. `new_line` counts from 0.
pub(super) fn renumber(message: &str, new_line: impl Fn(usize) -> usize) -> String {
    let renumbered = LINE_NUMBER.replace_all(message, |found: &Captures| {
        let is_in_this_script = found.name("in_base_class").is_none();
        match found["number"].parse::<usize>() {
            Ok(number) if is_in_this_script => {
                format!("at line {}", new_line(number.saturating_sub(1)) + 1)
            }
            _ => found[0].to_owned(),
        }
    });
    renumbered.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_missing(message: &str, class: &str) {
        let expected = DiagnosticKind::Missing { name: "é", class };
        assert_eq!(DiagnosticKind::of(message), expected);
    }

    #[test]
    fn each_way_of_saying_missing_names_the_class() {
        check_missing(
            r#"Identifier "é" not declared in the current scope."#,
            "self",
        );
        check_missing(r#"Could not find type "é" in the current scope."#, "self");
        check_missing(r#"Function "é()" not found in base self."#, "self");
        check_missing(
            r#"Function "é()" not found in base Array[int]."#,
            "Array[int]",
        );
        check_missing(
            r#"Static function "é()" not found in base "res://a b.gd"."#,
            "res://a b.gd",
        );
    }

    #[test]
    fn a_line_of_the_base_class_is_not_renumbered() {
        let message = "at line 2, at line 2 in the base class";
        assert_eq!(
            renumber(message, |line| line + 10),
            "at line 12, at line 2 in the base class"
        );
    }
}
