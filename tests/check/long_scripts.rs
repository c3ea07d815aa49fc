//! Scripts that are too long to compile whole.

use expect_test::{Expect, expect};

use crate::diffs::{parse, show};
use crate::projects::{PATH, game};

#[track_caller]
fn check(diff: &str, expected: Expect) {
    let (verdict, _) = game().check(PATH, &parse(diff));
    expected.assert_eq(&show(&verdict));
}

/// A script of 100,000 lines.
fn huge_script() -> String {
    let mut script = String::from(
        "extends Node\nclass Inner:\n\tvar a := 1\n\tfunc _init(n: int):\n\t\ta = n\n",
    );
    for index in 0..20_000 {
        script += &format!("var v{index} := {index}\nfunc f{index}(a: int) -> int:\n");
        script += &format!("\tvar b := a + v{index}\n\treturn b\n\n");
    }
    script
}

#[test]
fn good_code_passes_in_100_000_lines() {
    let answer = "func a() -> void:\n-\n+\tprint(f7(v19999), Inner.new(1).a)";
    check(&(huge_script() + answer), expect![""]);
}

#[test]
fn a_wrong_call_is_found_in_100_000_lines() {
    check(
        &(huge_script() + "func a() -> void:\n-\n+\tprint(f7())"),
        expect![[r#"
            error: Line 100007, `print(f7())`: Too few arguments for "f7()" call. Expected at least 1 but received 0. Its signature is `func f7(a: int) -> int`.
        "#]],
    );
}

#[test]
fn a_broken_user_is_found_in_100_000_lines() {
    let edit = "-var v9000 := 9000\n+var v9000 := \"\"";
    check(
        &huge_script().replace("var v9000 := 9000", edit),
        expect![[r#"
            error: Line 45008, `var b := a + v9000`: Invalid operands "int" and "String" for "+" operator.
            error: Line 45008, `var b := a + v9000`: Cannot infer the type of "b" variable because the value doesn't have a set type.
        "#]],
    );
}

#[test]
fn a_huge_chain_of_inferred_return_types_is_still_checked() {
    let mut script = String::from("func f0():\n\treturn 0\n");
    for index in 1..20_000 {
        script += &format!("func f{index}():\n\treturn f{}()\n", index - 1);
    }
    check(
        &(script + "func a():\n-\n+\tprint(f19999(1))"),
        expect![[r#"
            error: Line 40002, `print(f19999(1))`: Too many arguments for "f19999()" call. Expected at most 0 but received 1. Its signature is `func f19999()`.
        "#]],
    );
}

#[test]
fn one_function_can_be_too_large() {
    let body = "\tprint(\"one function can be too long\")\n".repeat(100_000);
    check(
        &format!("func a() -> void:\n{body}-\n+\tprint(1)"),
        expect![[r#"
            unchecked: The code that this edit touches is over 512 KiB. Split it into smaller parts.
        "#]],
    );
}

#[test]
fn each_side_may_send_more_than_a_socket_holds() {
    let body = "\tprint(a_name_that_is_declared_nowhere_in_this_script)\n".repeat(9_000);
    let diff = format!("func a() -> void:\n{body}-\n+\tprint(1)");
    check(&diff, expect![""]);
}
