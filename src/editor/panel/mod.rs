//! The Godex panel: a list of requests beside the chosen one's details, under the most used settings.
//! Its controls are only built, and only kept up to date, while it is in view.

mod detail;
mod list;
mod pickers;
mod widgets;

use godex::codex::Catalog;
use godex::session::history::{Entry, Totals};
use godex::text::diff::Row;
use godex::worker::Finding;
use godot::classes::editor_dock::{DockLayout, DockSlot};
use godot::classes::object::ConnectFlags;
use godot::classes::{EditorDock, EditorPlugin, HSplitContainer, VBoxContainer};
use godot::prelude::*;

use crate::actions::{Action, Shortcuts};
use crate::inbox::{Event, Inbox, Listen};
use crate::{tab, theme};
use detail::Detail;
use list::List;
use pickers::Pickers;
use widgets::{add, expanded};

pub struct Panel {
    dock: Gd<EditorDock>,
    plugin: Gd<EditorPlugin>,
    inbox: Inbox,
    shortcuts: Shortcuts,
    controls: Option<Controls>,
    page: Page,
    /// Empty while the set-up is being checked.
    findings: Vec<Finding>,
    wants_focus: bool,
}

/// A request as the panel needs it.
pub struct View<'a> {
    pub entry: &'a Entry,
    /// The diff of an answer that is held back.
    pub rows: &'a [Row],
    pub allows: Box<dyn Fn(Action) -> bool + 'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Welcome,
    Setup,
    Request(u64),
}

struct Controls {
    root: Gd<VBoxContainer>,
    pickers: Pickers,
    list: List,
    detail: Detail,
}

impl Panel {
    pub fn new(mut plugin: Gd<EditorPlugin>, inbox: &Inbox, shortcuts: &Shortcuts) -> Self {
        let mut dock = EditorDock::new_alloc();
        dock.set_name("Godex");
        dock.set_title("Godex");
        dock.set_default_slot(DockSlot::BOTTOM);
        dock.set_available_layouts(DockLayout::HORIZONTAL | DockLayout::FLOATING);
        dock.set_dock_shortcut(shortcuts.get(Action::Panel));
        dock.set_custom_minimum_size(Vector2::new(0.0, theme::scaled(270.0)));
        dock.listen(
            "visibility_changed",
            &inbox.callable(|| Event::PanelChanged),
        );
        plugin.add_dock(&dock);
        let (inbox, shortcuts) = (inbox.clone(), shortcuts.clone());
        Self {
            dock,
            plugin,
            inbox,
            shortcuts,
            controls: None,
            page: Page::Welcome,
            findings: Vec::new(),
            wants_focus: false,
        }
    }

    pub fn is_visible(&self) -> bool {
        self.dock.is_visible_in_tree()
    }

    /// `reveal` opens the panel, which never takes the keyboard from the script.
    pub fn select(&mut self, id: u64, reveal: bool) {
        self.turn_to(Page::Request(id), reveal);
    }

    pub fn show_findings(&mut self, findings: Vec<Finding>, reveal: bool) {
        self.findings = findings;
        if reveal {
            self.turn_to(Page::Setup, true);
        }
    }

    pub fn focus(&mut self) {
        self.wants_focus = true;
        self.dock.make_visible();
    }

    /// For a new theme.
    pub fn rebuild(&mut self) {
        self.controls
            .take()
            .into_iter()
            .for_each(|controls| controls.root.free());
    }

    pub fn render(&mut self, views: &[View], totals: &Totals, catalog: Option<&Catalog>) {
        let controls = self
            .controls
            .get_or_insert_with(|| Controls::new(&mut self.dock, &self.inbox, &self.shortcuts));
        self.page = controls.list.take_choice().map_or(self.page, Page::Request);
        let chosen = views
            .iter()
            .find(|view| Page::Request(view.entry.id) == self.page);
        controls.pickers.render(catalog);
        controls
            .list
            .render(views, chosen.map(|view| view.entry.id), totals);
        match chosen {
            Some(view) => controls.detail.show_request(view),
            None if self.page == Page::Setup => controls.detail.show_setup(&self.findings),
            None => controls.detail.show_welcome(&self.shortcuts),
        }
        if std::mem::take(&mut self.wants_focus) && !controls.detail.focus() {
            controls.list.focus();
        }
    }

    fn turn_to(&mut self, page: Page, reveal: bool) {
        self.page = page;
        if reveal && !self.is_visible() {
            self.dock.make_visible();
            // The script gets shorter, and the line being typed on must not end up behind the panel.
            if let Some((_, edit)) = tab::current().filter(|(_, edit)| edit.has_focus()) {
                let (mut tree, keep_caret) = (
                    self.dock.get_tree(),
                    edit.callable("adjust_viewport_to_caret"),
                );
                tree.connect_flags(
                    "process_frame",
                    &keep_caret.bind(vslice![0]),
                    ConnectFlags::ONE_SHOT | ConnectFlags::REFERENCE_COUNTED,
                );
            }
        }
    }
}

impl Controls {
    fn new(dock: &mut Gd<EditorDock>, inbox: &Inbox, shortcuts: &Shortcuts) -> Self {
        let mut root = add(dock, VBoxContainer::new_alloc());
        let pickers = Pickers::new(&mut root);
        let mut split = add(&mut root, expanded(HSplitContainer::new_alloc()));
        let list = List::new(&mut split, inbox);
        Self {
            detail: Detail::new(&mut split, inbox, shortcuts, dock.clone().upcast()),
            root,
            pickers,
            list,
        }
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        self.plugin.remove_dock(&self.dock);
        self.dock.clone().free();
    }
}
