//! Reads a model's Markdown into runs of plain text, so that none of it is ever taken for BBCode.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Laying out more would hold the editor up. Copy still gives all of it.
const MAX_SHOWN_BYTES: usize = 64 * 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    Prose(Vec<Run>),
    Code(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Run {
    Plain(String),
    Strong(String),
    Code(String),
}

pub fn read(markdown: &str) -> Vec<Block> {
    let shown = markdown[..markdown.floor_char_boundary(MAX_SHOWN_BYTES)].replace('\0', "");
    let mut reader = MarkdownReader::default();
    for event in Parser::new(&shown) {
        reader.read(event);
    }
    reader.end_prose();
    reader.blocks
}

#[derive(Default)]
struct MarkdownReader {
    blocks: Vec<Block>,
    /// The prose block so far.
    runs: Vec<Run>,
    /// The code block so far, while one is open.
    code: Option<String>,
    /// How many headings and strong spans are open.
    strong_depth: usize,
    /// For each open list, its next number, or `None` for bullets.
    lists: Vec<Option<u64>>,
}

impl MarkdownReader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.add_text(&text),
            Event::Code(text) => self.runs.push(Run::Code(text.to_string())),
            Event::SoftBreak | Event::HardBreak => self.runs.push(Run::Plain("\n".into())),
            Event::Start(Tag::CodeBlock(_)) => {
                self.end_prose();
                self.code = Some(String::new());
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = self.code.take().unwrap_or_default();
                self.blocks.push(Block::Code(code.trim_end().into()));
            }
            Event::Start(Tag::Strong | Tag::Heading { .. }) => self.strong_depth += 1,
            Event::End(TagEnd::Strong) => self.strong_depth -= 1,
            Event::End(TagEnd::Heading(_)) => {
                self.strong_depth -= 1;
                self.end_prose();
            }
            Event::Start(Tag::List(first_number)) => self.lists.push(first_number),
            Event::Start(Tag::Item) => self.start_item(),
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                self.end_prose();
            }
            Event::End(TagEnd::Paragraph) => self.end_prose(),
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        if let Some(code) = &mut self.code {
            code.push_str(text);
        } else if self.strong_depth > 0 {
            self.runs.push(Run::Strong(text.into()));
        } else {
            self.runs.push(Run::Plain(text.into()));
        }
    }

    fn start_item(&mut self) {
        let line_end = if self.runs.is_empty() { "" } else { "\n" };
        let indent = "    ".repeat(self.lists.len().saturating_sub(1));
        let mut bullet = "•".to_owned();
        if let Some(Some(number)) = self.lists.last_mut() {
            bullet = format!("{number}.");
            *number += 1;
        }
        self.runs
            .push(Run::Plain(format!("{line_end}{indent}{bullet} ")));
    }

    fn end_prose(&mut self) {
        if !self.runs.is_empty() {
            self.blocks
                .push(Block::Prose(std::mem::take(&mut self.runs)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &str) -> Run {
        Run::Plain(text.into())
    }

    #[test]
    fn prose_and_code_are_told_apart() {
        assert_eq!(
            read("**Use** `Timer`\n1. a\n2. b\n\n```\n\ts = '```'\n```"),
            [
                Block::Prose(vec![
                    Run::Strong("Use".into()),
                    plain(" "),
                    Run::Code("Timer".into())
                ]),
                Block::Prose(vec![plain("1. "), plain("a"), plain("\n2. "), plain("b")]),
                Block::Code("\ts = '```'".into()),
            ]
        );
    }
}
