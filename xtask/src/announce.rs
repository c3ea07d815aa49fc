//! Tells the user how far a chore has come.

/// Says what is about to happen.
pub fn announce(what: &str) {
    eprintln!("==> {what}");
}
