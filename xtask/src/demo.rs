//! Records `docs/demo.gif` in a real editor, through real Codex, with a scripted model.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use godex_testkit::editor::Editor;
use godex_testkit::rig::{self, Rig};
use godex_testkit::service::{Gate, Response};
use godex_testkit::workspace::{checkout, example_game};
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
const MARKER: &str = "#I go faster while dash is held /#";
/// From 1, for the best colours, to 30, for the fastest encoding.
const ENCODING_SPEED: i32 = 10;

pub fn record() -> Result<()> {
    let builder = Editor::builder()
        .copy_of(example_game())
        .window(1100, 620)
        .setting("GodexCLI/keep_warm", true);
    let rig = Rig::start(builder);
    rig.open("res://runner.gd", SCRIPT);
    rig.set_caret(7, 1);
    let mut recording = Recording::start(&rig);

    let after_reasoning = Gate::default();
    let after_answer = Gate::default();
    queue_answer(&rig, &after_reasoning, after_answer.clone());

    recording.shoot(600);
    for word in MARKER.split_inclusive(' ') {
        rig.type_burst(word);
        recording.shoot(260);
    }
    rig.wait_for_drawn("Using the dash action");
    for _ in 0..4 {
        recording.shoot(250);
    }
    after_reasoning.release();
    rig.wait_for_drawn("DASH_FACTOR");
    for _ in 0..3 {
        recording.shoot(250);
    }
    rig.report_of(|| after_answer.release());
    recording.shoot(900);
    rig.run("await d.sleep(2)");
    recording.shoot(2500);

    recording.write_gif(&checkout().join("docs/demo.gif"))?;
    rig.finish();
    Ok(())
}

/// Queues the model's response, which stops at each gate so that its stages can be recorded.
fn queue_answer(rig: &Rig, after_reasoning: &Gate, after_answer: Gate) {
    let reasoning = Response::new()
        .reasoning("**Using the dash action**")
        .gate(after_reasoning);
    let fields = json!({
        "code": "if Input.is_action_pressed(\"dash\"):\n\tvelocity.x *= DASH_FACTOR",
        "declarations": ["const DASH_FACTOR := 1.8"],
        "summary": "Runs 1.8 times as fast while dash is held.",
    });
    rig.respond("", move |request| {
        let answer = rig::answer(request, &fields);
        reasoning.message(answer).gate(&after_answer)
    });
}

/// Screenshots of the top of the current script.
struct Recording<'a> {
    editor: &'a Editor,
    /// The x, y, width and height of the part of the window that is kept.
    area: [u32; 4],
    screenshots: Vec<Screenshot>,
}

struct Screenshot {
    file: PathBuf,
    shown_for: Duration,
}

impl<'a> Recording<'a> {
    /// Hides the docks, and measures where the script's first lines are.
    fn start(editor: &'a Editor) -> Self {
        let body = "
            EditorInterface.distraction_free_mode = true
            await d.sleep(1)
            var corner = edit.global_position
            return [corner.x, corner.y, edit.size.x, edit.get_line_height() * 12.5].map(roundi)";
        Self {
            editor,
            area: editor.evaluate(body, ()),
            screenshots: Vec::new(),
        }
    }

    /// Takes a screenshot, which the animation will show for this long.
    fn shoot(&mut self, milliseconds: u64) {
        let name = format!("{}.png", self.screenshots.len());
        let file = self.editor.sandbox().temporary.join(name);
        self.editor.screenshot(&file);
        self.screenshots.push(Screenshot {
            file,
            shown_for: Duration::from_millis(milliseconds),
        });
    }

    fn write_gif(self, path: &Path) -> Result<()> {
        let [x, y, width, height] = self.area;
        let mut encoder = GifEncoder::new_with_speed(File::create(path)?, ENCODING_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        for screenshot in self.screenshots {
            let picture = image::open(screenshot.file)?.crop_imm(x, y, width, height);
            let delay = Delay::from_saturating_duration(screenshot.shown_for);
            encoder.encode_frame(Frame::from_parts(picture.into_rgba8(), 0, 0, delay))?;
        }
        Ok(())
    }
}
