//! How an answer goes into the buffer.

use crate::*;

on_both_transports!(each_marker_lands_in_one_undo_step);

fn each_marker_lands_in_one_undo_step(rig: Rig) {
    for (text, keys, answer, expected) in [
        (
            BODY,
            "#I x /#",
            "```gdscript\r\nif true:\r\n    print(1)\r\n```",
            body("if true:\n\t\tprint(1)"),
        ),
        (
            "#F type it\nvar a = 1\n$0\nvar b = 2\n",
            "/#",
            "var a := 1",
            "var a := 1\nvar b = 2\n".into(),
        ),
        (
            "var b = 2\n#F\nvar a = 1\n$0",
            "/#",
            "var a := 1",
            "var b = 2\nvar a := 1\n".into(),
        ),
        (
            "$0\nfunc a():\n\tpass\n\n\nfunc b():\n\tpass\n",
            "#F /#",
            "func a() -> void:\n  pass",
            "func a() -> void:\n\tpass\n\n\nfunc b():\n\tpass\n".into(),
        ),
        (
            "\u{feff}func a():\r\n    pass\r\n    $0\r\n",
            "#I x /#",
            "if true:\n\tpass",
            "func a():\n    pass\n    if true:\n        pass\n".into(),
        ),
    ] {
        rig.script(text);
        let gate = rig.hold(keys, code(answer));
        let marked = rig.text();
        let report = rig.report_of(|| gate.release());
        assert_eq!(rig.text(), expected);
        assert_has(
            &report,
            &[
                "applied",
                "Done.",
                "low effort, Fast tier",
                "cached input",
                "reasoning tokens",
                "total tokens/s",
            ],
        );
        assert!(!report.contains("Not checked"), "{report}");
        rig.press("ctrl+z");
        assert_eq!(rig.text(), marked);
        rig.press("ctrl+shift+z");
        assert_eq!(rig.text(), expected);
    }
    assert_eq!(rig.reports().len(), 5);
    rig.assert_no_process();
    rig.finish();
}

#[test]
fn marks_carets_and_the_view_stay() {
    // Godot's debugger leaks a row of its list for each breakpoint that moves, whoever moves it.
    let rig = Rig::start(Editor::builder().allow("leaked at exit"));
    let block: String = (0..5)
        .map(|index| format!("func f{index}():\n\tprint({index})\n\tpass\n\n"))
        .collect();
    let below = "# filler\n".repeat(300);
    rig.script(&format!("#F\n{block}$0\n{below}"));
    let gate = rig.hold(
        "/#",
        code(&block.replace(
            "print(2)",
            "print(20)\n\tprint(21)\n\tprint(22)\n\tprint(23)",
        )),
    );
    rig.run(
        "for line in [1, 6, 14]: edit.set_line_as_breakpoint(line, true)
for line in [1, 18]: edit.set_line_as_bookmarked(line, true)
edit.fold_line(1)
edit.fold_line(17)
edit.set_caret_line(7)
edit.set_caret_column(2)
edit.add_caret(15, 3)
await d.frames(2)
edit.set_line_as_first_visible(100)
await d.frames(2)",
    );
    rig.report_of(|| gate.release());
    let state = rig.run(
        "await d.frames(3)
return [edit.get_breakpointed_lines(), edit.get_bookmarked_lines(), edit.get_folded_lines(), edit.get_first_visible_line(),
    [edit.get_caret_line(0), edit.get_caret_column(0), edit.get_caret_line(1), edit.get_caret_column(1)]]",
    );
    assert_eq!(
        state,
        json!([[0, 5, 16], [0, 20], [0, 19], 101, [6, 2, 17, 3]])
    );

    rig.script(BODY);
    rig.ask("#I x /#", code("print(1)\nprint(22)"));
    assert_eq!(
        (rig.caret(), rig.drawn()),
        ((6, 10), "Line 7: Done.".into())
    );
    rig.type_text(" ");
    assert_eq!(rig.drawn(), "");
    rig.finish();
}
