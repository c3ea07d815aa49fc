//! The pages of the panel's right side: a request, what was sent, the set-up, and how to start.

use godex::request::marker::Mode;
use godex::session::{Action, Job, Record, Tone};
use godex::text::diff::Row;
use godex::text::markdown::{self, Block, Run};
use godex::worker::SetupItem;
use godot::classes::control::SizeFlags;
use godot::classes::text_edit::LineWrappingMode;
use godot::classes::texture_rect::StretchMode;
use godot::classes::{DisplayServer, HBoxContainer, TextureRect, VBoxContainer};
use godot::prelude::*;

use super::widgets::{self, add, button, expanded, plain, prose};
use crate::actions::Shortcuts;
use crate::theme;

// More would hold the editor up while it is laid out.
const MAX_SHOWN_LINES: usize = 2_000;
const MAX_SHOWN_BLOCKS: usize = 100;

pub fn fill_request(page: &mut Gd<VBoxContainer>, job: &Job) {
    let record = &job.record;
    let (initial, rest) = job.state.name().split_at(1);
    let heading = Run::Strong(format!("{}{rest}. ", initial.to_uppercase()));
    add(page, prose(&[heading, Run::Plain(job.message())], None));
    for note in record.notes() {
        add(page, plain(&note, Tone::Warning));
    }
    if !job.rows().is_empty() {
        add_diff(page, job.rows());
    } else if record.intent.mode == Mode::Ask {
        add_markdown(page, &record.answer);
    } else if !record.answer.is_empty() {
        let lines: Vec<&str> = record.answer.lines().take(MAX_SHOWN_LINES).collect();
        add(page, widgets::gdscript(&lines.join("\n")));
    }
    if !job.state.is_running() && !record.attempts.is_empty() {
        let footer = format!("{} · {}", record.path, record.metrics());
        add(page, plain(&footer, Tone::Faint));
    }
}

pub fn fill_transcript(page: &mut Gd<VBoxContainer>, record: &Record) {
    let mut view = add(page, widgets::monospaced(&record.transcript()));
    view.set_line_wrapping_mode(LineWrappingMode::BOUNDARY);
}

/// `items` is empty while the set-up is being checked.
pub fn fill_setup(page: &mut Gd<VBoxContainer>, items: &[SetupItem]) {
    if items.is_empty() {
        add(page, plain("Checking the set-up…", Tone::Faint));
    }
    for item in items {
        let mut row = add(page, HBoxContainer::new_alloc());
        let mut icon = add(&mut row, TextureRect::new_alloc());
        let tone = if item.is_fine { Tone::Good } else { Tone::Bad };
        icon.set_texture(theme::tone_icon(tone).as_ref());
        icon.set_stretch_mode(StretchMode::KEEP_CENTERED);
        let runs = [
            Run::Strong(format!("{}: ", item.subject)),
            Run::Plain(item.text.clone()),
        ];
        add(&mut row, expanded(prose(&runs, None)));
    }
}

pub fn fill_welcome(page: &mut Gd<VBoxContainer>, shortcuts: &Shortcuts) {
    for (keys, meaning) in [
        ("#I prompt /#", "writes new code."),
        ("#F prompt /#", "rewrites the function below."),
        ("#R prompt /#", "revises the nearest result."),
        ("#A question /#", "answers here."),
        (
            &shortcuts.name(Action::Run),
            "fixes the selection or the function.",
        ),
    ] {
        let runs = [Run::Code(keys.into()), Run::Plain(format!("  {meaning}"))];
        add(page, prose(&runs, None));
    }
}

fn add_markdown(page: &mut Gd<VBoxContainer>, text: &str) {
    for block in markdown::read(text).into_iter().take(MAX_SHOWN_BLOCKS) {
        match block {
            Block::Prose(runs) => {
                add(page, prose(&runs, None));
            }
            Block::Code(code) => add_copyable_code(page, code),
        }
    }
}

fn add_copyable_code(page: &mut Gd<VBoxContainer>, code: String) {
    let mut row = add(page, HBoxContainer::new_alloc());
    let mut view = add(&mut row, widgets::gdscript(&code));
    view.set_h_size_flags(SizeFlags::EXPAND_FILL);
    let copy = Callable::from_linked_fn("godex", &row, move |_| {
        DisplayServer::singleton().clipboard_set(&code);
    });
    let mut copy_button = add(&mut row, button("", "ActionCopy", "Copy this code", &copy));
    copy_button.set_v_size_flags(SizeFlags::SHRINK_BEGIN);
}

fn add_diff(page: &mut Gd<VBoxContainer>, rows: &[Row]) {
    let shown = &rows[..rows.len().min(MAX_SHOWN_LINES)];
    let texts: Vec<&str> = shown.iter().map(row_text).collect();
    let mut view = add(page, widgets::gdscript(&texts.join("\n")));
    let gutter = view.get_gutter_count();
    view.add_gutter();
    view.set_gutter_width(gutter, theme::scaled(16.0) as i32);
    for (line, row) in (0..).zip(shown) {
        let (sign, tone) = match row {
            Row::Same(_) => continue,
            Row::Removed(_) => ("−", Tone::Bad),
            Row::Added(_) => ("+", Tone::Good),
            Row::Gap => ("⋯", Tone::Faint),
        };
        let color = theme::tone_color(tone);
        view.set_line_gutter_text(line, gutter, sign);
        view.set_line_gutter_item_color(line, gutter, color);
        if *row != Row::Gap {
            view.set_line_background_color(line, color.with_alpha(0.16));
        }
    }
    if rows.len() > shown.len() {
        let note = format!("{} more lines are not shown.", rows.len() - shown.len());
        add(page, plain(&note, Tone::Faint));
    }
}

fn row_text(row: &Row) -> &str {
    match row {
        Row::Same(text) | Row::Removed(text) | Row::Added(text) => text,
        Row::Gap => "",
    }
}
