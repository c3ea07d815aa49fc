//! Lines that an answer repeats from around its place must not run twice.

use expect_test::expect;

use super::{assert_lands, check};
use crate::fixture::code;

const SCRIPT: &str = "func hit(d):\n\tflash()\n\thp -= d\n\t#I die /#\n\tbar.value = hp\n";
const EXPECTED: &str =
    "func hit(d):\n\tflash()\n\thp -= d\n\tif hp <= 0:\n\t\tdie()\n\tbar.value = hp\n";

#[test]
fn repeated_neighbours_are_left_out() {
    for answer in [
        "hp -= d\nif hp <= 0:\n\tdie()",
        "hp-=d # Ouch.\nif hp <= 0:\n\tdie()",
        "flash()\nhp -= d\nif hp <= 0:\n\tdie()",
        "if hp <= 0:\n\tdie()\nbar.value = hp",
        "\thp -= d\n\tif hp <= 0:\n\t\tdie()\n\tbar.value = hp",
        EXPECTED,
    ] {
        assert_lands(SCRIPT, code(answer), EXPECTED);
    }
}

#[test]
fn a_repeated_comment_is_left_out_too() {
    assert_lands(
        "func a():\n\tb()\n\n\t# Then c.\n\t#I x /#\n",
        code("func a():\n\tb()\n\n\t# Then c.\n\tc()"),
        "func a():\n\tb()\n\n\t# Then c.\n\tc()\n",
    );
}

#[test]
fn the_user_is_told_what_was_left_out() {
    check(
        SCRIPT,
        code("hp -= d\nprint(hp)"),
        expect![[r#"
        applied, calls: 1
        Did not add `hp -= d` a second time.
        ---
        func hit(d):
        →flash()
        →hp -= d
        →print(hp)
        →bar.value = hp
    "#]],
    );
}

#[test]
fn the_same_line_at_another_depth_is_no_repeat() {
    assert_lands(
        "func a():\n\t#I x /#\n\treturn\n",
        code("if b:\n\treturn"),
        "func a():\n\tif b:\n\t\treturn\n\treturn\n",
    );
}

#[test]
fn an_answer_that_only_repeats_is_questioned_once() {
    check(
        SCRIPT,
        code("hp -= d"),
        expect![[r#"
        applied, calls: 2
        The answer only repeats the code beside it, so `hp -= d` is there twice.
        ---
        func hit(d):
        →flash()
        →hp -= d
        →hp -= d
        →bar.value = hp
    "#]],
    );
}

#[test]
fn a_repeat_that_cannot_be_cut_off_waits() {
    check(
        SCRIPT,
        code("die()\nbar.value = hp\nhide()"),
        expect![[r#"
            held, as it may be a mistake, calls: 2
            The answer seems to repeat `bar.value = hp`, which stays below it and would run as well.
            ---
            func hit(d):
            →flash()
            →hp -= d
            →#I die /#
            →bar.value = hp
        "#]],
    );
    check(
        "func a():\n\t#F x /#\n\tb()\n\tc()\n",
        code("func a():\n\tb(1)\n\tc(2)"),
        expect![[r#"
            held, as it may be a mistake, calls: 2
            Did not add `func a():` a second time.
            The answer seems to repeat `c()`, which stays below it and would run as well.
            ---
            func a():
            →#F x /#
            →b()
            →c()
        "#]],
    );
}

#[test]
fn a_fix_may_come_with_its_whole_function() {
    assert_lands(
        "func a():\n\tb()\n\t#F x /#\n\tc(1)\n\td()\n",
        code("func a():\n\tb()\n\tc(2)\n\td()"),
        "func a():\n\tb()\n\tc(2)\n\td()\n",
    );
}
