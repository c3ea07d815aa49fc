//! Follows the user's typing: prewarms Codex for an open marker, and fires a closed one.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::{BufferId, Caret, Effect, Session};
use crate::request::Intent;
use crate::request::marker::{self, Marker, MarkerState, Mode};
use crate::text::Span;
use crate::worker::PrewarmInput;
use crate::worker::route::Route;

/// Well within the time for which the worker keeps a prewarmed Codex.
const PREWARM_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Typing {
    keystroke: Option<Keystroke>,
    /// Buffers with edits that their jobs have not been looked at for.
    edited: Vec<BufferId>,
    /// Closers that have just been typed. They run once the editor has refreshed the settings.
    closers: Vec<(BufferId, Span)>,
    last_prewarm: Option<LastPrewarm>,
}

/// Only a character that was typed can fire a request: never a paste, an undo or a reload.
#[derive(Clone, Copy)]
struct Keystroke {
    buffer: BufferId,
    character: char,
    has_edited: bool,
}

struct LastPrewarm {
    mode: Mode,
    route: Route,
    time: Instant,
}

impl Typing {
    pub fn press(&mut self, buffer: BufferId, character: char) {
        self.keystroke = Some(Keystroke {
            buffer,
            character,
            has_edited: false,
        });
    }

    /// The prewarmed Codex has been used, or no longer suits the settings.
    pub fn forget_prewarm(&mut self) {
        self.last_prewarm = None;
    }

    /// The character that the last key typed into `buffer`.
    fn typed_into(&self, buffer: BufferId) -> Option<char> {
        let keystroke = self.keystroke?;
        if keystroke.buffer != buffer || !keystroke.has_edited {
            return None;
        }
        Some(keystroke.character)
    }
}

impl Session {
    /// Whether the next `EditEnded` needs the carets. Asking for them is most of a keystroke's
    /// cost.
    pub fn needs_carets(&self, id: BufferId) -> bool {
        let buffer = self.buffers.get(&id);
        self.typing.typed_into(id).is_some()
            && buffer.is_some_and(|buffer| buffer.may_hold_markers())
    }

    pub(super) fn edit_lines(&mut self, id: BufferId, old: Range<usize>, new: Vec<String>) {
        let Some(buffer) = self.buffers.get_mut(&id) else {
            return;
        };
        buffer.replace(old, new);
        if !self.typing.edited.contains(&id) {
            self.typing.edited.push(id);
        }
        if let Some(keystroke) = &mut self.typing.keystroke {
            keystroke.has_edited |= keystroke.buffer == id;
        }
    }

    pub(super) fn end_edit(&mut self, id: BufferId, carets: &[Caret]) {
        let typed = self.typing.typed_into(id);
        self.typing.keystroke = None;
        if let Some(position) = self.typing.edited.iter().position(|edited| *edited == id) {
            self.typing.edited.swap_remove(position);
            self.review_jobs(id);
        }
        let Some(character) = typed else {
            return;
        };
        for caret in carets {
            self.follow_caret(id, *caret, character);
        }
    }

    pub(super) fn run_typed_markers(&mut self) {
        for (id, span) in std::mem::take(&mut self.typing.closers) {
            let Some(buffer) = self.buffers.get(&id) else {
                continue;
            };
            let state = span.lines().find_map(|line| marker::read(buffer, line));
            if let Some(MarkerState::Closed(marker)) = state {
                self.run_marker(id, &marker);
            }
        }
    }

    fn follow_caret(&mut self, id: BufferId, caret: Caret, character: char) {
        let Some(buffer) = self.buffers.get_mut(&id) else {
            return;
        };
        match marker::read(buffer, caret.line) {
            Some(MarkerState::Closed(marker)) => {
                let length = buffer.lines()[caret.line].trim_end().chars().count();
                if character == '#' && marker.closer == caret.line && caret.column == length {
                    let span = buffer.track(caret.line..caret.line + 1);
                    self.typing.closers.push((id, span));
                    self.effects.push(Effect::Refresh);
                }
            }
            Some(MarkerState::Open(marker)) => self.prewarm(&marker),
            Some(MarkerState::Wrong(_)) | None => {}
        }
    }

    fn prewarm(&mut self, marker: &Marker) {
        let Ok(settings) = &self.settings else {
            return;
        };
        let block_lines = (marker.closer - marker.opener).saturating_sub(1);
        let route = Route::first(settings, &Intent::from(marker), block_lines);
        if let Some(last) = &self.typing.last_prewarm
            && last.mode == marker.mode
            && last.route == route
            && last.time.elapsed() < PREWARM_INTERVAL
        {
            return;
        }
        self.typing.last_prewarm = Some(LastPrewarm {
            mode: marker.mode,
            route: route.clone(),
            time: Instant::now(),
        });
        self.effects.push(Effect::Prewarm(PrewarmInput {
            settings: settings.clone(),
            route,
            mode: marker.mode,
        }));
    }
}
