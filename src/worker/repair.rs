//! Decides after each answer whether to have it repaired, and keeps the best one so far.

use std::sync::Arc;

use super::{Checked, Failure, Finding, Outcome};
use crate::change::answer::AnswerError;
use crate::change::{EditError, Proposal};
use crate::prompt::message;

const MAX_REPAIRS: usize = 2;

/// Errors earn two repairs. A doubt, a likely accident and a reply that cannot be read earn one.
#[derive(Debug, Default)]
pub struct RepairPolicy {
    repairs: usize,
    /// The same answer twice ends it.
    seen: Vec<Result<Arc<Proposal>, EditError>>,
    has_raised_doubts: bool,
    has_had_unreadable_reply: bool,
    /// What the user gets if no better answer comes.
    best: Option<Outcome>,
}

impl RepairPolicy {
    /// The message that asks for a repair, or `None` if the request ends with [`Self::take_best`].
    pub fn judge(&mut self, answer: Result<Checked, EditError>) -> Option<String> {
        let essence = match &answer {
            Ok(checked) => Ok(Arc::clone(&checked.proposal)),
            Err(error) => Err(error.clone()),
        };
        let is_repeated = self.seen.contains(&essence);
        self.seen.push(essence);
        let message = match answer {
            Ok(checked) => {
                let message = self.message_about(&checked);
                self.offer(Outcome::Change(Box::new(checked)));
                message?
            }
            Err(error) => {
                self.offer(Outcome::Failed(Failure::Edit(error.clone())));
                if !error.is_repairable() {
                    return None;
                }
                message::errors(&[error.to_string()])
            }
        };
        if is_repeated {
            return None;
        }
        self.spend_repair(message)
    }

    /// As [`Self::judge`], for a reply that does not fit `schema`.
    pub fn judge_unreadable(&mut self, error: AnswerError, schema: &str) -> Option<String> {
        let message = message::unreadable(&error.to_string(), schema);
        self.offer(Outcome::Failed(Failure::Answer(error)));
        if self.has_had_unreadable_reply {
            return None;
        }
        self.has_had_unreadable_reply = true;
        self.spend_repair(message)
    }

    /// `None` before the first answer.
    pub fn take_best(&mut self) -> Option<Outcome> {
        self.best.take()
    }

    fn message_about(&mut self, checked: &Checked) -> Option<String> {
        let findings = &checked.findings;
        let problems: Vec<String> = findings.iter().filter_map(Finding::for_model).collect();
        let had_raised_doubts = self.has_raised_doubts;
        self.has_raised_doubts |= findings
            .iter()
            .any(|finding| !matches!(finding, Finding::Error(_)) && finding.for_model().is_some());
        if checked.has_errors() {
            return Some(message::errors(&problems));
        }
        if problems.is_empty() || had_raised_doubts {
            return None;
        }
        Some(message::doubts(&problems))
    }

    fn spend_repair(&mut self, message: String) -> Option<String> {
        if self.repairs == MAX_REPAIRS {
            return None;
        }
        self.repairs += 1;
        Some(message)
    }

    /// A later outcome wins a tie, but a repair never leaves the user worse off.
    fn offer(&mut self, outcome: Outcome) {
        if self
            .best
            .as_ref()
            .is_none_or(|best| merit(&outcome) >= merit(best))
        {
            self.best = Some(outcome);
        }
    }
}

fn merit(outcome: &Outcome) -> u8 {
    let Outcome::Change(checked) = outcome else {
        return 0;
    };
    if checked.plan.change.is_empty() {
        1
    } else if checked.has_errors() {
        2
    } else if checked.is_risky() {
        3
    } else {
        4
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::answer::{AnswerBody, CodeAnswer};
    use crate::change::{Concern, Plan};
    use crate::check::{Problem, ProblemKind};
    use crate::project::Symbols;
    use crate::request::marker::Mode;
    use crate::request::{Buffer, Intent, Request, Target};

    /// Each answer is its code. With `!` it has an error, with `?` a doubt and with `-` a likely
    /// accident. `unusable` cannot be applied, and `prose` cannot be read.
    fn run(answers: &[&str]) -> String {
        let mut policy = RepairPolicy::default();
        let mut steps = Vec::new();
        for code in answers {
            let repair = if *code == "prose" {
                policy.judge_unreadable(AnswerError::NotJson, "")
            } else if code.starts_with("unusable") {
                policy.judge(Err(EditError::NotFound((*code).into())))
            } else {
                policy.judge(Ok(checked(code)))
            };
            if repair.is_some() {
                steps.push("repair".to_owned());
                continue;
            }
            match policy.take_best() {
                Some(Outcome::Change(checked)) => steps.push(checked.summary),
                _ => steps.push("fail".to_owned()),
            }
        }
        steps.join(" ")
    }

    fn checked(code: &str) -> Checked {
        let target = Target {
            block: 0..1,
            markers: vec![0],
        };
        let snapshot = Buffer::new("#I x /#").snapshot(target);
        let request = Request::new(Intent::without_prompt(Mode::Insert), snapshot);
        let answer = CodeAnswer {
            body: AnswerBody::Whole(code.into()),
            declarations: Vec::new(),
            summary: String::new(),
        };
        let proposal = Proposal::new(&request, &answer).unwrap();
        let problem = Problem {
            line: 0,
            code: code.into(),
            kind: ProblemKind::CompilerError {
                message: "Wrong.".into(),
            },
            help: None,
        };
        let mut findings = Vec::new();
        for sign in code.chars() {
            match sign {
                '!' => findings.push(Finding::Error(problem.clone())),
                '?' => findings.push(Finding::Doubt(problem.clone())),
                '-' => findings.push(Finding::Concern(Concern::Dropped(Vec::new()))),
                _ => {}
            }
        }
        Checked {
            plan: Plan::new(request.snapshot, &proposal).unwrap(),
            proposal: Arc::new(proposal),
            summary: code.into(),
            findings,
            symbols: Symbols::default(),
        }
    }

    #[test]
    fn errors_earn_two_repairs() {
        assert_eq!(run(&["a"]), "a");
        assert_eq!(run(&["a!", "b!", "c!"]), "repair repair c!");
        assert_eq!(
            run(&["unusable1", "unusable2", "unusable3"]),
            "repair repair fail"
        );
    }

    #[test]
    fn doubts_accidents_and_unreadable_replies_earn_one() {
        assert_eq!(run(&["a?", "b?"]), "repair b?");
        assert_eq!(run(&["a!?", "b?"]), "repair b?");
        assert_eq!(run(&["a-", "b-"]), "repair b-");
        assert_eq!(run(&["prose", "prose"]), "repair fail");
        assert_eq!(run(&["prose", "a"]), "repair a");
    }

    #[test]
    fn the_same_answer_twice_ends_it() {
        assert_eq!(run(&["a!", "a!"]), "repair a!");
        assert_eq!(run(&["unusable", "unusable"]), "repair fail");
    }

    #[test]
    fn a_repair_never_leaves_the_user_worse_off() {
        assert_eq!(run(&["a?", "b!", "c!"]), "repair repair a?");
        assert_eq!(run(&["a?", "b-"]), "repair a?");
        assert_eq!(run(&["a!", "unusable", "prose"]), "repair repair a!");
    }
}
