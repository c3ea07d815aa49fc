//! Checking changes nothing and runs nothing, and a script's place in its project gives no false error.

use std::fs;

use expect_test::expect;

use crate::{PATH, Rig, project};

#[test]
fn generated_code_never_runs_and_goes_nowhere() {
    let saved = "@tool\nclass_name Subject\nextends Node\n";
    let rig = Rig::new(project().file("subject.gd", saved).start());
    rig.editor.open_existing(PATH);
    let write = "FileAccess.open(\"res://ran.txt\", FileAccess.WRITE)";
    let code = format!(
        "{saved}+const Own = preload(\"subject.gd\")\n+static var file := {write}\n+static func _static_init():\n+\t{write}\n\
         +static func fresh():\n+\tpass\n"
    );
    rig.passes(&code);
    rig.editor.frames(5);
    assert!(!rig.editor.file("ran.txt").exists());
    assert_eq!(fs::read_to_string(rig.editor.file(PATH)).unwrap(), saved);
    assert_eq!(rig.editor.text(), saved);
    assert_eq!(
        rig.editor
            .run("return load('res://subject.gd').source_code"),
        saved
    );
    assert_eq!(
        rig.verdict("res://other.gd", "func a():\n-\n+\tSubject.fresh()")
            .errors
            .len(),
        1
    );

    // The same code does run when it is loaded, so the test above could have failed.
    let code = crate::Diff::new(&code)
        .after
        .replace("class_name Subject", "");
    rig.editor.run_with(
        "var script = GDScript.new()\nscript.source_code = args\nscript.reload()",
        code.replace("subject.gd", PATH),
    );
    assert!(rig.editor.file("ran.txt").exists());
}

#[test]
fn a_scripts_place_in_the_project_gives_no_false_error() {
    let path = "res://mes scènes/50% #1+é.gd";
    let hero = "class_name Hero\nextends Node\nvar sword: Sword\n";
    let project = project()
        .file("mes scènes/50% #1+é.gd", hero)
        .file(
            "mes scènes/sword.gd",
            "class_name Sword\nextends Node\nvar hero: Hero\nfunc give(to: Hero):\n\thero = to\n",
        )
        .file("game.gd", "extends Node\nvar score := 0\n")
        .project_settings("[autoload]\nGame=\"*res://game.gd\"\n");
    let rig = Rig::new(project.start());
    let code = format!(
        "{hero}var unsaved := 1\n+const Blade = preload(\"sword.gd\")\n+static func make() -> Hero:\n+\treturn Hero.new()\n\
         func a() -> void:\n-\n+\tsword.give(self)\n+\tvar me: Hero = sword.hero\n+\tGame.score += me.unsaved + sword.hero.unsaved\n\
         +\tprint(Hero.make(), Blade.new(), \"é\")\n"
    );
    rig.passes_at(path, &code);
    rig.passes_at(path, &format!("\u{feff}{}", code.replace('\n', "\r\n")));
    assert_eq!(
        rig.verdict(path, &code.replace("sword.gd", "none.gd"))
            .errors[0]
            .line,
        4
    );
    for built_in in ["res://mes scènes/level.tscn::GDScript_a1", ""] {
        rig.passes_at(built_in, "extends Node\nfunc a():\n-\n+\tGame.score += 1");
        assert_eq!(
            rig.verdict(built_in, "extends Node\nfunc a():\n-\n+\tnothing()")
                .errors
                .len(),
            1
        );
    }
    let inner = "+class Fresh:\n+\tenum { A }\n+\tstatic func make() -> Fresh:\n+\t\treturn Fresh.new()\n\
        func a():\n-\n+\tvar all: Array[Fresh] = [Fresh.make()]\n+\tprint(all[0] is Fresh, Fresh.A)";
    rig.passes(inner);
    rig.passes_at(
        "res://mes scènes/level.tscn::GDScript_a1",
        "-\n+const Blade = preload(\"sword.gd\")",
    );
    rig.editor.finish();
}

#[test]
fn another_scripts_unsaved_member_is_not_an_error() {
    let mut rig = Rig::new(project().file("maths.gd", "class_name Maths\n").start());
    rig.live.scripts = vec![(
        "res://maths.gd".into(),
        "class_name Maths\nstatic func half(n):\n\treturn n / 2".into(),
    )];
    rig.finds(
        "func a():\n-\n+\tprint(Maths.half(2))",
        expect![[r#"
        unchecked: `half` comes from a script with unsaved changes, which Godot's compiler cannot see. Save that script.
    "#]],
    );
    // A name is not excused just because some unsaved script has it.
    assert_eq!(
        rig.verdict(PATH, "func a():\n-\n+\tprint(half(2))")
            .errors
            .len(),
        1
    );
    rig.finds(
        "func a():\n-\n+\tprint(Maths.third(2))",
        expect![[r#"
        error: Line 2, `print(Maths.third(2))`: Static function "third()" not found in base "Maths".
    "#]],
    );
    rig.editor.finish();
}

#[test]
fn another_scripts_errors_are_not_the_edits() {
    let broken = "class_name Broken\nstatic func make():\n\tvar = 1\n";
    let rig = Rig::new(project().file("broken.gd", broken).start());
    rig.finds("func a():\n-\n+\tvar made: Broken = Broken.make()\n+\tprint(made.size, Broken.make())", expect![[r#"
        unchecked: The new code uses a script that Godot cannot load. Fix or save that script: Could not parse global class "Broken" from "res://broken.gd".
    "#]]);
}

#[test]
fn a_built_in_script_can_use_its_own_classes() {
    let scene = "[gd_scene format=3]\n[sub_resource type=\"GDScript\" id=\"GDScript_a\"]\nscript/source = \"extends Node\"\n\
        [node name=\"Root\" type=\"Node\"]\nscript = SubResource(\"GDScript_a\")\n";
    let rig = Rig::new(project().file("level.tscn", scene).start());
    rig.editor.open_scene("res://level.tscn");
    let code =
        "extends Node\nclass Item:\n\tvar size := 1\nfunc a():\n-\n+\tprint(Item.new().size)";
    rig.passes_at("res://level.tscn::GDScript_a", code);
    rig.editor.finish();
}
