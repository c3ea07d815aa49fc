//! New members go where the script's author would put them, in an order that works.

use expect_test::{Expect, expect};

use super::{assert_lands, check};
use crate::fixture::code;

const FUNCTION: &str = "func f():\n\t#I x /#\n";

#[track_caller]
fn check_declaring(script: &str, declarations: &[&str], expected: Expect) {
    check(script, code("use()").declaring(declarations), expected);
}

#[test]
fn members_follow_the_style_guide() {
    check_declaring(
        &format!("extends Node\n\nvar a\n\n\n{FUNCTION}"),
        &[
            "func h():\n    pass",
            "var v",
            "signal s\nconst C = 1",
            "@onready var o = $O",
        ],
        expect![[r#"
            applied, calls: 1
            ---
            extends Node

            signal s

            const C = 1

            var a
            var v

            @onready var o = $O


            func f():
            →use()


            func h():
            →pass
        "#]],
    );
}

#[test]
fn a_callback_goes_among_the_callbacks() {
    let script = format!("func _ready(): pass\n\n\n{FUNCTION}");
    check_declaring(
        &script,
        &["func _draw(): pass"],
        expect![[r#"
        applied, calls: 1
        ---
        func _ready(): pass


        func _draw(): pass


        func f():
        →use()
    "#]],
    );
}

#[test]
fn a_member_goes_into_the_markers_own_class() {
    let script = "var a\nclass B:\n\tfunc f():\n\t\t#I x /#\n";
    check_declaring(
        script,
        &["var a"],
        expect![[r#"
            applied, calls: 1
            ---
            var a
            class B:
            →var a


            →func f():
            →→use()
        "#]],
    );
}

#[test]
fn another_requests_block_stays_whole() {
    let script = format!("{FUNCTION}\n\n#F\nfunc g(): pass\n/#\n");
    check_declaring(
        &script,
        &["func h(): pass"],
        expect![[r#"
        applied, calls: 1
        ---
        func f():
        →use()


        #F
        func g(): pass
        /#


        func h(): pass
    "#]],
    );
}

#[test]
fn a_declaration_alone_is_a_right_answer() {
    let expected = "extends Node\n\nsignal died\n\n\nfunc f():\n\tpass\n";
    for script in [
        "extends Node\n\n\nfunc f():\n\t#I add a died signal /#\n\tpass\n",
        "extends Node\n\n\nfunc f():\n\t#I add a died signal /#\n",
        "extends Node\n\n#I add a died signal /#\n\n\nfunc f():\n\tpass\n",
    ] {
        assert_lands(script, code("").declaring(&["signal died"]), expected);
        assert_lands(script, code("signal died"), expected);
    }
}

#[test]
fn nothing_is_declared_twice() {
    let script = format!("var a = 1\nvar b = 1\n{FUNCTION}");
    check_declaring(
        &script,
        &["var a = 1", "var b = 2"],
        expect![[r#"
        applied, calls: 2
        The script already has `b`, which cannot be changed from here, so the answer's version is left out.
        ---
        var a = 1
        var b = 1
        func f():
        →use()
    "#]],
    );
}

#[test]
fn a_member_in_both_code_and_declarations_is_there_once() {
    let reply = code("var a := 1").declaring(&["var a := 1"]);
    assert_lands("#I x /#\n", reply, "var a := 1\n");
}

#[test]
fn a_statement_is_no_declaration() {
    check_declaring(
        FUNCTION,
        &["print(1)"],
        expect![[r#"
        failed, calls: 2
        Nothing was changed: reword the prompt or close it with /3#. This is not a complete class-level declaration: "print(1)"
        ---
        func f():
        →#I x /#
    "#]],
    );
}

#[test]
fn an_annotation_of_its_own_joins_its_function() {
    let declarations = ["@rpc(\"any_peer\")", "func g():\n\tpass"];
    check_declaring(
        FUNCTION,
        &declarations,
        expect![[r#"
        applied, calls: 1
        ---
        func f():
        →use()


        @rpc("any_peer")
        func g():
        →pass
    "#]],
    );
    assert_lands(
        "#I x /#\n",
        code("func g():\n\tpass").declaring(&["@rpc(\"any_peer\")"]),
        "@rpc(\"any_peer\")\nfunc g():\n\tpass\n",
    );
}

#[test]
fn a_variable_stands_above_the_one_that_reads_it() {
    for prefix in ["", "@onready ", "static "] {
        assert_lands(
            "extends Node\n\n#I x /#\n",
            code(&format!("{prefix}var hp := max_hp"))
                .declaring(&[&format!("{prefix}var max_hp := 10")]),
            &format!("extends Node\n\n{prefix}var max_hp := 10\n{prefix}var hp := max_hp\n"),
        );
    }
}

#[test]
fn new_variables_are_ordered_among_themselves() {
    let declarations = ["@export var c := b", "var b := get_a()", "var a := 1"];
    let script = format!("{FUNCTION}\n\nfunc get_a():\n\treturn a\n");
    check_declaring(
        &script,
        &declarations,
        expect![[r#"
        applied, calls: 1
        ---
        var a := 1
        var b := get_a()

        @export var c := b


        func f():
        →use()


        func get_a():
        →return a
    "#]],
    );
}

#[test]
fn a_variable_stands_above_the_getter_that_reads_it() {
    let declarations = ["var total: int:\n\tget:\n\t\treturn base", "var base = 10"];
    let reply = code("var hp = total").declaring(&declarations);
    check(
        "#I x /#\n",
        reply,
        expect![[r#"
        applied, calls: 1
        ---
        var total: int:
        →get:
        →→return base

        var base = 10
        var hp = total
    "#]],
    );
}

#[test]
fn a_new_member_does_not_take_anothers_annotation_or_doc_comment() {
    for above in ["@rpc", "## Doc."] {
        assert_lands(
            &format!("{above}\n#I x /#\nfunc f(): pass\n"),
            code("func g(): pass"),
            &format!("{above}\nfunc f(): pass\n\n\nfunc g(): pass\n"),
        );
    }
}

#[test]
fn a_variable_goes_below_the_one_that_it_reads() {
    check(
        "#I x /#\nvar max_hp := 10\n",
        code("var hp := max_hp"),
        expect![[r#"
            applied, calls: 1
            ---
            var max_hp := 10
            var hp := max_hp
        "#]],
    );
}

#[test]
fn a_variable_that_reads_an_onready_one_too_early_waits() {
    let script = format!("@onready var bar = $Bar\n{FUNCTION}");
    check_declaring(
        &script,
        &["var hp = bar.value"],
        expect![[r#"
        held, as it may be a mistake, calls: 2
        The initial value of `hp` reads `bar` before that is set.
        ---
        @onready var bar = $Bar
        func f():
        →#I x /#
    "#]],
    );
}

#[test]
fn an_export_joins_only_the_group_that_it_names() {
    let script = format!(
        "@export var a := 1\n\n@export_group(\"Jump\")\n@export var b := 1\n\n\
         @export_group(\"Run\")\n@export var c := 1\n\n\n{FUNCTION}"
    );
    let declarations = [
        "@export var d := 1",
        "@export_group(\"Jump\")\n@export var e := 1",
    ];
    check_declaring(
        &script,
        &declarations,
        expect![[r#"
        applied, calls: 1
        ---
        @export var a := 1
        @export var d := 1

        @export_group("Jump")
        @export var b := 1
        @export var e := 1

        @export_group("Run")
        @export var c := 1


        func f():
        →use()
    "#]],
    );
}

#[test]
fn a_member_stays_out_of_a_region_about_something_else() {
    let script = format!(
        "#region Audio\nvar a\n#endregion\n\n\n{FUNCTION}\n\n#region Saving\nfunc g(): pass\n#endregion\n"
    );
    check_declaring(
        &script,
        &["var b", "func h(): pass"],
        expect![[r#"
        applied, calls: 1
        ---
        #region Audio
        var a
        #endregion

        var b


        func f():
        →use()


        #region Saving
        func g(): pass
        #endregion


        func h(): pass
    "#]],
    );
}

#[test]
fn a_licence_stays_at_the_top() {
    let script = format!("# Copyright 2026.\n# MIT licence.\n{FUNCTION}");
    check_declaring(
        &script,
        &["var a"],
        expect![[r#"
        applied, calls: 1
        ---
        # Copyright 2026.
        # MIT licence.

        var a


        func f():
        →use()
    "#]],
    );
}

#[test]
fn a_commented_out_tail_stays_with_its_function() {
    let script = format!("{FUNCTION}#\told()\n#\tolder()\n");
    check_declaring(
        &script,
        &["func g(): pass"],
        expect![[r#"
        applied, calls: 1
        ---
        func f():
        →use()
        #→old()
        #→older()


        func g(): pass
    "#]],
    );
}

#[test]
fn words_that_only_look_like_keywords_declare_nothing() {
    let script = format!("@export_enum(\"first class\", \"b\") var kind\n\n\n{FUNCTION}");
    let declarations = [
        "var enum_index := 0",
        "@export_enum(\"a class b\") var seat",
    ];
    check_declaring(
        &script,
        &declarations,
        expect![[r#"
        applied, calls: 1
        ---
        @export_enum("first class", "b") var kind
        @export_enum("a class b") var seat

        var enum_index := 0


        func f():
        →use()
    "#]],
    );
}
