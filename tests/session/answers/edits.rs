//! An answer's `find` and `replace` edits.

use expect_test::expect;

use super::{assert_lands, check};
use crate::fixture::{Editor, edits};

const BLOCK: &str = "func a():$0\n\tif b:\n\t\tc()\n\t\tprint(\"x\")\n\td()\n\t\n\te()\n";

#[track_caller]
fn assert_edits(find: &str, replace: &str, expected_body: &str) {
    let expected = format!("func a():\n{expected_body}\n");
    assert_lands(BLOCK, edits(&[(find, replace)]), &expected);
}

#[test]
fn lines_that_an_edit_does_not_name_keep_their_depth() {
    for find in [
        "print(\"x\")\n",
        "\tprint(\"x\")\n",
        "\t\tprint(\"x\")\n",
        "\n\t\tprint(\"x\")",
        "print(\"x\")\n\t",
        "print(\"x\")",
    ] {
        assert_edits(find, "", "\tif b:\n\t\tc()\n\td()\n\t\n\te()");
    }
}

#[test]
fn a_line_that_an_edit_only_passes_over_keeps_its_depth() {
    let expected = "\tif b:\n\t\tc()\n\td()\n\t\n\te()";
    assert_edits("print(\"x\")\n\td()", "d()", expected);
    assert_edits("print(\"x\")\n\td", "d", expected);
    assert_edits("\t\tprint(\"x\")\n\td()", "\td()", expected);
}

#[test]
fn white_space_around_the_code_need_not_match() {
    let head = "\tif b:\n\t\tc()\n\t\tprint(\"x\")";
    assert_edits("\te()\n", "\te(1)\n", &format!("{head}\n\td()\n\t\n\te(1)"));
    let expected = format!("{head}\n\td(1)\n\t\n\te(1)");
    assert_edits("\td()\n\n\te()", "\td(1)\n\n\te(1)", &expected);
    assert_edits("    d()\n\n    e()", "    d(1)\n\n    e(1)", &expected);
    assert_edits("d()\r\n\r\ne()", "d(1)\r\n\r\ne(1)", &expected);
}

#[test]
fn new_lines_take_the_depth_of_the_edit() {
    let expected = "\tif b:\n\t\tif f:\n\t\t\tc()\n\t\tprint(\"x\")\n\td()\n\t\n\te()";
    assert_edits("\t\tc()", "\t\tif f:\n\t\t\tc()", expected);
    assert_edits("c()", "if f:\n\t\t\tc()", expected);
    assert_edits("c()", "if f:\n\tc()", expected);
    assert_edits("        c()", "        if f:\n            c()", expected);
}

#[test]
fn edits_apply_to_the_block_as_it_was_shown() {
    assert_lands(
        "#F\nvar aaa = 1\nvar b = é\n/#\n",
        edits(&[("é", "aaa"), ("aaa = 1", "aaa = 2\nvar c = 3")]),
        "var aaa = 2\nvar c = 3\nvar b = aaa\n",
    );
}

#[test]
fn an_edit_must_match_exactly_once() {
    for (pairs, cause) in [
        (&[("aa", "x")][..], "more than once"),
        (&[("zzz", "x")], "not in the block"),
        (&[("", "x")], "not in the block"),
        (&[("aaa =", "x"), ("= 1", "y")], "overlap"),
    ] {
        let mut editor = Editor::asking("#F /#\nvar aaa = 1\n");
        editor.insist(&edits(pairs));
        assert_eq!(editor.status(), "failed");
        assert!(editor.newest_job().message().contains(cause), "{pairs:?}");
        assert_eq!(editor.text(), "#F /#\nvar aaa = 1\n");
    }
}

#[test]
fn an_edit_to_nothing_deletes_the_block() {
    check(
        "func a():\n\tb()\n\t#F remove this /#\n\tprint(1)\n\tc()\n",
        edits(&[("\tprint(1)", "")]),
        expect![[r#"
            applied, calls: 1
            Removed `print(1)`.
            ---
            func a():
            →b()
            →c()
        "#]],
    );
}

#[test]
fn a_block_that_is_emptied_gets_pass() {
    assert_lands(
        "func a():\n\t#F remove this /#\n\tprint(1)\n\n\nfunc b():\n\tpass\n",
        edits(&[("print(1)", "")]),
        "func a():\n\tpass\n\n\nfunc b():\n\tpass\n",
    );
}

#[test]
fn a_deleted_function_takes_its_annotation_and_one_gap_along() {
    check(
        "func a():\n\tpass\n\n\n## Doc.\n@rpc\nfunc b():$0\n\tpass\n\n\nfunc c():\n\tpass\n",
        edits(&[("func b():\n\tpass", "")]),
        expect![[r#"
            applied, calls: 1
            Removed `func b():`, `## Doc.`, `@rpc`.
            ---
            func a():
            →pass


            func c():
            →pass
        "#]],
    );
}
