//! An answer that has been fitted into one snapshot and compiled there.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::change::{Concern, EditError, Plan, Proposal, Weight};
use crate::check::{Candidate, Checker, Problem, Unavailable, Verdict};
use crate::gdscript::Script;
use crate::project::Symbols;
use crate::request::{Snapshot, without_markers};

/// All of it holds for the snapshot in `plan`, and for no other text.
#[derive(Debug, Clone)]
pub struct Checked {
    pub proposal: Arc<Proposal>,
    pub summary: String,
    pub plan: Plan,
    pub findings: Vec<Finding>,
    pub symbols: Symbols,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    /// A compile error that the change brings.
    Error(Problem),
    /// Compiles, but will probably fail when the game runs.
    Doubt(Problem),
    Concern(Concern),
    Unchecked(Unavailable),
}

/// An answer, and the snapshot to fit it into.
pub struct VerifyInput {
    pub proposal: Arc<Proposal>,
    pub summary: String,
    pub symbols: Symbols,
    pub snapshot: Arc<Snapshot>,
    /// The `check_before_apply` setting.
    pub compiles: bool,
}

/// A plan's script before and after, as the compiler is given it.
pub struct CompileInput {
    pub before: String,
    pub after: String,
    pub written: Vec<Range<usize>>,
}

impl VerifyInput {
    pub(super) async fn run(self, checker: &Checker, port: u16) -> Result<Checked, EditError> {
        let plan = Plan::new(Arc::clone(&self.snapshot), &self.proposal)?;
        let mut verdict = Verdict::default();
        if let Some(input) = self.compile_input(&plan) {
            let candidate = Candidate {
                path: &self.snapshot.path,
                before: &input.before,
                after: &input.after,
                written: &input.written,
                symbols: &self.symbols,
            };
            verdict = checker.check(port, &candidate).await;
        }
        Ok(self.into_checked(plan, verdict))
    }

    /// `None` if the check is off or the plan changes nothing.
    pub fn compile_input(&self, plan: &Plan) -> Option<CompileInput> {
        if !self.compiles {
            return None;
        }
        let change = plan.own_change()?;
        Some(CompileInput {
            before: self.snapshot.unmarked_text(),
            after: without_markers(&Script::from_lines(change.new_lines()), &[]),
            written: change.written(),
        })
    }

    pub fn into_checked(self, plan: Plan, verdict: Verdict) -> Checked {
        let mut findings: Vec<Finding> = verdict.errors.into_iter().map(Finding::Error).collect();
        findings.extend(plan.concerns.iter().cloned().map(Finding::Concern));
        findings.extend(verdict.doubts.into_iter().map(Finding::Doubt));
        if let Some(reason) = verdict.unchecked {
            findings.push(Finding::Unchecked(reason));
        }
        Checked {
            proposal: self.proposal,
            summary: self.summary,
            plan,
            findings,
            symbols: self.symbols,
        }
    }
}

impl Checked {
    /// The same answer, to be fitted into a later snapshot.
    pub fn verify_input(&self, snapshot: Snapshot, compiles: bool) -> VerifyInput {
        VerifyInput {
            proposal: Arc::clone(&self.proposal),
            summary: self.summary.clone(),
            symbols: self.symbols.clone(),
            snapshot: Arc::new(snapshot),
            compiles,
        }
    }

    pub fn has_errors(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| matches!(finding, Finding::Error(_)))
    }

    /// True if only the user may apply it.
    pub fn is_risky(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.weight() == Weight::Risk)
    }

    pub fn is_unchecked(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| matches!(finding, Finding::Unchecked(_)))
    }
}

impl Finding {
    pub fn weight(&self) -> Weight {
        match self {
            Self::Error(_) => Weight::Risk,
            Self::Doubt(_) | Self::Unchecked(_) => Weight::Doubt,
            Self::Concern(concern) => concern.weight(),
        }
    }

    /// `None` for what the model could do nothing about.
    pub fn for_model(&self) -> Option<String> {
        match self {
            Self::Error(problem) | Self::Doubt(problem) => Some(problem.to_string()),
            Self::Concern(concern) if concern.weight() != Weight::Remark => {
                Some(concern.for_model())
            }
            Self::Concern(_) | Self::Unchecked(_) => None,
        }
    }

    /// True for the same finding, even if its lines have moved.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Error(own), Self::Error(other)) => own.is_same_as(other),
            _ => self == other,
        }
    }
}

/// The wording for the user.
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Error(problem) | Self::Doubt(problem) => problem.fmt(out),
            Self::Concern(concern) => concern.fmt(out),
            Self::Unchecked(reason) => write!(out, "Not checked. {reason}"),
        }
    }
}
