//! Writes a list on one line of limited length.

/// Joins `items` with commas, and ends with `…` if some did not fit in `max_bytes`.
pub fn join_within(items: impl IntoIterator<Item = impl AsRef<str>>, max_bytes: usize) -> String {
    let mut text = String::new();
    for item in items {
        let item = item.as_ref();
        if !text.is_empty() {
            text.push_str(", ");
        }
        if text.len() + item.len() > max_bytes {
            text.push('…');
            break;
        }
        text.push_str(item);
    }
    text
}
