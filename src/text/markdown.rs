//! Reads a model's Markdown into runs of plain text, so that none of it is ever interpreted as BBCode.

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
    let mut blocks = Vec::new();
    let (mut runs, mut code, mut strong) = (Vec::new(), None::<String>, 0);
    let mut numbers: Vec<Option<u64>> = Vec::new();
    let shown = markdown[..markdown.floor_char_boundary(MAX_SHOWN_BYTES)].replace('\0', "");
    for event in Parser::new(&shown) {
        let mut plain = |text: &str| runs.push(Run::Plain(text.into()));
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                end_prose(&mut blocks, &mut runs);
                code = Some(String::new());
            }
            Event::End(TagEnd::CodeBlock) => {
                blocks.extend(code.take().map(|code| Block::Code(code.trim_end().into())))
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => match &mut code {
                Some(code) => *code += &text,
                None if strong > 0 => runs.push(Run::Strong(text.to_string())),
                None => plain(&text),
            },
            Event::Code(text) => runs.push(Run::Code(text.to_string())),
            Event::Start(Tag::Strong | Tag::Heading { .. }) => strong += 1,
            Event::End(TagEnd::Strong) => strong -= 1,
            Event::End(TagEnd::Heading(_)) => {
                strong -= 1;
                end_prose(&mut blocks, &mut runs);
            }
            Event::Start(Tag::List(first)) => numbers.push(first),
            Event::Start(Tag::Item) => {
                let indent = "    ".repeat(numbers.len().saturating_sub(1));
                let bullet = match numbers.last_mut() {
                    Some(Some(number)) => format!("{}.", std::mem::replace(number, *number + 1)),
                    _ => "•".into(),
                };
                let line_end = if runs.is_empty() { "" } else { "\n" };
                runs.push(Run::Plain(format!("{line_end}{indent}{bullet} ")));
            }
            Event::End(TagEnd::List(_)) => {
                numbers.pop();
                end_prose(&mut blocks, &mut runs);
            }
            Event::End(TagEnd::Paragraph) => end_prose(&mut blocks, &mut runs),
            Event::SoftBreak | Event::HardBreak => plain("\n"),
            _ => {}
        }
    }
    end_prose(&mut blocks, &mut runs);
    blocks
}

fn end_prose(blocks: &mut Vec<Block>, runs: &mut Vec<Run>) {
    if !runs.is_empty() {
        blocks.push(Block::Prose(std::mem::take(runs)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_and_code_are_told_apart() {
        let plain = |text: &str| Run::Plain(text.into());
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
