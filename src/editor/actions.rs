//! All that a user can ask for without a marker, and the three ways to ask: shortcut, command palette and menu.

use godot::classes::editor_context_menu_plugin::ContextMenuSlot;
use godot::classes::{
    CodeEdit, EditorContextMenuPlugin, EditorInterface, EditorPlugin, IEditorContextMenuPlugin,
    InputEvent, InputEventKey, Shortcut,
};
use godot::global::Key;
use godot::prelude::*;

use crate::inbox::{Event, Inbox};
use crate::{settings, theme};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Run,
    Explain,
    FixError,
    Accept,
    Reject,
    Copy,
    Cancel,
    Retry,
    Jump,
    Panel,
    Setup,
}

const ALT: u8 = 1;
const SHIFT: u8 = 2;
const COMMAND: u8 = 4;

/// Each action's key in the settings and the palette, its title, and its default shortcut.
const ACTIONS: [(Action, &str, &str, Key, u8); 11] = [
    (
        Action::Run,
        "run",
        "Run Marker or Fix Code",
        Key::ENTER,
        ALT,
    ),
    (
        Action::Explain,
        "explain",
        "Explain Code",
        Key::ENTER,
        ALT | SHIFT,
    ),
    (
        Action::FixError,
        "fix_error",
        "Fix This Error",
        Key::NONE,
        0,
    ),
    (
        Action::Accept,
        "accept",
        "Accept Answer",
        Key::ENTER,
        ALT | COMMAND,
    ),
    (Action::Reject, "reject", "Reject Answer", Key::NONE, 0),
    (Action::Copy, "copy", "Copy Answer", Key::NONE, 0),
    (Action::Cancel, "cancel", "Cancel Request", Key::ESCAPE, 0),
    (Action::Retry, "retry", "Retry Request", Key::NONE, 0),
    (Action::Jump, "jump", "Go to Request", Key::NONE, 0),
    (Action::Panel, "panel", "Show Panel", Key::G, ALT | SHIFT),
    (Action::Setup, "setup", "Check Set-up", Key::NONE, 0),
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
#[class(tool, init, internal, base = EditorContextMenuPlugin, rename = GodexCodeMenu)]
struct CodeMenu {
    inbox: Option<Inbox>,
    base: Base<EditorContextMenuPlugin>,
}

impl Shortcuts {
    pub fn register() -> Self {
        let mut editor_settings = settings::store();
        let register = |(action, name, title, key, modifiers): (Action, &str, &str, Key, u8)| {
            let mut shortcut = Shortcut::new_gd();
            shortcut.set_name(title);
            if key != Key::NONE {
                let mut event = InputEventKey::new_gd();
                event.set_keycode(key);
                event.set_alt_pressed(modifiers & ALT != 0);
                event.set_shift_pressed(modifiers & SHIFT != 0);
                event.set_command_or_control_autoremap(modifiers & COMMAND != 0);
                shortcut.set_events(&varray![&event]);
            }
            let path = format!("godex/{name}");
            editor_settings.add_shortcut(&path, &shortcut);
            (
                action,
                editor_settings.get_shortcut(&path).unwrap_or(shortcut),
            )
        };
        Self(ACTIONS.map(register).into())
    }

    pub fn action_for(&self, event: &Gd<InputEvent>) -> Option<Action> {
        self.0
            .iter()
            .find(|(_, shortcut)| shortcut.matches_event(event))
            .map(|(action, _)| *action)
    }

    pub fn get(&self, wanted: Action) -> &Gd<Shortcut> {
        &self
            .0
            .iter()
            .find(|(action, _)| *action == wanted)
            .expect("every action is in the table")
            .1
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

impl Commands {
    pub fn add(mut plugin: Gd<EditorPlugin>, inbox: &Inbox, shortcuts: &Shortcuts) -> Self {
        if let Some(mut palette) = EditorInterface::singleton().get_command_palette() {
            for (action, name, title, ..) in ACTIONS {
                let callable = inbox.callable(move || Event::Act(action));
                let keys = shortcuts.get(action).get_as_text();
                palette
                    .add_command_ex(
                        &format!("Godex: {title}"),
                        &format!("godex/{name}"),
                        &callable,
                    )
                    .shortcut_text(&keys)
                    .done();
            }
        }
        let mut menu = CodeMenu::new_gd();
        menu.bind_mut().inbox = Some(inbox.clone());
        plugin.add_context_menu_plugin(ContextMenuSlot::SCRIPT_EDITOR_CODE, &menu);
        Self { plugin, menu }
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        self.plugin.remove_context_menu_plugin(&self.menu);
        if let Some(mut palette) = EditorInterface::singleton().get_command_palette() {
            ACTIONS
                .iter()
                .for_each(|(_, name, ..)| palette.remove_command(&format!("godex/{name}")));
        }
    }
}

#[godot_api]
impl IEditorContextMenuPlugin for CodeMenu {
    fn popup_menu(&mut self, _paths: PackedStringArray) {
        let (Some(inbox), Some((_, edit))) = (self.inbox.clone(), crate::tab::current()) else {
            return;
        };
        let error = has_error(&edit, edit.get_caret_line()).then_some((
            Action::FixError,
            "Godex: Fix This Error",
            "StatusError",
        ));
        let always = [
            (Action::Run, "Godex: Fix", "Edit"),
            (Action::Explain, "Godex: Explain", "Help"),
        ];
        for (action, title, icon) in error.into_iter().chain(always) {
            let callable = inbox.callable(move || Event::Act(action));
            self.base_mut()
                .add_context_menu_item_ex(title, &callable)
                .icon(theme::icon(icon).as_ref())
                .done();
        }
    }
}

/// The editor tells of its errors only by colouring their lines.
pub fn has_error(edit: &Gd<CodeEdit>, line: i32) -> bool {
    let error_color = settings::store().get_setting("text_editor/theme/highlighting/mark_color");
    let color = edit.get_line_background_color(line);
    color.a > 0.0 && color.to_variant() == error_color
}
