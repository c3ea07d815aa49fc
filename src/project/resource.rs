//! Reads the text format that `.tscn`, `.tres` and `project.godot` share. Values stay text until
//! they are asked for.

use std::iter::Peekable;

/// `[tag attribute=value ...]` and the `key = value` lines under it.
pub struct ResourceSection<'a> {
    pub tag: &'a str,
    attributes: Vec<KeyValue<'a>>,
    pub properties: Vec<KeyValue<'a>>,
}

/// An attribute, a property or an entry of a dictionary. Both parts are as written.
#[derive(Clone, Copy)]
pub struct KeyValue<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

pub fn sections(text: &str) -> impl Iterator<Item = ResourceSection<'_>> {
    SectionReader {
        lines: split(text, b'\n').peekable(),
    }
}

struct SectionReader<'a> {
    /// A value may hold line ends, so one of these may span several lines of the file.
    lines: Peekable<Splitter<'a>>,
}

impl<'a> Iterator for SectionReader<'a> {
    type Item = ResourceSection<'a>;

    fn next(&mut self) -> Option<ResourceSection<'a>> {
        let header = self
            .lines
            .find_map(|line| line.strip_prefix('[')?.strip_suffix(']'))?;
        let (tag, attributes) = header.split_once(' ').unwrap_or((header, ""));
        let mut properties = Vec::new();
        while let Some(line) = self.lines.next_if(|line| !line.starts_with('[')) {
            if let Some(property) = key_value(line, b'=') {
                properties.push(property);
            }
        }
        Some(ResourceSection {
            tag,
            attributes: read_attributes(attributes),
            properties,
        })
    }
}

fn read_attributes(text: &str) -> Vec<KeyValue<'_>> {
    let mut attributes = Vec::new();
    let mut words = split(text, b' ');
    while let Some(word) = words.next() {
        let Some((key, value)) = word.split_once('=') else {
            continue;
        };
        if !value.is_empty() {
            attributes.push(KeyValue { key, value });
        } else if let Some(value) = words.next() {
            // Some versions of Godot write `groups= [...]`.
            attributes.push(KeyValue { key, value });
        }
    }
    attributes
}

impl<'a> ResourceSection<'a> {
    /// An attribute without its quotes.
    pub fn attribute(&self, key: &str) -> Option<String> {
        self.raw_attribute(key).map(unquote)
    }

    /// An attribute as written.
    pub fn raw_attribute(&self, key: &str) -> Option<&'a str> {
        value_of(&self.attributes, key)
    }

    /// A property as written.
    pub fn property(&self, key: &str) -> Option<&'a str> {
        value_of(&self.properties, key)
    }
}

fn value_of<'a>(pairs: &[KeyValue<'a>], key: &str) -> Option<&'a str> {
    let pair = pairs.iter().find(|pair| pair.key == key)?;
    Some(pair.value)
}

/// The items of `[a, b]`, `{a: b}` or `Call(a, b)`.
pub fn items(value: &str) -> impl Iterator<Item = &str> {
    let inside = value
        .split_once(['[', '{', '('])
        .and_then(|(_, rest)| rest.strip_suffix([']', '}', ')']));
    split(inside.unwrap_or(""), b',')
}

/// The entries of a dictionary.
pub fn entries(value: &str) -> impl Iterator<Item = KeyValue<'_>> {
    items(value).filter_map(|item| key_value(item, b':'))
}

/// The text of `"a"` or `&"a"`. Any other value is returned as it is.
pub fn unquote(value: &str) -> String {
    let Some(quoted) = value.trim_start_matches('&').strip_prefix('"') else {
        return value.to_owned();
    };
    let quoted = quoted.strip_suffix('"').unwrap_or(quoted);
    let mut text = String::with_capacity(quoted.len());
    let mut characters = quoted.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(other) => text.push(other),
            None => {}
        }
    }
    text
}

fn key_value(text: &str, separator: u8) -> Option<KeyValue<'_>> {
    let position = find_separator(text, separator)?;
    Some(KeyValue {
        key: text[..position].trim(),
        value: text[position + 1..].trim(),
    })
}

/// Splits at each `separator` outside strings and brackets. The parts are trimmed, and empty ones
/// and `;` comments are left out.
fn split(text: &str, separator: u8) -> Splitter<'_> {
    Splitter {
        rest: text,
        separator,
    }
}

struct Splitter<'a> {
    rest: &'a str,
    separator: u8,
}

impl<'a> Iterator for Splitter<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        while !self.rest.is_empty() {
            let text = self.rest.trim_start();
            if text.starts_with(';') {
                self.rest = text.split_once('\n').map_or("", |(_, below)| below);
                continue;
            }
            let end = find_separator(text, self.separator).unwrap_or(text.len());
            self.rest = text.get(end + 1..).unwrap_or("");
            if end > 0 {
                return Some(text[..end].trim_end());
            }
        }
        None
    }
}

/// The offset of the first `separator` outside strings and brackets.
fn find_separator(text: &str, separator: u8) -> Option<usize> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    let mut brackets = 0_usize;
    for (position, byte) in text.bytes().enumerate() {
        if is_escaped {
            is_escaped = false;
        } else if byte == b'"' {
            is_in_string = !is_in_string;
        } else if is_in_string {
            is_escaped = byte == b'\\';
        } else if matches!(byte, b'(' | b'[' | b'{') {
            brackets += 1;
        } else if matches!(byte, b')' | b']' | b'}') {
            brackets = brackets.saturating_sub(1);
        } else if byte == separator && brackets == 0 {
            return Some(position);
        }
    }
    None
}
