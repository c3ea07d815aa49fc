//! Spends a budget of bytes on the declarations that are worth most for their length.

use std::collections::HashMap;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Omitted,
    Name,
    Signature,
}

/// The least that a byte must be worth. Below it an item is noise even when there is room.
const LEAST_PRICE: f32 = 0.000_003;
const HIGHEST_PRICE: f32 = 10.0;
/// A name that a likelier group has too tells the model less.
const REPEAT_DISCOUNT: f32 = 0.2;

/// The text of each group, in order; empty for one that is left out.
///
/// Searches for the lowest price of a byte at which all that is worth its price fits the budget.
pub fn fit(mut groups: Vec<Group>, bytes: usize) -> Vec<String> {
    let mut best = HashMap::<&str, f32>::new();
    for item in groups.iter().flat_map(|group| &group.items) {
        let best = best.entry(item.name).or_default();
        *best = best.max(item.name_worth);
    }
    for item in groups.iter_mut().flat_map(|group| &mut group.items) {
        item.name_worth *= if item.name_worth < best[item.name] {
            REPEAT_DISCOUNT
        } else {
            1.0
        };
    }
    let (mut low, mut high) = (LEAST_PRICE, HIGHEST_PRICE);
    for _ in 0..14 {
        let price = (low * high).sqrt();
        let total: usize = groups
            .iter()
            .filter_map(|group| group.bytes_at(price))
            .sum();
        (low, high) = if total <= bytes {
            (low, price)
        } else {
            (price, high)
        };
    }
    groups
        .iter()
        .map(|group| {
            group
                .bytes_at(high)
                .map(|_| group.write(high))
                .unwrap_or_default()
        })
        .collect()
}

impl Group<'_> {
    /// None if the items do not pay for the heading.
    fn bytes_at(&self, price: f32) -> Option<usize> {
        let heading = self.heading.len() + self.label.len() + "\n…\n".len();
        let add = |(bytes, gain), (form, item_gain), item: &Item| {
            (bytes + item.bytes(form), gain + item_gain)
        };
        let (bytes, gain) = self.items.iter().fold((heading, 0.0), |sums, item| {
            add(sums, item.form_at(price), item)
        });
        (self.is_required || gain > price * heading as f32).then_some(bytes)
    }

    fn write(&self, price: f32) -> String {
        let with = |form| {
            self.items
                .iter()
                .filter(move |item| item.form_at(price).0 == form)
        };
        let mut text = format!("{}\n", self.heading);
        text.extend(
            with(Form::Signature).flat_map(|item| [item.signature.unwrap_or(item.name), "\n"]),
        );
        let mut names: Vec<_> = with(Form::Name).map(|item| item.brief()).collect();
        names.extend(with(Form::Omitted).next().map(|_| "…".to_owned()));
        if !names.is_empty() {
            let label = if with(Form::Name).next().is_some() {
                self.label
            } else {
                ""
            };
            text += &format!("{label}{}\n", names.join(" "));
        }
        text
    }
}

impl Item<'_> {
    /// The best form, and what it is worth above its price.
    fn form_at(&self, price: f32) -> (Form, f32) {
        let named = self.name_worth - price * self.bytes(Form::Name) as f32;
        let signed =
            self.name_worth + self.signature_worth - price * self.bytes(Form::Signature) as f32;
        match self.signature {
            Some(_) if signed > named.max(0.0) => (Form::Signature, signed),
            _ if named > 0.0 => (Form::Name, named),
            _ => (Form::Omitted, 0.0),
        }
    }

    /// Names are set apart by spaces, and an input action may hold one.
    fn brief(&self) -> String {
        if self.name.contains(' ') {
            format!("\"{}\"", self.name)
        } else {
            [self.name, self.suffix].concat()
        }
    }

    fn bytes(&self, form: Form) -> usize {
        match form {
            Form::Omitted => 0,
            Form::Name => {
                self.name.len()
                    + self.suffix.len()
                    + " ".len()
                    + if self.name.contains(' ') { 2 } else { 0 }
            }
            Form::Signature => self.signature.map_or(0, |signature| signature.len() + 1),
        }
    }
}
