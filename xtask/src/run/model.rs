//! The scripted model, which recognises the tour's steps in Godex's requests.

use std::time::Duration;

use godex_testkit::rig;
use godex_testkit::service::{Request, Response};
use serde_json::{Value, json};

use super::steps::{STEPS, ScriptedAnswer, TourInput, find_function};

/// Long enough to see the progress on the marker line.
const THINKING_TIME: Duration = Duration::from_millis(900);
/// Words that Godex puts in each request for a repair.
const SIGN_OF_A_REPAIR: &str = "Nothing was applied";
const REASON_TO_DECLINE: &str = "The scripted stand-in knows only the prompts in player.gd. \
                                 Run `codex login` for real answers.";

/// Answers a step of the tour, and declines all else.
pub fn respond(request: &Request) -> Response {
    let fields = match find_answer(&request.history()) {
        Some(answer) => fields_of(answer, request),
        None => json!({"status": "decline", "summary": REASON_TO_DECLINE}),
    };
    Response::new()
        .reasoning("Looking up the scripted answer")
        .delay(THINKING_TIME)
        .message(rig::answer(request, &fields))
}

/// Finds the answer to the last prompt in a conversation, or to its latest repair.
fn find_answer(history: &str) -> Option<&'static ScriptedAnswer> {
    let (before, after) = history.rsplit_once("\nRequest: ")?;
    let prompt = after.lines().next()?;
    let block = last_block(before).unwrap_or_default();
    let step = STEPS.iter().find(|step| asks(step.input, prompt, block))?;
    let repairs = after.matches(SIGN_OF_A_REPAIR).count();
    step.answers.get(repairs)
}

/// The code that the last request asks to have changed.
fn last_block(history: &str) -> Option<&str> {
    let (_, from_block) = history.rsplit_once("<block>")?;
    let (block, _) = from_block.split_once("</block>")?;
    Some(block)
}

/// Whether this input leads to a request with this prompt and block.
fn asks(input: TourInput, prompt: &str, block: &str) -> bool {
    match input {
        // With no prompt, the function in the block tells the steps apart.
        TourInput::Wrap {
            opener: "#F",
            function,
        }
        | TourInput::Shortcut(function) => {
            prompt == "(none)" && find_function(block, function).is_some()
        }
        _ => {
            let marker = input.marker().unwrap_or_default();
            let words = marker.split(' ').filter(|word| !word.contains('#'));
            words.eq(prompt.split_whitespace())
        }
    }
}

fn fields_of(answer: &ScriptedAnswer, request: &Request) -> Value {
    let summary = format!("(scripted) {}", answer.summary);
    let is_question = request.schema()["properties"].get("answer").is_some();
    if is_question {
        json!({"answer": answer.text, "summary": summary})
    } else {
        json!({"code": answer.text, "declarations": answer.declarations, "summary": summary})
    }
}
