//! The editor's own colours, icons and scale.

use godex::session::Tone;
use godot::classes::{EditorInterface, Font, Texture2D, Theme};
use godot::prelude::*;

pub fn tone_color(tone: Tone) -> Color {
    match tone {
        Tone::Faint => color("font_color").with_alpha(0.6),
        Tone::Busy => color("accent_color"),
        Tone::Good => color("success_color"),
        Tone::Warning => color("warning_color"),
        Tone::Bad => color("error_color"),
    }
}

pub fn tone_icon(tone: Tone) -> Option<Gd<Texture2D>> {
    icon(match tone {
        Tone::Faint => "Close",
        Tone::Busy => "Time",
        Tone::Good => "StatusSuccess",
        Tone::Warning => "StatusWarning",
        Tone::Bad => "StatusError",
    })
}

pub fn color(name: &str) -> Color {
    current().map_or(Color::GRAY, |theme| theme.get_color(name, "Editor"))
}

pub fn icon(name: &str) -> Option<Gd<Texture2D>> {
    current()?.get_icon(name, "EditorIcons")
}

pub fn font(name: &str) -> Option<Gd<Font>> {
    current()?.get_font(name, "EditorFonts")
}

/// A length at the editor's display scale.
pub fn scaled(pixels: f32) -> f32 {
    pixels * EditorInterface::singleton().get_editor_scale()
}

fn current() -> Option<Gd<Theme>> {
    EditorInterface::singleton().get_editor_theme()
}
