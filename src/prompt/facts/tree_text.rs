//! Writes out node trees, keeping the nodes that matter most when all do not fit.

use std::collections::HashMap;

use super::relevance::Relevance;
use crate::project::configuration::join_within;
use crate::project::scene::file_name;
use crate::project::tree::{Node, Place, VISITED_NODES, users};
use crate::project::view::ProjectView;
use crate::project::vocabulary::{Role, slot};

/// Of siblings that differ only by a number, these many are shown unasked.
const NUMBERED_SIBLINGS: usize = 6;
/// A node with this chance is looked for however deep it is.
const SOUGHT_CHANCE: f32 = 0.4;
const FIRST_TREE_BYTES: usize = 2_500;
const OTHER_TREE_BYTES: usize = 400;
const TREES: usize = 3;
const USERS_TRIED: usize = 12;
const LIST_BYTES: usize = 500;
const BUTTON_CHARACTERS: usize = 30;

#[derive(Default)]
pub struct Trees {
    pub text: String,
    /// The scripts on the nodes, each with the chance that the answer uses that node.
    pub scripts: Vec<(String, f32)>,
}

struct Row {
    node: Node,
    parent: Option<usize>,
    children: Vec<usize>,
    is_unique: bool,
    /// Some of its children were never visited.
    is_cut: bool,
    chance: f32,
    /// Set once the row is chosen.
    text: Option<String>,
}

/// The trees of the nodes that use the request's script.
pub fn describe_users(sources: &ProjectView, relevance: &Relevance) -> Trees {
    let mut trees = Trees::default();
    let mut shown: Vec<String> = Vec::new();
    for place in users(sources).take(USERS_TRIED) {
        let bytes = if shown.is_empty() {
            FIRST_TREE_BYTES
        } else {
            OTHER_TREE_BYTES
        };
        let tree = describe(
            sources,
            &place,
            &|name| relevance.chance(name, Role::Bare),
            bytes,
        );
        let below = tree.text.split_once('\n').map_or("", |(_, below)| below);
        if shown
            .iter()
            .any(|earlier| earlier == below || below.is_empty())
        {
            continue;
        }
        shown.push(below.to_owned());
        let scene = Some(place.scene_path())
            .filter(|path| !path.is_empty())
            .unwrap_or("(unsaved)");
        trees.text += &format!(
            "## Scene {scene}, from this script's node down\n{}",
            tree.text
        );
        trees.scripts.extend(tree.scripts);
        let ancestors = join_within(
            place.ancestors().map(|node| label(sources, node, false)),
            LIST_BYTES / 2,
        );
        if !ancestors.is_empty() {
            trees.text += &format!("Its parents, nearest first: {ancestors}\n");
        }
        trees.scripts.extend(
            place
                .ancestors()
                .filter_map(|node| Some((node.script(sources)?.to_owned(), 0.1))),
        );
        if shown.len() == TREES {
            break;
        }
    }
    trees
}

/// The node at `place` with what is below it, then the other unique nodes that it can reach.
pub fn describe(
    sources: &ProjectView,
    place: &Place,
    chance: &dyn Fn(&str) -> f32,
    bytes: usize,
) -> Trees {
    let mut rows = visit(sources, place, chance);
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by(|a, b| rows[*b].chance.total_cmp(&rows[*a].chance));
    let mut room = bytes;
    for number in order {
        // A path needs every node on the way; a unique name needs none.
        let upward = std::iter::successors(Some(number), |row| {
            rows[*row].parent.filter(|_| !rows[*row].is_unique)
        });
        let missing = upward.take_while(|row| rows[*row].text.is_none());
        let lines: Vec<_> = missing
            .map(|row| (row, line(sources, &rows[row])))
            .collect();
        let depth = std::iter::successors(Some(number), |row| rows[*row].parent).count();
        let Some(left) = room.checked_sub(lines.iter().map(|(_, text)| text.len() + depth).sum())
        else {
            if number == 0 {
                rows[0].text = Some(label(sources, place.node(), false));
            }
            if room < 40 { break } else { continue }
        };
        room = left;
        lines
            .into_iter()
            .for_each(|(row, text)| rows[row].text = Some(text));
    }

    let mut trees = Trees::default();
    let is_top = |row: &usize| {
        rows[*row]
            .parent
            .is_none_or(|parent| rows[parent].text.is_none())
    };
    let mut pending: Vec<_> = (0..rows.len())
        .rev()
        .filter(is_top)
        .map(|row| (row, 0))
        .collect();
    while let Some((number, depth)) = pending.pop() {
        let row = &rows[number];
        let Some(text) = &row.text else { continue };
        let is_cut = row.is_cut
            || row.node.is_opaque
            || row.children.iter().any(|child| rows[*child].text.is_none());
        trees.text += &format!("{:depth$}{text}{}\n", "", if is_cut { " …" } else { "" });
        trees.scripts.extend(
            row.node
                .script(sources)
                .filter(|_| number > 0)
                .map(|path| (path.to_owned(), row.chance)),
        );
        pending.extend(row.children.iter().rev().map(|child| (*child, depth + 1)));
    }
    trees
}

/// Breadth first, so that a huge scene loses its deepest nodes.
fn visit(sources: &ProjectView, place: &Place, chance: &dyn Fn(&str) -> f32) -> Vec<Row> {
    let mut unique = place.unique_nodes(sources, None);
    let row = |node: Node, parent, is_unique: bool, prior: f32| {
        let chance = if is_unique { 0.3 } else { prior } + chance(node.name());
        Row {
            node,
            parent,
            children: Vec::new(),
            is_unique,
            is_cut: false,
            chance,
            text: None,
        }
    };
    unique.retain(|other| !other.node().is_same(place.node()));
    let mut rows = vec![row(place.node().clone(), None, false, f32::MAX)];
    let sought = place
        .node()
        .names_leading_to(|name| chance(name) >= SOUGHT_CHANCE);
    let mut priors = vec![0.4_f32];
    let mut next = 0;
    while next < rows.len() {
        let (mut room, mut is_cut) = (rows.len()..VISITED_NODES, false);
        let mut numbered = HashMap::<u32, usize>::new();
        let children = rows[next].node.children(sources, |name| {
            let count = numbered
                .entry(slot(name.trim_end_matches(char::is_numeric), Role::Bare))
                .or_default();
            *count += 1;
            let is_wanted = rows.len() < 2 * VISITED_NODES && sought.contains(name)
                || *count <= NUMBERED_SIBLINGS && room.next().is_some();
            is_cut |= !is_wanted;
            is_wanted
        });
        rows[next].is_cut = is_cut;
        // Code rarely reaches inside another scene.
        let prior = priors[next]
            * if next > 0 && rows[next].node.instance(sources).is_some() {
                0.1
            } else {
                0.5
            };
        for child in children {
            let is_unique = unique
                .extract_if(.., |other| other.node().is_same(&child))
                .count()
                > 0;
            let number = rows.len();
            rows[next].children.push(number);
            rows.push(row(child, Some(next), is_unique, prior));
            priors.push(prior);
        }
        next += 1;
    }
    for other in unique {
        rows.push(Row {
            is_cut: other.node().has_children(),
            ..row(other.node().clone(), None, true, 0.0)
        });
    }
    rows
}

fn line(sources: &ProjectView, row: &Row) -> String {
    let mut text = label(sources, &row.node, row.is_unique);
    // A button is asked for by what it says, which its name often tells already.
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|character: char| !character.is_alphanumeric(), "")
    };
    if let Some(said) = row
        .node
        .text()
        .filter(|said| !letters(row.node.name()).contains(&letters(said)))
    {
        text += &format!(
            " {:?}",
            said.chars().take(BUTTON_CHARACTERS).collect::<String>()
        );
    }
    let quoted = |name: &String| {
        if name.contains([',', ']', '\n']) {
            format!("{name:?}")
        } else {
            name.clone()
        }
    };
    for (kind, names) in [
        ("groups", row.node.groups()),
        ("animations", row.node.animations(sources)),
    ] {
        if !names.is_empty() {
            text += &format!(
                " [{kind}: {}]",
                join_within(names.iter().map(quoted), LIST_BYTES)
            );
        }
    }
    text
}

/// `%Name: Type (script)`.
fn label(sources: &ProjectView, node: &Node, is_unique: bool) -> String {
    let mut text = format!("{}{}", if is_unique { "%" } else { "" }, node.name());
    if let Some(class) = node.class() {
        text += &format!(": {class}");
    }
    let script = node
        .script(sources)
        .filter(|path| *path != sources.own.path);
    if let Some(path) = script.or(node.instance(sources).filter(|_| node.is_opaque)) {
        let name = sources
            .class(path)
            .and_then(|class| class.outline.class_name.clone());
        text += &format!(" ({})", name.as_deref().unwrap_or(file_name(path)));
    }
    text
}
