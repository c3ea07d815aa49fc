//! Keeps Godex's settings in Godot's Editor Settings.

use godex::codex::Catalog;
use godex::settings::{PREFIX, SettingError, Settings, WebSearch};
use godex::worker::route;
use godot::classes::{EditorInterface, EditorSettings, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use serde_json::Value;

pub fn store() -> Gd<EditorSettings> {
    EditorInterface::singleton()
        .get_editor_settings()
        .expect("an editor has settings")
}

/// Adds what is missing. Call it again when `catalog` arrives, to fill the dropdowns.
pub fn register(catalog: Option<&Catalog>) {
    let mut store = store();
    for (key, default) in Settings::defaults() {
        let name = format!("{PREFIX}{key}");
        let default = match default {
            Value::Bool(flag) => flag.to_variant(),
            Value::Number(number) => number.as_i64().unwrap_or_default().to_variant(),
            text => text.as_str().unwrap_or_default().to_variant(),
        };
        if !store.has_setting(&name) {
            store.set_setting(&name, &default);
        }
        store.set_initial_value(&name, &default, false);
        let (hint, text) = match (key.as_str(), choices(&key, catalog)) {
            ("codex_executable", _) => (PropertyHint::GLOBAL_FILE, String::new()),
            ("request_timeout_sec", _) => {
                (PropertyHint::RANGE, "1,3600,1,or_greater,suffix:s".into())
            }
            ("web_search_mode", _) => (
                PropertyHint::ENUM,
                WebSearch::ALL.map(WebSearch::name).join(","),
            ),
            (_, choices) if choices.is_empty() => (PropertyHint::NONE, String::new()),
            // A custom provider has models that Codex does not list, so other names can be typed in.
            (_, choices) => (PropertyHint::ENUM_SUGGESTION, choices.join(",")),
        };
        store.add_property_info(
            &vdict! { "name" => name, "type" => default.get_type().ord(), "hint" => hint.ord(), "hint_string" => text }
                .upcast_any_dictionary(),
        );
    }
}

/// What a model or effort setting can be set to.
pub fn choices(key: &str, catalog: Option<&Catalog>) -> Vec<String> {
    match (key.split_once('_'), catalog) {
        (Some((_, "model")), Some(catalog)) => route::model_choices(catalog),
        (Some((profile, "reasoning_effort")), Some(catalog)) => {
            route::effort_choices(catalog, &get(&format!("{profile}_model")).to_string())
        }
        _ => Vec::new(),
    }
}

pub fn read() -> Result<Settings, SettingError> {
    Settings::read(|key| {
        let value = get(key);
        match value.get_type() {
            VariantType::NIL => Value::Null,
            VariantType::BOOL => value.to::<bool>().into(),
            VariantType::INT => value.to::<i64>().into(),
            VariantType::FLOAT => value.to::<f64>().into(),
            _ => value.to_string().into(),
        }
    })
}

/// The project's own value, if it overrides the user's.
pub fn get(key: &str) -> Variant {
    store().get_setting(&format!("{PREFIX}{key}"))
}

pub fn set(key: &str, value: &Variant) {
    store().set_setting(&format!("{PREFIX}{key}"), value);
}

pub fn is_overridden(key: &str) -> bool {
    ProjectSettings::singleton().has_setting(&format!("editor_overrides/{PREFIX}{key}"))
}

/// The engine leaves `--lsp-port` out of the arguments that it shows to plugins.
pub fn language_server_port() -> u16 {
    let mut arguments = std::env::args_os().skip_while(|argument| argument != "--lsp-port");
    let given = arguments
        .nth(1)
        .and_then(|port| port.to_str()?.parse().ok());
    given.unwrap_or_else(|| {
        store()
            .get_setting("network/language_server/remote_port")
            .try_to()
            .unwrap_or_default()
    })
}
