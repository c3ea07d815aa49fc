//! Which errors are the edit's fault.

use expect_test::expect;

use crate::projects::game;

#[test]
fn good_code_passes() {
    game().passes("extends Node\nfunc a() -> void:\n-\n+\tprint(1)\n");
}

#[test]
fn an_unknown_name_in_the_answer_is_an_error() {
    game().finds(
        "extends Node\nfunc a() -> void:\n-\n+\tprint(helth)\nvar health := 3",
        expect![[r#"
            error: Line 3, `print(helth)`: Identifier "helth" not declared in the current scope. Nearest: `var health := 3`.
        "#]],
    );
}

#[test]
fn a_statement_has_only_its_first_syntax_error() {
    game().finds(
        "extends Node\nfunc a() -> void:\n\tpass\n-\n+\tif true\n+\t\tpass\n",
        expect![[r#"
            error: Line 4, `if true`: Expected ":" after "if" condition.
        "#]],
    );
}

#[test]
fn an_unclosed_bracket_in_the_answer_is_an_error() {
    game().finds(
        "extends Node\nfunc a() -> void:\n\tpass\n-\n+\tprint((1)\n",
        expect![[r#"
            error: Line 4, `print((1)`: Expected closing ")" after call arguments.
        "#]],
    );
}

#[test]
fn a_broken_pattern_in_an_empty_match_is_an_error() {
    game().finds(
        "func a(n: int) -> void:\n\tmatch n:\n-\n+\t\t1 print(n)\n",
        expect![[r#"
            error: Line 3, `1 print(n)`: Expected ":" or "when" after "match" patterns.
        "#]],
    );
}

#[test]
fn old_errors_may_move_even_if_they_name_a_line() {
    game().passes(
        "extends Node\n\
         func a() -> void:\n\
         -\n\
         +\tprint(1)\n\
         +\tprint(2)\n\
         \tprint({\n\
         \t\t1: 1,\n\
         \t\t1: old})\n",
    );
}

#[test]
fn an_old_error_in_another_function_does_not_count() {
    game().passes(
        "func a() -> void:\n-\n+\tprint(1)\nfunc other() -> void:\n\tvar n: int = \"text\"\n",
    );
}

#[test]
fn an_old_error_does_not_excuse_a_second_one_like_it() {
    game().finds(
        "extends Node\nfunc a() -> void:\n-\n+\tprint(old)\n\tprint(old)\n",
        expect![[r#"
            error: Line 3, `print(old)`: Identifier "old" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_line_in_a_message_is_the_scripts_whatever_was_left_out() {
    game().finds(
        "extends Node\n# a\n\n# b\nfunc a() -> void:\n-\n+\tprint({\n+\t\t1: 1,\n+\t\t1: 2})\n",
        expect![[r#"
            error: Line 8, `1: 2})`: Key "1" was already used in this dictionary (at line 7).
        "#]],
    );
}

#[test]
fn a_new_parameter_breaks_a_caller() {
    game().finds(
        "-func a(x: int) -> int:\n\
         +func a(x: int, y: int) -> int:\n\
         =\treturn x\n\
         func b() -> void:\n\
         \tprint(a(1) + 1)\n",
        expect![[r#"
            error: Line 4, `print(a(1) + 1)`: Too few arguments for "a()" call. Expected at least 2 but received 1. Its signature is `func a(x: int, y: int) -> int`.
        "#]],
    );
}

#[test]
fn a_new_await_breaks_a_caller() {
    game().finds(
        "extends Node\n\
         func a(x: int) -> int:\n\
         +\tawait ready\n\
         \treturn x\n\
         func b() -> void:\n\
         \tprint(a(1) + 1)\n",
        expect![[r#"
            error: Line 6, `print(a(1) + 1)`: Function "a()" is a coroutine, so it must be called with "await".
        "#]],
    );
}

#[test]
fn a_renamed_variable_breaks_its_user() {
    game().finds(
        "-var speed := 1\n+var pace := 1\nfunc b() -> void:\n\tprint(speed)",
        expect![[r#"
            error: Line 3, `print(speed)`: Identifier "speed" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_new_type_reaches_users_through_another_variable() {
    game().finds(
        "-var a := Vector2()\n+var a := 1\nvar b := a\nfunc c() -> void:\n\tprint(b.x)",
        expect![[r#"
            error: Line 4, `print(b.x)`: Cannot find member "x" in base "int".
        "#]],
    );
}

#[test]
fn a_removed_enum_value_breaks_an_inner_class() {
    game().finds(
        "-enum { A, B }\n+enum { A }\nclass Inner:\n\tfunc c() -> void:\n\t\tprint(B)",
        expect![[r#"
            error: Line 4, `print(B)`: Identifier "B" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_new_base_class_breaks_users_of_the_old_one() {
    game().finds(
        "-extends Node2D\n+extends Node\nfunc c() -> void:\n\tprint(position)",
        expect![[r#"
            error: Line 3, `print(position)`: Identifier "position" not declared in the current scope. Nearest: `Node2D.set_position`, `Node2D.get_position`, `Node2D.global_position`.
        "#]],
    );
}

#[test]
fn a_second_function_of_one_name_is_an_error() {
    game().finds(
        "+func a() -> void:\n+\tprint(1)\nfunc a() -> void:\n\tprint(2)",
        expect![[r#"
            error: Line 3, `func a() -> void:`: Function "a" has the same name as a previously declared function.
        "#]],
    );
}

#[test]
fn emptying_a_block_is_an_error() {
    game().finds(
        "func a() -> void:\n\tif true:\n-\t\tprint(1)\n+\t\t# nothing\n",
        expect![[r#"
            error: Line 2, `if true:`: Expected indented block after "if" block.
        "#]],
    );
}

#[test]
fn another_markers_empty_block_does_not_excuse_emptying_one_like_it() {
    game().finds(
        "func a(n):\n\tif n:\n\n\tprint(1)\n\tif n:\n-\t\tprint(2)\n\tprint(3)",
        expect![[r#"
            error: Line 5, `if n:`: Expected indented block after "if" block.
        "#]],
    );
}

#[test]
fn a_coroutine_must_be_awaited_though_its_body_is_left_out() {
    game().finds(
        "signal s\nfunc a() -> int:\n\tawait s\n\treturn 1\nfunc b() -> void:\n-\n+\tprint(a())",
        expect![[r#"
            error: Line 6, `print(a())`: Function "a()" is a coroutine, so it must be called with "await".
        "#]],
    );
}

#[test]
fn an_await_in_a_lambda_makes_no_coroutine() {
    game().passes(
        "signal s\n\
         func a() -> int:\n\
         \tprint(func(): await s)\n\
         \treturn 1\n\
         func b() -> void:\n\
         -\n\
         +\tprint(a())",
    );
}

#[test]
fn a_return_that_was_missing_already_does_not_count() {
    game().passes("func a() -> int:\n\tvar n := 1\n-\n+\tn += 1\n");
}

#[test]
fn a_whole_new_body_must_return() {
    game().finds(
        "func a(\n\tn: int\n) -> int:\n-\n+\tprint(n)\n",
        expect![[r#"
            error: Line 1, `func a(`: Not all code paths return a value.
        "#]],
    );
}

#[test]
fn other_markers_and_typing_elsewhere_are_no_error() {
    game().passes(
        "func a(n: int) -> void:\n\
         \tif n:\n\
         \n\
         \tmatch n:\n\
         \n\
         -\n\
         +\tprint(n)\n\
         func b() -> int:\n\
         \n\
         func c():\n\
         \tvar = \n",
    );
}

#[test]
fn other_markers_and_typing_elsewhere_hide_no_error() {
    game().finds(
        "func a(n: int) -> void:\n\
         \tif n:\n\
         \n\
         \tmatch n:\n\
         \n\
         -\n\
         +\tprint(N)\n\
         func b() -> int:\n\
         \n\
         func c():\n\
         \tvar = \n",
        expect![[r#"
            error: Line 6, `print(N)`: Identifier "N" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_missing_base_class_blocks_the_check() {
    game().finds(
        "extends Missing\nfunc a() -> void:\n-\n+\tprint(nothing)\n",
        expect![[r#"
            unchecked: Godot stops at an error on line 1, before it checks the new code. Fix that first: Could not find base class "Missing".
        "#]],
    );
}

#[test]
fn errors_that_a_repair_uncovers_elsewhere_do_not_count() {
    game().passes(
        "var n: int = \"old\"\n\
         -func a() -> void\n\
         +func a() -> void:\n\
         =\tprint(1)\n\
         func b() -> void:\n\
         \ta(1)",
    );
}

#[test]
fn an_error_that_a_repair_uncovers_in_its_block_is_a_doubt() {
    game().finds(
        "var n: int = \"old\"\n\
         -func a() -> void\n\
         +func a() -> void:\n\
         =\tprint(hidden)\n\
         +\tprint(fresh)",
        expect![[r#"
            error: Line 4, `print(fresh)`: Identifier "fresh" not declared in the current scope.
            doubt: Line 3, `print(hidden)`: Identifier "hidden" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_repair_answers_for_a_name_that_it_removes() {
    game().finds(
        "-var speed = = 1\n+var pace = 1\nfunc b() -> void:\n\tprint(speed)",
        expect![[r#"
            error: Line 3, `print(speed)`: Identifier "speed" not declared in the current scope.
        "#]],
    );
}

#[test]
fn an_old_error_on_a_line_that_stays_as_it_was_does_not_count() {
    game().passes("=func a() -> void:\n=\tto_do()\n+\tprint(1)");
}

#[test]
fn an_old_error_on_a_changed_line_is_a_doubt() {
    game().finds(
        "=func a() -> void:\n-\tprint(old)\n+\tprint(old, 1)",
        expect![[r#"
            doubt: Line 2, `print(old, 1)`: Identifier "old" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_syntax_error_that_stays_in_the_written_lines_is_a_doubt() {
    game().finds(
        "=func a() -> void:\n=\tif true\n+\t\tprint(1)",
        expect![[r#"
            doubt: Line 2, `if true`: Expected ":" after "if" condition.
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected ":" after "if" condition.
        "#]],
    );
}

#[test]
fn one_syntax_error_in_place_of_another_is_an_error() {
    game().finds(
        "=func a() -> void:\n-\tif true\n+\tif true:\n+\t\tprint(1 +)",
        expect![[r#"
            error: Line 3, `print(1 +)`: Expected expression after "+" operator.
        "#]],
    );
}
