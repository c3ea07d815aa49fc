//! A request fires on a typed closer or the run shortcut, and on nothing else.

use crate::steps::*;

/// A request that had started would show its progress or its report by now.
#[track_caller]
fn assert_nothing_fired(rig: &Rig) {
    assert_lacks(&rig.drawn(), "thinking");
    assert_eq!(rig.reports(), [""; 0]);
    assert_eq!(rig.requests().len(), 0);
}

#[test]
fn an_address_in_the_prompt_does_not_close_it() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.type_text("#I like https://a.test/#intro does");
    assert_has(&rig.drawn(), &["Line 6: end with /#"]);
    assert_nothing_fired(&rig);
    assert_applied(&rig.ask(" /#", code("print(1)")), 1);
    let prompt = rig.last_request().prompt();
    assert!(prompt.ends_with("Request: like https://a.test/#intro does"));
}

#[test]
fn a_marker_that_undo_or_a_command_brings_back_does_not_fire() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.ask("#I x /#", code("print(1)"));
    rig.press("ctrl+z");
    assert_has(&rig.drawn(), &["Line 6: Alt+Enter runs this"]);
    let keys = "ctrl+z ctrl+shift+z ctrl+k ctrl+k up down ctrl+shift+d ctrl+z";
    for key in keys.split(' ') {
        rig.press(key);
    }
    rig.run("edit.set_caret_column(99)\nedit.backspace()\nedit.insert_text_at_caret('#')");
    assert_eq!(rig.text(), body("#I x /#"));
    assert_eq!(rig.drawn(), "Line 6: Alt+Enter runs this");
    assert_eq!(rig.requests().len(), 1);
    assert_eq!(rig.reports().len(), 1);
}

#[test]
fn a_marker_that_is_opened_or_reloaded_waits_for_the_shortcut() {
    let rig = Rig::shared();
    rig.script("extends Node\n#I opened /#\n$0");
    assert_has(&rig.drawn(), &["Line 2: Alt+Enter runs this"]);
    rig.run("edit.text = 'extends Node\\n\\n#I reloaded /#\\n'");
    assert_has(&rig.drawn(), &["Line 3: Alt+Enter runs this"]);
    assert_nothing_fired(&rig);
    rig.set_caret(2, 0);
    assert_applied(&rig.fix(code("var a := 1")), 1);
    assert_eq!(rig.text(), "extends Node\n\nvar a := 1\n");
}

#[test]
fn comments_and_strings_that_look_like_markers_are_ignored() {
    let rig = Rig::shared();
    for (text, keys) in [
        ("$0", "#If x /#\n#Instead /#\n#FIXME /#\n#////\n"),
        ("var s = \"\"\"\n$0\n\"\"\"", "#I x /#"),
        ("var s = '$0'", "#I x /#"),
    ] {
        rig.script(text);
        rig.type_text(keys);
        assert_eq!(rig.drawn(), "", "{keys}");
    }
    assert_nothing_fired(&rig);
}

#[test]
fn a_mistyped_marker_gets_a_hint() {
    let rig = Rig::shared();
    rig.script("$0");
    for (keys, hint) in [
        ("#i clamp /#", "as #I"),
        ("/#", "No #F above"),
        ("#I /#", "Say what you want"),
        ("#I x /7#", "/1# to /4#"),
    ] {
        rig.type_text(keys);
        assert_has(&rig.drawn(), &[hint]);
        rig.run("edit.text = ''");
    }
    assert_nothing_fired(&rig);
}

#[test]
fn a_file_that_is_not_gdscript_is_ignored() {
    let rig = Rig::shared();
    rig.open("res://data.json", "{}");
    rig.type_text("\n#I x /#");
    assert_eq!(rig.drawn(), "");
    assert_nothing_fired(&rig);
    rig.run("edit.text = '{}'\nedit.tag_saved_version()");
    rig.press("ctrl+w");
}

#[test]
fn a_closer_among_many_keys_in_one_frame_fires_once() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.reply(code("print(1)"));
    rig.report_of(|| rig.type_burst("#I burst /#\nprint(2)"));
    assert_eq!(rig.text(), body("print(1)\n\tprint(2)"));
    assert_eq!(rig.requests().len(), 1);
}

/// Types a marker whose last `#` comes from the key with this code.
fn check_last_key_fires(key: &str) {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.type_text("#I 体力 é /");
    rig.reply(code("print(\"体力 é 🎮\")"));
    rig.report_of(|| {
        rig.run(&format!("d.send_key({key}, 35)"));
    });
    assert_eq!(rig.text(), body("print(\"体力 é 🎮\")"));
    assert!(rig.last_request().prompt().ends_with("Request: 体力 é"));
    assert_eq!(rig.requests().len(), 1);
}

#[test]
fn a_closer_typed_with_altgr_on_windows_fires() {
    check_last_key_fires("KEY_3 | KEY_MASK_CTRL | KEY_MASK_ALT");
}

#[test]
fn a_closer_from_an_input_method_fires() {
    check_last_key_fires("KEY_NONE");
}

#[test]
fn a_closer_belongs_to_the_nearest_opener() {
    let rig = Rig::shared();
    rig.script("#F abandoned\nvar a := 1\n#F tidy\nvar b = 2\n$0");
    rig.ask("#/#", code("var b := 2"));
    assert_eq!(rig.text(), "#F abandoned\nvar a := 1\nvar b := 2\n");
}

#[test]
fn a_digit_in_the_closer_sets_the_effort() {
    let rig = Rig::shared();
    rig.script(BODY);
    let closers = [
        ("/1#", "low"),
        ("/2#", "medium"),
        ("/3#", "high"),
        ("/4#", "xhigh"),
    ];
    for (closer, effort) in closers {
        rig.ask(
            &format!("\n#I x {closer}"),
            code(&format!("print('{effort}')")),
        );
        assert_eq!(rig.last_request().effort.unwrap(), effort);
    }
    assert_eq!(rig.requests().len(), 4);
}

#[test]
fn a_pasted_marker_waits() {
    let rig = Rig::shared_window();
    rig.script(BODY);
    rig.run("DisplayServer.clipboard_set('#I pasted /#')");
    rig.press("ctrl+v");
    assert_has(&rig.drawn(), &["runs this"]);
    assert_nothing_fired(&rig);
}

#[test]
fn a_floating_script_editor_fires() {
    let rig = Rig::shared_window();
    rig.script(BODY);
    rig.run(
        "
        d.kept.window = Window.new()
        d.kept.window.size = Vector2i(800, 500)
        d.add_child(d.kept.window)
        d.kept.home = EditorInterface.get_script_editor().get_parent()
        EditorInterface.get_script_editor().reparent(d.kept.window)
        await d.frames(10)
        edit.grab_focus()",
    );
    rig.ask("#I x /#", code("print(1)"));
    assert_eq!(rig.text(), body("print(1)"));
    rig.run(
        "
        EditorInterface.get_script_editor().reparent(d.kept.home)
        d.kept.window.queue_free()",
    );
}
