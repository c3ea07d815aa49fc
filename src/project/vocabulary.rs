//! The names in a script, as small hashes, to compare thousands of scripts in a millisecond.

use crate::gdscript::{Line, Member, Outline, Piece};

/// A name's hash, cut down to index a table. Two names that collide only rank a little wrongly.
pub type Slot = u32;
pub const SLOTS: usize = 1 << 18;

/// How a name appears. Each way has a slot of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Bare,
    AfterDot,
    Declared,
    /// One word of a name.
    Stem,
}

#[derive(Default)]
pub struct Vocabulary {
    /// Sorted. A script's bare uses of its own members are left out.
    slots: Box<[Slot]>,
}

impl Vocabulary {
    pub fn new(path: &str, lines: &[Line], outline: &Outline) -> Self {
        fn declare(members: &[Member], slots: &mut Vec<Slot>) {
            for member in members {
                slots.push(slot(&member.name, Role::Declared));
                slots.extend(stems(&member.name));
                declare(&member.members, slots);
            }
        }
        let mut slots: Vec<_> = names(path).flat_map(|(name, _)| stems(name)).collect();
        slots.extend(
            outline
                .class_name
                .iter()
                .map(|name| slot(name, Role::Declared)),
        );
        declare(&outline.members, &mut slots);
        slots.sort_unstable();
        let declared = slots.len();
        visit_names(lines, |name, role| {
            if role == Role::AfterDot
                || slots[..declared]
                    .binary_search(&slot(name, Role::Declared))
                    .is_err()
            {
                slots.push(slot(name, role));
            }
        });
        slots.sort_unstable();
        slots.dedup();
        Self {
            slots: slots.into(),
        }
    }

    pub fn may_declare(&self, name: &str) -> bool {
        self.slots
            .binary_search(&slot(name, Role::Declared))
            .is_ok()
    }

    pub fn slots(&self) -> impl ExactSizeIterator<Item = usize> {
        self.slots.iter().map(|slot| *slot as usize)
    }
}

impl Role {
    pub fn of(slot: usize) -> Self {
        [Self::Bare, Self::AfterDot, Self::Declared, Self::Stem][slot & 3]
    }

    /// The slot of the same name in this role.
    pub fn in_place_of(self, slot: usize) -> usize {
        slot & !3 | self as usize
    }
}

pub fn slot(name: &str, role: Role) -> Slot {
    hash(name.bytes(), role)
}

fn hash(bytes: impl Iterator<Item = u8>, role: Role) -> Slot {
    let fnv = bytes.fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    ((fnv ^ fnv >> 16) << 2 | role as Slot) % SLOTS as Slot
}

/// Each identifier in `text`.
pub fn names(text: &str) -> impl Iterator<Item = (&str, Role)> {
    let mut at = 0;
    let parts = text.split(|character: char| {
        character.is_ascii() && !character.is_ascii_alphanumeric() && character != '_'
    });
    parts.filter_map(move |name| {
        let role = if text[..at].ends_with('.') {
            Role::AfterDot
        } else {
            Role::Bare
        };
        at = text.len().min(at + name.len() + 1);
        name.starts_with(|first: char| !first.is_ascii_digit())
            .then_some((name, role))
    })
}

/// The quoted paths of scripts and scenes in `text`.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let is_path = |text: &&str| {
        text.ends_with(".gd") || text.ends_with(".tscn") || text.starts_with("uid://")
    };
    text.split(['"', '\'']).skip(1).step_by(2).filter(is_path)
}

/// Visits the identifiers in code, and in strings without spaces, which name nodes, actions and methods.
pub fn visit_names<'a>(lines: &[Line<'a>], mut visit: impl FnMut(&'a str, Role)) {
    for line in lines {
        line.pieces(|piece| match piece {
            Piece::Code(code) => names(code).for_each(|(name, role)| visit(name, role)),
            Piece::String(text) if !text.contains([' ', '.']) => {
                names(text).for_each(|(name, _)| visit(name, Role::Bare))
            }
            Piece::String(_) | Piece::Comment(_) => {}
        });
    }
}

/// The words of a snake_case or PascalCase name, cut short so that "select" meets "selection".
pub fn stems(name: &str) -> impl Iterator<Item = Slot> {
    let words = name.as_bytes().chunk_by(|a, b| {
        *a != b'_' && *b != b'_' && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    let is_telling = |word: &&[u8]| {
        word.len() > 2
            && ![b"get", b"set", b"the", b"and"]
                .iter()
                .any(|filler| filler == word)
    };
    words.filter(is_telling).map(|word| {
        hash(
            word.strip_suffix(b"s")
                .unwrap_or(word)
                .iter()
                .take(5)
                .map(u8::to_ascii_lowercase),
            Role::Stem,
        )
    })
}
