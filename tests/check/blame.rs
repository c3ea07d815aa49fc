//! Which errors are the edit's fault.

use expect_test::expect;

use crate::{PATH, Rig, project};

#[test]
fn only_errors_that_the_edit_brings_count() {
    let rig = Rig::new(project().start());
    rig.passes("extends Node\nfunc a() -> void:\n-\n+\tprint(1)\n");
    rig.finds(
        "extends Node\nfunc a() -> void:\n-\n+\tprint(helth)\nvar health := 3",
        expect![[r#"
        error: Line 3, `print(helth)`: Identifier "helth" not declared in the current scope. Nearest: `var health := 3`.
    "#]],
    );
    rig.finds(
        "extends Node\nfunc a() -> void:\n\tpass\n-\n+\tif true\n+\t\tpass\n",
        expect![[r#"
        error: Line 4, `if true`: Expected ":" after "if" condition.
    "#]],
    );
    rig.finds(
        "extends Node\nfunc a() -> void:\n\tpass\n-\n+\tprint((1)\n",
        expect![[r#"
            error: Line 4, `print((1)`: Expected closing ")" after call arguments.
        "#]],
    );
    // Old errors move, and some name a line.
    rig.passes("extends Node\nfunc a() -> void:\n-\n+\tprint(1)\n+\tprint(2)\n\tprint({\n\t\t1: 1,\n\t\t1: old})\n");
    // An old error does not excuse a second one like it.
    rig.finds(
        "extends Node\nfunc a() -> void:\n-\n+\tprint(old)\n\tprint(old)\n",
        expect![[r#"
        error: Line 3, `print(old)`: Identifier "old" not declared in the current scope.
    "#]],
    );
    // A line in a message is the script's, whatever was left out.
    rig.finds(
        "extends Node\n# a\n\n# b\nfunc a() -> void:\n-\n+\tprint({\n+\t\t1: 1,\n+\t\t1: 2})\n",
        expect![[r#"
        error: Line 8, `1: 2})`: Key "1" was already used in this dictionary (at line 7).
    "#]],
    );
    rig.editor.finish();
}

#[test]
fn an_edit_answers_for_what_it_breaks_elsewhere() {
    let rig = Rig::new(project().start());
    let caller = "\nfunc b() -> void:\n\tprint(a(1) + 1)\n";
    rig.finds(&format!("-func a(x: int) -> int:\n+func a(x: int, y: int) -> int:\n=\treturn x{caller}"), expect![[r#"
        error: Line 4, `print(a(1) + 1)`: Too few arguments for "a()" call. Expected at least 2 but received 1. Its signature is `func a(x: int, y: int) -> int`.
    "#]]);
    rig.finds(
        &format!("extends Node\nfunc a(x: int) -> int:\n+\tawait ready\n\treturn x{caller}"),
        expect![[r#"
            error: Line 6, `print(a(1) + 1)`: Function "a()" is a coroutine, so it must be called with "await".
        "#]],
    );
    rig.finds(
        "-var speed := 1\n+var pace := 1\nfunc b() -> void:\n\tprint(speed)",
        expect![[r#"
        error: Line 3, `print(speed)`: Identifier "speed" not declared in the current scope.
    "#]],
    );
    rig.finds(
        "-var a := Vector2()\n+var a := 1\nvar b := a\nfunc c() -> void:\n\tprint(b.x)",
        expect![[r#"
        error: Line 4, `print(b.x)`: Cannot find member "x" in base "int".
    "#]],
    );
    rig.finds(
        "-enum { A, B }\n+enum { A }\nclass Inner:\n\tfunc c() -> void:\n\t\tprint(B)",
        expect![[r#"
        error: Line 4, `print(B)`: Identifier "B" not declared in the current scope.
    "#]],
    );
    rig.finds("-extends Node2D\n+extends Node\nfunc c() -> void:\n\tprint(position)", expect![[r#"
        error: Line 3, `print(position)`: Identifier "position" not declared in the current scope. Nearest: `Node2D.set_position`, `Node2D.get_position`, `Node2D.global_position`.
    "#]]);
    rig.finds(
        "+func a() -> void:\n+\tprint(1)\nfunc a() -> void:\n\tprint(2)",
        expect![[r#"
        error: Line 3, `func a() -> void:`: Function "a" has the same name as a previously declared function.
    "#]],
    );
    rig.finds(
        "func a() -> void:\n\tif true:\n-\t\tprint(1)\n+\t\t# nothing\n",
        expect![[r#"
        error: Line 2, `if true:`: Expected indented block after "if" block.
    "#]],
    );
    // A function that lost its body must still be awaited, unless the `await` was a lambda's.
    rig.finds(
        "signal s\nfunc a() -> int:\n\tawait s\n\treturn 1\nfunc b() -> void:\n-\n+\tprint(a())",
        expect![[r#"
        error: Line 6, `print(a())`: Function "a()" is a coroutine, so it must be called with "await".
    "#]],
    );
    rig.passes("signal s\nfunc a() -> int:\n\tprint(func(): await s)\n\treturn 1\nfunc b() -> void:\n-\n+\tprint(a())");
    rig.editor.finish();
}

#[test]
fn unfinished_code_is_not_the_edits_fault() {
    let rig = Rig::new(project().start());
    let old = "\nfunc other() -> void:\n\tvar n: int = \"text\"\n";
    rig.passes(&format!("func a() -> void:\n-\n+\tprint(1){old}"));
    rig.passes("func a() -> int:\n\tvar n := 1\n-\n+\tn += 1\n");
    rig.finds(
        "func a(\n\tn: int\n) -> int:\n-\n+\tprint(n)\n",
        expect![[r#"
        error: Line 1, `func a(`: Not all code paths return a value.
    "#]],
    );
    // Other markers leave empty blocks behind, and the user may be typing in another function.
    let pending = "func a(n: int) -> void:\n\tif n:\n\n\tmatch n:\n\n-\n+\tprint(N)\nfunc b() -> int:\n\nfunc c():\n\tvar = \n";
    rig.passes(&pending.replace('N', "n"));
    rig.finds(
        pending,
        expect![[r#"
            error: Line 6, `print(N)`: Identifier "N" not declared in the current scope.
        "#]],
    );
    rig.finds(
        "func a(n: int) -> void:\n\tmatch n:\n-\n+\t\t1 print(n)\n",
        expect![[r#"
            error: Line 3, `1 print(n)`: Expected ":" or "when" after "match" patterns.
        "#]],
    );
    // Godot never reaches the answer's names.
    rig.finds("func a() -> void:\n\tvar = 1\n-\n+\tprint(nothing)\n", expect![[r#"
        unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected variable name after "var".
    "#]]);
    rig.finds("func a() -> void:\n\tprint(1,\n-\n+\tvar n := 1\n", expect![[r#"
        unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected expression as the function argument.
    "#]]);
    rig.finds("extends Missing\nfunc a() -> void:\n-\n+\tprint(nothing)\n", expect![[r#"
        unchecked: Godot stops at an error on line 1, before it checks the new code. Fix that first: Could not find base class "Missing".
    "#]]);
    rig.editor.finish();
}

#[test]
fn a_fix_answers_only_for_what_it_rewrote() {
    let rig = Rig::new(project().start());
    // Repairing the syntax uncovers old errors.
    let fix = "var n: int = \"old\"\n-func a() -> void\n+func a() -> void:\n";
    rig.passes(&format!("{fix}=\tprint(1)\nfunc b() -> void:\n\ta(1)"));
    rig.finds(
        &format!("{fix}=\tprint(hidden)\n+\tprint(fresh)"),
        expect![[r#"
            error: Line 4, `print(fresh)`: Identifier "fresh" not declared in the current scope.
            doubt: Line 3, `print(hidden)`: Identifier "hidden" not declared in the current scope.
        "#]],
    );
    rig.finds(
        "-var speed = = 1\n+var pace = 1\nfunc b() -> void:\n\tprint(speed)",
        expect![[r#"
        error: Line 3, `print(speed)`: Identifier "speed" not declared in the current scope.
    "#]],
    );
    // An error that stays is worth a repair only where the answer tried.
    rig.passes("=func a() -> void:\n=\tto_do()\n+\tprint(1)");
    rig.finds(
        "=func a() -> void:\n-\tprint(old)\n+\tprint(old, 1)",
        expect![[r#"
        doubt: Line 2, `print(old, 1)`: Identifier "old" not declared in the current scope.
    "#]],
    );
    rig.finds("=func a() -> void:\n=\tif true\n+\t\tprint(1)", expect![[r#"
        doubt: Line 2, `if true`: Expected ":" after "if" condition.
        unchecked: Godot stops at an error on line 2, before it checks the new code. Fix that first: Expected ":" after "if" condition.
    "#]]);
    rig.finds(
        "=func a() -> void:\n-\tif true\n+\tif true:\n+\t\tprint(1 +)",
        expect![[r#"
        error: Line 3, `print(1 +)`: Expected expression after "+" operator.
    "#]],
    );
    rig.editor.finish();
}

#[test]
fn warnings_count_where_the_project_makes_them_errors() {
    let strict = [
        "untyped_declaration",
        "unused_private_class_variable",
        "unused_parameter",
        "unreachable_code",
    ];
    let strict = strict
        .map(|warning| format!("gdscript/warnings/{warning}=2\n"))
        .concat();
    let rig = Rig::new(
        project()
            .project_settings(&format!("[debug]\n{strict}"))
            .start(),
    );
    rig.finds(
        "func a() -> void:\n-\n+\tvar n = 1\n+\tprint(n)",
        expect![[r#"
        error: Line 2, `var n = 1`: Variable "n" has no static type. (Warning treated as error.)
    "#]],
    );
    rig.finds("func a(d: Dictionary) -> void:\n-\n+\tvar n := d.get(1)\n+\tprint(n)", expect![[r#"
        error: Line 2, `var n := d.get(1)`: The variable type is being inferred from a Variant value, so it will be typed as Variant. (Warning treated as error.)
    "#]]);
    rig.finds("func a(node: Node) -> void:\n\treturn\n-\n+\tnode.queue_free()", expect![[r#"
        error: Line 3, `node.queue_free()`: Unreachable code (statement after return) in function "a()". (Warning treated as error.)
    "#]]);
    rig.passes("func a() -> void:\n-\n+\tvar unused := 1");
    rig.passes("var _n := 1\nfunc a() -> void:\n-\tprint(_n)\n+\tprint(1)\nfunc b(m: int) -> void:\n\tprint(_n, m)");
    rig.finds("var _n := 1\nfunc a() -> void:\n-\tprint(_n)\n+\tprint(1)", expect![[r#"
        error: Line 1, `var _n := 1`: The class variable "_n" is declared but never used in the class. (Warning treated as error.)
    "#]]);
    rig.editor.finish();
}

#[test]
fn errors_come_with_the_real_signature_or_names() {
    let enemy = "class_name Enemy\nextends Node2D\nfunc hurt(amount: int, by: Node = null) -> void:\n\tprint(amount, by)\n";
    let rig = Rig::new(project().file("enemy.gd", enemy).start());
    let lines = [
        "enemy.hurt()",
        "hurt(\"a\")",
        "enemy.look_at()",
        "hurd(1)",
        "look_att(Vector2())",
        "Input.is_action_presed(\"ui_up\")",
        "print(Node.PROCESS_MODE_ALWAIS)",
        "print(rand_range(1, 2))",
        "print([].empty())",
        "yield(enemy, \"ready\")",
    ];
    let verdict = |line| {
        crate::show(&rig.verdict(
            PATH,
            &format!("extends Enemy\nfunc a(enemy: Enemy):\n-\n+\t{line}"),
        ))
    };
    expect![[r#"
        error: Line 3, `enemy.hurt()`: Too few arguments for "hurt()" call. Expected at least 1 but received 0. Its signature is `func hurt(amount: int, by: Node = null) -> void`.
        error: Line 3, `hurt("a")`: Cannot pass a value of type "String" as "int".
        error: Line 3, `hurt("a")`: Invalid argument for "hurt()" function: argument 1 should be "int" but is "String". Its signature is `func hurt(amount: int, by: Node = null) -> void`.
        error: Line 3, `enemy.look_at()`: Too few arguments for "look_at()" call. Expected at least 1 but received 0. Its signature is `Node2D.look_at`.
        error: Line 3, `hurd(1)`: Function "hurd()" not found in base self. Nearest: `func hurt(amount: int, by: Node = null) -> void`.
        error: Line 3, `look_att(Vector2())`: Function "look_att()" not found in base self. Nearest: `Node2D.look_at`.
        error: Line 3, `Input.is_action_presed("ui_up")`: Static function "is_action_presed()" not found in base "Input". Nearest: `Input.is_action_pressed`.
        error: Line 3, `print(Node.PROCESS_MODE_ALWAIS)`: Cannot find member "PROCESS_MODE_ALWAIS" in base "Node". Nearest: `Node.PROCESS_MODE_ALWAYS`, `Node.process_mode`.
        error: Line 3, `print(rand_range(1, 2))`: Function "rand_range()" not found in base self. Did you mean to use "randf_range()"?
        error: Line 3, `print([].empty())`: Cannot find member "empty" in base "Array". Godot 4 calls it `is_empty`.
        error: Line 3, `yield(enemy, "ready")`: "yield" was removed in Godot 4. Use "await" instead.
    "#]].assert_eq(&lines.map(verdict).concat());
    rig.editor.finish();
}

#[test]
fn a_block_gets_its_own_errors_and_warnings() {
    let rig = Rig::new(project().start());
    let text = "var n: int = \"old\"\nfunc a() -> void:\n\tvar unused := 1\n\tprint(missing)\nfunc b():\n\tvar = 1";
    let found = rig
        .runtime
        .block_on(
            rig.checker
                .diagnose_block(rig.editor.lsp_port(), PATH, text, 1..4),
        )
        .unwrap();
    let found: String = found
        .iter()
        .map(|it| format!("{} {:?} {}\n", it.line, it.severity, it.message))
        .collect();
    expect![[r#"
        3 Error Identifier "missing" not declared in the current scope.
        2 Warning (UNUSED_VARIABLE): The local variable "unused" is declared but never used in the block. If this is intended, prefix it with an underscore: "_unused".
    "#]].assert_eq(&found);
    rig.editor.finish();
}
