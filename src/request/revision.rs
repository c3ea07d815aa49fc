//! How `#R` builds on a result that has landed.

use std::sync::Arc;

use super::marker::Mode;
use super::{Intent, Request, Snapshot, Target};
use crate::gdscript::{Declaration, indent_of};

/// A longer result is revised with edits. A new schema makes Codex send the whole thread again,
/// which only pays if it saves writing out a long block.
const MAX_REWRITTEN_LINES: usize = 12;

/// The part of a request that comes from earlier ones. It is empty for a first request.
#[derive(Debug, Clone, Default)]
pub struct Revision {
    pub earlier_prompts: Vec<String>,
    /// The members that the earlier answers declared.
    pub declarations: Vec<Declaration>,
    /// The block as the last answer wrote it. Whatever differs from that is the user's.
    pub last_answer: Vec<String>,
    /// Set if the last request is asked again: how many turns of the conversation came before it.
    pub rolls_back_to: Option<usize>,
}

/// How a result that has landed came to be.
#[derive(Debug, Clone)]
pub struct RevisionHistory {
    earlier_prompts: Vec<String>,
    last_intent: Intent,
    shape: Mode,
    code_before_last: Vec<String>,
    turns_before_last: usize,
    last_answer: Vec<String>,
    declarations: Vec<Declaration>,
}

impl RevisionHistory {
    /// `turns_before` is the length of the conversation before `request`. Its answer wrote `lines`,
    /// and `declarations` are all that it and the earlier answers added.
    pub fn new(
        request: &Request,
        turns_before: usize,
        lines: Vec<String>,
        declarations: Vec<Declaration>,
    ) -> Self {
        Self {
            earlier_prompts: request.revision.earlier_prompts.clone(),
            last_intent: request.intent.clone(),
            shape: request.shape,
            code_before_last: request.shown.code(),
            turns_before_last: turns_before,
            last_answer: lines,
            declarations,
        }
    }

    /// The request of an `#R`. With no prompt, it is the last request again.
    pub fn revise(&self, intent: Intent, snapshot: Snapshot) -> Request {
        let mut request = Request::new(intent, snapshot);
        request.shape = self.shape;
        request.revision = Revision {
            earlier_prompts: self.earlier_prompts.clone(),
            declarations: self.declarations.clone(),
            last_answer: self.last_answer.clone(),
            rolls_back_to: None,
        };
        if request.intent.prompt.is_empty() {
            let effort = request.intent.effort.or(self.last_intent.effort.clone());
            request.intent = Intent {
                effort,
                ..self.last_intent.clone()
            };
            request.shown = Arc::new(self.roll_back(&request.snapshot));
            request.revision.rolls_back_to = Some(self.turns_before_last);
        } else {
            let last_prompt = self.last_intent.prompt.clone();
            request.revision.earlier_prompts.push(last_prompt);
            if request.snapshot.target.block.len() > MAX_REWRITTEN_LINES {
                request.shape = Mode::Fix;
            }
        }
        request
    }

    /// The script with the block as the last request found it.
    fn roll_back(&self, snapshot: &Snapshot) -> Snapshot {
        let mut lines = snapshot.lines();
        let start = snapshot.target.block.start;
        let mut block: Vec<&str> = self.code_before_last.iter().map(String::as_str).collect();
        let mut markers = Vec::new();
        if block.is_empty() {
            // The last request was an `#I`, and this line stands for its marker.
            let first = snapshot.target.code_lines().next().unwrap_or(start);
            block.push(indent_of(lines[first]));
            markers.push(start);
        }
        let target = Target {
            block: start..start + block.len(),
            markers,
        };
        lines.splice(snapshot.target.block.clone(), block);
        Snapshot {
            text: lines.join("\n").into(),
            target,
            marker_tails: Vec::new(),
            ..snapshot.clone()
        }
    }
}
