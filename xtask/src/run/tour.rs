//! Types the tour into a real editor and prints each before and after.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use godex_testkit::addon::Addon;
use godex_testkit::editor::Editor;

use super::steps::{Action, STEPS};

/// A little over the default of `request_timeout_sec`.
const PATIENCE: Duration = Duration::from_secs(320);

pub fn start(addon: &Addon, codex: &Path, with_sign_in: bool) -> Result<Editor> {
    let mut builder = Editor::builder()
        .copy_of(super::game())
        .setting("GodexCLI/codex_executable", codex);
    if with_sign_in {
        builder = builder.with_users_sign_in();
    }
    builder = builder.addon(addon.clone());
    let sandbox = builder.sandbox()?;
    builder.start_in(sandbox)
}

pub fn take(editor: Editor) -> Result<Editor> {
    editor.open_scene("res://player.tscn");
    editor.open_existing("res://player.gd");
    for (number, step) in (1..).zip(&STEPS) {
        let before = editor.text();
        let note = before
            .lines()
            .position(|line| line.trim_start().starts_with(&format!("# {number}. ")));
        let note = note.with_context(|| {
            format!("player.gd has lost note {number}. `git restore examples` puts it back")
        })?;
        println!("\n{}", before.lines().nth(note).unwrap_or_default().trim());
        let (logged, reports) = (editor.log().len(), editor.reports().len());
        perform(&editor, &step.action, note)?;
        editor.wait_within(PATIENCE, |editor| editor.reports().len() > reports);
        if matches!(step.action, Action::Review(_)) {
            editor.press("ctrl+alt+enter");
        }
        editor.frames(3);
        let after = editor.text();
        let changes = similar::TextDiff::from_lines(&before, &after)
            .unified_diff()
            .context_radius(2)
            .to_string();
        println!("{changes}{}", editor.log()[logged..].trim_end());
    }
    Ok(editor)
}

fn perform(editor: &Editor, action: &Action, note: usize) -> Result<()> {
    let text = editor.text();
    let lines: Vec<_> = text.lines().collect();
    let function = |name| {
        let start = lines
            .iter()
            .position(|line| line.starts_with(&format!("func {name}(")));
        start.with_context(|| format!("player.gd has lost {name}()"))
    };
    let last_of = |start: usize, continues: fn(&str) -> bool| {
        start
            + lines[start + 1..]
                .iter()
                .take_while(|line| continues(line))
                .count()
    };
    let type_under = |line: usize, text: &str| {
        editor.set_caret(
            line,
            editor
                .text()
                .lines()
                .nth(line)
                .map_or(0, |line| line.chars().count()),
        );
        editor.type_text(&format!("\n{text}"));
    };
    let note_end = last_of(note, |line| line.starts_with("#  "));
    match *action {
        Action::Type(marker) => type_under(note_end, marker),
        Action::Review(marker) => {
            editor.set_setting("GodexCLI/review_before_apply", true);
            type_under(note_end, marker);
        }
        Action::Wrap {
            opener,
            function: name,
        } => {
            type_under(note_end, opener);
            type_under(
                last_of(function(name)?, |line| line.starts_with('\t')) + 1,
                "/#",
            );
        }
        Action::Shortcut(name) => {
            editor.set_caret(function(name)? + 1, 1);
            editor.press("alt+enter");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use godex_testkit::editor::{Sandbox, problems_in};
    use godex_testkit::service::Service;
    use godex_testkit::tools;

    use super::super::{game, steps};
    use super::*;

    #[test]
    fn the_notes_tell_users_what_the_tour_types() {
        let script = std::fs::read_to_string(game().join("player.gd")).unwrap();
        for marker in STEPS.iter().filter_map(|step| step.action.marker()) {
            assert!(script.contains(&format!(": {marker}\n")), "{marker}");
        }
    }

    #[test]
    fn the_game_plays_before_and_after_the_tour() {
        let service = Service::start(&tools::codex().unwrap(), steps::model).unwrap();
        let editor = start(Addon::under_test().unwrap(), service.launcher(), false).unwrap();
        assert_eq!(
            run_to_the_first_coin(editor.sandbox()),
            "points 10, dashed false"
        );

        let editor = take(editor).unwrap();
        let text = editor.text().replace('\t', "");
        for number in [1, 3, 4, 5, 6, 7, 8, 9, 11, 12] {
            let answer = STEPS[number - 1].answers.last().unwrap();
            assert!(
                text.contains(&answer.text.replace('\t', "")),
                "step {number} is not in:\n{text}"
            );
        }
        assert_eq!(text.matches("const DASH_FACTOR").count(), 1);
        assert!(editor.log().contains("Godex answered"));
        let requests = service.requests();
        assert_eq!(requests.len(), STEPS.len() + 1, "one repair was due");
        assert_eq!(requests[6].effort.as_deref(), Some("medium"));
        assert!(
            requests[9].history().contains("best = maxi(best, points)"),
            "the mention was not attached"
        );

        editor.press("ctrl+alt+s");
        assert_eq!(
            run_to_the_first_coin(editor.sandbox()),
            "points 15, dashed true"
        );
        editor.finish();
    }

    #[test]
    fn any_other_prompt_is_declined() {
        let service = Service::start(&tools::codex().unwrap(), steps::model).unwrap();
        let editor = start(Addon::under_test().unwrap(), service.launcher(), false).unwrap();
        editor.open_existing("res://player.gd");
        editor.type_text("#I add a double jump /#");
        editor.wait_until(|editor| {
            editor
                .log()
                .contains("Godex declined (res://player.gd): The scripted stand-in")
        });
        editor.finish();
    }

    fn run_to_the_first_coin(sandbox: &Sandbox) -> String {
        let player = r#"extends SceneTree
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
        let script = sandbox.home.join("play.gd");
        std::fs::write(&script, player).unwrap();
        let mut godot = sandbox.godot().unwrap();
        let output = godot
            .args([
                "--headless",
                "--no-header",
                "--quit-after",
                "2000",
                "--script",
            ])
            .arg(script)
            .output()
            .unwrap();
        let complaints = String::from_utf8_lossy(&output.stderr);
        assert!(problems_in(&complaints).is_empty(), "{complaints}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }
}
