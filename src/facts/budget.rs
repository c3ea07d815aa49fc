//! Spends a budget of bytes on the declarations that are worth most for their length.

use std::collections::HashSet;

/// Declarations under one heading.
pub struct Group<'a> {
    pub heading: String,
    /// Starts the line of items that are given by name only.
    pub label: &'static str,
    /// Shown even with no item.
    pub is_required: bool,
    pub items: Vec<Item<'a>>,
}

pub struct Item<'a> {
    pub name: &'a str,
    /// `()` after a function's name.
    pub suffix: &'static str,
    pub signature: Option<&'a str>,
    pub name_worth: f32,
    /// What the signature adds to the name.
    pub signature_worth: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Omitted,
    Name,
    Signature,
}

/// Below this worth for a byte, an item is noise even when there is room.
const LEAST_WORTH: f32 = 0.000_01;
/// A name that another class has already shown tells the model less.
const REPEAT_DISCOUNT: f32 = 0.2;

/// The text of each group, in order; empty for one that is left out.
pub fn fit(groups: &[Group], bytes: usize) -> Vec<String> {
    let mut offers = Vec::new();
    let mut seen = HashSet::new();
    for (group_number, group) in groups.iter().enumerate() {
        for (item_number, item) in group.items.iter().enumerate() {
            let discount = if seen.insert(item.name) { 1.0 } else { REPEAT_DISCOUNT };
            for (form, worth) in [(Form::Name, item.name_worth * discount), (Form::Signature, item.signature_worth)] {
                let worth = worth / item.bytes(form).max(1) as f32;
                if worth >= LEAST_WORTH && (form == Form::Name || item.signature.is_some()) {
                    offers.push((worth, group_number, item_number, form));
                }
            }
        }
    }
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut forms: Vec<_> = groups.iter().map(|group| vec![Form::Omitted; group.items.len()]).collect();
    let mut is_shown: Vec<_> = groups.iter().map(|group| group.is_required).collect();
    let mut room = bytes.saturating_sub(groups.iter().filter(|group| group.is_required).map(Group::overhead).sum());
    for (_, group, number, form) in offers {
        let (item, current) = (&groups[group].items[number], &mut forms[group][number]);
        let cost = item.bytes(form) + if is_shown[group] { 0 } else { groups[group].overhead() };
        if form > *current
            && let Some(left) = (room + item.bytes(*current)).checked_sub(cost)
        {
            (room, *current, is_shown[group]) = (left, form, true);
        }
    }
    let texts = groups.iter().zip(forms).zip(is_shown);
    texts.map(|((group, forms), is_shown)| if is_shown { group.write(&forms) } else { String::new() }).collect()
}

impl Group<'_> {
    fn overhead(&self) -> usize {
        self.heading.len() + self.label.len() + "\n…\n".len()
    }

    fn write(&self, forms: &[Form]) -> String {
        let with =
            |wanted| self.items.iter().zip(forms).filter(move |(_, form)| **form == wanted).map(|(item, _)| item);
        let mut text = format!("{}\n", self.heading);
        text.extend(with(Form::Signature).flat_map(|item| [item.signature.unwrap_or(item.name), "\n"]));
        let mut names: Vec<_> = with(Form::Name).map(|item| [item.name, item.suffix].concat()).collect();
        names.extend(with(Form::Omitted).next().map(|_| "…".to_owned()));
        if !names.is_empty() {
            text += &format!("{}{}\n", self.label, names.join(", "));
        }
        text
    }
}

impl Item<'_> {
    fn bytes(&self, form: Form) -> usize {
        match form {
            Form::Omitted => 0,
            Form::Name => self.name.len() + self.suffix.len() + ", ".len(),
            Form::Signature => self.signature.map_or(0, |signature| signature.len() + 1),
        }
    }
}
