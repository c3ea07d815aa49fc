//! The models that the installed Codex offers.

use std::collections::HashMap;

use serde_json::{Value, json};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalog {
    /// In Codex's order of preference.
    pub models: Vec<Model>,
    /// The model that is used when none is named.
    pub default: Option<String>,
    /// Whether names outside the list may be valid, as with a custom provider.
    pub open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub id: String,
    pub efforts: Vec<crate::settings::Effort>,
    pub fast_tier: bool,
}

/// What `codex debug models` printed.
#[derive(Default, PartialEq)]
pub(super) struct Models {
    pub listed: Vec<Model>,
    /// The same catalog for `model_catalog_json`, without the agent's instructions and extra tools.
    pub trimmed: Option<String>,
    /// Each model's `comp_hash`. When a thread moves between two, Codex first has the model summarise it, at a price.
    pub families: HashMap<String, Value>,
}

impl Models {
    /// Some models are for ChatGPT plans only, and are left out unless `has_plan`.
    pub fn parse(output: &[u8], has_plan: bool) -> Option<Self> {
        let mut catalog: Value = serde_json::from_slice(output).ok()?;
        let entries = catalog
            .get_mut("models")?
            .as_array_mut()
            .filter(|entries| !entries.is_empty())?;
        entries.sort_by_key(|entry| entry["priority"].as_i64());
        let is_offered = |entry: &&Value| {
            entry["visibility"] == "list" && (has_plan || entry["supported_in_api"] != false)
        };
        let listed = entries
            .iter()
            .filter(is_offered)
            .filter_map(model)
            .collect();
        let family =
            |entry: &Value| Some((entry["slug"].as_str()?.into(), entry["comp_hash"].clone()));
        let families = entries.iter().filter_map(family).collect();
        entries
            .iter_mut()
            .filter_map(Value::as_object_mut)
            .for_each(trim);
        Some(Self {
            listed,
            families,
            trimmed: Some(catalog.to_string()),
        })
    }
}

fn model(entry: &Value) -> Option<Model> {
    let list = |field: &str| entry[field].as_array().into_iter().flatten();
    Some(Model {
        id: entry["slug"].as_str()?.into(),
        efforts: list("supported_reasoning_levels")
            .filter_map(|level| Some(level["effort"].as_str()?.to_owned().into()))
            .collect(),
        fast_tier: list("additional_speed_tiers").any(|tier| tier == "fast")
            || list("service_tiers").any(|tier| tier["id"] == "priority"),
    })
}

/// No config key removes these. Plain tool calls take 8 KB less to describe than code mode's JavaScript wrapper.
fn trim(entry: &mut serde_json::Map<String, Value>) {
    let lean = [
        ("base_instructions", json!("")),
        ("model_messages", Value::Null),
        ("apply_patch_tool_type", Value::Null),
        ("experimental_supported_tools", json!([])),
        ("supports_search_tool", json!(false)),
        ("tool_mode", json!("direct")),
    ];
    entry.extend(lean.map(|(field, value)| (field.into(), value)));
}
