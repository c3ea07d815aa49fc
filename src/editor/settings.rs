//! Keeps Godex's settings in Godot's Editor Settings.

use godex::codex::Catalog;
use godex::settings::{PREFIX, SettingError, Settings, WebSearch};
use godex::worker::route;
use godot::classes::{EditorInterface, EditorSettings, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use serde_json::Value;

pub fn store() -> Gd<EditorSettings> {
    let store = EditorInterface::singleton().get_editor_settings();
    store.expect("an editor has settings")
}

/// Adds what is missing. Call it again when `catalog` arrives, to fill the dropdowns.
pub fn register(catalog: Option<&Catalog>) {
    let mut store = store();
    for (key, default) in Settings::defaults() {
        let name = format!("{PREFIX}{key}");
        let default = to_variant(&default);
        if !store.has_setting(&name) {
            store.set_setting(&name, &default);
        }
        store.set_initial_value(&name, &default, false);
        let (hint, hint_text) = hint(&key, catalog);
        let info = vdict! {
            "name" => name,
            "type" => default.get_type().ord(),
            "hint" => hint.ord(),
            "hint_string" => hint_text,
        };
        store.add_property_info(&info.upcast_any_dictionary());
    }
}

/// What a model or effort setting can be set to.
pub fn choices(key: &str, catalog: Option<&Catalog>) -> Vec<String> {
    match catalog {
        Some(catalog) => route::choices(key, catalog, |key| get(key).to_string()),
        None => Vec::new(),
    }
}

pub fn read() -> Result<Settings, SettingError> {
    Settings::read(|key| to_json(&get(key)))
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

pub fn language_server_port() -> u16 {
    // The engine leaves `--lsp-port` out of the arguments that it shows to plugins.
    let mut arguments = std::env::args_os().skip_while(|argument| argument != "--lsp-port");
    if let Some(port) = arguments
        .nth(1)
        .and_then(|port| port.to_str()?.parse().ok())
    {
        return port;
    }
    let port = store().get_setting("network/language_server/remote_port");
    port.try_to().unwrap_or_default()
}

/// How the settings dialog edits `key`.
fn hint(key: &str, catalog: Option<&Catalog>) -> (PropertyHint, String) {
    let choices = choices(key, catalog);
    match key {
        "codex_executable" => (PropertyHint::GLOBAL_FILE, String::new()),
        "request_timeout_sec" => (PropertyHint::RANGE, "1,3600,1,or_greater,suffix:s".into()),
        "web_search_mode" => (
            PropertyHint::ENUM,
            WebSearch::ALL.map(WebSearch::name).join(","),
        ),
        _ if choices.is_empty() => (PropertyHint::NONE, String::new()),
        // A custom provider has models that Codex does not list, so other names can be typed in.
        _ => (PropertyHint::ENUM_SUGGESTION, choices.join(",")),
    }
}

fn to_variant(value: &Value) -> Variant {
    match value {
        Value::Bool(flag) => flag.to_variant(),
        Value::Number(number) => number.as_i64().unwrap_or_default().to_variant(),
        text => text.as_str().unwrap_or_default().to_variant(),
    }
}

fn to_json(value: &Variant) -> Value {
    match value.get_type() {
        VariantType::NIL => Value::Null,
        VariantType::BOOL => value.to::<bool>().into(),
        VariantType::INT => value.to::<i64>().into(),
        VariantType::FLOAT => value.to::<f64>().into(),
        _ => value.to_string().into(),
    }
}
