//! Each limit from both sides, and a script far larger than any real one.

use crate::steps::*;

fn members(count: usize) -> String {
    (0..count)
        .map(|index| format!("var v{index} := {index}\n"))
        .collect()
}

#[test]
fn a_prompt_may_have_8000_characters() {
    let rig = Rig::shared();
    rig.script(&body(&format!("#I {} /$0", "é".repeat(8001))));
    rig.type_text("#");
    assert_has(&rig.drawn(), &["the limit is 8,000"]);
    rig.script(&body(&format!("#I {} /$0", "é".repeat(8000))));
    assert_applied(&rig.ask("#", code("pass")), 1);
    assert_eq!(rig.requests().len(), 1);
}

#[test]
fn a_block_may_have_3000_lines() {
    let rig = Rig::shared();
    rig.script(&format!("#F\n{}$0", members(3001)));
    let report = rig.report_of(|| rig.type_text("#/#"));
    assert_has(&report, &["the limit is 3,000"]);
    rig.script(&format!("#F\n{}$0", members(3000)));
    rig.ask("/#", edit("v1500 := 1500", "v1500 := 0"));
    assert_eq!(
        rig.text(),
        members(3000).replace("v1500 := 1500", "v1500 := 0")
    );
    assert_eq!(rig.requests().len(), 1);
}

#[test]
fn an_answer_is_checked_in_a_script_of_100000_lines() {
    let rig = Rig::start(Editor::builder());
    let functions: String = (0..25_000)
        .map(|index| format!("func f{index}() -> int:\n\treturn {index}\n\n\n"))
        .collect();
    rig.script(&format!("{functions}func last() -> void:\n\tpass\n\t$0\n"));
    assert_applied(&rig.ask("#I x /#", code("print(f7())")), 1);
    // `assert_eq!` would print both scripts.
    assert!(rig.text() == format!("{functions}func last() -> void:\n\tpass\n\tprint(f7())\n"));
    // Godot takes minutes over its own outline of so many functions.
    rig.run("edit.text = ''");
    rig.finish();
}
