//! Whatever the user and other requests do meanwhile, an answer lands on its own block or not at all.
//!
//! Every block is the same text, so only tracking can tell them apart. The lines here carry identities that the
//! document never sees, and each edit reaches the document in the steps in which Godot reports it.

use std::collections::BTreeSet;

use godex::request::anchor::Anchor;
use godex::text::document::Document;
use proptest::prelude::*;

use crate::*;

#[derive(Debug, Clone)]
enum Act {
    Type(usize),
    Enter(usize),
    Delete(usize, usize),
    MoveDown(usize),
    ConvertIndent,
    Reload,
    Undo,
    Land(usize),
}

type Line = (usize, String);

struct Buffer {
    lines: Vec<Line>,
    document: Document,
    history: Vec<(usize, usize, Vec<Line>)>,
    identities: usize,
}

struct Pending {
    anchor: Anchor,
    identities: BTreeSet<usize>,
    is_disturbed: bool,
}

fn act() -> impl Strategy<Value = Act> {
    let line = || 0..1000_usize;
    prop_oneof![
        2 => line().prop_map(Act::Type),
        2 => line().prop_map(Act::Enter),
        2 => (line(), 1..4_usize).prop_map(|(line, count)| Act::Delete(line, count)),
        1 => line().prop_map(Act::MoveDown),
        1 => Just(Act::ConvertIndent),
        1 => Just(Act::Reload),
        1 => Just(Act::Undo),
        2 => line().prop_map(Act::Land),
    ]
}

impl Buffer {
    fn fresh(&mut self, text: &str) -> Line {
        self.identities += 1;
        (self.identities, text.into())
    }

    /// Godot adds and removes lines by rewriting the line before them too.
    fn splice(&mut self, start: usize, count: usize, new: Vec<Line>) {
        let from = if count == new.len() {
            start
        } else {
            start.saturating_sub(1)
        };
        let length = new.len();
        self.history.push((
            start,
            length,
            self.lines.splice(start..start + count, new).collect(),
        ));
        self.document.replace(
            from..start + count,
            self.lines[from..start + length]
                .iter()
                .map(|line| line.1.clone())
                .collect(),
        );
    }

    fn identities(&self, target: &Target) -> BTreeSet<usize> {
        (0..self.lines.len())
            .filter(|line| target.touches(*line))
            .map(|line| self.lines[line].0)
            .collect()
    }

    fn land(&mut self, pending: &Pending) -> Result<(), TestCaseError> {
        let Some(target) = pending.anchor.intact(&self.document) else {
            prop_assert!(pending.is_disturbed, "a block that nobody touched was lost");
            return Ok(());
        };
        prop_assert_eq!(&self.identities(&target), &pending.identities);
        let outside: Vec<Line> = self
            .lines
            .iter()
            .filter(|line| !pending.identities.contains(&line.0))
            .cloned()
            .collect();
        let answer = Body::Code(format!("answer({})\nsame()", self.identities));
        let declarations = [format!("var member{}", self.identities)];
        let Ok(plan) = plan(&self.document.script(), &target, answer, &declarations) else {
            return Ok(());
        };
        let known = self.identities;
        for hunk in plan.hunks {
            let new = hunk.new.iter().map(|text| self.fresh(text)).collect();
            self.splice(hunk.old.start, hunk.old.len(), new);
        }
        let kept = self
            .lines
            .iter()
            .filter(|line| line.0 <= known && !pending.identities.contains(&line.0));
        prop_assert_eq!(kept.cloned().collect::<Vec<_>>(), outside);
        Ok(())
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn an_answer_lands_on_its_own_block_or_nowhere(kinds in prop::collection::vec(0..4, 1..5), acts in prop::collection::vec(act(), 0..10)) {
        let (mut text, mut targets) = (String::from("extends Node\n"), Vec::new());
        for (index, kind) in kinds.into_iter().enumerate() {
            let at = text.lines().count() + 1;
            let (lines, block, markers) = match kind {
                0 => ("    #I x /#\n", at..at + 1, vec![at]),
                1 => ("    #F\n    twin()\n    same()\n    /#\n", at..at + 4, vec![at, at + 3]),
                2 => ("    #F /#\n    twin()\n", at + 1..at + 2, vec![at]),
                _ => ("    twin()\n    same()\n", at..at + 2, vec![]),
            };
            text += &format!("func f{index}():\n{lines}    one({index})\n    two({index})\n    three({index})\n");
            targets.push(Target { block, markers });
        }
        let lines: Vec<Line> = text.split('\n').map(str::to_owned).enumerate().collect();
        let mut buffer = Buffer { identities: lines.len(), lines, document: Document::new(&text), history: Vec::new() };
        let pend = |target| Pending { anchor: Anchor::new(&mut buffer.document, &target), identities: (0..999).filter(|line| target.touches(*line)).collect(), is_disturbed: false };
        let mut waiting: Vec<Pending> = targets.into_iter().map(pend).collect();

        for act in acts.into_iter().chain((0..4).map(Act::Land)) {
            let length = buffer.lines.len();
            let at = |line: usize| 1 + line % (length - 1).max(1);
            let before = buffer.lines.clone();
            match act {
                _ if length < 4 => break,
                Act::Type(line) => {
                    let (identity, text) = buffer.lines[at(line)].clone();
                    buffer.splice(at(line), 1, vec![(identity, format!("{text}é"))]);
                }
                Act::Enter(line) => {
                    let new = buffer.fresh(&format!("    # typed {}", buffer.identities));
                    buffer.splice(at(line), 0, vec![new]);
                }
                Act::Delete(line, count) => buffer.splice(at(line), count.min(length - at(line)), Vec::new()),
                Act::MoveDown(line) => {
                    let line = at(line).min(length - 2);
                    buffer.splice(line, 2, vec![before[line + 1].clone(), before[line].clone()]);
                }
                Act::ConvertIndent => {
                    let converted = before.iter().map(|(identity, text)| (*identity, text.replace("    ", "\t")));
                    buffer.splice(0, length, converted.collect());
                }
                Act::Reload => {
                    let new = [vec![buffer.fresh("# outside")], before.clone()].concat();
                    buffer.splice(0, length, new);
                }
                Act::Undo => {
                    let Some((start, count, old)) = buffer.history.pop() else { continue };
                    buffer.splice(start, count, old);
                    buffer.history.pop();
                }
                Act::Land(_) if waiting.is_empty() => {}
                Act::Land(index) => buffer.land(&waiting.remove(index % waiting.len()))?,
            }
            buffer.document.settle();
            prop_assert!(buffer.document.lines().iter().eq(buffer.lines.iter().map(|line| &line.1)));
            for pending in &mut waiting {
                let own = |lines: &[Line]| -> Vec<Line> {
                    let is_own = |line: &Line| pending.identities.contains(&line.0);
                    let (first, last) = (lines.iter().position(is_own).unwrap_or(0), lines.iter().rposition(is_own).unwrap_or(0));
                    lines[first..=last].iter().map(|(identity, text)| (*identity, text.trim().to_owned())).collect()
                };
                pending.is_disturbed |= own(&before) != own(&buffer.lines);
            }
        }
    }
}
