//! Signals only queue what happened. The session acts on it later in the frame, when nothing is borrowed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use godex::text::document::Span;
use godot::prelude::*;

use crate::actions::Action;
use crate::tab::Tab;

pub enum Event {
    /// Another script may have come to the front.
    ScriptShown,
    TabClosed,
    /// The text changed in a tab that has something drawn on it.
    Edited,
    /// A key was typed on a marker that is still open.
    Typing(Weak<Tab>, usize),
    /// The last `#` of a closer was typed on this line.
    Closed(Weak<Tab>, Span),
    /// Asked for in the Script Editor, and so meant for the caret.
    Act(Action),
    /// Asked for in the panel, for one request.
    ActOn(Action, u64),
    PanelChanged,
    SettingsChanged,
    ThemeChanged,
}

pub trait Listen {
    /// `connect`, for a callable that is linked to a node and ends with it. gdext's own `connect` would keep the
    /// callable for a hot reload, which Godex never does, and print a warning about that as the editor exits.
    fn listen(&self, signal: &str, callable: &Callable);
}

impl<T: Inherits<Object>> Listen for Gd<T> {
    fn listen(&self, signal: &str, callable: &Callable) {
        self.clone()
            .upcast::<Object>()
            .call("connect", &[signal.to_variant(), callable.to_variant()]);
    }
}

#[derive(Clone)]
pub struct Inbox {
    events: Rc<RefCell<VecDeque<Event>>>,
    pump: Gd<Pump>,
}

/// Runs once a frame, but only while there is something to do. Connections made through it end with it.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node, rename = GodexPump)]
pub struct Pump {
    tick: Option<Box<dyn FnMut() -> bool>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for Pump {
    fn process(&mut self, _delta: f64) {
        self.run();
    }
}

#[godot_api]
impl Pump {
    #[func]
    fn run(&mut self) {
        let Some(mut tick) = self.tick.take() else {
            return;
        };
        self.base_mut().set_process(false);
        let is_busy = {
            let _unborrowed = self.base_mut();
            tick()
        };
        self.tick = Some(tick);
        if is_busy {
            self.base_mut().set_process(true);
        }
    }
}

impl Inbox {
    pub fn new(parent: &mut Gd<Node>) -> Self {
        let pump = Pump::new_alloc();
        parent.add_child(&pump);
        Self {
            events: Rc::default(),
            pump,
        }
    }

    /// `tick` returns whether it wants the next frame too.
    pub fn on_frame(&self, tick: impl FnMut() -> bool + 'static) {
        self.pump.clone().bind_mut().tick = Some(Box::new(tick));
    }

    pub fn push(&self, event: Event) {
        self.events.borrow_mut().push_back(event);
        if self.pump.is_instance_valid() {
            self.pump.clone().upcast::<Node>().set_process(true);
        }
    }

    /// For what a user waits on: it is handled in this frame even if the frame's processing is already over.
    pub fn push_urgent(&self, event: Event) {
        self.push(event);
        self.pump.clone().upcast::<Node>().call_deferred("run", &[]);
    }

    pub fn pop(&self) -> Option<Event> {
        self.events.borrow_mut().pop_front()
    }

    pub fn callable(&self, event: impl Fn() -> Event + 'static) -> Callable {
        let inbox = self.clone();
        Callable::from_linked_fn("godex", &self.pump, move |_| inbox.push(event()))
    }

    pub fn close(&self) {
        let tick = self.pump.clone().bind_mut().tick.take();
        drop(tick);
        self.pump.clone().free();
    }
}
