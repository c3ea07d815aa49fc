//! Decides which compiles an edit needs, and runs them. Good code takes one.

use super::access::{self, MemberAccess};
use super::blame;
use super::comparison::{Candidate, Comparison};
use super::difference::PartDifference;
use super::excerpt::Excerpt;
use super::half_typed::{self, HalfTypedStatement, NeutralisedTexts};
use super::language_server::LanguageServer;
use super::selection::PartSelection;
use super::verdict::{Unavailable, Verdict};

/// A script up to this size, about 1,000 lines, is compiled whole. That takes a few frames.
const MAX_SHORT_SCRIPT_BYTES: usize = 32 * 1024;
/// How often the scripts are compiled again with another half-typed statement neutralised.
const MAX_ROUNDS: usize = 4;

/// What the compiler says of an edit.
#[derive(Default)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The member accesses in the written lines, with the types that the compile revealed.
    pub accesses: Vec<MemberAccess>,
    /// True if an error stopped Godot early both with and without the edit.
    is_stopped: bool,
    /// True if only the whole script can show whether the edit brings an error.
    needs_whole_script: bool,
    /// What to compile next, if a half-typed statement is what stopped Godot.
    retry: Option<NeutralisedTexts>,
}

#[derive(Clone, Copy)]
enum Coverage {
    WholeScript,
    AffectedParts,
}

struct Compiler<'a> {
    server: &'a LanguageServer,
    port: u16,
}

pub async fn judge(server: &LanguageServer, port: u16, comparison: &Comparison<'_>) -> Judgement {
    match (Compiler { server, port }).judge(comparison).await {
        Ok(judgement) => judgement,
        Err(reason) => {
            let mut judgement = Judgement::default();
            judgement.verdict.unchecked = Some(reason);
            judgement
        }
    }
}

impl Compiler<'_> {
    async fn judge(&self, comparison: &Comparison<'_>) -> Result<Judgement, Unavailable> {
        let bytes = comparison
            .before
            .text
            .len()
            .max(comparison.after.text.len());
        if bytes <= MAX_SHORT_SCRIPT_BYTES {
            let whole = self.run_rounds(comparison, Coverage::WholeScript).await?;
            if !whole.is_stopped {
                return Ok(whole);
            }
            // What stops Godot may be in a part that the edit cannot affect.
            return self.run_rounds(comparison, Coverage::AffectedParts).await;
        }

        let mut partial = self.run_rounds(comparison, Coverage::AffectedParts).await?;
        if partial.needs_whole_script {
            match self.run_rounds(comparison, Coverage::WholeScript).await {
                Ok(whole) if !whole.is_stopped => return Ok(whole),
                Ok(whole) => partial.verdict.unchecked = whole.verdict.unchecked,
                Err(reason) => partial.verdict.unchecked = Some(reason),
            }
        }
        Ok(partial)
    }

    /// Compiles until no half-typed statement of the user's is in the way.
    async fn run_rounds(
        &self,
        comparison: &Comparison<'_>,
        coverage: Coverage,
    ) -> Result<Judgement, Unavailable> {
        let mut first = self.run_round(comparison, coverage, &[]).await?;
        let mut retry = first.retry.take();
        for _ in 0..MAX_ROUNDS {
            let Some(texts) = retry else {
                break;
            };
            let candidate = Candidate {
                before: &texts.before,
                after: &texts.after,
                ..*comparison.candidate
            };
            let neutralised = Comparison::new(&candidate);
            let judgement = self
                .run_round(&neutralised, coverage, &texts.statements)
                .await?;
            if !judgement.is_stopped || !judgement.verdict.errors.is_empty() {
                return Ok(judgement);
            }
            retry = judgement.retry;
        }
        // Only the first round's errors are those that the user sees in the script.
        Ok(first)
    }

    /// `half_typed` are the statements that were neutralised in the comparison's texts.
    async fn run_round(
        &self,
        comparison: &Comparison<'_>,
        coverage: Coverage,
        half_typed: &[HalfTypedStatement],
    ) -> Result<Judgement, Unavailable> {
        let path = comparison.candidate.path;
        let difference = PartDifference::new(comparison);
        let selection = match coverage {
            Coverage::WholeScript => PartSelection::Everything,
            Coverage::AffectedParts => PartSelection::for_edit(comparison, &difference),
        };
        let left_empty = comparison.blocks_left_empty();
        let after = Excerpt::new(&comparison.after, &selection, &|line| {
            left_empty.contains_key(&line)
        });

        let mut judgement = Judgement {
            accesses: access::find(comparison),
            ..Judgement::default()
        };
        let probed = after.with_probes(access::probes(&judgement.accesses));
        let [reply] = self
            .server
            .compile(self.port, path, [probed.text()])
            .await?;
        let compilation = probed.read(&reply);
        access::read_types(&mut judgement.accesses, &compilation.probe_replies);
        let mut inconclusive = compilation.inconclusive.iter();
        judgement.needs_whole_script = inconclusive.any(|error| difference.may_cause(error));
        if compilation.is_analysed && compilation.errors().next().is_none() {
            return Ok(judgement);
        }

        let before = Excerpt::new(&comparison.before, &selection, &|_| true);
        let texts = [before.text(), after.text()];
        let [old_reply, new_reply] = self.server.compile(self.port, path, texts).await?;
        let old = before.read(&old_reply);
        let new = after.read(&new_reply);
        judgement.is_stopped = !old.is_analysed && !new.is_analysed;
        if judgement.is_stopped {
            judgement.retry = half_typed::neutralise(comparison, &old, &new, half_typed);
        }
        judgement.verdict = blame::verdict(comparison, &old, &new, half_typed);
        Ok(judgement)
    }
}
