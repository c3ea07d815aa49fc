//! Judges what an answer takes out of its block: meant, or perhaps an accident.
//!
//! A model that writes a block out whole may leave lines out by mistake, or stand a comment in for
//! them in any words or language. So this goes by what is missing and what came in its place.

use std::collections::HashSet;

use super::Concern;
use super::alignment::{Alignment, Passage};
use super::annotations::lost_annotations;
use super::parts::lost_parts;
use super::wish::{Wish, share_a_word};
use crate::gdscript::{Line, Role, Script, TokenKind};

/// How many of the block's lines one new line can plausibly do the work of.
const LINES_PER_NEW_LINE: usize = 3;
/// The same for lines that leave no trace in it, if nobody spoke of replacing them.
const UNRELATED_LINES_PER_NEW_LINE: usize = 2;
/// A request to remove something covers this many lines beside those that it names.
const MAX_UNNAMED_LINES: usize = 2;

/// A block and the answer that rewrites it.
pub struct Rewrite<'s, 'a> {
    pub old: &'s Script<'a>,
    pub new: &'s Script<'a>,
    pub alignment: &'s Alignment,
    pub wish: &'s Wish,
    /// True for `edits`, in which the model names each line that it removes.
    pub is_explicit: bool,
    /// True if the block is a short result of the model's own, which it is free to cut down.
    pub is_own_work: bool,
    /// The block's lines that the user has typed into an earlier result.
    pub users_lines: HashSet<usize>,
    /// The block's lines that declare a member of a class.
    pub member_lines: HashSet<usize>,
}

/// The block's lines that went, by how that looks.
#[derive(Default)]
pub struct Removals {
    placeholders: Vec<Concern>,
    dropped: Vec<String>,
    pub removed: Vec<String>,
}

impl Removals {
    fn add(&mut self, code: &str, is_meant: bool) {
        if is_meant {
            self.removed.push(code.to_owned());
        } else {
            self.dropped.push(code.to_owned());
        }
    }

    pub fn into_concerns(self) -> Vec<Concern> {
        let mut concerns = self.placeholders;
        if !self.dropped.is_empty() {
            concerns.push(Concern::Dropped(self.dropped));
        }
        if !self.removed.is_empty() {
            concerns.push(Concern::Removed(self.removed));
        }
        concerns
    }
}

impl Rewrite<'_, '_> {
    pub fn removals(&self) -> Removals {
        let mut removals = Removals::default();
        let old_comments: HashSet<&str> = self.old.lines.iter().filter_map(Line::comment).collect();
        let passages = &self.alignment.passages;
        let mut missing = passages.iter().flat_map(|passage| &passage.missing);
        let wish_names_some = missing.any(|line| self.wish.names(&self.old.lines[*line]));

        for passage in passages {
            let comments = self.new_comments(passage, &old_comments);
            if let Some(comment) = self.placeholder(passage, &comments) {
                let has_missing = !passage.missing.is_empty();
                let lines = if has_missing {
                    &passage.missing
                } else {
                    &passage.removed
                };
                removals.placeholders.push(Concern::Placeholder {
                    comment: comment.text.trim().to_owned(),
                    missing: self.quote(lines),
                });
            } else if self.is_plausible_rewrite(passage) || self.is_meant(passage, wish_names_some)
            {
                removals.removed.extend(self.quote(&passage.missing));
            } else {
                removals.dropped.extend(self.quote(&passage.missing));
            }
        }
        self.judge_parts(&mut removals);
        self.judge_annotations(&mut removals);
        removals
    }

    fn judge_parts(&self, removals: &mut Removals) {
        let wish = self.wish;
        for part in lost_parts(self.old, self.new, self.alignment) {
            let is_wished = wish.asks_for_removal || wish.has_word_of(part);
            removals.add(part, self.is_explicit || self.is_own_work || is_wished);
        }
    }

    fn judge_annotations(&self, removals: &mut Removals) {
        for lost in lost_annotations(self.old, self.new, self.alignment) {
            let mut names = lost.successors.iter().chain([&lost.name]);
            let is_meant = self.is_explicit
                || lost.name.starts_with("@warning_ignore")
                || names.any(|name| self.wish.has_word_of(name));
            removals.add(lost.text, is_meant);
        }
    }

    /// The new comment, or `...`, that seems to stand for the missing lines.
    fn placeholder<'l>(
        &self,
        passage: &Passage,
        comments: &[&'l Line<'l>],
    ) -> Option<&'l Line<'l>> {
        let untraced = passage.untraced.len();
        if passage.removed.is_empty() || self.is_explicit && untraced == 0 {
            return None;
        }
        if let Some(comment) = comments.iter().find(|line| has_ellipsis(line)) {
            return Some(comment);
        }
        // A line may only seem to have moved away, because it has a twin that is missing.
        let mut passages = self.alignment.passages.iter();
        let is_emptied = passage.added.is_empty() && passages.any(|any| !any.missing.is_empty());
        if passage.missing.is_empty() && !is_emptied {
            return None;
        }
        let is_unrelated = !comments.iter().any(|line| self.explains(line, passage));
        if self.is_explicit && untraced == 1 && (!is_unrelated || self.wish.asks_for_removal) {
            return None;
        }
        // A real comment is followed by the new code that it explains.
        let last_added = passage.added.last().copied();
        for comment in comments {
            let next = self.new.next_statement(comment.number + 1);
            let ends_body = next.is_some_and(|next| self.new.lines[next].depth() < comment.depth());
            if last_added < Some(comment.number) || ends_body {
                return Some(comment);
            }
        }
        let is_suspect = if self.is_explicit {
            untraced > LINES_PER_NEW_LINE * passage.fresh.len()
        } else {
            let is_shorter = passage.missing.len() > passage.fresh.len();
            let is_mostly_gone = untraced >= 2 && 2 * untraced > passage.missing.len();
            (is_shorter || is_unrelated) && untraced > 0
                || is_mostly_gone
                || !self.can_absorb(passage)
        };
        if is_suspect {
            comments.first().copied()
        } else {
            None
        }
    }

    /// True if the comment has a word of the request, or of the passage's new code.
    fn explains(&self, comment: &Line, passage: &Passage) -> bool {
        let text = comment.comment().unwrap_or_default();
        let mut added = passage
            .added
            .iter()
            .map(|line| self.new.lines[*line].code());
        self.wish.has_word_of(text) || added.any(|code| share_a_word(code, text))
    }

    /// True if the passage's new lines may well do what the missing ones did.
    fn is_plausible_rewrite(&self, passage: &Passage) -> bool {
        // A block's only member may come back under another name.
        let mut fresh = passage.fresh.iter();
        let is_renamed = self.member_lines.len() == 1
            && fresh.any(|line| matches!(self.new.role(*line), Role::Member | Role::Either));
        let is_protected = passage.missing.iter().any(|line| {
            self.member_lines.contains(line) && !is_renamed || self.users_lines.contains(line)
        });
        let mut lines_per_new_line = UNRELATED_LINES_PER_NEW_LINE;
        if self.wish.asks_for_replacement {
            lines_per_new_line = LINES_PER_NEW_LINE;
        }
        let is_covered = passage.untraced.len() <= lines_per_new_line * passage.fresh.len();
        !is_protected && is_covered && self.can_absorb(passage) && !self.only_adds(passage)
    }

    /// True if the wish accounts for the passage's new lines, and not for the unrelated ones that
    /// went. The model has then most likely written over a line that it meant to add to.
    fn only_adds(&self, passage: &Passage) -> bool {
        let mut untraced = passage.untraced.clone();
        untraced.retain(|line| !is_stub(&self.old.lines[*line]));
        if untraced.is_empty() || self.wish.asks_for_removal || self.wish.asks_for_replacement {
            return false;
        }
        // If nothing else of the block is left, these lines were what the request was about.
        if self.alignment.counterparts.iter().all(Option::is_none) {
            return false;
        }
        let mut old = untraced.iter().map(|line| &self.old.lines[*line]);
        let mut new = passage.fresh.iter().map(|line| &self.new.lines[*line]);
        new.any(|line| self.wish.names(line)) && !old.any(|line| self.wish.names(line))
    }

    /// False if many lines shrink to a few that have neither a loop nor the values of the old ones.
    fn can_absorb(&self, passage: &Passage) -> bool {
        if passage.missing.len() <= LINES_PER_NEW_LINE * passage.added.len().max(1) {
            return true;
        }
        let mut added_words = HashSet::new();
        for line in &passage.added {
            added_words.extend(self.new.lines[*line].code_tokens().map(|token| token.text));
        }
        let mut old_tokens = passage
            .missing
            .iter()
            .flat_map(|line| self.old.lines[*line].code_tokens());
        let keeps_values = old_tokens.all(|token| {
            !matches!(token.kind, TokenKind::Number | TokenKind::String)
                || matches!(token.text, "0" | "1")
                || added_words.contains(token.text)
        });
        keeps_values || added_words.contains("for") || added_words.contains("while")
    }

    /// True if the model or the user has said that these lines should go.
    fn is_meant(&self, passage: &Passage, wish_names_some: bool) -> bool {
        let has_users_line = passage
            .missing
            .iter()
            .any(|line| self.users_lines.contains(line));
        if self.is_explicit || self.is_own_work && !has_users_line {
            return true;
        }
        if !self.wish.asks_for_removal {
            return false;
        }
        if !wish_names_some {
            // "Simplify this" covers any statement. A member goes only with the whole block.
            let has_member = passage
                .missing
                .iter()
                .any(|line| self.member_lines.contains(line));
            return self.new.next_statement(0).is_none() || !has_member && !has_users_line;
        }
        let unnamed = self.unnamed(passage);
        let is_protected = unnamed
            .iter()
            .any(|line| self.member_lines.contains(line) || self.users_lines.contains(line));
        !is_protected && unnamed.len() <= MAX_UNNAMED_LINES && unnamed.len() < passage.missing.len()
    }

    /// The missing lines that the wish names neither by themselves nor by a statement around them.
    fn unnamed(&self, passage: &Passage) -> Vec<usize> {
        let mut unnamed = Vec::new();
        let mut named_end = 0;
        for &line in &passage.missing {
            if self.wish.names(&self.old.lines[line]) {
                let first = self.old.logical_line(line).start;
                named_end = named_end.max(self.old.statement_with_branches(first).end);
                unnamed.retain(|earlier| *earlier < first);
            } else if line >= named_end {
                unnamed.push(line);
            }
        }
        unnamed
    }

    /// The passage's lines that hold no real code, and a comment or `...` that the block lacks.
    fn new_comments(&self, passage: &Passage, old_comments: &HashSet<&str>) -> Vec<&Line<'_>> {
        let removed_code: HashSet<&str> = passage
            .removed
            .iter()
            .map(|line| self.old.lines[*line].code())
            .collect();
        let mut comments = Vec::new();
        for line in &self.new.lines[passage.span.clone()] {
            let is_new = line.comment().is_some_and(|comment| {
                !old_comments.contains(comment) && !removed_code.contains(comment[1..].trim())
            });
            let is_added = passage.added.binary_search(&line.number).is_ok() || has_ellipsis(line);
            if is_added && is_filler(line) || is_new && matches!(line.code(), "" | "pass") {
                comments.push(line);
            }
        }
        comments
    }

    fn quote(&self, lines: &[usize]) -> Vec<String> {
        lines
            .iter()
            .map(|line| self.old.lines[*line].code().to_owned())
            .collect()
    }
}

/// The lines of `block` that declare members. `is_in_class` says whether its outermost variables
/// do.
pub fn member_lines(block: &Script, is_in_class: bool) -> HashSet<usize> {
    let mut lines = HashSet::new();
    for (line, parent) in block.lines.iter().zip(block.parents()) {
        if !line.starts_statement() {
            continue;
        }
        let is_in_class = parent.map_or(is_in_class, |parent| {
            block.lines[parent].first_word() == "class"
        });
        let role = block.role(line.number);
        if role == Role::Member || role == Role::Either && is_in_class {
            lines.insert(line.number);
        }
    }
    lines
}

/// True for a line that commonly stands in for code that is yet to be written.
fn is_stub(line: &Line) -> bool {
    matches!(line.first_word(), "print" | "push_error" | "push_warning")
}

/// True for `...` or a lone string, which do nothing.
fn is_filler(line: &Line) -> bool {
    let mut tokens = line.code_tokens();
    let is_string = tokens.all(|token| token.kind == TokenKind::String);
    is_string && line.starts_statement() || matches!(line.code(), "..." | "…")
}

fn has_ellipsis(line: &Line) -> bool {
    line.text.contains("...") || line.text.contains('…')
}
