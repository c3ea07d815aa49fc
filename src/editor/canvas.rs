//! Lays labels and tints over the lines of a `CodeEdit` that are in view, through scrolling, wrapping and folds.

use std::ops::Range;

use godot::classes::text_server::{LineBreakFlag, OverrunBehavior};
use godot::classes::{CodeEdit, Control, Font, TextParagraph};
use godot::prelude::*;

use crate::theme::{self, Tone};

const PREVIEW_LINES: usize = 12;
const MESSAGE_LINES: i32 = 6;
/// In line heights: the least room in which a label that is cut short can still be read.
const LEAST_WIDTH: f32 = 13.0;

pub struct Label {
    pub tone: Tone,
    pub text: String,
    /// How far the spinner has turned, in turns.
    pub spinner: Option<f32>,
}

pub struct Canvas {
    node: Gd<Control>,
    edit: Gd<CodeEdit>,
    lines: Range<usize>,
    /// Where the first line starts, which may be above the view.
    top: f32,
    line_height: f32,
    left: f32,
    right: f32,
    /// Each text that has been drawn.
    pub said: Vec<String>,
}

impl Canvas {
    pub fn new(node: Gd<Control>, edit: Gd<CodeEdit>) -> Self {
        let (first, line_height) = (edit.get_first_visible_line(), edit.get_line_height() as f32);
        let margin = edit
            .get_theme_stylebox("normal")
            .map_or(Vector2::ZERO, |style| style.get_offset());
        let scroll = edit.get_v_scroll();
        // The exact position takes a walk over the whole script, and is only needed inside a wrapped line.
        let above = if edit.is_line_wrapped(first) {
            scroll - edit.get_scroll_pos_for_line(first)
        } else {
            scroll.fract()
        };
        let minimap = if edit.is_drawing_minimap() {
            edit.get_minimap_width() as f32
        } else {
            0.0
        };
        let scroll_bar = edit
            .get_v_scroll_bar()
            .filter(|bar| bar.is_visible())
            .map_or(0.0, |bar| bar.get_size().x);
        Self {
            lines: first as usize
                ..(edit.get_last_full_visible_line() + 2).min(edit.get_line_count()) as usize,
            top: margin.y - above as f32 * line_height,
            left: margin.x + edit.get_total_gutter_width() as f32,
            right: edit.get_size().x - margin.x - minimap - scroll_bar,
            said: Vec::new(),
            line_height,
            node,
            edit,
        }
    }

    /// The lines in view, with those folded away between them.
    pub fn lines(&self) -> Range<usize> {
        self.lines.clone()
    }

    pub fn tint(&mut self, lines: Range<usize>, tone: Tone, strength: f32) {
        let (start, end) = (
            lines.start.max(self.lines.start),
            lines.end.min(self.lines.end),
        );
        if start < end {
            let (top, color) = (self.y(start), tone.color());
            let area = Rect2::new(
                Vector2::new(self.left, top),
                Vector2::new(self.right - self.left, self.y(end) - top),
            );
            self.node.draw_rect(area, color.with_alpha(strength));
            let bar = Vector2::new(theme::scaled(2.0), area.size.y);
            self.node.draw_rect(
                Rect2::new(area.position - Vector2::new(bar.x * 1.5, 0.0), bar),
                color.with_alpha(strength * 7.0),
            );
        }
    }

    /// After the line's text if it fits. Otherwise over the line's end or, if that must stay clear, in a box below.
    pub fn label(&mut self, line: usize, label: &Label, keep_line_clear: bool) {
        self.said.push(format!("Line {}: {}", line + 1, label.text));
        let wraps = self.edit.get_line_wrap_count(line as i32);
        let text_width = self
            .edit
            .get_line_width_ex(line as i32)
            .wrap_index(wraps)
            .done()
            - self.edit.get_h_scroll();
        let after_text = self.left + text_width.max(0) as f32 + self.line_height * 0.6;
        let lead = self.line_height * if label.spinner.is_some() { 1.1 } else { 0.3 };
        let padding = lead + self.line_height * 0.3;
        let Some(mut text) = self.shape(&label.text, theme::font("main")) else {
            return;
        };
        let wanted = text.get_size().x + padding + 1.0;
        let whole_width = self.right - self.left;
        let row = self.y(line + 1) - self.line_height;

        let is_boxed = wanted > self.right - after_text && keep_line_clear;
        let room = (self.right - after_text).max(LEAST_WIDTH * self.line_height);
        let width = wanted
            .min(if is_boxed { whole_width } else { room })
            .min(whole_width);
        text.set_width(width - padding);
        text.set_max_lines_visible(if is_boxed { MESSAGE_LINES } else { 1 });
        text.set_break_flags(if is_boxed {
            LineBreakFlag::WORD_BOUND | LineBreakFlag::ADAPTIVE
        } else {
            LineBreakFlag::NONE
        });
        let spare = (self.line_height - text.get_line_size(0).y) / 2.0;
        let size = Vector2::new(width, text.get_size().y + 2.0 * spare);
        let y = match is_boxed {
            true if row + self.line_height + size.y > self.edit.get_size().y - self.line_height => {
                self.y(line) - size.y
            }
            true => row + self.line_height,
            false => row,
        };
        let corner = Vector2::new(after_text.min(self.right - width), y).round();

        let color = label.tone.color();
        if label.tone != Tone::Faint || corner.x < after_text.floor() {
            self.plate(Rect2::new(corner, size), color);
        }
        if let Some(turns) = label.spinner {
            let (center, from) = (
                corner + Vector2::new(0.6, 0.5) * self.line_height,
                turns * std::f32::consts::TAU,
            );
            let arc =
                self.node
                    .draw_arc_ex(center, self.line_height * 0.24, from, from + 4.5, 12, color);
            arc.width(theme::scaled(1.5)).antialiased(true).done();
        }
        let ink = if label.tone == Tone::Faint {
            color
        } else {
            theme::color("font_color").with_alpha(1.0)
        };
        text.draw_ex(
            self.node.get_canvas_item(),
            corner + Vector2::new(lead, spare),
        )
        .color(ink)
        .done();
    }

    /// The last lines of `code` in a box below `line`, stopping short of the line that the user is typing on.
    pub fn preview(&mut self, line: usize, code: &str, caret: usize) {
        let top = self.y(line + 1);
        let bottom = if caret > line && self.lines.contains(&caret) {
            self.y(caret)
        } else {
            self.edit.get_size().y
        };
        let count = (((bottom - top) / self.line_height) as usize).min(PREVIEW_LINES);
        let mut lines: Vec<&str> = code.lines().rev().take(count).collect();
        lines.reverse();
        let size = Vector2::new(
            self.right - self.left,
            lines.len() as f32 * self.line_height,
        );
        if !lines.is_empty() {
            self.said.push(lines.join("\n"));
            self.plate(
                Rect2::new(Vector2::new(self.left, top), size),
                Tone::Faint.color(),
            );
        }
        for (index, code) in lines.into_iter().enumerate() {
            let code: String = code
                .replace('\t', "    ")
                .chars()
                .filter(|character| !character.is_control())
                .take(200)
                .collect();
            let Some(mut text) = self.shape(&code, self.edit.get_theme_font("font")) else {
                return;
            };
            text.set_width(size.x - self.line_height);
            let position = Vector2::new(
                self.left + self.line_height * 0.3,
                top + (index as f32 + 0.1) * self.line_height,
            );
            text.draw_ex(self.node.get_canvas_item(), position)
                .color(theme::color("font_color"))
                .done();
        }
    }

    /// Opaque, so that no code shows through a label.
    fn plate(&mut self, area: Rect2, color: Color) {
        self.node.draw_rect(
            area,
            theme::color("base_color")
                .lerp(color, 0.16 * f64::from(color.a).powi(2))
                .with_alpha(1.0),
        );
        self.node
            .draw_rect_ex(area.grow(-0.5), color.with_alpha(0.5))
            .filled(false)
            .width(1.0)
            .done();
    }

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

    fn y(&self, line: usize) -> f32 {
        let (first, line) = (self.lines.start as i32, line as i32);
        let rows = if line > first {
            self.edit.get_visible_line_count_in_range(first, line - 1)
        } else {
            0
        };
        self.top + rows as f32 * self.line_height
    }
}
