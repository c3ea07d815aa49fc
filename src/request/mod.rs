//! A request: an unchanging snapshot of what the user asked for, and of the script that they asked it in.

pub mod anchor;
pub mod marker;
pub mod target;

use crate::change::declare::Declaration;
use crate::gdscript::{Script, indent_of};
use crate::request::marker::{Marker, Mode};
use crate::text::document::Document;
use target::Target;

const SHORT_LINES: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Intent {
    pub mode: Mode,
    pub prompt: String,
    pub effort: Option<&'static str>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub intent: Intent,
    /// The mode whose schema the answer has.
    pub shape: Mode,
    pub path: String,
    /// The buffer, with only the indent left of each marker line.
    pub text: String,
    pub target: Target,
    /// What led to the result that this revises.
    pub earlier_prompts: Vec<String>,
    pub earlier_declarations: Vec<Declaration>,
    /// Set if the last request is asked again: how many turns of the conversation came before it.
    pub roll_back: Option<usize>,
}

/// How an applied result came to be, which is what `#R` builds on.
#[derive(Debug, Clone)]
pub struct Lineage {
    earlier_prompts: Vec<String>,
    last: Intent,
    shape: Mode,
    code_before_last: Vec<String>,
    pub turns_before_last: usize,
    pub declarations: Vec<Declaration>,
}

impl From<&Marker> for Intent {
    fn from(marker: &Marker) -> Self {
        Self {
            mode: marker.mode,
            prompt: marker.prompt.clone(),
            effort: marker.effort,
        }
    }
}

impl Request {
    pub fn new(
        intent: Intent,
        path: String,
        document: &Document,
        target: Target,
        revised: Option<&Lineage>,
    ) -> Self {
        let unmarked = |(index, line): (usize, &'_ String)| {
            let is_marker =
                target.markers.contains(&index) || target::holds_marker(document, index);
            if is_marker {
                indent_of(line).len()
            } else {
                line.len()
            }
        };
        let lines = document.lines();
        let mut lines: Vec<&str> = lines
            .iter()
            .zip(lines.iter().enumerate().map(unmarked))
            .map(|(line, end)| &line[..end])
            .collect();
        let mut request = Self {
            shape: intent.mode,
            intent,
            path,
            text: String::new(),
            target,
            earlier_prompts: revised
                .map(|lineage| lineage.earlier_prompts.clone())
                .unwrap_or_default(),
            earlier_declarations: revised
                .map(|lineage| lineage.declarations.clone())
                .unwrap_or_default(),
            roll_back: None,
        };
        match revised {
            Some(lineage) if request.intent.prompt.is_empty() => {
                request.ask_again(lineage, &mut lines)
            }
            Some(lineage) => {
                request.earlier_prompts.push(lineage.last.prompt.clone());
                // A new schema makes Codex send the whole thread again, which only edits of a long block pay for.
                request.shape = if request.target.block.len() > SHORT_LINES {
                    Mode::Fix
                } else {
                    lineage.shape
                };
            }
            None => {}
        }
        Self {
            text: lines.join("\n"),
            ..request
        }
    }

    pub fn script(&self) -> Script<'_> {
        Script::new(&self.text)
    }

    /// Becomes the lineage's last request, on a script in which the block is as that request found it.
    fn ask_again<'a>(&mut self, lineage: &'a Lineage, lines: &mut Vec<&'a str>) {
        let start = self.target.block.start;
        let was_insert = lineage.code_before_last.is_empty();
        let before = match was_insert {
            true => vec![indent_of(
                lines[self.target.code_lines().next().unwrap_or(start)],
            )],
            false => lineage
                .code_before_last
                .iter()
                .map(String::as_str)
                .collect(),
        };
        let block = start..start + before.len();
        lines.splice(self.target.block.clone(), before);
        self.target = Target {
            block,
            markers: if was_insert { vec![start] } else { Vec::new() },
        };
        self.intent = Intent {
            effort: self.intent.effort.or(lineage.last.effort),
            ..lineage.last.clone()
        };
        self.shape = lineage.shape;
        self.roll_back = Some(lineage.turns_before_last);
    }
}

impl Lineage {
    pub fn of(request: &Request, turns_before_last: usize) -> Self {
        Self {
            earlier_prompts: request.earlier_prompts.clone(),
            last: request.intent.clone(),
            shape: request.shape,
            code_before_last: request
                .target
                .code(&request.script())
                .into_iter()
                .map(str::to_owned)
                .collect(),
            turns_before_last,
            declarations: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(
        mode: Mode,
        prompt: &str,
        text: &str,
        target: Target,
        revised: Option<&Lineage>,
    ) -> Request {
        Request::new(
            Intent {
                mode,
                prompt: prompt.into(),
                effort: None,
            },
            String::new(),
            &Document::new(text),
            target,
            revised,
        )
    }

    #[test]
    fn markers_are_blanked_except_in_strings() {
        let text = "\t#F a\nb\n/#\n#I other /#\ns = '''\n/#\n'''";
        let request = request(
            Mode::Fix,
            "a",
            text,
            Target {
                block: 0..3,
                markers: vec![0, 2],
            },
            None,
        );
        assert_eq!(request.text, "\t\nb\n\n\ns = '''\n/#\n'''");
    }

    #[test]
    fn an_empty_refine_asks_the_last_question_again() {
        let at = |block, marker| Target {
            block,
            markers: vec![marker],
        };
        let first = Lineage::of(
            &request(Mode::Insert, "one", "a:\n\t#I one /#", at(1..2, 1), None),
            0,
        );
        let again = request(
            Mode::Refine,
            "",
            "a:\n\tb\n\tc\n#R /#",
            at(1..3, 3),
            Some(&first),
        );
        assert_eq!(
            (again.intent.mode, again.text.as_str(), again.target),
            (Mode::Insert, "a:\n\t\n", at(1..2, 1))
        );

        let second = Lineage::of(
            &request(
                Mode::Refine,
                "two",
                "a:\n\tb\n#R two /#",
                at(1..2, 2),
                Some(&first),
            ),
            1,
        );
        let again = request(
            Mode::Refine,
            "",
            "a:\n\tx\n\ty\n#R /#",
            at(1..3, 3),
            Some(&second),
        );
        assert_eq!(
            (again.intent.prompt.as_str(), again.text.as_str()),
            ("two", "a:\n\tb\n")
        );
        assert_eq!(
            (again.earlier_prompts, again.roll_back),
            (vec!["one".to_owned()], Some(1))
        );
    }
}
