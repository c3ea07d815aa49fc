//! What must hold for any script, answer and edit. The cases are seeded, so a failure repeats.

mod fitting;
mod fuzz;
mod initialization;
mod promises;
mod removals;
mod story;
mod tracking;

use std::cell::Cell;
use std::env;
use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Runs `property` on `cases` inputs. It returns whether the input put it to the test, and at least
/// `min_share` of them must have. `PROPTEST_CASES` raises the count for a longer search.
#[track_caller]
fn check<Input: Debug>(
    cases: u32,
    min_share: f64,
    inputs: impl Strategy<Value = Input>,
    property: impl Fn(Input) -> bool,
) {
    let wanted = env::var("PROPTEST_CASES").ok();
    let cases = wanted.map_or(cases, |cases| cases.parse().unwrap());
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(46),
        failure_persistence: None,
        ..Config::default()
    });
    let tested = Cell::new(0_u32);
    let result = runner.run(&inputs, |input| {
        tested.set(tested.get() + u32::from(property(input)));
        Ok(())
    });
    if let Err(error) = result {
        panic!("{error}");
    }
    let share = f64::from(tested.get()) / f64::from(cases);
    assert!(share >= min_share, "only {share} of the cases were tested");
}
