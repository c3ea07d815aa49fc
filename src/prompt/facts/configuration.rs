//! Words the project's settings, which are the facts that every request shares.

use super::comma_list::join_within;
use crate::project::{Configuration, PhysicsSpace, WarningLevel};
use crate::prompt::section::{FactBody, FactHeading, FactSection};

/// These are off by default, so a project that has one on asks for that style.
const STYLE_WARNINGS: [&str; 7] = [
    "untyped_declaration",
    "inferred_declaration",
    "unsafe_property_access",
    "unsafe_method_access",
    "unsafe_cast",
    "unsafe_call_argument",
    "return_value_discarded",
];
/// A longer list of input actions is not shared. Each request gets those that suit it.
const MAX_SHARED_ACTION_BYTES: usize = 800;
const MAX_LIST_BYTES: usize = 1_200;

pub fn describe(configuration: &Configuration, engine_version: &str) -> FactSection {
    let errors = configuration.warnings(WarningLevel::Error);
    let mut style_warnings = configuration.warnings(WarningLevel::Warn);
    style_warnings.retain(|name| STYLE_WARNINGS.contains(name));
    let autoloads = configuration.autoloads().map(|autoload| autoload.name);
    let lines = [
        list_line("Warnings that are errors here", errors),
        list_line("Warnings to avoid here", style_warnings),
        list_line("Autoloads", autoloads),
        actions_line(configuration),
        layers_line(configuration, PhysicsSpace::TwoD),
        layers_line(configuration, PhysicsSpace::ThreeD),
        list_line("Global groups", configuration.global_groups()),
    ];
    FactSection {
        heading: FactHeading::Project {
            engine_version: engine_version.to_owned(),
        },
        body: FactBody::List(lines.into_iter().flatten().collect()),
    }
}

/// True if the project has too many input actions for `describe` to list them.
pub fn has_too_many_actions(configuration: &Configuration) -> bool {
    let actions = configuration.own_actions();
    actions.map(|name| name.len() + ", ".len()).sum::<usize>() > MAX_SHARED_ACTION_BYTES
}

fn actions_line(configuration: &Configuration) -> Option<String> {
    if configuration.own_actions().next().is_none() {
        return Some("Input actions: only the built-in ui_*".to_owned());
    }
    if has_too_many_actions(configuration) {
        return None;
    }
    let label = "Input actions, besides the built-in ui_*";
    list_line(label, configuration.own_actions())
}

fn layers_line(configuration: &Configuration, space: PhysicsSpace) -> Option<String> {
    let label = match space {
        PhysicsSpace::TwoD => "2D physics layers",
        PhysicsSpace::ThreeD => "3D physics layers",
    };
    let layers = configuration
        .physics_layers(space)
        .map(|layer| format!("{} {}", layer.number, layer.name));
    list_line(label, layers)
}

/// `label: a, b`, or none if there are no items.
fn list_line(label: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let list = join_within(items, MAX_LIST_BYTES);
    if list.is_empty() {
        return None;
    }
    Some(format!("{label}: {list}"))
}
