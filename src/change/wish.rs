//! Whether the request, or the model's summary, speaks of removing, replacing or moving code.
//!
//! What is missing is found by comparing code. Words help to judge whether that was meant. In a
//! language that is not listed here, a removal in whole code costs a repair and may wait for
//! Accept.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::gdscript::{Line, TokenKind, words};
use crate::pattern;

/// Words are compared by this many characters, so that "prints" names `print`.
const STEM_CHARACTERS: usize = 4;

/// The starts of words for removing and shortening, in languages that put spaces between words.
const REMOVAL_WORDS: &str = "remov|delet|drops? the|dropp|strip|get rid|eras|cut |without|\
    no longer|no more|only keep|keep only|unused|unneeded|unnecessary|redundant|dead code|\
    duplicat|dedup|simplif|short|condens|inlin|merg|combin|replac|rewrit|instead|clean|\
    lösch|entfern|vereinfach|kürz|supprim|enl[eè]v|retir|elimin|borr|quit[ae]|apag|rimuov|\
    cancell[ai]|semplific|verwijder|usu[nń]|kaldır|hapus|xóa|\
    удал|убер|убра|упрост|видал";
/// The same for Chinese, Japanese and Korean.
const REMOVAL_SIGNS: &str = "删|刪|移除|去掉|简化|簡化|削除|消し|消す|簡略|삭제|제거|단순화";
/// Words that ask for other code in some line's place, and not for less code.
const REPLACEMENT_WORDS: &str = "us(?:e|es|ed|ing)\\b|switch|swap|chang|convert|turn|fix|correct";
/// Words that ask for code at another depth.
const MOVE_WORDS: &str = "inside|outside|out of|into the|(?:un|de)?indent|dedent|(?:un)?nest";

pub struct Wish {
    pub asks_for_removal: bool,
    pub asks_for_replacement: bool,
    pub asks_for_move: bool,
    stems: HashSet<String>,
}

impl Wish {
    pub fn new(prompt: &str, summary: &str) -> Self {
        static REMOVAL: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"\b(?:{REMOVAL_WORDS})|{REMOVAL_SIGNS}")));
        static REPLACEMENT: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"\b(?:{REPLACEMENT_WORDS})")));
        static MOVE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b(?:{MOVE_WORDS})")));
        let text = format!("{prompt}\n{summary}").to_lowercase();
        Self {
            asks_for_removal: REMOVAL.is_match(&text),
            asks_for_replacement: REPLACEMENT.is_match(&text),
            asks_for_move: MOVE.is_match(&text),
            stems: stems(&text).collect(),
        }
    }

    /// True if the request or the summary has a word of the line's code.
    pub fn names(&self, line: &Line) -> bool {
        let mut tokens = line.code_tokens();
        tokens.any(|token| token.kind != TokenKind::Keyword && self.has_word_of(token.text))
    }

    pub fn has_word_of(&self, text: &str) -> bool {
        stems(text).any(|stem| self.stems.contains(&stem))
    }
}

pub fn share_a_word(first: &str, second: &str) -> bool {
    let first: HashSet<String> = stems(first).collect();
    stems(second).any(|stem| first.contains(&stem))
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    words(text)
        .flat_map(|word| word.split('_'))
        .filter(|word| word.len() > 1 && !matches!(*word, "the" | "to" | "is" | "in" | "on" | "of"))
        .map(|word| word.to_lowercase().chars().take(STEM_CHARACTERS).collect())
}
