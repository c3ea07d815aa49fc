//! Decides after each answer whether to repair it or to stop. It keeps the best answer so far.

use crate::change::edit::Proposal;
use crate::change::fit::Flaw;
use crate::prompt::message as prompt;

const MAX_REPAIRS: usize = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Change(Checked),
    Explanation { markdown: String, summary: String },
    Declined(String),
    Failed(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checked {
    pub proposal: Proposal,
    pub summary: String,
    /// With any of these, only the user may apply it.
    pub errors: Vec<String>,
    /// What looks wrong but may be right at run time.
    pub doubts: Vec<String>,
    /// Why it was not compiled.
    pub unchecked: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    /// The message to send.
    Repair(String),
    Finish(Outcome),
}

#[derive(Debug, Default)]
pub struct Policy {
    seen: Vec<Result<Proposal, Flaw>>,
    raised_doubts: bool,
    best: Option<Checked>,
}

impl Policy {
    pub fn judge(&mut self, answer: Result<Checked, Flaw>) -> Step {
        let essence = answer.clone().map(|checked| checked.proposal);
        let may_repair = self.seen.len() < MAX_REPAIRS && !self.seen.contains(&essence);
        self.seen.push(essence);
        let checked = match answer {
            Ok(checked) => checked,
            // Neither is a slip that pointing it out would mend.
            Err(flaw) if may_repair && !matches!(flaw, Flaw::Empty | Flaw::TooLong) => {
                return Step::Repair(prompt::errors(&[flaw.to_string()]));
            }
            Err(flaw) => {
                let failure =
                    format!("Nothing was changed: reword the prompt or close it with /3#. {flaw}");
                return Step::Finish(self.settle(Outcome::Failed(failure)));
            }
        };
        let repair = if !checked.errors.is_empty() {
            Some(prompt::errors(
                &[checked.errors.clone(), checked.doubts.clone()].concat(),
            ))
        } else {
            (!checked.doubts.is_empty() && !self.raised_doubts)
                .then(|| prompt::doubts(&checked.doubts))
        };
        self.raised_doubts |= !checked.doubts.is_empty();
        let is_worse = |best: &Checked| best.errors.is_empty() && !checked.errors.is_empty();
        let best = self.best.take().filter(is_worse).unwrap_or(checked);
        self.best = Some(best.clone());
        repair
            .filter(|_| may_repair)
            .map_or(Step::Finish(Outcome::Change(best)), Step::Repair)
    }

    /// A repair that fails, is declined or runs out of time does not cost the user the answer before it.
    pub fn settle(&mut self, otherwise: Outcome) -> Outcome {
        let Some(mut best) = self.best.take() else {
            return otherwise;
        };
        if let Outcome::Failed(reason) | Outcome::Declined(reason) = otherwise {
            best.doubts
                .push(format!("The repair did not succeed. {reason}"));
        }
        Outcome::Change(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each answer is its code: with `!` it has an error, with `?` a doubt, and `flaw` cannot be used.
    fn run(answers: &[&str]) -> String {
        let mut policy = Policy::default();
        let judge = |code: &&str| {
            let found = |sign| Vec::from_iter(code.contains(sign).then(|| "problem".to_owned()));
            let proposal = Proposal {
                code: vec![(*code).into()],
                ..Proposal::default()
            };
            let checked = Checked {
                proposal,
                errors: found('!'),
                doubts: found('?'),
                ..Checked::default()
            };
            match policy.judge(if code.starts_with("flaw") {
                Err(Flaw::NotFound((*code).into()))
            } else {
                Ok(checked)
            }) {
                Step::Repair(_) => "repair".to_owned(),
                Step::Finish(Outcome::Change(checked)) => checked.proposal.code.concat(),
                Step::Finish(_) => "fail".to_owned(),
            }
        };
        answers.iter().map(judge).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn errors_earn_two_repairs_and_doubts_one() {
        assert_eq!(run(&["a"]), "a");
        assert_eq!(run(&["a!", "b!", "c!"]), "repair repair c!");
        assert_eq!(run(&["a?", "b?"]), "repair b?");
        assert_eq!(run(&["a!?", "b?"]), "repair b?");
        assert_eq!(run(&["flaw1", "flaw2", "flaw3"]), "repair repair fail");
    }

    #[test]
    fn the_same_answer_twice_ends_it() {
        assert_eq!(run(&["a!", "a!"]), "repair a!");
        assert_eq!(run(&["flaw", "flaw"]), "repair fail");
    }

    #[test]
    fn a_repair_never_leaves_the_user_worse_off() {
        assert_eq!(run(&["a?", "b!", "c!"]), "repair repair a?");
        assert_eq!(run(&["a!", "flaw1", "flaw2"]), "repair repair a!");
    }
}
