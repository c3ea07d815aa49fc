//! Pictures of all that a user sees, written to `target/tmp/screenshots/` for a person to look at.

use std::path::Path;

use crate::flow::{click, panel_text};
use crate::*;

const PLAYER: &str = "extends CharacterBody2D

var health := 100


func heal(amount: int) -> void:
\thealth += amount
\t$0


func hurt(amount):
\thealth -= amount
\tif health < 0: queue_free()
";

/// With Advanced Settings on. Returns the name of the section that a search for Godex finds.
const OPEN_SETTINGS: &str = "var dialog = d.get_tree().root.find_children('*', 'EditorSettingsDialog', true, false)[0]
for menu in d.get_tree().root.find_children('*', 'PopupMenu', true, false):
    for index in menu.item_count:
        if menu.get_item_text(index) == 'Editor Settings...' and not dialog.visible:
            menu.id_pressed.emit(menu.get_item_id(index))
await d.frames(3)
for button in dialog.find_children('*', 'CheckButton', true, false):
    if button.text == 'Advanced Settings': button.button_pressed = true
await d.type_text('godex', true)
await d.sleep(0.5)
var tree = dialog.find_children('*', 'SectionedInspector', true, false)[0].find_children('*', 'Tree', true, false)[0]
var section = tree.get_root().get_first_child()
section.select(0)
await d.sleep(0.5)
return section.get_text(0)";

#[test]
fn dark() {
    tour("dark", Editor::builder().window(1400, 850));
}

#[test]
fn light_and_narrow() {
    tour(
        "light-narrow",
        Editor::builder().window(1024, 800).theme("Light"),
    );
}

#[test]
fn double_scale() {
    tour(
        "double",
        Editor::builder().window(2560, 1600).display_scale(2.0),
    );
}

fn tour(name: &str, builder: godex_testkit::editor::Builder) {
    let rig = Rig::start(builder.setting("GodexCLI/keep_warm", true));
    let shoot = |step: &str, said: &str| {
        rig.wait_until(|_| (rig.drawn() + &panel_text(&rig)).contains(said));
        rig.screenshot(
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("screenshots/{name}-{step}.png")),
        );
    };
    rig.script(PLAYER);
    rig.type_burst("#I cap it");
    shoot("1-typing", "end with");

    let (thought, written) = (Gate::default(), Gate::default());
    let (first, last) = (
        Response::new()
            .reasoning("**Checking the health range**")
            .gate(&thought),
        written.clone(),
    );
    let fields = json!({
        "code": "health = mini(health, MAX_HEALTH)\nhealed.emit(health)",
        "declarations": ["const MAX_HEALTH := 100", "signal healed(health: int)"],
        "summary": "Caps health and emits healed.",
    });
    rig.respond("", move |request| {
        first
            .message(godex_testkit::rig::answer(request, &fields))
            .gate(&last)
    });
    rig.type_burst(" at the maximum, and tell the HUD about it through a new signal /#");
    shoot("2-running", "Checking the health range");
    thought.release();
    shoot("3-preview", "healed.emit");
    rig.report_of(|| written.release());
    shoot("4-result", "");

    rig.respond("", |_| {
        Response::error(
            429,
            json!({ "type": "usage_limit_reached", "plan_type": "plus" }),
        )
    });
    rig.report_of(|| rig.type_burst("\n#I flash green /#"));
    shoot("5-failure", "usage limit");
    rig.press("ctrl+shift+k");

    let broken = code(
        "func hurt(amount: int) -> void:\n\thealth -= amount\n\tif health <= 0:\n\t\tqueue_fre()",
    );
    (0..2).for_each(|_| rig.reply(broken.clone()));
    rig.run("edit.set_caret_line(edit.get_line_count() - 2)");
    rig.report_of(|| rig.press("alt+enter"));
    shoot("6-held", "Accept");
    rig.press("escape");

    let answer = "**Yes.** `Node.queue_free()` waits until the end of the frame, so:\n\n- signals still arrive\n- a `Timer` keeps running\n\n\
                  ```gdscript\nif is_instance_valid(enemy):\n\tenemy.hurt(10)\n```";
    rig.reply(json!({ "answer": answer, "summary": "It is freed after this frame." }));
    rig.run("edit.set_caret_column(99)");
    rig.report_of(|| rig.type_burst("\n#A is it safe? /#"));
    shoot("7-answer", "keeps running");
    click(&rig, "Check the set-up");
    shoot("8-setup", "Language server");

    rig.run("edit.grab_focus()\nedit.set_caret_line(0)\nawait d.frames(3)");
    let (x, y) = rig.point_at(0, 3);
    rig.right_click(x, y);
    shoot("9-menu", "");
    rig.press("escape");
    rig.press("ctrl+shift+p");
    rig.frames(5);
    rig.type_burst("Godex");
    shoot("10-palette", "");
    rig.press("escape");
    assert_has(rig.run(OPEN_SETTINGS).as_str().unwrap(), &["Godex"]);
    shoot("11-settings", "");
    rig.finish();
}
