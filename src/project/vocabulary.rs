//! The names in a script, as small hashes, to compare thousands of scripts in a millisecond.

use std::ops::{Index, IndexMut};

use super::code::{NameUse, names_in_text, visit_names};
use crate::gdscript::{Member, Outline, Script};

const SLOT_COUNT: u32 = 1 << 18;
/// The lowest bits of a slot hold its role.
const ROLE_BITS: u32 = 2;
const ROLE_MASK: u32 = (1 << ROLE_BITS) - 1;
const FNV_OFFSET: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 0x0100_0193;

const MIN_STEM_BYTES: usize = 3;
const MAX_STEM_BYTES: usize = 5;
const FILLER_WORDS: [&[u8]; 4] = [b"get", b"set", b"the", b"and"];

/// What a script declares and uses, and the stems of its path and of its members' names.
pub struct Vocabulary {
    /// Sorted. The script's bare uses of its own members are left out.
    slots: Box<[Slot]>,
}

/// The hash of a name in one role, cut down to index a `SlotTable`.
///
/// Two names may collide, so a slot can show that a name is absent but not that it is present.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

/// How a name appears. Each way has a slot of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameRole {
    Bare,
    AfterDot,
    Declared,
    /// One word of a name.
    Stem,
}

/// A value for every slot.
pub struct SlotTable<T>(Vec<T>);

impl Vocabulary {
    pub(super) fn new(path: &str, script: &Script, outline: &Outline) -> Self {
        let mut declared: Vec<Slot> = names_in_text(path).flat_map(stems).collect();
        if let Some(class_name) = &outline.class_name {
            declared.push(Slot::new(class_name, NameRole::Declared));
        }
        add_declarations(&outline.members, &mut declared);
        declared.sort_unstable();

        let mut slots = declared.clone();
        visit_names(&script.lines, |used| {
            let slot = Slot::of_use(used);
            let declaration = slot.with_role(NameRole::Declared);
            if used.is_after_dot || declared.binary_search(&declaration).is_err() {
                slots.push(slot);
            }
        });
        slots.sort_unstable();
        slots.dedup();
        Self {
            slots: slots.into(),
        }
    }

    /// False if the script surely declares nothing of this name.
    pub(super) fn may_declare(&self, name: &str) -> bool {
        let slot = Slot::new(name, NameRole::Declared);
        self.slots.binary_search(&slot).is_ok()
    }

    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.slots.iter().copied()
    }
}

fn add_declarations(members: &[Member], slots: &mut Vec<Slot>) {
    for member in members {
        slots.push(Slot::new(&member.name, NameRole::Declared));
        slots.extend(stems(&member.name));
        add_declarations(&member.members, slots);
    }
}

impl Slot {
    pub fn new(name: &str, role: NameRole) -> Self {
        Self::from_bytes(name.bytes(), role)
    }

    pub fn of_use(used: NameUse) -> Self {
        if used.is_after_dot {
            Self::new(used.name, NameRole::AfterDot)
        } else {
            Self::new(used.name, NameRole::Bare)
        }
    }

    pub fn role(self) -> NameRole {
        match self.0 & ROLE_MASK {
            0 => NameRole::Bare,
            1 => NameRole::AfterDot,
            2 => NameRole::Declared,
            _ => NameRole::Stem,
        }
    }

    /// The slot of the same name in another role.
    pub fn with_role(self, role: NameRole) -> Self {
        Self((self.0 & !ROLE_MASK) | role as u32)
    }

    /// Hashes with FNV-1a, and folds the high bits into the low ones that are kept.
    fn from_bytes(bytes: impl Iterator<Item = u8>, role: NameRole) -> Self {
        let mut hash = FNV_OFFSET;
        for byte in bytes {
            hash = (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME);
        }
        let folded = hash ^ (hash >> 16);
        Self((folded << ROLE_BITS) % SLOT_COUNT).with_role(role)
    }
}

/// The words of a snake_case or PascalCase name, cut short so that "select" meets "selection".
pub fn stems(name: &str) -> impl Iterator<Item = Slot> {
    name.as_bytes()
        .chunk_by(|first, second| are_in_one_word(*first, *second))
        .filter(|word| word.len() >= MIN_STEM_BYTES && !FILLER_WORDS.contains(word))
        .map(stem)
}

fn are_in_one_word(first: u8, second: u8) -> bool {
    let starts_capital = first.is_ascii_lowercase() && second.is_ascii_uppercase();
    first != b'_' && second != b'_' && !starts_capital
}

fn stem(word: &[u8]) -> Slot {
    let singular = word.strip_suffix(b"s").unwrap_or(word);
    let start = singular.iter().take(MAX_STEM_BYTES);
    Slot::from_bytes(start.map(u8::to_ascii_lowercase), NameRole::Stem)
}

impl<T: Clone + Default> Default for SlotTable<T> {
    fn default() -> Self {
        Self(vec![T::default(); SLOT_COUNT as usize])
    }
}

impl<T> Index<Slot> for SlotTable<T> {
    type Output = T;

    fn index(&self, slot: Slot) -> &T {
        &self.0[slot.0 as usize]
    }
}

impl<T> IndexMut<Slot> for SlotTable<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.0[slot.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_stem() {
        assert!(stems("get_selected_units").eq(stems("SelectionUnit")));
    }

    #[test]
    fn a_slot_keeps_its_role() {
        let bare = Slot::new("health", NameRole::Bare);
        for role in [
            NameRole::Bare,
            NameRole::AfterDot,
            NameRole::Declared,
            NameRole::Stem,
        ] {
            assert_eq!(bare.with_role(role), Slot::new("health", role));
            assert_eq!(bare.with_role(role).role(), role);
        }
    }
}
