//! Questions about engine classes. Only the main thread may ask ClassDB, so the worker sends them there.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

/// An editor that is out of focus draws ten frames a second. With no answer the check goes on without it.
const ANSWER_TIME: Duration = Duration::from_secs(1);

pub fn classes() -> (Classes, ClassQuestions) {
    let (questions, receiver) = mpsc::unbounded_channel();
    (Classes { questions }, receiver)
}

/// The asking end.
#[derive(Clone)]
pub struct Classes {
    questions: mpsc::UnboundedSender<ClassQuestion>,
}

/// The answering end.
pub type ClassQuestions = mpsc::UnboundedReceiver<ClassQuestion>;

pub enum ClassQuestion {
    /// What `class` itself declares; `None` if the engine has no such class.
    Describe {
        class: String,
        reply: oneshot::Sender<Option<Class>>,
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
pub struct Class {
    /// Empty for `Object`.
    pub parent: String,
    pub members: Vec<String>,
}

impl Classes {
    /// The members of `class` and of its ancestors, nearest first, each with the class that declares it.
    pub(super) async fn members(&self, class: &str) -> Vec<(String, String)> {
        let (mut class, mut members) = (class.to_owned(), Vec::new());
        while !class.is_empty() {
            let (reply, answer) = oneshot::channel();
            let question = ClassQuestion::Describe {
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

    pub(super) async fn signature(&self, class: String, member: String) -> Option<String> {
        let (reply, answer) = oneshot::channel();
        self.send(
            ClassQuestion::Signature {
                class,
                member,
                reply,
            },
            answer,
        )
        .await?
    }

    /// The question goes out before this is awaited, so that one frame can answer many.
    pub(super) fn may_have(
        &self,
        class: &str,
        member: &str,
    ) -> impl Future<Output = Option<bool>> + use<> {
        let (reply, answer) = oneshot::channel();
        self.send(
            ClassQuestion::MayHave {
                class: class.to_owned(),
                member: member.to_owned(),
                reply,
            },
            answer,
        )
    }

    fn send<T>(
        &self,
        question: ClassQuestion,
        answer: oneshot::Receiver<T>,
    ) -> impl Future<Output = Option<T>> + use<T> {
        // With the other end gone the question is dropped, and that ends the wait.
        let _ = self.questions.send(question);
        let deadline = Instant::now() + ANSWER_TIME;
        async move { timeout_at(deadline, answer).await.ok()?.ok() }
    }
}
