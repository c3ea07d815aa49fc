//! Turns a marker, a shortcut or a retry into a running job. All of them end up in `Session::begin`.

use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godex::request::marker::{self, Marker, Mode, Reading};
use godex::request::target::{self, Target};
use godex::request::{Intent, Request};
use godex::session::history::{Entry, Status};
use godex::text::document::Span;
use godex::text::one_line;
use godex::worker::Order;
use godex::worker::route::{self, Route};

use super::job::{Job, Phase};
use super::{Session, toast};
use crate::actions::{self, Action};
use crate::live::Gathering;
use crate::settings;
use crate::tab::Tab;

/// Well within the time for which the worker keeps a prepared Codex.
const ANTICIPATION_LIFE: Duration = Duration::from_secs(10);

/// What the worker was last told to expect.
pub struct Anticipation {
    shape: (Mode, bool),
    at: Instant,
}

impl Session {
    pub(super) fn anticipate(&mut self, tab: &Tab, line: usize) {
        let document = tab.document();
        let Some(Reading::Open(marker)) = document
            .lines()
            .get(line)
            .and_then(|_| marker::read(&document, line))
        else {
            return;
        };
        let block_lines = (marker.closer - marker.opener).saturating_sub(1);
        let shape = (marker.mode, route::is_involved(&marker.prompt, block_lines));
        if self
            .anticipation
            .as_ref()
            .is_some_and(|last| last.shape == shape && last.at.elapsed() < ANTICIPATION_LIFE)
        {
            return;
        }
        self.anticipation = Some(Anticipation {
            shape,
            at: Instant::now(),
        });
        self.rehearsal = Some(Gathering::of_settings());
        if let Ok(settings) = settings::read() {
            let route = Route::first(&settings, &Intent::from(&marker), block_lines);
            self.worker.anticipate(settings, route, marker.mode);
        }
    }

    pub(super) fn run_typed(&mut self, tab: &Rc<Tab>, line: &Span) {
        let reading = line
            .lines()
            .find_map(|line| marker::read(&tab.document(), line));
        if let Some(Reading::Closed(marker)) = reading {
            self.run_marker(tab, &marker);
        }
    }

    pub(super) fn run_at_caret(&mut self, tab: &Rc<Tab>, action: Action) {
        let (line, selection) = (tab.caret_line(), selected_lines(tab));
        let document = tab.document();
        let reading =
            marker::read(&document, line).or_else(|| marker::enclosing_block(&document, line));
        let target = match (
            reading.filter(|_| action == Action::Run && selection.is_none()),
            selection.clone(),
        ) {
            (Some(Reading::Closed(marker)), _) => {
                drop(document);
                return self.run_marker(tab, &marker);
            }
            (Some(Reading::Open(marker)), _) => {
                return toast(&format!("To run this marker, {}.", marker.how_to_close()));
            }
            (Some(Reading::Wrong(mistake)), _) => Err(mistake),
            (None, Some(lines)) => Target::of_selection(&document, lines),
            (None, None) => Target::of_caret(&document, line),
        };
        let prompt = match action {
            Action::FixError if !actions::has_error(&tab.edit, line as i32) => {
                return toast("This line has no error.");
            }
            Action::FixError => {
                format!(
                    "Fix the error at `{}`, and change nothing else.",
                    one_line(&document.lines()[line])
                )
            }
            _ => String::new(),
        };
        drop(document);
        let mode = if action == Action::Explain {
            Mode::Ask
        } else {
            Mode::Fix
        };
        match target {
            Ok(target) => self.begin(
                tab,
                Intent {
                    mode,
                    prompt,
                    effort: None,
                },
                target,
                None,
            ),
            Err(mistake) => toast(&mistake.to_string()),
        }
    }

    /// A result that landed is generated again. Anything else is asked again where it stands.
    pub(super) fn retry(&mut self, index: usize) {
        let job = &self.jobs[index];
        let Some((tab, target)) = job.place() else {
            return toast("The place of that request is gone.");
        };
        let (intent, revises) = match job.phase {
            Phase::Landed { .. } => (
                Intent {
                    mode: Mode::Refine,
                    prompt: String::new(),
                    effort: None,
                },
                Some(job.entry.id),
            ),
            _ => (job.entry.intent.clone(), job.revises),
        };
        let reading = target
            .markers
            .first()
            .map(|line| marker::read(&tab.document(), *line));
        let unmarked = if intent.mode == Mode::Ask {
            Ok(target)
        } else {
            Target::of_selection(&tab.document(), target.block)
        };
        match (reading, unmarked) {
            (Some(Some(Reading::Closed(marker))), _) => self.run_marker(&tab, &marker),
            (Some(_), _) => toast("That marker has changed. Close it again to run it."),
            (None, Ok(target)) => self.begin(&tab, intent, target, revises),
            (None, Err(mistake)) => toast(&mistake.to_string()),
        }
    }

    fn run_marker(&mut self, tab: &Rc<Tab>, marker: &Marker) {
        let revised = (marker.mode == Mode::Refine)
            .then(|| self.nearest_result(tab, marker.opener))
            .flatten();
        let (revises, result) = revised.unzip();
        let target = Target::of_marker(&tab.document(), marker, result);
        match target {
            Ok(target) => self.begin(tab, marker.into(), target, revises),
            Err(mistake) => {
                let own = Target {
                    block: marker.opener..marker.closer + 1,
                    markers: marker.lines(),
                };
                self.refuse(tab, marker.into(), &own, &mistake.to_string());
            }
        }
    }

    /// A result above wins a tie, and then the newer. One that was undone holds its marker again, and does not count.
    fn nearest_result(&self, tab: &Rc<Tab>, line: usize) -> Option<(u64, Range<usize>)> {
        let landed = self
            .jobs
            .iter()
            .rev()
            .filter(|job| job.is_in(tab) && matches!(job.phase, Phase::Landed { .. }));
        let results: Vec<_> = landed
            .filter_map(|job| Some((job.entry.id, job.place()?.1.block)))
            .collect();
        let document = tab.document();
        let stands = |block: &Range<usize>| {
            let mut own = block.clone().filter(|other| *other != line);
            own.clone()
                .any(|line| !document.lines()[line].trim().is_empty())
                && !own.any(|line| target::holds_marker(&document, line))
        };
        let distance = |block: &Range<usize>| {
            (
                block
                    .start
                    .saturating_sub(line)
                    .max((line + 1).saturating_sub(block.end)),
                block.start > line,
            )
        };
        results
            .into_iter()
            .filter(|(_, block)| stands(block))
            .min_by_key(|(_, block)| distance(block))
    }

    fn begin(&mut self, tab: &Rc<Tab>, intent: Intent, target: Target, revises: Option<u64>) {
        if self
            .jobs
            .iter()
            .any(|job| job.is_in(tab) && job.is_doing(&intent, &target))
        {
            return;
        }
        let settings = match settings::read() {
            Ok(settings) => settings,
            Err(error) => return self.refuse(tab, intent, &target, &error.to_string()),
        };
        let mut job = self.job(tab, intent.clone(), &target);
        let (lineage, thread) = match revises
            .and_then(|id| self.index_of(id))
            .map(|index| &mut self.jobs[index].phase)
        {
            Some(Phase::Landed { lineage, thread }) => {
                (Some(&**lineage), thread.take().map(|thread| *thread))
            }
            _ => (None, None),
        };
        let request = Request::new(intent, tab.path(), &tab.document(), target, lineage);
        let gathering = Gathering::new(
            &request.path,
            self.tabs
                .iter()
                .map(|tab| (tab.path(), tab.edit.clone()))
                .collect(),
        );
        let order = Order {
            request,
            settings,
            style: tab.style(),
            language_server_port: settings::language_server_port(),
            thread,
        };
        (job.phase, job.revises) = (Phase::Gathering(Box::new((gathering, order))), revises);
        self.anticipation = None;
        self.add(job);
    }

    fn refuse(&mut self, tab: &Rc<Tab>, intent: Intent, target: &Target, reason: &str) {
        let mut job = self.job(tab, intent, target);
        job.end(Status::Failed, reason);
        self.add(job);
    }

    /// A new job, which takes the place of any other on the same target.
    fn job(&mut self, tab: &Rc<Tab>, intent: Intent, target: &Target) -> Job {
        let is_rival = |job: &&mut Job| {
            let is_alike = |theirs: Target| match target.markers.first() {
                Some(opener) => theirs.markers.first() == Some(opener),
                None => theirs == *target && job.entry.intent.mode == intent.mode,
            };
            job.is_shown
                && job.is_in(tab)
                && job.place().is_some_and(|(_, theirs)| is_alike(theirs))
        };
        self.jobs.iter_mut().filter(is_rival).for_each(Job::dismiss);
        let mut entry = Entry::new(self.totals.requests as u64, intent, tab.path());
        entry.subject = target
            .code_lines()
            .next()
            .map(|line| one_line(&tab.document().lines()[line]))
            .unwrap_or_default();
        Job::new(entry, tab, target)
    }
}

/// A selection that ends at the start of a line does not include that line.
fn selected_lines(tab: &Tab) -> Option<Range<usize>> {
    let edit = &tab.edit;
    let end =
        || edit.get_selection_to_line() as usize + usize::from(edit.get_selection_to_column() > 0);
    edit.has_selection_ex()
        .caret_index(0)
        .done()
        .then(|| edit.get_selection_from_line() as usize..end())
}
