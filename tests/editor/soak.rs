//! A short run of the soak.

use godex_testkit::soak::{self, AnswerKind, Disturbance};

#[test]
fn random_disturbances_break_no_promise() {
    let tally = soak::run(46, 36);
    assert!(tally.faults.is_empty(), "{tally}");

    // A soak that ran few cases of a kind would say little about it.
    for kind in AnswerKind::ALL {
        assert!(tally.answers_of(kind) >= 2, "{kind:?}\n{tally}");
    }
    for disturbance in Disturbance::ALL {
        assert!(tally.count_of(disturbance) >= 1, "{disturbance:?}\n{tally}");
    }
    assert!(tally.reports_of("applied") >= 15, "{tally}");
    assert!(tally.single_calls >= 12, "{tally}");
    assert!(tally.repairs_after_edits >= 2, "{tally}");
    assert!(tally.undone >= 5, "{tally}");
}
