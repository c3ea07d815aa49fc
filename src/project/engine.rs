//! The worker's line to the editor's main thread: questions about engine classes, which only that
//! thread may put to ClassDB, and a clock that runs only while the editor draws frames.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

/// With no answer, the check goes on without it.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);
/// The most that one frame adds to the clock. An editor that is out of focus draws ten frames a
/// second, so a longer gap means that it was busy and could not have answered.
const MAX_FRAME_TIME: Duration = Duration::from_millis(125);
/// The frames that must still start once a timeout's time is up. The frame that ends a stall may
/// use up that time, and the editor has yet to answer in it.
const GRACE_FRAMES: u64 = 3;

/// Makes the two ends: one for the worker, and one for the main thread.
pub fn editor_channel() -> (EditorClient, EditorQuestions) {
    let (question_sender, question_receiver) = mpsc::unbounded_channel();
    let (clock_sender, clock_receiver) = watch::channel(FrameClock::default());
    let client = EditorClient {
        questions: question_sender,
        clock: clock_receiver,
    };
    let questions = EditorQuestions {
        receiver: question_receiver,
        clock: clock_sender,
        last_frame: Instant::now(),
    };
    (client, questions)
}

/// The asking end.
#[derive(Clone)]
pub struct EditorClient {
    questions: mpsc::UnboundedSender<EditorQuestion>,
    clock: watch::Receiver<FrameClock>,
}

/// The answering end. Dropping it ends every wait of the asking end.
pub struct EditorQuestions {
    receiver: mpsc::UnboundedReceiver<EditorQuestion>,
    clock: watch::Sender<FrameClock>,
    last_frame: Instant,
}

pub enum EditorQuestion {
    /// Asks what `class` itself declares. The reply is `None` if the engine has no such class.
    Describe {
        class: String,
        reply: oneshot::Sender<Option<EngineClass>>,
    },
    /// Asks how GDScript would declare a member of `class` itself. This is not part of `Describe`,
    /// because writing all of a class's signatures would take a whole frame.
    Signature {
        class: String,
        member: String,
        reply: oneshot::Sender<Option<String>>,
    },
    /// Asks whether `class`, one of its ancestors or one of its descendants has the member. A class
    /// that the engine lacks stands for `Object`.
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

/// A member of an engine class.
pub(crate) struct EngineMember {
    pub name: String,
    /// The class that declares it.
    pub class: String,
}

/// How much the editor has run, not counting the time for which it was busy.
#[derive(Default)]
struct FrameClock {
    time: Duration,
    frames: u64,
}

impl EditorQuestions {
    /// Advances the clock. Call it once in each frame while any work is running, or no timeout of
    /// that work will ever expire.
    pub fn start_frame(&mut self) {
        let now = Instant::now();
        let frame_time = (now - self.last_frame).min(MAX_FRAME_TIME);
        self.last_frame = now;
        self.clock.send_modify(|clock| {
            clock.time += frame_time;
            clock.frames += 1;
        });
    }

    pub fn next_question(&mut self) -> Option<EditorQuestion> {
        self.receiver.try_recv().ok()
    }
}

impl EditorClient {
    /// Waits for `work` until the editor has run for `limit`. A busy editor only makes the wait
    /// longer. Gives `None` if the time is up or the editor's end was dropped.
    pub(crate) async fn timeout<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        tokio::select! {
            biased;
            result = work => Some(result),
            () = self.sleep(limit) => None,
        }
    }

    async fn sleep(&self, duration: Duration) {
        let mut clock = self.clock.clone();
        let deadline = clock.borrow().time + duration;
        let last_frame = match clock.wait_for(|now| now.time >= deadline).await {
            Ok(now) => now.frames + GRACE_FRAMES,
            Err(_) => return,
        };
        // This fails only if the editor's end was dropped, which ends the wait too.
        let _ = clock.wait_for(|now| now.frames >= last_frame).await;
    }

    /// The members of `class` and of its ancestors, nearest first.
    pub(crate) async fn members(&self, class: &str) -> Vec<EngineMember> {
        let mut members = Vec::new();
        let mut class = class.to_owned();
        while !class.is_empty() {
            let Some(description) = self.describe(&class).await else {
                break;
            };
            for name in description.members {
                let class = class.clone();
                members.push(EngineMember { name, class });
            }
            class = description.parent;
        }
        members
    }

    async fn describe(&self, class: &str) -> Option<EngineClass> {
        let answer = self.ask(|reply| EditorQuestion::Describe {
            class: class.to_owned(),
            reply,
        });
        self.receive(answer).await?
    }

    /// How GDScript would declare a `member` of `class` itself. `None` for a constant.
    pub(crate) async fn signature(&self, class: &str, member: &str) -> Option<String> {
        let answer = self.ask(|reply| EditorQuestion::Signature {
            class: class.to_owned(),
            member: member.to_owned(),
            reply,
        });
        self.receive(answer).await?
    }

    /// Whether `class`, an ancestor or a descendant has `member`; `None` if no answer comes.
    ///
    /// The question goes out at once, so that one frame can answer many. Its timeout starts when it
    /// is awaited, so that the questions before it do not use up its time.
    pub(crate) fn may_have<'a>(
        &'a self,
        class: &str,
        member: &str,
    ) -> impl Future<Output = Option<bool>> + use<'a> {
        let answer = self.ask(|reply| EditorQuestion::MayHave {
            class: class.to_owned(),
            member: member.to_owned(),
            reply,
        });
        self.receive(answer)
    }

    fn ask<T>(
        &self,
        question: impl FnOnce(oneshot::Sender<T>) -> EditorQuestion,
    ) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        // With the other end gone the question is dropped, and that ends the wait for its answer.
        let _ = self.questions.send(question(reply));
        answer
    }

    async fn receive<T>(&self, answer: oneshot::Receiver<T>) -> Option<T> {
        self.timeout(ANSWER_TIMEOUT, answer).await?.ok()
    }
}

#[cfg(test)]
mod tests {
    use tokio::task::{JoinHandle, yield_now};
    use tokio::time::advance;

    use super::*;

    const UNFOCUSED_FRAME: Duration = Duration::from_millis(100);
    const STALL: Duration = Duration::from_secs(60);

    /// Starts a wait of one second for something that never comes.
    async fn start_waiting() -> (JoinHandle<Option<()>>, EditorQuestions) {
        let (client, questions) = editor_channel();
        let wait = tokio::spawn(async move {
            let never = std::future::pending();
            client.timeout(Duration::from_secs(1), never).await
        });
        yield_now().await;
        (wait, questions)
    }

    async fn draw(questions: &mut EditorQuestions, frames: u64, frame_time: Duration) {
        for _ in 0..frames {
            advance(frame_time).await;
            questions.start_frame();
            yield_now().await;
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_timeout_expires_in_an_unfocused_editor() {
        let (wait, mut questions) = start_waiting().await;
        draw(&mut questions, 10 + GRACE_FRAMES, UNFOCUSED_FRAME).await;
        assert!(wait.is_finished());
    }

    #[tokio::test(start_paused = true)]
    async fn a_stall_counts_as_one_frame() {
        let (wait, mut questions) = start_waiting().await;
        draw(&mut questions, 1, STALL).await;
        draw(&mut questions, 8, UNFOCUSED_FRAME).await;
        assert!(!wait.is_finished());
    }

    #[tokio::test(start_paused = true)]
    async fn the_frame_that_ends_a_stall_expires_nothing() {
        let (wait, mut questions) = start_waiting().await;
        draw(&mut questions, 99, Duration::from_millis(10)).await;
        draw(&mut questions, 1, STALL).await;
        assert!(!wait.is_finished());
    }

    #[tokio::test(start_paused = true)]
    async fn a_timeout_expires_even_if_every_frame_is_slow() {
        let (wait, mut questions) = start_waiting().await;
        draw(&mut questions, 20, STALL).await;
        assert!(wait.is_finished());
    }

    #[tokio::test(start_paused = true)]
    async fn dropping_the_editors_end_ends_a_wait() {
        let (wait, questions) = start_waiting().await;
        drop(questions);
        assert_eq!(wait.await.unwrap(), None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_question_is_answered_after_a_stall() {
        let (client, mut questions) = editor_channel();
        let answer = tokio::spawn(async move { client.may_have("Node", "name").await });
        yield_now().await;
        draw(&mut questions, 1, STALL).await;
        let Some(EditorQuestion::MayHave { reply, .. }) = questions.next_question() else {
            panic!("the question is waiting");
        };
        reply.send(true).unwrap();
        assert_eq!(answer.await.unwrap(), Some(true));
    }
}
