//! The completed turns of a conversation, kept for a Codex that has not seen them.

use super::launch::Launch;
use super::turn::Message;

#[derive(Default)]
pub struct Transcript {
    exchanges: Vec<Exchange>,
}

struct Exchange {
    message: Message,
    reply: String,
}

impl Transcript {
    pub fn turns(&self) -> usize {
        self.exchanges.len()
    }

    pub fn push(&mut self, message: Message, reply: String) {
        self.exchanges.push(Exchange { message, reply });
    }

    pub fn truncate(&mut self, turns: usize) {
        self.exchanges.truncate(turns);
    }

    /// `next`, led by all that a new Codex must know of the conversation.
    pub fn with_history(&self, launch: &Launch, next: &Message) -> Message {
        let mut text = String::new();
        let mut images = Vec::new();
        if launch.native_harness {
            text += &format!("{}\n\n", launch.instructions);
        }
        for Exchange { message, reply } in &self.exchanges {
            text += &format!("<earlier_message>\n{}\n</earlier_message>\n", message.text);
            text += &format!("<your_reply>\n{reply}\n</your_reply>\n\n");
            for image in &message.images {
                if image.exists() {
                    images.push(image.clone());
                }
            }
        }
        text += &next.text;
        images.extend_from_slice(&next.images);
        Message { text, images }
    }
}
