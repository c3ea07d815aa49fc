//! Chooses the model and effort for an attempt.

use crate::change::answer;
use crate::codex::{Catalog, Options};
use crate::request::Intent;
use crate::request::marker::Mode;
use crate::settings::{DEFAULT_MODEL, Settings};

/// Every effort that Codex has had, least first. Which of them a model takes comes from the CLI.
const EFFORTS: [&str; 8] = [
    "none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra",
];
const DEEP_PROMPT_BYTES: usize = 400;
const DEEP_BLOCK_LINES: usize = 80;

/// What the settings and the request ask for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    model: String,
    effort: String,
    fast_tier: bool,
}

/// What the installed Codex can give of that.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    /// `None` leaves it to Codex.
    pub model: Option<String>,
    /// The model that will answer, as far as is known.
    pub name: String,
    pub effort: crate::settings::Effort,
    pub fast_tier: bool,
    pub notice: Option<String>,
}

impl Route {
    pub fn first(settings: &Settings, intent: &Intent, block_lines: usize) -> Self {
        let is_involved = is_involved(&intent.prompt, block_lines);
        match intent.effort {
            Some(effort) => Self::deep(settings, effort),
            None if settings.auto_model_routing && is_involved => {
                Self::deep(settings, settings.deep_reasoning_effort.name())
            }
            None => Self {
                model: settings.fast_model.clone(),
                ..Self::deep(settings, settings.fast_reasoning_effort.name())
            },
        }
    }

    /// The rerun that the model asked for, unless it would be no step up from `current`.
    pub fn escalate(&self, settings: &Settings, catalog: &Catalog, to: &str) -> Option<Self> {
        let (next, current) = (Self::deep(settings, to), self.resolve(catalog));
        let choice = next.resolve(catalog);
        let is_higher = rank(to)? > rank(&self.effort)?.max(current.effort.rank()?);
        (is_higher && (choice.name, choice.effort) != (current.name, current.effort))
            .then_some(next)
    }

    pub fn resolve(&self, catalog: &Catalog) -> Choice {
        let listed = |name: &str| catalog.models.iter().find(|model| model.id == name);
        let named = Some(self.model.clone()).filter(|model| model != DEFAULT_MODEL);
        let is_gone = named
            .as_ref()
            .is_some_and(|model| !catalog.open && listed(model).is_none());
        let model = named.filter(|_| !is_gone);
        let name = model
            .clone()
            .or(catalog.default.clone())
            .unwrap_or(DEFAULT_MODEL.into());
        let nearest = |efforts: &[crate::settings::Effort]| {
            let efforts: Vec<String> = efforts.iter().map(|e| e.to_string()).collect();
            let distance = |effort: &&String| match (rank(effort), rank(&self.effort)) {
                _ if **effort == self.effort => 0,
                (Some(offered), Some(wanted)) => offered.abs_diff(wanted),
                _ => EFFORTS.len(),
            };
            efforts.iter().min_by_key(distance).cloned()
        };
        Choice {
            effort: listed(&name).and_then(|model| nearest(&model.efforts)).unwrap_or(self.effort.clone()).into(),
            fast_tier: self.fast_tier && listed(&name).is_some_and(|model| model.fast_tier),
            notice: is_gone.then(|| {
                format!("Codex no longer lists {}, so {name} answered. Choose a model in the Godex panel.", self.model)
            }),
            model,
            name,
        }
    }

    fn deep(settings: &Settings, effort: &str) -> Self {
        Self {
            model: settings.deep_model.clone(),
            effort: effort.into(),
            fast_tier: settings.use_codex_fast_tier,
        }
    }
}

impl Choice {
    pub fn options(&self, settings: &Settings, mode: Mode) -> Options {
        let schema = settings
            .use_output_schema
            .then(|| answer::schema(mode).text.as_str());
        Options {
            model: self.model.clone(),
            effort: self.effort.clone(),
            fast_tier: self.fast_tier,
            schema,
        }
    }
}

/// The prompt counts in bytes rather than words, so that Chinese weighs about as much as its English.
pub fn is_involved(prompt: &str, block_lines: usize) -> bool {
    prompt.len() > DEEP_PROMPT_BYTES || block_lines > DEEP_BLOCK_LINES
}

/// The values that a model setting offers.
pub fn model_choices(catalog: &Catalog) -> Vec<String> {
    [DEFAULT_MODEL.to_owned()]
        .into_iter()
        .chain(catalog.models.iter().map(|model| model.id.clone()))
        .collect()
}

/// The efforts of `model`, or of the default if Codex does not list it.
pub fn effort_choices(catalog: &Catalog, model: &str) -> Vec<String> {
    let find = |name: &str| catalog.models.iter().find(|model| model.id == name);
    let found = find(model)
        .or_else(|| find(catalog.default.as_ref()?))
        .or(catalog.models.first());
    found
        .map(|model| model.efforts.iter().map(|e| e.to_string()).collect())
        .unwrap_or_default()
}

fn rank(effort: &str) -> Option<usize> {
    EFFORTS.iter().position(|known| *known == effort)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codex::Model;

    fn catalog() -> Catalog {
        let model = |id: &str, efforts: &str, fast_tier| Model {
            id: id.into(),
            efforts: efforts.split(' ').map(|e| e.to_owned().into()).collect(),
            fast_tier,
        };
        let models = vec![
            model("big", "low medium high", true),
            model("small", "minimal low", false),
        ];
        Catalog {
            models,
            default: Some("big".into()),
            open: false,
        }
    }

    fn first(
        settings: &Settings,
        prompt: &str,
        effort: Option<&'static str>,
        lines: usize,
    ) -> Route {
        Route::first(
            settings,
            &Intent {
                mode: Mode::Fix,
                prompt: prompt.into(),
                effort,
            },
            lines,
        )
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
            shown(&first(&settings, "tidy", Some("xhigh"), 0)),
            "big high true"
        );
    }

    #[test]
    fn what_codex_lacks_becomes_the_nearest_that_it_has() {
        let settings = Settings {
            fast_model: "old".into(),
            fast_reasoning_effort: "minimal".to_owned().into(),
            ..Settings::default()
        };
        let route = first(&settings, "", None, 0);
        assert_eq!(shown(&route), "big low true");
        assert!(route.resolve(&catalog()).notice.unwrap().contains("old"));
        let custom = route.resolve(&Catalog {
            open: true,
            ..catalog()
        });
        assert_eq!(
            (custom.model.unwrap(), custom.effort, custom.notice),
            ("old".into(), "minimal".to_owned().into(), None)
        );
    }

    #[test]
    fn escalation_only_goes_up() {
        let settings = Settings::default();
        let escalate =
            |from, to| first(&settings, "", Some(from), 0).escalate(&settings, &catalog(), to);
        assert_eq!(shown(&escalate("low", "high").unwrap()), "big high true");
        for (from, to) in [
            ("medium", "medium"),
            ("high", "medium"),
            ("low", ""),
            ("high", "xhigh"),
        ] {
            assert_eq!(escalate(from, to), None, "{from} to {to}");
        }
    }
}
