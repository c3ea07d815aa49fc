//! The `GodexCLI/` settings: their values, defaults and explanations.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const PREFIX: &str = "GodexCLI/";
pub const DEFAULT_MODEL: &str = "codex-default";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub codex_executable: String,
    pub use_git: bool,
    pub use_ephemeral: bool,
    pub use_output_schema: bool,
    pub fast_mode: bool,
    pub use_codex_fast_tier: bool,
    pub auto_model_routing: bool,
    pub web_search_mode: WebSearch,
    pub fast_model: String,
    pub deep_model: String,
    pub fast_reasoning_effort: Effort,
    pub deep_reasoning_effort: Effort,
    pub request_timeout_sec: u32,
    pub use_native_harness: bool,
    pub check_before_apply: bool,
    pub review_before_apply: bool,
    pub keep_warm: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WebSearch {
    #[default]
    Cached,
    Live,
    Disabled,
}

/// How long a model thinks. Which efforts a model takes comes from Codex.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Effort {
    None,
    Minimal,
    #[default]
    Low,
    Medium,
    High,
    ExtraHigh,
    Max,
    Ultra,
    /// A name that a later Codex or a custom provider knows. It is passed on as it is.
    Other(String),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "The editor setting GodexCLI/{key} cannot be {value}. Reset it in Editor Settings or the \
     project's overrides."
)]
pub struct SettingError {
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
            web_search_mode: WebSearch::Cached,
            fast_model: DEFAULT_MODEL.into(),
            deep_model: DEFAULT_MODEL.into(),
            fast_reasoning_effort: Effort::Low,
            deep_reasoning_effort: Effort::Medium,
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

    /// `stored` gives the editor's value for a key. A missing or blank one means the default.
    pub fn read(stored: impl Fn(&str) -> Value) -> Result<Self, SettingError> {
        let mut values = Self::defaults();
        for (key, value) in &mut values {
            let stored = stored(key);
            if stored.is_null() || stored.as_str().is_some_and(|text| text.trim().is_empty()) {
                continue;
            }
            let Some(usable) = convert(key, value, &stored) else {
                return Err(SettingError {
                    key: key.clone(),
                    value: stored,
                });
            };
            *value = usable;
        }
        Ok(Self::deserialize(Value::Object(values)).expect("each value has its default's type"))
    }
}

/// `stored` as a value of the same type as `default`, or `None` if the setting cannot take it.
fn convert(key: &str, default: &Value, stored: &Value) -> Option<Value> {
    match (default, stored) {
        (Value::Bool(_), Value::Bool(_)) => Some(stored.clone()),
        (Value::Number(_), Value::Number(number)) => {
            let number = number.as_f64()?;
            if number < 1.0 {
                return None;
            }
            Some(Value::from(number as u32))
        }
        (Value::String(_), Value::String(text)) => {
            let value = Value::from(text.trim());
            if key == "web_search_mode" && WebSearch::deserialize(&value).is_err() {
                return None;
            }
            Some(value)
        }
        _ => None,
    }
}

impl WebSearch {
    pub const ALL: [Self; 3] = [Self::Cached, Self::Live, Self::Disabled];

    /// As both the setting and Codex spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cached => "cached",
            Self::Live => "live",
            Self::Disabled => "disabled",
        }
    }
}

impl Effort {
    /// Least first.
    const KNOWN: [Self; 8] = [
        Self::None,
        Self::Minimal,
        Self::Low,
        Self::Medium,
        Self::High,
        Self::ExtraHigh,
        Self::Max,
        Self::Ultra,
    ];

    /// As both the settings and Codex spell it.
    pub fn name(&self) -> &str {
        match self {
            Self::None => "none",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::ExtraHigh => "xhigh",
            Self::Max => "max",
            Self::Ultra => "ultra",
            Self::Other(name) => name,
        }
    }

    /// Higher for more thought. An effort that Godex does not know has no rank.
    pub fn rank(&self) -> Option<usize> {
        Self::KNOWN.iter().position(|known| known == self)
    }
}

impl From<String> for Effort {
    fn from(name: String) -> Self {
        let known = Self::KNOWN.into_iter().find(|known| known.name() == name);
        known.unwrap_or(Self::Other(name))
    }
}

impl From<Effort> for String {
    fn from(effort: Effort) -> Self {
        effort.name().to_owned()
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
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

    fn with(key: &str, value: Value) -> Result<Settings, SettingError> {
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
        let blank = with("codex_executable", json!(" "));
        assert_eq!(blank, Ok(Settings::default()));
        assert_eq!(with("fast_model", json!(" m ")).unwrap().fast_model, "m");
        let timeout = with("request_timeout_sec", json!(20.0)).unwrap();
        assert_eq!(timeout.request_timeout_sec, 20);
    }

    #[test]
    fn an_effort_is_stored_by_its_name_known_or_not() {
        assert_eq!(Settings::defaults()["deep_reasoning_effort"], "medium");
        for (name, effort) in [
            ("xhigh", Effort::ExtraHigh),
            ("persistent", Effort::Other("persistent".into())),
        ] {
            let settings = with("fast_reasoning_effort", json!(name)).unwrap();
            assert_eq!(settings.fast_reasoning_effort, effort);
        }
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
