//! The background that a conversation has heard, so that a follow-up tells it only what is new.

use super::Facts;

#[derive(Default)]
pub struct Briefing {
    /// Each part with the turn that told it.
    told: Vec<(usize, String)>,
}

impl Briefing {
    /// Forgets what was told in all but the first `turns` turns.
    pub fn rewind(&mut self, turns: usize) {
        self.told.retain(|(turn, _)| *turn < turns);
    }

    /// What the conversation has not heard of `facts` and the `task` texts. It then counts as told in `turn`.
    pub fn update(&mut self, turn: usize, facts: &Facts, task: Vec<String>) -> Vec<String> {
        let parts = background(facts, task);
        let told: Vec<&str> = self.told.iter().map(|(_, part)| part.as_str()).collect();
        let news = parts.iter().filter_map(|part| news(part, &told)).collect();
        self.told.extend(parts.into_iter().map(|part| (turn, part)));
        news
    }
}

/// What comes before the question, least changing first so that it caches. A conversation hears each part once.
pub fn background(facts: &Facts, task: Vec<String>) -> Vec<String> {
    let mut sections: Vec<String> = Vec::new();
    for line in facts.script.lines() {
        match sections.last_mut().filter(|_| !line.starts_with("## ")) {
            Some(section) => section.extend(["\n", line]),
            None => sections.push(line.to_owned()),
        }
    }
    [
        vec![facts.project.trim_end().to_owned()],
        task,
        facts.mentions.clone(),
        sections,
    ]
    .concat()
}

/// A list of members is cut to its new lines. A tree or a file, where order matters, is told whole if it changed.
fn news(part: &str, told: &[&str]) -> Option<String> {
    let heading = part.lines().next()?;
    let Some(last) = told
        .iter()
        .rfind(|earlier| earlier.lines().next() == Some(heading))
    else {
        return Some(part.into());
    };
    if part
        .lines()
        .any(|line| line.starts_with(char::is_whitespace) || line.starts_with("```"))
    {
        return (part != *last).then(|| part.into());
    }
    let new: Vec<&str> = part
        .lines()
        .filter(|line| last.lines().all(|old| old != *line))
        .collect();
    (!new.is_empty()).then(|| format!("{heading}, in addition\n{}", new.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::news;

    #[test]
    fn only_news_is_told_again() {
        let told = [
            "## A\nvar a\nvar b",
            "## Scene\nRoot\n Child",
            "## File\n```\na\nb\n```",
        ];
        assert_eq!(news("## A\nvar b", &told), None);
        assert_eq!(
            news("## A\nvar b\nvar c", &told).unwrap(),
            "## A, in addition\nvar c"
        );
        assert_eq!(news(told[1], &told), None);
        for whole in [
            "## B\nvar a",
            "## Scene\nRoot\n Child\n New",
            "## File\n```\na\n```",
        ] {
            assert_eq!(news(whole, &told).unwrap(), whole);
        }
    }
}
