//! Lays labels and tints over the lines of a `CodeEdit`, through scrolling, wrapping and folds.

use std::f32::consts::TAU;
use std::ops::Range;

use godex::session::{Label, Tint, Tone};
use godot::classes::text_server::{LineBreakFlag, OverrunBehavior};
use godot::classes::{CodeEdit, Control, Font, TextParagraph};
use godot::prelude::*;

use crate::theme;

const MAX_PREVIEW_LINES: usize = 12;
const MAX_PREVIEW_COLUMNS: usize = 200;
const MAX_MESSAGE_LINES: i32 = 6;

// These are in line heights.
/// The least room in which a label that is cut short can still be read.
const MIN_LABEL_WIDTH: f32 = 13.0;
const GAP_AFTER_CODE: f32 = 0.6;
const PADDING: f32 = 0.3;
const SPINNER_WIDTH: f32 = 1.1;

pub struct Canvas {
    node: Gd<Control>,
    edit: Gd<CodeEdit>,
    lines: Range<usize>,
    /// Where the first line starts, which may be above the view.
    top: f32,
    line_height: f32,
    left: f32,
    right: f32,
    drawn_texts: Vec<String>,
}

impl Canvas {
    pub fn new(node: Gd<Control>, edit: Gd<CodeEdit>) -> Self {
        let first = edit.get_first_visible_line();
        let end = (edit.get_last_full_visible_line() + 2).min(edit.get_line_count());
        let line_height = edit.get_line_height() as f32;
        let style = edit.get_theme_stylebox("normal");
        let margin = style.map_or(Vector2::ZERO, |style| style.get_offset());

        // The exact position takes a walk over the whole script, and only a wrapped line needs it.
        let mut rows_above = edit.get_v_scroll().fract();
        if edit.is_line_wrapped(first) {
            rows_above = edit.get_v_scroll() - edit.get_scroll_pos_for_line(first);
        }
        let mut right = edit.get_size().x - margin.x;
        if edit.is_drawing_minimap() {
            right -= edit.get_minimap_width() as f32;
        }
        if let Some(bar) = edit.get_v_scroll_bar()
            && bar.is_visible()
        {
            right -= bar.get_size().x;
        }
        Self {
            lines: first as usize..end as usize,
            top: margin.y - rows_above as f32 * line_height,
            left: margin.x + edit.get_total_gutter_width() as f32,
            right,
            drawn_texts: Vec::new(),
            line_height,
            node,
            edit,
        }
    }

    /// The lines in view, with those folded away between them.
    pub fn lines(&self) -> Range<usize> {
        self.lines.clone()
    }

    /// Each text that has been drawn, for a screen reader.
    pub fn description(&self) -> String {
        self.drawn_texts.join("\n")
    }

    /// Colours the lines, and draws a bar to their left.
    pub fn tint(&mut self, tint: &Tint) {
        let start = tint.lines.start.max(self.lines.start);
        let end = tint.lines.end.min(self.lines.end);
        if start >= end {
            return;
        }
        let color = theme::tone_color(tint.tone);
        let top = self.top_of(start);
        let height = self.top_of(end) - top;
        let area = Rect2::from_components(self.left, top, self.right - self.left, height);
        self.node.draw_rect(area, color.with_alpha(tint.strength));
        let bar_width = theme::scaled(2.0);
        let bar = Rect2::from_components(self.left - bar_width * 1.5, top, bar_width, height);
        self.node
            .draw_rect(bar, color.with_alpha(tint.strength * 7.0));
    }

    /// Draws the label after its line's text if it fits there. Otherwise it goes over the line's
    /// end or, if that must stay clear, in a box below.
    pub fn label(&mut self, label: &Label) {
        self.drawn_texts
            .push(format!("Line {}: {}", label.line + 1, label.text));
        let Some(mut text) = self.shape(&label.text, theme::font("main")) else {
            return;
        };
        let lead = self.line_height
            * if label.spinner.is_some() {
                SPINNER_WIDTH
            } else {
                PADDING
            };
        let padding = lead + self.line_height * PADDING;
        let after_code = self.end_of_text(label.line) + self.line_height * GAP_AFTER_CODE;
        let room = self.right - after_code;
        let wanted = text.get_size().x + padding + 1.0;
        let is_boxed = wanted > room && label.keeps_line_clear;

        let mut width = wanted.min(self.right - self.left);
        if is_boxed {
            text.set_max_lines_visible(MAX_MESSAGE_LINES);
            text.set_break_flags(LineBreakFlag::WORD_BOUND | LineBreakFlag::ADAPTIVE);
        } else {
            text.set_max_lines_visible(1);
            width = width.min(room.max(MIN_LABEL_WIDTH * self.line_height));
        }
        text.set_width(width - padding);
        let margin = (self.line_height - text.get_line_size(0).y) / 2.0;
        let size = Vector2::new(width, text.get_size().y + 2.0 * margin);
        let top = self.top_of_label(label.line, size.y, is_boxed);
        let corner = Vector2::new(after_code.min(self.right - width), top).round();

        let color = theme::tone_color(label.tone);
        let is_faint = label.tone == Tone::Faint;
        if !is_faint || corner.x < after_code.floor() {
            self.plate(Rect2::new(corner, size), color);
        }
        if let Some(turns) = label.spinner {
            self.spinner(corner, turns, color);
        }
        let ink = if is_faint {
            color
        } else {
            theme::color("font_color").with_alpha(1.0)
        };
        let position = corner + Vector2::new(lead, margin);
        text.draw_ex(self.node.get_canvas_item(), position)
            .color(ink)
            .done();
    }

    /// Draws the last lines of `code` in a box below `line`, which stops short of the caret's line.
    pub fn preview(&mut self, line: usize, code: &str, caret_line: usize) {
        let top = self.top_of(line + 1);
        let mut bottom = self.edit.get_size().y;
        if caret_line > line && self.lines.contains(&caret_line) {
            bottom = self.top_of(caret_line);
        }
        let count = (((bottom - top) / self.line_height) as usize).min(MAX_PREVIEW_LINES);
        let mut lines: Vec<&str> = code.lines().rev().take(count).collect();
        lines.reverse();
        if lines.is_empty() {
            return;
        }
        self.drawn_texts.push(lines.join("\n"));
        let width = self.right - self.left;
        let height = lines.len() as f32 * self.line_height;
        let area = Rect2::from_components(self.left, top, width, height);
        self.plate(area, theme::tone_color(Tone::Faint));

        for (row, code) in lines.into_iter().enumerate() {
            let code = code.replace('\t', "    ");
            let printable = code.chars().filter(|character| !character.is_control());
            let code: String = printable.take(MAX_PREVIEW_COLUMNS).collect();
            let Some(mut text) = self.shape(&code, self.edit.get_theme_font("font")) else {
                return;
            };
            text.set_width(width - self.line_height);
            let position =
                area.position + Vector2::new(PADDING, row as f32 + 0.1) * self.line_height;
            text.draw_ex(self.node.get_canvas_item(), position)
                .color(theme::color("font_color"))
                .done();
        }
    }

    /// Where the text of the line's last row ends.
    fn end_of_text(&self, line: usize) -> f32 {
        let last_row = self.edit.get_line_wrap_count(line as i32);
        let width = self
            .edit
            .get_line_width_ex(line as i32)
            .wrap_index(last_row)
            .done();
        self.left + (width - self.edit.get_h_scroll()).max(0) as f32
    }

    /// A box goes above its line if there is no room below.
    fn top_of_label(&self, line: usize, height: f32, is_boxed: bool) -> f32 {
        let below = self.top_of(line + 1);
        if !is_boxed {
            below - self.line_height
        } else if below + height > self.edit.get_size().y - self.line_height {
            self.top_of(line) - height
        } else {
            below
        }
    }

    fn spinner(&mut self, corner: Vector2, turns: f32, color: Color) {
        let center = corner + Vector2::new(0.6, 0.5) * self.line_height;
        let radius = self.line_height * 0.24;
        let start = turns * TAU;
        self.node
            .draw_arc_ex(center, radius, start, start + 4.5, 12, color)
            .width(theme::scaled(1.5))
            .antialiased(true)
            .done();
    }

    /// A label's background. It is opaque, so that no code shows through.
    fn plate(&mut self, area: Rect2, color: Color) {
        let fill = theme::color("base_color").lerp(color, 0.16 * f64::from(color.a).powi(2));
        self.node.draw_rect(area, fill.with_alpha(1.0));
        self.node
            .draw_rect_ex(area.grow(-0.5), color.with_alpha(0.5))
            .filled(false)
            .width(1.0)
            .done();
    }

    /// `text` on one line, a little smaller than the script's own.
    fn shape(&self, text: &str, font: Option<Gd<Font>>) -> Option<Gd<TextParagraph>> {
        let mut paragraph = TextParagraph::new_gd();
        paragraph.set_break_flags(LineBreakFlag::NONE);
        paragraph.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        paragraph.add_string(
            text,
            &font?,
            self.edit.get_theme_font_size("font_size") * 13 / 14,
        );
        Some(paragraph)
    }

    fn top_of(&self, line: usize) -> f32 {
        if line <= self.lines.start {
            return self.top;
        }
        let first = self.lines.start as i32;
        let rows = self
            .edit
            .get_visible_line_count_in_range(first, line as i32 - 1);
        self.top + rows as f32 * self.line_height
    }
}
