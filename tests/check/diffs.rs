//! Checks edits that are written as diffs, and prints their verdicts.

use expect_test::Expect;
use godex::check::Verdict;

use crate::projects::PATH;
use crate::rig::{Rig, ScriptEdit};

pub fn parse(diff: &str) -> ScriptEdit {
    let mut before = Vec::new();
    let mut after = Vec::new();
    let mut written = Vec::new();
    for line in diff.split('\n') {
        let code = line.strip_prefix(['-', '+', '=']).unwrap_or(line);
        if line.starts_with(['+', '=']) {
            written.push(after.len()..after.len() + 1);
        }
        if !line.starts_with('+') {
            before.push(code);
        }
        if !line.starts_with('-') {
            after.push(code);
        }
    }
    ScriptEdit {
        before: before.join("\n"),
        after: after.join("\n"),
        written,
    }
}

/// One line for each finding.
pub fn show(verdict: &Verdict) -> String {
    let mut text = String::new();
    for error in &verdict.errors {
        text += &format!("error: {error}\n");
    }
    for doubt in &verdict.doubts {
        text += &format!("doubt: {doubt}\n");
    }
    if let Some(reason) = &verdict.unchecked {
        text += &format!("unchecked: {reason}\n");
    }
    text
}

impl Rig {
    /// A short script is compiled whole and a long one in part. This checks that the two agree.
    #[track_caller]
    pub fn verdict(&self, path: &str, diff: &str) -> Verdict {
        let edit = parse(diff);
        let (verdict, _) = self.check(path, &edit);
        let (in_long_script, _) = self.check(path, &edit.in_long_script());
        assert_eq!(show(&verdict), show(&in_long_script), "{diff}");
        verdict
    }

    #[track_caller]
    pub fn passes(&self, diff: &str) {
        self.passes_at(PATH, diff);
    }

    #[track_caller]
    pub fn passes_at(&self, path: &str, diff: &str) {
        assert_eq!(show(&self.verdict(path, diff)), "", "{diff}");
    }

    #[track_caller]
    pub fn finds(&self, diff: &str, expected: Expect) {
        expected.assert_eq(&show(&self.verdict(PATH, diff)));
    }
}
