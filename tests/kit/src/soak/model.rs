//! The soak's stand-in for a model. It finds each answer by the number in the request's prompt.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::rig::answer;
use crate::service::{Gate, Request, Response};

#[derive(Clone, Default)]
pub struct Model {
    replies: Arc<Mutex<BTreeMap<usize, Replies>>>,
}

/// What the model says to one request.
pub struct Replies {
    pub first: Value,
    /// The answer to every later call.
    pub repair: Value,
    /// No answer is sent before this is released.
    pub gate: Gate,
    pub delivery: Delivery,
    pub calls: usize,
}

/// How the first answer gets to Codex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Plain,
    /// The connection breaks once, and Codex tries again.
    AfterCut,
    /// After thousands of reasoning events.
    AfterFlood,
    /// After more text than Godex reads in one line, so the request fails.
    Oversized,
}

impl Model {
    pub fn expect(&self, number: usize, replies: Replies) {
        self.lock().insert(number, replies);
    }

    /// How often the model has been called for this request. A broken connection does not count.
    pub fn calls(&self, number: usize) -> usize {
        self.lock()[&number].calls
    }

    pub fn respond(&self, request: &Request) -> Response {
        let mut all_replies = self.lock();
        let Some(replies) = number_in(request).and_then(|number| all_replies.get_mut(&number))
        else {
            return Response::error(400, json!({ "message": "The soak did not ask this." }));
        };
        if replies.delivery == Delivery::AfterCut {
            replies.delivery = Delivery::Plain;
            return Response::new().cut();
        }

        replies.calls += 1;
        let mut response = Response::new().gate(&replies.gate);
        if replies.calls > 1 {
            return response.message(answer(request, &replies.repair));
        }
        if replies.delivery == Delivery::AfterFlood {
            for step in 0..3000 {
                response = response.reasoning(&format!("Flood {step}"));
            }
        } else if replies.delivery == Delivery::Oversized {
            response = response.reasoning(&"flood ".repeat(1_500_000));
        }
        response.message(answer(request, &replies.first))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<usize, Replies>> {
        self.replies.lock().expect("no holder of this lock panics")
    }
}

/// The number that ends the latest prompt. The message that asks for a repair does not repeat it.
fn number_in(request: &Request) -> Option<usize> {
    let history = request.history();
    let (_, prompt) = history.rsplit_once("Request: ")?;
    prompt.lines().next()?.rsplit(' ').next()?.parse().ok()
}
