//! The editor's own colours, icons and scale.

use godex::session::history::{Hold, Status};
use godot::classes::{EditorInterface, Font, Texture2D, Theme};
use godot::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Faint,
    Busy,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Running(_) | Status::Held(Hold::Review) => Self::Busy,
            Status::Applied | Status::Answered => Self::Good,
            Status::Held(_) | Status::Declined => Self::Warning,
            Status::Failed => Self::Bad,
            Status::Rejected | Status::Cancelled => Self::Faint,
        }
    }

    pub fn color(self) -> Color {
        match self {
            Self::Faint => color("font_color").with_alpha(0.6),
            Self::Busy => color("accent_color"),
            Self::Good => color("success_color"),
            Self::Warning => color("warning_color"),
            Self::Bad => color("error_color"),
        }
    }

    pub fn icon(self) -> Option<Gd<Texture2D>> {
        icon(match self {
            Self::Faint => "Close",
            Self::Busy => "Time",
            Self::Good => "StatusSuccess",
            Self::Warning => "StatusWarning",
            Self::Bad => "StatusError",
        })
    }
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
