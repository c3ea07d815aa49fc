//! The request loop: ask, then escalate, repair or stop.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{Instant, timeout, timeout_at};

use super::repair::RepairPolicy;
use super::route::Route;
use super::services::Services;
use super::{Checked, Dialogue, Failure, Finished, Outcome, Progress, Stage, Update, VerifyInput};
use crate::change::answer::{self, Answer, CodeAnswer};
use crate::change::schema::Schema;
use crate::change::{EditError, Proposal};
use crate::codex::{Catalog, Launch, Message};
use crate::gdscript::Script;
use crate::project::EditorSnapshot;
use crate::prompt::message::{self, Question};
use crate::prompt::{self, Briefing, Facts, Query, context};
use crate::request::Request;
use crate::request::marker::Mode;
use crate::settings::Settings;
use crate::text::one_line;

/// The request does not wait longer than this for the compiler's view of the block.
const DIAGNOSIS_TIMEOUT: Duration = Duration::from_secs(1);

pub struct RequestInput {
    pub request: Arc<Request>,
    pub settings: Settings,
    /// The conversation that the request goes on with.
    pub dialogue: Option<Dialogue>,
    /// If the request is asked again because the script changed, what broke the last answer.
    pub outdated_by: Vec<String>,
}

struct Attempts {
    services: Arc<Services>,
    request: Arc<Request>,
    settings: Settings,
    port: u16,
    updates: UnboundedSender<Update>,
    policy: RepairPolicy,
    dialogue: Option<Dialogue>,
    turns_before: usize,
    /// It moves on by the time that the check takes, so that a busy editor costs no answer.
    deadline: Instant,
}

/// All that the first turn needs.
struct Opening {
    facts: Facts,
    catalog: Arc<Catalog>,
    route: Route,
    dialogue: Dialogue,
    message: Message,
}

pub async fn run(
    services: Arc<Services>,
    input: RequestInput,
    editor: EditorSnapshot,
    port: u16,
    updates: UnboundedSender<Update>,
) {
    if services.request_slots.available_permits() == 0 {
        let _ = updates.send(Update::Progress(Progress::Stage(Stage::Waiting)));
    }
    let _slot = services.request_slots.acquire().await;
    let time = Duration::from_secs(input.settings.request_timeout_sec.into());
    let mut attempts = Attempts {
        services: Arc::clone(&services),
        request: input.request,
        settings: input.settings,
        port,
        updates,
        policy: RepairPolicy::default(),
        dialogue: input.dialogue,
        turns_before: 0,
        deadline: Instant::now() + time,
    };
    let is_repair = !input.outdated_by.is_empty();
    attempts.send(Progress::Stage(if is_repair {
        Stage::Repairing
    } else {
        Stage::Thinking
    }));

    let outcome = match attempts.run(editor, &input.outdated_by).await {
        Ok(outcome) => outcome,
        Err(failure) => attempts.fall_back(failure),
    };
    let finished = Finished {
        outcome,
        turns_before: attempts.turns_before,
        dialogue: attempts.dialogue,
    };
    let _ = attempts.updates.send(Update::Finished(Box::new(finished)));
}

impl Attempts {
    async fn run(
        &mut self,
        editor: EditorSnapshot,
        outdated_by: &[String],
    ) -> Result<Outcome, Failure> {
        let opening = timeout_at(self.deadline, self.open(editor, outdated_by)).await;
        let Opening {
            facts,
            catalog,
            mut route,
            mut dialogue,
            mut message,
        } = opening.map_err(|_| self.timed_out())??;
        let shape = self.request.shape;
        loop {
            let reply = self.turn(&mut dialogue, &route, &catalog, message).await?;
            let mut stage = Stage::Repairing;
            let follow_up = match answer::parse(shape, reply.as_deref()) {
                Ok(Answer::Explanation { markdown, summary }) => {
                    return Ok(Outcome::Explanation { markdown, summary });
                }
                Ok(Answer::Decline { reason }) => return Err(Failure::Declined(reason)),
                Ok(Answer::Escalate { to }) => {
                    let higher = to.and_then(|to| route.escalate(&self.settings, &catalog, to));
                    route = higher.ok_or(Failure::NoHigherEffort)?;
                    stage = Stage::Escalating;
                    Some(message::escalated(&route.resolve(&catalog).effort))
                }
                Ok(Answer::Code(answer)) => {
                    let checked = self.check(answer, &facts).await;
                    self.policy.judge(checked)
                }
                Err(error) => self.policy.judge_unreadable(error, &Schema::of(shape).text),
            };
            let Some(text) = follow_up else {
                self.dialogue = Some(dialogue);
                return self.policy.take_best().ok_or(Failure::Bug);
            };
            self.send(Progress::Stage(stage));
            message = Message {
                text,
                images: Vec::new(),
            };
        }
    }

    /// Gathers the facts, gets a Codex ready and writes the first message.
    async fn open(
        &mut self,
        editor: EditorSnapshot,
        outdated_by: &[String],
    ) -> Result<Opening, Failure> {
        let request = Arc::clone(&self.request);
        let launch = self.services.launch(&self.settings)?;
        let mut task = context::task(&self.services.root, request.intent.mode, request.shape)?;
        self.send(Progress::Instructions(launch.instructions.clone()));

        let text: Arc<str> = request.shown.unmarked_text().into();
        let script = Script::new(&text);
        let (facts, catalog, diagnostics) = tokio::join!(
            self.gather(Arc::clone(&text), editor),
            self.services.codex.catalog(&launch),
            self.diagnose(&text, &script)
        );
        let facts = facts?;
        let catalog = catalog?;
        // Local servers such as llama.cpp's drop the schema without a word, and then only the
        // prompt can give it.
        if !self.settings.use_output_schema || catalog.open {
            task.push(message::shape(&Schema::of(request.shape).text));
        }

        let mut dialogue = self.take_dialogue(launch).await;
        self.turns_before = dialogue.conversation.turns();
        let block_lines = request.shown.target.code_lines().count();
        let route = Route::first(&self.settings, &request.intent, block_lines);
        let mut earlier_prompts = &request.revision.earlier_prompts[..];
        if self.turns_before > 0 {
            earlier_prompts = &[];
        }
        let question = Question {
            request: &request,
            script: &script,
            facts: &facts,
            diagnostics: &diagnostics,
            outdated_by,
            earlier_prompts,
            effort: &route.resolve(&catalog).effort,
        };
        let mut parts = dialogue.briefing.update(self.turns_before, &facts, task);
        parts.push(question.text());
        let message = Message {
            text: parts.join("\n\n"),
            images: facts.images.clone(),
        };
        Ok(Opening {
            facts,
            catalog,
            route,
            dialogue,
            message,
        })
    }

    /// The conversation to go on with, unless Codex would now be started in another way.
    async fn take_dialogue(&mut self, launch: Launch) -> Dialogue {
        if let Some(mut dialogue) = self.dialogue.take()
            && *dialogue.conversation.launch() == launch
        {
            if let Some(turns) = self.request.revision.rolls_back_to {
                dialogue.conversation.rewind(turns);
                dialogue.briefing.rewind(turns);
            }
            return dialogue;
        }
        let services = &self.services;
        Dialogue {
            conversation: services.prewarmed.claim(&services.codex, launch).await,
            briefing: Briefing::default(),
        }
    }

    async fn gather(&self, text: Arc<str>, editor: EditorSnapshot) -> Result<Facts, Failure> {
        let project = Arc::clone(&self.services.project);
        let request = Arc::clone(&self.request);
        let gathering = tokio::task::spawn_blocking(move || {
            let query = Query {
                path: &request.shown.path,
                script: &Script::new(&text),
                target: request.shown.target.block.clone(),
                prompt: &request.intent.prompt,
                live: &editor,
                is_question: request.intent.mode == Mode::Ask,
            };
            prompt::gather(&project, &query)
        });
        Ok(gathering.await.map_err(|_| Failure::Bug)??)
    }

    /// What the compiler has against the block as it is. The request goes on without, if it must.
    async fn diagnose(&self, text: &str, script: &Script<'_>) -> Vec<String> {
        let shown = &self.request.shown;
        if !matches!(self.request.intent.mode, Mode::Fix | Mode::Ask) || !shown.target.has_code() {
            return Vec::new();
        }
        let block = shown.target.block.clone();
        let diagnosis = self
            .services
            .checker
            .diagnose_block(self.port, &shown.path, text, block);
        let Ok(Ok(diagnostics)) = timeout(DIAGNOSIS_TIMEOUT, diagnosis).await else {
            return Vec::new();
        };
        let mut lines = Vec::new();
        for found in diagnostics {
            let code = one_line(script.lines[found.line].text);
            lines.push(format!(
                "{:?} at `{code}`: {}",
                found.severity, found.message
            ));
        }
        lines
    }

    /// Runs one turn, and gives the model's last message.
    async fn turn(
        &self,
        dialogue: &mut Dialogue,
        route: &Route,
        catalog: &Catalog,
        message: Message,
    ) -> Result<Option<String>, Failure> {
        let choice = route.resolve(catalog);
        let options = choice.options(&self.settings, self.request.shape);
        self.send(Progress::Attempt {
            choice,
            message: message.text.clone(),
        });
        let turn = dialogue
            .conversation
            .turn(&options, message, |event| self.send(Progress::Codex(event)));
        let reply = timeout_at(self.deadline, turn)
            .await
            .map_err(|_| self.timed_out())??;
        self.send(Progress::Replied {
            usage: reply.usage,
            sent: reply.sent,
        });
        Ok(reply.text)
    }

    /// Fits the answer into the request's snapshot and has that compiled.
    async fn check(&mut self, answer: CodeAnswer, facts: &Facts) -> Result<Checked, EditError> {
        let input = VerifyInput {
            proposal: Arc::new(Proposal::new(&self.request, &answer)?),
            summary: answer.summary,
            symbols: facts.symbols.clone(),
            snapshot: Arc::clone(&self.request.snapshot),
            compiles: self.settings.check_before_apply,
        };
        if input.compiles {
            self.send(Progress::Stage(Stage::Checking));
        }
        let start = Instant::now();
        let checked = input.run(&self.services.checker, self.port).await;
        self.deadline += start.elapsed();
        checked
    }

    /// A repair that fails, is declined or runs out of time does not cost the user the answer
    /// before.
    fn fall_back(&mut self, failure: Failure) -> Outcome {
        match (self.policy.take_best(), failure) {
            (Some(Outcome::Failed(_)), declined @ Failure::Declined(_)) => {
                Outcome::Failed(declined)
            }
            (Some(best), failure) => {
                self.send(Progress::RepairFailed(failure));
                best
            }
            (None, failure) => Outcome::Failed(failure),
        }
    }

    fn timed_out(&self) -> Failure {
        Failure::Timeout {
            seconds: self.settings.request_timeout_sec,
        }
    }

    fn send(&self, progress: Progress) {
        let _ = self.updates.send(Update::Progress(progress));
    }
}
