//! The checker against the real editor's language server.

#![cfg(test)]

mod blame;
mod doubts;
mod rig;
mod safety;
mod server;

use std::ops::Range;

use expect_test::Expect;
use godex::check::Verdict;
use godex_testkit::editor::{Builder, Editor};
use rig::Rig;

const PATH: &str = "res://subject.gd";

fn project() -> Builder {
    Editor::builder()
        .without_addon()
        .file("subject.gd", "extends Node2D\n")
}

/// An edit written as a diff: a line that starts with `-` is only in the script before, one with `+` only after.
struct Diff {
    before: String,
    after: String,
    written: Vec<Range<usize>>,
}

impl Diff {
    /// A line that starts with `=` is in both, and was written again as part of a block.
    fn new(text: &str) -> Self {
        let (mut before, mut after, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for line in text.split('\n') {
            let code = line.strip_prefix(['-', '+', '=']).unwrap_or(line);
            written.extend(
                line.starts_with(['+', '='])
                    .then_some(after.len()..after.len() + 1),
            );
            before.extend((!line.starts_with('+')).then_some(code));
            after.extend((!line.starts_with('-')).then_some(code));
        }
        Self {
            before: before.join("\n"),
            after: after.join("\n"),
            written,
        }
    }
}

impl Rig {
    fn verdict(&self, path: &str, diff: &str) -> Verdict {
        let Diff {
            before,
            after,
            written,
        } = Diff::new(diff);
        self.check(path, &before, &after, &written).0
    }

    #[track_caller]
    fn passes(&self, diff: &str) {
        self.passes_at(PATH, diff);
    }

    #[track_caller]
    fn passes_at(&self, path: &str, diff: &str) {
        assert_eq!(
            show(&self.verdict(path, diff)),
            "",
            "{}",
            diff.chars().take(2000).collect::<String>()
        );
    }

    fn finds(&self, diff: &str, expected: Expect) {
        expected.assert_eq(&show(&self.verdict(PATH, diff)));
    }
}

fn show(verdict: &Verdict) -> String {
    let errors = verdict
        .errors
        .iter()
        .map(|error| format!("error: {error}\n"));
    let doubts = verdict
        .doubts
        .iter()
        .map(|doubt| format!("doubt: {doubt}\n"));
    errors
        .chain(doubts)
        .chain(
            verdict
                .unchecked
                .iter()
                .map(|why| format!("unchecked: {why}\n")),
        )
        .collect()
}
