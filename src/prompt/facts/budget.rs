//! Spends a budget of bytes on the declarations that are worth most for their length.

use std::collections::HashMap;

use crate::project::{ProjectView, is_addon};
use crate::prompt::section::{FactBody, FactHeading, FactSection};

/// For all facts but the mentions.
pub const BASE_BYTES: usize = 8_192;
/// A long script has a long outline and uses more of the project, so each line past the project's
/// usual length adds to the budget, up to twice `BASE_BYTES`.
const BYTES_PER_EXTRA_LINE: usize = 20;
/// The usual length is the one that the scripts of this many functions in a hundred stay within.
const USUAL_PERCENT: usize = 55;
const MIN_USUAL_LINES: usize = 150;
const MAX_USUAL_LINES: usize = 800;

/// The least that a byte must be worth. Below it an item is noise even when there is room.
const MIN_PRICE: f32 = 0.000_003;
const MAX_PRICE: f32 = 10.0;
const PRICE_SEARCH_STEPS: usize = 14;
/// A name that a likelier group has too tells the model less.
const REPEAT_DISCOUNT: f32 = 0.2;

/// Declarations that may be shown under one heading.
pub struct FactGroup<'a> {
    heading: FactHeading,
    /// Starts the line of the items that are given by name only.
    names_label: &'static str,
    /// What the group takes besides its items.
    overhead_bytes: usize,
    /// Shown even with no item.
    pub is_required: bool,
    pub items: Vec<FactItem<'a>>,
}

pub struct FactItem<'a> {
    pub name: &'a str,
    /// `()` after a function's name.
    pub suffix: &'static str,
    pub signature: Option<&'a str>,
    pub name_worth: f32,
    /// What the signature adds to the name.
    pub signature_worth: f32,
}

/// The best way to show an item at some price for a byte.
struct ItemChoice<'a> {
    form: ItemForm<'a>,
    bytes: usize,
    /// What it is worth above the price of those bytes.
    gain: f32,
}

enum ItemForm<'a> {
    Omitted,
    Name,
    Signature(&'a str),
}

/// The budget of a request in a script that has `line_count` lines.
pub fn total_bytes(view: &ProjectView, line_count: usize) -> usize {
    if line_count <= MIN_USUAL_LINES {
        return BASE_BYTES;
    }
    let extra_lines = line_count.saturating_sub(usual_lines(view));
    BASE_BYTES + (extra_lines * BYTES_PER_EXTRA_LINE).min(BASE_BYTES)
}

/// The length that the scripts of most of the game's own functions stay within.
fn usual_lines(view: &ProjectView) -> usize {
    let mut scripts = Vec::new();
    for (path, script) in view.saved_scripts() {
        if !is_addon(path) {
            scripts.push(script);
        }
    }
    scripts.sort_unstable_by_key(|script| script.line_count);
    let all_functions: usize = scripts.iter().map(|script| script.function_count).sum();
    let mut functions = 0;
    for script in scripts {
        functions += script.function_count;
        if functions > all_functions * USUAL_PERCENT / 100 {
            return script.line_count.clamp(MIN_USUAL_LINES, MAX_USUAL_LINES);
        }
    }
    MIN_USUAL_LINES
}

/// A section for each group that is worth showing, in order, and together within `max_bytes`.
pub fn fit(mut groups: Vec<FactGroup>, max_bytes: usize) -> Vec<FactSection> {
    discount_repeats(&mut groups);
    let price = lowest_price(&groups, max_bytes);
    groups
        .into_iter()
        .filter(|group| group.bytes_at(price).is_some())
        .map(|group| group.into_section(price))
        .collect()
}

fn discount_repeats(groups: &mut [FactGroup]) {
    let mut highest_worths: HashMap<&str, f32> = HashMap::new();
    for item in groups.iter().flat_map(|group| &group.items) {
        let highest = highest_worths.entry(item.name).or_default();
        *highest = highest.max(item.name_worth);
    }
    for item in groups.iter_mut().flat_map(|group| &mut group.items) {
        if item.name_worth < highest_worths[item.name] {
            item.name_worth *= REPEAT_DISCOUNT;
        }
    }
}

/// The lowest price of a byte at which all that is worth its price fits in `max_bytes`.
fn lowest_price(groups: &[FactGroup], max_bytes: usize) -> f32 {
    let mut low = MIN_PRICE;
    let mut high = MAX_PRICE;
    for _ in 0..PRICE_SEARCH_STEPS {
        let price = (low * high).sqrt();
        let sizes = groups.iter().filter_map(|group| group.bytes_at(price));
        if sizes.sum::<usize>() <= max_bytes {
            high = price;
        } else {
            low = price;
        }
    }
    high
}

impl<'a> FactGroup<'a> {
    pub fn new(heading: FactHeading, names_label: &'static str, items: Vec<FactItem<'a>>) -> Self {
        Self {
            overhead_bytes: heading.to_string().len() + names_label.len() + "\n…\n".len(),
            heading,
            names_label,
            is_required: false,
            items,
        }
    }

    /// What the group takes at this price, or none if its items do not pay for its heading.
    fn bytes_at(&self, price: f32) -> Option<usize> {
        let mut bytes = self.overhead_bytes;
        let mut gain = 0.0;
        for item in &self.items {
            let choice = item.choice_at(price);
            bytes += choice.bytes;
            gain += choice.gain;
        }
        if self.is_required || gain > price * self.overhead_bytes as f32 {
            return Some(bytes);
        }
        None
    }

    /// A line for each signature, then one for the names. A `…` says that there are more.
    fn into_section(self, price: f32) -> FactSection {
        let mut lines = Vec::new();
        let mut names = Vec::new();
        let mut has_more = false;
        for item in &self.items {
            match item.choice_at(price).form {
                ItemForm::Signature(signature) => lines.push(signature.to_owned()),
                ItemForm::Name => names.push(item.printed_name()),
                ItemForm::Omitted => has_more = true,
            }
        }
        if !names.is_empty() {
            let more = if has_more { " …" } else { "" };
            lines.push(format!("{}{}{more}", self.names_label, names.join(" ")));
        } else if has_more {
            lines.push("…".to_owned());
        }
        FactSection {
            heading: self.heading,
            body: FactBody::List(lines),
        }
    }
}

impl<'a> FactItem<'a> {
    fn choice_at(&self, price: f32) -> ItemChoice<'a> {
        let mut best = ItemChoice {
            form: ItemForm::Omitted,
            bytes: 0,
            gain: 0.0,
        };
        let as_name = ItemChoice::new(ItemForm::Name, self.name_bytes(), self.name_worth, price);
        if as_name.gain > best.gain {
            best = as_name;
        }
        if let Some(signature) = self.signature {
            let form = ItemForm::Signature(signature);
            let worth = self.name_worth + self.signature_worth;
            let as_signature = ItemChoice::new(form, signature.len() + "\n".len(), worth, price);
            if as_signature.gain > best.gain {
                best = as_signature;
            }
        }
        best
    }

    fn printed_name(&self) -> String {
        if self.needs_quotes() {
            format!("\"{}\"", self.name)
        } else {
            [self.name, self.suffix].concat()
        }
    }

    /// The length of `printed_name` and the space after it.
    fn name_bytes(&self) -> usize {
        let extra = if self.needs_quotes() {
            "\"\""
        } else {
            self.suffix
        };
        self.name.len() + extra.len() + " ".len()
    }

    /// Names are set apart by spaces, and an input action may hold one.
    fn needs_quotes(&self) -> bool {
        self.name.contains(' ')
    }
}

impl<'a> ItemChoice<'a> {
    fn new(form: ItemForm<'a>, bytes: usize, worth: f32, price: f32) -> Self {
        Self {
            form,
            bytes,
            gain: worth - price * bytes as f32,
        }
    }
}
