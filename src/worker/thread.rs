//! A conversation and the background that it has heard, so that a follow-up tells it only what is new.

use crate::codex::Conversation;

pub struct Thread {
    pub(super) conversation: Conversation,
    /// Each part with the turn that told it.
    told: Vec<(usize, String)>,
}

impl Thread {
    pub(super) fn new(conversation: Conversation) -> Self {
        Self {
            conversation,
            told: Vec::new(),
        }
    }

    pub(super) fn rewind(&mut self, turns: usize) {
        self.conversation.rewind(turns);
        self.told.retain(|(turn, _)| *turn < turns);
    }

    /// What is news in `parts`, which from now on count as told.
    pub(super) fn untold(&mut self, parts: Vec<String>) -> Vec<String> {
        let told: Vec<&str> = self.told.iter().map(|(_, part)| part.as_str()).collect();
        let news = parts.iter().filter_map(|part| news(part, &told)).collect();
        self.told.extend(
            parts
                .into_iter()
                .map(|part| (self.conversation.turns(), part)),
        );
        news
    }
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
