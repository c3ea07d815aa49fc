//! What the check does before and after Godot's part. The rest is tested in `tests/check`.

use std::ops::Range;

use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::comparison::{Candidate, Comparison};
use super::diagnostic::{Diagnostic, Severity};
use super::difference::PartDifference;
use super::excerpt::{Compilation, Excerpt};
use super::selection::PartSelection;
use super::{access, blame, half_typed, names};
use crate::project::Symbols;

/// Compares the excerpt of `script` after `old` is replaced by `new`, without its last line.
fn check_excerpt(script: &str, old: &str, new: &str, expected: Expect) {
    let candidate = Candidate {
        path: "",
        before: script,
        after: &script.replacen(old, new, 1),
        written: &[],
        symbols: &Symbols::default(),
    };
    let comparison = Comparison::new(&candidate);
    let selection = PartSelection::for_edit(&comparison, &PartDifference::new(&comparison));
    let text = Excerpt::new(&comparison.after, &selection, &|_| true).text();
    let (kept, _) = text.split_once("func _godex_end").unwrap();
    expected.assert_eq(&kept.replace('\t', "    "));
}

const CALLS: &str = "\
func a():
\tpass
func caller():
\ta(1) # One.
\tother()

func other():
\t# Slow.
\tawait b

func far():
\tcaller()
";

#[test]
fn a_new_signature_keeps_the_callers_and_the_headers_that_they_need() {
    let expected = expect![[r#"
        func a(n):
            pass
        func caller():
            a(1)
            other()
        func other():
            await null
    "#]];
    check_excerpt(CALLS, "a()", "a(n)", expected);
}

#[test]
fn a_new_body_keeps_no_caller() {
    let expected = expect![[r#"
        func a():
            far()
        func far():
            pass
    "#]];
    check_excerpt(CALLS, "pass", "far()", expected);
}

#[test]
fn a_new_member_class_or_export_group_keeps_nothing_else() {
    let new = "@export_group(\"A\")\nvar fresh\nclass Fresh:\n\textends Node\nfunc a";
    let expected = expect![[r#"
        @export_group("A")
        var fresh
        class Fresh:
            extends Node
    "#]];
    check_excerpt(CALLS, "func a", new, expected);
}

const FRAGMENTS: &str = concat!(
    r"(func a\(\):|func |var b|class C:|enum |match |elif |await |return |extends |@a|get_node\(",
    r#"|é|a\.b|[$%.:;=(){}\["\\# 1]|\n|\n|\n\t|\r\n){0,40}"#,
);

/// Reads a reply that has an error on each of `lines`.
fn read_reply(excerpt: &Excerpt, lines: &[usize], is_analysed: bool) -> Compilation {
    let mut reply = Vec::new();
    for line in lines {
        reply.push(error(*line, "Not all code paths \"a\" at line 3"));
    }
    if is_analysed {
        reply.push(error(usize::MAX, "\"_godex_analysed()\""));
    }
    excerpt.read(&reply)
}

fn error(line: usize, message: &str) -> Diagnostic {
    Diagnostic {
        line,
        severity: Severity::Error,
        message: message.to_owned(),
    }
}

fn check_any_reply(candidate: &Candidate, error_lines: &[usize], is_analysed: [bool; 2]) {
    let comparison = Comparison::new(candidate);
    let selection = PartSelection::for_edit(&comparison, &PartDifference::new(&comparison));
    let before = Excerpt::new(&comparison.before, &selection, &|_| true);
    let probes = access::probes(&access::find(&comparison));
    let after = Excerpt::new(&comparison.after, &selection, &|_| true).with_probes(probes);
    let old = read_reply(&before, error_lines, is_analysed[0]);
    let new = read_reply(&after, error_lines, is_analysed[1]);

    let lines: Vec<&str> = candidate.after.split('\n').collect();
    let mut half_typed = Vec::new();
    if let Some(texts) = half_typed::neutralise(&comparison, &old, &new, &[]) {
        assert_eq!(texts.after.split('\n').count(), lines.len());
        half_typed = texts.statements;
    }
    let verdict = blame::verdict(&comparison, &old, &new, &half_typed);
    for problem in [verdict.errors, verdict.doubts, names::doubts(&comparison)].concat() {
        assert!(lines[problem.line].contains(&problem.code));
    }
}

fn some_lines() -> impl Strategy<Value = Range<usize>> {
    (0..8_usize, 0..8_usize).prop_map(|(start, length)| start..start + length)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_and_any_reply_give_lines_of_the_script(
        shared in FRAGMENTS,
        old_end in FRAGMENTS,
        new_end in FRAGMENTS,
        written in some_lines(),
        error_lines in prop::collection::vec(0..30_usize, 0..6),
        is_analysed: [bool; 2],
    ) {
        let candidate = Candidate {
            path: "",
            before: &format!("{shared}{old_end}"),
            after: &format!("{shared}{new_end}"),
            written: &[written],
            symbols: &Symbols::default(),
        };
        check_any_reply(&candidate, &error_lines, is_analysed);
    }
}
