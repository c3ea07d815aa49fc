//! Hears the cancel key only if the script had no use for it: Esc first closes a popup or tooltip, or drops a
//! selection or extra carets, and that must not cost the user a request.

use godot::classes::{CodeEdit, InputEvent, Shortcut};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node, rename = GodexEscape)]
pub struct Escape {
    watched: Option<(Gd<CodeEdit>, Gd<Shortcut>, Callable)>,
    base: Base<Node>,
}

impl Escape {
    pub fn watch(edit: Gd<CodeEdit>, shortcut: Gd<Shortcut>, pressed: Callable) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            watched: Some((edit, shortcut, pressed)),
            base,
        })
    }
}

#[godot_api]
impl INode for Escape {
    fn shortcut_input(&mut self, event: Gd<InputEvent>) {
        let Some((edit, shortcut, pressed)) = &self.watched else {
            return;
        };
        if event.is_pressed()
            && !event.is_echo()
            && edit.has_focus()
            && shortcut.matches_event(&event)
        {
            pressed.call(&[]);
        }
    }
}
