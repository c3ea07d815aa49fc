//! What becomes of an answer in a script that nobody touches meanwhile.

mod declarations;
mod depth;
mod edits;
mod removals;
mod repeats;
mod shortening;
mod spacing;
mod unchanged;

use expect_test::Expect;

use crate::fixture::{Editor, Reply};

/// Presses Alt+Enter on the marker, or at `$0`. The model gives `reply` as often as it is asked.
#[track_caller]
fn check(script: &str, reply: Reply, expected: Expect) {
    let mut editor = Editor::asking(script);
    editor.insist(&reply);
    expected.assert_eq(&editor.outcome());
}

/// Asserts that the reply lands for one model call, and gives this script.
#[track_caller]
fn assert_lands(script: &str, reply: Reply, expected: &str) {
    let mut editor = Editor::asking(script);
    editor.insist(&reply);
    let outcome = editor.outcome();
    assert_eq!(editor.text(), expected, "{reply:?}\n{outcome}");
    assert_eq!(editor.status(), "applied", "{reply:?}\n{outcome}");
    assert_eq!(editor.worker.model_calls, 1, "{reply:?}\n{outcome}");
}
