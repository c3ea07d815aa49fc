//! Chooses the model and effort for an attempt.

use crate::change::schema::Schema;
use crate::codex::{Catalog, Model, Options};
use crate::request::Intent;
use crate::request::marker::Mode;
use crate::settings::{DEFAULT_MODEL, Effort, Settings};

/// Bytes and not words, so that Chinese weighs about as much as its English.
const MAX_FAST_PROMPT_BYTES: usize = 400;
const MAX_FAST_BLOCK_LINES: usize = 80;

/// What the settings and the request ask for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    model: String,
    effort: Effort,
    fast_tier: bool,
}

/// What the installed Codex can give of that.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelChoice {
    /// `None` leaves it to Codex.
    pub model: Option<String>,
    /// The model that will answer, as far as is known.
    pub name: String,
    pub effort: Effort,
    pub fast_tier: bool,
    /// The model in the settings, if Codex no longer lists it.
    pub retired_model: Option<String>,
}

impl Route {
    pub fn first(settings: &Settings, intent: &Intent, block_lines: usize) -> Self {
        if let Some(effort) = &intent.effort {
            return Self::deep(settings, effort.clone());
        }
        let is_long =
            intent.prompt.len() > MAX_FAST_PROMPT_BYTES || block_lines > MAX_FAST_BLOCK_LINES;
        if settings.auto_model_routing && is_long {
            return Self::deep(settings, settings.deep_reasoning_effort.clone());
        }
        Self {
            model: settings.fast_model.clone(),
            effort: settings.fast_reasoning_effort.clone(),
            fast_tier: settings.use_codex_fast_tier,
        }
    }

    /// The rerun that the model asked for, unless it would be no step up.
    pub fn escalate(&self, settings: &Settings, catalog: &Catalog, to: Effort) -> Option<Self> {
        let current = self.resolve(catalog);
        if to.rank()? <= self.effort.rank()?.max(current.effort.rank()?) {
            return None;
        }
        let next = Self::deep(settings, to);
        let choice = next.resolve(catalog);
        if choice.name == current.name && choice.effort == current.effort {
            return None;
        }
        Some(next)
    }

    pub fn resolve(&self, catalog: &Catalog) -> ModelChoice {
        let mut choice = ModelChoice {
            model: None,
            name: catalog.default.clone().unwrap_or(DEFAULT_MODEL.into()),
            effort: self.effort.clone(),
            fast_tier: false,
            retired_model: None,
        };
        if self.model != DEFAULT_MODEL {
            if catalog.open || listed(catalog, &self.model).is_some() {
                choice.model = Some(self.model.clone());
                choice.name = self.model.clone();
            } else {
                choice.retired_model = Some(self.model.clone());
            }
        }
        if let Some(model) = listed(catalog, &choice.name) {
            choice.fast_tier = self.fast_tier && model.fast_tier;
            if let Some(nearest) = model
                .efforts
                .iter()
                .min_by_key(|effort| distance(effort, &self.effort))
            {
                choice.effort = nearest.clone();
            }
        }
        choice
    }

    fn deep(settings: &Settings, effort: Effort) -> Self {
        Self {
            model: settings.deep_model.clone(),
            effort,
            fast_tier: settings.use_codex_fast_tier,
        }
    }
}

impl ModelChoice {
    pub fn options(&self, settings: &Settings, mode: Mode) -> Options {
        let mut options = Options {
            model: self.model.clone(),
            effort: self.effort.clone(),
            fast_tier: self.fast_tier,
            schema: None,
        };
        if settings.use_output_schema {
            options.schema = Some(&Schema::of(mode).text);
        }
        options
    }
}

/// What the setting `key` can be set to. It is empty for settings that are no model or effort.
/// `stored` gives the value of another setting.
pub fn choices(key: &str, catalog: &Catalog, stored: impl Fn(&str) -> String) -> Vec<String> {
    match key {
        "fast_model" | "deep_model" => {
            let mut names = vec![DEFAULT_MODEL.to_owned()];
            names.extend(catalog.models.iter().map(|model| model.id.clone()));
            names
        }
        "fast_reasoning_effort" => effort_choices(catalog, &stored("fast_model")),
        "deep_reasoning_effort" => effort_choices(catalog, &stored("deep_model")),
        _ => Vec::new(),
    }
}

/// The efforts of `model`, or of the default if Codex does not list it.
fn effort_choices(catalog: &Catalog, model: &str) -> Vec<String> {
    let default = catalog
        .default
        .as_deref()
        .and_then(|name| listed(catalog, name));
    let Some(model) = listed(catalog, model)
        .or(default)
        .or(catalog.models.first())
    else {
        return Vec::new();
    };
    model.efforts.iter().map(Effort::to_string).collect()
}

fn listed<'a>(catalog: &'a Catalog, name: &str) -> Option<&'a Model> {
    catalog.models.iter().find(|model| model.id == name)
}

fn distance(offered: &Effort, wanted: &Effort) -> usize {
    if offered == wanted {
        return 0;
    }
    match (offered.rank(), wanted.rank()) {
        (Some(offered), Some(wanted)) => offered.abs_diff(wanted),
        _ => usize::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog() -> Catalog {
        let big = Model {
            id: "big".into(),
            efforts: vec![Effort::Low, Effort::Medium, Effort::High],
            fast_tier: true,
        };
        let small = Model {
            id: "small".into(),
            efforts: vec![Effort::Minimal, Effort::Low],
            fast_tier: false,
        };
        Catalog {
            models: vec![big, small],
            default: Some("big".into()),
            open: false,
        }
    }

    fn first(settings: &Settings, prompt: &str, effort: Option<Effort>, lines: usize) -> Route {
        let intent = Intent {
            mode: Mode::Fix,
            prompt: prompt.into(),
            effort,
        };
        Route::first(settings, &intent, lines)
    }

    fn escalate(from: Effort, to: Effort) -> Option<Route> {
        let settings = Settings::default();
        first(&settings, "", Some(from), 0).escalate(&settings, &catalog(), to)
    }

    fn shown(route: &Route) -> String {
        let choice = route.resolve(&catalog());
        format!("{} {} {}", choice.name, choice.effort, choice.fast_tier)
    }

    #[test]
    fn the_shape_of_a_request_picks_its_profile() {
        let mut settings = Settings {
            fast_model: "small".into(),
            ..Settings::default()
        };
        assert_eq!(
            shown(&first(&settings, "tidy", None, 80)),
            "small low false"
        );
        assert_eq!(
            shown(&first(&settings, "tidy", None, 81)),
            "big medium true"
        );
        assert_eq!(
            shown(&first(&settings, &"word ".repeat(81), None, 0)),
            "big medium true"
        );
        settings.auto_model_routing = false;
        assert_eq!(
            shown(&first(&settings, "tidy", None, 500)),
            "small low false"
        );
        assert_eq!(
            shown(&first(&settings, "tidy", Some(Effort::ExtraHigh), 0)),
            "big high true"
        );
    }

    #[test]
    fn what_codex_lacks_becomes_the_nearest_that_it_has() {
        let settings = Settings {
            fast_model: "old".into(),
            fast_reasoning_effort: Effort::Minimal,
            ..Settings::default()
        };
        let route = first(&settings, "", None, 0);
        assert_eq!(shown(&route), "big low true");
        assert_eq!(route.resolve(&catalog()).retired_model.unwrap(), "old");

        let custom = route.resolve(&Catalog {
            open: true,
            ..catalog()
        });
        assert_eq!(custom.model.unwrap(), "old");
        assert_eq!(custom.effort, Effort::Minimal);
        assert_eq!(custom.retired_model, None);
    }

    #[test]
    fn escalation_only_goes_up() {
        assert_eq!(
            shown(&escalate(Effort::Low, Effort::High).unwrap()),
            "big high true"
        );
        assert_eq!(escalate(Effort::Medium, Effort::Medium), None);
        assert_eq!(escalate(Effort::High, Effort::Medium), None);
        assert_eq!(escalate(Effort::High, Effort::ExtraHigh), None);
    }
}
