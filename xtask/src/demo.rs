//! Records `docs/demo.gif` in a real editor, through real Codex, with a scripted model.

use std::fs::File;
use std::time::Duration;

use anyhow::Result;
use godex_testkit::addon::checkout;
use godex_testkit::editor::Editor;
use godex_testkit::rig::{self, Rig};
use godex_testkit::service::{Gate, Response};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame};
use serde_json::json;

const SCRIPT: &str = "extends CharacterBody2D

const SPEED := 260.0


func _physics_process(_delta: float) -> void:
\tvelocity.x = Input.get_axis(\"move_left\", \"move_right\") * SPEED
\t
\tmove_and_slide()
";

pub fn record() -> Result<()> {
    let builder = Editor::builder()
        .copy_of(checkout().join("examples"))
        .window(1100, 620);
    let rig = Rig::start(builder.setting("GodexCLI/keep_warm", true));
    rig.open("res://runner.gd", SCRIPT);
    rig.set_caret(7, 1);
    let area = "EditorInterface.distraction_free_mode = true\nawait d.sleep(1)\n\
                return [edit.global_position.x, edit.global_position.y, edit.size.x, edit.get_line_height() * 12.5].map(roundi)";
    let [x, y, width, height]: [u32; 4] = serde_json::from_value(rig.run(area))?;
    let mut shots = Vec::new();
    let mut shoot = |milliseconds: u64| {
        let path = rig.sandbox().temporary.join(format!("{}.png", shots.len()));
        rig.screenshot(&path);
        shots.push((path, Duration::from_millis(milliseconds)));
    };

    let (thought, written) = (Gate::default(), Gate::default());
    let (first, last) = (
        Response::new()
            .reasoning("**Using the dash action**")
            .gate(&thought),
        written.clone(),
    );
    let fields = json!({
        "code": "if Input.is_action_pressed(\"dash\"):\n\tvelocity.x *= DASH_FACTOR",
        "declarations": ["const DASH_FACTOR := 1.8"],
        "summary": "Runs 1.8 times as fast while dash is held.",
    });
    rig.respond("", move |request| {
        first.message(rig::answer(request, &fields)).gate(&last)
    });
    shoot(600);
    for keys in "#I go faster while dash is held /#".split_inclusive(' ') {
        rig.type_burst(keys);
        shoot(260);
    }
    rig.wait_for_drawn("Using the dash action");
    (0..4).for_each(|_| shoot(250));
    thought.release();
    rig.wait_for_drawn("DASH_FACTOR");
    (0..3).for_each(|_| shoot(250));
    rig.report_of(|| written.release());
    shoot(900);
    rig.run("await d.sleep(2)");
    shoot(2500);

    let mut encoder =
        GifEncoder::new_with_speed(File::create(checkout().join("docs/demo.gif"))?, 10);
    encoder.set_repeat(Repeat::Infinite)?;
    for (path, delay) in shots {
        let picture = image::open(path)?
            .crop_imm(x, y, width, height)
            .into_rgba8();
        encoder.encode_frame(Frame::from_parts(
            picture,
            0,
            0,
            Delay::from_saturating_duration(delay),
        ))?;
    }
    rig.finish();
    Ok(())
}
