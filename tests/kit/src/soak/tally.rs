//! What a soak did and what it found.

use std::collections::BTreeMap;
use std::fmt;

use super::{AnswerKind, Disturbance};
use crate::meter;

#[derive(Debug, Default)]
pub struct Tally {
    pub requests: usize,
    /// How often each kind of answer was sent and then judged.
    pub answers: BTreeMap<AnswerKind, usize>,
    pub disturbances: BTreeMap<Disturbance, usize>,
    /// How often each status was reported.
    pub statuses: BTreeMap<String, usize>,
    /// Right answers that had to land for one call of the model.
    pub single_calls: usize,
    /// Answers that an edit or another answer broke, and that were repaired.
    pub repairs_after_edits: usize,
    /// Results that were undone and redone.
    pub undone: usize,
    /// How often Godot's compiler was given a script after an answer.
    pub compilations: usize,
    /// Each broken promise, engine error and leftover.
    pub faults: Vec<String>,
    /// Megabytes and handles after each tenth of the requests.
    pub footprints: Vec<(f64, usize)>,
    pub timing: meter::Reading,
}

impl Tally {
    pub fn count_of(&self, disturbance: Disturbance) -> usize {
        self.disturbances.get(&disturbance).copied().unwrap_or(0)
    }

    pub fn answers_of(&self, kind: AnswerKind) -> usize {
        self.answers.get(&kind).copied().unwrap_or(0)
    }

    pub fn reports_of(&self, status: &str) -> usize {
        self.statuses.get(status).copied().unwrap_or(0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for fault in &self.faults {
            writeln!(out, "{fault}\n")?;
        }
        writeln!(out, "Requests: {}", self.requests)?;
        writeln!(out, "Answers: {:?}", self.answers)?;
        writeln!(out, "Disturbances: {:?}", self.disturbances)?;
        writeln!(out, "Reports: {:?}", self.statuses)?;
        writeln!(out, "Held to one call of the model: {}", self.single_calls)?;
        writeln!(out, "Repaired after an edit: {}", self.repairs_after_edits)?;
        writeln!(out, "Undone and redone: {}", self.undone)?;
        writeln!(out, "Scripts compiled: {}", self.compilations)?;

        let (megabytes, handles): (Vec<f64>, Vec<usize>) = self.footprints.iter().copied().unzip();
        writeln!(out, "The editor's MB after each tenth: {megabytes:.0?}")?;
        writeln!(out, "Its handles: {handles:?}")?;
        let longest_step = self.timing.longest_step as f64 / 1000.0;
        writeln!(out, "Godex's longest part of a frame: {longest_step:.1} ms")?;
        write!(out, "Faults: {}", self.faults.len())
    }
}
