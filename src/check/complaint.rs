//! Reads what one of Godot's error messages is about. Godot does not translate them.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

#[derive(Debug, PartialEq, Eq)]
pub enum Complaint<'a> {
    /// `class` is `self` for a name that stands alone.
    Missing {
        name: &'a str,
        class: &'a str,
    },
    /// A call that does not fit the function's signature.
    Misused {
        name: &'a str,
    },
    /// Another script does not compile.
    BrokenDependency,
    Other,
}

impl<'a> Complaint<'a> {
    pub fn read(message: &'a str) -> Self {
        static MISSING: LazyLock<Regex> = LazyLock::new(|| {
            let place = "not found in base|in base|under base|not declared in|in the current|is not present on the inferred type";
            pattern(&format!(
                r#"^(?:\w+ )+"(\w+)(?:\(\))?" (?:{place}) (?:"([^"]+)"|([\w\[\], ]+\w\]?)\.)?"#
            ))
        });
        static MISUSED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?:arguments? for|call to) "(\w+)\(\)""#));
        static BROKEN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                "^(?:Could not parse|Could not resolve (?:class|external|script)|Error while getting cache)",
            )
        });
        let group = |found: &regex::Captures<'a>, index| found.get(index).map(|text| text.as_str());
        if let Some(found) = MISSING.captures(message) {
            let class = group(&found, 2)
                .or(group(&found, 3))
                .filter(|class| !class.ends_with("scope"));
            Self::Missing {
                name: group(&found, 1).unwrap_or_default(),
                class: class.unwrap_or("self"),
            }
        } else if let Some(name) = MISUSED.captures(message).and_then(|found| group(&found, 1)) {
            Self::Misused { name }
        } else if BROKEN.is_match(message) && !message.contains("Cyclic") {
            Self::BrokenDependency
        } else {
            Self::Other
        }
    }

    pub fn missing_name(&self) -> Option<&'a str> {
        if let Self::Missing { name, .. } = self {
            Some(name)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_saying_missing_names_the_class() {
        let cases = [
            (
                r#"Identifier "é" not declared in the current scope."#,
                "self",
            ),
            (r#"Could not find type "é" in the current scope."#, "self"),
            (r#"Function "é()" not found in base self."#, "self"),
            (
                r#"Function "é()" not found in base Array[int]."#,
                "Array[int]",
            ),
            (
                r#"Static function "é()" not found in base "res://a b.gd"."#,
                "res://a b.gd",
            ),
        ];
        for (message, class) in cases {
            assert_eq!(
                Complaint::read(message),
                Complaint::Missing { name: "é", class }
            );
        }
    }
}
