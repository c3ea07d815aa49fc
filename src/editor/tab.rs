//! Watches one GDScript tab, and tells the session of its keys and edits.

use std::rc::Rc;

use godex::gdscript::IndentStyle;
use godex::session::{Action, BufferId, Caret, Cursor, Event, ScriptInfo};
use godot::classes::{CodeEdit, EditorInterface, GDScript, InputEventKey, Script};
use godot::global::KeyModifierMask;
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::actions::Shortcuts;
use crate::link::{Link, Listen, Queued};
use crate::overlay::Overlay;
use crate::settings;

pub struct Tab {
    pub id: BufferId,
    pub edit: Gd<CodeEdit>,
    pub overlay: Overlay,
    script: Gd<Script>,
    link: Link,
    shortcuts: Shortcuts,
}

/// The script in front, if it is GDScript.
pub fn current() -> Option<(Gd<Script>, Gd<CodeEdit>)> {
    let editor = EditorInterface::singleton().get_script_editor()?;
    let script = editor.get_current_script()?.try_cast::<GDScript>().ok()?;
    let edit = editor.get_current_editor()?.get_base_editor()?;
    Some((script.upcast(), edit.try_cast().ok()?))
}

/// A script that is built into a scene with no file yet has no path of its own.
pub fn script_path(script: &Gd<Script>) -> String {
    let path = script.get_path().to_string();
    if !path.starts_with("res://") {
        return "res://unsaved.tscn::script".into();
    }
    path
}

/// The editor tells of its errors only by colouring their lines.
pub fn is_caret_on_error(edit: &Gd<CodeEdit>) -> bool {
    let error_color = settings::store().get_setting("text_editor/theme/highlighting/mark_color");
    let color = edit.get_line_background_color(edit.get_caret_line());
    color.a > 0.0 && color.to_variant() == error_color
}

impl Tab {
    pub fn watch(
        script: Gd<Script>,
        edit: Gd<CodeEdit>,
        link: &Link,
        shortcuts: &Shortcuts,
    ) -> Rc<Self> {
        let id = BufferId(edit.instance_id().to_i64() as u64);
        link.send(Event::Opened {
            buffer: id,
            text: edit.get_text().to_string(),
        });
        let tab = Rc::new(Self {
            id,
            overlay: Overlay::new(id, edit.clone(), link, shortcuts),
            link: link.clone(),
            shortcuts: shortcuts.clone(),
            edit,
            script,
        });
        let edit = &tab.edit;
        edit.listen(
            "gui_input",
            &tab.handler(|tab, event| tab.on_input(event[0])),
        );
        edit.listen(
            "lines_edited_from",
            &tab.handler(|tab, lines| tab.on_lines_edited(lines[0].to(), lines[1].to())),
        );
        edit.listen("text_changed", &tab.handler(|tab, _| tab.on_text_changed()));
        edit.listen("text_set", &tab.handler(|tab, _| tab.on_text_changed()));
        edit.listen("draw", &tab.handler(|tab, _| tab.overlay.follow_view()));
        edit.listen(
            "tree_exited",
            &tab.handler(|tab, _| tab.link.push(Queued::TabsChanged)),
        );
        tab.overlay
            .node()
            .listen("draw", &tab.handler(|tab, _| tab.overlay.draw()));
        tab.overlay.wake_or_sleep();
        tab
    }

    /// A floated tab leaves the tree too, but is back in it by the time this is asked.
    pub fn is_open(&self) -> bool {
        self.edit.is_instance_valid()
            && self.overlay.node().is_instance_valid()
            && self.edit.is_inside_tree()
    }

    pub fn is_composing(&self) -> bool {
        self.edit.has_ime_text()
    }

    pub fn path(&self) -> String {
        script_path(&self.script)
    }

    pub fn info(&self) -> ScriptInfo {
        let mut style = IndentStyle::Tabs;
        if self.edit.is_indent_using_spaces() {
            style = IndentStyle::Spaces(self.edit.get_indent_size() as usize);
        }
        ScriptInfo {
            buffer: self.id,
            path: self.path(),
            style,
        }
    }

    pub fn cursor(&self) -> Cursor {
        let edit = &self.edit;
        let mut selection = None;
        if edit.has_selection_ex().caret_index(0).done() {
            let from = caret(
                edit.get_selection_from_line(),
                edit.get_selection_from_column(),
            );
            let to = caret(edit.get_selection_to_line(), edit.get_selection_to_column());
            selection = Some(from..to);
        }
        Cursor {
            buffer: self.id,
            line: edit.get_caret_line() as usize,
            selection,
            is_on_error: is_caret_on_error(edit),
        }
    }

    /// True if the buffer holds `expected`. If it does not, as after an edit made with signals
    /// blocked, the session is sent its real text.
    pub fn holds_or_resends(&self, expected: &str) -> bool {
        let text = self.edit.get_text().to_string();
        if text == expected {
            return true;
        }
        self.link.send(Event::LinesEdited {
            buffer: self.id,
            old: 0..expected.split('\n').count(),
            new: text.split('\n').map(str::to_owned).collect(),
        });
        false
    }

    pub fn bring_to_front(&self, line: Option<usize>) {
        let mut editor = EditorInterface::singleton();
        editor.set_main_screen_editor("Script");
        let line_number = line.map_or(-1, |line| line as i32 + 1);
        editor.edit_script_ex(&self.script).line(line_number).done();
    }

    /// A callable that is linked to the overlay's node, so that its connection ends with the tab.
    fn handler(self: &Rc<Self>, handle: fn(&Self, &[&Variant])) -> Callable {
        let weak = Rc::downgrade(self);
        Callable::from_linked_fn("godex", self.overlay.node(), move |arguments| {
            if let Some(tab) = weak.upgrade() {
                handle(&tab, arguments);
            }
        })
    }

    /// Comes before the editor acts on the event.
    fn on_input(&self, event: &Variant) {
        // Several keys can arrive in one frame, and `text_changed` comes only after the last.
        self.end_edit();
        let Ok(key) = event.try_to::<Gd<InputEventKey>>() else {
            return;
        };
        if !key.is_pressed() {
            return;
        }
        if let Some(character) = char::from_u32(key.get_unicode())
            && !character.is_control()
        {
            let modifiers = key.get_modifiers_mask();
            let is_plain = !modifiers
                .is_set(KeyModifierMask::CTRL | KeyModifierMask::META | KeyModifierMask::ALT);
            // Ctrl+# toggles a comment, while AltGr arrives on Windows as Ctrl+Alt.
            if is_plain || modifiers.is_set(KeyModifierMask::ALT) {
                let buffer = self.id;
                self.link.send(Event::KeyPressed { buffer, character });
            }
            if is_plain {
                return;
            }
        }
        // The cancel key is heard later, by `Escape`, and only if the script has no use for it.
        if let Some(action) = self.shortcuts.action_for(&key.clone().upcast())
            && action != Action::Cancel
            && !key.is_echo()
        {
            self.edit.clone().accept_event();
            self.link.push_urgent(Queued::Command(action));
        }
    }

    /// The lines up to `from` became the lines up to `to`, both starting at the lesser.
    fn on_lines_edited(&self, from: i32, to: i32) {
        let start = from.min(to);
        let new = (start..=to).map(|line| self.edit.get_line(line).to_string());
        self.link.send(Event::LinesEdited {
            buffer: self.id,
            old: start as usize..from as usize + 1,
            new: new.collect(),
        });
    }

    fn on_text_changed(&self) {
        self.end_edit();
        self.overlay.wake_or_sleep();
    }

    fn end_edit(&self) {
        let mut carets = Vec::new();
        if self.link.session().needs_carets(self.id) {
            for index in 0..self.edit.get_caret_count() {
                carets.push(caret(
                    self.edit.get_caret_line_ex().caret_index(index).done(),
                    self.edit.get_caret_column_ex().caret_index(index).done(),
                ));
            }
        }
        let buffer = self.id;
        self.link.send(Event::EditEnded { buffer, carets });
    }
}

fn caret(line: i32, column: i32) -> Caret {
    Caret {
        line: line as usize,
        column: column as usize,
    }
}
