//! Watches one GDScript tab: keeps its document in step with the buffer, and notices typed markers and shortcuts.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use godex::change::fit::Style;
use godex::request::marker::{self, Reading};
use godex::request::target::Target;
use godex::text::document::Document;
use godot::classes::{CodeEdit, EditorInterface, GDScript, InputEventKey, Script};
use godot::global::KeyModifierMask;
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::actions::{Action, Shortcuts};
use crate::inbox::{Event, Inbox, Listen};
use crate::overlay::Overlay;

pub struct Tab {
    pub edit: Gd<CodeEdit>,
    pub script: Gd<Script>,
    pub overlay: Overlay,
    document: RefCell<Document>,
    key: Cell<Keystroke>,
    inbox: Inbox,
    shortcuts: Shortcuts,
}

/// Only a character that was typed can fire a request: never a paste, an undo or a reload.
#[derive(Clone, Copy)]
enum Keystroke {
    None,
    Pressed(char),
    Typed(char),
}

/// The script in front, if it is GDScript.
pub fn current() -> Option<(Gd<Script>, Gd<CodeEdit>)> {
    let editor = EditorInterface::singleton().get_script_editor()?;
    let script = editor.get_current_script()?.try_cast::<GDScript>().ok()?;
    Some((
        script.upcast(),
        editor
            .get_current_editor()?
            .get_base_editor()?
            .try_cast()
            .ok()?,
    ))
}

impl Tab {
    pub fn watch(
        script: Gd<Script>,
        edit: Gd<CodeEdit>,
        inbox: &Inbox,
        shortcuts: &Shortcuts,
    ) -> Rc<Self> {
        let tab = Rc::new(Self {
            overlay: Overlay::new(
                edit.clone(),
                shortcuts.clone(),
                inbox.callable(|| Event::Act(Action::Cancel)),
            ),
            document: RefCell::new(Document::new(&edit.get_text().to_string())),
            key: Cell::new(Keystroke::None),
            inbox: inbox.clone(),
            shortcuts: shortcuts.clone(),
            edit,
            script,
        });
        // Each connection is linked to the overlay's node, and ends with it.
        let connect = |source: Gd<Node>, signal: &str, handle: fn(&Rc<Self>, &[&Variant])| {
            let weak = Rc::downgrade(&tab);
            let call = move |arguments: &[&Variant]| {
                weak.upgrade()
                    .into_iter()
                    .for_each(|tab| handle(&tab, arguments))
            };
            source.listen(
                signal,
                &Callable::from_linked_fn("godex", tab.overlay.node(), call),
            );
        };
        let edit = || tab.edit.clone().upcast();
        connect(edit(), "gui_input", |tab, arguments| {
            tab.on_input(arguments[0])
        });
        connect(edit(), "lines_edited_from", |tab, lines| {
            tab.on_lines_edited(lines[0].to(), lines[1].to())
        });
        connect(edit(), "text_changed", |tab, _| tab.on_text_changed());
        connect(edit(), "draw", |tab, _| tab.overlay.follow_view());
        connect(edit(), "text_set", |tab, _| tab.on_text_changed());
        connect(edit(), "tree_exited", |tab, _| {
            tab.inbox.push(Event::TabClosed)
        });
        connect(tab.overlay.node().clone().upcast(), "draw", |tab, _| {
            tab.overlay.draw(&tab.document())
        });
        tab.overlay.wake_for(&tab.document());
        tab
    }

    /// A floated tab leaves the tree too, but lives on.
    pub fn is_open(&self) -> bool {
        self.edit.is_instance_valid() && self.edit.is_inside_tree()
    }

    pub fn path(&self) -> String {
        crate::live::script_path(&self.script)
    }

    /// With every span up to date. Let go of it before changing the buffer.
    pub fn document(&self) -> RefMut<'_, Document> {
        let mut document = self.document.borrow_mut();
        document.settle();
        document
    }

    /// Reads the buffer anew if it differs at `target`, as it would after an edit made with signals blocked.
    pub fn verify(&self, target: &Target) {
        let mut document = self.document();
        let length = document.lines().len();
        let matches =
            |line: usize| self.edit.get_line(line as i32).to_string() == document.lines()[line];
        if length != self.edit.get_line_count() as usize
            || !target
                .block
                .clone()
                .chain(target.markers.clone())
                .all(matches)
        {
            document.replace(0..length, self.lines(0, self.edit.get_line_count() - 1));
        }
    }

    pub fn style(&self) -> Style {
        if self.edit.is_indent_using_spaces() {
            Style::Spaces(self.edit.get_indent_size() as usize)
        } else {
            Style::Tabs
        }
    }

    pub fn caret_line(&self) -> usize {
        self.edit.get_caret_line() as usize
    }

    /// Comes before the editor acts on the event.
    fn on_input(self: &Rc<Self>, event: &Variant) {
        // Several keys can arrive in one frame, and `text_changed` comes only after the last.
        self.finish_keystroke();
        let Some(key) = event
            .try_to::<Gd<InputEventKey>>()
            .ok()
            .filter(|key| key.is_pressed())
        else {
            return;
        };
        if let Some(character) =
            char::from_u32(key.get_unicode()).filter(|character| !character.is_control())
        {
            let modifiers = key.get_modifiers_mask();
            let is_plain = !modifiers
                .is_set(KeyModifierMask::CTRL | KeyModifierMask::META | KeyModifierMask::ALT);
            // Ctrl+# toggles a comment, while AltGr arrives on Windows as Ctrl+Alt.
            if is_plain || modifiers.is_set(KeyModifierMask::ALT) {
                self.key.set(Keystroke::Pressed(character));
            }
            if is_plain {
                return;
            }
        }
        let is_ours = |action: &Action| *action != Action::Cancel && !key.is_echo();
        if let Some(action) = self
            .shortcuts
            .action_for(&key.clone().upcast())
            .filter(is_ours)
        {
            self.edit.clone().accept_event();
            self.inbox.push_urgent(Event::Act(action));
        }
    }

    /// The lines up to `from` became the lines up to `to`, both starting at the lesser.
    fn on_lines_edited(&self, from: i32, to: i32) {
        let start = from.min(to);
        self.document
            .borrow_mut()
            .replace(start as usize..from as usize + 1, self.lines(start, to));
        if let Keystroke::Pressed(character) = self.key.get() {
            self.key.set(Keystroke::Typed(character));
        }
    }

    fn on_text_changed(self: &Rc<Self>) {
        self.finish_keystroke();
        self.overlay.wake_for(&self.document());
        if self.overlay.has_badges() {
            self.inbox.push(Event::Edited);
        }
    }

    fn finish_keystroke(self: &Rc<Self>) {
        let mut document = self.document();
        let Keystroke::Typed(character) = self.key.replace(Keystroke::None) else {
            return;
        };
        // Asking for the carets is most of a keystroke's cost.
        if !document.may_hold_markers() {
            return;
        }
        for caret in 0..self.edit.get_caret_count() {
            let line = self.edit.get_caret_line_ex().caret_index(caret).done() as usize;
            let column = self.edit.get_caret_column_ex().caret_index(caret).done() as usize;
            let is_at_end = || document.lines()[line].trim_end().chars().count() == column;
            match marker::read(&document, line) {
                Some(Reading::Closed(marker))
                    if character == '#' && marker.closer == line && is_at_end() =>
                {
                    self.inbox.push_urgent(Event::Closed(
                        Rc::downgrade(self),
                        document.track(line..line + 1),
                    ));
                }
                Some(Reading::Open(_)) => self.inbox.push(Event::Typing(Rc::downgrade(self), line)),
                _ => {}
            }
        }
    }

    fn lines(&self, first: i32, last: i32) -> Vec<String> {
        (first..=last)
            .map(|line| self.edit.get_line(line).to_string())
            .collect()
    }
}
