//! What a conversation has been told, so that a follow-up tells it only what is new.

use super::facts::Facts;
use super::section::{FactBody, FactHeading, FactSection};

#[derive(Default)]
pub struct Briefing {
    sections: Vec<Told<FactSection>>,
    task_texts: Vec<Told<String>>,
}

/// Something that the conversation knows as of `turn`.
struct Told<T> {
    turn: usize,
    content: T,
}

impl Briefing {
    /// Forgets what was told in all but the first `turns` turns.
    pub fn rewind(&mut self, turns: usize) {
        self.sections.retain(|told| told.turn < turns);
        self.task_texts.retain(|told| told.turn < turns);
    }

    /// The paragraphs that tell what is new in `facts` and the `task` texts. All of both then
    /// counts as told in `turn`.
    ///
    /// What changes least comes first, so that the model service can cache it.
    pub fn update(&mut self, turn: usize, facts: &Facts, task: Vec<String>) -> Vec<String> {
        let mut paragraphs = Vec::new();
        self.add_if_new(&facts.project, &mut paragraphs);
        for text in &task {
            if self.is_new_task_text(text) {
                paragraphs.push(text.clone());
            }
        }
        for section in facts.mentions.iter().chain(&facts.chosen) {
            self.add_if_new(section, &mut paragraphs);
        }

        for section in facts.sections() {
            let content = section.clone();
            self.sections.push(Told { turn, content });
        }
        for content in task {
            self.task_texts.push(Told { turn, content });
        }
        paragraphs
    }

    /// A text that starts like an earlier one is an edit of it, and so is an edit that is undone.
    fn is_new_task_text(&self, text: &str) -> bool {
        let Some(first_line) = text.lines().next() else {
            return false;
        };
        let mut earlier = self.task_texts.iter().map(|told| &told.content);
        let latest = earlier.rfind(|earlier| earlier.lines().next() == Some(first_line));
        latest.is_none_or(|latest| latest != text)
    }

    fn add_if_new(&self, section: &FactSection, paragraphs: &mut Vec<String>) {
        let Some(text) = self.new_text(section) else {
            return;
        };
        let text = text.trim_end();
        // An inner class shares a paragraph with its script.
        if section.heading.is_inner_class()
            && let Some(paragraph) = paragraphs.last_mut()
        {
            paragraph.push('\n');
            paragraph.push_str(text);
        } else if !text.is_empty() {
            paragraphs.push(text.to_owned());
        }
    }

    /// What there is to tell of `section`. A list is cut to its new lines. A tree or a file, where
    /// order matters, is told whole if it has changed.
    fn new_text(&self, section: &FactSection) -> Option<String> {
        let mut told = self.sections.iter().map(|told| &told.content);
        let Some(latest) = told.rfind(|told| told.heading == section.heading) else {
            return Some(section.to_string());
        };
        match (&section.body, &latest.body) {
            (FactBody::List(lines), FactBody::List(known)) => {
                additions(&section.heading, lines, known)
            }
            (body, known) if body == known => None,
            _ => Some(section.to_string()),
        }
    }
}

/// The `lines` that are not `known`, under a heading that says so.
fn additions(heading: &FactHeading, lines: &[String], known: &[String]) -> Option<String> {
    let new_lines: Vec<&str> = lines
        .iter()
        .filter(|line| !known.contains(line))
        .map(String::as_str)
        .collect();
    if new_lines.is_empty() {
        return None;
    }
    let heading = heading.to_string();
    if heading.is_empty() {
        return Some(new_lines.join("\n"));
    }
    Some(format!("{heading}, in addition\n{}", new_lines.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Symbols;
    use crate::prompt::section::{ScriptRole, ScriptTitle};

    fn owned(lines: &[&str]) -> Vec<String> {
        lines.iter().map(|line| (*line).to_owned()).collect()
    }

    fn title(class_name: &str) -> ScriptTitle {
        ScriptTitle {
            role: ScriptRole::Other,
            class_name: Some(class_name.to_owned()),
            autoload: None,
            location: None,
        }
    }

    fn class(name: &str, members: &[&str]) -> FactSection {
        FactSection {
            heading: FactHeading::Script {
                title: title(name),
                extends: None,
            },
            body: FactBody::List(owned(members)),
        }
    }

    fn inner_class_of_a(members: &[&str]) -> FactSection {
        FactSection {
            heading: FactHeading::InnerClass {
                signature: "class Inner".to_owned(),
                outer_classes: Vec::new(),
                script: title("A"),
            },
            body: FactBody::List(owned(members)),
        }
    }

    fn scene(lines: &[&str]) -> FactSection {
        FactSection {
            heading: FactHeading::Scene {
                path: "a.tscn".to_owned(),
            },
            body: FactBody::Tree(owned(lines)),
        }
    }

    fn file(text: &str) -> FactSection {
        FactSection {
            heading: FactHeading::MentionedFile {
                path: "a.md".to_owned(),
            },
            body: FactBody::File(text.to_owned()),
        }
    }

    fn facts(chosen: &[FactSection]) -> Facts {
        Facts {
            project: FactSection {
                heading: FactHeading::Project {
                    engine_version: "4.6".to_owned(),
                },
                body: FactBody::List(Vec::new()),
            },
            mentions: Vec::new(),
            chosen: chosen.to_vec(),
            window: 0..0,
            images: Vec::new(),
            symbols: Symbols::default(),
        }
    }

    /// What a second turn with the `later` sections tells, after a first with the `earlier` ones.
    fn follow_up(earlier: &[FactSection], later: &[FactSection]) -> Vec<String> {
        let mut briefing = Briefing::default();
        briefing.update(0, &facts(earlier), Vec::new());
        briefing.update(1, &facts(later), Vec::new())
    }

    #[test]
    fn the_first_turn_tells_everything_with_the_steadiest_first() {
        let mut facts = facts(&[class("A", &["var a"]), inner_class_of_a(&["var b"])]);
        facts.mentions.push(file("## b"));
        assert_eq!(
            Briefing::default().update(0, &facts, owned(&["Do it.", ""])),
            [
                "Godot 4.6",
                "Do it.",
                "## Mentioned: a.md\n```\n## b\n```",
                "## class A\nvar a\n### class Inner, inside class A\nvar b",
            ]
        );
    }

    #[test]
    fn what_was_told_is_not_told_again() {
        let tree = scene(&["Root", " Child"]);
        let earlier = [class("A", &["var a", "var b"]), tree.clone(), file("a")];
        let later = [class("A", &["var b"]), tree, file("a")];
        assert!(follow_up(&earlier, &later).is_empty());
    }

    #[test]
    fn a_list_is_cut_to_its_new_lines() {
        assert_eq!(
            follow_up(
                &[class("A", &["var a", "var b"])],
                &[class("A", &["var b", "var c"]), class("B", &["var a"])]
            ),
            ["## class A, in addition\nvar c", "## class B\nvar a"]
        );
    }

    #[test]
    fn an_inner_class_keeps_its_new_members() {
        let outer = class("A", &["var a"]);
        assert_eq!(
            follow_up(
                &[outer.clone(), inner_class_of_a(&["var b"])],
                &[outer, inner_class_of_a(&["var a", "var b"])]
            ),
            ["### class Inner, inside class A, in addition\nvar a"]
        );
    }

    #[test]
    fn a_changed_tree_or_file_is_told_whole() {
        for (earlier, later) in [
            (
                scene(&["Root", " Child"]),
                scene(&["Root", " Child", " New"]),
            ),
            (scene(&["Root", " Child"]), scene(&["Root"])),
            (file("a\nb"), file("a")),
        ] {
            let whole = later.to_string();
            assert_eq!(follow_up(&[earlier], &[later]), [whole.trim_end()]);
        }
    }

    #[test]
    fn a_task_text_is_told_again_only_if_it_has_changed() {
        let mut briefing = Briefing::default();
        let facts = facts(&[]);
        briefing.update(0, &facts, owned(&["Fix.\nBe brief."]));
        let same = briefing.update(1, &facts, owned(&["Fix.\nBe brief."]));
        assert!(same.is_empty());
        for (turn, text) in [(2, "Fix.\nExplain."), (3, "Fix.\nBe brief.")] {
            assert_eq!(briefing.update(turn, &facts, owned(&[text])), [text]);
        }
    }

    #[test]
    fn what_a_rewound_turn_told_is_told_again() {
        let mut briefing = Briefing::default();
        briefing.update(0, &facts(&[]), Vec::new());
        let later = facts(&[class("A", &["var a"])]);
        briefing.update(1, &later, owned(&["Refine."]));
        briefing.rewind(1);
        assert_eq!(
            briefing.update(1, &later, owned(&["Refine."])),
            ["Refine.", "## class A\nvar a"]
        );
    }
}
