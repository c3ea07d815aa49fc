//! The project settings that bear on code, and the part of the facts that every request shares.

use super::resource::{sections, unquote};

const WARNINGS: &str = "debug/gdscript/warnings/";
/// Off by default, so a project that has one on asks for that style.
const STYLE_WARNINGS: [&str; 7] = [
    "untyped_declaration",
    "inferred_declaration",
    "unsafe_property_access",
    "unsafe_method_access",
    "unsafe_cast",
    "unsafe_call_argument",
    "return_value_discarded",
];
/// A longer list of input actions is cut to those that suit each request.
const ACTION_BYTES: usize = 800;
const LIST_BYTES: usize = 1_200;

/// The value in `EditorSnapshot::settings` of an input action that the engine defines. Other actions' values are not read.
pub const BUILT_IN_ACTION: &str = "built-in";

pub fn is_wanted_setting(key: &str) -> bool {
    ["input/", "autoload/", "global_group/", WARNINGS]
        .iter()
        .any(|prefix| key.starts_with(prefix))
        || key.starts_with("layer_names/") && key.contains("_physics/")
}

#[derive(Default)]
pub struct Settings {
    values: Vec<(String, String)>,
    /// Only the editor lists the built-in `ui_` actions.
    pub is_live: bool,
}

impl Settings {
    pub fn live(values: &[(String, String)]) -> Self {
        Self {
            values: values.to_vec(),
            is_live: true,
        }
    }

    pub fn parse(project_file: &str) -> Self {
        let mut values = Vec::new();
        for section in sections(project_file) {
            let keyed = section
                .properties
                .iter()
                .map(|(key, value)| (format!("{}/{}", section.tag, unquote(key)), value));
            values.extend(
                keyed
                    .filter(|(key, _)| is_wanted_setting(key))
                    .map(|(key, value)| (key, unquote(value))),
            );
        }
        Self {
            values,
            is_live: false,
        }
    }

    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.under("input/").map(|(name, _)| name)
    }

    /// The project's own actions, if they are too many for `describe`.
    pub fn unlisted_actions(&self) -> Vec<&str> {
        let actions: Vec<_> = self.own_actions().collect();
        if actions.iter().map(|name| name.len() + 2).sum::<usize>() > ACTION_BYTES {
            actions
        } else {
            Vec::new()
        }
    }

    /// Each autoload's name and its path or `uid://`. One without the star has no global name.
    pub fn autoloads(&self) -> impl Iterator<Item = (&str, &str)> {
        self.under("autoload/")
            .filter_map(|(name, path)| Some((name, path.strip_prefix('*')?)))
    }

    pub fn describe(&self, engine_version: &str) -> String {
        let mut text = if engine_version.is_empty() {
            String::new()
        } else {
            format!("Godot {engine_version}\n")
        };
        let are_on = !self
            .under(WARNINGS)
            .any(|setting| setting == ("enable", "false"));
        let warnings = |level| {
            self.under(WARNINGS)
                .filter(move |(_, value)| are_on && *value == level)
                .map(|(name, _)| name)
        };
        text += &list("Warnings that are errors here", warnings("2"));
        text += &list(
            "Warnings to avoid here",
            warnings("1").filter(|name| STYLE_WARNINGS.contains(name)),
        );
        text += &list("Autoloads", self.autoloads().map(|(name, _)| name));
        if self.own_actions().next().is_none() {
            text += "Input actions: only the built-in ui_*\n";
        } else if self.unlisted_actions().is_empty() {
            text += &list(
                "Input actions, besides the built-in ui_*",
                self.own_actions(),
            );
        }
        for (label, prefix) in [
            ("2D", "layer_names/2d_physics/layer_"),
            ("3D", "layer_names/3d_physics/layer_"),
        ] {
            let named = self.under(prefix).filter(|(_, name)| !name.is_empty());
            text += &list(
                &format!("{label} physics layers"),
                named.map(|(number, name)| format!("{number} {name}")),
            );
        }
        text + &list(
            "Global groups",
            self.under("global_group/").map(|(name, _)| name),
        )
    }

    fn own_actions(&self) -> impl Iterator<Item = &str> {
        self.under("input/")
            .filter(|(_, value)| *value != BUILT_IN_ACTION)
            .map(|(name, _)| name)
    }

    fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.values
            .iter()
            .filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
    }
}

/// One labelled line, or nothing without items.
fn list(label: &str, items: impl Iterator<Item = impl AsRef<str>>) -> String {
    let joined = join_within(items, LIST_BYTES);
    if joined.is_empty() {
        joined
    } else {
        format!("{label}: {joined}\n")
    }
}

/// Joins with commas, and ends with `…` if some did not fit.
pub fn join_within(items: impl IntoIterator<Item = impl AsRef<str>>, bytes: usize) -> String {
    let mut text = String::new();
    for item in items {
        text += if text.is_empty() { "" } else { ", " };
        if text.len() + item.as_ref().len() > bytes {
            return text + "…";
        }
        text += item.as_ref();
    }
    text
}
