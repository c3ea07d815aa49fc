//! Pictures of all that a user sees, written to `target/tmp/screenshots/` for a person to look at.

use std::path::Path;

use godex_testkit::editor::Builder;
use godex_testkit::rig::answer;

use crate::panel_steps::{click, open_menu_at, panel_text};
use crate::steps::*;

const PLAYER: &str = "extends CharacterBody2D

var health := 100


func heal(amount: int) -> void:
\thealth += amount
\t$0


func hurt(amount):
\thealth -= amount
\tif health < 0: queue_free()
";

const BROKEN_HURT: &str = "func hurt(amount: int) -> void:
\thealth -= amount
\tif health <= 0:
\t\tqueue_fre()";

const RESPAWN: &str = "extends CharacterBody2D

var health := 100


func respawn() -> void:$0
\thealth = 100
\tposition = Vector2.ZERO
\tvelocity = Vector2.ZERO
\trotation = 0.0
\tprint(\"respawned\")
\tshow()
";

const EXPLANATION: &str = "**Yes.** `Node.queue_free()` waits until the end of the frame, so:

- signals still arrive
- a `Timer` keeps running

```gdscript
if is_instance_valid(enemy):
\tenemy.hurt(10)
```";

/// With Advanced Settings on. Returns the name of the section that a search for Godex finds.
const OPEN_SETTINGS: &str = "
    var root = d.get_tree().root
    var dialog = root.find_children('*', 'EditorSettingsDialog', true, false)[0]
    for menu in root.find_children('*', 'PopupMenu', true, false):
        for index in menu.item_count:
            if menu.get_item_text(index) == 'Editor Settings...' and not dialog.visible:
                menu.id_pressed.emit(menu.get_item_id(index))
    await d.frames(3)
    for button in dialog.find_children('*', 'CheckButton', true, false):
        if button.text == 'Advanced Settings':
            button.button_pressed = true
    await d.type_text('godex', true)
    await d.sleep(0.5)
    var inspector = dialog.find_children('*', 'SectionedInspector', true, false)[0]
    var tree = inspector.find_children('*', 'Tree', true, false)[0]
    var section = tree.get_root().get_first_child()
    section.select(0)
    await d.sleep(0.5)
    return section.get_text(0)";

#[test]
fn dark() {
    let tour = Tour::start("dark", Editor::builder().window(1400, 850));
    tour.show_requests();
    tour.show_outcomes();
    tour.show_dialogs();
}

#[test]
fn light_and_narrow() {
    let tour = Tour::start(
        "light-narrow",
        Editor::builder().window(1024, 800).theme("Light"),
    );
    tour.show_requests();
    tour.show_outcomes();
    tour.show_dialogs();
}

/// This one is slow to draw, and the outcomes have no control that the requests lack.
#[test]
fn double_scale() {
    let tour = Tour::start(
        "double",
        Editor::builder().window(2560, 1600).display_scale(2.0),
    );
    tour.show_requests();
    tour.show_dialogs();
}

struct Tour {
    rig: Rig,
    /// The start of each picture's file name.
    name: &'static str,
}

impl Tour {
    fn start(name: &'static str, builder: Builder) -> Self {
        let rig = Rig::start(builder.setting("GodexCLI/keep_warm", true));
        rig.stop_rendering();
        Self { rig, name }
    }

    /// Takes a picture once the script or the panel shows `said`.
    #[track_caller]
    fn shoot(&self, step: &str, said: &str) {
        let rig = &self.rig;
        rig.wait_until(|_| rig.drawn().contains(said) || panel_text(rig).contains(said));
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        rig.screenshot(folder.join(format!("{}-{step}.png", self.name)));
    }

    fn show_requests(&self) {
        self.rig.script(PLAYER);
        self.show_progress();
        self.show_failure();
        self.show_error();
        self.show_explanation();
        click(&self.rig, "Check the set-up");
        self.shoot("08-setup", "Language server");
    }

    fn show_progress(&self) {
        let rig = &self.rig;
        rig.type_burst("#I cap it");
        self.shoot("01-typing", "end with");

        let thought = Gate::default();
        let written = Gate::default();
        let thinking = Response::new()
            .reasoning("**Checking the health range**")
            .gate(&thought);
        let end = written.clone();
        let fields = json!({
            "code": "health = mini(health, MAX_HEALTH)\nhealed.emit(health)",
            "declarations": ["const MAX_HEALTH := 100", "signal healed(health: int)"],
            "summary": "Caps health and emits healed.",
        });
        rig.respond("", move |request| {
            thinking.message(answer(request, &fields)).gate(&end)
        });
        rig.type_burst(" at the maximum, and tell the HUD about it through a new signal /#");
        self.shoot("02-running", "Checking the health range");
        thought.release();
        self.shoot("03-preview", "healed.emit");
        assert_applied(&rig.release(&written), 1);
        self.shoot("04-result", "Caps health");
    }

    fn show_failure(&self) {
        let rig = &self.rig;
        let error = json!({ "type": "usage_limit_reached", "plan_type": "plus" });
        rig.respond("", |_| Response::error(429, error));
        rig.report_of(|| rig.type_burst("\n#I flash green /#"));
        self.shoot("05-failure", "usage limit");
        rig.press("ctrl+shift+k");
    }

    fn show_error(&self) {
        let rig = &self.rig;
        let broken = code(BROKEN_HURT);
        rig.reply(broken.clone());
        rig.run("edit.set_caret_line(edit.get_line_count() - 2)");
        rig.fix(broken);
        self.shoot("06-error", "Does not compile");
        rig.press("escape");
    }

    fn show_explanation(&self) {
        let rig = &self.rig;
        rig.reply(json!({ "answer": EXPLANATION, "summary": "It is freed after this frame." }));
        rig.run("edit.set_caret_column(99)");
        rig.report_of(|| rig.type_burst("\n#A is it safe? /#"));
        self.shoot("07-answer", "keeps running");
    }

    /// The ways in which an answer that compiles can end.
    fn show_outcomes(&self) {
        let rig = &self.rig;
        rig.script(RESPAWN);
        let mut same = edit("show()", "show()");
        same["summary"] = "It is right as it is.".into();
        rig.fix(same);
        self.shoot("09-unchanged", "Nothing was changed");

        let elided = code("func respawn() -> void:\n\thealth = 50\n\t# The rest is the same.");
        rig.reply(elided.clone());
        rig.fix(elided);
        self.shoot("10-mistake", "May be a mistake");

        let gate = rig.begin_fix(edit("health = 100", "health = 50"));
        rig.type_over("health = 100", "health = 75");
        rig.release(&gate);
        self.shoot("11-conflict", "You edited this");

        let mut removal = edit("\tprint(\"respawned\")\n", "");
        removal["summary"] = "Drops the debug output.".into();
        rig.fix(removal);
        self.shoot("12-removed", "Removed");
    }

    fn show_dialogs(self) {
        let rig = &self.rig;
        rig.run("edit.grab_focus()\nedit.set_caret_line(0)\nawait d.frames(3)");
        assert_has(&open_menu_at(rig, 0), &["Godex: Fix"]);
        self.shoot("13-menu", "");
        rig.press("escape");
        rig.press("ctrl+shift+p");
        rig.frames(5);
        rig.type_burst("Godex");
        self.shoot("14-palette", "");
        rig.press("escape");
        assert_has(rig.run(OPEN_SETTINGS).as_str().unwrap(), &["Godex"]);
        self.shoot("15-settings", "");
        self.rig.finish();
    }
}
