//! Places an answer's new members where the GDScript style guide would, and never twice.

use std::collections::HashSet;
use std::ops::Range;

use crate::change::edit::Hunk;
use crate::change::fit::{self, Flaw, Style};
use crate::gdscript::{CALLBACKS, Member, MemberKind, Script, outline};
use crate::request::marker;

/// One class-level member, at column 0 and in tabs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    kind: MemberKind,
    name: String,
    lines: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Placement {
    /// From the bottom of the script up.
    pub hunks: Vec<Hunk>,
    /// The members that now stand in the script because of this answer or the ones that it revises.
    pub owned: Vec<Declaration>,
    /// A sentence for each member that the script already declares in another way.
    pub refused: Vec<String>,
}

/// Splits the model's strings into single members.
pub fn read(texts: &[String]) -> Result<Vec<Declaration>, Flaw> {
    let mut found: Vec<Declaration> = Vec::new();
    for text in texts.iter().filter(|text| !text.trim().is_empty()) {
        let cleaned = fit::clean(text, &[], "")?;
        let lines = fit::reindent(
            &Script::from_lines(cleaned.iter().map(String::as_str)),
            &[],
            0,
            Style::Tabs,
        );
        let script = Script::from_lines(lines.iter().map(String::as_str));
        let members = outline(&script).members;
        let is_stray = |line: &usize| {
            let is_code =
                script.lines[*line].starts_statement() && !script.lines[*line].is_annotation_only();
            is_code && !members.iter().any(|member| member.lines.contains(line))
        };
        if let Some(line) = (0..lines.len()).find(is_stray) {
            return Err(Flaw::NotAMember(lines[line].clone()));
        }
        let mut start = 0;
        for member in members {
            // What stands between two members, such as an `@export_group`, goes with the later one.
            let lines = lines[start..member.lines.end]
                .iter()
                .skip_while(|line| line.is_empty())
                .cloned()
                .collect();
            found.push(Declaration {
                kind: member.kind,
                name: key(&member).to_owned(),
                lines,
            });
            start = member.lines.end;
        }
    }
    if found
        .iter()
        .map(|declaration| declaration.lines.len())
        .sum::<usize>()
        > fit::MAX_ANSWER_LINES
    {
        return Err(Flaw::TooLong);
    }
    let mut seen = HashSet::new();
    found.retain(|declaration| seen.insert(declaration.name.clone()));
    found.sort_by_key(|declaration| rank(declaration.kind, &declaration.name));
    Ok(found)
}

/// Adds `wanted` to the class that holds `result`, the lines that the answer wrote.
///
/// `earlier` came with the answers that this one revises. While the user has not touched one of those, it is
/// replaced if it is declared again, and removed if `roll_back` is set and nothing mentions it any more.
pub fn place(
    script: &Script,
    result: &Range<usize>,
    wanted: &[Declaration],
    earlier: &[Declaration],
    roll_back: bool,
    style: Style,
) -> Placement {
    let class = Class::around(script, result, style);
    let mut placement = Placement::default();
    let existing = |name: &str| class.members.iter().find(|member| key(member) == name);
    let untouched =
        |old: &Declaration| existing(&old.name).and_then(|member| old.lines_in(script, member));
    let written =
        |declaration: &Declaration| fit::reindent(&declaration.script(), &[], class.depth, style);
    let mut additions: Vec<(usize, &Declaration)> = Vec::new();
    for declaration in wanted {
        let replaceable = earlier
            .iter()
            .find(|old| old.name == declaration.name)
            .and_then(untouched);
        match (existing(&declaration.name), replaceable) {
            (None, _) => additions.push((class.line_for(script, declaration), declaration)),
            (Some(_), Some(old)) => placement.hunks.push(Hunk {
                old,
                new: written(declaration),
            }),
            (Some(member), None) => {
                placement.refused.extend(
                    declaration
                        .lines_in(script, member)
                        .is_none()
                        .then(|| refusal(&declaration.name)),
                );
                continue;
            }
        }
        placement.owned.push(declaration.clone());
    }
    for old in earlier
        .iter()
        .filter(|old| wanted.iter().all(|new| new.name != old.name))
    {
        let Some(lines) = untouched(old) else {
            continue;
        };
        let elsewhere = script.lines[..lines.start]
            .iter()
            .chain(&script.lines[lines.end..])
            .map(|line| line.text);
        let mut texts =
            elsewhere.chain(wanted.iter().flat_map(|new| &new.lines).map(String::as_str));
        if !roll_back || old.name.starts_with("enum") || texts.any(|text| text.contains(&old.name))
        {
            placement.owned.push(old.clone());
        } else {
            let spacing = script.lines[..lines.start]
                .iter()
                .rev()
                .take_while(|line| line.is_blank())
                .count();
            let is_alone = script
                .lines
                .get(lines.end)
                .is_none_or(|line| line.is_blank());
            placement.hunks.push(Hunk {
                old: lines.start - if is_alone { spacing } else { 0 }..lines.end,
                new: Vec::new(),
            });
        }
    }
    additions.sort_by_key(|(line, _)| *line);
    for group in additions.chunk_by(|a, b| a.0 == b.0) {
        let line = group[0].0;
        let shape = |member: &Member| (member.kind, member.lines.len());
        let mut above = class
            .members
            .iter()
            .rfind(|member| member.lines.end <= line)
            .map(shape);
        let mut new = Vec::new();
        for (_, declaration) in group {
            let own = (declaration.kind, declaration.lines.len());
            let gap = if line == class.start && new.is_empty() {
                0
            } else {
                gap(above, own)
            };
            new.extend(
                vec![String::new(); gap]
                    .into_iter()
                    .chain(written(declaration)),
            );
            above = Some(own);
        }
        if let Some(below) = class
            .members
            .iter()
            .find(|member| member.lines.start == line)
        {
            new.extend(vec![String::new(); gap(above, shape(below))]);
        }
        placement.hunks.push(Hunk {
            old: line..line,
            new,
        });
    }
    placement
        .hunks
        .sort_by_key(|hunk| std::cmp::Reverse((hunk.old.start, hunk.old.end)));
    placement
}

impl Declaration {
    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    fn script(&self) -> Script<'_> {
        Script::from_lines(self.lines.iter().map(String::as_str))
    }

    /// The lines at the end of `member`, if they say just what this does.
    fn lines_in(&self, script: &Script, member: &Member) -> Option<Range<usize>> {
        let lines = member.lines.end.checked_sub(self.lines.len())?..member.lines.end;
        let theirs = script.lines[lines.clone()]
            .iter()
            .map(|line| line.text.trim());
        theirs
            .eq(self.lines.iter().map(|line| line.trim()))
            .then_some(lines)
    }
}

struct Class {
    members: Vec<Member>,
    /// The first line that a member could stand on, and the first after the header.
    start: usize,
    header_end: usize,
    depth: usize,
}

impl Class {
    fn around(script: &Script, result: &Range<usize>, style: Style) -> Self {
        let outline = outline(script);
        let mut class = Self {
            members: outline.members,
            start: 0,
            header_end: outline.header_end,
            depth: 0,
        };
        let head = |member: &Member| {
            member
                .lines
                .clone()
                .find(|line| script.lines[*line].first_word() == "class")
        };
        let holds = |member: &&Member| {
            member.kind == MemberKind::Class
                && head(member).is_some_and(|head| head < result.start)
                && result.start < member.lines.end
        };
        while let Some((inner, head)) = class
            .members
            .iter()
            .find(holds)
            .and_then(|inner| Some((inner, head(inner)?)))
        {
            let start = script.logical_line(head).end;
            let body = script
                .next_statement(start)
                .map(|line| (line, script.lines[line]));
            let header_end = body
                .filter(|(_, line)| line.first_word() == "extends")
                .map_or(start, |(line, _)| line + 1);
            let depth = body.map_or(class.depth + style.step(), |(_, line)| line.depth());
            class = Self {
                members: inner.members.clone(),
                start,
                header_end,
                depth,
            };
        }
        class
    }

    /// After the last member of its rank, or else of the latest rank before it.
    fn line_for(&self, script: &Script, new: &Declaration) -> usize {
        let rank_of = |member: &&Member| rank(member.kind, &member.name);
        let before = self
            .members
            .iter()
            .filter(|member| rank_of(member) <= rank(new.kind, &new.name))
            .max_by_key(rank_of);
        let line = before.map_or(self.header_end, |member| member.lines.end);
        // That member may be the end of another request's block, which must stay as it is.
        let next = (line..script.lines.len()).find(|line| !script.lines[*line].is_blank());
        next.filter(|line| marker::closes_a_block(script.lines[*line].text))
            .map_or(line, |closer| closer + 1)
    }
}

fn refusal(name: &str) -> String {
    format!(
        "The script already has `{name}`, which cannot be changed from here, so the answer's version is left out."
    )
}

/// The style guide's order: by kind, and among functions the engine's callbacks first.
fn rank(kind: MemberKind, name: &str) -> (MemberKind, usize) {
    (
        kind,
        CALLBACKS
            .iter()
            .position(|callback| *callback == name)
            .unwrap_or(usize::MAX),
    )
}

/// An enum may have no name.
fn key(member: &Member) -> &str {
    if member.name.is_empty() {
        &member.signature
    } else {
        &member.name
    }
}

/// The blank lines between two members, each given by its kind and length. Only one-liners of a kind have none.
fn gap(above: Option<(MemberKind, usize)>, below: (MemberKind, usize)) -> usize {
    if above
        .max(Some(below))
        .is_some_and(|(kind, _)| kind >= MemberKind::Function)
    {
        return 2;
    }
    usize::from(above != Some(below) || below.1 > 1)
}
