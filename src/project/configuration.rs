//! The project settings that bear on code.

use super::resource::{sections, unquote};

const ACTIONS: &str = "input/";
const AUTOLOADS: &str = "autoload/";
const GLOBAL_GROUPS: &str = "global_group/";
const WARNINGS: &str = "debug/gdscript/warnings/";
const LAYERS_2D: &str = "layer_names/2d_physics/layer_";
const LAYERS_3D: &str = "layer_names/3d_physics/layer_";
const WANTED_PREFIXES: [&str; 6] = [
    ACTIONS,
    AUTOLOADS,
    GLOBAL_GROUPS,
    WARNINGS,
    LAYERS_2D,
    LAYERS_3D,
];

/// The value in `EditorSnapshot::settings` of an input action that the engine defines. Other
/// actions' values are not read.
pub const BUILT_IN_ACTION: &str = "built-in";

/// True for the key of a project setting that Godex reads.
pub fn is_wanted_setting(key: &str) -> bool {
    WANTED_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

#[derive(Default)]
pub struct Configuration {
    /// Each setting's key and value.
    settings: Vec<(String, String)>,
    /// The editor lists the built-in `ui_` actions, and `project.godot` does not.
    lists_built_in_actions: bool,
}

/// A `class_name` or an autoload.
#[derive(Clone, Copy)]
pub struct GlobalName<'a> {
    pub name: &'a str,
    /// The script or scene that the name stands for. An autoload's may be a `uid://`.
    pub path: &'a str,
}

#[derive(Clone, Copy)]
pub enum WarningLevel {
    Warn,
    Error,
}

#[derive(Clone, Copy)]
pub enum PhysicsSpace {
    TwoD,
    ThreeD,
}

pub struct PhysicsLayer<'a> {
    pub number: &'a str,
    pub name: &'a str,
}

impl Configuration {
    pub(super) fn from_editor(settings: &[(String, String)]) -> Self {
        Self {
            settings: settings.to_vec(),
            lists_built_in_actions: true,
        }
    }

    /// Reads the text of `project.godot`.
    pub(super) fn parse(text: &str) -> Self {
        let mut settings = Vec::new();
        for section in sections(text) {
            for property in &section.properties {
                let key = format!("{}/{}", section.tag, unquote(property.key));
                if is_wanted_setting(&key) {
                    settings.push((key, unquote(property.value)));
                }
            }
        }
        Self {
            settings,
            lists_built_in_actions: false,
        }
    }

    /// True if the input action exists. Where the built-in ones are not listed, any `ui_` name may.
    pub fn has_action(&self, name: &str) -> bool {
        if !self.lists_built_in_actions && name.starts_with("ui_") {
            return true;
        }
        self.actions().any(|action| action == name)
    }

    /// Every input action that is listed.
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.under(ACTIONS).map(|(name, _)| name)
    }

    /// The input actions that the project adds to the engine's.
    pub fn own_actions(&self) -> impl Iterator<Item = &str> {
        self.under(ACTIONS)
            .filter(|(_, value)| *value != BUILT_IN_ACTION)
            .map(|(name, _)| name)
    }

    /// The autoloads that have a global name, which Godot marks with a star before the path.
    pub fn autoloads(&self) -> impl Iterator<Item = GlobalName<'_>> {
        self.under(AUTOLOADS).filter_map(|(name, value)| {
            let path = value.strip_prefix('*')?;
            Some(GlobalName { name, path })
        })
    }

    /// The names of the GDScript warnings at this level, or none if warnings are switched off.
    pub fn warnings(&self, level: WarningLevel) -> Vec<&str> {
        let wanted = match level {
            WarningLevel::Warn => "1",
            WarningLevel::Error => "2",
        };
        let mut names = Vec::new();
        for (name, value) in self.under(WARNINGS) {
            if name == "enable" && value == "false" {
                return Vec::new();
            }
            if value == wanted {
                names.push(name);
            }
        }
        names
    }

    /// The physics layers that have a name.
    pub fn physics_layers(&self, space: PhysicsSpace) -> impl Iterator<Item = PhysicsLayer<'_>> {
        let prefix = match space {
            PhysicsSpace::TwoD => LAYERS_2D,
            PhysicsSpace::ThreeD => LAYERS_3D,
        };
        self.under(prefix)
            .filter(|(_, name)| !name.is_empty())
            .map(|(number, name)| PhysicsLayer { number, name })
    }

    pub fn global_groups(&self) -> impl Iterator<Item = &str> {
        self.under(GLOBAL_GROUPS).map(|(name, _)| name)
    }

    /// The rest of each key that starts with `prefix`, and its value.
    fn under(&self, prefix: &'static str) -> impl Iterator<Item = (&str, &str)> {
        self.settings
            .iter()
            .filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
    }
}
