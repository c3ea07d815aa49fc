//! What a prompt attaches with `@`, and what stays plain text.

use std::fs::File;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::printed;
use crate::project::fixture::TestProject;
use crate::prompt::{Briefing, Facts, MentionError};

const HUD_SCENE: &str = r#"[ext_resource path="score.gd" id="1"]
[node name="Hud" type="Control"]
script = ExtResource("1")"#;

const CANNOT_BE_ATTACHED: &str = "cannot be attached. \
    Mention a script, a text scene, a text file, or a PNG, JPEG, WebP or GIF image.";

fn game() -> TestProject {
    let mut game = TestProject::with_scripts();
    game.write("art/main menu (é).PNG", "\0");
    game.write("notes.md", "Use ```code```.\r\n");
    game.write("sound.ogg", "Ogg\0");
    game.write("big.json", &"x".repeat(32_001));
    game.write("hud.tscn", HUD_SCENE);
    game.write("../secret.gd", "var password");
    game.editor.engine_types = Arc::new(["Node2D".to_owned()].into());
    game
}

fn ask(game: &TestProject, prompt: &str) -> Result<Facts, MentionError> {
    game.gather_for("res://hero.gd", "var Speed\n#I", prompt)
}

/// `expected` are the headings of what the prompt attaches, without their common start.
#[track_caller]
fn assert_attaches(prompt: &str, expected: &[&str]) {
    let facts = ask(&game(), prompt).unwrap_or_else(|error| panic!("{prompt}: {error}"));
    let mut headings = Vec::new();
    for section in &facts.mentions {
        let heading = section.heading.to_string();
        headings.push(heading.strip_prefix("## Mentioned: ").unwrap().to_owned());
    }
    assert_eq!(headings, expected, "{prompt}");
}

#[track_caller]
fn assert_plain(prompts: &[&str]) {
    for prompt in prompts {
        assert_attaches(prompt, &[]);
    }
}

#[track_caller]
fn assert_refused(prompt: &str, message: &str) {
    let error = ask(&game(), prompt).err().map(|error| error.to_string());
    assert_eq!(error.as_deref(), Some(message), "{prompt}");
}

#[track_caller]
fn assert_suggests(prompt: &str, mention: &str, nearest: &str) {
    let message = format!("@{mention} is not in the project. Did you mean @{nearest}?");
    assert_refused(prompt, &message);
}

#[test]
fn a_file_is_attached_once_however_it_is_named() {
    assert_attaches(
        "like @Weapon, and @Weapon.fire (@res://weapon.gd).",
        &["res://weapon.gd"],
    );
}

#[test]
fn a_scene_brings_the_script_on_its_root() {
    let expected = ["res://hud.tscn", "res://score.gd"];
    assert_attaches("see @res://hud.tscn", &expected);
    assert_attaches("see @res://hud.tscn and @Score's signal", &expected);
}

#[test]
fn a_path_may_hold_spaces_and_punctuation() {
    assert_attaches(
        "match @res://art/main menu (é).PNG, please",
        &["res://art/main menu (é).PNG, attached as image 1"],
    );
}

#[test]
fn a_mention_may_be_quoted_or_follow_text_without_spaces() {
    for prompt in [
        "@\"res://notes.md\" 参照@uid://score。",
        "@\"res://notes.md\" and @\"Score\"",
        "\"@res://notes.md\" and `@uid://score`",
    ] {
        assert_attaches(prompt, &["res://notes.md", "res://score.gd"]);
    }
}

#[test]
fn annotations_addresses_engine_classes_and_members_are_plain_text() {
    assert_plain(&[
        "add @export and @onready, mail me@Example.com @ 5, extend @Node2D, use @Speed",
    ]);
}

#[test]
fn an_annotation_with_arguments_is_plain_text() {
    assert_plain(&[
        "add @export_file(\"*.tscn\") var next",
        "@export_file(\"*.png\",\"*.gd\")",
        "@export_file('*.tres').",
        "@export_file(*.tscn)",
        "@export_file (\"*.tscn\")",
        "@export_file(\"*.tscn",
        "@icon(\"res://art/icon.png\")",
        "@export_enum(\"@Weapon\", \":) @Nobody\")",
        "@export_custom(HINT, str(\"@res://weapon.gd\"))",
    ]);
}

#[test]
fn quoted_code_is_plain_text() {
    assert_plain(&[
        "print(\"@Weapon\") and print('hello @Nobody')",
        "label.text = \"a \\\" @Nobody\"",
        "match r\"@Nobody\" or &\"@weapon.gd\" or \"\"\"@Nobody\"\"\"",
        "显示\"@Nobody\"的名字",
        "like `get_node(@\"Path/To\")` or `@Weapon.new()`",
        "like ``a ` @Nobody`` or ```gdscript\n@Nobody\n```",
    ]);
}

#[test]
fn a_mention_beside_code_is_attached() {
    for prompt in [
        "@export_file(\"*.tscn\") like @Weapon",
        "@export,@res://weapon.gd",
        "say \"hi\" as @Weapon says \"bye\"",
        "`a` @Weapon `b`",
        "@Weapon.new(\"bow.tres\")",
        "@Weapon(the bow)",
        "preload(@res://weapon.gd)",
    ] {
        assert_attaches(prompt, &["res://weapon.gd"]);
    }
}

#[test]
fn apostrophes_and_stray_quotes_hide_no_mention() {
    for prompt in [
        "the hero's @Weapon isn't the foes' kind",
        "hit 'em with @Weapon, it's sharp",
        "a 5\" blade like @Weapon or a 7\" one",
        "say \"hi like @Weapon",
        "a ` then @Weapon",
        "@export_range(0, like @Weapon",
    ] {
        assert_attaches(prompt, &["res://weapon.gd"]);
    }
}

#[test]
fn a_misspelt_name_gets_the_nearest_one() {
    assert_suggests("@Wepon", "Wepon", "Weapon");
    assert_suggests("@Node2d", "Node2d", "Node2D");
}

#[test]
fn a_name_like_no_other_gets_advice() {
    assert_refused(
        "@Zzz",
        "@Zzz is not in the project. Check the name, or remove the @.",
    );
}

#[test]
fn a_wrong_path_gets_the_nearest_one() {
    assert_suggests("@res://wepon.gd.", "res://wepon.gd", "res://weapon.gd");
    assert_suggests("@weapon.gd", "weapon.gd", "res://weapon.gd");
    assert_suggests(
        "@res://actor.gd and more",
        "res://actor.gd",
        "res://actors/actor.gd",
    );
    assert_suggests(
        "@res://art/main menu.png now",
        "res://art/main menu.png",
        "res://art/main menu (é).PNG",
    );
}

#[test]
fn folders_and_binary_files_are_refused() {
    for prompt in ["@res://actors", "@res://sound.ogg", "@res://"] {
        assert_refused(prompt, &format!("{prompt} {CANNOT_BE_ATTACHED}"));
    }
}

#[test]
fn a_path_that_leaves_the_project_is_refused() {
    for prompt in ["@res://../secret.gd", "@res:///secret.gd"] {
        let message = format!(
            "{prompt} may lead outside the project. \
             Mention a file inside it, by a path without `..`."
        );
        assert_refused(prompt, &message);
    }
}

#[test]
fn a_large_text_file_is_refused() {
    assert_refused(
        "@res://big.json",
        "@res://big.json is over 32 KB. \
         Mention a smaller file, or name it without the @ for Codex to read.",
    );
}

#[test]
fn a_large_image_is_refused() {
    let game = game();
    let image = File::create(game.file("huge.png")).unwrap();
    image.set_len(10_000_001).unwrap();
    let error = ask(&game, "@res://huge.png").err().unwrap();
    assert!(error.to_string().contains("is over 10000 KB"));
}

#[test]
fn a_prompt_may_mention_eight_files() {
    let game = game();
    let mut mentions = Vec::new();
    for number in 0..9 {
        game.write(&format!("{number}.txt"), "");
        mentions.push(format!("@res://{number}.txt"));
    }
    assert_eq!(game.facts(&mentions[..8].join(" ")).mentions.len(), 8);
    let error = ask(&game, &mentions.join(" ")).err();
    assert_eq!(error, Some(MentionError::TooMany));
}

#[test]
fn a_file_cannot_close_its_fence() {
    assert_eq!(
        printed(&game().facts("@res://notes.md").mentions),
        "## Mentioned: res://notes.md\n````\nUse ```code```.\n````\n"
    );
}

#[test]
fn a_script_is_told_whole_with_its_unsaved_text() {
    let mut game = game();
    game.edit("res://weapon.gd", "class_name Weapon\n## Unsaved.");
    let paragraphs = Briefing::default().update(0, &game.facts("@Weapon"), Vec::new());
    let whole = "## Mentioned: res://weapon.gd\n```\nclass_name Weapon\n## Unsaved.\n```";
    assert!(paragraphs.iter().any(|paragraph| paragraph == whole));
}

#[test]
fn an_image_is_attached_by_its_place_on_disk() {
    let game = game();
    let facts = game.facts("@res://notes.md @Weapon @res://art/main menu (é).PNG");
    assert_eq!(facts.images, [game.file("art/main menu (é).PNG")]);
}

#[test]
fn a_long_script_is_cut_to_its_declarations() {
    let game = game();
    let body = "\tpass\n".repeat(6_000);
    game.write("long.gd", &format!("func a() -> void:\n{body}"));
    assert_eq!(
        printed(&game.facts("@res://long.gd").mentions),
        "## Mentioned: res://long.gd, declarations only\n```\nfunc a() -> void\n```\n"
    );
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::{MentionError, TestProject, ask, game};
    use crate::prompt::facts::tests::assert_not_chosen;

    fn game_with_links() -> TestProject {
        let game = game();
        game.write("../outside/leak.gd", "class_name Leak");
        symlink(game.file("../outside"), game.file("linked")).unwrap();
        symlink(game.file("../secret.gd"), game.file("link.gd")).unwrap();
        game
    }

    #[test]
    fn a_mention_of_a_link_out_of_the_project_is_refused() {
        let game = game_with_links();
        for path in ["res://linked/leak.gd", "res://link.gd"] {
            let error = ask(&game, &format!("@{path}")).err();
            assert_eq!(error, Some(MentionError::Outside(path.into())));
        }
    }

    #[test]
    fn nothing_behind_a_link_out_of_the_project_is_chosen() {
        let facts = game_with_links().facts_in("extends \"link.gd\"\n#I", "Leak password");
        assert_not_chosen(&facts, "Leak");
        assert_not_chosen(&facts, "password");
    }
}

const PATH_FRAGMENTS: &str =
    r#"(@|@res://|@uid://|\.\./|secret\.gd|weapon\.gd|Weapon|actors/|[é。 ."/\\\x00]){0,12}"#;
const CODE_FRAGMENTS: &str = r#"(@|@Weapon|@Nobody|@a\.gd|@export|\\\\|\\"|[é ()'`#r]){0,10}"#;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 128,
        ..ProptestConfig::default()
    })]
    #[test]
    fn no_prompt_reads_outside(prompt in PATH_FRAGMENTS) {
        match ask(&game(), &prompt) {
            Ok(facts) => prop_assert!(!printed(facts.sections()).contains("password")),
            Err(error) => prop_assert!(!error.to_string().contains('\n')),
        }
    }

    #[test]
    fn no_string_hides_or_makes_a_mention(text in CODE_FRAGMENTS) {
        let prompt = format!("@export_enum(\"{text}\") prints \"{text}\" like @Score");
        assert_attaches(&prompt, &["res://score.gd"]);
    }
}
