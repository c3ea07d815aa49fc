//! What the user may do while a request runs.

use crate::*;

on_both_transports!(
    the_user_keeps_working,
    requests_are_cancelled,
    four_run_at_once_and_a_fifth_waits
);

fn the_user_keeps_working(rig: Rig) {
    let twin = "\tprint(1)\n\tprint(2)\n";
    rig.script(&format!(
        "# gone\nfunc a():\n{twin}func b():\n\t#F\n{twin}\t$0\n"
    ));
    let gate = rig.hold("/#", code("print(3)"));
    rig.type_text("\nprint(4");
    rig.run("edit.remove_line_at(0)\nedit.insert_line_at(0, 'extends Node')\nedit.insert_line_at(1, '')");
    rig.report_of(|| gate.release());
    rig.type_text("5");
    assert_eq!(
        rig.text(),
        format!("extends Node\n\nfunc a():\n{twin}func b():\n\tprint(3)\n\tprint(45)\n")
    );

    rig.script(BODY);
    let gate = rig.hold("#I moved /#", code("print(1)"));
    rig.press("alt+up");
    rig.report_of(|| gate.release());
    assert_eq!(
        rig.text(),
        "extends Node\n\n\nfunc a() -> void:\n\tprint(1)\n\tprint(0)\n"
    );

    let path = rig.script("func a():\n    #F\n    if true:\n        pass\n    $0\n");
    let gate = rig.hold("#/#", code("if false:\n  pass"));
    rig.run("edit.indent_use_spaces = false");
    rig.press("ctrl+alt+s");
    assert_eq!(
        std::fs::read_to_string(rig.file(&path)).unwrap(),
        "func a():\n\t#F\n\tif true:\n\t\tpass\n\t#/#\n"
    );
    rig.report_of(|| gate.release());
    assert_eq!(rig.text(), "func a():\n\tif false:\n\t\tpass\n");

    for leave in [
        "await d.open('res://other.gd')",
        "EditorInterface.get_script_editor().goto_help('class_name:Node')",
        "EditorInterface.set_main_screen_editor('2D')",
    ] {
        rig.open("res://other.gd", "extends Node\n");
        let path = rig.script(BODY);
        let gate = rig.hold("#I x /#", code("print(1)"));
        let focus = "await d.frames(5)\nreturn str(d.get_viewport().gui_get_focus_owner())";
        let before = rig.run(&format!("{leave}\n{focus}"));
        rig.report_of(|| gate.release());
        assert_eq!(
            (rig.text_of(&path), rig.run(focus)),
            (body("print(1)"), before)
        );
    }
    rig.finish();
}

fn requests_are_cancelled(rig: Rig) {
    rig.script(BODY);
    let _gates =
        ["#I first /#", "\n#I second /#", "\n#I third /#"].map(|keys| rig.hold(keys, code("pass")));
    let marked = rig.text();
    for first_use in [
        "edit.select_all()",
        "edit.set_code_hint('a()')",
        "edit.add_caret(0, 0)",
    ] {
        rig.run(first_use);
        rig.press("escape");
    }
    assert!(rig.reports().is_empty());
    for (caret, running) in [(5, vec![7, 8]), (0, vec![7]), (0, vec![])] {
        rig.set_caret(caret, 0);
        assert_has(&rig.report_of(|| rig.press("escape")), &["cancelled"]);
        let drawn = rig.drawn();
        let busy = drawn
            .lines()
            .filter(|line| line.contains("thinking"))
            .map(|line| line[5..6].parse::<u8>().unwrap());
        assert_eq!(busy.collect::<Vec<_>>(), running);
    }
    assert_eq!(rig.text(), marked);

    for keys in ["ctrl+shift+k", "backspace", "ctrl+z"] {
        rig.script(BODY);
        let _gate = rig.hold("#I x /#", code("pass"));
        assert_has(&rig.report_of(|| rig.press(keys)), &["cancelled"]);
    }
    rig.script(BODY);
    let _gate = rig.hold("#I x /#", code("pass"));
    rig.press("ctrl+alt+s");
    assert_has(&rig.report_of(|| rig.press("ctrl+w")), &["cancelled"]);
    rig.assert_no_process();
    rig.wait_until(|_| rig.service.requests().iter().all(Request::has_ended));

    rig.script(BODY);
    let _gate = rig.hold("#I x /#", code("pass"));
    rig.set_addon_enabled(false);
    rig.wait_until(|editor| editor.descendants().is_empty());
    assert_eq!((rig.text(), rig.drawn()), (body("#I x /#"), String::new()));
    rig.set_addon_enabled(true);
    rig.run("edit.grab_focus()");
    rig.press("backspace");
    let _gate = rig.hold("#", code("pass"));
    rig.finish();
}

fn four_run_at_once_and_a_fifth_waits(rig: Rig) {
    let first = rig.script(BODY);
    let mut gates = vec![
        rig.hold("#I a /#", code("print(1)")),
        rig.hold("\n#I b /#", code("print(2)")),
    ];
    rig.script(BODY);
    gates.extend([
        rig.hold("#I c /#", code("print(3)")),
        rig.hold("\n#I d /#", code("print(4)")),
    ]);
    rig.reply(code("print(5)"));
    rig.type_text("\n#I e /#");
    rig.wait_for_drawn("waiting");
    rig.press("alt+enter");
    assert_eq!(rig.service.requests().len(), 4);
    gates.iter().rev().for_each(Gate::release);
    rig.wait_until(|_| rig.reports().len() == 5);
    assert_eq!(
        (rig.text_of(&first), rig.text()),
        (
            body("print(1)\n\tprint(2)"),
            body("print(3)\n\tprint(4)\n\tprint(5)")
        )
    );
    rig.finish();
}

#[test]
fn codex_ends_with_an_editor_that_is_killed() {
    for keep_warm in [false, true] {
        let rig = Rig::start(Editor::builder().setting("GodexCLI/keep_warm", keep_warm));
        rig.script(BODY);
        let _gate = rig.hold("#I x /#", code("pass"));
        assert!(!rig.descendants().is_empty());
        rig.kill();
        let patience = std::time::Duration::from_secs(20);
        assert!(
            godex_testkit::editor::eventually(patience, || rig.descendants().is_empty()),
            "{:?}",
            rig.descendants()
        );
    }
}

#[test]
fn random_disturbances_lose_nothing() {
    let tally = godex_testkit::soak::run(46, 30);
    assert!(
        tally.faults() == 0 && tally.landed > 15,
        "{tally:?}\n{}",
        tally.wrong_texts.join("\n")
    );
}
