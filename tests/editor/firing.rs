//! A request fires on a typed closer or the run shortcut, and on nothing else.

use crate::*;

#[test]
fn only_a_typed_closer_or_the_shortcut_fires() {
    let rig = Rig::start(Editor::builder());
    rig.script(BODY);
    rig.type_text("#I like https://a.test/#intro does");
    assert_has(&rig.drawn(), &["Line 6: end with /#"]);
    assert!(rig.service.requests().is_empty());
    assert_has(&rig.ask(" /#", code("print(1)")), &["applied"]);
    assert!(
        rig.last_request()
            .prompt()
            .ends_with("Request: like https://a.test/#intro does")
    );

    rig.press("ctrl+z");
    assert_has(&rig.drawn(), &["Line 6: Alt+Enter runs this"]);
    for keys in [
        "ctrl+z",
        "ctrl+shift+z",
        "ctrl+k",
        "ctrl+k",
        "up",
        "down",
        "ctrl+shift+d",
        "ctrl+z",
    ] {
        rig.press(keys);
    }
    rig.run("edit.set_caret_column(99)\nedit.backspace()\nedit.insert_text_at_caret('#')");
    assert_eq!(rig.text(), body("#I like https://a.test/#intro does /#"));

    let path = rig.script("extends Node\n#I opened /#\n$0");
    assert_has(&rig.drawn(), &["Line 2: Alt+Enter runs this"]);
    rig.run("edit.text = 'extends Node\\n\\n#I reloaded /#\\n'");
    assert_has(&rig.drawn(), &["Line 3: Alt+Enter runs this"]);

    for (text, keys) in [
        ("$0", "#If x /#\n#Instead /#\n#FIXME /#\n#////\n"),
        ("var s = \"\"\"\n$0\n\"\"\"", "#I x /#"),
        ("var s = '$0'", "#I x /#"),
    ] {
        rig.script(text);
        rig.type_text(keys);
        assert_eq!(rig.drawn(), "", "{keys}");
    }
    for (keys, hint) in [
        ("#i clamp /#", "as #I"),
        ("/#", "No #F above"),
        ("#I /#", "Say what you want"),
        ("#I x /7#", "/1# to /4#"),
    ] {
        rig.script("$0");
        rig.type_text(keys);
        assert_has(&rig.drawn(), &[hint]);
        rig.run("edit.text = ''");
    }
    rig.open("res://data.json", "{}");
    rig.type_text("\n#I x /#");
    assert_eq!(rig.drawn(), "");
    rig.run("edit.text = '{}'");
    assert_eq!((rig.service.requests().len(), rig.reports().len()), (1, 1));

    rig.open_existing(&path);
    rig.set_caret(2, 0);
    rig.reply(code("var a := 1"));
    rig.report_of(|| rig.press("alt+enter"));
    assert_eq!(rig.text(), "extends Node\n\nvar a := 1\n");
    rig.finish();
}

#[test]
fn every_way_of_typing_a_closer_fires_once() {
    let rig = Rig::start(Editor::builder());
    rig.script(BODY);
    rig.reply(code("print(1)"));
    rig.report_of(|| rig.type_burst("#I burst /#\nprint(2)"));
    assert_eq!(rig.text(), body("print(1)\n\tprint(2)"));

    // AltGr on Windows, and an input method's committed text.
    for modifiers in ["KEY_3 | KEY_MASK_CTRL | KEY_MASK_ALT", "KEY_NONE"] {
        rig.script(BODY);
        rig.type_text("#I 体力 é /");
        rig.reply(code("print(\"体力 é 🎮\")"));
        rig.report_of(|| drop(rig.run(&format!("d.send_key({modifiers}, 35)"))));
        assert_eq!(rig.text(), body("print(\"体力 é 🎮\")"));
        assert!(rig.last_request().prompt().ends_with("Request: 体力 é"));
    }

    rig.script("#F abandoned\nvar a := 1\n#F tidy\nvar b = 2\n$0");
    rig.ask("#/#", code("var b := 2"));
    assert_eq!(rig.text(), "#F abandoned\nvar a := 1\nvar b := 2\n");

    for (closer, effort) in [
        ("/#", "low"),
        ("/1#", "low"),
        ("/2#", "medium"),
        ("/3#", "high"),
        ("/4#", "xhigh"),
    ] {
        rig.script(BODY);
        rig.ask(&format!("#I x {closer}"), code("pass"));
        assert_eq!(rig.last_request().effort.unwrap(), effort);
    }
    assert_eq!(rig.service.requests().len(), 9);
    rig.finish();
}

#[test]
fn a_pasted_marker_waits_and_a_floating_editor_fires() {
    let rig = Rig::start(Editor::builder().window(1200, 700));
    rig.script(BODY);
    rig.run("DisplayServer.clipboard_set('#I pasted /#')");
    rig.press("ctrl+v");
    assert_has(&rig.drawn(), &["runs this"]);
    assert!(rig.service.requests().is_empty());

    rig.run(
        "var window = Window.new()
window.size = Vector2i(800, 500)
d.add_child(window)
d.kept.home = EditorInterface.get_script_editor().get_parent()
EditorInterface.get_script_editor().reparent(window)",
    );
    rig.frames(10);
    rig.run("edit.grab_focus()");
    rig.press("backspace");
    rig.ask("#", code("print(1)"));
    assert_eq!(rig.text(), body("print(1)"));
    rig.run("EditorInterface.get_script_editor().reparent(d.kept.home)");
    rig.finish();
}

#[test]
fn limits_hold_from_both_sides() {
    let rig = Rig::start(Editor::builder());
    rig.script(&body(&format!("#I {} /$0", "é".repeat(8001))));
    rig.type_text("#");
    assert_has(&rig.drawn(), &["the limit is 8,000"]);
    rig.script(&body(&format!("#I {} /$0", "é".repeat(8000))));
    assert_has(&rig.ask("#", code("pass")), &["applied"]);

    let members = |count: usize| {
        (0..count)
            .map(|index| format!("var v{index} := {index}\n"))
            .collect::<String>()
    };
    rig.script(&format!("#F\n{}$0", members(3001)));
    assert_has(
        &rig.report_of(|| rig.type_text("#/#")),
        &["the limit is 3,000"],
    );
    rig.script(&format!("#F\n{}$0", members(3000)));
    rig.ask(
        "/#",
        json!({ "edits": [{ "find": "v1500 := 1500", "replace": "v1500 := 0" }] }),
    );
    assert_eq!(
        rig.text(),
        members(3000).replace("v1500 := 1500", "v1500 := 0")
    );

    let functions: String = (0..25_000)
        .map(|index| format!("func f{index}() -> int:\n\treturn {index}\n\n\n"))
        .collect();
    rig.script(&format!("{functions}func last() -> void:\n\tpass\n\t$0\n"));
    let report = rig.ask("#I x /#", code("print(f7())"));
    assert!(
        report.starts_with("applied") && !report.contains("Not checked"),
        "{report}"
    );
    assert!(rig.text() == format!("{functions}func last() -> void:\n\tpass\n\tprint(f7())\n"));
    assert_eq!(rig.service.requests().len(), 3);
    // Godot takes minutes over its own outline of so many functions.
    rig.run("edit.text = ''");
    rig.finish();
}
