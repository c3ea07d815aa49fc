//! Shortens Codex's words so that they fit on a marker line.

const MAX_QUOTE_CHARACTERS: usize = 300;

/// `text` on one line of bounded length, with single spaces between its words.
pub fn short_line(text: &str) -> String {
    let mut line = String::new();
    let mut length = 0;
    for word in text.split_whitespace() {
        let space = if line.is_empty() { "" } else { " " };
        for character in space.chars().chain(word.chars()) {
            if length == MAX_QUOTE_CHARACTERS {
                line.push('…');
                return line;
            }
            line.push(character);
            length += 1;
        }
    }
    line
}

/// A [`short_line`] that another sentence can follow.
pub fn sentence(text: &str) -> String {
    let mut line = short_line(text);
    if !line.ends_with(['.', '!', '?', '…']) {
        line.push('.');
    }
    line
}
