//! The one place that changes a script's text.

use godex::change::edit::{Hunk, Plan};
use godex::request::target::Target;
use godot::classes::CodeEdit;
use godot::prelude::*;

/// One undo step. Breakpoints, bookmarks, folds and carets stay on the lines that do not change, and so does the view.
pub fn apply(edit: &mut Gd<CodeEdit>, plan: &Plan, target: &Target) {
    let top = edit.get_first_visible_line();
    let caret = edit.get_caret_line() as usize;
    // A caret that is still on a marker in or just below the block goes to the end of the result.
    let is_at_block = (target.block.start..=target.block.end).contains(&caret);
    let follows = target.markers.contains(&caret) && is_at_block && !plan.result.is_empty();
    let follows = follows && edit.get_caret_count() == 1 && !edit.has_selection();

    edit.begin_complex_operation();
    plan.hunks.iter().for_each(|hunk| write(edit, hunk));
    if follows {
        let last = plan.result.end as i32 - 1;
        let end = length(edit, last);
        edit.set_caret_line_ex(last).adjust_viewport(false).done();
        edit.set_caret_column_ex(end).adjust_viewport(false).done();
        // A long prompt may have pushed the view to the right.
        edit.set_h_scroll(0);
    }
    edit.end_complex_operation();

    let moved = plan.moved(top as usize) as i32;
    let moved = moved.min(edit.get_line_count() - 1);
    if moved != top && top > 0 {
        edit.set_line_as_first_visible(moved);
    }
    // CodeEdit tells the debugger of moved breakpoints as if all lines had moved by the same amount.
    for line in edit.get_breakpointed_lines().as_slice() {
        edit.set_line_as_breakpoint(*line, true);
    }
}

/// Lines are added and removed at the end of the line before, as Godot then leaves the marks of the others alone.
fn write(edit: &mut Gd<CodeEdit>, hunk: &Hunk) {
    let paired = hunk.old.len().min(hunk.new.len());
    let (at, end) = ((hunk.old.start + paired) as i32, hunk.old.end as i32);
    let added = hunk.new[paired..].join("\n");
    let (adds, removes) = (hunk.new.len() > paired, at < end);
    if at == 0 {
        at_top(edit, end, &added, hunk.new.len() as i32);
    } else if adds {
        let is_hidden =
            at < edit.get_line_count() && edit.get_next_visible_line_offset_from(at, 1) > 1;
        if is_hidden {
            edit.unfold_line(at);
        }
        let column = length(edit, at - 1);
        edit.insert_text_ex(&format!("\n{added}"), at - 1, column)
            .before_selection_begin(false)
            .done();
    } else if removes {
        let (from, to) = (length(edit, at - 1), length(edit, end - 1));
        edit.remove_text(at - 1, from, end - 1, to);
    }
    for (line, text) in hunk.old.clone().zip(&hunk.new) {
        edit.set_line(line as i32, text);
    }
}

/// Line 0 has no line before it, so the marks of the first line that stays are carried over by hand.
fn at_top(edit: &mut Gd<CodeEdit>, removed: i32, added: &str, added_lines: i32) {
    let marks = (
        edit.is_line_breakpointed(removed),
        edit.is_line_bookmarked(removed),
        edit.is_line_folded(removed),
    );
    edit.unfold_line(removed);
    if removed > 0 {
        edit.remove_text(0, 0, removed, 0);
    } else {
        edit.insert_text(&format!("{added}\n"), 0, 0);
    }
    for (line, (breakpoint, bookmark, _)) in [(0, (false, false, false)), (added_lines, marks)] {
        if edit.is_line_breakpointed(line) != breakpoint {
            edit.set_line_as_breakpoint(line, breakpoint);
        }
        edit.set_line_as_bookmarked(line, bookmark);
    }
    if marks.2 {
        edit.fold_line(added_lines);
    }
}

fn length(edit: &Gd<CodeEdit>, line: i32) -> i32 {
    edit.get_line(line).len() as i32
}
