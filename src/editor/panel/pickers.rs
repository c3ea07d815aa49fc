//! The settings that people change often. Godot's dialog hides them behind Advanced Settings.

use godex::codex::Catalog;
use godex::settings::help;
use godot::classes::{
    BaseButton, CheckBox, HBoxContainer, HFlowContainer, Label, OptionButton, VBoxContainer,
};
use godot::prelude::*;

use super::widgets::add;
use crate::link::Listen;
use crate::settings;

/// Each profile's title, and the keys of its model and effort.
const PROFILES: [(&str, [&str; 2]); 2] = [
    ("Fast", ["fast_model", "fast_reasoning_effort"]),
    ("Deep", ["deep_model", "deep_reasoning_effort"]),
];
/// Each check box's key and title.
const FLAGS: [(&str, &str); 3] = [
    ("use_codex_fast_tier", "Fast tier"),
    ("keep_warm", "Keep warm"),
    ("review_before_apply", "Review"),
];

pub struct Pickers {
    menus: Vec<SettingMenu>,
    check_boxes: Vec<(&'static str, Gd<CheckBox>)>,
}

struct SettingMenu {
    key: &'static str,
    button: Gd<OptionButton>,
    choices: Vec<String>,
}

impl Pickers {
    pub fn new(parent: &mut Gd<VBoxContainer>) -> Self {
        let mut bar = add(parent, HFlowContainer::new_alloc());
        let mut menus = Vec::new();
        for (title, keys) in PROFILES {
            let mut group = add(&mut bar, HBoxContainer::new_alloc());
            add(&mut group, Label::new_alloc()).set_text(title);
            for key in keys {
                menus.push(SettingMenu::new(&mut group, key));
            }
        }
        let mut check_boxes = Vec::new();
        for (key, title) in FLAGS {
            let mut check_box = add(&mut bar, CheckBox::new_alloc());
            check_box.set_text(title);
            let store = Callable::from_linked_fn("godex", &check_box, move |arguments| {
                settings::set(key, arguments[0]);
            });
            check_box.listen("toggled", &store);
            check_boxes.push((key, check_box));
        }
        Self { menus, check_boxes }
    }

    pub fn render(&mut self, catalog: Option<&Catalog>) {
        for menu in &mut self.menus {
            menu.render(catalog);
        }
        for (key, check_box) in &mut self.check_boxes {
            check_box.set_pressed_no_signal(settings::get(key).booleanize());
            explain(check_box.clone().upcast(), key);
        }
    }
}

impl SettingMenu {
    fn new(parent: &mut Gd<HBoxContainer>, key: &'static str) -> Self {
        let mut button = add(parent, OptionButton::new_alloc());
        button.set_name(key);
        button.set_fit_to_longest_item(false);
        let source = button.clone();
        let store = Callable::from_linked_fn("godex", &button, move |_| {
            settings::set(
                key,
                &source.get_item_text(source.get_selected()).to_variant(),
            );
        });
        button.listen("item_selected", &store);
        Self {
            key,
            button,
            choices: Vec::new(),
        }
    }

    fn render(&mut self, catalog: Option<&Catalog>) {
        let current = settings::get(self.key).to_string();
        let mut choices = settings::choices(self.key, catalog);
        if !choices.contains(&current) {
            choices.push(current.clone());
        }
        if self.choices != choices {
            self.button.clear();
            for choice in &choices {
                self.button.add_item(choice);
            }
            self.choices = choices;
        }
        if let Some(index) = self.choices.iter().position(|choice| *choice == current) {
            self.button.select(index as i32);
        }
        explain(self.button.clone().upcast(), self.key);
    }
}

/// Sets the tooltip, and greys out a setting that the project overrides.
fn explain(mut control: Gd<BaseButton>, key: &str) {
    let is_overridden = settings::is_overridden(key);
    let mut tooltip = help(key).to_owned();
    if is_overridden {
        tooltip += "\nThis project overrides it, in Project Settings > Editor Overrides.";
    }
    control.set_tooltip_text(&tooltip);
    control.set_disabled(is_overridden);
}
