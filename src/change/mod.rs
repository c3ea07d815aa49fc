//! From the model's message to a [`ChangeSet`], in two steps.
//!
//! A [`Proposal`] is an answer made clean against the script that the model was shown. It is made
//! once. A [`Plan`] fits that proposal into one snapshot of the buffer, with whatever the user has
//! typed since. It is made again whenever the buffer changes.

mod alignment;
mod annotations;
pub mod answer;
mod change_set;
mod class;
mod clean;
mod comments;
mod concern;
mod declarations;
mod depth;
mod draft;
mod edits;
mod error;
mod fit;
mod merge;
mod parts;
mod placement;
mod plan;
mod proposal;
mod removal;
mod repeats;
pub mod schema;
mod scope;
mod slot;
mod spacing;
mod traces;
mod wish;

pub use change_set::{ChangeSet, EditorStep, ScriptChange};
pub use concern::{Concern, Weight};
pub use error::EditError;
pub use merge::Overlap;
pub use plan::Plan;
pub use proposal::Proposal;
