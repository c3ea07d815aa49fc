//! Writes the messages that the model reads.

use std::ops::Range;

use super::Facts;
use crate::gdscript::Script;
use crate::request::Request;
use crate::request::marker::Mode;
use crate::settings::Effort;

/// The lines that mark places in the script.
pub const TAGS: [&str; 6] = [
    "<script>",
    "</script>",
    "<block>",
    "</block>",
    "<insert/>",
    "<here/>",
];
/// Enough to act on. One mistake often repeats on many lines.
const MAX_PROBLEMS: usize = 12;
const ANSWER_AGAIN: &str =
    "Give the whole answer again, with its declarations. The script is as you were shown it.";

/// The script around the marked place, and what is asked.
pub struct Question<'a> {
    pub request: &'a Request,
    /// The request's shown script, without its markers.
    pub script: &'a Script<'a>,
    pub facts: &'a Facts,
    /// What Godot has against the block as it is.
    pub diagnostics: &'a [String],
    /// What is wrong with the model's last answer now that the script has changed.
    pub outdated_by: &'a [String],
    /// Prompts that the conversation has not heard.
    pub earlier_prompts: &'a [String],
    pub effort: &'a Effort,
}

impl Question<'_> {
    pub fn text(&self) -> String {
        let window = &self.facts.window;
        let block = &self.request.shown.target.block;
        let mut text = format!(
            "## {}, lines {}-{} of {}\n<script>\n{}{}\n{}</script>\n",
            self.request.shown.path,
            window.start + 1,
            window.end,
            self.script.lines.len(),
            self.code(window.start..block.start),
            self.marked_place(),
            self.code(block.end..window.end),
        );
        if !self.diagnostics.is_empty() {
            text += "Godot reports in the block:\n";
            text += &list(self.diagnostics);
        }
        if !self.outdated_by.is_empty() {
            text += "The script changed while you worked. Your answer no longer fits it, and was \
                     not applied:\n";
            text += &list(self.outdated_by);
        }
        for prompt in self.earlier_prompts {
            text += &format!("Earlier request: {}\n", or_none(prompt));
        }
        let prompt = or_none(&self.request.intent.prompt);
        format!("{text}Effort: {}\nRequest: {prompt}", self.effort)
    }

    fn marked_place(&self) -> String {
        let target = &self.request.shown.target;
        if target.has_code() {
            return format!("<block>\n{}</block>", self.code(target.block.clone()));
        }
        let indent = self.script.lines[target.block.start].text;
        if self.request.intent.mode == Mode::Ask {
            format!("{indent}<here/>")
        } else {
            format!("{indent}<insert/>")
        }
    }

    fn code(&self, lines: Range<usize>) -> String {
        let mut code = String::new();
        for line in &self.script.lines[lines] {
            if !self.request.shown.target.markers.contains(&line.number) {
                code += line.text;
                code.push('\n');
            }
        }
        code
    }
}

/// Asks for the repair of what keeps an answer from landing.
pub fn errors(problems: &[String]) -> String {
    format!(
        "Nothing was applied, because of this:\n{}{ANSWER_AGAIN}",
        list(problems)
    )
}

/// Asks for a second look at what may be right after all.
pub fn doubts(problems: &[String]) -> String {
    format!(
        "Nothing is applied yet. Check this:\n{}Correct what is a mistake. Keep what is meant, or \
         made at run time, and say so in the summary. {ANSWER_AGAIN}",
        list(problems)
    )
}

/// Asks again after a reply that could not be read.
pub fn unreadable(reason: &str, schema: &str) -> String {
    format!(
        "{reason} Reply again, with one JSON object and nothing else. {}",
        shape(schema)
    )
}

pub fn escalated(effort: &Effort) -> String {
    format!("Effort: {effort}\nNow answer the request.")
}

/// For a model that may not be held to the schema by its provider.
pub fn shape(schema: &str) -> String {
    format!("Your reply must match this JSON Schema: {schema}")
}

fn list(problems: &[String]) -> String {
    let listed = problems.iter().take(MAX_PROBLEMS);
    listed.map(|problem| format!("- {problem}\n")).collect()
}

fn or_none(prompt: &str) -> &str {
    if prompt.is_empty() { "(none)" } else { prompt }
}
