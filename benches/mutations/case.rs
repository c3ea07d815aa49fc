//! One request, its answer and the script that should come of them.

use fastrand::Rng;

use crate::fixture::Reply;
use crate::function::Function;

/// A way to make a case of a function. It gives none if the function lacks what it needs.
pub struct Kind {
    pub name: &'static str,
    pub make: fn(&Function, &mut Rng) -> Option<Case>,
}

pub struct Case {
    /// With the marker.
    pub script: String,
    pub reply: Reply,
    /// A line that the user adds to `script` while the request runs, and its number.
    pub typed: Option<(usize, String)>,
    pub expected: String,
    /// True if the model is at fault, so that a repair or a hold is in order.
    pub is_mistake: bool,
}

impl Case {
    pub fn right(script: String, reply: Reply, expected: String) -> Self {
        Self {
            script,
            reply,
            typed: None,
            expected,
            is_mistake: false,
        }
    }

    pub fn mistake(script: String, reply: Reply, expected: String) -> Self {
        Self {
            is_mistake: true,
            ..Self::right(script, reply, expected)
        }
    }
}
