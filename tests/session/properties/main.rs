//! What must hold for any script, answer and edit. The cases are seeded, so a failure repeats.

#![cfg(test)]

mod fitting;
mod fuzz;
mod interleaving;

use godex::change::answer::Body;
use godex::change::edit::{self, Plan, Proposal};
use godex::change::fit::{self, Flaw, Style};
use godex::gdscript::Script;
use godex::request::target::Target;
use proptest::test_runner::{Config, RngSeed};

/// `PROPTEST_CASES` raises the count for a longer search.
fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES")
        .ok()
        .and_then(|cases| cases.parse().ok())
        .unwrap_or(cases);
    Config {
        cases,
        rng_seed: RngSeed::Fixed(46),
        failure_persistence: None,
        ..Config::default()
    }
}

fn plan(
    script: &Script,
    target: &Target,
    body: Body,
    declarations: &[String],
) -> Result<Plan, Flaw> {
    let code = fit::lines(&body, &target.code(script), "x")?;
    let proposal = Proposal {
        code,
        declarations: godex::change::declare::read(declarations)?,
        ..Proposal::default()
    };
    edit::plan(script, target, &proposal, Style::Tabs)
}
