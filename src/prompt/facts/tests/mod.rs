mod mentions;
mod scenes;

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use expect_test::expect;
use tempfile::TempDir;

use super::*;
use crate::project::{BUILT_IN_ACTION, Scene, SceneNode};

/// A project on disk. Requests are for `res://hero.gd`, with the marker on the line that holds `#I`.
struct Fixture {
    folder: TempDir,
    project: Project,
    live: EditorSnapshot,
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::new(folder.path().join("my gàme"));
        let fixture = Self {
            folder,
            project,
            live: EditorSnapshot::default(),
        };
        fixture.write("project.godot", "");
        files
            .iter()
            .for_each(|(path, text)| fixture.write(path, text));
        fixture
    }

    fn file(&self, path: &str) -> PathBuf {
        self.folder.path().join("my gàme").join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.file(path).parent().unwrap()).unwrap();
        fs::write(self.file(path), text).unwrap();
    }

    fn ask(&self, path: &str, source: &str, prompt: &str) -> Result<Facts, MentionError> {
        let script = Script::new(source);
        let line = script
            .lines
            .iter()
            .position(|line| line.text.contains("#I"))
            .unwrap();
        crate::prompt::gather(
            &self.project,
            &Query {
                path,
                script: &script,
                target: line..line + 1,
                prompt,
                live: &self.live,
                is_question: false,
            },
        )
    }

    fn facts(&self, prompt: &str) -> Facts {
        self.ask("res://hero.gd", "extends Node\n#I", prompt)
            .unwrap()
    }
}

const SETTINGS: &str = r#"; A comment with "a quote and a [bracket
config_version=5

[autoload]
Score="*uid://score"
Hidden="res://score.gd"

[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/unsafe_cast=1
gdscript/warnings/unused_signal=1

[input]
jump={
"deadzone": 0.5,
"events": [Object(InputEventKey,"keycode":32,"script":null)
]
}
"open map"={
}

[layer_names]
2d_physics/layer_3="Enemies"
2d_render/layer_1="Sky"
"#;

const GAME: [(&str, &str); 7] = [
    ("project.godot", SETTINGS),
    (
        "score.gd",
        "extends Node\nsignal changed(total: int)\nvar _secret := 1\nfunc add(points: int) -> void:\n\tpass\n",
    ),
    ("score.gd.uid", "uid://score\n"),
    (
        "actors/actor.gd",
        "class_name Actor\nextends \"../body.gd\"\nvar weapon: Weapon\nfunc _die() -> void:\n\tpass\n",
    ),
    ("body.gd", "extends CharacterBody2D\nconst GRAVITY := 9.8\n"),
    (
        "weapon.gd",
        "class_name Weapon extends Resource\nenum Kind { BOW, AXE }\nfunc fire(at: Vector2) -> bool:\n\treturn true\n",
    ),
    ("hero.gd", "extends Node\nvar only_on_disk := 1\n"),
];

fn hero() -> String {
    format!(
        "extends Actor\nvar health := 3\n{}func hit() -> void:\n\t#I\n",
        format!("#{}\n", "-".repeat(200)).repeat(20)
    )
}

#[test]
fn facts_cover_the_script_its_ancestors_and_what_it_refers_to() {
    let facts = Fixture::new(&GAME)
        .ask("res://hero.gd", &hero(), "fire the weapon and add to Score")
        .unwrap();
    expect![[r#"
        Warnings that are errors here: untyped_declaration
        Warnings to avoid here: unsafe_cast
        Autoloads: Score
        Input actions, besides the built-in ui_*: jump, open map
        2D physics layers: 3 Enemies
    "#]]
    .assert_eq(&facts.project);
    expect![[r###"
        ## This script: res://hero.gd extends Actor
        var health := 3
        func hit() -> void
        ## Inherited: class Actor, res://actors/actor.gd extends "../body.gd"
        var weapon: Weapon
        func _die() -> void
        ## Inherited: res://body.gd extends CharacterBody2D
        const GRAVITY := 9.8
        ## autoload Score, res://score.gd extends Node
        signal changed(total: int)
        func add(points: int) -> void
        ## class Weapon, res://weapon.gd extends Resource
        enum Kind { BOW, AXE }
        func fire(at: Vector2) -> bool
        ## Global classes
        Actor Weapon
    "###]]
    .assert_eq(&facts.script);
    assert_eq!(facts.window, 15..25);

    let known = facts.symbols;
    assert!(
        known.has_action("open map") && known.has_action("ui_accept") && !known.has_action("jum")
    );
    let names: Vec<_> = known
        .members_of("self")
        .into_iter()
        .map(|member| member.name)
        .collect();
    assert_eq!(names, ["health", "hit", "weapon", "_die", "GRAVITY"]);
    assert_eq!(
        known.engine_base_of("Actor").as_deref(),
        Some("CharacterBody2D")
    );
    assert_eq!(known.members_of("Score").len(), 3);
    assert!(known.declares("fire") && known.declares("AXE") && !known.declares("only_on_disk"));
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let gather = |fixture: Fixture| {
        fixture
            .ask("res://hero.gd", &hero(), "see @Weapon")
            .map(|f| f.project + &f.mentions.concat() + &f.script)
    };
    let windows = Fixture::new(&[]);
    GAME.iter().for_each(|(path, text)| {
        windows.write(path, &format!("\u{feff}{}", text.replace('\n', "\r\n")))
    });
    assert_eq!(gather(windows), gather(Fixture::new(&GAME)));
}

#[test]
fn every_change_on_disk_shows_in_the_next_request() {
    let fixture = Fixture::new(&[("a.gd", "class_name Bag\nvar first\n")]);
    fixture.project.refresh();
    assert!(fixture.facts("Bag").script.contains("var first"));

    // The same size and time, as on a file system with a coarse clock.
    let stamp = |time| {
        File::options()
            .write(true)
            .open(fixture.file("a.gd"))
            .unwrap()
            .set_modified(time)
            .unwrap()
    };
    let soon = SystemTime::now() + Duration::from_secs(1);
    stamp(soon);
    fixture.project.refresh();
    fixture.write("a.gd", "class_name Bag\nvar other\n");
    stamp(soon);
    assert!(fixture.facts("Bag").script.contains("var other"));

    fixture.write("new/b.gd", "class_name Box\nvar lid\n");
    fs::remove_file(fixture.file("a.gd")).unwrap();
    let script = fixture.facts("Bag Box").script;
    assert!(
        script.contains("var lid") && !script.contains("Bag"),
        "{script}"
    );

    fixture.write("new/.gdignore", "");
    assert!(!fixture.facts("Box").script.contains("Box"));
}

#[test]
fn the_editor_wins_over_the_disk() {
    let mut fixture = Fixture::new(&GAME);
    fixture.live.scripts.push((
        "res://weapon.gd".into(),
        "class_name Sword\nfunc swing() -> void: pass".into(),
    ));
    let settings = [
        ("input/dash", ""),
        ("input/ui_pause", ""),
        ("input/ui_up", BUILT_IN_ACTION),
    ];
    fixture.live.settings = settings
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .into();
    fixture.live.engine_version = "4.6.3".into();
    let facts = fixture.facts("Sword");
    assert_eq!(
        facts.project,
        "Godot 4.6.3\nInput actions, besides the built-in ui_*: dash, ui_pause\n"
    );
    assert!(
        facts.script.contains("func swing() -> void") && !facts.script.contains("fire"),
        "{}",
        facts.script
    );
    assert!(facts.symbols.members_of("Weapon").is_empty() && facts.symbols.is_unsaved("swing"));
    fixture.live.scripts = vec![(
        "res://score.gd".into(),
        GAME[1].1.replace("total: int", "") + "# typing",
    )];
    let known = fixture.facts("").symbols;
    assert!(known.is_unsaved("changed") && !known.is_unsaved("add"));
    assert!(facts.symbols.has_action("ui_up") && !facts.symbols.has_action("ui_upp"));
}

#[test]
fn a_huge_project_stays_within_the_budget_and_keeps_what_the_prompt_names() {
    let members = |prefix: &str, count| {
        (0..count)
            .map(|n| format!("func {prefix}_{n}(a: int) -> int:\n\treturn a\n"))
            .collect::<String>()
    };
    let actions: String = (0..500).map(|n| format!("action_{n}={{}}\n")).collect();
    let fixture = Fixture::new(&[("project.godot", &format!("[input]\n{actions}"))]);
    for class in 0..100 {
        fixture.write(
            &format!("{class}.gd"),
            &format!(
                "class_name Class{class}\n{}",
                members(&format!("m{class}"), 200)
            ),
        );
    }
    let prompt = "call Class97.m97_150 on action_321 and own_777";
    for (count, budget) in [(100, BUDGET_BYTES), (50_000, 2 * BUDGET_BYTES)] {
        let facts = fixture
            .ask(
                "res://hero.gd",
                &format!("{}#I", members("own", count)),
                prompt,
            )
            .unwrap();
        assert!(facts.project.len() + facts.script.len() <= budget);
        assert!(
            facts.script.contains("func m97_150(a: int) -> int")
                && facts.script.contains("action_321")
        );
        assert_eq!(
            facts.script.contains("func own_777(a: int) -> int"),
            count > 777
        );
        assert_eq!(facts.project, fixture.facts("something else").project);
    }
}

#[test]
fn the_window_holds_the_function_within_bounds() {
    let window_of = |before: String, after: String| {
        let source = format!(
            "{}func a():\n{before}\t#I\n{after}{}",
            "var b\n".repeat(50),
            "var c\n".repeat(999)
        );
        Fixture::new(&[])
            .ask("res://hero.gd", &source, "")
            .unwrap()
            .window
    };
    let body = |lines| "\tpass\n".repeat(lines);
    assert_eq!(window_of(body(0), body(0)), 43..60);
    assert_eq!(window_of(body(100), body(100)), 50..252);
    assert_eq!(window_of(body(1_000), body(1_000)), 751..1_352);
    assert_eq!(
        window_of(
            format!("\tvar data = '{}'\n\tpass\n", "x".repeat(SIDE_BYTES)),
            body(0)
        ),
        52..62
    );
}

#[test]
fn a_short_script_and_the_function_below_a_marker_are_shown_whole() {
    let window_of = |padding| {
        let source = format!(
            "{}#I\nfunc a():\n{}func b():\n\tpass",
            "var b\n".repeat(padding),
            "\tpass\n".repeat(40)
        );
        Fixture::new(&[])
            .ask("res://hero.gd", &source, "")
            .unwrap()
            .window
    };
    assert_eq!(window_of(100), 0..144);
    assert_eq!(window_of(1_000), 992..1_042);

    let (fixture, source) = (Fixture::new(&[]), "var b\n".repeat(1_000));
    let query = Query {
        path: "res://a.gd",
        script: &Script::new(&source),
        target: 0..1,
        prompt: "",
        live: &fixture.live,
        is_question: false,
    };
    assert_eq!(
        crate::prompt::gather(
            &fixture.project,
            &Query {
                is_question: true,
                ..query
            }
        )
        .unwrap()
        .window,
        0..query.script.lines.len()
    );
}

#[test]
fn a_class_named_in_plain_words_comes_with_its_path_and_without_callbacks() {
    let bag = "class_name ItemBag\n@export var size: int = 3\nfunc _ready(): super._ready()\nstatic func restore(slot: int): pass";
    let script = Fixture::new(&[("bag.gd", bag)])
        .facts("put the key in the item bag")
        .script;
    assert!(
        script.contains(
            "## class ItemBag, res://bag.gd\nvar size: int\nstatic func restore(slot: int)\n##"
        ),
        "{script}"
    );
}

#[test]
fn files_in_many_folders_are_all_read() {
    let fixture = Fixture::new(&[]);
    (0..200).for_each(|number| {
        fixture.write(
            &format!("{number}/in/a.gd"),
            &format!("class_name Class{number}"),
        )
    });
    assert_eq!(fixture.facts("").symbols.global_names().count(), 200);
}

#[test]
fn scripts_that_extend_each_other_end() {
    let fixture = Fixture::new(&[
        ("a.gd", "class_name A extends B\nvar a"),
        ("b.gd", "class_name B extends A\nvar b"),
    ]);
    let script = fixture
        .ask("res://hero.gd", "extends A\n#I", "")
        .unwrap()
        .script;
    assert_eq!(
        (
            script.matches("var a").count(),
            script.matches("var b").count()
        ),
        (1, 1)
    );
}

#[test]
fn groups_made_in_code_and_setters_are_told() {
    let base = "var health := 1:\n\tset(value):\n\t\thealth = value\nfunc _ready():\n\tadd_to_group(&\"units\")\n";
    let mut fixture = Fixture::new(&[
        ("base.gd", base),
        ("other.gd", "func a(): add_to_group('old')"),
    ]);
    fixture.write("addons/x/a.gd", "func a(): add_to_group('private')");
    fixture.live.scripts.push((
        "res://other.gd".into(),
        "func a(): add_to_group('selected')".into(),
    ));
    let facts = fixture
        .ask(
            "res://hero.gd",
            "extends \"base.gd\"\nfunc b(): add_to_group('mine')\n#I",
            "x",
        )
        .unwrap()
        .script;
    assert!(
        facts.contains("var health := 1: set…\n")
            && facts.contains("nodes to\nmine selected units\n"),
        "{facts}"
    );
}

#[test]
fn files_named_in_plain_words_come_with_their_paths() {
    let paths = "HeroJump2.wav HeroJump2.wav.import art/jump.png art/jump_pad.png Coin.tscn \
                 addons/x/jump.svg .hidden/jump.ogg walk.png";
    let fixture = Fixture::new(&paths.split(' ').map(|path| (path, "")).collect::<Vec<_>>());
    let files = || {
        fixture
            .facts("play the jump sound and drop coins")
            .script
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        files(),
        "res://HeroJump2.wav, res://Coin.tscn, res://art/jump.png"
    );
    fs::remove_file(fixture.file("art/jump.png")).unwrap();
    assert_eq!(files(), "res://HeroJump2.wav, res://Coin.tscn");
}
