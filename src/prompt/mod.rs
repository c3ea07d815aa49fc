//! What the model is told: the instructions, the facts chosen for a request, and the question.

mod briefing;
pub mod context;
mod facts;
pub mod message;
mod section;
pub mod upgrade;

pub use briefing::Briefing;
pub use facts::{Facts, MentionError, Query, gather};
pub use section::FactSection;
