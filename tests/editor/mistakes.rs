//! Code that an answer may have dropped by accident is never lost unnoticed.

use crate::steps::*;

const PLACEHOLDER: &str = "print(0)\n# (der Rest bleibt gleich)\nprint(19)";
const MISSING_QUOTE: &str = "extends Node\n\n\nfunc a() -> void:\n\tprint(\"hello)\n\n\n\
                             func b() -> void:\n\tprint(\"b\")\n";

#[test]
fn a_placeholder_is_repaired() {
    let rig = Rig::shared();
    rig.script(&format!("func a():\n\t#F\n{}\t$0\n", prints(20)));
    rig.reply(code(PLACEHOLDER));
    assert_applied(&rig.ask("#/#", code(&prints(21))), 2);
    assert_has(&rig.last_request().prompt(), &["placeholder"]);
    assert_eq!(rig.text(), format!("func a():\n{}", prints(21)));
}

#[test]
fn a_placeholder_that_stays_waits_for_accept() {
    let rig = Rig::shared();
    rig.script(&format!("func a():\n\t#F\n{}\t$0\n", prints(20)));
    rig.reply(code(PLACEHOLDER));
    let report = rig.ask("#/#", code(PLACEHOLDER));
    assert_status(&report, "held, as it may be a mistake");
    assert_has(&report, &["placeholder", "2 attempts"]);
    assert_has(&rig.drawn(), &["May be a mistake"]);
    assert_eq!(
        rig.text(),
        format!("func a():\n\t#F\n{}\t#/#\n", prints(20))
    );

    assert_status(&rig.accept(), "applied");
    let accepted = PLACEHOLDER.replace('\n', "\n\t");
    assert_eq!(rig.text(), format!("func a():\n\t{accepted}\n"));
}

#[test]
fn mending_a_missing_quote_keeps_the_functions_below() {
    let rig = Rig::shared();
    rig.broken_script(MISSING_QUOTE);
    rig.set_caret(4, 3);
    assert_applied(&rig.fix(code("func a() -> void:\n\tprint(\"hello\")")), 1);
    assert_eq!(rig.text(), MISSING_QUOTE.replace("hello", "hello\""));
}
