//! Questions about engine classes. Only the main thread may ask ClassDB, so the worker sends them there.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

/// An editor that is out of focus draws ten frames a second. With no answer the check goes on without it.
const ANSWER_TIME: Duration = Duration::from_secs(1);

pub fn editor_channel() -> (EditorClient, EditorQuestions) {
    let (questions, receiver) = mpsc::unbounded_channel();
    (EditorClient { questions }, EditorQuestions { receiver })
}

/// The asking end.
#[derive(Clone)]
pub struct EditorClient {
    questions: mpsc::UnboundedSender<EditorQuestion>,
}

/// The answering end.
pub struct EditorQuestions {
    receiver: mpsc::UnboundedReceiver<EditorQuestion>,
}

impl EditorQuestions {
    /// Call once in each frame while work is running.
    pub fn start_frame(&mut self) {}

    pub fn next_question(&mut self) -> Option<EditorQuestion> {
        self.receiver.try_recv().ok()
    }

    pub fn is_closed(&self) -> bool {
        self.receiver.is_closed()
    }
}

pub enum EditorQuestion {
    /// What `class` itself declares; `None` if the engine has no such class.
    Describe {
        class: String,
        reply: oneshot::Sender<Option<EngineClass>>,
    },
    /// How GDScript would declare a member of `class` itself. Apart from `Describe`, as all of them would take a frame.
    Signature {
        class: String,
        member: String,
        reply: oneshot::Sender<Option<String>>,
    },
    /// Whether `class`, one of its ancestors or one of its descendants has the member. A class that the engine lacks
    /// stands for `Object`.
    MayHave {
        class: String,
        member: String,
        reply: oneshot::Sender<bool>,
    },
}

#[derive(Debug, Clone)]
pub struct EngineClass {
    /// Empty for `Object`.
    pub parent: String,
    pub members: Vec<String>,
}

impl EditorClient {
    /// The members of `class` and of its ancestors, nearest first, each with the class that declares it.
    pub(crate) async fn members(&self, class: &str) -> Vec<(String, String)> {
        let (mut class, mut members) = (class.to_owned(), Vec::new());
        while !class.is_empty() {
            let (reply, answer) = oneshot::channel();
            let question = EditorQuestion::Describe {
                class: class.clone(),
                reply,
            };
            let Some(Some(found)) = self.send(question, answer).await else {
                break;
            };
            members.extend(
                found
                    .members
                    .into_iter()
                    .map(|member| (member, class.clone())),
            );
            class = found.parent;
        }
        members
    }

    pub(crate) async fn signature(&self, class: String, member: String) -> Option<String> {
        let (reply, answer) = oneshot::channel();
        self.send(
            EditorQuestion::Signature {
                class,
                member,
                reply,
            },
            answer,
        )
        .await?
    }

    /// The question goes out before this is awaited, so that one frame can answer many.
    pub(crate) fn may_have(
        &self,
        class: &str,
        member: &str,
    ) -> impl Future<Output = Option<bool>> + use<> {
        let (reply, answer) = oneshot::channel();
        self.send(
            EditorQuestion::MayHave {
                class: class.to_owned(),
                member: member.to_owned(),
                reply,
            },
            answer,
        )
    }

    fn send<T>(
        &self,
        question: EditorQuestion,
        answer: oneshot::Receiver<T>,
    ) -> impl Future<Output = Option<T>> + use<T> {
        // With the other end gone the question is dropped, and that ends the wait.
        let _ = self.questions.send(question);
        let deadline = Instant::now() + ANSWER_TIME;
        async move { timeout_at(deadline, answer).await.ok()?.ok() }
    }
}
