//! The panel's right side: one request with its buttons, the set-up check, or how to start.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use godex::request::marker::Mode;
use godex::session::history::Entry;
use godex::text::diff::Row;
use godex::text::markdown::{self, Block, Run};
use godex::worker::Finding;
use godot::classes::control::SizeFlags;
use godot::classes::scroll_container::ScrollMode;
use godot::classes::text_edit::LineWrappingMode;
use godot::classes::texture_rect::StretchMode;
use godot::classes::{
    Button, DisplayServer, HBoxContainer, HFlowContainer, HSplitContainer, ScrollContainer,
    TextureRect, VBoxContainer,
};
use godot::prelude::*;

use super::View;
use super::widgets::{self, add, button, expanded, plain, prose};
use crate::actions::{Action, Shortcuts};
use crate::inbox::{Event, Inbox};
use crate::theme::Tone;

/// More would hold the editor up while it is laid out.
const SHOWN_LINES: usize = 2_000;
const SHOWN_BLOCKS: usize = 100;

const BUTTONS: [(Action, &str, &str, &str); 6] = [
    (
        Action::Accept,
        "Accept",
        "ImportCheck",
        "Apply this change as one undo step",
    ),
    (
        Action::Reject,
        "Reject",
        "Close",
        "Leave the script as it is",
    ),
    (Action::Cancel, "Cancel", "Stop", "Stop this request"),
    (Action::Copy, "Copy", "ActionCopy", "Copy the answer"),
    (Action::Retry, "", "Reload", "Ask again"),
    (Action::Jump, "", "Script", "Go to its place in the script"),
];

pub struct Detail {
    bar: Gd<HFlowContainer>,
    buttons: Vec<(Action, Gd<Button>)>,
    sent: Gd<Button>,
    scroll: Gd<ScrollContainer>,
    body: Option<(u64, Gd<VBoxContainer>)>,
    /// The request that the buttons act on.
    subject: Rc<Cell<u64>>,
}

impl Detail {
    pub fn new(
        parent: &mut Gd<HSplitContainer>,
        inbox: &Inbox,
        shortcuts: &Shortcuts,
        panel: Gd<Node>,
    ) -> Self {
        let mut column = add(parent, expanded(VBoxContainer::new_alloc()));
        let (mut bar, subject) = (
            add(&mut column, HFlowContainer::new_alloc()),
            Rc::new(Cell::new(0)),
        );
        let buttons = BUTTONS.map(|(action, text, icon, tooltip)| {
            let subject = Rc::clone(&subject);
            let mut button = add(
                &mut bar,
                button(
                    text,
                    icon,
                    tooltip,
                    &inbox.callable(move || Event::ActOn(action, subject.get())),
                ),
            );
            button.set_shortcut(shortcuts.get(action));
            button.set_shortcut_context(&panel);
            (action, button)
        });
        let mut sent = add(
            &mut bar,
            button(
                "",
                "GuiVisibilityVisible",
                "See exactly what was sent",
                &inbox.callable(|| Event::PanelChanged),
            ),
        );
        sent.set_toggle_mode(true);
        let mut scroll = add(&mut column, expanded(ScrollContainer::new_alloc()));
        scroll.set_horizontal_scroll_mode(ScrollMode::DISABLED);
        scroll.set_follow_focus(true);
        Self {
            bar,
            buttons: buttons.into(),
            sent,
            scroll,
            body: None,
            subject,
        }
    }

    /// Gives the keyboard to the first button, if there is one.
    pub fn focus(&mut self) -> bool {
        let first = self
            .buttons
            .iter_mut()
            .find(|(_, button)| button.is_visible_in_tree());
        first.map(|(_, button)| button.grab_focus()).is_some()
    }

    pub fn show_request(
        &mut self,
        View {
            entry,
            rows,
            allows,
        }: &View,
    ) {
        if self.subject.replace(entry.id) != entry.id {
            self.sent.set_pressed_no_signal(false);
        }
        self.bar.show();
        self.buttons
            .iter_mut()
            .for_each(|(action, button)| button.set_visible(allows(*action)));
        self.sent.set_visible(!entry.sent.is_empty());
        if self.sent.is_pressed() {
            let Some(mut body) = self.fresh_body((entry.id, &entry.sent)) else {
                return;
            };
            let mut view = add(&mut body, widgets::code(&entry.transcript(), false));
            return view.set_line_wrapping_mode(LineWrappingMode::BOUNDARY);
        }
        let Some(mut body) = self.fresh_body((
            entry.id,
            entry.status.name(),
            &entry.message,
            &entry.notes,
            rows,
        )) else {
            return;
        };
        let status = entry.status.name();
        let heading = Run::Strong(format!("{}{}. ", status[..1].to_uppercase(), &status[1..]));
        add(
            &mut body,
            prose(&[heading, Run::Plain(entry.message.clone())], None),
        );
        for note in &entry.notes {
            add(&mut body, plain(note, Some(Tone::Warning)));
        }
        if rows.is_empty() {
            add_answer(&mut body, entry)
        } else {
            add_diff(&mut body, rows)
        }
        if !entry.is_running() && !entry.attempts.is_empty() {
            add(
                &mut body,
                plain(
                    &format!("{} · {}", entry.path, entry.metrics()),
                    Some(Tone::Faint),
                ),
            );
        }
    }

    pub fn show_setup(&mut self, findings: &[Finding]) {
        self.bar.hide();
        let Some(mut body) = self.fresh_body(("setup", findings)) else {
            return;
        };
        if findings.is_empty() {
            add(&mut body, plain("Checking the set-up…", Some(Tone::Faint)));
        }
        for Finding {
            subject,
            text,
            is_fine,
        } in findings
        {
            let mut row = add(&mut body, HBoxContainer::new_alloc());
            let mut icon = add(&mut row, TextureRect::new_alloc());
            icon.set_texture(
                if *is_fine { Tone::Good } else { Tone::Bad }
                    .icon()
                    .as_ref(),
            );
            icon.set_stretch_mode(StretchMode::KEEP_CENTERED);
            add(
                &mut row,
                expanded(prose(
                    &[
                        Run::Strong(format!("{subject}: ")),
                        Run::Plain(text.clone()),
                    ],
                    None,
                )),
            );
        }
    }

    pub fn show_welcome(&mut self, shortcuts: &Shortcuts) {
        self.bar.hide();
        let Some(mut body) = self.fresh_body("welcome") else {
            return;
        };
        for (keys, meaning) in [
            ("#I prompt /#", "writes new code."),
            ("#F prompt /#", "rewrites the function below."),
            ("#R prompt /#", "revises the nearest result."),
            ("#A question /#", "answers here."),
            (
                &shortcuts.name(Action::Run),
                "fixes the selection or the function.",
            ),
        ] {
            add(
                &mut body,
                prose(
                    &[Run::Code(keys.into()), Run::Plain(format!("  {meaning}"))],
                    None,
                ),
            );
        }
    }

    /// An empty body, or none if the one on show was made from the same `content`.
    fn fresh_body(&mut self, content: impl Hash) -> Option<Gd<VBoxContainer>> {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        if self
            .body
            .as_ref()
            .is_some_and(|(shown, _)| *shown == hasher.finish())
        {
            return None;
        }
        self.body
            .take()
            .into_iter()
            .for_each(|(_, body)| body.free());
        self.scroll.set_v_scroll(0);
        Some(
            self.body
                .insert((
                    hasher.finish(),
                    add(&mut self.scroll, expanded(VBoxContainer::new_alloc())),
                ))
                .1
                .clone(),
        )
    }
}

fn add_answer(body: &mut Gd<VBoxContainer>, entry: &Entry) {
    if entry.intent.mode != Mode::Ask && !entry.answer.is_empty() {
        add(
            body,
            widgets::code(
                &entry
                    .answer
                    .lines()
                    .take(SHOWN_LINES)
                    .collect::<Vec<_>>()
                    .join("\n"),
                true,
            ),
        );
        return;
    }
    for block in markdown::read(&entry.answer).into_iter().take(SHOWN_BLOCKS) {
        match block {
            Block::Prose(runs) => drop(add(body, prose(&runs, None))),
            Block::Code(code) => {
                let mut row = add(body, HBoxContainer::new_alloc());
                add(&mut row, widgets::code(&code, true)).set_h_size_flags(SizeFlags::EXPAND_FILL);
                let copy = Callable::from_linked_fn("godex", &row, move |_| {
                    DisplayServer::singleton().clipboard_set(&code)
                });
                add(&mut row, button("", "ActionCopy", "Copy this code", &copy))
                    .set_v_size_flags(SizeFlags::SHRINK_BEGIN);
            }
        }
    }
}

fn add_diff(body: &mut Gd<VBoxContainer>, rows: &[Row]) {
    fn parts(row: &Row) -> (&str, &str, Option<Tone>) {
        match row {
            Row::Same(text) => (text, "", None),
            Row::Removed(text) => (text, "−", Some(Tone::Bad)),
            Row::Added(text) => (text, "+", Some(Tone::Good)),
            Row::Gap => ("", "⋯", None),
        }
    }
    let shown: Vec<_> = rows.iter().take(SHOWN_LINES).map(parts).collect();
    let mut view = add(
        body,
        widgets::code(
            &shown
                .iter()
                .map(|(text, ..)| *text)
                .collect::<Vec<_>>()
                .join("\n"),
            true,
        ),
    );
    let gutter = view.get_gutter_count();
    view.add_gutter();
    view.set_gutter_width(gutter, crate::theme::scaled(16.0) as i32);
    for (line, (_, sign, tone)) in (0..).zip(shown) {
        view.set_line_gutter_text(line, gutter, sign);
        view.set_line_gutter_item_color(line, gutter, tone.unwrap_or(Tone::Faint).color());
        tone.into_iter()
            .for_each(|tone| view.set_line_background_color(line, tone.color().with_alpha(0.16)));
    }
    if rows.len() > SHOWN_LINES {
        add(
            body,
            plain(
                &format!("{} more lines are not shown.", rows.len() - SHOWN_LINES),
                Some(Tone::Faint),
            ),
        );
    }
}
