//! The `GodexCLI/` settings: their values, defaults and explanations.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const PREFIX: &str = "GodexCLI/";
pub const DEFAULT_MODEL: &str = "codex-default";
pub const WEB_SEARCH_MODES: [&str; 3] = ["cached", "live", "disabled"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub codex_executable: String,
    pub use_git: bool,
    pub use_ephemeral: bool,
    pub use_output_schema: bool,
    pub fast_mode: bool,
    pub use_codex_fast_tier: bool,
    pub auto_model_routing: bool,
    pub web_search_mode: String,
    pub fast_model: String,
    pub deep_model: String,
    pub fast_reasoning_effort: String,
    pub deep_reasoning_effort: String,
    pub request_timeout_sec: u32,
    pub use_native_harness: bool,
    pub check_before_apply: bool,
    pub review_before_apply: bool,
    pub keep_warm: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "The editor setting GodexCLI/{key} cannot be {value}. Reset it in Editor Settings or the project's overrides."
)]
pub struct BadSetting {
    key: String,
    value: Value,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            codex_executable: "codex".into(),
            use_git: false,
            use_ephemeral: true,
            use_output_schema: true,
            fast_mode: true,
            use_codex_fast_tier: true,
            auto_model_routing: true,
            web_search_mode: WEB_SEARCH_MODES[0].into(),
            fast_model: DEFAULT_MODEL.into(),
            deep_model: DEFAULT_MODEL.into(),
            fast_reasoning_effort: "low".into(),
            deep_reasoning_effort: "medium".into(),
            request_timeout_sec: 300,
            use_native_harness: false,
            check_before_apply: true,
            review_before_apply: false,
            keep_warm: false,
        }
    }
}

impl Settings {
    /// Each key, without the prefix, and its default.
    pub fn defaults() -> Map<String, Value> {
        serde_json::to_value(Self::default())
            .and_then(serde_json::from_value)
            .expect("settings are a JSON object")
    }

    pub fn read(stored: impl Fn(&str) -> Value) -> Result<Self, BadSetting> {
        let mut values = Self::defaults();
        for (key, value) in &mut values {
            *value = match (&*value, stored(key)) {
                (_, Value::Null) => continue,
                (Value::Bool(_), flag @ Value::Bool(_)) => flag,
                (Value::Number(_), Value::Number(number)) if number.as_f64() >= Some(1.0) => {
                    (number.as_f64().unwrap_or_default() as u32).into()
                }
                (Value::String(_), Value::String(text)) if text.trim().is_empty() => continue,
                (Value::String(_), Value::String(text))
                    if key != "web_search_mode" || WEB_SEARCH_MODES.contains(&text.trim()) =>
                {
                    text.trim().into()
                }
                (_, value) => {
                    return Err(BadSetting {
                        key: key.clone(),
                        value,
                    });
                }
            };
        }
        Ok(Self::deserialize(Value::Object(values)).expect("each value has its default's type"))
    }
}

/// The tooltip of a setting that the panel shows. Godot's own settings dialog has no place for one.
pub fn help(key: &str) -> &'static str {
    match key {
        "fast_model" => "The model for short, simple requests. codex-default lets Codex choose.",
        "deep_model" => {
            "The model for long or involved requests, escalations, and the closers /1# to /4#."
        }
        "fast_reasoning_effort" => "How long the fast model thinks. Lower is quicker and cheaper.",
        "deep_reasoning_effort" => {
            "How long the deep model thinks, unless the closer says otherwise."
        }
        "use_codex_fast_tier" => {
            "Ask for quicker service where the model offers it. It costs more credits."
        }
        "keep_warm" => {
            "Keep Codex running between requests, so that they start at once and code streams in.\n\
             It takes some memory, and stops after ten idle minutes."
        }
        "review_before_apply" => "Show each change as a diff and wait for Accept.",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with(key: &str, value: Value) -> Result<Settings, BadSetting> {
        Settings::read(|asked| {
            if asked == key {
                value.clone()
            } else {
                Value::Null
            }
        })
    }

    #[test]
    fn values_as_people_store_them() {
        assert_eq!(
            with("codex_executable", json!(" ")),
            Ok(Settings::default())
        );
        assert_eq!(with("fast_model", json!(" m ")).unwrap().fast_model, "m");
        assert_eq!(
            with("request_timeout_sec", json!(20.0))
                .unwrap()
                .request_timeout_sec,
            20
        );
    }

    #[test]
    fn a_wrong_value_is_named() {
        for (key, value) in [
            ("web_search_mode", json!("off")),
            ("use_git", json!("yes")),
            ("request_timeout_sec", json!(0)),
        ] {
            assert!(with(key, value).unwrap_err().to_string().contains(key));
        }
    }
}
