//! An answer, made clean and judged against the script that the model was shown.

use std::collections::HashSet;
use std::ops::Range;

use super::alignment::Alignment;
use super::answer::{AnswerBody, CodeAnswer};
use super::clean::{clean, without_outer_blanks, written_range};
use super::depth::{Surroundings, answer_role};
use super::removal::{Rewrite, member_lines};
use super::wish::Wish;
use super::{Concern, EditError, comments, declarations, edits, fit};
use crate::gdscript::{Declaration, IndentStyle, Role, Script};
use crate::request::Request;
use crate::request::marker::Mode;

/// It holds all that is needed to fit the answer into a later snapshot of the buffer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub(super) block: BlockChange,
    /// The block that `block` is a change of. What the buffer has beyond it is the user's.
    pub(super) base: Vec<String>,
    /// The style that `block` and `base` are indented in.
    pub(super) style: IndentStyle,
    /// The depth of the block's first line, which for an `#I` is its marker.
    pub(super) marker_depth: usize,
    /// True if the block ended with a whole statement, which may grow while the request runs.
    pub(super) is_whole: bool,
    pub(super) declarations: Vec<Declaration>,
    /// What the answers that this one revises declared.
    pub(super) earlier_declarations: Vec<Declaration>,
    /// True if this answer takes the place of the last one.
    pub(super) rolls_back: bool,
    pub(super) concerns: Vec<Concern>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum BlockChange {
    Keep,
    /// The new lines, at their depth in the script.
    Replace(Vec<String>),
    Delete,
}

impl Proposal {
    pub fn new(request: &Request, answer: &CodeAnswer) -> Result<Self, EditError> {
        let shown = &request.shown;
        let script = shown.script();
        let original = shown.code();
        let place = Surroundings {
            script: &script,
            block: shown.target.block.clone(),
            style: shown.style(&script),
        };
        let mut proposal = Self {
            block: BlockChange::Keep,
            base: original.clone(),
            style: place.style,
            marker_depth: script.lines[place.block.start].depth(),
            is_whole: !original.is_empty() && ends_with_whole_statement(&script, &place.block),
            declarations: Vec::new(),
            earlier_declarations: request.revision.declarations.clone(),
            rolls_back: request.revision.rolls_back_to.is_some(),
            concerns: Vec::new(),
        };

        let prompt = &request.intent.prompt;
        let wish = Wish::new(prompt, &answer.summary);
        let mut lines = proposal.read_answer(answer, &original, &place, prompt, &wish)?;
        if !original.is_empty() {
            lines = proposal.judge_removals(lines, &original, answer, request, &place, &wish);
        }
        if proposal.rolls_back {
            proposal.base = request.revision.last_answer.clone();
        }
        proposal.block = if lines == without_outer_blanks(&proposal.base) {
            BlockChange::Keep
        } else if lines.is_empty() {
            BlockChange::Delete
        } else {
            BlockChange::Replace(between_blank_lines_of(&original, lines))
        };
        Ok(proposal)
    }

    /// The answer's code and declarations, for the user to read or copy.
    pub fn text(&self) -> String {
        let mut parts = Vec::new();
        if let BlockChange::Replace(lines) = &self.block {
            parts.push(without_outer_blanks(lines).join("\n"));
        }
        for declaration in &self.declarations {
            parts.push(declaration.lines.join("\n"));
        }
        parts.join("\n\n")
    }

    /// Takes the answer's declarations, and gives the lines that the block is to have.
    fn read_answer(
        &mut self,
        answer: &CodeAnswer,
        original: &[String],
        place: &Surroundings,
        prompt: &str,
        wish: &Wish,
    ) -> Result<Vec<String>, EditError> {
        let declared = declarations::read(&answer.declarations)?;
        self.declarations = declared.members;
        let mut code = match &answer.body {
            AnswerBody::Whole(code) => clean(code, original, prompt)?,
            AnswerBody::Edits(list) => {
                let edited = edits::apply(list, &original.join("\n"), place.style)?;
                clean(&edited, original, prompt)?
            }
        };
        annotate(&mut code, &declared.loose_annotations)?;
        if matches!(answer.body, AnswerBody::Edits(_)) {
            return Ok(code);
        }
        let unchanged = without_outer_blanks(original).to_vec();
        if code.is_empty() {
            return match (self.declarations.is_empty(), original.is_empty()) {
                (false, _) => Ok(unchanged),
                (true, false) => Ok(code),
                (true, true) => Err(EditError::Empty),
            };
        }

        let fitted = fit::fit(&code, original, place, wish);
        if !fitted.members.is_empty() {
            let texts = [fitted.members, answer.declarations.clone()].concat();
            self.declarations = declarations::read(&texts)?.members;
        }
        let only_repeats = matches!(fitted.concerns[..], [Concern::OnlyRepeats(_)]);
        if only_repeats && !self.declarations.is_empty() && original.is_empty() {
            // The model had to put something in `code`, and took the line beside it.
            return Ok(unchanged);
        }
        self.concerns = fitted.concerns;
        Ok(fitted.lines)
    }

    /// Notes what `lines` lack of the block, and gives them with the comments that can be kept.
    fn judge_removals(
        &mut self,
        lines: Vec<String>,
        original: &[String],
        answer: &CodeAnswer,
        request: &Request,
        place: &Surroundings,
        wish: &Wish,
    ) -> Vec<String> {
        let old = Script::from_strings(without_outer_blanks(original));
        let new = Script::from_strings(&lines);
        let declared = self
            .declarations
            .iter()
            .flat_map(|declaration| &declaration.lines);
        let declared = Script::from_lines(declared.map(String::as_str));
        let alignment = Alignment::new(&old, &new, &declared);
        let is_in_class = old.next_statement(0).is_some_and(|first| {
            !place.script.lines[place.block.start].continues()
                && !place.is_in_function(old.lines[first].depth())
        });
        let rewrite = Rewrite {
            old: &old,
            new: &new,
            alignment: &alignment,
            wish,
            is_explicit: matches!(answer.body, AnswerBody::Edits(_)),
            is_own_work: request.shape == Mode::Insert,
            users_lines: users_lines(&old, request),
            member_lines: member_lines(&old, is_in_class),
        };
        let mut removals = rewrite.removals();

        // If no code changed, the comments are what the request was about.
        let is_about_comments =
            wish.has_word_of("comment doc region todo") || alignment.passages.is_empty();
        let are_comments_meant_to_go =
            rewrite.is_explicit || is_about_comments && wish.asks_for_removal;
        let repair = comments::restore(&old, &new, &alignment, !are_comments_meant_to_go);
        let declared_comments: HashSet<&str> = declared
            .lines
            .iter()
            .filter_map(|line| line.comment())
            .collect();
        let removed = repair.removed.into_iter();
        removals
            .removed
            .extend(removed.filter(|comment| !declared_comments.contains(comment.as_str())));
        self.concerns.extend(removals.into_concerns());
        if !repair.kept.is_empty() {
            self.concerns.push(Concern::CommentsKept(repair.kept));
        }
        repair.lines
    }
}

/// The end of the block's last outermost statement, with all that is nested in it by now.
pub(super) fn statement_end(script: &Script, block: &Range<usize>) -> usize {
    if script.lines[block.start].continues() {
        return block.end;
    }
    let statements = script.lines[block.clone()]
        .iter()
        .filter(|line| line.starts_statement());
    match statements.rev().min_by_key(|line| line.depth()) {
        Some(last) => script
            .statement_with_branches(last.number)
            .end
            .max(block.end),
        None => block.end,
    }
}

fn ends_with_whole_statement(script: &Script, block: &Range<usize>) -> bool {
    let rest = &script.lines[block.end..statement_end(script, block)];
    rest.iter().all(|line| line.is_blank() || line.is_comment())
}

/// Puts `annotations` above `code`, which must start with a declaration if there are any.
fn annotate(code: &mut Vec<String>, annotations: &[String]) -> Result<(), EditError> {
    let Some(annotation) = annotations.first() else {
        return Ok(());
    };
    let script = Script::from_strings(code);
    let first = script.next_statement(0);
    let (Some(first), Some(Role::Member | Role::Either)) = (first, answer_role(&script)) else {
        return Err(EditError::NotAMember(annotation.clone()));
    };
    let indent = script.lines[first].indent().to_owned();
    for annotation in annotations.iter().rev() {
        if !code
            .iter()
            .any(|line| line.trim_start().starts_with(annotation))
        {
            code.insert(first, format!("{indent}{annotation}"));
        }
    }
    Ok(())
}

/// The lines of a revised block that the last answer did not write.
fn users_lines(block: &Script, request: &Request) -> HashSet<usize> {
    let revision = &request.revision;
    if request.intent.mode != Mode::Refine || revision.rolls_back_to.is_some() {
        return HashSet::new();
    }
    let last_answer = Script::from_strings(&revision.last_answer);
    let written: HashSet<&str> = last_answer.lines.iter().map(|line| line.code()).collect();
    let typed = block
        .lines
        .iter()
        .filter(|line| !written.contains(line.code()));
    typed.map(|line| line.number).collect()
}

/// `lines` with the blank lines that `original` had before and after its code.
fn between_blank_lines_of(original: &[String], lines: Vec<String>) -> Vec<String> {
    let written = written_range(original);
    [&original[..written.start], &lines, &original[written.end..]].concat()
}
