//! An answer lands at the depth where it works, in the script's style.

use expect_test::expect;

use super::{assert_lands, check};
use crate::fixture::code;

const DEEP: &str = "func a():\n\tif b:\n\t\t@\n";

/// `@` in `script` is a marker, and `expected` is what stands in place of its line.
#[track_caller]
fn assert_inserts(script: &str, answer: &str, expected: &str) {
    let (before, after) = script.split_once('@').unwrap();
    let above = before.trim_end_matches([' ', '\t']);
    assert_lands(
        &format!("{before}#I x /#{after}"),
        code(answer),
        &format!("{above}{expected}{after}"),
    );
}

#[test]
fn the_answer_takes_the_scripts_indentation() {
    for answer in [
        "if c:\n    d\ne",
        "if c:\n  d\ne",
        "\t\t\tif c:\n\t\t\t\td\n\t\t\te",
        "if c:\n\td\ne",
    ] {
        assert_inserts(DEEP, answer, "\t\tif c:\n\t\t\td\n\t\te");
    }
    let spaces = "func a():\n  if b:\n    @\n";
    assert_inserts(spaces, "if c:\n\td", "    if c:\n      d");
    assert_inserts(DEEP, "c = [\n    1,\n]", "\t\tc = [\n\t\t\t1,\n\t\t]");
}

#[test]
fn the_inside_of_a_string_is_not_indented() {
    let expected = "\t\tc = '''\n    é\n\n '''\n\t\td";
    assert_inserts(DEEP, "c = '''\n    é\n\n '''\nd", expected);
}

#[test]
fn a_first_line_that_lost_its_indent_gets_it_back() {
    let nested = "\t\tif c:\n\t\t\tif d:\n\t\t\t\te";
    for (answer, expected) in [
        ("c\n\t\td", "\t\tc\n\t\td"),
        ("if c:\n\t\t\td", "\t\tif c:\n\t\t\td"),
        (
            "if c:\n            d\n        e",
            "\t\tif c:\n\t\t\td\n\t\te",
        ),
        ("if c:\n            if d:\n                e", nested),
        ("if c:\n    if d:\n        e", nested),
        ("# note\n\t\tc", "\t\t# note\n\t\tc"),
        ("c = [\n\t\t\t1,\n\t\t]", "\t\tc = [\n\t\t\t1,\n\t\t]"),
    ] {
        assert_inserts(DEEP, answer, expected);
    }
}

#[test]
fn a_carelessly_indented_marker_still_lands_where_it_must() {
    for (script, answer, expected) in [
        ("func a():\n@\n", "b", "\tb"),
        ("func a():\n\tb\n@\n\tc\n", "d", "\td"),
        ("func a():\n\tb\n@\n", "c()", "\tc()"),
        ("func a():\n\tb\n@\n", "var c", "var c"),
        (
            "func a():\n\tb\n\n\t@\n",
            "func c():\n\td",
            "func c():\n\td",
        ),
        ("func a():\n\tif b:\n\t\tc\n\t@\n", "d", "\td"),
        (
            "func a():\n\tif b:\n\t\tc\n\t\t@\n\td\n",
            "else:\n\te",
            "\telse:\n\t\te",
        ),
        (
            "class A:\n\tvar a\n\n\t\t@\n",
            "func c(): pass",
            "\tfunc c(): pass",
        ),
        ("var a = [\n\t1,\n\t@\n]\n", "2,\n3,", "\t2,\n\t3,"),
    ] {
        assert_inserts(script, answer, expected);
    }
}

#[test]
fn a_new_arm_goes_beside_the_other_arms() {
    let script = "func a():\n\tmatch b:\n\t\t1:\n\t\t\tc()\n\t\t\t@\n\td()\n";
    for answer in ["2:\n\te()", "\t\t2:\n\t\t\te()", "\t\t\t2:\n\t\t\t\te()"] {
        assert_inserts(script, answer, "\t\t2:\n\t\t\te()");
    }
    assert_inserts(script, "_:\n\te()", "\t\t_:\n\t\t\te()");
    assert_inserts(script, "null:\n\te()", "\t\tnull:\n\t\t\te()");
    assert_inserts(script, "e()", "\t\t\te()");
}

#[test]
fn a_statement_at_the_wrong_depth_is_mended() {
    let expected = "func a():\n\tb()\n\tc()\n\td()\n";
    for wrong in ["", "\t\t", "  "] {
        for answer in ["\tc()", "c()", "    c()"] {
            let script = format!("func a():\n\tb()\n\t#F /#\n{wrong}c()\n\t/#\n\td()\n");
            assert_lands(&script.replace("#F /#", "#F"), code(answer), expected);
        }
    }
}

#[test]
fn a_body_that_lacks_its_indent_is_mended() {
    let expected = "func a():\n\tif b:\n\t\tc()\n";
    for answer in ["\t\tc()", "c()"] {
        assert_lands(
            "func a():\n\tif b:\n\t#F /#\n\tc()\n",
            code(answer),
            expected,
        );
    }
    let function = "func a():\nb()$0\n\nfunc c():\n\tpass\n";
    let expected = "func a():\n\tb()\n\nfunc c():\n\tpass\n";
    assert_lands(function, code("func a():\n\tb()"), expected);
}

#[test]
fn a_body_above_an_else_is_mended() {
    let expected = "func a():\n\tif b:\n\t\tc()\n\telse:\n\t\td()\n";
    for wrong in ["#F\nc()\n/#", "#F\n\tc()\n/#"] {
        assert_lands(
            &expected.replace("\t\tc()", wrong),
            code("\t\tc()"),
            expected,
        );
    }
}

#[test]
fn commented_out_code_and_lambdas_do_not_hide_the_answers_indent() {
    let expected = "\t\tc()\n\t\td()\n\t#e()";
    assert_inserts(DEEP, "c()\n    d()\n#e()", expected);
    let expected = "\t\tc = \\\n\t\t\tfunc():\n\t\t\t\td()";
    assert_inserts(DEEP, "  c = \\\n    func():\n      d()", expected);
}

#[test]
fn a_statement_can_be_moved_into_or_out_of_a_block() {
    let outside = "func a():\n\tif b:\n\t\tc()\n\td()\n";
    let inside = "func a():\n\tif b:\n\t\tc()\n\t\td()\n";
    let marked = outside.replace("\td", "\t#F only if b /#\n\td");
    assert_lands(&marked, code("\t\td()"), inside);
    let marked = inside.replace("\t\td", "\t\t#F always /#\n\t\td");
    assert_lands(&marked, code("\td()"), outside);
    let changed = code("\td(1)").saying("Moved it out of the `if`.");
    assert_lands(&marked, changed, &outside.replace("d()", "d(1)"));
}

#[test]
fn a_body_that_is_indented_twice_stays_so() {
    let expected = "func a():\n\t\tif b:\n\t\t\tc(1)\n";
    let script = format!("#F /#\n{}", expected.replace('1', ""));
    assert_lands(&script, code(expected), expected);
}

#[test]
fn an_else_that_is_too_deep_is_mended() {
    assert_lands(
        "func a():\n\tif b:\n\t\tc()\n\t\t#F /#\n\t\telse:\n\t\td()\n",
        code("\telse:\n\t\td()"),
        "func a():\n\tif b:\n\t\tc()\n\telse:\n\t\td()\n",
    );
}

#[test]
fn an_export_above_statements_goes_to_the_class() {
    assert_lands(
        "func a():\n\t#I x /#\n",
        code("@export var speed = 1\nmove(speed)"),
        "@export var speed = 1\n\n\nfunc a():\n\tmove(speed)\n",
    );
}

#[test]
fn a_helper_among_statements_goes_below_the_function() {
    check(
        "func a():\n\t#I x /#\n\tb()\n",
        code("\tc()\nfunc c():\n\tpass"),
        expect![[r#"
            applied, calls: 1
            ---
            func a():
            →c()
            →b()


            func c():
            →pass
        "#]],
    );
}

#[test]
fn an_answer_may_not_swallow_the_rest_of_its_function() {
    check(
        "#F\nfunc a():\n\tb()\n/#\n\tc()\n",
        code("func a():\n\tb()\n\td()\nfunc d():\n\tpass"),
        expect![[r#"
            failed, calls: 2
            Nothing was changed: reword the prompt or close it with /3#. The answer leaves its scope and would take in the code below it. New members belong in `declarations`.
            ---
            #F
            func a():
            →b()
            /#
            →c()
        "#]],
    );
}

#[test]
fn a_one_line_fix_inside_brackets_changes_one_entry() {
    assert_lands(
        "var a = {\n\t#F x /#\n\t\"b\": 1,\n\t\"c\": 2,\n}\nfunc d():\n\tpass\n",
        code("\"b\": 10,"),
        "var a = {\n\t\"b\": 10,\n\t\"c\": 2,\n}\nfunc d():\n\tpass\n",
    );
    assert_lands(
        "func a():\n\tb(func():\n\t\t#F x /#\n\t\tc(1)\n\t)\nfunc d():\n\tpass\n",
        code("c(2)"),
        "func a():\n\tb(func():\n\t\tc(2)\n\t)\nfunc d():\n\tpass\n",
    );
}
