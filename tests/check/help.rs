//! Errors come with the real signature, or the nearest real names.

use expect_test::{Expect, expect};

use crate::projects::game;

#[track_caller]
fn check(line: &str, expected: Expect) {
    let diff = format!("extends Enemy\nfunc a(enemy: Enemy):\n-\n+\t{line}");
    game().finds(&diff, expected);
}

#[test]
fn a_wrong_call_gets_another_scripts_signature() {
    check(
        "enemy.hurt()",
        expect![[r#"
            error: Line 3, `enemy.hurt()`: Too few arguments for "hurt()" call. Expected at least 1 but received 0. Its signature is `func hurt(amount: int, by: Node = null) -> void`.
        "#]],
    );
}

#[test]
fn a_wrong_argument_gets_an_inherited_signature() {
    check(
        "hurt(\"a\")",
        expect![[r#"
            error: Line 3, `hurt("a")`: Cannot pass a value of type "String" as "int".
            error: Line 3, `hurt("a")`: Invalid argument for "hurt()" function: argument 1 should be "int" but is "String". Its signature is `func hurt(amount: int, by: Node = null) -> void`.
        "#]],
    );
}

#[test]
fn a_wrong_call_gets_the_engines_signature() {
    check(
        "enemy.look_at()",
        expect![[r#"
            error: Line 3, `enemy.look_at()`: Too few arguments for "look_at()" call. Expected at least 1 but received 0. Its signature is `Node2D.look_at`.
        "#]],
    );
}

#[test]
fn a_misspelt_function_gets_a_scripts_nearest() {
    check(
        "hurd(1)",
        expect![[r#"
            error: Line 3, `hurd(1)`: Function "hurd()" not found in base self. Nearest: `func hurt(amount: int, by: Node = null) -> void`.
        "#]],
    );
}

#[test]
fn a_misspelt_function_gets_the_engines_nearest() {
    check(
        "look_att(Vector2())",
        expect![[r#"
            error: Line 3, `look_att(Vector2())`: Function "look_att()" not found in base self. Nearest: `Node2D.look_at`.
        "#]],
    );
}

#[test]
fn a_singleton_is_named_in_the_message() {
    check(
        "Input.is_action_presed(\"ui_up\")",
        expect![[r#"
            error: Line 3, `Input.is_action_presed("ui_up")`: Static function "is_action_presed()" not found in base "Input". Nearest: `Input.is_action_pressed`.
        "#]],
    );
}

#[test]
fn a_misspelt_constant_gets_the_nearest() {
    check(
        "print(Node.PROCESS_MODE_ALWAIS)",
        expect![[r#"
            error: Line 3, `print(Node.PROCESS_MODE_ALWAIS)`: Cannot find member "PROCESS_MODE_ALWAIS" in base "Node". Nearest: `Node.PROCESS_MODE_ALWAYS`, `Node.process_mode`.
        "#]],
    );
}

#[test]
fn godots_own_suggestion_is_enough() {
    check(
        "print(rand_range(1, 2))",
        expect![[r#"
            error: Line 3, `print(rand_range(1, 2))`: Function "rand_range()" not found in base self. Did you mean to use "randf_range()"?
        "#]],
    );
}

#[test]
fn a_godot_3_method_gets_its_new_name() {
    check(
        "print([].empty())",
        expect![[r#"
            error: Line 3, `print([].empty())`: Cannot find member "empty" in base "Array". Godot 4 calls it `is_empty`.
        "#]],
    );
}

#[test]
fn a_removed_keyword_gets_godots_message() {
    check(
        "yield(enemy, \"ready\")",
        expect![[r#"
            error: Line 3, `yield(enemy, "ready")`: "yield" was removed in Godot 4. Use "await" instead.
        "#]],
    );
}
