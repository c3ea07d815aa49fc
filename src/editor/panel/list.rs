//! The requests of this editor run, newest first, with the totals below.

use std::collections::HashMap;

use godex::session::{Action, Effect, Job, JobId, Session, Tone};
use godot::classes::control::MouseFilter;
use godot::classes::node::AutoTranslateMode;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::tree::SelectMode;
use godot::classes::{HBoxContainer, HSplitContainer, Label, Tree, TreeItem, VBoxContainer};
use godot::global::HorizontalAlignment;
use godot::prelude::*;

use super::redraw;
use super::widgets::{add, button, expanded};
use crate::link::{Link, Listen, Queued};
use crate::theme;

/// Each column's title, share of the spare width, and least width.
const COLUMNS: [(&str, i32, f32); 4] = [
    ("Request", 3, 90.0),
    ("Model", 2, 50.0),
    ("Time", 0, 58.0),
    ("Tokens", 0, 60.0),
];

pub struct RequestList {
    tree: Gd<Tree>,
    totals: Gd<Label>,
    items: HashMap<JobId, Gd<TreeItem>>,
    /// The selection as the last render left it.
    chosen: Option<JobId>,
}

impl RequestList {
    pub fn new(parent: &mut Gd<HSplitContainer>, link: &Link) -> Self {
        let mut column = add(parent, expanded(VBoxContainer::new_alloc()));
        column.set_stretch_ratio(0.75);
        let tree = add(&mut column, expanded(new_tree()));
        tree.listen("item_selected", &redraw(link));
        let activated = tree.clone();
        let jump = link.queueing(move || match selected(&activated) {
            Some(job) => Queued::PanelCommand(Action::Jump, job),
            None => Queued::Effect(Effect::Redraw),
        });
        tree.listen("item_activated", &jump);

        let mut footer = add(&mut column, HBoxContainer::new_alloc());
        let mut totals = add(&mut footer, expanded(Label::new_alloc()));
        totals.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        totals.set_mouse_filter(MouseFilter::PASS);
        totals.add_theme_color_override("font_color", theme::tone_color(Tone::Faint));
        let check_setup = link.queueing(|| Queued::Command(Action::Setup));
        add(
            &mut footer,
            button("Set-up", "Tools", "Check the set-up", &check_setup),
        );
        Self {
            tree,
            totals,
            items: HashMap::new(),
            chosen: None,
        }
    }

    /// The request that the user has picked since the last render.
    pub fn newly_chosen(&self) -> Option<JobId> {
        let selected = selected(&self.tree);
        if selected == self.chosen {
            return None;
        }
        selected
    }

    pub fn focus(&mut self) {
        self.tree.grab_focus();
    }

    pub fn render(&mut self, session: &Session, chosen: Option<JobId>) {
        let jobs = session.jobs();
        for (_, forgotten) in self
            .items
            .extract_if(|id, _| jobs.iter().all(|job| job.id != *id))
        {
            forgotten.free();
        }
        for job in jobs {
            self.render_job(job);
        }
        if selected(&self.tree) != chosen {
            self.tree.deselect_all();
            if let Some(item) = chosen.and_then(|id| self.items.get(&id)) {
                self.tree.set_selected(item, 0);
                self.tree.scroll_to_item(item);
            }
        }
        self.chosen = chosen;

        let totals = session.totals();
        let tokens = totals.usage.input + totals.usage.output;
        self.totals
            .set_text(&format!("{tokens} tokens in {totals}"));
        self.totals.set_tooltip_text(&totals.to_string());
    }

    fn render_job(&mut self, job: &Job) {
        let known = self.items.get(&job.id).cloned();
        let Some(mut item) = known.or_else(|| self.tree.create_item_ex().index(0).done()) else {
            return;
        };
        self.items.insert(job.id, item.clone());
        let record = &job.record;
        let tooltip = format!("{}\n{}, {}", record.title(), record.path, job.state.name());
        // Once a job has ended, its row changes only with its state, which the tooltip names.
        if !job.state.is_running() && item.get_tooltip_text(0) == tooltip.as_str() {
            return;
        }
        item.set_tooltip_text(0, &tooltip);
        item.set_icon(0, theme::tone_icon(job.state.tone()).as_ref());
        item.set_metadata(0, &(job.id.0 as i64).to_variant());
        item.set_text(0, &record.title());
        item.set_text(1, record.attempts.last().map_or("", |choice| &choice.name));
        item.set_text(2, &format!("{:.1} s", record.elapsed().as_secs_f32()));
        item.set_text(3, &(record.usage.input + record.usage.output).to_string());
    }
}

fn new_tree() -> Gd<Tree> {
    let mut tree = Tree::new_alloc();
    tree.set_columns(COLUMNS.len() as i32);
    for (index, (title, share, width)) in (0..).zip(COLUMNS) {
        tree.set_column_title(index, title);
        tree.set_column_title_alignment(index, HorizontalAlignment::LEFT);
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
    tree
}

fn selected(tree: &Gd<Tree>) -> Option<JobId> {
    let id: i64 = tree.get_selected()?.get_metadata(0).try_to().ok()?;
    Some(JobId(id as u64))
}
