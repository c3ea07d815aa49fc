//! What an answer does to breakpoints, bookmarks, folds, carets and the view.

use crate::steps::*;

const FOLDABLE: &str = "func a(b):\n\tif b:\n\t\tprint(1)\n\t\tprint(2)\n\tprint(3)\n";

fn hidden_line_count(rig: &Rig) -> usize {
    rig.evaluate(
        "return edit.get_line_count() - edit.get_total_visible_line_count()",
        (),
    )
}

fn folded_lines(rig: &Rig) -> Vec<usize> {
    rig.evaluate("return edit.get_folded_lines()", ())
}

#[test]
fn marks_carets_and_the_view_stay_on_their_lines() {
    // Godot's debugger leaks a row of its list for each breakpoint that moves, whoever moves it.
    let rig = Rig::start(Editor::builder().allow("leaked at exit"));
    let block: String = (0..5)
        .map(|index| format!("func f{index}():\n\tprint({index})\n\tpass\n\n"))
        .collect();
    let below = "# filler\n".repeat(300);
    rig.script(&format!("#F\n{block}$0\n{below}"));
    let longer = "print(20)\n\tprint(21)\n\tprint(22)\n\tprint(23)";
    let gate = rig.begin("/#", code(&block.replace("print(2)", longer)));
    rig.run(
        "
        for line in [1, 6, 14]:
            edit.set_line_as_breakpoint(line, true)
        for line in [1, 18]:
            edit.set_line_as_bookmarked(line, true)
        edit.fold_line(1)
        edit.fold_line(17)
        edit.set_caret_line(7)
        edit.set_caret_column(2)
        edit.add_caret(15, 3)
        await d.frames(2)
        edit.set_line_as_first_visible(100)
        await d.frames(2)",
    );
    assert_applied(&rig.release(&gate), 1);
    rig.frames(3);
    assert_eq!(
        rig.run("return edit.get_breakpointed_lines()"),
        json!([0, 5, 16])
    );
    assert_eq!(
        rig.run("return edit.get_bookmarked_lines()"),
        json!([0, 20])
    );
    assert_eq!(folded_lines(&rig), [0, 19]);
    assert_eq!(rig.run("return edit.get_first_visible_line()"), 101);
    assert_eq!(rig.caret(), (6, 2));
    let second_caret = rig.run("return [edit.get_caret_line(1), edit.get_caret_column(1)]");
    assert_eq!(second_caret, json!([17, 3]));
    rig.finish();
}

#[test]
fn a_caret_on_the_marker_goes_to_the_end_of_the_result() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.ask("#I x /#", code("print(1)\nprint(22)"));
    assert_eq!(rig.caret(), (6, 10));
}

#[test]
fn the_summary_is_drawn_until_the_next_edit() {
    let rig = Rig::shared();
    rig.script(BODY);
    rig.ask("#I x /#", code("print(1)\nprint(22)"));
    assert_eq!(rig.drawn(), "Line 7: Done.");
    rig.type_text(" ");
    assert_eq!(rig.drawn(), "");
}

/// Has the function in `text` replaced by `answer`, while its `if` on the second line is folded.
#[track_caller]
fn fix_beside_fold(rig: &Rig, text: &str, answer: &str) {
    rig.script(text);
    rig.set_caret(0, 0);
    let gate = rig.begin_fix(code(answer));
    rig.run("edit.fold_line(1)");
    assert_eq!(folded_lines(rig), [1]);
    assert_applied(&rig.release(&gate), 1);
    assert_eq!(rig.text().trim_end(), answer.trim_end());
}

#[test]
fn a_folded_if_that_becomes_plain_statements_hides_none() {
    let rig = Rig::shared();
    let answer = "func a(b):\n\tprint(b)\n\tprint(1)\n\tprint(2)\n\tprint(3)";
    fix_beside_fold(&rig, FOLDABLE, answer);
    assert_eq!(hidden_line_count(&rig), 0);
}

#[test]
fn a_fold_that_ends_the_script_opens_when_its_last_line_changes() {
    let rig = Rig::shared();
    let text = "func a(b):\n\tif b:\n\t\tprint(1)\n\t\tprint(2)";
    fix_beside_fold(&rig, text, &text.replace("\t\tprint(2)", "\tprint(2)"));
    assert_eq!(hidden_line_count(&rig), 0);
}

#[test]
fn a_fold_opens_when_a_line_joins_its_end() {
    let rig = Rig::shared();
    let answer = FOLDABLE.replace("(2)\n", "(2)\n\t\tprint(b)\n");
    fix_beside_fold(&rig, FOLDABLE, &answer);
    assert_eq!(hidden_line_count(&rig), 0);
}

#[test]
fn a_line_that_is_added_below_a_fold_is_not_hidden() {
    let rig = Rig::shared();
    let answer = FOLDABLE.replace("(2)\n", "(2)\n\tprint(b)\n");
    fix_beside_fold(&rig, FOLDABLE, &answer);
    assert_eq!(folded_lines(&rig), [1]);
    assert_eq!(hidden_line_count(&rig), 2);
}

#[test]
fn a_fold_stays_when_the_last_line_changes_below_it() {
    let rig = Rig::shared();
    let text = FOLDABLE.trim_end();
    fix_beside_fold(&rig, text, &text.replace("print(3)", "print(3, b)"));
    assert_eq!(folded_lines(&rig), [1]);
    assert_eq!(hidden_line_count(&rig), 2);
}
