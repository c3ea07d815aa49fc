//! Warnings count where the project makes them errors, and a block's own are reported.

use expect_test::expect;

use crate::projects::{PATH, game, strict};

#[test]
fn a_warning_that_the_project_makes_an_error_counts() {
    strict().finds(
        "func a() -> void:\n-\n+\tvar n = 1\n+\tprint(n)",
        expect![[r#"
            error: Line 2, `var n = 1`: Variable "n" has no static type. (Warning treated as error.)
        "#]],
    );
}

#[test]
fn a_warning_that_godot_makes_an_error_counts() {
    strict().finds(
        "func a(d: Dictionary) -> void:\n-\n+\tvar n := d.get(1)\n+\tprint(n)",
        expect![[r#"
            error: Line 2, `var n := d.get(1)`: The variable type is being inferred from a Variant value, so it will be typed as Variant. (Warning treated as error.)
        "#]],
    );
}

#[test]
fn a_probe_does_not_hide_unreachable_code() {
    strict().finds(
        "func a(node: Node) -> void:\n\treturn\n-\n+\tnode.queue_free()",
        expect![[r#"
            error: Line 3, `node.queue_free()`: Unreachable code (statement after return) in function "a()". (Warning treated as error.)
        "#]],
    );
}

#[test]
fn other_warnings_do_not_count() {
    strict().passes("func a() -> void:\n-\n+\tvar unused := 1");
}

#[test]
fn a_variable_that_another_function_uses_is_not_unused() {
    strict().passes(
        "var _n := 1\n\
         func a() -> void:\n\
         -\tprint(_n)\n\
         +\tprint(1)\n\
         func b(m: int) -> void:\n\
         \tprint(_n, m)",
    );
}

#[test]
fn removing_the_last_use_of_a_variable_counts() {
    strict().finds(
        "var _n := 1\nfunc a() -> void:\n-\tprint(_n)\n+\tprint(1)",
        expect![[r#"
            error: Line 1, `var _n := 1`: The class variable "_n" is declared but never used in the class. (Warning treated as error.)
        "#]],
    );
}

#[test]
fn a_block_gets_its_own_errors_and_warnings() {
    let rig = game();
    let text = "var n: int = \"old\"\n\
                func a() -> void:\n\
                \tvar unused := 1\n\
                \tprint(missing)\n\
                func b():\n\
                \tvar = 1";
    let port = rig.editor.lsp_port();
    let diagnose = rig.checker.diagnose_block(port, PATH, text, 1..4);
    let mut shown = String::new();
    for found in rig.runtime.block_on(diagnose).unwrap() {
        shown += &format!("{} {:?} {}\n", found.line, found.severity, found.message);
    }
    let expected = expect![[r#"
        3 Error Identifier "missing" not declared in the current scope.
        2 Warning (UNUSED_VARIABLE): The local variable "unused" is declared but never used in the block. If this is intended, prefix it with an underscore: "_unused".
    "#]];
    expected.assert_eq(&shown);
}
