//! Reads the text format that `.tscn`, `.tres` and `project.godot` share. Values stay text until asked for.

/// `[tag attribute=value ...]` and the `key = value` lines under it.
pub struct Section<'a> {
    pub tag: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    pub properties: Vec<(&'a str, &'a str)>,
}

pub fn sections(text: &str) -> impl Iterator<Item = Section<'_>> {
    let is_content = |entry: &&str| !entry.is_empty();
    let mut entries = split(text, b'\n')
        .map(str::trim)
        .filter(is_content)
        .peekable();
    std::iter::from_fn(move || {
        let header = entries.find_map(|entry| entry.strip_prefix('[')?.strip_suffix(']'))?;
        let (tag, attributes) = header.split_once(' ').unwrap_or((header, ""));
        // Some versions of Godot write `groups= [...]`.
        let mut words = split(attributes, b' ').filter(is_content);
        let attributes = std::iter::from_fn(|| {
            let (key, value) = words.find_map(|word| word.split_once('='))?;
            Some((
                key,
                if value.is_empty() {
                    words.next()?
                } else {
                    value
                },
            ))
        });
        let lines = std::iter::from_fn(|| entries.next_if(|entry| !entry.starts_with('[')));
        let properties = lines.filter_map(|line| pair(line, b'=')).collect();
        Some(Section {
            tag,
            attributes: attributes.collect(),
            properties,
        })
    })
}

impl<'a> Section<'a> {
    pub fn raw_attribute(&self, key: &str) -> Option<&'a str> {
        self.attributes
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| *value)
    }

    pub fn attribute(&self, key: &str) -> Option<String> {
        self.raw_attribute(key).map(unquote)
    }

    pub fn property(&self, key: &str) -> Option<&'a str> {
        self.properties
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| *value)
    }
}

/// The items of `[a, b]`, `{a: b}` or `Call(a, b)`.
pub fn items(value: &str) -> impl Iterator<Item = &str> {
    let inner = value
        .split_once(['[', '{', '('])
        .and_then(|(_, rest)| rest.strip_suffix([']', '}', ')']));
    split(inner.unwrap_or(""), b',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// The keys and values of a dictionary.
pub fn entries(value: &str) -> impl Iterator<Item = (String, &str)> {
    items(value)
        .filter_map(|item| pair(item, b':'))
        .map(|(key, value)| (unquote(key), value))
}

/// The text of `"a"` or `&"a"`. Any other value is returned as it is.
pub fn unquote(value: &str) -> String {
    let Some(quoted) = value.trim_start_matches('&').strip_prefix('"') else {
        return value.to_owned();
    };
    let mut characters = quoted.strip_suffix('"').unwrap_or(quoted).chars();
    let unescaped = std::iter::from_fn(|| match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        other => Some(other),
    });
    unescaped.collect()
}

fn pair(text: &str, separator: u8) -> Option<(&str, &str)> {
    let key = split(text, separator).next()?;
    Some((key.trim(), text.get(key.len() + 1..)?.trim()))
}

/// Splits at each `separator` outside strings and brackets, and drops lines that start with `;`.
fn split(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        while text.starts_with(';') {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        }
        let (mut in_string, mut escaped, mut brackets) = (false, false, 0_usize);
        let end = text.bytes().position(|byte| {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = in_string,
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b'(' | b'[' | b'{' => brackets += 1,
                b')' | b']' | b'}' => brackets = brackets.saturating_sub(1),
                _ => return byte == separator && brackets == 0,
            }
            false
        });
        let (item, rest) = end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]));
        (!std::mem::replace(&mut text, rest).is_empty()).then_some(item)
    })
}
