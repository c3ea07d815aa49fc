//! The models that the installed Codex offers.

use std::collections::HashMap;

use serde_json::Value;

use super::sign_in::SignIn;
use crate::codex::protocol::catalog::{CatalogDocument, ModelInfo};
use crate::codex::protocol::lenient;
use crate::settings::Effort;

/// The models that a user can choose from.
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
    pub efforts: Vec<Effort>,
    pub fast_tier: bool,
}

/// What `codex debug models` printed.
#[derive(Default, PartialEq)]
pub struct KnownModels {
    /// The models that this user can choose, in Codex's order of preference.
    pub listed: Vec<Model>,
    /// The catalog for `model_catalog_json`, without the agent's instructions and extra tools.
    pub lean_catalog: Option<String>,
    /// Each model's `comp_hash`.
    families: HashMap<String, Value>,
}

impl KnownModels {
    /// Reads the catalog. Output that holds none gives no models, and Codex is left to its own.
    pub fn parse(output: &[u8], sign_in: SignIn) -> Self {
        let mut known = Self::default();
        let Some(mut document) = lenient::parse_object::<CatalogDocument>(output) else {
            return known;
        };
        if document.models.is_empty() {
            return known;
        }
        let entries = &mut document.models;
        entries.sort_by_cached_key(|entry| entry.info().priority);
        for entry in entries {
            known.add(&entry.info(), sign_in);
            entry.make_lean();
        }
        known.lean_catalog = serde_json::to_string(&document).ok();
        known
    }

    fn add(&mut self, info: &ModelInfo, sign_in: SignIn) {
        let Some(id) = &info.slug else {
            return;
        };
        self.families.insert(id.clone(), info.comp_hash.clone());
        let is_available = sign_in == SignIn::ChatGpt || !info.needs_chatgpt_plan();
        if info.is_listed() && is_available {
            self.listed.push(Model {
                id: id.clone(),
                efforts: info.efforts(),
                fast_tier: info.has_fast_tier(),
            });
        }
    }

    /// Whether a thread can move between two models for free. Between families, Codex first has the
    /// model summarise the thread. Models that are not known count as one family.
    pub fn are_one_family(&self, first: Option<&str>, second: Option<&str>) -> bool {
        self.family(first) == self.family(second)
    }

    fn family(&self, model: Option<&str>) -> Option<&Value> {
        self.families.get(model?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(catalog: &Value, sign_in: SignIn) -> KnownModels {
        KnownModels::parse(catalog.to_string().as_bytes(), sign_in)
    }

    fn listed_ids(catalog: &Value, sign_in: SignIn) -> Vec<String> {
        let listed = parse(catalog, sign_in).listed;
        listed.into_iter().map(|model| model.id).collect()
    }

    #[test]
    fn the_models_that_the_user_can_choose_are_listed_by_priority() {
        let catalog = json!({"models": [
            {"slug": "plan", "visibility": "list", "priority": 2, "supported_in_api": false},
            {"slug": "hidden", "visibility": "hide", "priority": 0},
            {"slug": "any", "visibility": "list", "priority": 1},
        ]});
        assert_eq!(listed_ids(&catalog, SignIn::ChatGpt), ["any", "plan"]);
        assert_eq!(listed_ids(&catalog, SignIn::ApiKey), ["any"]);
    }

    #[test]
    fn an_oddly_typed_field_does_not_hide_its_model() {
        let catalog = json!({"models": [7, {"visibility": "list"}, {
            "slug": "odd",
            "visibility": "list",
            "priority": "first",
            "supported_reasoning_levels": [{"effort": "low"}, {"effort": 1}, "high"],
            "additional_speed_tiers": {},
            "service_tiers": [null, {"id": "priority"}],
        }]});
        let expected = Model {
            id: "odd".into(),
            efforts: vec![Effort::Low],
            fast_tier: true,
        };
        assert_eq!(parse(&catalog, SignIn::ChatGpt).listed, [expected]);
    }

    #[test]
    fn the_lean_catalog_keeps_what_godex_does_not_know() {
        let catalog = json!({
            "etag": "x",
            "models": [{"slug": "a", "base_instructions": "Long", "novelty": [1]}],
        });
        let lean = parse(&catalog, SignIn::ChatGpt).lean_catalog.unwrap();
        let lean: Value = lean.parse().unwrap();
        assert_eq!(lean["etag"], "x");
        assert_eq!(lean["models"][0]["novelty"], json!([1]));
        assert_eq!(lean["models"][0]["base_instructions"], "");
    }

    #[test]
    fn output_without_models_gives_no_catalog() {
        for catalog in [json!({"models": []}), json!({}), json!("text")] {
            assert_eq!(parse(&catalog, SignIn::ChatGpt).lean_catalog, None);
        }
    }
}
