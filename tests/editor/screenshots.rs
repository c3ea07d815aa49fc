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

#[test]
fn dark() {
    tour("dark", Editor::builder().window(1400, 850));
}

#[test]
fn light_and_narrow() {
    tour("light-narrow", Editor::builder().window(1024, 800).theme("Light"));
}

#[test]
fn double_scale() {
    tour("double", Editor::builder().window(2560, 1600).display_scale(2.0));
}

fn tour(name: &str, builder: godex_testkit::editor::Builder) {
    let rig = Rig::start(builder.setting("GodexCLI/keep_warm", true));
    let shoot = |step: &str, said: &str| {
        rig.wait_until(|_| (rig.drawn() + &panel_text(&rig)).contains(said));
        rig.screenshot(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("screenshots/{name}-{step}.png")));
    };
    rig.script(PLAYER);
    rig.type_burst("#I cap it");
    shoot("1-typing", "end with");

    let (thought, written) = (Gate::default(), Gate::default());
    let (first, last) = (Response::new().reasoning("**Checking the health range**").gate(&thought), written.clone());
    let fields = json!({
        "code": "health = mini(health, MAX_HEALTH)\nhealed.emit(health)",
        "declarations": ["const MAX_HEALTH := 100", "signal healed(health: int)"],
        "summary": "Caps health and emits healed.",
    });
    rig.respond("", move |request| first.message(godex_testkit::rig::answer(request, &fields)).gate(&last));
    rig.type_burst(" at the maximum, and tell the HUD about it through a new signal /#");
    shoot("2-running", "Checking the health range");
    thought.release();
    shoot("3-preview", "healed.emit");
    rig.report_of(|| written.release());
    shoot("4-result", "");

    rig.respond("", |_| Response::error(429, json!({ "type": "usage_limit_reached", "plan_type": "plus" })));
    rig.report_of(|| rig.type_burst("\n#I flash green /#"));
    shoot("5-failure", "usage limit");
    rig.press("ctrl+shift+k");

    let broken = code("func hurt(amount: int) -> void:\n\thealth -= amount\n\tif health <= 0:\n\t\tqueue_fre()");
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
    rig.finish();
}
