//! Matches the lines of code in a block with those in the answer that rewrites it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::traces::Traces;
use crate::gdscript::{Line, Script, Token, TokenKind, without_annotations};
use crate::text::diff::{self, Difference};

/// The share of their words that two lines must have in common to be versions of one another.
const MIN_LIKENESS: f32 = 0.5;
/// For two lines together.
const MAX_WORDS_COMPARED_BY_SPELLING: usize = 6;
/// How far from its own place a line's new version is looked for.
const MAX_DISTANCE: usize = 30;

pub struct Alignment {
    /// For each line of the block, the answer's line that is the same or a new version of it.
    pub counterparts: Vec<Option<usize>>,
    pub passages: Vec<Passage>,
}

/// A stretch in which the code differs. Lines that say nothing, such as `pass`, are not counted.
#[derive(Default)]
pub struct Passage {
    /// The block's lines that differ.
    pub removed: Vec<usize>,
    /// Those of them that have not moved, been commented out or been given a new version.
    pub missing: Vec<usize>,
    /// Those of the missing whose names do not live on in what the answer added.
    pub untraced: Vec<usize>,
    /// The answer's lines that differ, in order.
    pub added: Vec<usize>,
    /// Those of them that stand for no line of the block.
    pub fresh: Vec<usize>,
    /// All of the answer's lines between the unchanged code above and below, comments included.
    pub span: Range<usize>,
}

/// A line of code, reduced to what is compared.
struct CodeLine<'a> {
    number: usize,
    continues: bool,
    /// Its tokens without annotations and commas, each followed by a space.
    key: String,
    /// Its tokens that are not symbols.
    words: HashSet<&'a str>,
}

impl Alignment {
    /// `declared` is the text of the answer's declarations, to which code may have moved.
    pub fn new(old: &Script, new: &Script, declared: &Script) -> Self {
        let old_code = code_lines(old);
        let new_code = code_lines(new);
        let differences = diff::differences(&keys(&old_code), &keys(&new_code));
        let mut alignment = Self {
            counterparts: vec![None; old.lines.len()],
            passages: Vec::new(),
        };
        for (line, kept) in old_code
            .iter()
            .zip(diff::kept_items(old_code.len(), &differences))
        {
            alignment.counterparts[line.number] = kept.map(|index| new_code[index].number);
        }
        alignment.match_moved_lines(&old_code, &new_code, &differences);

        let mut elsewhere: HashSet<String> = code_lines(declared)
            .into_iter()
            .map(|line| line.key)
            .collect();
        elsewhere.extend(commented_out(old, new));
        let mut matched: HashSet<usize> =
            alignment.counterparts.iter().flatten().copied().collect();
        for difference in &differences {
            let removed = telling_lines(&old_code[difference.old.clone()]);
            let added = telling_lines(&new_code[difference.new.clone()]);
            alignment.match_versions(&removed, &added, &mut matched);
            let mut passage = alignment.passage(&removed, &added, &matched, &elsewhere);
            passage.span = span(&new_code, &difference.new, new.lines.len());
            alignment.passages.push(passage);
        }
        let traces = Traces::new(old, new, declared, &alignment);
        for passage in &mut alignment.passages {
            passage.untraced = traces.untraced(passage);
        }
        alignment
    }

    fn match_moved_lines(
        &mut self,
        old: &[CodeLine],
        new: &[CodeLine],
        differences: &[Difference],
    ) {
        let mut added: HashMap<&str, Vec<usize>> = HashMap::new();
        for line in differences
            .iter()
            .flat_map(|difference| &new[difference.new.clone()])
            .rev()
        {
            added.entry(&line.key).or_default().push(line.number);
        }
        for line in differences
            .iter()
            .flat_map(|difference| &old[difference.old.clone()])
        {
            self.counterparts[line.number] = added.get_mut(line.key.as_str()).and_then(Vec::pop);
        }
    }

    /// Pairs the lines that are most alike first.
    fn match_versions(
        &mut self,
        removed: &[&CodeLine],
        added: &[&CodeLine],
        matched: &mut HashSet<usize>,
    ) {
        let mut pairs = Vec::new();
        for (index, old) in removed.iter().enumerate() {
            let middle = index * added.len() / removed.len();
            let near = middle.saturating_sub(MAX_DISTANCE)..added.len().min(middle + MAX_DISTANCE);
            for new in &added[near] {
                let likeness = likeness(old, new);
                if likeness >= MIN_LIKENESS {
                    pairs.push((likeness, old.number, new.number));
                }
            }
        }
        pairs.sort_by(|first, second| second.0.total_cmp(&first.0));
        for (_, old, new) in pairs {
            if self.counterparts[old].is_none() && matched.insert(new) {
                self.counterparts[old] = Some(new);
            }
        }
    }

    fn passage(
        &self,
        removed: &[&CodeLine],
        added: &[&CodeLine],
        matched: &HashSet<usize>,
        elsewhere: &HashSet<String>,
    ) -> Passage {
        let mut passage = Passage::default();
        let mut added_text = String::from(" ");
        for line in added {
            added_text += &line.key;
            passage.added.push(line.number);
            if !matched.contains(&line.number) {
                passage.fresh.push(line.number);
            }
        }
        let old_length: usize = removed.iter().map(|line| line.key.len()).sum();
        for line in removed {
            passage.removed.push(line.number);
            let is_accounted_for = self.counterparts[line.number].is_some()
                || elsewhere.contains(&line.key)
                || is_joined(line, &added_text, old_length);
            if !is_accounted_for {
                passage.missing.push(line.number);
            }
        }
        passage
    }
}

/// Lines that are joined or wrapped anew keep their tokens in order. A whole statement must also
/// have made the passage longer, as another line may have had the same tokens all along.
fn is_joined(line: &CodeLine, added_text: &str, old_length: usize) -> bool {
    let has_room = added_text.len() + line.key.len() / 2 > old_length;
    (has_room || line.continues) && added_text.contains(&format!(" {}", line.key))
}

/// The share of their words that two lines have in common.
fn likeness(old: &CodeLine, new: &CodeLine) -> f32 {
    let words = old.words.len() + new.words.len();
    let mut common = old.words.intersection(&new.words).count();
    // In a short line, one misspelt name leaves too little to go by.
    if words <= MAX_WORDS_COMPARED_BY_SPELLING {
        let mut respelt = old.words.difference(&new.words);
        let is_respelt = respelt.any(|word| {
            let mut others = new.words.difference(&old.words);
            others.any(|other| is_respelling(word, other))
        });
        common += usize::from(is_respelt);
    }
    2.0 * common as f32 / words as f32
}

fn is_respelling(word: &str, other: &str) -> bool {
    let length = word.len().max(other.len());
    (4..=64).contains(&length) && strsim::osa_distance(word, other) <= 1
}

fn code_lines<'a>(script: &Script<'a>) -> Vec<CodeLine<'a>> {
    script.lines.iter().filter_map(code_line).collect()
}

fn code_line<'a>(line: &Line<'a>) -> Option<CodeLine<'a>> {
    let tokens: Vec<Token> = line.code_tokens().collect();
    let mut code = CodeLine {
        number: line.number,
        continues: line.continues(),
        key: String::new(),
        words: HashSet::new(),
    };
    for token in without_annotations(&tokens)
        .iter()
        .filter(|token| !token.is(","))
    {
        code.key += token.text.trim();
        code.key.push(' ');
        if token.kind != TokenKind::Symbol {
            code.words.insert(token.text);
        }
    }
    if code.key.trim().is_empty() {
        return None;
    }
    Some(code)
}

fn keys<'l>(lines: &'l [CodeLine]) -> Vec<&'l str> {
    lines.iter().map(|line| line.key.as_str()).collect()
}

/// Leaves out lone brackets, `pass`, `else:` and `...`.
fn telling_lines<'l, 'a>(lines: &'l [CodeLine<'a>]) -> Vec<&'l CodeLine<'a>> {
    let lines = lines.iter();
    lines
        .filter(|line| {
            line.words
                .iter()
                .any(|word| !matches!(*word, "pass" | "else"))
        })
        .collect()
}

/// The keys of the answer's new comments, read as code.
fn commented_out(old: &Script, new: &Script) -> Vec<String> {
    let old_comments: HashSet<&str> = old.lines.iter().filter_map(Line::comment).collect();
    let mut keys = Vec::new();
    for comment in new.lines.iter().filter_map(Line::comment) {
        if old_comments.contains(comment) {
            continue;
        }
        let code = Script::new(comment.trim_start_matches('#'));
        if let Some(line) = code_line(&code.lines[0]) {
            keys.push(line.key);
        }
    }
    keys
}

/// The answer's lines between the code before and after `differing`, which indexes `code`.
fn span(code: &[CodeLine], differing: &Range<usize>, line_count: usize) -> Range<usize> {
    let start = code[..differing.start]
        .last()
        .map_or(0, |line| line.number + 1);
    start
        ..code
            .get(differing.end)
            .map_or(line_count, |line| line.number)
}
