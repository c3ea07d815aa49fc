//! Makes text from a model or a program safe to print.

const MAX_LINE_CHARACTERS: usize = 600;
/// Unicode's pictures of the ASCII control characters start here.
const CONTROL_PICTURES: u32 = 0x2400;

/// One bounded line, with pictures in place of control characters.
pub fn one_line(text: &str) -> String {
    let mut line = String::new();
    for (index, character) in text.trim().chars().enumerate() {
        if index == MAX_LINE_CHARACTERS {
            line.push('…');
            break;
        }
        line.push(visible(character));
    }
    line
}

fn visible(character: char) -> char {
    if character.is_whitespace() {
        return ' ';
    }
    match character {
        '\0'..='\u{1f}' => char::from_u32(CONTROL_PICTURES + u32::from(character))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        // Other control characters, and the marks that reorder text.
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    }
}
