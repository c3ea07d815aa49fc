//! Describes the scenes in which the request's script is used.

use super::comma_list::join_within;
use super::node_line::node_label;
use super::relevance::Relevance;
use super::similar::LikelyScript;
use super::tree::write_tree;
use crate::project::{NameRole, NodePlace, ProjectView};
use crate::prompt::section::{FactBody, FactHeading, FactSection};

const MAX_TREES: usize = 3;
/// How many of the nodes that use the script are looked at to find trees that differ.
const MAX_USERS_TRIED: usize = 12;
const MAX_FIRST_TREE_BYTES: usize = 2_500;
const MAX_OTHER_TREE_BYTES: usize = 400;
const MAX_PARENTS_BYTES: usize = 250;
/// The chance that the answer touches the script of a node above this one.
const PARENT_CHANCE: f32 = 0.1;

#[derive(Default)]
pub struct SceneFacts {
    pub sections: Vec<FactSection>,
    /// The scripts on the nodes that are shown.
    pub scripts: Vec<LikelyScript>,
}

/// A section for each of the first nodes that use the script. After the first, a node is left out
/// unless it has something new below it.
pub fn describe(view: &ProjectView, relevance: &Relevance) -> SceneFacts {
    let mut facts = SceneFacts::default();
    let mut shown_below: Vec<Vec<String>> = Vec::new();
    for place in view.script_users().take(MAX_USERS_TRIED) {
        let is_first = facts.sections.is_empty();
        let max_bytes = if is_first {
            MAX_FIRST_TREE_BYTES
        } else {
            MAX_OTHER_TREE_BYTES
        };
        let tree = write_tree(view, &place, max_bytes, &|name| {
            relevance.chance(name, NameRole::Bare)
        });
        let below = tree.lines[1..].to_vec();
        if !is_first && (below.is_empty() || shown_below.contains(&below)) {
            continue;
        }
        shown_below.push(below);

        facts.sections.push(section(view, &place, tree.lines));
        facts.scripts.extend(tree.scripts);
        for path in place.ancestors().filter_map(|node| node.script()) {
            facts.scripts.push(LikelyScript {
                path: path.to_owned(),
                chance: PARENT_CHANCE,
            });
        }
        if facts.sections.len() == MAX_TREES {
            break;
        }
    }
    facts
}

fn section(view: &ProjectView, place: &NodePlace, mut lines: Vec<String>) -> FactSection {
    let labels = place.ancestors().map(|node| node_label(view, node));
    let parents = join_within(labels, MAX_PARENTS_BYTES);
    if !parents.is_empty() {
        lines.push(format!("Its parents, nearest first: {parents}"));
    }
    FactSection {
        heading: FactHeading::Scene {
            path: place.scene_path().to_owned(),
        },
        body: FactBody::Tree(lines),
    }
}
