//! What is drawn over a script: progress, failures, hints and the glow of a change. None of it is in the buffer.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use godex::request::anchor::Anchor;
use godex::request::marker::{self, Reading};
use godex::request::target::Target;
use godex::text::document::{Document, Span};
use godot::classes::control::{LayoutPreset, MouseFilter};
use godot::classes::{CodeEdit, Control};
use godot::prelude::*;

use crate::actions::{Action, Shortcuts};
use crate::canvas::{Canvas, Label};
use crate::escape::Escape;
use crate::theme::Tone;

const GLOW: Duration = Duration::from_millis(1500);

pub struct Overlay {
    node: Gd<Control>,
    escape: Gd<Node>,
    edit: Gd<CodeEdit>,
    shortcuts: Shortcuts,
    badges: RefCell<Vec<Badge>>,
    glows: RefCell<Vec<(Span, Instant)>>,
    /// Whether it is visible, and whether it listens for Esc. Kept here to spare each keystroke the engine calls.
    awake: Cell<Option<(bool, bool)>>,
    view: Cell<(f64, i32, i32, i32)>,
}

/// One request, as its script shows it.
pub struct Badge {
    pub anchor: Rc<Anchor>,
    pub label: Label,
    pub is_tinted: bool,
    /// Code that is still arriving.
    pub preview: Option<String>,
}

impl Overlay {
    pub fn new(mut edit: Gd<CodeEdit>, shortcuts: Shortcuts, cancel: Callable) -> Self {
        let mut node = Control::new_alloc();
        node.set_name("GodexOverlay");
        node.set_mouse_filter(MouseFilter::IGNORE);
        node.set_clip_contents(true);
        node.hide();
        edit.add_child(&node);
        node.set_anchors_and_offsets_preset(LayoutPreset::FULL_RECT);
        let escape =
            Escape::watch(edit.clone(), shortcuts.get(Action::Cancel).clone(), cancel).upcast();
        node.add_child(&escape);
        Self {
            node,
            escape,
            edit,
            shortcuts,
            badges: RefCell::default(),
            glows: RefCell::default(),
            awake: Cell::default(),
            view: Cell::default(),
        }
    }

    pub fn node(&self) -> &Gd<Control> {
        &self.node
    }

    pub fn has_badges(&self) -> bool {
        !self.badges.borrow().is_empty()
    }

    pub fn is_glowing(&self) -> bool {
        !self.glows.borrow().is_empty()
    }

    pub fn glow(&self, lines: Span) {
        self.glows.borrow_mut().push((lines, Instant::now()));
    }

    pub fn show(&self, badges: Vec<Badge>, document: &Document) {
        *self.badges.borrow_mut() = badges;
        self.glows
            .borrow_mut()
            .retain(|(_, since)| since.elapsed() < GLOW);
        self.wake_for(document);
        self.node.clone().queue_redraw();
    }

    /// Hidden, it is never asked to draw.
    pub fn wake_for(&self, document: &Document) {
        let awake = (
            document.may_hold_markers() || self.has_badges() || self.is_glowing(),
            self.has_badges(),
        );
        if self.awake.replace(Some(awake)) != Some(awake) {
            self.node.clone().set_visible(awake.0);
            self.escape.clone().set_process_shortcut_input(awake.1);
        }
    }

    /// The script has been drawn again. A spinner is redrawn in a moment anyway, so then only movement counts.
    pub fn follow_view(&self) {
        let edit = &self.edit;
        let has_moved = || {
            let popup = edit.get_code_completion_selected_index();
            let view = (
                edit.get_v_scroll(),
                edit.get_h_scroll(),
                edit.get_total_visible_line_count(),
                popup,
            );
            self.view.replace(view) != view
        };
        let is_spinning = || {
            self.badges
                .borrow()
                .iter()
                .any(|badge| badge.label.spinner.is_some())
        };
        if self.awake.get().is_some_and(|(is_visible, _)| is_visible)
            && (!is_spinning() || has_moved())
        {
            self.node.clone().queue_redraw();
        }
    }

    pub fn draw(&self, document: &Document) {
        let mut canvas = Canvas::new(self.node.clone(), self.edit.clone());
        // As a child, this would paint over the completion popup.
        if self.edit.get_code_completion_selected_index() == -1 {
            self.paint(&mut canvas, document);
        }
        self.node
            .clone()
            .set_accessibility_description(&canvas.said.join("\n"));
    }

    fn paint(&self, canvas: &mut Canvas, document: &Document) {
        for (lines, since) in self.glows.borrow().iter() {
            canvas.tint(
                lines.lines(),
                Tone::Good,
                0.22 * (1.0 - since.elapsed().div_duration_f32(GLOW))
                    .max(0.0)
                    .sqrt(),
            );
        }
        let caret = self.edit.get_caret_line() as usize;
        let badges = self.badges.borrow();
        let placed: Vec<(&Badge, Target)> = badges
            .iter()
            .filter_map(|badge| Some((badge, badge.anchor.locate(document)?)))
            .collect();
        for (badge, target) in placed.iter().filter(|(badge, _)| badge.is_tinted) {
            let aside = target
                .markers
                .iter()
                .filter(|line| !target.block.contains(line))
                .map(|line| *line..line + 1);
            aside
                .chain([target.block.clone()])
                .for_each(|lines| canvas.tint(lines, badge.label.tone, 0.1));
        }
        for line in canvas.lines().filter(|line| {
            placed
                .iter()
                .all(|(_, target)| !target.markers.contains(line))
        }) {
            if let Some(hint) = self.hint(document, line, line == caret) {
                canvas.label(line, &hint, line == caret);
            }
        }
        for (badge, target) in &placed {
            // Progress goes at the top, and a message, which may need more lines, at the bottom.
            let in_view = |lines: &mut dyn DoubleEndedIterator<Item = usize>| {
                let mut lines = lines.filter(|line| canvas.lines().contains(line));
                if badge.label.spinner.is_some() {
                    lines.next()
                } else {
                    lines.next_back()
                }
            };
            let line = in_view(&mut target.markers.iter().copied())
                .or_else(|| in_view(&mut target.block.clone()));
            let Some(line) = line else { continue };
            if let Some(code) = &badge.preview {
                canvas.preview(line, code, caret);
            }
            canvas.label(
                line,
                &badge.label,
                target.touches(caret) && badge.label.spinner.is_none(),
            );
        }
    }

    fn hint(&self, document: &Document, line: usize, has_caret: bool) -> Option<Label> {
        let (tone, text) = match marker::read(document, line)? {
            Reading::Open(marker) => {
                has_caret.then(|| (Tone::Faint, marker.how_to_close().to_owned()))?
            }
            Reading::Wrong(mistake) => (Tone::Warning, mistake.to_string()),
            Reading::Closed(marker)
                if marker.opener == line && marker.closer != line && !has_caret =>
            {
                return None;
            }
            Reading::Closed(_) => (
                Tone::Faint,
                format!("{} runs this", self.shortcuts.name(Action::Run)),
            ),
        };
        Some(Label {
            tone,
            text,
            spinner: None,
        })
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.node.clone().free();
        }
    }
}
