//! The model catalog, as `codex debug models` prints it and `model_catalog_json` takes it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::lenient;
use crate::settings::Effort;

/// The whole catalog. It goes back to Codex, so it keeps the fields that Godex does not know.
#[derive(Serialize, Deserialize)]
pub struct CatalogDocument {
    #[serde(deserialize_with = "lenient::list")]
    pub models: Vec<CatalogEntry>,
    #[serde(flatten)]
    other_fields: Map<String, Value>,
}

/// All the fields of one model.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct CatalogEntry(Map<String, Value>);

impl CatalogEntry {
    pub fn info(&self) -> ModelInfo {
        ModelInfo::deserialize(&self.0).unwrap_or_default()
    }

    /// Removes the agent's instructions and extra tools, which no config key can.
    pub fn make_lean(&mut self) {
        self.set("base_instructions", "");
        self.set("model_messages", Value::Null);
        self.set("apply_patch_tool_type", Value::Null);
        self.set("experimental_supported_tools", Value::Array(Vec::new()));
        self.set("supports_search_tool", false);
        // Plain tool calls take 8 KB less to describe than code mode's JavaScript wrapper.
        self.set("tool_mode", "direct");
    }

    fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.0.insert(field.into(), value.into());
    }
}

/// The fields of a model that Godex reads.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ModelInfo {
    #[serde(deserialize_with = "lenient::field")]
    pub slug: Option<String>,
    /// Codex prefers the lowest.
    #[serde(deserialize_with = "lenient::field")]
    pub priority: Option<i64>,
    /// The same for all models of one family. It is only ever compared.
    pub comp_hash: Value,
    #[serde(deserialize_with = "lenient::field")]
    visibility: String,
    #[serde(deserialize_with = "lenient::field")]
    supported_in_api: Option<bool>,
    #[serde(deserialize_with = "lenient::list")]
    supported_reasoning_levels: Vec<ReasoningLevel>,
    #[serde(deserialize_with = "lenient::list")]
    additional_speed_tiers: Vec<String>,
    #[serde(deserialize_with = "lenient::list")]
    service_tiers: Vec<ServiceTier>,
}

#[derive(Deserialize)]
struct ReasoningLevel {
    effort: Effort,
}

#[derive(Deserialize)]
struct ServiceTier {
    id: String,
}

impl ModelInfo {
    /// Whether Codex shows it to users.
    pub fn is_listed(&self) -> bool {
        self.visibility == "list"
    }

    pub fn needs_chatgpt_plan(&self) -> bool {
        self.supported_in_api == Some(false)
    }

    pub fn efforts(&self) -> Vec<Effort> {
        let levels = self.supported_reasoning_levels.iter();
        levels.map(|level| level.effort.clone()).collect()
    }

    pub fn has_fast_tier(&self) -> bool {
        self.additional_speed_tiers
            .iter()
            .any(|tier| tier == "fast")
            || self.service_tiers.iter().any(|tier| tier.id == "priority")
    }
}
