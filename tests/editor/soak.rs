//! A short run of the soak.

#[test]
fn random_disturbances_break_no_promise() {
    let tally = godex_testkit::soak::run(46, 30);
    assert_eq!(tally.faults(), 0);
}
