//! The settings that people change often. Godot's dialog hides them behind Advanced Settings.

use godex::codex::Catalog;
use godex::settings::help;
use godot::classes::{
    BaseButton, CheckBox, HBoxContainer, HFlowContainer, Label, OptionButton, VBoxContainer,
};
use godot::prelude::*;

use super::widgets::add;
use crate::inbox::Listen;
use crate::settings;

pub struct Pickers {
    menus: Vec<(String, Gd<OptionButton>, Vec<String>)>,
    boxes: Vec<(&'static str, Gd<CheckBox>)>,
}

impl Pickers {
    pub fn new(parent: &mut Gd<VBoxContainer>) -> Self {
        let mut bar = add(parent, HFlowContainer::new_alloc());
        let mut menus = Vec::new();
        for (title, profile) in [("Fast", "fast"), ("Deep", "deep")] {
            let mut group = add(&mut bar, HBoxContainer::new_alloc());
            add(&mut group, Label::new_alloc()).set_text(title);
            for key in [
                format!("{profile}_model"),
                format!("{profile}_reasoning_effort"),
            ] {
                let mut menu = add(&mut group, OptionButton::new_alloc());
                menu.set_name(&key);
                menu.set_fit_to_longest_item(false);
                let (name, source) = (key.clone(), menu.clone());
                let store = move |_: &[&Variant]| {
                    settings::set(
                        &name,
                        &source.get_item_text(source.get_selected()).to_variant(),
                    )
                };
                menu.listen(
                    "item_selected",
                    &Callable::from_linked_fn("godex", &menu, store),
                );
                menus.push((key, menu, Vec::new()));
            }
        }
        let flags = [
            ("use_codex_fast_tier", "Fast tier"),
            ("keep_warm", "Keep warm"),
            ("review_before_apply", "Review"),
        ];
        let boxes = flags.map(|(key, title)| {
            let mut check = add(&mut bar, CheckBox::new_alloc());
            check.set_text(title);
            let store = move |arguments: &[&Variant]| settings::set(key, arguments[0]);
            check.listen("toggled", &Callable::from_linked_fn("godex", &check, store));
            (key, check)
        });
        Self {
            menus,
            boxes: boxes.into(),
        }
    }

    pub fn render(&mut self, catalog: Option<&Catalog>) {
        for (key, menu, shown) in &mut self.menus {
            let (mut choices, current) = (
                settings::choices(key, catalog),
                settings::get(key).to_string(),
            );
            if !choices.contains(&current) {
                choices.push(current.clone());
            }
            if *shown != choices {
                menu.clear();
                choices.iter().for_each(|choice| menu.add_item(choice));
                *shown = choices;
            }
            menu.select(
                shown
                    .iter()
                    .position(|choice| *choice == current)
                    .map_or(-1, |index| index as i32),
            );
            explain(menu.clone().upcast(), key);
        }
        for (key, check) in &mut self.boxes {
            check.set_pressed_no_signal(settings::get(key).booleanize());
            explain(check.clone().upcast(), key);
        }
    }
}

fn explain(mut control: Gd<BaseButton>, key: &str) {
    let is_overridden = settings::is_overridden(key);
    let reason = if is_overridden {
        "\nThis project overrides it, in Project Settings > Editor Overrides."
    } else {
        ""
    };
    control.set_tooltip_text(&format!("{}{reason}", help(key)));
    control.set_disabled(is_overridden);
}
