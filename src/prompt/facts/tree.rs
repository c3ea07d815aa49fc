//! Writes out a node tree, keeping the nodes that matter most when all do not fit.

use std::collections::{HashMap, HashSet};
use std::iter;

use super::node_line::{node_label, node_line};
use super::similar::LikelyScript;
use crate::project::{NodePlace, ProjectView, TreeNode};

/// How many nodes of one tree are considered.
const MAX_VISITED_NODES: usize = 400;
/// Of siblings whose names differ only by a number, this many are considered.
const MAX_NUMBERED_SIBLINGS: usize = 6;
/// A node whose name has this chance is sought out past both of those limits.
const SOUGHT_CHANCE: f32 = 0.4;
const MAX_SOUGHT_NODES_PER_SCENE: usize = 50;
const MAX_VISITED_WITH_SOUGHT: usize = 2 * MAX_VISITED_NODES;

/// What the base chances of the top node's children are a share of.
const TOP_BASE_CHANCE: f32 = 0.4;
/// A child's base chance, as a share of its parent's.
const CHILD_SHARE: f32 = 0.5;
/// The same below an instanced scene, which code rarely reaches into.
const INSTANCE_CHILD_SHARE: f32 = 0.1;
/// Takes the place of a unique node's base chance.
const UNIQUE_CHANCE: f32 = 0.3;
/// Once a node has failed to fit, no other is tried in less room than this.
const MIN_ROOM_BYTES: usize = 40;
/// The number of the node that the tree starts from.
const TOP: usize = 0;

/// The chance that the answer uses a node of this name.
type NameChance<'a> = dyn Fn(&str) -> f32 + 'a;

pub struct WrittenTree {
    /// Indented by depth. The first is the top node's, and is always there.
    pub lines: Vec<String>,
    /// The scripts on the other nodes, each with the chance that the answer uses its node.
    pub scripts: Vec<LikelyScript>,
}

/// A node that may be shown. Its number is its position among all of them.
struct VisitedNode<'a> {
    node: TreeNode<'a>,
    parent: Option<usize>,
    children: Vec<usize>,
    is_unique: bool,
    has_unvisited_children: bool,
    /// Its chance by its position alone.
    base_chance: f32,
    /// It is set once the node is chosen.
    line: Option<String>,
}

struct TreeWriter<'a> {
    view: &'a ProjectView,
    name_chance: &'a NameChance<'a>,
    nodes: Vec<VisitedNode<'a>>,
}

/// Writes the node at `place` with what is below it, then the other unique nodes that it can reach.
pub fn write_tree(
    view: &ProjectView,
    place: &NodePlace,
    max_bytes: usize,
    name_chance: &NameChance,
) -> WrittenTree {
    let mut writer = TreeWriter {
        view,
        name_chance,
        nodes: vec![VisitedNode::new(place.node().clone(), TOP_BASE_CHANCE)],
    };
    writer.visit_below(place.node());
    writer.add_unique_nodes(place);
    writer.choose(max_bytes);
    writer.write()
}

impl<'a> TreeWriter<'a> {
    /// Visits breadth first, so that a huge scene loses its deepest nodes.
    fn visit_below(&mut self, top: &TreeNode) {
        let sought = top.names_leading_to(
            |name| (self.name_chance)(name) >= SOUGHT_CHANCE,
            MAX_SOUGHT_NODES_PER_SCENE,
        );
        let mut next = TOP;
        while next < self.nodes.len() {
            self.visit_children(next, &sought);
            next += 1;
        }
    }

    fn visit_children(&mut self, number: usize, sought: &HashSet<&str>) {
        let parent = &self.nodes[number];
        let all_names = parent.node.child_names();
        let names = self.names_to_visit(&all_names, sought);
        let children = parent.node.children_named(&names);
        let share = if number != TOP && parent.node.instance().is_some() {
            INSTANCE_CHILD_SHARE
        } else {
            CHILD_SHARE
        };
        let base_chance = parent.base_chance * share;

        self.nodes[number].has_unvisited_children = children.len() < all_names.len();
        for child in children {
            let child_number = self.nodes.len();
            self.nodes[number].children.push(child_number);
            self.nodes.push(VisitedNode {
                parent: Some(number),
                ..VisitedNode::new(child, base_chance)
            });
        }
    }

    /// Those of one node's children that there is room to consider.
    fn names_to_visit<'n>(&self, names: &[&'n str], sought: &HashSet<&str>) -> Vec<&'n str> {
        let may_seek = self.nodes.len() < MAX_VISITED_WITH_SOUGHT;
        let mut room = MAX_VISITED_NODES.saturating_sub(self.nodes.len());
        let mut sibling_counts: HashMap<&str, usize> = HashMap::new();
        let mut visited = Vec::new();
        for name in names {
            let without_number = name.trim_end_matches(char::is_numeric);
            let siblings = sibling_counts.entry(without_number).or_default();
            *siblings += 1;
            if may_seek && sought.contains(name) {
                visited.push(*name);
            } else if *siblings <= MAX_NUMBERED_SIBLINGS && room > 0 {
                visited.push(*name);
                room -= 1;
            }
        }
        visited
    }

    /// Marks the unique nodes that were visited, and adds the others without a parent.
    fn add_unique_nodes(&mut self, place: &NodePlace<'a>) {
        let mut unique_places = place.unique_nodes();
        unique_places.retain(|unique| !unique.node().is_same(place.node()));
        for visited in &mut self.nodes[TOP + 1..] {
            let count_before = unique_places.len();
            unique_places.retain(|unique| !unique.node().is_same(&visited.node));
            visited.is_unique = unique_places.len() < count_before;
        }
        for unique in unique_places {
            self.nodes.push(VisitedNode {
                is_unique: true,
                has_unvisited_children: unique.node().has_children(),
                ..VisitedNode::new(unique.node().clone(), 0.0)
            });
        }
    }

    /// Gives the likeliest nodes their lines, as long as they fit.
    fn choose(&mut self, max_bytes: usize) {
        let mut room = max_bytes;
        for number in self.likeliest_first() {
            if let Some(bytes) = self.choose_if_it_fits(number, room) {
                room -= bytes;
                continue;
            }
            if number == TOP {
                self.nodes[TOP].line = Some(node_label(self.view, &self.nodes[TOP].node));
            }
            if room < MIN_ROOM_BYTES {
                break;
            }
        }
    }

    /// The numbers of all nodes, with the top node first whatever its chance.
    fn likeliest_first(&self) -> Vec<usize> {
        let chances: Vec<f32> = self.nodes.iter().map(|node| self.chance(node)).collect();
        let mut numbers: Vec<usize> = (0..self.nodes.len()).collect();
        numbers[TOP + 1..].sort_by(|a, b| chances[*b].total_cmp(&chances[*a]));
        numbers
    }

    fn chance(&self, visited: &VisitedNode) -> f32 {
        let base_chance = if visited.is_unique {
            UNIQUE_CHANCE
        } else {
            visited.base_chance
        };
        base_chance + (self.name_chance)(visited.node.name())
    }

    /// Chooses a node and those that it needs above it, and returns how many bytes that takes.
    fn choose_if_it_fits(&mut self, number: usize, room: usize) -> Option<usize> {
        let needed = self.unchosen_path_to(number);
        let lines: Vec<String> = needed.iter().map(|number| self.line(*number)).collect();
        // Each line is counted with the deepest one's indent, and a line end.
        let upwards = iter::successors(Some(number), |number| self.nodes[*number].parent);
        let padding = upwards.count();
        let bytes = lines.iter().map(|line| line.len() + padding).sum();
        if bytes > room {
            return None;
        }
        for (number, line) in needed.into_iter().zip(lines) {
            self.nodes[number].line = Some(line);
        }
        Some(bytes)
    }

    /// The node and its ancestors, up to one that is chosen already. A path needs every node on the
    /// way, but none above a unique one.
    fn unchosen_path_to(&self, number: usize) -> Vec<usize> {
        let mut path = Vec::new();
        let mut next = Some(number);
        while let Some(number) = next
            && !self.is_chosen(number)
        {
            path.push(number);
            if self.nodes[number].is_unique {
                break;
            }
            next = self.nodes[number].parent;
        }
        path
    }

    fn line(&self, number: usize) -> String {
        let visited = &self.nodes[number];
        let sign = if visited.is_unique { "%" } else { "" };
        format!("{sign}{}", node_line(self.view, &visited.node))
    }

    fn is_chosen(&self, number: usize) -> bool {
        self.nodes[number].line.is_some()
    }

    /// Writes the chosen nodes. One whose parent is not shown starts a tree of its own.
    fn write(&self) -> WrittenTree {
        let mut tree = WrittenTree {
            lines: Vec::new(),
            scripts: Vec::new(),
        };
        for (number, visited) in self.nodes.iter().enumerate() {
            if !visited.parent.is_some_and(|parent| self.is_chosen(parent)) {
                self.write_node(number, 0, &mut tree);
            }
        }
        tree
    }

    /// Writes a chosen node and those below it. A `…` says that it has more children.
    fn write_node(&self, number: usize, depth: usize, tree: &mut WrittenTree) {
        let visited = &self.nodes[number];
        let Some(line) = &visited.line else {
            return;
        };
        let has_more = visited.has_unvisited_children
            || visited.node.is_opaque
            || visited.children.iter().any(|child| !self.is_chosen(*child));
        let more = if has_more { " …" } else { "" };
        tree.lines.push(format!("{:depth$}{line}{more}", ""));
        if number != TOP
            && let Some(path) = visited.node.script()
        {
            tree.scripts.push(LikelyScript {
                path: path.to_owned(),
                chance: self.chance(visited),
            });
        }
        for child in &visited.children {
            self.write_node(*child, depth + 1, tree);
        }
    }
}

impl<'a> VisitedNode<'a> {
    fn new(node: TreeNode<'a>, base_chance: f32) -> Self {
        Self {
            node,
            parent: None,
            children: Vec::new(),
            is_unique: false,
            has_unvisited_children: false,
            base_chance,
            line: None,
        }
    }
}
