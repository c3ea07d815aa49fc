//! How signal handlers reach the session and the host.
//!
//! Godot emits signals in the middle of our own edits. The session never calls the editor, so a
//! handler may send it an event at once. Whatever calls the editor is queued for the host's frame.

use std::cell::{Ref, RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use godex::session::{Action, Effect, Event, JobId, Session};
use godot::prelude::*;

/// Work for the host's next frame.
pub enum Queued {
    /// Another script may have come to the front, or a tab may have closed.
    TabsChanged,
    /// Asked for in the Script Editor, and so meant for the caret.
    Command(Action),
    PanelCommand(Action, JobId),
    SettingsChanged,
    ThemeChanged,
    Effect(Effect),
}

#[derive(Clone)]
pub struct Link {
    session: Rc<RefCell<Session>>,
    queue: Rc<RefCell<VecDeque<Queued>>>,
    pump: Gd<Pump>,
}

/// Runs once a frame, but only while there is something to do. Connections made through it end
/// with it.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node, rename = GodexPump)]
struct Pump {
    /// Returns whether it wants the next frame too.
    on_frame: Option<Box<dyn FnMut() -> bool>>,
    base: Base<Node>,
}

pub trait Listen {
    /// `connect`, for a callable that is linked to a node and ends with it. gdext's own `connect`
    /// would keep the callable for a hot reload, which Godex never does, and print a warning about
    /// that as the editor exits.
    fn listen(&self, signal: &str, callable: &Callable);
}

impl<T: Inherits<Object>> Listen for Gd<T> {
    fn listen(&self, signal: &str, callable: &Callable) {
        let mut object = self.clone().upcast::<Object>();
        object.call("connect", &[signal.to_variant(), callable.to_variant()]);
    }
}

impl Link {
    pub fn new(parent: &mut Gd<Node>) -> Self {
        let pump = Pump::new_alloc();
        parent.add_child(&pump);
        Self {
            session: Rc::default(),
            queue: Rc::default(),
            pump,
        }
    }

    /// Let go of it before anything that may edit a script.
    pub fn session(&self) -> Ref<'_, Session> {
        self.session.borrow()
    }

    pub fn session_mut(&self) -> RefMut<'_, Session> {
        self.session.borrow_mut()
    }

    /// For a signal handler: gives the session an event, and queues its effects.
    pub fn send(&self, event: Event) {
        let effects = self.session_mut().handle(event);
        for effect in effects {
            if matches!(effect, Effect::Refresh) {
                self.push_urgent(Queued::Effect(effect));
            } else {
                self.push(Queued::Effect(effect));
            }
        }
    }

    pub fn push(&self, work: Queued) {
        self.queue.borrow_mut().push_back(work);
        if self.pump.is_instance_valid() {
            self.pump.clone().upcast::<Node>().set_process(true);
        }
    }

    /// For what a user waits on. It is done in this frame, even if the frame's processing is over.
    pub fn push_urgent(&self, work: Queued) {
        self.push(work);
        self.pump.clone().upcast::<Node>().call_deferred("run", &[]);
    }

    pub fn pop(&self) -> Option<Queued> {
        self.queue.borrow_mut().pop_front()
    }

    /// A callable that queues `work`, for as long as Godex is on.
    pub fn queueing(&self, work: impl Fn() -> Queued + 'static) -> Callable {
        let link = self.clone();
        Callable::from_linked_fn("godex", &self.pump, move |_| link.push(work()))
    }

    /// A callable that sends `event`, for as long as Godex is on.
    pub fn sending(&self, event: fn() -> Event) -> Callable {
        let link = self.clone();
        Callable::from_linked_fn("godex", &self.pump, move |_| link.send(event()))
    }

    /// `frame` returns whether it wants the next frame too.
    pub fn on_frame(&self, frame: impl FnMut() -> bool + 'static) {
        self.pump.clone().bind_mut().on_frame = Some(Box::new(frame));
    }

    /// Drops the frame's closure and all that it owns, and ends every connection.
    pub fn close(&self) {
        let frame = self.pump.clone().bind_mut().on_frame.take();
        drop(frame);
        self.pump.clone().free();
    }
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
        let Some(mut frame) = self.on_frame.take() else {
            return;
        };
        self.base_mut().set_process(false);
        let is_busy = {
            let _unborrowed = self.base_mut();
            frame()
        };
        self.on_frame = Some(frame);
        if is_busy {
            self.base_mut().set_process(true);
        }
    }
}
