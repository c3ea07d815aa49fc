//! Comparisons of lines, with a bound on their time.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// Two long texts with nothing in common take quadratic time. Past this the diff is coarser, and still correct.
const PATIENCE: Duration = Duration::from_millis(50);

/// One line of a diff that a person reads.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Row {
    Same(String),
    Removed(String),
    Added(String),
    /// Unchanged lines that are left out.
    Gap,
}

pub fn steps<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let found = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + PATIENCE),
    );
    // A deletion's place in the new text is only reliable when counted up from the steps before it.
    let mut new_index = 0;
    let place = |step: DiffOp| {
        let (tag, old, new) = step.as_tag_tuple();
        new_index += new.len();
        match tag {
            DiffTag::Delete => DiffOp::Delete {
                old_index: old.start,
                old_len: old.len(),
                new_index,
            },
            _ => step,
        }
    };
    found.into_iter().map(place).collect()
}

pub fn rows(old: &[&str], new: &[&str]) -> Vec<Row> {
    let group = |steps: Vec<DiffOp>| -> Vec<Row> {
        let row = |change: similar::Change<&str>| match change.tag() {
            similar::ChangeTag::Equal => Row::Same(change.value().into()),
            similar::ChangeTag::Delete => Row::Removed(change.value().into()),
            similar::ChangeTag::Insert => Row::Added(change.value().into()),
        };
        let is_blank = |row: &Row| matches!(row, Row::Same(text) if text.trim().is_empty());
        steps
            .iter()
            .flat_map(|step| step.iter_changes(old, new))
            .map(row)
            .skip_while(is_blank)
            .collect()
    };
    similar::group_diff_ops(steps(old, new), 1)
        .into_iter()
        .map(group)
        .collect::<Vec<_>>()
        .join(&Row::Gap)
}

/// Where `wanted` stands in `lines`, if it does so exactly once.
pub fn find_once<T: PartialEq>(lines: &[T], wanted: &[T]) -> Option<Range<usize>> {
    let mut found = lines
        .windows(wanted.len().max(1))
        .enumerate()
        .filter(|(_, window)| *window == wanted);
    let (start, _) = found.next()?;
    found.next().is_none().then(|| start..start + wanted.len())
}
