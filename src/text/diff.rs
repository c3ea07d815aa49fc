//! Comparisons of lines, with a bound on their time.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// Two long texts with nothing in common take quadratic time. Past this the diff is coarser, and
/// still correct.
const DIFF_TIMEOUT: Duration = Duration::from_millis(50);

/// A stretch in which two lists differ. The items before and after it are the same in both.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// One line of a diff that a person reads.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Row {
    Same(String),
    Removed(String),
    Added(String),
    /// Unchanged lines that are left out.
    Gap,
}

/// Where `old` and `new` differ, in order.
pub fn differences<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Difference> {
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let mut found: Vec<Difference> = Vec::new();
    // The library's positions in the other list are unreliable for deletions and insertions, so
    // both are counted here.
    let mut old_start = 0;
    let mut new_start = 0;
    for step in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline) {
        let old_end = old_start + step.old_range().len();
        let new_end = new_start + step.new_range().len();
        match found.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old_start => {
                last.old.end = old_end;
                last.new.end = new_end;
            }
            _ => found.push(Difference {
                old: old_start..old_end,
                new: new_start..new_end,
            }),
        }
        old_start = old_end;
        new_start = new_end;
    }
    found
}

/// For each of the `old_length` items, its index in the new list if no difference touches it.
pub fn kept_items(old_length: usize, differences: &[Difference]) -> Vec<Option<usize>> {
    let mut kept = Vec::with_capacity(old_length);
    let mut next_new = 0;
    for difference in differences {
        kept.extend((next_new..difference.new.start).map(Some));
        kept.resize(difference.old.end, None);
        next_new = difference.new.end;
    }
    kept.extend((next_new..).take(old_length - kept.len()).map(Some));
    kept
}

/// The changed lines, each group with the line above and below it.
pub fn rows(old: &[&str], new: &[&str]) -> Vec<Row> {
    let mut rows = Vec::new();
    // The old lines before this one have been shown or skipped.
    let mut shown = 0;
    for difference in differences(old, new) {
        let start = difference.old.start;
        if !rows.is_empty() {
            rows.push(Row::Same(old[shown].to_owned()));
            shown += 1;
            if start > shown + 1 {
                rows.push(Row::Gap);
            }
        }
        if start > shown && !old[start - 1].trim().is_empty() {
            rows.push(Row::Same(old[start - 1].to_owned()));
        }
        for line in &old[difference.old.clone()] {
            rows.push(Row::Removed((*line).to_owned()));
        }
        for line in &new[difference.new] {
            rows.push(Row::Added((*line).to_owned()));
        }
        shown = difference.old.end;
    }
    if !rows.is_empty() && shown < old.len() {
        rows.push(Row::Same(old[shown].to_owned()));
    }
    rows
}

/// Where `wanted` stands in `lines`, if it does so exactly once.
pub fn find_once<T: PartialEq>(lines: &[T], wanted: &[T]) -> Option<Range<usize>> {
    if wanted.is_empty() {
        return None;
    }
    let mut found = None;
    for (start, window) in lines.windows(wanted.len()).enumerate() {
        if window != wanted {
            continue;
        }
        if found.is_some() {
            return None;
        }
        found = Some(start..start + wanted.len());
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_have_one_line_of_context() {
        let old = ["a", "b", "c", "d", "e", "f", "g"];
        let new = ["a", "B", "c", "d", "e", "g"];
        let shown: Vec<String> = rows(&old, &new)
            .into_iter()
            .map(|row| match row {
                Row::Same(text) => text,
                Row::Removed(text) => format!("-{text}"),
                Row::Added(text) => format!("+{text}"),
                Row::Gap => "…".to_owned(),
            })
            .collect();
        assert_eq!(shown.join(" "), "a -b +B c … e -f g");
    }
}
