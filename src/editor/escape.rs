//! Hears the cancel key only if the script had no use for it. Esc first closes a popup or tooltip,
//! or drops a selection or extra carets, and that must not cost the user a request.

use godot::classes::{CodeEdit, InputEvent, Shortcut};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, no_init, internal, base = Node, rename = GodexEscape)]
pub struct Escape {
    edit: Gd<CodeEdit>,
    shortcut: Gd<Shortcut>,
    on_press: Callable,
    base: Base<Node>,
}

impl Escape {
    pub fn watch(edit: Gd<CodeEdit>, shortcut: Gd<Shortcut>, on_press: Callable) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            edit,
            shortcut,
            on_press,
            base,
        })
    }
}

#[godot_api]
impl INode for Escape {
    fn shortcut_input(&mut self, event: Gd<InputEvent>) {
        let is_new_press = event.is_pressed() && !event.is_echo();
        if is_new_press && self.edit.has_focus() && self.shortcut.matches_event(&event) {
            self.on_press.call(&[]);
        }
    }
}
