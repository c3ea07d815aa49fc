//! What is drawn over a script: progress, failures, hints and the glow of a change. None of it is
//! in the buffer.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::job::Badge;
use super::{Action, BufferId, Effect, Hold, Job, Session, State, Tone};
use crate::change::{Weight, answer};
use crate::request::marker::{self, MarkerState};
use crate::request::{Buffer, Target};
use crate::text::{Span, one_line};
use crate::worker::{Failure, Stage};

const GLOW_DURATION: Duration = Duration::from_millis(1500);
const GLOW_STRENGTH: f32 = 0.22;
const BLOCK_TINT_STRENGTH: f32 = 0.1;

/// The part of a script that is in view.
pub struct Viewport<'a> {
    pub lines: Range<usize>,
    pub caret_line: usize,
    /// How to ask for an action, to be used in a sentence.
    pub key_name: &'a dyn Fn(Action) -> String,
}

/// In the order in which they are drawn.
#[derive(Debug, Default)]
pub struct Decorations {
    pub tints: Vec<Tint>,
    pub labels: Vec<Label>,
}

#[derive(Debug)]
pub struct Tint {
    pub lines: Range<usize>,
    pub tone: Tone,
    /// From 0 to 1.
    pub strength: f32,
}

#[derive(Debug)]
pub struct Label {
    pub line: usize,
    pub tone: Tone,
    pub text: String,
    /// How far the spinner has turned, in turns.
    pub spinner: Option<f32>,
    /// True if it must not cover the line's text, because the user is working there.
    pub keeps_line_clear: bool,
    /// Code that is still arriving, to be shown below the line.
    pub preview: Option<String>,
}

/// Lines that have just been written.
pub(super) struct Glow {
    pub buffer: BufferId,
    lines: Span,
    start: Instant,
}

impl Glow {
    pub fn new(buffer: BufferId, lines: Span) -> Self {
        Self {
            buffer,
            lines,
            start: Instant::now(),
        }
    }
}

impl Session {
    /// False if nothing can be drawn in the buffer, wherever the view is.
    pub fn has_decorations(&self, id: BufferId) -> bool {
        self.buffers.get(&id).is_some_and(Buffer::may_hold_markers)
            || self.has_badges(id)
            || self.glows.iter().any(|glow| glow.buffer == id)
    }

    /// True if the buffer shows a job, and so Esc may have something to do there.
    pub fn has_badges(&self, id: BufferId) -> bool {
        self.shown_jobs(id).next().is_some()
    }

    pub fn has_spinner(&self, id: BufferId) -> bool {
        self.shown_jobs(id).any(|job| job.state.is_running())
    }

    pub fn decorations(&mut self, id: BufferId, view: &Viewport) -> Decorations {
        self.settle();
        let mut decorations = Decorations::default();
        let Some(buffer) = self.buffers.get(&id) else {
            return decorations;
        };
        for glow in self.glows.iter().filter(|glow| glow.buffer == id) {
            let left = 1.0 - glow.start.elapsed().div_duration_f32(GLOW_DURATION);
            decorations.tints.push(Tint {
                lines: glow.lines.lines(),
                tone: Tone::Good,
                strength: GLOW_STRENGTH * left.max(0.0).sqrt(),
            });
        }

        let mut job_labels = Vec::new();
        let mut taken_lines = Vec::new();
        for job in self.shown_jobs(id) {
            let Some(target) = job.anchor.locate(buffer) else {
                continue;
            };
            decorations.tints.extend(tints(job, &target));
            if let Some(label) = job_label(job, &target, view) {
                job_labels.push(label);
            }
            taken_lines.extend(target.markers);
        }
        let free_lines = view
            .lines
            .clone()
            .filter(|line| !taken_lines.contains(line));
        decorations.labels = free_lines
            .filter_map(|line| hint(buffer, line, view))
            .collect();
        decorations.labels.extend(job_labels);
        decorations
    }

    pub(super) fn fade_glows(&mut self) {
        let count = self.glows.len();
        self.glows
            .retain(|glow| glow.start.elapsed() < GLOW_DURATION);
        if self.glows.len() < count {
            self.effects.push(Effect::Redraw);
        }
    }

    fn shown_jobs(&self, id: BufferId) -> impl Iterator<Item = &Job> {
        let jobs = self.jobs.iter();
        jobs.filter(move |job| job.buffer == id && job.badge != Badge::Hidden)
    }
}

/// The lines of a job that is running or waiting.
fn tints(job: &Job, target: &Target) -> Vec<Tint> {
    if !job.state.is_running() && !job.state.is_held() {
        return Vec::new();
    }
    let mut ranges = vec![target.block.clone()];
    for &line in target
        .markers
        .iter()
        .filter(|line| !target.block.contains(line))
    {
        ranges.push(line..line + 1);
    }
    let mut tints = Vec::new();
    for lines in ranges {
        tints.push(Tint {
            lines,
            tone: label_tone(job),
            strength: BLOCK_TINT_STRENGTH,
        });
    }
    tints
}

fn job_label(job: &Job, target: &Target, view: &Viewport) -> Option<Label> {
    let mut lines = target.markers.clone();
    lines.retain(|line| view.lines.contains(line));
    if lines.is_empty() {
        lines
            .extend(target.block.start.max(view.lines.start)..target.block.end.min(view.lines.end));
    }
    // Progress goes at the top, and a message, which may need more lines, at the bottom.
    let is_running = job.state.is_running();
    let line = if is_running {
        lines.first()
    } else {
        lines.last()
    };
    let mut label = Label {
        line: *line?,
        tone: label_tone(job),
        text: label_text(job, view),
        spinner: None,
        keeps_line_clear: !is_running && target.touches(view.caret_line),
        preview: answer::preview(&job.record.stream),
    };
    if is_running {
        label.spinner = Some(job.record.elapsed().as_secs_f32());
    }
    if label.text.is_empty() {
        return None;
    }
    Some(label)
}

fn label_tone(job: &Job) -> Tone {
    match &job.state {
        State::Held {
            reason: Hold::Errors,
            ..
        } => Tone::Bad,
        State::Applied(_) if job.badge == Badge::Shown => Tone::Warning,
        state => state.tone(),
    }
}

fn label_text(job: &Job, view: &Viewport) -> String {
    match &job.state {
        state if state.is_running() => progress_text(job),
        State::Held { reason, .. } => {
            let key = (view.key_name)(Action::Accept);
            match reason {
                Hold::Conflict => {
                    format!("You edited this, so the answer waits: {key} applies it.")
                }
                Hold::Errors => format!("Does not compile: {key} applies it anyway."),
                Hold::Risk => format!("May be a mistake: {key} applies it anyway."),
                Hold::Unchecked => format!("Cannot be checked: {key} applies it anyway."),
                Hold::Review => format!("Ready: {key} accepts."),
            }
        }
        State::Applied(_) if job.badge == Badge::Shown => job.record.notes().join(" "),
        State::Applied(_) => summary_text(job),
        State::Failed(Failure::Declined(_)) => format!("Declined: {}", job.message()),
        _ => job.message(),
    }
}

/// What may be cut off comes last.
fn progress_text(job: &Job) -> String {
    let record = &job.record;
    let mut parts = vec![format!("{}s", record.elapsed().as_secs())];
    if let Some(choice) = record.attempts.last() {
        parts.push(choice.effort.to_string());
    }
    let is_thinking = matches!(
        job.state,
        State::Asking {
            stage: Stage::Thinking,
            ..
        }
    );
    if record.activity.is_empty() {
        parts.push(job.state.name().to_owned());
    } else if is_thinking {
        parts.push(record.activity.clone());
    } else {
        parts.push(format!("{}: {}", job.state.name(), record.activity));
    }
    parts.join(" · ")
}

/// The model's summary, and then what Godex left out, kept or saw removed.
fn summary_text(job: &Job) -> String {
    let mut text = job.message();
    for finding in &job.record.findings {
        if finding.weight() == Weight::Remark {
            text = format!("{text} {finding}");
        }
    }
    one_line(&text)
}

/// What is said about a marker that is not running.
fn hint(buffer: &Buffer, line: usize, view: &Viewport) -> Option<Label> {
    let has_caret = line == view.caret_line;
    let (tone, text) = match marker::read(buffer, line)? {
        MarkerState::Open(marker) if has_caret => (Tone::Faint, marker.how_to_close().to_owned()),
        MarkerState::Closed(marker) if has_caret || marker.closer == line => (
            Tone::Faint,
            format!("{} runs this", (view.key_name)(Action::Run)),
        ),
        MarkerState::Wrong(error) => (Tone::Warning, error.to_string()),
        MarkerState::Open(_) | MarkerState::Closed(_) => return None,
    };
    Some(Label {
        line,
        tone,
        text,
        spinner: None,
        keeps_line_clear: has_caret,
        preview: None,
    })
}
