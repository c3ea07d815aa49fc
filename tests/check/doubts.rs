//! Mistakes that compile: members, node paths and input actions that do not exist.

use expect_test::expect;

use crate::{Rig, project};

const SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://subject.gd" id="1"]
[node name="Root" type="Node2D"]
script = ExtResource("1")
[node name="Body" type="Node2D" parent="."]
[node name="Sprite" type="Sprite2D" parent="Body"]
[node name="Score Label" type="Label" parent="."]
[node name="Clock" type="Timer" parent="."]
unique_name_in_owner = true
"#;
const SETTINGS: &str =
    "[autoload]\nGame=\"*res://game.gd\"\n[input]\njump={\n\"deadzone\": 0.5,\n\"events\": []\n}\n";

fn game() -> Rig {
    let project = project()
        .file("subject.tscn", SCENE)
        .file("game.gd", "extends Node\nenum Mode { EASY }\nfunc add_score(points: int) -> void:\n\tprint(points)\n")
        .file("enemy.gd", "class_name Enemy\nextends Node2D\nvar health := 3\nfunc take_damage() -> void:\n\tpass\n");
    Rig::new(project.project_settings(SETTINGS).start())
}

fn answer(lines: &[&str]) -> String {
    let lines: String = lines.iter().map(|line| format!("\n+\t{line}")).collect();
    format!(
        "extends Node2D\nfunc a(enemy: Enemy, body: Node, event: InputEvent, data: Dictionary, any):\n-{lines}\n"
    )
}

#[test]
fn members_that_nothing_has_are_doubted() {
    let rig = game();
    let wrong = [
        "enemy.take_damge()",
        "print(enemy.helth + 1)",
        "Game.add_scroe(1)",
        "get_tree().change_scene(\"a\")",
        "$Body/Sprite.flip_hh = true",
        "if data:",
        "\tpass",
        "elif not (body as Control).rect_size:",
        "\tpass",
        "match $\"Score Label\".texxt:",
        "\t1:",
        "\t\tprint(1,",
        "\t\t\tenemy.get_parent().pressedd)",
        "(body as Timer).play()",
        "super.get_class()",
    ];
    rig.finds(&answer(&wrong), expect![[r#"
        doubt: Line 3, `enemy.take_damge()`: Enemy has no member "take_damge". Nearest: `func take_damage() -> void`.
        doubt: Line 4, `print(enemy.helth + 1)`: Enemy has no member "helth". Nearest: `var health := 3`.
        doubt: Line 5, `Game.add_scroe(1)`: res://game.gd has no member "add_scroe". Nearest: `func add_score(points: int) -> void`.
        doubt: Line 6, `get_tree().change_scene("a")`: SceneTree has no member "change_scene". Nearest: `SceneTree.change_scene_to_file`, `SceneTree.change_scene_to_node`, `SceneTree.change_scene_to_packed`.
        doubt: Line 7, `$Body/Sprite.flip_hh = true`: Node has no member "flip_hh".
        doubt: Line 10, `elif not (body as Control).rect_size:`: Control has no member "rect_size". Nearest: `Control.size`, `Control.reset_size`, `Control.set_size`.
        doubt: Line 12, `match $"Score Label".texxt:`: Node has no member "texxt".
        doubt: Line 15, `enemy.get_parent().pressedd)`: Node has no member "pressedd".
        doubt: Line 16, `(body as Timer).play()`: Timer has no member "play".
    "#]]);
    rig.finds(
        "extends Node\n-\n+@onready var size = get_viewport().sizee",
        expect![[r#"
        doubt: Line 2, `@onready var size = get_viewport().sizee`: Viewport has no member "sizee".
    "#]],
    );
    let lambda = [
        "ready.connect(func(other: Enemy):",
        "\tif other.health:",
        "\t\t(other as Node).queue_fre()",
        "\telse:",
        "\t\tScene.instance())",
    ];
    rig.finds(
        &format!("{}const Scene = preload(\"subject.tscn\")", answer(&lambda)),
        expect![[r#"
        doubt: Line 5, `(other as Node).queue_fre()`: Node has no member "queue_fre". Nearest: `Node.queue_free`.
        doubt: Line 7, `Scene.instance())`: PackedScene has no member "instance". Godot 4 calls it `instantiate`.
    "#]],
    );
    rig.editor.finish();
}

#[test]
fn members_that_may_exist_are_not() {
    let rig = game();
    rig.passes(&answer(&[
        "body.take_damage()",
        "print(event.pressed, body.position.x, data.anything, any.anything, any.a.b(), body.script)",
        "print(Game.Mode.keys(), Game.Mode.EASY, Enemy.new().health, Vector2.ZERO.x, Node.ProcessMode.PROCESS_MODE_ALWAYS)",
        "if body.has_method(\"later\"): body.later()",
        "print(Side.SIDE_TOP, Key.KEY_A, Error.OK, Variant.Type.TYPE_INT)",
        "body.CSharpMethod()",
        "data.keys().map(func(body): return body.anything)",
        "match any:",
        "\t1: body.queue_free()",
        "body.free()",
    ]));
    rig.passes("func a(body: Node):\n\tbody.dynamic()\n-\n+\tbody.dynamic()");
    rig.passes("+var fresh := 1\nfunc a(body: Node):\n-\n+\tbody.fresh = 2");
    rig.editor.finish();
}

#[test]
fn new_node_paths_and_actions_are_checked_against_the_facts() {
    let rig = game();
    let wrong = [
        "print($Sprite, $Body/Sprit, %Clok, $\"Score Lable\", get_node(^\"Bodi\"), $Sprite)",
        "print(Input.is_action_just_pressed(&\"jmup\"), Input.get_axis(\"ui_left\", 'right'))",
    ];
    rig.finds(&answer(&wrong), expect![[r#"
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Sprite". Nearest: "Body/Sprite".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Body/Sprit". Nearest: "Body/Sprite", "Body".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "%Clok". Nearest: "%Clock".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Score Lable". Nearest: "Score Label".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Bodi". Nearest: "Body".
        doubt: Line 4, `print(Input.is_action_just_pressed(&"jmup"), Input.get_axis("ui_left", 'right'))`: The Input Map has no action "jmup". Nearest: "jump".
        doubt: Line 4, `print(Input.is_action_just_pressed(&"jmup"), Input.get_axis("ui_left", 'right'))`: The Input Map has no action "right".
    "#]]);
    rig.passes(&answer(&[
        "print($Body/Sprite, %Clock, $%Clock, %\"Clock\", $\"Score Label\", $\"..\", get_node(\"/root/Game\"))",
        "print(any %any, \"$Nothing\", body.get_node(\"Other\"), get_node(\"Slot\" + any), get_node_or_null(\"No\")) # $No",
        "print(event.is_action(\"jump\"), Input.is_action_pressed(\"p%d\" % 1))",
        "if has_node(\"Maybe\"): print($Maybe)",
        "body.name = \"Made\"",
        "InputMap.add_action(\"dash\")",
        "print($Made, Input.is_action_pressed(\"dash\"))",
    ]));
    rig.passes("extends Node2D\n=func a():\n-\tprint($Spawned)\n+\tprint($Spawned, 1)");
    rig.editor.finish();
}
