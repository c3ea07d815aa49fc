//! What holds after every step of any story.

use godex::gdscript::Script;
use godex::request::without_markers;
use godex::session::Action;

use super::check;
use super::story::{PLACEHOLDER, Step, Story, steps};
use crate::fixture::{code, errors_in};

const CASES: u32 = 300;

/// The story without Accept, with which the user overrules a promise.
fn unattended(mut steps: Vec<Step>) -> Vec<Step> {
    steps.retain(|step| !matches!(step, Step::Accept));
    steps
}

fn applied_reports(story: &Story) -> usize {
    let reports = story.editor.reports.iter();
    reports
        .filter(|report| report.starts_with("Godex applied"))
        .count()
}

/// Each statement that the line with `text` is nested in.
fn nesting_of(text: &str, story: &Story) -> Vec<String> {
    let script = Script::from_strings(&story.editor.lines);
    let mut line = story.editor.line_with(text);
    let mut headers = Vec::new();
    while let Some(parent) = script.parent(line) {
        headers.push(script.lines[parent].code().to_owned());
        line = parent;
    }
    headers
}

/// The fixture itself fails a write of any text that was not compiled, accepted or not.
#[test]
fn what_lands_unasked_was_compiled_as_it_stands_and_has_no_error() {
    check(CASES, 0.5, steps(), |steps| {
        let mut story = Story::new();
        for step in unattended(steps) {
            story.take(&step);
            let text = without_markers(&Script::from_strings(&story.editor.lines), &[]);
            assert_eq!(errors_in(&text), [], "{text}");
        }
        applied_reports(&story) > 0
    });
}

#[test]
fn what_the_user_typed_stays_in_its_body() {
    check(CASES, 0.4, steps(), |steps| {
        let mut story = Story::new();
        let mut places = Vec::new();
        for step in unattended(steps) {
            story.take(&step);
            for (index, text) in story.typed.iter().enumerate() {
                if index == places.len() {
                    places.push(nesting_of(text, &story));
                }
                assert_eq!(nesting_of(text, &story), places[index], "{text}");
            }
        }
        !places.is_empty() && applied_reports(&story) > 0
    });
}

#[test]
fn no_statement_goes_and_no_placeholder_lands() {
    check(CASES, 0.5, steps(), |steps| {
        let mut story = Story::new();
        for step in unattended(steps) {
            let before = story.editor.lines.clone();
            story.take(&step);
            if matches!(step, Step::Answer { .. } | Step::EndCheck { .. }) {
                let after = story.editor.text();
                for line in before.iter().filter(|line| !line.contains("#I")) {
                    assert!(after.contains(line.trim()), "{line} is not in {after}");
                }
                assert!(!after.contains(PLACEHOLDER));
            }
        }
        applied_reports(&story) > 0
    });
}

#[test]
fn applied_means_that_the_code_changed_in_one_step() {
    check(CASES, 0.5, steps(), |steps| {
        let mut story = Story::new();
        for step in steps {
            let before = story.editor.text();
            let applied_before = applied_reports(&story);
            story.take(&step);
            assert_eq!(story.editor.undo_steps.len(), applied_reports(&story));
            if applied_reports(&story) > applied_before {
                assert_ne!(code_words(&story.editor.text()), code_words(&before));
            } else if matches!(
                step,
                Step::Answer { .. } | Step::EndCheck { .. } | Step::Accept
            ) {
                assert_eq!(story.editor.text(), before);
            }
        }
        applied_reports(&story) > 0
    });
}

fn code_words(text: &str) -> Vec<&str> {
    let script = Script::new(text);
    let tokens = script.tokens(0..script.lines.len());
    tokens.iter().map(|token| token.text).collect()
}

#[test]
fn a_panic_fails_one_job_and_the_next_request_lands() {
    check(CASES, 0.2, steps(), |steps| {
        let mut story = Story::new();
        let mut has_failed_a_job = false;
        for step in steps {
            let running_before = running_jobs(&story);
            let messages_before = bug_messages(&story);
            story.take(&step);
            let is_panic = matches!(step, Step::Panic { .. });
            assert_eq!(
                bug_messages(&story),
                messages_before + usize::from(is_panic)
            );
            if is_panic {
                assert_eq!(running_jobs(&story), running_before.saturating_sub(1));
                has_failed_a_job |= running_before > 0;
            }
        }

        let editor = &mut story.editor;
        while !editor.worker.requests.is_empty() || !editor.worker.checks.is_empty() {
            editor.go_to("extends");
            editor.press_without_waiting(Action::Cancel);
        }
        editor.type_below("extends", "#I one more /#");
        editor.answer(&code("signal one_more"));
        assert_eq!(editor.status(), "applied");
        has_failed_a_job
    });
}

fn running_jobs(story: &Story) -> usize {
    let jobs = story.editor.session.jobs().iter();
    jobs.filter(|job| job.state.is_running()).count()
}

fn bug_messages(story: &Story) -> usize {
    let messages = story.editor.reports.iter().chain(&story.editor.toasts);
    messages
        .filter(|message| message.contains("hit a bug"))
        .count()
}
