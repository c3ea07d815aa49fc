//! Guesses how likely the answer is to use a name: from the prompt, the code around the marker, and similar scripts.

use std::collections::HashSet;
use std::ops::Range;

use super::Query;
use super::sources::Sources;
use crate::gdscript::{Line, Member, Outline, Piece};

/// A name's hash, cut down to index a table. Two names that collide only rank a little wrongly.
pub type Slot = u32;
pub const SLOTS: usize = 1 << 18;

/// How far from the marker a huge script is read for the names that it uses.
const REACH_LINES: usize = 1_500;

pub fn slot(name: &str) -> Slot {
    hash(name.bytes())
}

fn hash(bytes: impl Iterator<Item = u8>) -> Slot {
    let fnv = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (fnv ^ fnv >> 18) % SLOTS as Slot
}

/// The names in one script.
#[derive(Default)]
pub struct Vocabulary {
    /// Names that come from elsewhere: after a dot, in a string, or not declared here.
    used: Box<[Slot]>,
    declared: Box<[Slot]>,
}

impl Vocabulary {
    pub fn new(lines: &[Line], outline: &Outline) -> Self {
        fn declare(members: &[Member], slots: &mut Vec<Slot>) {
            for member in members {
                slots.push(slot(&member.name));
                declare(&member.members, slots);
            }
        }
        let mut declared: Vec<_> = outline.class_name.iter().map(|name| slot(name)).collect();
        declare(&outline.members, &mut declared);
        declared.sort_unstable();
        declared.dedup();
        let mut used = Vec::new();
        visit_names(lines, |name, is_qualified| {
            let slot = slot(name);
            used.extend((is_qualified || declared.binary_search(&slot).is_err()).then_some(slot));
        });
        used.sort_unstable();
        used.dedup();
        Self { used: used.into(), declared: declared.into() }
    }

    pub fn may_declare(&self, name: &str) -> bool {
        self.declared.binary_search(&slot(name)).is_ok()
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.used.iter().chain(&self.declared).map(|slot| *slot as usize)
    }
}

pub struct Relevance<'a> {
    /// The stems of the words in the prompt and in the enclosing function's name.
    topic: HashSet<Slot>,
    /// `NAMED`, `NEAR`, `USED` and `DECLARED_ELSEWHERE`, by slot.
    marks: Vec<u8>,
    /// The share of scripts that use each name, with similar scripts counting for more.
    votes: Vec<f32>,
    /// The names that the script uses after a dot, outside the window.
    pub qualified: Vec<&'a str>,
    /// The scripts and scenes that it names by path.
    pub paths: Vec<&'a str>,
    /// The scripts most like it, with a likeness of 0 to 1.
    pub similar: Vec<(&'a str, f32)>,
}

/// In the prompt, the target or its function.
const NAMED: u8 = 1;
/// In the window.
const NEAR: u8 = 2;
const USED: u8 = 4;
const DECLARED_ELSEWHERE: u8 = 8;

impl<'a> Relevance<'a> {
    pub fn new(query: &Query<'a>, window: &Range<usize>, sources: &'a Sources) -> Self {
        let lines = |range: Range<usize>| query.script.lines.get(range).unwrap_or_default();
        let target = &query.target;
        let reach = target.start.saturating_sub(REACH_LINES)..query.script.lines.len().min(target.end + REACH_LINES);
        let function = query.script.enclosing_function(target.start).unwrap_or(target.clone());
        let mut marks = vec![0; SLOTS];
        let mut present = Vec::new();
        let mut mark = |name: &str, mark: u8| {
            let slot = slot(name) as usize;
            present.extend((marks[slot] == 0).then_some(slot));
            marks[slot] |= mark;
        };
        let mut qualified = Vec::new();
        visit_names(lines(reach.clone()), |name, is_qualified| {
            mark(name, USED);
            qualified.extend(is_qualified.then_some(name));
        });
        qualified.sort_unstable();
        qualified.dedup();
        visit_names(lines(window.clone()), |name, _| mark(name, NEAR));
        visit_names(lines(function.start.max(window.start)..function.end.min(window.end)), |name, _| mark(name, NAMED));
        names(query.prompt).for_each(|(name, _)| mark(name, NAMED));
        let mut paths = Vec::new();
        lines(reach).iter().for_each(|line| paths.extend(paths_in(line.text)));

        let members = &sources.own.outline.members;
        let enclosing = members.iter().find(|member| member.lines.contains(&target.start)).map(|m| m.name.as_str());
        let topic = names(query.prompt).map(|(name, _)| name).chain(enclosing).flat_map(stems).collect();
        let mut relevance = Self { topic, marks, votes: vec![0.0; SLOTS], qualified, paths, similar: Vec::new() };
        relevance.count_votes(sources, &present);
        relevance
    }

    /// Scripts that share rare names with this one tend to use the same other names too.
    fn count_votes(&mut self, sources: &'a Sources, present: &[usize]) {
        let index = &sources.index;
        for slot in present {
            let spread = f32::from(index.spread.get(*slot).copied().unwrap_or(0));
            let weight = if self.marks[*slot] & NAMED == 0 { 1.0 } else { 4.0 };
            self.votes[*slot] = weight * ((index.files.len() as f32 + 2.0) / (spread + 1.0)).ln().max(0.0).powi(2);
        }
        let others = index.files.iter().filter(|(path, _)| path.ends_with(".gd") && ***path != *sources.own.path);
        let mut scored: Vec<_> = others
            .map(|(path, entry)| {
                let words = &entry.vocabulary;
                let shared: f32 = words.all().map(|slot| self.votes[slot]).sum();
                (shared / ((words.used.len() + words.declared.len()) as f32 + 30.0).sqrt(), &**path, words)
            })
            .collect();
        present.iter().for_each(|slot| self.votes[*slot] = 0.0);
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
        let weight = |rank: usize| 1.0 / (rank as f32 + 2.0);
        let total: f32 = (0..scored.len()).map(weight).sum();
        for (rank, (_, _, words)) in scored.iter().enumerate() {
            let vote = weight(rank) / total;
            words.used.iter().for_each(|slot| self.votes[*slot as usize] += vote);
            words.declared.iter().for_each(|slot| self.marks[*slot as usize] |= DECLARED_ELSEWHERE);
        }
        let nearest = scored.iter().filter(|script| script.0 > 0.0).take(8).enumerate();
        self.similar = nearest.map(|(rank, (_, path, _))| (*path, weight(rank) / weight(0))).collect();
    }

    /// From near 0 to 1, for a name that the script can reach.
    pub fn chance(&self, name: &str) -> f32 {
        let slot = slot(name) as usize;
        let seen = match self.marks[slot] {
            marks if marks & NAMED != 0 => 0.6,
            marks if marks & NEAR != 0 => 0.4,
            marks if marks & USED != 0 => 0.25,
            _ => 0.005,
        };
        (seen + 0.4 * self.votes[slot] + 0.3 * self.overlap(name).powi(2)).min(1.0)
    }

    /// Whether the prompt or the code in the window has this name.
    pub fn is_near(&self, name: &str) -> bool {
        self.marks[slot(name) as usize] & (NAMED | NEAR) != 0
    }

    pub fn is_declared_elsewhere(&self, name: &str) -> bool {
        self.marks[slot(name) as usize] & DECLARED_ELSEWHERE != 0
    }

    /// The share of the name's words that the request is about.
    pub fn overlap(&self, name: &str) -> f32 {
        let count = |(shared, all): (f32, f32), stem| (shared + f32::from(self.topic.contains(&stem)), all + 1.0);
        let (shared, all) = stems(name).fold((0.0, 0.0), count);
        shared / all.max(1.0)
    }
}

/// Each identifier in `text`, and whether a dot comes before it.
pub fn names(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut at = 0;
    let parts =
        text.split(|character: char| character.is_ascii() && !character.is_ascii_alphanumeric() && character != '_');
    parts.filter_map(move |name| {
        let is_qualified = text[..at].ends_with('.');
        at = text.len().min(at + name.len() + 1);
        name.starts_with(|first: char| !first.is_ascii_digit()).then_some((name, is_qualified))
    })
}

/// The quoted paths of scripts and scenes in `text`.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let is_path = |text: &&str| text.ends_with(".gd") || text.ends_with(".tscn") || text.starts_with("uid://");
    text.split(['"', '\'']).skip(1).step_by(2).filter(is_path)
}

/// Visits the identifiers in code, and in strings without spaces, which name nodes, actions and methods.
fn visit_names<'a>(lines: &[Line<'a>], mut visit: impl FnMut(&'a str, bool)) {
    for line in lines {
        line.pieces(|piece| match piece {
            Piece::Code(code) => names(code).for_each(|(name, is_qualified)| visit(name, is_qualified)),
            Piece::String(text) if !text.contains([' ', '.']) => names(text).for_each(|(name, _)| visit(name, false)),
            Piece::String(_) | Piece::Comment(_) => {}
        });
    }
}

/// The words of a snake_case or PascalCase name, cut short so that "select" meets "selection".
fn stems(name: &str) -> impl Iterator<Item = Slot> {
    let words = name
        .as_bytes()
        .chunk_by(|a, b| *a != b'_' && *b != b'_' && !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
    let is_telling =
        |word: &&[u8]| word.len() > 2 && ![b"get", b"set", b"the", b"and"].iter().any(|filler| filler == word);
    words
        .filter(is_telling)
        .map(|word| hash(word.strip_suffix(b"s").unwrap_or(word).iter().take(5).map(u8::to_ascii_lowercase)))
}
