//! Refining, asking, reviewing, and working without markers.

use crate::*;

on_both_transports!(results_are_refined_and_generated_again);

const DOCK: &str = "var dock = EditorInterface.get_base_control().find_child('Godex', true, false)";

/// Every text that the panel shows, or nothing while it is closed.
pub fn panel_text(rig: &Rig) -> String {
    let body = "await d.frames(3)
var texts = []
for node in dock.find_children('*', 'Control', true, false):
    if not node.is_visible_in_tree(): continue
    if node is RichTextLabel: texts.append(node.get_parsed_text())
    elif node is Tree:
        for item in node.get_root().get_children(): texts.append(' | '.join([0, 1, 3].map(item.get_text)))
    elif 'text' in node: texts.append(node.text)
return '\\n'.join(texts)";
    rig.run(&format!("{DOCK}\n{body}")).as_str().unwrap().into()
}

/// Clicks the panel's button whose text or tooltip starts with `name`.
pub fn click(rig: &Rig, name: &str) {
    let body = "await d.frames(3)
for button in dock.find_children('*', 'BaseButton', true, false):
    if button.is_visible_in_tree() and (button.text == args or button.tooltip_text.begins_with(args)):
        await d.click(button.get_global_rect().get_center(), MOUSE_BUTTON_LEFT)
        await d.frames(3)
        return true";
    assert_eq!(
        rig.run_with(&format!("{DOCK}\n{body}"), name),
        true,
        "no button {name}"
    );
}

/// Picks from the menu that is open, with the arrow keys and Enter.
pub fn pick(rig: &Rig, title: &str) {
    let body = "await d.frames(3)
for menu in d.get_tree().root.find_children('*', 'PopupMenu', true, false):
    for index in menu.item_count if menu.visible else 0:
        if menu.get_item_text(index) == args:
            for step in menu.item_count:
                if menu.get_focused_item() != index: await d.press('down')
            return await d.press('enter')";
    assert_eq!(rig.run_with(body, title), true, "no menu item {title}");
}

fn results_are_refined_and_generated_again(rig: Rig) {
    rig.script(BODY);
    assert_has(
        &rig.report_of(|| rig.type_text("#R more /#")),
        &["no Godex result"],
    );
    assert_has(&rig.drawn(), &["no Godex result"]);

    rig.script(BODY);
    rig.ask("#I unrelated /#", code("print(7)"));
    let declaring = |code: &str, member: &str| json!({ "code": code, "declarations": [member] });
    rig.ask(
        "\n\n#I first wish /#",
        declaring("print(speed)", "var speed := 1"),
    );
    rig.type_text(" # mine");
    rig.ask(
        "\n#R second wish /#",
        declaring("print(speed, twice) # mine", "var twice := 2"),
    );
    let history = rig.last_request().history();
    assert_has(
        &history,
        &[
            "first wish",
            "<block>\n\tprint(speed) # mine\n</block>",
            "second wish",
        ],
    );
    assert!(!history.contains("Request: unrelated"));
    let with = |members: &str, code: &str| {
        body(&format!("print(7)\n\t\n\t{code}")).replace("Node\n", &format!("Node\n\n{members}\n"))
    };
    let second = with(
        "var speed := 1\nvar twice := 2",
        "print(speed, twice) # mine",
    );
    assert_eq!(rig.text(), second);

    rig.ask(
        "\n#R /#",
        declaring("print(speed * 3) # mine", "var speed := 3"),
    );
    let history = rig.last_request().history();
    assert_has(
        &history,
        &[
            "first wish",
            "<block>\n\tprint(speed) # mine\n</block>",
            "Request: second wish",
        ],
    );
    assert!(
        history.matches("second wish").count() == 1 && !history.contains("speed, twice"),
        "{history}"
    );
    assert_eq!(
        rig.text(),
        with("var speed := 3", "print(speed * 3) # mine")
    );
    rig.press("ctrl+z");
    assert_eq!(rig.text(), format!("{second}\t#R /#\n"));

    rig.script(BODY);
    rig.ask("#I once /#", code("print(1)\nprint(2)"));
    rig.ask("\n#R /#", code("print(3)"));
    assert!(
        rig.last_request().prompt().contains("<insert/>")
            && !rig.last_request().history().contains("print(2)")
    );
    assert_eq!(rig.text(), body("print(3)"));
    rig.finish();
}

#[test]
fn a_warm_thread_streams_and_hears_only_news() {
    let rig = Rig::start(Editor::builder().setting("GodexCLI/keep_warm", true));
    rig.script(BODY);
    let long: String = (1..10).map(|index| format!("print({index})\n")).collect();
    let (gate, fields) = (Gate::default(), code(&long));
    let end = gate.clone();
    rig.respond("", move |request| {
        Response::answer(godex_testkit::rig::answer(request, &fields))
            .pace(100.0)
            .gate(&end)
    });
    rig.type_text("#I x /#");
    rig.wait_for_drawn("print(9)");
    assert_eq!(rig.text(), body("#I x /#"));
    rig.report_of(|| gate.release());
    let first = rig.last_request();
    rig.ask("\n#R shorter /#", code("pass"));
    assert!(
        rig.last_request().size < first.size / 3,
        "{} after {}",
        rig.last_request().size,
        first.size
    );
    rig.finish();
}

#[test]
fn answers_wait_in_the_panel() {
    let rig = Rig::start(Editor::builder().window(1400, 900));
    let clipboard = || rig.run("return DisplayServer.clipboard_get()");
    rig.script("#F\nvar a = 1\nvar b = 2$0\n");
    assert_eq!(panel_text(&rig), "");
    let gate = rig.hold("\n#/#", code("var a := 1\nvar b := 2"));
    rig.set_caret(2, 9);
    rig.type_text("0");
    assert_has(&rig.report_of(|| gate.release()), &["edited the block"]);
    rig.type_text("0");
    assert_eq!(rig.text(), "#F\nvar a = 1\nvar b = 200\n#/#\n");
    assert_has(&panel_text(&rig), &["var b = 20\n", "var b := 2"]);
    click(&rig, "Accept");
    assert_has(&panel_text(&rig), &["var b = 200\n"]);
    click(&rig, "Copy");
    assert_eq!(
        (clipboard(), rig.text()),
        (
            "var a := 1\nvar b := 2".into(),
            "#F\nvar a = 1\nvar b = 200\n#/#\n".into()
        )
    );
    click(&rig, "Accept");
    assert_eq!(rig.text(), "var a := 1\nvar b := 2\n");
    click(&rig, "Go to its place");
    rig.press("ctrl+z");
    assert_eq!(rig.text(), "#F\nvar a = 1\nvar b = 200\n#/#\n");

    click(&rig, "Review");
    rig.script(BODY);
    assert_has(&rig.ask("#I x /#", code("print(1)")), &["ready for review"]);
    ["alt+shift+g", "tab", "space"]
        .into_iter()
        .for_each(|keys| rig.press(keys));
    assert_has(&panel_text(&rig), &["Rejected", "print(1)"]);
    rig.reply(code("print(2)"));
    rig.report_of(|| click(&rig, "Ask again"));
    assert_eq!(rig.text(), body("#I x /#"));
    rig.run("edit.grab_focus()");
    ["alt+shift+g", "enter"]
        .into_iter()
        .for_each(|keys| rig.press(keys));
    assert_eq!(rig.text(), body("print(2)"));
    click(&rig, "See exactly");
    assert_has(
        &panel_text(&rig),
        &["You are Godex", &rig.last_request().prompt()],
    );

    rig.script(BODY);
    rig.ask("#A why? /#", json!({ "answer": "`Timer.start()` [img]res://x[/img]\n\n```gdscript\ntimer.start()\n```" }));
    assert_eq!(rig.text(), BODY.replace("\t$0\n", ""));
    assert_has(
        &panel_text(&rig),
        &[
            "#A why?",
            "[img]res://x[/img]",
            "timer.start()",
            "4 requests",
        ],
    );
    rig.press("ctrl+z");
    assert_eq!(rig.text(), body("#A why? /#"));
    click(&rig, "Copy this code");
    assert_eq!(clipboard(), "timer.start()");
    rig.run(&format!(
        "{DOCK}
for label in dock.find_children('*', 'RichTextLabel', true, false):
    if label.get_parsed_text().begins_with('Timer'): await d.click(label.global_position + Vector2(20, 10), MOUSE_BUTTON_LEFT)"
    ));
    rig.wait_until(|editor| editor.run("return edit == null") == true);

    rig.script(BODY);
    rig.run(&format!(
        "{DOCK}\ndock.find_child('fast_model', true, false).grab_focus()"
    ));
    rig.press("space");
    pick(&rig, "gpt-5.5");
    rig.run("edit.grab_focus()");
    let _gate = rig.hold("#I x /#", code("pass"));
    assert_eq!(rig.last_request().model, "gpt-5.5");
    assert_has(&rig.report_of(|| click(&rig, "Cancel")), &["cancelled"]);
    click(&rig, "Check the set-up");
    rig.wait_until(|_| panel_text(&rig).contains("Language server: On port"));
    assert_has(
        &panel_text(&rig),
        &["Codex: 0.", "Sign-in: ChatGPT", "Provider: OpenAI"],
    );
    rig.finish();
}

#[test]
fn the_set_up_shows_itself_when_something_is_wrong() {
    let rig = Rig::start(Editor::builder());
    std::fs::remove_file(rig.service.home().join("auth.json")).unwrap();
    rig.script(BODY);
    assert_has(
        &rig.report_of(|| rig.type_text("#I x /#")),
        &["codex login"],
    );
    rig.set("fast_mode", false);
    rig.wait_until(|_| panel_text(&rig).contains("Sign-in: Codex is not signed in"));
    rig.set("codex_executable", "no-such-codex");
    rig.wait_until(|_| panel_text(&rig).contains("no-such-codex"));
    assert!(rig.service.requests().is_empty());
    rig.finish();
}

#[test]
fn actions_need_no_marker() {
    let rig = Rig::start(Editor::builder().window(1400, 900));
    let text = "func a():\n\tprint(1)\n\tprint(2)\n\n\nfunc b():\n\tpass\n";
    rig.script(text);
    rig.select((1, 3), (2, 0));
    rig.reply(code("print(3)"));
    rig.report_of(|| rig.press("alt+enter"));
    assert_eq!(rig.text(), text.replace('1', "3"));
    rig.press("ctrl+z");
    assert_eq!(rig.text(), text);

    rig.set_caret(6, 1);
    rig.reply(json!({ "answer": "It passes." }));
    rig.report_of(|| rig.press("alt+shift+enter"));
    assert_has(
        &rig.last_request().prompt(),
        &["<block>\nfunc b():\n\tpass\n</block>"],
    );
    assert!(panel_text(&rig).contains("It passes.") && rig.text() == text);

    rig.reply(code("func b() -> void:\n\tpass"));
    rig.press("ctrl+shift+p");
    rig.frames(5);
    rig.type_text("Godex: Run Marker");
    rig.report_of(|| rig.press("enter"));
    assert_eq!(rig.text(), text.replace("b()", "b() -> void"));

    rig.script("func a():\n\tprint(1)$0\n");
    rig.type_text("\nprnt(2)");
    rig.wait_until(|editor| editor.run("return edit.get_line_background_color(2).a > 0") == true);
    let menu_at = |line| {
        let (x, y) = rig.point_at(line, 3);
        rig.right_click(x, y);
        let titles = "await d.frames(3)
for menu in d.get_tree().root.find_children('*', 'PopupMenu', true, false):
    if menu.visible: return ' | '.join(range(menu.item_count).map(menu.get_item_text))";
        rig.run(titles).as_str().unwrap().to_owned()
    };
    let titles = menu_at(1);
    assert!(
        titles.contains("Godex: Fix | Godex: Explain") && !titles.contains("This Error"),
        "{titles}"
    );
    rig.press("escape");
    menu_at(2);
    rig.reply(json!({ "edits": [{ "find": "prnt", "replace": "print" }] }));
    rig.report_of(|| pick(&rig, "Godex: Fix This Error"));
    assert_has(
        &rig.last_request().prompt(),
        &["Error at `prnt(2)`", "Fix the error at `prnt(2)`"],
    );
    assert_eq!(rig.text(), "func a():\n\tprint(1)\n\tprint(2)\n");
    rig.finish();
}
