//! The Godex panel: a list of requests beside the chosen one's details, under the most used
//! settings. Its controls are only built, and only kept up to date, while it is in view.

mod detail;
mod list;
mod pages;
mod pickers;
mod widgets;

use godex::session::{Action, Effect, JobId};
use godot::classes::editor_dock::{DockLayout, DockSlot};
use godot::classes::object::ConnectFlags;
use godot::classes::{EditorDock, EditorPlugin, HSplitContainer, VBoxContainer};
use godot::prelude::*;

use crate::actions::Shortcuts;
use crate::link::{Link, Listen, Queued};
use crate::{tab, theme};
use detail::Detail;
use list::RequestList;
use pickers::Pickers;
use widgets::{add, expanded};

pub struct Panel {
    dock: Gd<EditorDock>,
    plugin: Gd<EditorPlugin>,
    link: Link,
    shortcuts: Shortcuts,
    controls: Option<Controls>,
    page: Page,
    wants_focus: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Welcome,
    Setup,
    Request(JobId),
}

struct Controls {
    root: Gd<VBoxContainer>,
    pickers: Pickers,
    list: RequestList,
    detail: Detail,
}

impl Panel {
    pub fn new(mut plugin: Gd<EditorPlugin>, link: &Link, shortcuts: &Shortcuts) -> Self {
        let mut dock = EditorDock::new_alloc();
        dock.set_name("Godex");
        dock.set_title("Godex");
        dock.set_default_slot(DockSlot::BOTTOM);
        dock.set_available_layouts(DockLayout::HORIZONTAL | DockLayout::FLOATING);
        dock.set_dock_shortcut(shortcuts.get(Action::Panel));
        dock.set_custom_minimum_size(Vector2::new(0.0, theme::scaled(270.0)));
        dock.listen("visibility_changed", &redraw(link));
        plugin.add_dock(&dock);
        Self {
            dock,
            plugin,
            link: link.clone(),
            shortcuts: shortcuts.clone(),
            controls: None,
            page: Page::Welcome,
            wants_focus: false,
        }
    }

    pub fn select(&mut self, job: JobId) {
        self.page = Page::Request(job);
    }

    pub fn show_setup(&mut self) {
        self.page = Page::Setup;
        self.reveal();
    }

    /// Opens the panel, and leaves the keyboard with the script.
    pub fn reveal(&mut self) {
        if self.dock.is_visible_in_tree() {
            return;
        }
        self.dock.make_visible();
        // The script gets shorter, and the line being typed on must not end up behind the panel.
        if let Some((_, edit)) = tab::current()
            && edit.has_focus()
        {
            let keep_caret_in_view = edit.callable("adjust_viewport_to_caret").bind(vslice![0]);
            let flags = ConnectFlags::ONE_SHOT | ConnectFlags::REFERENCE_COUNTED;
            self.dock
                .get_tree()
                .connect_flags("process_frame", &keep_caret_in_view, flags);
        }
    }

    /// Opens the panel and gives it the keyboard.
    pub fn focus(&mut self) {
        self.wants_focus = true;
        self.dock.make_visible();
    }

    /// Throws the controls away, to be built anew at the next render.
    pub fn rebuild(&mut self) {
        if let Some(controls) = self.controls.take()
            && controls.root.is_instance_valid()
        {
            controls.root.free();
        }
    }

    pub fn render(&mut self) {
        if !self.dock.is_visible_in_tree() {
            return;
        }
        let controls = self
            .controls
            .get_or_insert_with(|| Controls::new(&mut self.dock, &self.link, &self.shortcuts));
        if let Some(job) = controls.list.newly_chosen() {
            self.page = Page::Request(job);
        }

        let session = self.link.session();
        let chosen = session
            .jobs()
            .iter()
            .find(|job| Page::Request(job.id) == self.page);
        controls.pickers.render(session.catalog());
        controls.list.render(&session, chosen.map(|job| job.id));
        match chosen {
            Some(job) => controls.detail.show_request(&session, job),
            None if self.page == Page::Setup => controls.detail.show_setup(&session.setup().items),
            None => controls.detail.show_welcome(&self.shortcuts),
        }
        // A script that loses the keyboard commits its input method's text, which is an edit.
        drop(session);

        if self.wants_focus {
            self.wants_focus = false;
            match controls.detail.first_button() {
                Some(mut button) => button.grab_focus(),
                None => controls.list.focus(),
            }
        }
    }
}

impl Controls {
    fn new(dock: &mut Gd<EditorDock>, link: &Link, shortcuts: &Shortcuts) -> Self {
        let mut root = add(dock, VBoxContainer::new_alloc());
        let pickers = Pickers::new(&mut root);
        let mut split = add(&mut root, expanded(HSplitContainer::new_alloc()));
        let list = RequestList::new(&mut split, link);
        let detail = Detail::new(&mut split, link, shortcuts, &dock.clone().upcast());
        Self {
            root,
            pickers,
            list,
            detail,
        }
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        self.plugin.remove_dock(&self.dock);
        self.dock.clone().free();
    }
}

/// A callable for a change in the panel that calls for a new render.
fn redraw(link: &Link) -> Callable {
    link.queueing(|| Queued::Effect(Effect::Redraw))
}
