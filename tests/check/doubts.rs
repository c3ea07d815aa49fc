//! Mistakes that compile: members, node paths and input actions that do not exist.

use expect_test::expect;

use crate::projects::game;

const HEADER: &str = "extends Node2D
func a(enemy: Enemy, body: Node, event: InputEvent, data: Dictionary, any):";

/// The diff that makes `lines` the body of a function, from line 3 on.
fn answer(lines: &[&str]) -> String {
    let mut diff = format!("{HEADER}\n-\n");
    for line in lines {
        diff += &format!("+\t{line}\n");
    }
    diff
}

#[test]
fn a_member_that_a_script_lacks_is_doubted() {
    let diff = answer(&[
        "enemy.take_damge()",
        "print(enemy.helth + 1)",
        "Game.add_scroe(1)",
    ]);
    let expected = expect![[r#"
        doubt: Line 3, `enemy.take_damge()`: Enemy has no member "take_damge". Nearest: `func take_damage() -> void`.
        doubt: Line 4, `print(enemy.helth + 1)`: Enemy has no member "helth". Nearest: `var health := 3`.
        doubt: Line 5, `Game.add_scroe(1)`: res://game.gd has no member "add_scroe". Nearest: `func add_score(points: int) -> void`.
    "#]];
    game().finds(&diff, expected);
}

#[test]
fn a_member_that_an_engine_class_lacks_is_doubted() {
    let diff = answer(&[
        "get_tree().change_scene(\"a\")",
        "$Body/Sprite.flip_hh = true",
        "(body as Timer).play()",
        "super.get_class()",
    ]);
    let expected = expect![[r#"
        doubt: Line 3, `get_tree().change_scene("a")`: SceneTree has no member "change_scene". Nearest: `SceneTree.change_scene_to_file`, `SceneTree.change_scene_to_node`, `SceneTree.change_scene_to_packed`.
        doubt: Line 4, `$Body/Sprite.flip_hh = true`: Node has no member "flip_hh".
        doubt: Line 5, `(body as Timer).play()`: Timer has no member "play".
    "#]];
    game().finds(&diff, expected);
}

#[test]
fn a_member_in_an_elif_is_doubted() {
    let diff = answer(&[
        "if data:",
        "\tpass",
        "elif not (body as Control).rect_size:",
        "\tpass",
    ]);
    let expected = expect![[r#"
        doubt: Line 5, `elif not (body as Control).rect_size:`: Control has no member "rect_size". Nearest: `Control.size`, `Control.reset_size`, `Control.set_size`.
    "#]];
    game().finds(&diff, expected);
}

#[test]
fn members_in_a_match_are_doubted() {
    let diff = answer(&[
        "match $\"Score Label\".texxt:",
        "\t1:",
        "\t\tprint(1,",
        "\t\t\tenemy.get_parent().pressedd)",
    ]);
    let expected = expect![[r#"
        doubt: Line 3, `match $"Score Label".texxt:`: Node has no member "texxt".
        doubt: Line 6, `enemy.get_parent().pressedd)`: Node has no member "pressedd".
    "#]];
    game().finds(&diff, expected);
}

#[test]
fn a_member_in_an_initial_value_is_doubted() {
    game().finds(
        "extends Node\n-\n+@onready var size = get_viewport().sizee",
        expect![[r#"
            doubt: Line 2, `@onready var size = get_viewport().sizee`: Viewport has no member "sizee".
        "#]],
    );
}

#[test]
fn members_in_a_lambda_are_doubted() {
    let diff = answer(&[
        "ready.connect(func(other: Enemy):",
        "\tif other.health:",
        "\t\t(other as Node).queue_fre()",
        "\telse:",
        "\t\tScene.instance())",
    ]);
    let expected = expect![[r#"
        doubt: Line 5, `(other as Node).queue_fre()`: Node has no member "queue_fre". Nearest: `Node.queue_free`.
        doubt: Line 7, `Scene.instance())`: PackedScene has no member "instance". Godot 4 calls it `instantiate`.
    "#]];
    let diff = diff + "const Scene = preload(\"subject.tscn\")";
    game().finds(&diff, expected);
}

#[test]
fn a_member_of_a_subclass_is_not_doubted() {
    game().passes(&answer(&[
        "body.take_damage()",
        "print(event.pressed, body.position.x)",
    ]));
}

#[test]
fn a_member_of_an_untyped_value_is_not_doubted() {
    game().passes(&answer(&[
        "print(data.anything, any.anything, any.a.b())",
        "data.keys().map(func(body): return body.anything)",
    ]));
}

#[test]
fn members_of_enums_and_classes_are_left_to_godot() {
    game().passes(&answer(&[
        "print(Game.Mode.keys(), Game.Mode.EASY, Enemy.new().health, Vector2.ZERO.x)",
        "print(Node.ProcessMode.PROCESS_MODE_ALWAYS)",
        "print(Side.SIDE_TOP, Key.KEY_A, Error.OK, Variant.Type.TYPE_INT)",
    ]));
}

#[test]
fn a_member_that_the_script_tests_for_is_not_doubted() {
    game().passes(&answer(&["if body.has_method(\"later\"): body.later()"]));
}

#[test]
fn members_that_classdb_does_not_list_are_not_doubted() {
    game().passes(&answer(&[
        "body.CSharpMethod()",
        "print(body.script)",
        "body.free()",
    ]));
}

#[test]
fn an_access_on_a_patterns_line_is_no_error() {
    game().passes(&answer(&["match any:", "\t1: body.queue_free()"]));
}

#[test]
fn a_member_that_the_script_used_before_is_not_doubted() {
    game().passes("func a(body: Node):\n\tbody.dynamic()\n-\n+\tbody.dynamic()");
}

#[test]
fn a_member_that_the_answer_declares_is_not_doubted() {
    game().passes("+var fresh := 1\nfunc a(body: Node):\n-\n+\tbody.fresh = 2");
}

#[test]
fn each_node_that_the_scene_lacks_is_doubted_once() {
    let diff = answer(&[
        "print($Sprite, $Body/Sprit, %Clok, $\"Score Lable\", get_node(^\"Bodi\"), $Sprite)",
    ]);
    let expected = expect![[r#"
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Sprite". Nearest: "Body/Sprite".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Body/Sprit". Nearest: "Body/Sprite", "Body".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "%Clok". Nearest: "%Clock".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Score Lable". Nearest: "Score Label".
        doubt: Line 3, `print($Sprite, $Body/Sprit, %Clok, $"Score Lable", get_node(^"Bodi"), $Sprite)`: The scene has no node "Bodi". Nearest: "Body".
    "#]];
    game().finds(&diff, expected);
}

#[test]
fn an_action_that_the_input_map_lacks_is_doubted() {
    let diff = answer(&[
        "print(Input.is_action_just_pressed(&\"jmup\"), Input.get_axis(\"ui_left\", 'right'))",
    ]);
    let expected = expect![[r#"
        doubt: Line 3, `print(Input.is_action_just_pressed(&"jmup"), Input.get_axis("ui_left", 'right'))`: The Input Map has no action "jmup". Nearest: "jump".
        doubt: Line 3, `print(Input.is_action_just_pressed(&"jmup"), Input.get_axis("ui_left", 'right'))`: The Input Map has no action "right".
    "#]];
    game().finds(&diff, expected);
}

#[test]
fn nodes_that_exist_or_are_outside_the_scene_are_not_doubted() {
    game().passes(&answer(&[
        "print($Body/Sprite, %Clock, $%Clock, %\"Clock\", $\"Score Label\")",
        "print($\"..\", get_node(\"/root/Game\"))",
    ]));
}

#[test]
fn text_that_only_looks_like_a_node_path_is_not_doubted() {
    game().passes(&answer(&[
        "print(any %any, \"$Nothing\") # $No",
        "print(any",
        "\t%any)",
    ]));
}

#[test]
fn a_path_that_is_relative_built_or_optional_is_not_doubted() {
    game().passes(&answer(&[
        "print(body.get_node(\"Other\"), get_node(\"Slot\" + any), get_node_or_null(\"No\"))",
    ]));
}

#[test]
fn an_action_that_exists_or_is_built_is_not_doubted() {
    game().passes(&answer(&[
        "print(event.is_action(\"jump\"), Input.is_action_pressed(\"p%d\" % 1))",
    ]));
}

#[test]
fn a_name_that_the_script_makes_or_tests_for_is_not_doubted() {
    game().passes(&answer(&[
        "if has_node(\"Maybe\"): print($Maybe)",
        "body.name = \"Made\"",
        "InputMap.add_action(\"dash\")",
        "print($Made, Input.is_action_pressed(\"dash\"))",
    ]));
}

#[test]
fn a_node_that_the_script_used_before_is_not_doubted() {
    game().passes("extends Node2D\n=func a():\n-\tprint($Spawned)\n+\tprint($Spawned, 1)");
}
