//! Types the tour into a real editor, and prints what each step changed.

use std::path::Path;

use anyhow::{Context, Result};
use godex::gdscript::{Member, Script};
use godex_testkit::editor::{Builder, Editor};
use godex_testkit::live::MODEL_TIMEOUT;
use godex_testkit::workspace::example_game;
use similar::TextDiff;

use super::steps::{STEPS, TourInput, find_function};

/// Starts an editor in a copy of the example game.
pub fn start_editor(builder: Builder, codex: &Path) -> Result<Editor> {
    let builder = builder
        .copy_of(example_game())
        .setting("GodexCLI/codex_executable", codex);
    let sandbox = builder.sandbox()?;
    builder.start_in(sandbox)
}

/// Takes every step of the tour.
pub fn take(editor: &Editor) -> Result<()> {
    editor.open_scene("res://player.tscn");
    editor.open_existing("res://player.gd");
    for (index, step) in STEPS.iter().enumerate() {
        take_step(editor, index + 1, step.input)?;
    }
    Ok(())
}

/// Takes one step, and prints its note, the change to the script and what the editor logged.
fn take_step(editor: &Editor, number: usize, input: TourInput) -> Result<()> {
    let before = editor.text();
    let note = TourNote::find(&before, number).with_context(|| {
        format!("player.gd has lost note {number}. `git restore examples` puts it back")
    })?;
    println!("\n{}", note.first_line);

    let log_start = editor.log().len();
    let reports = editor.reports().len();
    send_request(editor, input, note.last_line_number)?;
    editor.wait_within(MODEL_TIMEOUT, |editor| editor.reports().len() > reports);
    if let TourInput::Review(_) = input {
        editor.press("ctrl+alt+enter");
    }
    editor.frames(3);

    let after = editor.text();
    let diff = TextDiff::from_lines(&before, &after);
    print!("{}", diff.unified_diff().context_radius(2));
    println!("{}", editor.log()[log_start..].trim_end());
    Ok(())
}

/// A numbered comment in `player.gd`, which may go on over further lines.
struct TourNote<'a> {
    first_line: &'a str,
    last_line_number: usize,
}

impl<'a> TourNote<'a> {
    fn find(text: &'a str, number: usize) -> Option<Self> {
        let start = format!("# {number}. ");
        let lines = Script::new(text).lines;
        let first = lines
            .iter()
            .find(|line| line.text.trim_start().starts_with(&start))?;
        let further_lines = lines[first.number + 1..]
            .iter()
            .take_while(|line| line.text.starts_with("#  "));
        Some(Self {
            first_line: first.text.trim(),
            last_line_number: first.number + further_lines.count(),
        })
    }
}

fn send_request(editor: &Editor, input: TourInput, note_end: usize) -> Result<()> {
    match input {
        TourInput::Type(marker) => type_below(editor, note_end, marker),
        TourInput::Review(marker) => {
            editor.set("review_before_apply", true);
            type_below(editor, note_end, marker);
        }
        TourInput::Wrap { opener, function } => {
            type_below(editor, note_end, opener);
            let last_line = function_in(editor, function)?.lines.end - 1;
            type_below(editor, last_line, "/#");
        }
        TourInput::Shortcut(function) => {
            editor.set_caret(function_in(editor, function)?.declared_at + 1, 1);
            editor.press("alt+enter");
        }
    }
    Ok(())
}

fn type_below(editor: &Editor, line: usize, text: &str) {
    editor.set_caret_at_end_of(line);
    editor.type_text(&format!("\n{text}"));
}

fn function_in(editor: &Editor, name: &str) -> Result<Member> {
    find_function(&editor.text(), name).with_context(|| format!("player.gd has lost {name}()"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use godex_testkit::editor::problems_in;
    use godex_testkit::service::Service;
    use godex_testkit::tools;

    use super::*;
    use crate::run::model;

    /// Holds right and dash until the player has a coin, and prints what came of it.
    const RUN_TO_THE_FIRST_COIN: &str = r#"extends SceneTree
func _initialize():
	change_scene_to_file("res://main.tscn")
	Input.action_press("move_right")
	Input.action_press("dash")
	await scene_changed
	var score = root.get_node("Score")
	for frame in 120:
		await physics_frame
		if score.points > 0:
			break
	print("points %d, dashed %s" % [score.points, current_scene.player.velocity.x > 300])
	await create_timer(0.3).timeout
	quit()
"#;

    #[test]
    fn the_notes_tell_users_what_the_tour_types() {
        let script = fs::read_to_string(example_game().join("player.gd")).unwrap();
        for marker in STEPS.iter().filter_map(|step| step.input.marker()) {
            assert!(script.contains(&format!(": {marker}\n")), "{marker}");
        }
    }

    #[test]
    fn the_game_plays_before_the_tour() {
        let service = scripted_service();
        let editor = start_editor(Editor::builder(), service.launcher()).unwrap();
        assert_eq!(play(&editor), "points 10, dashed false");
        editor.finish();
    }

    #[test]
    fn the_tour_does_what_its_notes_say() {
        let service = scripted_service();
        let editor = start_editor(Editor::builder(), service.launcher()).unwrap();
        take(&editor).unwrap();
        assert_answers_landed(&editor);
        assert_requests_were_as_noted(&service);
        editor.press("ctrl+alt+s");
        assert_eq!(play(&editor), "points 15, dashed true");
        editor.finish();
    }

    #[test]
    fn any_other_prompt_is_declined() {
        let service = scripted_service();
        let editor = start_editor(Editor::builder(), service.launcher()).unwrap();
        editor.open_existing("res://player.gd");
        editor.type_text("#I add a double jump /#");
        let report = "Godex declined (res://player.gd): The scripted stand-in";
        editor.wait_until(|editor| editor.log().contains(report));
        editor.finish();
    }

    fn scripted_service() -> Service {
        Service::start(&tools::codex().unwrap(), model::respond).unwrap()
    }

    fn assert_answers_landed(editor: &Editor) {
        let text = editor.text().replace('\t', "");
        // Step 3 revises step 2, and step 10 is a question.
        for number in [1, 3, 4, 5, 6, 7, 8, 9, 11, 12] {
            let answer = STEPS[number - 1].answers.last().unwrap();
            let code = answer.text.replace('\t', "");
            assert!(text.contains(&code), "step {number} is not in:\n{text}");
        }
        assert_eq!(text.matches("const DASH_FACTOR").count(), 1);
        assert!(editor.log().contains("Godex answered"));
    }

    fn assert_requests_were_as_noted(service: &Service) {
        let requests = service.requests();
        assert_eq!(requests.len(), STEPS.len() + 1, "one repair was due");
        let with_forced_effort = &requests[6];
        assert_eq!(with_forced_effort.effort.as_deref(), Some("medium"));
        let with_mention = requests[9].history();
        assert!(
            with_mention.contains("best = maxi(best, points)"),
            "the mention was not attached"
        );
    }

    /// Plays the game as it is saved, and returns what [`RUN_TO_THE_FIRST_COIN`] prints.
    fn play(editor: &Editor) -> String {
        let script = editor.sandbox().home.join("play.gd");
        fs::write(&script, RUN_TO_THE_FIRST_COIN).unwrap();
        let mut godot = editor.sandbox().godot().unwrap();
        godot.args(["--headless", "--no-header", "--quit-after", "2000"]);
        let output = godot.arg("--script").arg(script).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(problems_in(&errors).is_empty(), "{errors}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }
}
