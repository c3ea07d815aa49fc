//! The requests of this editor run, newest first, with the totals below.

use std::collections::HashMap;

use godex::session::history::{Entry, Totals};
use godot::classes::node::AutoTranslateMode;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::tree::SelectMode;
use godot::classes::{HBoxContainer, HSplitContainer, Label, Tree, TreeItem, VBoxContainer};
use godot::prelude::*;

use super::View;
use super::widgets::{add, button, expanded};
use crate::actions::Action;
use crate::inbox::{Event, Inbox, Listen};
use crate::theme::{self, Tone};

/// Each column's title, share of the spare width, and least width.
const COLUMNS: [(&str, i32, f32); 4] = [
    ("Request", 3, 90.0),
    ("Model", 2, 50.0),
    ("Time", 0, 58.0),
    ("Tokens", 0, 60.0),
];

pub struct List {
    tree: Gd<Tree>,
    totals: Gd<Label>,
    items: HashMap<u64, Gd<TreeItem>>,
    chosen: Option<u64>,
}

impl List {
    pub fn new(parent: &mut Gd<HSplitContainer>, inbox: &Inbox) -> Self {
        let mut column = add(parent, expanded(VBoxContainer::new_alloc()));
        column.set_stretch_ratio(0.75);
        let mut tree = add(&mut column, expanded(Tree::new_alloc()));
        tree.set_columns(COLUMNS.len() as i32);
        for (index, (title, share, width)) in (0..).zip(COLUMNS) {
            tree.set_column_title(index, title);
            tree.set_column_title_alignment(index, godot::global::HorizontalAlignment::LEFT);
            tree.set_column_expand(index, share > 0);
            tree.set_column_expand_ratio(index, share);
            tree.set_column_clip_content(index, true);
            tree.set_column_custom_minimum_width(index, theme::scaled(width) as i32);
        }
        tree.set_column_titles_visible(true);
        tree.set_hide_root(true);
        tree.set_hide_folding(true);
        tree.set_select_mode(SelectMode::ROW);
        tree.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        tree.set_theme_type_variation("TreeSecondary");
        tree.create_item();
        let source = tree.clone();
        tree.listen("item_selected", &inbox.callable(|| Event::PanelChanged));
        let jump = move || {
            selected(&source).map_or(Event::PanelChanged, |id| Event::ActOn(Action::Jump, id))
        };
        tree.listen("item_activated", &inbox.callable(jump));
        let mut footer = add(&mut column, HBoxContainer::new_alloc());
        let mut totals = add(&mut footer, expanded(Label::new_alloc()));
        add(
            &mut footer,
            button(
                "Set-up",
                "Tools",
                "Check the set-up",
                &inbox.callable(|| Event::Act(Action::Setup)),
            ),
        );
        totals.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        totals.set_mouse_filter(godot::classes::control::MouseFilter::PASS);
        totals.add_theme_color_override("font_color", Tone::Faint.color());
        Self {
            tree,
            totals,
            items: HashMap::new(),
            chosen: None,
        }
    }

    /// The request that the user has picked since the last render.
    pub fn take_choice(&self) -> Option<u64> {
        selected(&self.tree).filter(|id| Some(*id) != self.chosen)
    }

    pub fn focus(&mut self) {
        self.tree.grab_focus();
    }

    pub fn render(&mut self, views: &[View], chosen: Option<u64>, totals: &Totals) {
        let forgotten = self
            .items
            .extract_if(|id, _| views.iter().all(|view| view.entry.id != *id));
        forgotten.for_each(|(_, item)| item.free());
        for View { entry, .. } in views {
            let is_new = !self.items.contains_key(&entry.id);
            let Some(mut item) = self
                .items
                .get(&entry.id)
                .cloned()
                .or_else(|| self.tree.create_item_ex().index(0).done())
            else {
                continue;
            };
            let tooltip = format!("{}\n{}, {}", entry.title(), entry.path, entry.status.name());
            if is_new || entry.is_running() || item.get_tooltip_text(0) != tooltip.as_str() {
                item.set_tooltip_text(0, &tooltip);
                fill(&mut item, entry);
            }
            self.items.insert(entry.id, item);
        }
        if selected(&self.tree) != chosen {
            self.tree.deselect_all();
            if let Some(item) = chosen.and_then(|id| self.items.get(&id)) {
                self.tree.set_selected(item, 0);
                self.tree.scroll_to_item(item);
            }
        }
        self.chosen = chosen;
        let all = totals.usage.input + totals.usage.output;
        self.totals.set_text(&format!("{all} tokens in {totals}"));
        self.totals.set_tooltip_text(&totals.to_string());
    }
}

fn fill(item: &mut Gd<TreeItem>, entry: &Entry) {
    let model = entry
        .attempts
        .last()
        .map(|choice| choice.name.clone())
        .unwrap_or_default();
    let (time, tokens) = (
        format!("{:.1} s", entry.elapsed.as_secs_f32()),
        entry.usage.input + entry.usage.output,
    );
    for (column, text) in (0..).zip([entry.title(), model, time, tokens.to_string()]) {
        item.set_text(column, &text);
    }
    item.set_icon(0, Tone::of(entry.status).icon().as_ref());
    item.set_metadata(0, &(entry.id as i64).to_variant());
}

fn selected(tree: &Gd<Tree>) -> Option<u64> {
    tree.get_selected()?
        .get_metadata(0)
        .try_to::<i64>()
        .ok()
        .map(|id| id as u64)
}
