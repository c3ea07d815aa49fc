//! What a script of the soak must hold. It is worked out with none of Godex's code.

use super::case::{Case, Progress};

pub const TABS: usize = 2;
pub const FUNCTIONS: usize = 3;
const LINES_PER_FUNCTION: usize = 2;
/// The lines from the last of one function's body to the first of the next.
pub const LINES_BETWEEN_BODIES: usize = 3;

pub struct Script {
    /// The name of its one variable.
    pub member: String,
    pub functions: Vec<Vec<Entry>>,
}

/// A part of a function's body.
#[derive(Clone, PartialEq, Eq)]
pub enum Entry {
    /// A line of the user's, without its indent. No other line has the same text.
    Line(String),
    /// A request or its result, by its position among the round's cases.
    Case(usize),
}

pub fn path(tab: usize) -> String {
    format!("res://tab_{tab}.gd")
}

/// The name of the function's one parameter.
pub fn parameter(function: usize) -> String {
    format!("amount_{function}")
}

impl Script {
    pub fn new() -> Self {
        let mut functions = Vec::new();
        for function in 0..FUNCTIONS {
            let mut body = Vec::new();
            for line in 0..LINES_PER_FUNCTION {
                body.push(Entry::Line(format!("print(-{}{line})", function + 1)));
            }
            functions.push(body);
        }
        Self {
            member: "speed".into(),
            functions,
        }
    }

    /// The script before any request.
    pub fn first_text(&self) -> String {
        format!(
            "extends Node\n\nvar {} := 1{}",
            self.member,
            self.functions_text(&[])
        )
    }

    /// The function that holds the case, and its position in that body.
    pub fn place_of(&self, case: usize) -> (usize, usize) {
        for (function, body) in self.functions.iter().enumerate() {
            if let Some(position) = body.iter().position(|entry| *entry == Entry::Case(case)) {
                return (function, position);
            }
        }
        panic!("case {case} is not in this script");
    }

    /// Says how `text` differs from what the script must hold, if it does. The functions must
    /// match to the letter, while the members above them may be in any order.
    pub fn difference(&self, text: &str, cases: &[Case]) -> Option<String> {
        let functions = self.functions_text(cases);
        let Some(top) = text.strip_suffix(&functions) else {
            return Some(format!("The script should end with:{functions}"));
        };
        let mut members: Vec<&str> = top.lines().filter(|line| !line.is_empty()).collect();
        let mut expected = self.members(cases);
        members.sort_unstable();
        expected.sort_unstable();
        if members != expected {
            return Some(format!("The members should be {expected:?}."));
        }
        None
    }

    fn members(&self, cases: &[Case]) -> Vec<String> {
        let mut members = vec!["extends Node".into(), format!("var {} := 1", self.member)];
        for entry in self.functions.iter().flatten() {
            if let Entry::Case(index) = entry
                && matches!(cases[*index].progress, Progress::Applied { .. })
            {
                members.extend(cases[*index].declarations());
            }
        }
        members
    }

    fn functions_text(&self, cases: &[Case]) -> String {
        let mut text = String::from("\n");
        for (function, body) in self.functions.iter().enumerate() {
            text += &format!(
                "\n\nfunc f{function}({}: int) -> void:\n",
                parameter(function)
            );
            for entry in body {
                let lines = match entry {
                    Entry::Line(line) => vec![line.clone()],
                    Entry::Case(index) => cases[*index].lines(&self.member),
                };
                for line in lines {
                    text += &format!("\t{line}\n");
                }
            }
        }
        text
    }
}
