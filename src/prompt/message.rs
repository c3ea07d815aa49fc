//! Writes the messages that the model reads.

use std::fmt::Write;

use crate::check::Diagnostic;
use crate::gdscript::Script;
use crate::prompt::Facts;
use crate::request::Request;
use crate::request::marker::Mode;
use crate::text::one_line;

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

/// `earlier` are prompts that the conversation has not heard; `problems` are the compiler's, in the block.
pub fn question(
    request: &Request,
    script: &Script,
    facts: &Facts,
    earlier: &[String],
    problems: &[Diagnostic],
    effort: &str,
) -> String {
    let (target, window) = (&request.target, &facts.window);
    let shown = |lines: std::ops::Range<usize>| -> String {
        lines
            .filter(|line| !target.markers.contains(line))
            .flat_map(|line| [script.lines[line].text, "\n"])
            .collect()
    };
    let place = match (shown(target.block.clone()), request.intent.mode) {
        (code, _) if !code.is_empty() => format!("<block>\n{code}</block>"),
        (_, Mode::Ask) => format!("{}<here/>", script.lines[target.block.start].text),
        _ => format!("{}<insert/>", script.lines[target.block.start].text),
    };
    let mut text = format!(
        "## {}, lines {}-{} of {}\n<script>\n{}{place}\n{}</script>\n",
        request.path,
        window.start + 1,
        window.end,
        script.lines.len(),
        shown(window.start..target.block.start),
        shown(target.block.end..window.end),
    );
    if !problems.is_empty() {
        let worded = |problem: &Diagnostic| {
            format!(
                "{:?} at `{}`: {}",
                problem.severity,
                one_line(script.lines[problem.line].text),
                problem.message
            )
        };
        let _ = write!(
            text,
            "Godot reports in the block:\n{}",
            list(&problems.iter().map(worded).collect::<Vec<_>>())
        );
    }
    for prompt in earlier {
        let _ = writeln!(text, "Earlier request: {}", or_none(prompt));
    }
    format!(
        "{text}Effort: {effort}\nRequest: {}",
        or_none(&request.intent.prompt)
    )
}

pub fn errors(problems: &[String]) -> String {
    format!(
        "Nothing was applied, because of this:\n{}{ANSWER_AGAIN}",
        list(problems)
    )
}

pub fn doubts(problems: &[String]) -> String {
    let advice = "Correct what is a mistake. Keep what is meant, or made at run time, and say so in the summary.";
    format!(
        "Nothing is applied yet. Check this:\n{}{advice} {ANSWER_AGAIN}",
        list(problems)
    )
}

pub fn escalated(effort: &str) -> String {
    format!("Effort: {effort}\nNow answer the request.")
}

/// For a model that may not be held to the schema by its provider.
pub fn shape(schema: &str) -> String {
    format!("Your reply must match this JSON Schema: {schema}")
}

const ANSWER_AGAIN: &str =
    "Give the whole answer again, with its declarations. The script is as you were shown it.";

fn list(problems: &[String]) -> String {
    problems
        .iter()
        .take(MAX_PROBLEMS)
        .flat_map(|problem| ["- ", problem, "\n"])
        .collect()
}

fn or_none(prompt: &str) -> &str {
    if prompt.is_empty() { "(none)" } else { prompt }
}
