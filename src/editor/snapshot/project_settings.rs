//! Reads the project's settings, saved or not.

use std::sync::{Mutex, PoisonError};

use godex::project::{BUILT_IN_ACTION, EditorSnapshot, is_wanted_setting};
use godot::classes::ProjectSettings;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::Reading;

/// Listing the settings takes milliseconds, so their names are kept until one changes.
static KEPT_NAMES: Mutex<Option<Vec<String>>> = Mutex::new(None);

#[derive(Default)]
pub struct SettingsReader {
    properties: Array<VarDictionary>,
    next: usize,
    names: Vec<String>,
}

impl SettingsReader {
    /// Reads one name or, once all are known, their values.
    pub(super) fn read_next(&mut self, snapshot: &mut EditorSnapshot) -> Reading {
        let mut kept = KEPT_NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        if self.next == 0 {
            if have_settings_changed() {
                *kept = None;
            }
            if let Some(names) = &*kept {
                return read_values(names, snapshot);
            }
            self.properties = ProjectSettings::singleton().get_property_list();
        }
        let Some(property) = self.properties.get(self.next) else {
            return read_values(kept.insert(std::mem::take(&mut self.names)), snapshot);
        };
        self.next += 1;
        let name = property.get_or_nil("name").to_string();
        if is_wanted_setting(&name) {
            self.names.push(name);
        }
        Reading::GoesOn
    }
}

/// Whether the settings have changed since the last call.
///
/// A one-shot connection that is still there shows that they have not. It calls the engine and not
/// this library, so it may outlive the plugin.
fn have_settings_changed() -> bool {
    let mut settings = ProjectSettings::singleton();
    let witness = Callable::from_object_method(&settings, "get_class");
    if settings.is_connected("settings_changed", &witness) {
        return false;
    }
    settings.connect_flags("settings_changed", &witness, ConnectFlags::ONE_SHOT);
    true
}

/// The actions come from here too, because the editor's `InputMap` lacks the project's.
fn read_values(names: &[String], snapshot: &mut EditorSnapshot) -> Reading {
    let settings = ProjectSettings::singleton();
    for name in names {
        // The engine does not report a removal.
        if !settings.has_setting(name) {
            continue;
        }
        let value = if !name.starts_with("input/") {
            settings.get_setting(name).to_string()
        } else if name.starts_with("input/ui_") && !settings.property_get_revert(name).is_nil() {
            BUILT_IN_ACTION.to_owned()
        } else {
            String::new()
        };
        snapshot.settings.push((name.clone(), value));
    }
    Reading::Done
}
