//! The node that draws the session's decorations over one script.

use std::cell::Cell;

use godex::session::{Action, BufferId, Viewport};
use godot::classes::control::{LayoutPreset, MouseFilter};
use godot::classes::{CodeEdit, Control};
use godot::prelude::*;

use crate::actions::Shortcuts;
use crate::canvas::Canvas;
use crate::escape::Escape;
use crate::link::{Link, Queued};

pub struct Overlay {
    buffer: BufferId,
    node: Gd<Control>,
    escape: Gd<Node>,
    edit: Gd<CodeEdit>,
    link: Link,
    shortcuts: Shortcuts,
    /// What the nodes were last told. Kept here to spare each keystroke the engine calls.
    state: Cell<Option<NodeState>>,
    view: Cell<ViewPosition>,
}

#[derive(Clone, Copy, PartialEq)]
struct NodeState {
    is_visible: bool,
    listens_for_escape: bool,
}

/// All that moves a label other than an edit.
#[derive(Clone, Copy, Default, PartialEq)]
struct ViewPosition {
    vertical_scroll: f64,
    horizontal_scroll: i32,
    visible_lines: i32,
    completion_index: i32,
}

impl Overlay {
    pub fn new(
        buffer: BufferId,
        mut edit: Gd<CodeEdit>,
        link: &Link,
        shortcuts: &Shortcuts,
    ) -> Self {
        let mut node = Control::new_alloc();
        node.set_name("GodexOverlay");
        node.set_mouse_filter(MouseFilter::IGNORE);
        node.set_clip_contents(true);
        node.hide();
        edit.add_child(&node);
        node.set_anchors_and_offsets_preset(LayoutPreset::FULL_RECT);
        let cancel = link.queueing(|| Queued::Command(Action::Cancel));
        let escape = Escape::watch(edit.clone(), shortcuts.get(Action::Cancel).clone(), cancel);
        node.add_child(&escape);
        Self {
            buffer,
            node,
            escape: escape.upcast(),
            edit,
            link: link.clone(),
            shortcuts: shortcuts.clone(),
            state: Cell::default(),
            view: Cell::default(),
        }
    }

    pub fn node(&self) -> &Gd<Control> {
        &self.node
    }

    /// The decorations have changed.
    pub fn redraw(&self) {
        self.wake_or_sleep();
        if self.is_visible() {
            self.node.clone().queue_redraw();
        }
    }

    /// Hides the node while it has nothing to show, as it is then never asked to draw.
    pub fn wake_or_sleep(&self) {
        let state = NodeState {
            is_visible: self.link.session().has_decorations(self.buffer),
            listens_for_escape: self.link.session().has_badges(self.buffer),
        };
        if self.state.replace(Some(state)) != Some(state) {
            self.node.clone().set_visible(state.is_visible);
            self.escape
                .clone()
                .set_process_shortcut_input(state.listens_for_escape);
        }
    }

    /// The script has been drawn again.
    pub fn follow_view(&self) {
        if !self.is_visible() {
            return;
        }
        // A spinner is redrawn in a moment anyway, so then only movement counts.
        if self.link.session().has_spinner(self.buffer) {
            let view = ViewPosition {
                vertical_scroll: self.edit.get_v_scroll(),
                horizontal_scroll: self.edit.get_h_scroll(),
                visible_lines: self.edit.get_total_visible_line_count(),
                completion_index: self.edit.get_code_completion_selected_index(),
            };
            if self.view.replace(view) == view {
                return;
            }
        }
        self.node.clone().queue_redraw();
    }

    pub fn draw(&self) {
        let mut canvas = Canvas::new(self.node.clone(), self.edit.clone());
        // As a child of the script, this would paint over the completion popup.
        if self.edit.get_code_completion_selected_index() == -1 {
            self.paint(&mut canvas);
        }
        self.node
            .clone()
            .set_accessibility_description(&canvas.description());
    }

    fn paint(&self, canvas: &mut Canvas) {
        let view = Viewport {
            lines: canvas.lines(),
            caret_line: self.edit.get_caret_line() as usize,
            key_name: &|action| self.shortcuts.name(action),
        };
        let decorations = self.link.session_mut().decorations(self.buffer, &view);
        for tint in &decorations.tints {
            canvas.tint(tint);
        }
        for label in &decorations.labels {
            if let Some(code) = &label.preview {
                canvas.preview(label.line, code, view.caret_line);
            }
            canvas.label(label);
        }
    }

    fn is_visible(&self) -> bool {
        self.state.get().is_some_and(|state| state.is_visible)
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.node.clone().free();
        }
    }
}
