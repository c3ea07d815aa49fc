//! Nothing disappears unnoticed, and nothing that may be an accident lands unasked.

use expect_test::expect;
use godex::session::Action;

use super::{assert_lands, check};
use crate::fixture::{Editor, Reply, code, edits};

const STEPS: &str = "func a():$0\n\tload_level()\n\tspawn(player)\n\tmusic.play()\n\thud.show()\n";

/// Asserts that the reply costs one repair, and then waits with the script as it was.
#[track_caller]
fn assert_held(script: &str, reply: Reply) -> Editor {
    let mut editor = Editor::asking(script);
    let before = editor.text();
    editor.insist(&reply);
    let outcome = editor.outcome();
    assert_eq!(editor.status(), "held, as it may be a mistake", "{outcome}");
    assert_eq!(editor.worker.model_calls, 2, "{outcome}");
    assert_eq!(editor.text(), before);
    editor
}

#[test]
fn a_placeholder_in_any_words_never_lands_unasked() {
    for placeholder in [
        "# (rest is the same)",
        "# ...same as before",
        "...",
        "pass # existing code here",
        "# 以下同じ",
        "# Rest wie gehabt",
        "## остальное без изменений",
        "# etc",
    ] {
        for answer in [
            format!("func a():\n\t{placeholder}"),
            format!("func a():\n\tfade_in()\n\t{placeholder}"),
            format!("func a():\n\t{placeholder}\n\tfade_in()"),
            format!("func a():\n\tload_level()\n\t{placeholder}\n\thud.show()\n\tfade_in()"),
            format!("func a():\n\tload_level(1)\n\tspawn(player)\n\tmusic.play()\n\t{placeholder}"),
        ] {
            assert_held(STEPS, code(&answer));
        }
    }
}

#[test]
fn a_placeholder_is_repaired() {
    let mut editor = Editor::asking(STEPS);
    editor.answer(&code("func a():\n\tfade_in()\n\t# rest is the same"));
    editor.answer(&edits(&[("func a():", "func a():\n\tfade_in()")]));
    expect![[r#"
        applied, calls: 2
        ---
        func a():
        →fade_in()
        →load_level()
        →spawn(player)
        →music.play()
        →hud.show()
    "#]]
    .assert_eq(&editor.outcome());
}

#[test]
fn what_may_be_an_accident_can_be_accepted() {
    let mut editor = assert_held(STEPS, code("func a():\n\t# In range: unchanged.\n\treturn"));
    editor.press(Action::Accept);
    expect![[r#"
        applied, calls: 2
        `# In range: unchanged.` may be a placeholder for code that the answer leaves out: `load_level()`, `spawn(player)`, `music.play()`, `hud.show()`.
        ---
        func a():
        →# In range: unchanged.
        →return
    "#]].assert_eq(&editor.outcome());
}

#[test]
fn a_real_comment_on_a_shorter_rewrite_lands() {
    assert_lands(
        "func a(x):$0\n\tif x < 0:\n\t\treturn 0\n\tif x > 9:\n\t\treturn 9\n\treturn x\n",
        code("func a(x):\n\t# In range: unchanged.\n\treturn clampi(x, 0, 9)"),
        "func a(x):\n\t# In range: unchanged.\n\treturn clampi(x, 0, 9)\n",
    );
}

#[test]
fn a_loop_can_stand_for_many_lines() {
    let steps: String = (0..20).map(|index| format!("\tstep({index})\n")).collect();
    let answer = "func a():\n\t# Run every step.\n\tfor index in 20:\n\t\tstep(index)";
    let script = format!("func a():$0\n{steps}");
    assert_lands(&script, code(answer), &format!("{answer}\n"));
}

#[test]
fn code_can_be_commented_out() {
    let expected = STEPS.replace("$0", "").replace("\tmusic", "\t# music");
    assert_lands(STEPS, code(&expected), &expected);
}

#[test]
fn a_line_that_is_just_missing_waits() {
    let answer = "func a() -> void:\n\tload_level()\n\tspawn(player)\n\thud.show()";
    expect![[r#"
        held, as it may be a mistake, calls: 2
        The answer leaves out `music.play()`.
        ---
        func a():
        →load_level()
        →spawn(player)
        →music.play()
        →hud.show()
    "#]]
    .assert_eq(&assert_held(STEPS, code(answer)).outcome());
}

#[test]
fn a_line_is_missed_even_if_another_has_its_tokens() {
    let script = "func a():$0\n\tb.connect(func(): c = d)\n\tc = d\n";
    assert_held(script, code("func a():\n\tb.connect(func(): c = d, 1)"));
}

#[test]
fn a_removal_that_the_summary_names_lands_and_is_listed() {
    let answer = "func a():\n\tload_level()\n\tspawn(player)\n\thud.show()";
    check(
        STEPS,
        code(answer).saying("Removed the music."),
        expect![[r#"
            applied, calls: 1
            Removed the music.
            Removed `music.play()`.
            ---
            func a():
            →load_level()
            →spawn(player)
            →hud.show()
        "#]],
    );
}

#[test]
fn one_requested_removal_does_not_excuse_another() {
    let script = STEPS.replace("func a():$0", "#F remove the music /#\nfunc a():");
    assert_held(&script, code("func a():\n\tspawn(player)\n\thud.show()"));
}

#[test]
fn a_line_that_an_addition_overwrites_waits() {
    let script = STEPS.replace("func a():$0", "#F fade in /#\nfunc a():");
    let answer = "func a():\n\tload_level()\n\tspawn(player)\n\tfade_in()\n\thud.show()";
    assert_held(&script, code(answer));
    assert_held(
        STEPS,
        code(&answer.replace("\tfade", "\t# as before\n\tfade")),
    );
}

#[test]
fn a_line_that_is_replaced_is_listed() {
    check(
        "#F use physics /#\nfunc a():\n\tposition += speed\n",
        code("func a():\n\t# Let physics do it.\n\tmove_and_slide()"),
        expect![[r#"
            applied, calls: 1
            Removed `position += speed`.
            ---
            func a():
            →# Let physics do it.
            →move_and_slide()
        "#]],
    );
}

#[test]
fn a_part_of_a_line_that_is_lost_waits() {
    for (old, new) in [
        (
            "func a():\n\tb(); c(); d()",
            "func a() -> void:\n\tb(); d()",
        ),
        ("func a():\n\tif x: b()", "func a():\n\tif x: pass # same"),
        ("enum A { B, C, D }", "enum A { B, E }"),
        (
            "var a = {1: 2, 3: 4, 5: 6}",
            "var a = {1: 2, 7: 8} # and the others",
        ),
        ("@export_range(0, 9) var a = 1", "@export var a := 1"),
        (
            "@rpc(\"any_peer\")\nfunc a(): pass",
            "@rpc\nfunc a() -> void: pass",
        ),
    ] {
        assert_held(&format!("#F /#\n{old}\n"), code(new));
    }
}

#[test]
fn the_parts_of_a_line_can_be_spread_or_changed() {
    for (old, new) in [
        ("func a():\n\tb(); c()", "func a():\n\tb()\n\tc()"),
        ("func a():\n\tif x: b()", "func a():\n\tif x:\n\t\tb(1)"),
        ("func a():\n\tb(1, 2, 3)", "func a():\n\tb(1, 2)"),
        ("var a = [1, 2]", "var a = [\n\t1,\n\t3,\n]"),
    ] {
        assert_lands(&format!("#F /#\n{old}\n"), code(new), &format!("{new}\n"));
    }
}

#[test]
fn a_placeholder_is_found_among_entries_in_a_string_and_in_an_edit() {
    let array = "#F add 5 /#\nvar a = [\n\t1,\n\t2,\n\t3,\n]\n";
    assert_held(array, code("var a = [\n\t1,\n\t# and so on\n\t5,\n]"));
    let answer = "func a():\n\tload_level()\n\tspawn(player)\n\tfade()\n\t\"rest as before\"";
    assert_held(STEPS, code(answer));
    assert_held(STEPS, edits(&[("hud.show()", "# ... rest\n\tfade()")]));
    assert_held(STEPS, edits(&[("hud.show()", "# unchanged")]));
}

#[test]
fn the_one_thing_that_is_marked_can_be_replaced_outright() {
    assert_lands(
        "func a():\n\t#F free the node /#\n\tprint(1)\n",
        code("queue_free()"),
        "func a():\n\tqueue_free()\n",
    );
    let new = "signal damaged(amount: int)";
    assert_lands("#F x /#\nsignal hit\n", code(new), &format!("{new}\n"));
}

#[test]
fn a_lost_member_waits() {
    let script = "#F add types\nfunc a():\n\tpass\n\n\nfunc b():\n\tpass\n/#\n";
    assert_held(script, code("func a() -> void:\n\tpass"));
    assert_held(
        "#F add types\nvar a = 1\nvar b = 2\n/#\n",
        code("var a := 1"),
    );
}

#[test]
fn a_missing_quote_costs_no_later_function() {
    let rest = "\n\n\nfunc b():\n\tprint(\"b\")\n\n\nfunc c():\n\tpass\n";
    assert_lands(
        &format!("func a():$0\n\tprint(\"a){rest}"),
        code("func a():\n\tprint(\"a\")"),
        &format!("func a():\n\tprint(\"a\"){rest}"),
    );
}

#[test]
fn a_lost_annotation_waits() {
    let script = "#F add types /#\n@rpc(\"any_peer\")\nfunc a():\n\tpass\n";
    expect![[r#"
        held, as it may be a mistake, calls: 2
        The answer leaves out `@rpc("any_peer")`.
        ---
        #F add types /#
        @rpc("any_peer")
        func a():
        →pass
    "#]]
    .assert_eq(&assert_held(script, code("func a() -> void:\n\tpass")).outcome());
    assert_held("#F add types /#\n@export var a = 1\n", code("var a := 1"));
}

#[test]
fn an_annotation_can_be_replaced() {
    let new = "@export_range(0, 9) var a = 1";
    assert_lands(
        "#F x /#\n@export var a = 1\n",
        code(new),
        &format!("{new}\n"),
    );
}

#[test]
fn lost_comments_are_put_back() {
    check(
        "#F\n#region Moves\n## Jumps.\nfunc a():\n\t# Up is negative.\n\tb = -1  # Tuned.\n#endregion\n/#\n",
        code("func a() -> void:\n\tb = -1"),
        expect![[r#"
            applied, calls: 1
            Kept `#region Moves`, `## Jumps.`, `# Up is negative.`, `# Tuned.` and 1 more line, which the answer lacked.
            ---
            #region Moves
            ## Jumps.
            func a() -> void:
            →# Up is negative.
            →b = -1  # Tuned.
            #endregion
        "#]],
    );
}

#[test]
fn comments_go_if_that_was_asked_for() {
    check(
        "#F remove the comments /#\nfunc a():\n\t# Up is negative.\n\tb = -1\n",
        code("func a():\n\tb = -1"),
        expect![[r#"
            applied, calls: 1
            Removed `# Up is negative.`.
            ---
            func a():
            →b = -1
        "#]],
    );
}

#[test]
fn the_comment_of_rewritten_code_is_listed() {
    check(
        "func a():$0\n\t# TODO: jump\n\tpass\n",
        code("func a():\n\tvelocity.y = -300"),
        expect![[r#"
            applied, calls: 1
            Removed `# TODO: jump`.
            ---
            func a():
            →velocity.y = -300
        "#]],
    );
}
