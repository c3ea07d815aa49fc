//! The one place that changes a script's text.

use std::ops::Range;

use godex::gdscript::{indent_of, width_of};
use godex::session::BufferWrite;
use godex::text::{Hunk, line_after_hunks};
use godot::classes::CodeEdit;
use godot::prelude::*;

/// Makes the edits during its life one undo step. If a panic cuts them short, they are undone.
struct UndoStep {
    edit: Gd<CodeEdit>,
    version_before: u32,
}

/// Writes the hunks as one undo step. Breakpoints, bookmarks, folds, carets and the view stay on
/// the lines that do not change.
pub fn write(edit: &mut Gd<CodeEdit>, write: &BufferWrite) {
    let hunks = &write.change.hunks;
    let top = edit.get_first_visible_line();
    let moves_caret = write
        .caret_leaves
        .contains(&(edit.get_caret_line() as usize))
        && edit.get_caret_count() == 1
        && !edit.has_selection();
    unfold_changed_lines(edit, hunks);

    let step = UndoStep::begin(edit.clone());
    for hunk in hunks.iter().rev() {
        write_hunk(edit, hunk);
    }
    if moves_caret {
        let line = write.last_line as i32;
        let end = line_length(edit, line);
        edit.set_caret_line_ex(line).adjust_viewport(false).done();
        edit.set_caret_column_ex(end).adjust_viewport(false).done();
        // A long prompt may have pushed the view to the right.
        edit.set_h_scroll(0);
    }
    drop(step);

    let new_top = (line_after_hunks(top as usize, hunks) as i32).min(edit.get_line_count() - 1);
    if new_top != top && top > 0 {
        edit.set_line_as_first_visible(new_top);
    }
    // CodeEdit tells the debugger of moved breakpoints as if all lines had moved equally far.
    for line in edit.get_breakpointed_lines().as_slice() {
        edit.set_line_as_breakpoint(*line, true);
    }
}

impl UndoStep {
    fn begin(mut edit: Gd<CodeEdit>) -> Self {
        let version_before = edit.get_version();
        edit.begin_complex_operation();
        Self {
            edit,
            version_before,
        }
    }
}

impl Drop for UndoStep {
    fn drop(&mut self) {
        // A second panic, on a freed node, would abort the editor.
        if !self.edit.is_instance_valid() {
            return;
        }
        self.edit.end_complex_operation();
        if std::thread::panicking() && self.edit.get_version() != self.version_before {
            self.edit.undo();
        }
    }
}

/// Opens each fold that a hunk reaches into. Godot would keep its new lines hidden.
fn unfold_changed_lines(edit: &mut Gd<CodeEdit>, hunks: &[Hunk]) {
    for header in edit.get_folded_lines().iter_shared() {
        let header = header as i32;
        let fold = header as usize..end_of_fold(edit, header) as usize;
        let header_depth = width_of(indent_of(&edit.get_line(header).to_string()));
        if hunks
            .iter()
            .any(|hunk| changes_fold(hunk, &fold, header_depth))
        {
            edit.unfold_line(header);
        }
    }
}

/// The first visible line below a fold's header or, with none, the number of lines.
fn end_of_fold(edit: &Gd<CodeEdit>, header: i32) -> i32 {
    let line = header + edit.get_next_visible_line_offset_from(header + 1, 1);
    // With no visible line below, the offset stops at the last hidden one.
    if edit.get_visible_line_count_in_range(line, line) == 0 {
        return line + 1;
    }
    line
}

/// True if the hunk changes a line of the fold, or adds one in it or to the end of its body.
fn changes_fold(hunk: &Hunk, fold: &Range<usize>, header_depth: usize) -> bool {
    if hunk.old.start == fold.end {
        let first = hunk.new.iter().find(|line| !line.trim().is_empty());
        return first.is_some_and(|line| width_of(indent_of(line)) > header_depth);
    }
    hunk.old.start < fold.end && fold.start < hunk.old.end
}

/// Lines are added and removed at the end of the line before, as Godot then leaves the marks of the
/// others alone.
fn write_hunk(edit: &mut Gd<CodeEdit>, hunk: &Hunk) {
    let paired = hunk.old.len().min(hunk.new.len());
    let start = (hunk.old.start + paired) as i32;
    let end = hunk.old.end as i32;
    let added = &hunk.new[paired..];
    if start == 0 {
        write_at_top(edit, end, added);
    } else if !added.is_empty() {
        let column = line_length(edit, start - 1);
        edit.insert_text_ex(&format!("\n{}", added.join("\n")), start - 1, column)
            .before_selection_begin(false)
            .done();
    } else if start < end {
        let from = line_length(edit, start - 1);
        let to = line_length(edit, end - 1);
        edit.remove_text(start - 1, from, end - 1, to);
    }
    for (line, text) in hunk.old.clone().zip(&hunk.new) {
        edit.set_line(line as i32, text);
    }
}

/// Removes the first `removed` lines, or else adds lines before the first. Line 0 has no line
/// before it, so the marks of the first line that stays are carried over by hand.
fn write_at_top(edit: &mut Gd<CodeEdit>, removed: i32, added: &[String]) {
    let has_breakpoint = edit.is_line_breakpointed(removed);
    let has_bookmark = edit.is_line_bookmarked(removed);
    let is_folded = edit.is_line_folded(removed);
    edit.unfold_line(removed);
    if removed > 0 {
        edit.remove_text(0, 0, removed, 0);
    } else {
        edit.insert_text(&format!("{}\n", added.join("\n")), 0, 0);
    }
    let kept_line = added.len() as i32;
    set_marks(edit, 0, false, false);
    set_marks(edit, kept_line, has_breakpoint, has_bookmark);
    if is_folded {
        edit.fold_line(kept_line);
    }
}

fn set_marks(edit: &mut Gd<CodeEdit>, line: i32, has_breakpoint: bool, has_bookmark: bool) {
    if edit.is_line_breakpointed(line) != has_breakpoint {
        edit.set_line_as_breakpoint(line, has_breakpoint);
    }
    edit.set_line_as_bookmarked(line, has_bookmark);
}

fn line_length(edit: &Gd<CodeEdit>, line: i32) -> i32 {
    edit.get_line(line).len() as i32
}
