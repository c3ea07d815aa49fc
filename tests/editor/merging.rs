//! What the user types in the block after asking is kept. Only a real overlap waits for Accept.

use crate::panel_steps::panel_text;
use crate::steps::*;

const FUNCTION: &str = "func a():\n\tprint(1)\n\tprint(2)\n\tprint(3)$0\n";

#[test]
fn edits_of_different_lines_merge() {
    let rig = Rig::shared();
    rig.script(FUNCTION);
    let gate = rig.begin_fix(code("func a():\n\tprint(10)\n\tprint(2)\n\tprint(3)"));
    rig.type_over("3", "33");
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(
        rig.text(),
        "func a():\n\tprint(10)\n\tprint(2)\n\tprint(33)\n"
    );
}

#[test]
fn an_overlap_waits_and_accept_keeps_the_users_other_edits() {
    let rig = Rig::shared();
    rig.script(FUNCTION);
    let gate = rig.begin_fix(code("func a():\n\tprint(10)\n\tprint(2)\n\tprint(3)"));
    rig.type_over("3", "33");
    rig.type_over("1", "11");
    assert_status(&rig.release(&gate), "held, as you edited the block");
    assert_eq!(
        rig.text(),
        "func a():\n\tprint(11)\n\tprint(2)\n\tprint(33)\n"
    );
    assert_applied(&rig.accept(), 1);
    assert_eq!(
        rig.text(),
        "func a():\n\tprint(10)\n\tprint(2)\n\tprint(33)\n"
    );
}

#[test]
fn a_new_last_line_does_not_join_the_answers_helper() {
    let rig = Rig::shared();
    rig.script(FUNCTION);
    let function = "func a():\n\thelp()\n\tprint(2)\n\tprint(3)\n";
    let helper = "\n\nfunc help():\n\tprint(1)\n";
    let gate = rig.begin_fix(code(&format!("{function}{helper}")));
    rig.type_text("\nprint(4)");
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(rig.text(), format!("{function}\tprint(4)\n{helper}"));
}

#[test]
fn code_that_is_joined_to_the_marker_is_kept() {
    let rig = Rig::shared();
    rig.script("func a():\n\tpass\n\t$0\n\tprint(\"mine\")\n");
    let gate = rig.begin("#I x /#", code("print(1)"));
    rig.press("delete");
    assert_status(&rig.release(&gate), "held, as you edited the block");
    assert_has(&panel_text(&rig), &["\t#I x /#\tprint(\"mine\")"]);
    assert_applied(&rig.accept(), 1);
    assert_eq!(
        rig.text(),
        "func a():\n\tpass\n\tprint(1)\n\tprint(\"mine\")\n"
    );
}
