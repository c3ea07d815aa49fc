//! Which statement holds which, and what kind of statement may stand where.

use std::ops::Range;

use super::line::without_annotations;
use super::signature::outside_brackets;
use super::{Script, TokenKind};

/// What a statement is, as far as that decides where it may stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Only in a class: a named function, a signal, an exported variable and so on.
    Member,
    /// In a class or a function: `var`, `const` and `pass`.
    Either,
    /// `elif` or `else`.
    Branch,
    /// An arm of a `match`.
    Pattern,
    /// A variable's `get` or `set`.
    Accessor,
    /// Only in a function.
    Instruction,
}

/// A depth at which a new statement could stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Level {
    pub depth: usize,
    /// The statement whose body it would be in.
    pub parent: Option<usize>,
    /// The statement that it would follow in that body.
    pub sibling: Option<usize>,
}

impl Script<'_> {
    pub fn role(&self, first: usize) -> Role {
        let tokens = self.tokens(self.logical_line(first));
        let mut annotations = tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Annotation);
        if annotations.any(|annotation| !annotation.text.starts_with("@warning_ignore")) {
            return Role::Member;
        }
        let tokens = without_annotations(&tokens);
        let Some(keyword) = tokens.first() else {
            return Role::Either;
        };
        // A colon after `func` opens a lambda's body.
        let has_colon = outside_brackets(tokens)
            .take_while(|(_, token)| !token.is("func"))
            .any(|(_, token)| token.is(":"));
        let is_binding = matches!(tokens, [_, _, third] if third.is(":"))
            || tokens.get(2).is_some_and(|third| third.is("when"));
        match keyword.text {
            "func" if self.lines[first].starts_function() => Role::Member,
            "static" | "signal" | "enum" | "class" | "class_name" | "extends" => Role::Member,
            "var" if is_binding => Role::Pattern,
            "var" | "const" | "pass" => Role::Either,
            "elif" | "else" => Role::Branch,
            "get" | "set" if has_colon => Role::Accessor,
            _ if has_colon && keyword.kind != TokenKind::Keyword => Role::Pattern,
            _ => Role::Instruction,
        }
    }

    /// The statement whose body holds the statement at `line`.
    pub fn parent(&self, line: usize) -> Option<usize> {
        let depth = self.lines[line].depth();
        if depth == 0 {
            return None;
        }
        self.lines[..line]
            .iter()
            .rposition(|above| above.depth() < depth && above.starts_statement())
    }

    /// [`Self::parent`] of every statement, in one pass. Other lines have none.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let mut parents = vec![None; self.lines.len()];
        let mut open: Vec<usize> = Vec::new();
        for line in self.lines.iter().filter(|line| line.starts_statement()) {
            while open
                .last()
                .is_some_and(|last| self.lines[*last].depth() >= line.depth())
            {
                open.pop();
            }
            parents[line.number] = open.last().copied();
            open.push(line.number);
        }
        parents
    }

    /// The statement that starts at `first`, with every `elif` and `else` that follows it.
    pub fn statement_with_branches(&self, first: usize) -> Range<usize> {
        let depth = self.lines[first].depth();
        let mut end = self.statement(first).end;
        while let Some(next) = self.next_statement(end)
            && self.lines[next].starts_branch()
            && self.lines[next].depth() == depth
        {
            end = self.statement(next).end;
        }
        first..end
    }

    /// True if the statement at `first` opens a block, and no statement is in it.
    pub fn opens_empty_block(&self, first: usize) -> bool {
        let depth = self.lines[first].depth();
        let next = self.next_statement(first + 1);
        self.opens_block(first) && next.is_none_or(|next| self.lines[next].depth() <= depth)
    }

    /// The levels that the statements above `line` leave open, the deepest first.
    ///
    /// If the last of them opens a block, that block comes first, `step` columns further in.
    pub fn levels_at(&self, line: usize, step: usize) -> Vec<Level> {
        let Some(previous) = self.previous_statement(line) else {
            return vec![Level {
                depth: 0,
                parent: None,
                sibling: None,
            }];
        };
        let mut levels = Vec::new();
        if self.opens_block(previous) {
            levels.push(Level {
                depth: self.lines[previous].depth() + step,
                parent: Some(previous),
                sibling: None,
            });
        }
        let mut sibling = Some(previous);
        while let Some(statement) = sibling {
            let parent = self.parent(statement);
            levels.push(Level {
                depth: self.lines[statement].depth(),
                parent,
                sibling,
            });
            sibling = parent;
        }
        levels
    }
}

impl Level {
    /// Whether a statement with this role may stand here.
    pub fn takes(&self, script: &Script, role: Role) -> bool {
        let body = body_role(script, self.parent);
        match role {
            Role::Either => matches!(body, Role::Member | Role::Instruction),
            Role::Branch => matches!(self.sibling_keyword(script), "if" | "elif"),
            _ => role == body,
        }
    }

    /// True after a `return`, `break` or `continue`, where nothing can run.
    pub fn is_unreachable(&self, script: &Script) -> bool {
        self.sibling
            .is_some_and(|line| script.lines[line].is_jump())
    }

    fn sibling_keyword<'a>(&self, script: &Script<'a>) -> &'a str {
        self.sibling
            .map_or("", |line| script.lines[line].first_word())
    }
}

/// The role of the statements that the body of `parent` holds.
fn body_role(script: &Script, parent: Option<usize>) -> Role {
    let Some(parent) = parent else {
        return Role::Member;
    };
    let tokens = script.tokens(script.logical_line(parent));
    if tokens.iter().any(|token| token.is("func")) {
        return Role::Instruction;
    }
    let keyword = without_annotations(&tokens).first();
    match keyword.map_or("", |token| token.text) {
        "class" => Role::Member,
        "match" => Role::Pattern,
        // An arm of a `match` may start with `var` too.
        "var" | "static" if script.role(parent) != Role::Pattern => Role::Accessor,
        _ => Role::Instruction,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_statement_has_its_role() {
        for (text, role) in [
            ("static func a(): pass", Role::Member),
            ("@onready var a = 1", Role::Member),
            ("@warning_ignore(\"x\") var a: int", Role::Either),
            ("var a := func(): pass", Role::Either),
            ("else: pass", Role::Branch),
            ("State.IDLE, State.RUN:", Role::Pattern),
            ("\"a\": b()", Role::Pattern),
            ("var other when other > 1:", Role::Pattern),
            ("set(value):", Role::Accessor),
            ("set(\"a\", {\"b\": 1})", Role::Instruction),
            ("a = func(): pass", Role::Instruction),
            ("for a: int in 3:", Role::Instruction),
            ("enum_index += 1", Role::Instruction),
        ] {
            assert_eq!(Script::new(text).role(0), role, "{text}");
        }
    }
}
