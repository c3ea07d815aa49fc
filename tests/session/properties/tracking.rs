//! Whatever the user and other requests do meanwhile, an answer finds its own block or none.
//!
//! Every block is the same text, so only tracking can tell them apart. The lines here carry
//! identities that the buffer never sees, and each edit reaches it as Godot would report it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use godex::change::{Plan, Proposal};
use godex::request::marker::Mode;
use godex::request::{Anchor, Buffer, Intent, Request, Target};
use proptest::collection::vec;
use proptest::prelude::*;

use super::check;
use crate::fixture::{code, edits};

#[derive(Debug, Clone)]
enum Edit {
    Type(usize),
    Enter(usize),
    Delete(usize, usize),
    MoveDown(usize),
    ConvertIndent,
    Reload,
    Undo,
    Land(usize),
}

#[derive(Debug, Clone, PartialEq)]
struct KnownLine {
    identity: usize,
    text: String,
}

struct Tab {
    lines: Vec<KnownLine>,
    buffer: Buffer,
    /// For each edit, the lines that it wrote and those that stood there.
    history: Vec<(Range<usize>, Vec<KnownLine>)>,
    next_identity: usize,
    waiting: Vec<WaitingRequest>,
    landed: usize,
}

struct WaitingRequest {
    anchor: Anchor,
    identities: BTreeSet<usize>,
    is_disturbed: bool,
}

fn any_edit() -> impl Strategy<Value = Edit> {
    const LINES: Range<usize> = 0..1000;
    prop_oneof![
        2 => LINES.prop_map(Edit::Type),
        2 => LINES.prop_map(Edit::Enter),
        2 => (LINES, 1..4_usize).prop_map(|(line, count)| Edit::Delete(line, count)),
        1 => LINES.prop_map(Edit::MoveDown),
        1 => Just(Edit::ConvertIndent),
        1 => Just(Edit::Reload),
        1 => Just(Edit::Undo),
        2 => LINES.prop_map(Edit::Land),
    ]
}

#[test]
fn an_answer_lands_on_its_own_block_or_nowhere() {
    let inputs = (vec(0..4_u8, 1..5), vec(any_edit(), 0..10));
    check(1500, 0.7, inputs, |(kinds, edits)| {
        let mut tab = Tab::with_requests(&kinds);
        for edit in edits.into_iter().chain((0..4).map(Edit::Land)) {
            if tab.lines.len() < 4 {
                break;
            }
            let before = tab.lines.clone();
            tab.apply(edit);
            tab.buffer.settle();
            let texts = tab.lines.iter().map(|line| &line.text);
            assert!(tab.buffer.lines().iter().eq(texts));
            for request in &mut tab.waiting {
                request.is_disturbed |= request.span(&before) != request.span(&tab.lines);
            }
        }
        tab.landed > 0
    });
}

impl WaitingRequest {
    /// All from its first line to its last, without indents.
    fn span<'a>(&self, lines: &'a [KnownLine]) -> Vec<(usize, &'a str)> {
        let mut own =
            (0..lines.len()).filter(|line| self.identities.contains(&lines[*line].identity));
        let first = own.next().unwrap_or(0);
        let last = own.next_back().unwrap_or(first);
        let span = lines[first..=last].iter();
        span.map(|line| (line.identity, line.text.trim())).collect()
    }
}

impl Tab {
    /// A function for each of `kinds`, with a request of that kind in it.
    fn with_requests(kinds: &[u8]) -> Self {
        let mut text = String::from("extends Node\n");
        let mut targets = Vec::new();
        for (index, kind) in kinds.iter().enumerate() {
            let at = text.lines().count() + 1;
            let (lines, block, markers) = match kind {
                0 => ("#I x /#", at..at + 1, vec![at]),
                1 => ("#F|twin()|same()|/#", at..at + 4, vec![at, at + 3]),
                2 => ("#F /#|twin()", at + 1..at + 2, vec![at]),
                _ => ("twin()|same()", at..at + 2, vec![]),
            };
            let function = format!("func f{index}():|{lines}|a({index})|b({index})|c({index})\n");
            text += &function.replace('|', "\n    ");
            targets.push(Target { block, markers });
        }

        let mut tab = Self {
            lines: Vec::new(),
            buffer: Buffer::new(&text),
            history: Vec::new(),
            next_identity: 0,
            waiting: Vec::new(),
            landed: 0,
        };
        tab.lines = text.split('\n').map(|text| tab.new_line(text)).collect();
        for target in targets {
            let identities = tab.identities(&target);
            tab.waiting.push(WaitingRequest {
                anchor: Anchor::new(&mut tab.buffer, &target),
                identities,
                is_disturbed: false,
            });
        }
        tab
    }

    fn apply(&mut self, edit: Edit) {
        let mut lines = self.lines.clone();
        let length = lines.len();
        match edit {
            Edit::Type(number) => {
                let line = self.pick_line(number);
                lines[line].text.push('é');
                self.splice(line..line + 1, vec![lines[line].clone()]);
            }
            Edit::Enter(number) => {
                let line = self.pick_line(number);
                let new = self.new_line(&format!("    # typed {}", self.next_identity));
                self.splice(line..line, vec![new]);
            }
            Edit::Delete(number, count) => {
                let line = self.pick_line(number);
                self.splice(line..length.min(line + count), Vec::new());
            }
            Edit::MoveDown(number) => {
                let line = self.pick_line(number).min(length - 2);
                lines.swap(line, line + 1);
                self.splice(line..line + 2, lines[line..line + 2].to_vec());
            }
            Edit::ConvertIndent => {
                for line in &mut lines {
                    line.text = line.text.replace("    ", "\t");
                }
                self.splice(0..length, lines);
            }
            Edit::Reload => {
                lines.insert(0, self.new_line("# outside"));
                self.splice(0..length, lines);
            }
            Edit::Undo => {
                if let Some((written, old)) = self.history.pop() {
                    self.splice(written, old);
                    self.history.pop();
                }
            }
            Edit::Land(number) => {
                if let Some(index) = number.checked_rem(self.waiting.len()) {
                    let request = self.waiting.remove(index);
                    self.land(&request);
                }
            }
        }
    }

    /// Any line but the first.
    fn pick_line(&self, number: usize) -> usize {
        1 + number % (self.lines.len() - 1)
    }

    fn new_line(&mut self, text: &str) -> KnownLine {
        self.next_identity += 1;
        KnownLine {
            identity: self.next_identity,
            text: text.into(),
        }
    }

    /// Godot adds and removes lines by rewriting the line before them too.
    fn splice(&mut self, old: Range<usize>, new: Vec<KnownLine>) {
        let written = old.start..old.start + new.len();
        let mut start = old.start;
        if written != old {
            start = start.saturating_sub(1);
        }
        let removed = self.lines.splice(old.clone(), new).collect();
        let texts = self.lines[start..written.end]
            .iter()
            .map(|line| line.text.clone());
        self.buffer.replace(start..old.end, texts.collect());
        self.history.push((written, removed));
    }

    fn identities(&self, target: &Target) -> BTreeSet<usize> {
        let lines = (0..self.lines.len()).filter(|line| target.touches(*line));
        lines.map(|line| self.lines[line].identity).collect()
    }

    fn land(&mut self, waiting: &WaitingRequest) {
        if !waiting.anchor.is_intact(&self.buffer) {
            assert!(waiting.is_disturbed, "a block that nobody touched was lost");
            return;
        }
        let snapshot = waiting.anchor.snapshot(&self.buffer).unwrap();
        assert_eq!(self.identities(&snapshot.target), waiting.identities);

        let call = format!("answer({})", self.next_identity);
        let reply = if snapshot.target.has_code() {
            edits(&[("twin()", &call)])
        } else {
            code(&call)
        };
        let reply = reply.declaring(&[&format!("var member{}", self.next_identity)]);
        let request = Request::new(Intent::without_prompt(Mode::Fix), snapshot);
        let proposal = Proposal::new(&request, &reply.0).unwrap();
        // The edits may have left the block where no statement can stand.
        let Ok(plan) = Plan::new(Arc::clone(&request.snapshot), &proposal) else {
            return;
        };
        let mut outside = self.lines.clone();
        outside.retain(|line| !waiting.identities.contains(&line.identity));
        for hunk in plan.own_change().unwrap().hunks.iter().rev() {
            let new = hunk.new.iter().map(|text| self.new_line(text)).collect();
            self.splice(hunk.old.clone(), new);
        }
        let mut after = self.lines.iter();
        for line in outside {
            assert!(after.any(|kept| *kept == line), "{line:?} is gone");
        }
        self.landed += 1;
    }
}
