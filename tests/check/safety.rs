//! Checking changes nothing and runs nothing, and a script's place in its project gives no false
//! error.

use std::fs;

use expect_test::expect;

use crate::diffs::parse;
use crate::projects::{PATH, bare_project, game, places};
use crate::rig::Rig;

const SAVED: &str = "@tool\nclass_name Subject\nextends Node\n";
const WRITES_A_FILE: &str = "\
+const Own = preload(\"subject.gd\")
+static var file := FileAccess.open(\"res://ran.txt\", FileAccess.WRITE)
+static func _static_init():
+\tFileAccess.open(\"res://ran.txt\", FileAccess.WRITE)
+static func fresh():
+\tpass
";

const HERO_PATH: &str = "res://mes scènes/50% #1+é.gd";
const BUILT_IN_PATH: &str = "res://mes scènes/level.tscn::GDScript_a1";
const HERO_EDIT: &str = "\
class_name Hero
extends Node
var sword: Sword
var unsaved := 1
+const Blade = preload(\"sword.gd\")
+static func make() -> Hero:
+\treturn Hero.new()
func a() -> void:
-
+\tsword.give(self)
+\tvar me: Hero = sword.hero
+\tGame.score += me.unsaved + sword.hero.unsaved
+\tprint(Hero.make(), Blade.new(), \"é\")
";

/// An editor that has checked an edit to its open script.
fn after_a_check() -> Rig {
    let rig = Rig::new(bare_project().file("subject.gd", SAVED).start());
    rig.editor.open_existing(PATH);
    rig.passes(&format!("{SAVED}{WRITES_A_FILE}"));
    rig.editor.frames(5);
    rig
}

#[test]
fn checked_code_never_runs() {
    let rig = after_a_check();
    assert!(!rig.editor.file("ran.txt").exists());

    // The same code does run when it is loaded, so the assertion above could have failed.
    let code = format!("@tool\n{}", parse(WRITES_A_FILE).after);
    let code = code.replace("subject.gd", PATH);
    let load = "var script = GDScript.new()\nscript.source_code = args\nscript.reload()";
    rig.editor.run_with(load, code);
    assert!(rig.editor.file("ran.txt").exists());
}

#[test]
fn checked_code_reaches_no_file_buffer_or_other_script() {
    let rig = after_a_check();
    assert_eq!(fs::read_to_string(rig.editor.file(PATH)).unwrap(), SAVED);
    assert_eq!(rig.editor.text(), SAVED);
    let loaded = rig
        .editor
        .run("return load('res://subject.gd').source_code");
    assert_eq!(loaded, SAVED);
    let verdict = rig.verdict("res://other.gd", "func a():\n-\n+\tSubject.fresh()");
    assert_eq!(verdict.errors.len(), 1);
    rig.editor.finish();
}

#[test]
fn a_script_with_an_odd_path_sees_its_project() {
    places().passes_at(HERO_PATH, HERO_EDIT);
}

#[test]
fn a_byte_order_mark_and_crlf_are_no_error() {
    let diff = format!("\u{feff}{}", HERO_EDIT.replace('\n', "\r\n"));
    places().passes_at(HERO_PATH, &diff);
}

#[test]
fn a_missing_preload_is_an_error() {
    let verdict = places().verdict(HERO_PATH, &HERO_EDIT.replace("sword.gd", "none.gd"));
    assert_eq!(verdict.errors[0].line, 4);
}

#[test]
fn a_built_in_script_is_checked_even_in_an_unsaved_scene() {
    let rig = places();
    for path in [BUILT_IN_PATH, ""] {
        rig.passes_at(path, "extends Node\nfunc a():\n-\n+\tGame.score += 1");
        let verdict = rig.verdict(path, "extends Node\nfunc a():\n-\n+\tnothing()");
        assert_eq!(verdict.errors.len(), 1);
    }
}

#[test]
fn a_built_in_script_preloads_from_its_scenes_folder() {
    places().passes_at(BUILT_IN_PATH, "-\n+const Blade = preload(\"sword.gd\")");
}

#[test]
fn a_built_in_script_can_use_its_own_classes() {
    let scene = r#"[gd_scene format=3]
[sub_resource type="GDScript" id="GDScript_a"]
script/source = "extends Node"
[node name="Root" type="Node"]
script = SubResource("GDScript_a")
"#;
    let rig = Rig::new(bare_project().file("level.tscn", scene).start());
    rig.editor.open_scene("res://level.tscn");
    rig.passes_at(
        "res://level.tscn::GDScript_a",
        "extends Node\nclass Item:\n\tvar size := 1\nfunc a():\n-\n+\tprint(Item.new().size)",
    );
    rig.editor.finish();
}

#[test]
fn an_answer_can_use_a_class_that_it_declares() {
    game().passes(
        "+class Fresh:\n\
         +\tenum { A }\n\
         +\tstatic func make() -> Fresh:\n\
         +\t\treturn Fresh.new()\n\
         func a():\n\
         -\n\
         +\tvar all: Array[Fresh] = [Fresh.make()]\n\
         +\tprint(all[0] is Fresh, Fresh.A)",
    );
}

#[test]
fn another_scripts_unsaved_member_is_not_an_error() {
    places().finds(
        "func a():\n-\n+\tprint(Maths.half(2))",
        expect![[r#"
            unchecked: `half` comes from a script with unsaved changes, which Godot's compiler cannot see. Save that script.
        "#]],
    );
}

#[test]
fn a_name_is_not_excused_just_because_some_unsaved_script_has_it() {
    let verdict = places().verdict(PATH, "func a():\n-\n+\tprint(half(2))");
    assert_eq!(verdict.errors.len(), 1);
}

#[test]
fn a_member_that_the_unsaved_script_lacks_too_is_an_error() {
    places().finds(
        "func a():\n-\n+\tprint(Maths.third(2))",
        expect![[r#"
            error: Line 2, `print(Maths.third(2))`: Static function "third()" not found in base "Maths".
        "#]],
    );
}

#[test]
fn another_scripts_errors_are_not_the_edits() {
    let broken = "class_name Broken\nstatic func make():\n\tvar = 1\n";
    let rig = Rig::new(bare_project().file("broken.gd", broken).start());
    rig.finds(
        "func a():\n-\n+\tvar made: Broken = Broken.make()\n+\tprint(made.size, Broken.make())",
        expect![[r#"
            unchecked: The new code uses a script that Godot cannot load. Fix or save that script: Could not parse global class "Broken" from "res://broken.gd".
        "#]],
    );
}
