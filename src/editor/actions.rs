//! The three ways to ask for an action: a shortcut, the command palette and the context menu.

use godex::session::Action;
use godot::classes::editor_context_menu_plugin::ContextMenuSlot;
use godot::classes::{
    EditorContextMenuPlugin, EditorInterface, EditorPlugin, IEditorContextMenuPlugin, InputEvent,
    InputEventKey, Shortcut,
};
use godot::global::Key;
use godot::prelude::*;

use crate::link::{Link, Queued};
use crate::{settings, tab, theme};

/// Each action's path among the shortcuts and in the palette, and its title.
const ACTIONS: [(Action, &str, &str); 11] = [
    (Action::Run, "godex/run", "Run Marker or Fix Code"),
    (Action::Explain, "godex/explain", "Explain Code"),
    (Action::FixError, "godex/fix_error", "Fix This Error"),
    (Action::Accept, "godex/accept", "Accept Answer"),
    (Action::Reject, "godex/reject", "Reject Answer"),
    (Action::Copy, "godex/copy", "Copy Answer"),
    (Action::Cancel, "godex/cancel", "Cancel Request"),
    (Action::Retry, "godex/retry", "Retry Request"),
    (Action::Jump, "godex/jump", "Go to Request"),
    (Action::Panel, "godex/panel", "Show Panel"),
    (Action::Setup, "godex/setup", "Check Set-up"),
];

/// The editor changes these in place when the user rebinds one.
#[derive(Clone)]
pub struct Shortcuts(Vec<(Action, Gd<Shortcut>)>);

/// The palette's commands and the menu's items, for as long as it lives.
pub struct Commands {
    plugin: Gd<EditorPlugin>,
    menu: Gd<CodeMenu>,
}

#[derive(GodotClass)]
#[class(tool, no_init, internal, base = EditorContextMenuPlugin, rename = GodexCodeMenu)]
struct CodeMenu {
    link: Link,
    base: Base<EditorContextMenuPlugin>,
}

impl Shortcuts {
    pub fn register() -> Self {
        let mut store = settings::store();
        let mut shortcuts = Vec::new();
        for (action, path, title) in ACTIONS {
            let mut default = Shortcut::new_gd();
            default.set_name(title);
            if let Some(key) = default_key(action) {
                default.set_events(&varray![&key]);
            }
            store.add_shortcut(path, &default);
            shortcuts.push((action, store.get_shortcut(path).unwrap_or(default)));
        }
        Self(shortcuts)
    }

    pub fn action_for(&self, event: &Gd<InputEvent>) -> Option<Action> {
        let (action, _) = self
            .0
            .iter()
            .find(|(_, shortcut)| shortcut.matches_event(event))?;
        Some(*action)
    }

    pub fn get(&self, wanted: Action) -> &Gd<Shortcut> {
        let found = self.0.iter().find(|(action, _)| *action == wanted);
        &found.expect("every action is in the table").1
    }

    /// How to ask for `action`, to be used in a sentence.
    pub fn name(&self, action: Action) -> String {
        let shortcut = self.get(action);
        if shortcut.has_valid_event() {
            shortcut.get_as_text().to_string()
        } else {
            format!("the command \"Godex: {}\"", shortcut.get_name())
        }
    }
}

fn default_key(action: Action) -> Option<Gd<InputEventKey>> {
    let mut key = InputEventKey::new_gd();
    key.set_keycode(match action {
        Action::Run | Action::Explain | Action::Accept => Key::ENTER,
        Action::Panel => Key::G,
        Action::Cancel => Key::ESCAPE,
        _ => return None,
    });
    key.set_alt_pressed(action != Action::Cancel);
    key.set_shift_pressed(matches!(action, Action::Explain | Action::Panel));
    key.set_command_or_control_autoremap(action == Action::Accept);
    Some(key)
}

impl Commands {
    pub fn add(mut plugin: Gd<EditorPlugin>, link: &Link, shortcuts: &Shortcuts) -> Self {
        if let Some(mut palette) = EditorInterface::singleton().get_command_palette() {
            for (action, path, title) in ACTIONS {
                let callable = link.queueing(move || Queued::Command(action));
                palette
                    .add_command_ex(&format!("Godex: {title}"), path, &callable)
                    .shortcut_text(&shortcuts.get(action).get_as_text())
                    .done();
            }
        }
        let link = link.clone();
        let menu = Gd::from_init_fn(|base| CodeMenu { link, base });
        plugin.add_context_menu_plugin(ContextMenuSlot::SCRIPT_EDITOR_CODE, &menu);
        Self { plugin, menu }
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        self.plugin.remove_context_menu_plugin(&self.menu);
        if let Some(mut palette) = EditorInterface::singleton().get_command_palette() {
            for (_, path, _) in ACTIONS {
                palette.remove_command(path);
            }
        }
    }
}

#[godot_api]
impl IEditorContextMenuPlugin for CodeMenu {
    fn popup_menu(&mut self, _paths: PackedStringArray) {
        let Some((_, edit)) = tab::current() else {
            return;
        };
        if tab::is_caret_on_error(&edit) {
            self.add_item(Action::FixError, "Godex: Fix This Error", "StatusError");
        }
        self.add_item(Action::Run, "Godex: Fix", "Edit");
        self.add_item(Action::Explain, "Godex: Explain", "Help");
    }
}

impl CodeMenu {
    fn add_item(&mut self, action: Action, title: &str, icon: &str) {
        let callable = self.link.queueing(move || Queued::Command(action));
        self.base_mut()
            .add_context_menu_item_ex(title, &callable)
            .icon(theme::icon(icon).as_ref())
            .done();
    }
}
