//! The request loop: attempt, then escalate, repair or stop, under one deadline.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::{Order, Services, Thread, Update, standby};
use crate::change::answer::{self, Answer, Body};
use crate::change::declare;
use crate::change::edit::{self, Proposal};
use crate::change::fit::{self, Flaw};
use crate::check::{Candidate, Diagnostic, Problem};
use crate::codex::Message;
use crate::gdscript::Script;
use crate::project::EditorSnapshot;
use crate::prompt::Facts;
use crate::prompt::Query;
use crate::prompt::context;
use crate::prompt::message as prompt;
use crate::request::Lineage;
use crate::request::marker::Mode;
use crate::session::history::{Progress, Stage};
use crate::worker::policy::{Checked, Outcome, Policy, Step};
use crate::worker::route::Route;

/// The request does not wait longer than this for the compiler's view of the block.
const DIAGNOSIS_PATIENCE: Duration = Duration::from_secs(1);

pub struct Finished {
    pub outcome: Outcome,
    pub lineage: Lineage,
    pub thread: Option<Thread>,
}

/// Every error of the parts says what to do, so the loop only passes it on.
type Failure = Box<dyn std::error::Error + Send + Sync>;

struct Conduct {
    services: Arc<Services>,
    order: Arc<Order>,
    news: UnboundedSender<Update>,
    policy: Policy,
    thread: Option<Thread>,
    turns_before: usize,
}

pub async fn run(
    services: Arc<Services>,
    mut order: Order,
    live: EditorSnapshot,
    news: UnboundedSender<Update>,
) {
    let (thread, seconds) = (order.thread.take(), order.settings.request_timeout_sec);
    let (order, policy) = (Arc::new(order), Policy::default());
    let mut conduct = Conduct {
        services: Arc::clone(&services),
        order,
        news,
        policy,
        thread,
        turns_before: 0,
    };
    if services.slots.available_permits() == 0 {
        conduct.tell(Progress::Stage(Stage::Waiting));
    }
    let _slot = services.slots.acquire().await;
    conduct.tell(Progress::Stage(Stage::Thinking));
    let outcome = match tokio::time::timeout(Duration::from_secs(seconds.into()), conduct.converse(live)).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(failure)) => conduct.give_up(failure.to_string()),
        Err(_) => conduct.give_up(format!(
            "No answer within {seconds} s. Run it again, or raise GodexCLI/request_timeout_sec in Editor Settings."
        )),
    };
    let lineage = Lineage::of(&conduct.order.request, conduct.turns_before);
    let _ = conduct.news.send(Update::Finished(Box::new(Finished {
        outcome,
        lineage,
        thread: conduct.thread,
    })));
}

impl Conduct {
    async fn converse(&mut self, live: EditorSnapshot) -> Result<Outcome, Failure> {
        let (services, order) = (Arc::clone(&self.services), Arc::clone(&self.order));
        let (request, settings, shape) = (&order.request, &order.settings, order.request.shape);
        let launch = services.launch(settings)?;
        let mut task = context::task(&services.root, request.intent.mode, shape)?;
        self.tell(Progress::Instructions(launch.instructions.clone()));
        let (facts, catalog, diagnostics) = tokio::join!(
            self.gather(live),
            services.codex.catalog(&launch),
            self.diagnose()
        );
        let (facts, catalog, script) = (facts?, catalog?, request.script());
        // Local servers such as llama.cpp's drop the schema without a word, and then only the prompt can give it.
        let is_held_to_schema = settings.use_output_schema && !catalog.open;
        task.extend((!is_held_to_schema).then(|| prompt::shape(&answer::schema(shape).text)));

        let mut thread = match self
            .thread
            .take()
            .filter(|thread| *thread.conversation.launch() == launch)
        {
            Some(thread) => thread,
            None => Thread {
                conversation: standby::claim(&services, launch).await,
                briefing: Default::default(),
            },
        };
        request.roll_back.into_iter().for_each(|turns| {
            thread.conversation.rewind(turns);
            thread.briefing.rewind(turns)
        });
        self.turns_before = thread.conversation.turns();
        let mut route = Route::first(
            settings,
            &request.intent,
            request.target.code_lines().count(),
        );
        let earlier: &[String] = if self.turns_before == 0 {
            &request.earlier_prompts
        } else {
            &[]
        };
        let question = prompt::question(
            request,
            &script,
            &facts,
            earlier,
            &diagnostics,
            route.resolve(&catalog).effort.name(),
        );
        let text = [
            thread.briefing.update(self.turns_before, &facts, task),
            vec![question],
        ]
        .concat()
        .join("\n\n");
        let mut message = Message {
            text,
            images: facts.images.clone(),
        };

        let outcome = loop {
            let choice = route.resolve(&catalog);
            let options = choice.options(settings, shape);
            self.tell(Progress::Attempt {
                choice,
                message: message.text.clone(),
            });
            let reply = thread
                .conversation
                .turn(&options, message, |event| self.tell(Progress::Codex(event)))
                .await?;
            self.tell(Progress::Replied {
                usage: reply.usage,
                sent: reply.sent,
            });
            let (stage, text) = match answer::parse(shape, reply.text.as_deref())? {
                Answer::Explanation { markdown, summary } => {
                    break Outcome::Explanation { markdown, summary };
                }
                Answer::Decline { reason } => break self.policy.settle(Outcome::Declined(reason)),
                Answer::Escalate { to } => {
                    route = route.escalate(settings, &catalog, &to).ok_or(
                        "The model asked for more effort but named no higher one. Ask for less at once, or close with /4#.",
                    )?;
                    (
                        Stage::Escalating,
                        prompt::escalated(route.resolve(&catalog).effort.name()),
                    )
                }
                Answer::Change {
                    body,
                    declarations,
                    summary,
                } => {
                    let checked = self.examine(&script, &facts, &body, &declarations).await;
                    match self
                        .policy
                        .judge(checked.map(|checked| Checked { summary, ..checked }))
                    {
                        Step::Finish(outcome) => break outcome,
                        Step::Repair(text) => (Stage::Repairing, text),
                    }
                }
            };
            self.tell(Progress::Stage(stage));
            message = Message {
                text,
                images: Vec::new(),
            };
        };
        self.thread = Some(thread);
        Ok(outcome)
    }

    async fn gather(&self, live: EditorSnapshot) -> Result<Facts, Failure> {
        let (project, order) = (Arc::clone(&self.services.project), Arc::clone(&self.order));
        let gather = move || {
            let request = &order.request;
            let (script, target) = (request.script(), request.target.block.clone());
            let query = Query {
                path: &request.path,
                script: &script,
                target,
                prompt: &request.intent.prompt,
                live: &live,
                is_question: request.intent.mode == Mode::Ask,
            };
            crate::prompt::gather(&project, &query)
        };
        Ok(tokio::task::spawn_blocking(gather).await??)
    }

    /// What the compiler has against the block as it is. The request goes on without, if it must.
    async fn diagnose(&self) -> Vec<Diagnostic> {
        let Order {
            request,
            language_server_port: port,
            ..
        } = &*self.order;
        if !matches!(request.intent.mode, Mode::Fix | Mode::Ask)
            || request.target.code_lines().next().is_none()
        {
            return Vec::new();
        }
        let found = self.services.checker.diagnose_block(
            *port,
            &request.path,
            &request.text,
            request.target.block.clone(),
        );
        tokio::time::timeout(DIAGNOSIS_PATIENCE, found)
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default()
    }

    /// Fits the answer into the request's snapshot and has that compiled.
    async fn examine(
        &self,
        script: &Script<'_>,
        facts: &Facts,
        body: &Body,
        declarations: &[String],
    ) -> Result<Checked, Flaw> {
        let Order {
            request,
            settings,
            style,
            language_server_port,
            ..
        } = &*self.order;
        let proposal = Proposal {
            code: fit::lines(body, &request.target.code(script), &request.intent.prompt)?,
            declarations: declare::read(declarations)?,
            earlier: request.earlier_declarations.clone(),
            roll_back: request.roll_back.is_some(),
        };
        let plan = edit::plan(script, &request.target, &proposal, *style)?;
        if !settings.check_before_apply {
            return Ok(Checked {
                proposal,
                ..Checked::default()
            });
        }
        self.tell(Progress::Stage(Stage::Checking));
        let after = plan.applied_to(script).join("\n");
        let candidate = Candidate {
            path: &request.path,
            before: &request.text,
            after: &after,
            written: &plan.written,
            symbols: &facts.symbols,
        };
        let verdict = self
            .services
            .checker
            .check(*language_server_port, &candidate)
            .await;
        let worded = |problems: Vec<Problem>| -> Vec<String> {
            problems.iter().map(Problem::to_string).collect()
        };
        Ok(Checked {
            proposal,
            summary: String::new(),
            errors: worded(verdict.errors),
            doubts: [worded(verdict.doubts), plan.refused].concat(),
            unchecked: verdict.unchecked.map(|why| why.to_string()),
        })
    }

    fn give_up(&mut self, failure: String) -> Outcome {
        self.policy.settle(Outcome::Failed(failure))
    }

    fn tell(&self, progress: Progress) {
        let _ = self.news.send(Update::Progress(progress));
    }
}
