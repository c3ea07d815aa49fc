//! The answer is still checked while the user has a half-typed statement in the script.

use expect_test::expect;

use crate::diffs::show;
use crate::projects::{PATH, game, strict};

/// Checks a right answer and a wrong one in place of `ANSWER`.
#[track_caller]
fn check(diff: &str) {
    let rig = game();
    rig.passes(&diff.replace("ANSWER", "print(hp, \"right\")"));

    let verdict = rig.verdict(PATH, &diff.replace("ANSWER", "print(missing, \"wrong\")"));
    let shown = show(&verdict);
    assert_eq!(shown.lines().count(), 1, "{shown}{diff}");
    assert!(shown.starts_with("error"), "{shown}{diff}");
    assert!(shown.contains("\"missing\" not declared"), "{shown}{diff}");
}

/// Checks answers above and below the `typed` lines, in the same function.
#[track_caller]
fn check_beside(typed: &str) {
    let typed = typed.replace('\n', "\n\t");
    let header = "func a(hp, player):\n\tprint(0)";
    let next = "func b():\n\tprint(\"b\")";
    check(&format!("{header}\n\t{typed}\n+\tANSWER\n{next}"));
    check(&format!("{header}\n+\tANSWER\n\t{typed}\n{next}"));
    check(&format!("{header}\n+\tANSWER\n\t{typed}"));
}

#[track_caller]
fn check_between_functions(typed: &str) {
    let function = "func a(hp):\n\tprint(0)\n+\tANSWER";
    check(&format!("func b():\n\tpass\n{typed}\n\n{function}"));
    check(&format!("{function}\n{typed}\n\nfunc b():\n\tpass"));
}

#[test]
fn an_unfinished_declaration() {
    check_beside("var x = ");
    check_beside("var = 1");
    check_beside("var x:");
    check_beside("const");
}

#[test]
fn an_unfinished_expression() {
    check_beside("player.");
    check_beside("hp = 1 +");
    check_beside("$");
    check_beside("await");
}

#[test]
fn an_unclosed_bracket() {
    check_beside("foo(1, ");
    check_beside("foo(");
    check_beside("var list = [1, [2],");
    check_beside("print(1,\n\tfoo(2,\n)");
}

#[test]
fn an_unclosed_bracket_that_takes_in_the_next_function() {
    check("func a(hp):\n\tassert(\n+\tANSWER\nfunc b():\n\tpass\nfunc c():\n\tpass");
}

#[test]
fn an_unclosed_string() {
    check_beside("print(\"a");
    check_beside("var text = 'a");
}

#[test]
fn a_broken_entry_of_a_dictionary() {
    check_beside("var data = {\n\t1: ,\n\t2: 3,\n}");
}

#[test]
fn a_header_with_no_body() {
    check_beside("if hp");
    check_beside("if hp > (");
    check_beside("for i in");
    check_beside("while");
    check_beside("match");
}

#[test]
fn a_header_with_a_body() {
    check_beside("if hp\n\tprint(1)\nelse:\n\tprint(2)");
    check_beside("if foo(hp,\n\tprint(1)");
    check_beside("for i in\n\tbreak");
    check_beside("match\n\t1: pass");
}

#[test]
fn an_unfinished_branch() {
    check_beside("if hp:\n\tpass\nelif\n\tprint(1)\nelse:\n\tpass");
    check_beside("if hp:\n\tpass\nelse");
    check_beside("else:\n\tprint(1)");
}

#[test]
fn an_unfinished_pattern() {
    check_beside("match hp:\n\t1\n\t2: pass");
    check_beside("match hp:\n\t[1,\n\t2: pass");
    check_beside("match hp:\n\t1\n\t\tprint(1)");
}

#[test]
fn a_statement_at_the_wrong_depth() {
    check_beside("print(1)\n\tprint(2)");
}

#[test]
fn several_half_typed_statements() {
    check_beside("var x = \nfoo(1, \nvar y = 1\nprint(\"a");
}

#[test]
fn a_half_typed_member() {
    check_between_functions("var x = ");
    check_between_functions("func");
    check_between_functions("func c(");
    check_between_functions("enum {");
    check_between_functions("@expo");
    check_between_functions("@export\nvar");
    check_between_functions("va");
    check_between_functions("const X = \"a");
}

#[test]
fn a_half_typed_property() {
    check_between_functions("var x: int = :\n\tset(value):\n\t\tx = value");
}

#[test]
fn a_half_typed_statement_in_the_answers_lambda() {
    check("func a(hp):\n\tprint(func():\n\t\tvar x = \n+\t\tANSWER\n\t)");
    check("func a(hp):\n\tprint(func():\n\t\tfoo(1, \n+\t\tANSWER\n\t)");
}

#[test]
fn a_half_typed_header_above_the_answer() {
    check("func a(hp):\n\tif hp ==\n+\t\tANSWER");
}

#[test]
fn typing_elsewhere_that_cannot_be_neutralised_is_left_out() {
    let broken = "\tvar = 1\n".repeat(10);
    check(&format!("func b():\n{broken}func a(hp):\n+\tANSWER"));
}

#[test]
fn a_half_typed_return_still_returns() {
    game().passes("func a(hp) -> int:\n-\treturn 0\n+\tprint(hp)\n\treturn max(1, ");
}

#[test]
fn a_name_that_the_statement_may_declare_is_not_the_answers_error() {
    game().finds(
        "func a():\n\tvar speed = \n+\tprint(speed)",
        expect![[r#"
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected expression for variable initial value after "=".
        "#]],
    );
}

#[test]
fn errors_that_follow_from_such_a_name_are_not_the_answers() {
    game().finds(
        "func a():\n\
         \tvar speed := max(1, \n\
         +\tvar twice := speed * 2\n\
         +\tvar again := twice\n\
         +\tprint(again)",
        expect![[r#"
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected expression as the function argument.
        "#]],
    );
}

#[test]
fn a_half_typed_loop_may_declare_its_variable() {
    game().finds(
        "func a():\n\tfor item in\n+\t\tprint(item)",
        expect![[r#"
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected iterable after "in".
        "#]],
    );
}

#[test]
fn a_half_typed_member_may_be_used_anywhere() {
    game().finds(
        "func a():\n+\tprint(speed)\nvar speed = ",
        expect![[r#"
            unchecked: Godot stops at an error on line 3, before it checks the new code. Fix that first: Expected expression for variable initial value after "=".
        "#]],
    );
}

#[test]
fn a_half_typed_signature_may_declare_parameters() {
    game().finds(
        "func a(speed, :\n+\tprint(speed)",
        expect![[r#"
            unchecked: Godot stops at an error on line 1, before it checks the new code. Fix that first: Expected parameter name.
        "#]],
    );
}

#[test]
fn a_half_typed_local_declares_nothing_in_another_function() {
    game().finds(
        "func b():\n\tvar speed = \nfunc a():\n+\tprint(speed)",
        expect![[r#"
            error: Line 4, `print(speed)`: Identifier "speed" not declared in the current scope.
        "#]],
    );
}

#[test]
fn other_errors_are_reported_beside_such_a_name() {
    game().finds(
        "func a():\n\tvar speed = \n+\tprint(speed)\n+\tprint(missing)",
        expect![[r#"
            error: Line 4, `print(missing)`: Identifier "missing" not declared in the current scope.
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected expression for variable initial value after "=".
        "#]],
    );
}

#[test]
fn a_parameter_that_only_the_statement_uses_is_not_unused() {
    strict().finds(
        "-func a() -> void:\n+func a(speed: int) -> void:\n\tprint(speed, ",
        expect![[r#"
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected closing ")" after call arguments.
        "#]],
    );
}

#[test]
fn the_answers_syntax_error_below_the_statement_is_an_error() {
    game().finds(
        "func a():\n\tvar x = \n+\tprint(1 +)",
        expect![[r#"
            error: Line 3, `print(1 +)`: Expected expression after "+" operator.
        "#]],
    );
}

#[test]
fn the_answers_syntax_error_above_the_statement_is_an_error() {
    game().finds(
        "func a():\n+\tprint(1 +)\n\tvar x = ",
        expect![[r#"
            error: Line 2, `print(1 +)`: Expected expression after "+" operator.
        "#]],
    );
}

#[test]
fn a_statement_that_the_answer_broke_is_not_neutralised() {
    game().finds(
        "func a(hp):\n\tif hp:\n-\t\tprint(1)\n\tprint(2)\n\tvar x = ",
        expect![[r#"
            error: Line 2, `if hp:`: Expected indented block after "if" block.
        "#]],
    );
}

#[test]
fn a_statement_that_the_answer_completes_is_not_neutralised() {
    game().passes("func a():\n\tprint(1,\n+\t\t2)\n\tvar x = ");
}

#[test]
fn a_repair_is_checked_beside_a_half_typed_statement() {
    game().finds(
        "func a(hp):\n-\tif hp\n+\tif missing:\n\t\tprint(1)\n\tvar x = ",
        expect![[r#"
            error: Line 2, `if missing:`: Identifier "missing" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_declaration_after_an_unclosed_bracket_is_checked() {
    game().passes("func a() -> void:\n\tprint(1,\n-\n+\tvar n := 1\n");
}

#[test]
fn a_half_typed_base_class_blocks_the_check() {
    game().finds(
        "extends\nfunc a():\n+\tprint(1)",
        expect![[r#"
            unchecked: Godot stops at an error on line 1, before it checks the new code. Fix that first: Expected superclass name after "extends".
        "#]],
    );
}

#[test]
fn too_many_broken_statements_block_the_check() {
    let broken = "\tvar = 1\n".repeat(10);
    game().finds(
        &format!("func a():\n{broken}+\tprint(1)"),
        expect![[r#"
            unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected variable name after "var".
        "#]],
    );
}
