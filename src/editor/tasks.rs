//! The worker, and each piece of work that it is doing for the session.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;

use godex::project::{EditorQuestions, editor_channel};
use godex::session::{Event, JobId};
use godex::settings::Settings;
use godex::worker::{PrewarmInput, RequestInput, SetupReport, Task, Update, VerifyInput, Worker};

use crate::snapshot::SnapshotReader;
use crate::tab::Tab;
use crate::{class_db, settings};

pub struct Tasks {
    /// Dropped before the worker that runs them.
    jobs: BTreeMap<JobId, JobTask>,
    setup_check: Option<Task<SetupReport>>,
    worker: Worker,
    questions: EditorQuestions,
    /// Reads ahead what the next request will need of the project's settings.
    prewarm_reader: Option<SnapshotReader>,
}

enum JobTask {
    /// The editor's state is being copied, a slice in each frame.
    Reading(Box<SnapshotReader>, Box<RequestInput>),
    Running(Task<Update>),
}

impl Tasks {
    pub fn new(project_root: PathBuf) -> io::Result<Self> {
        let (editor, questions) = editor_channel();
        Ok(Self {
            jobs: BTreeMap::new(),
            setup_check: None,
            worker: Worker::new(project_root, editor)?,
            questions,
            prewarm_reader: None,
        })
    }

    pub fn jobs(&self) -> Vec<JobId> {
        self.jobs.keys().copied().collect()
    }

    /// True while frames are needed for work that belongs to no job.
    pub fn is_busy(&self) -> bool {
        self.setup_check.is_some() || self.prewarm_reader.is_some()
    }

    pub fn prewarm(&mut self, input: PrewarmInput) {
        self.prewarm_reader = Some(SnapshotReader::of_settings());
        self.worker.prewarm(input);
    }

    pub fn ask(&mut self, job: JobId, input: Box<RequestInput>, tabs: &[Rc<Tab>]) {
        let reader = SnapshotReader::new(&input.request.snapshot.path, tabs);
        self.jobs
            .insert(job, JobTask::Reading(Box::new(reader), input));
    }

    pub fn verify(&mut self, job: JobId, input: VerifyInput) {
        let task = self.worker.verify(input, settings::language_server_port());
        self.jobs.insert(job, JobTask::Running(task));
    }

    pub fn stop(&mut self, job: JobId) {
        self.jobs.remove(&job);
    }

    pub fn check_setup(&mut self, settings: Settings, with_language_server: bool) {
        let mut port = None;
        if with_language_server {
            port = Some(settings::language_server_port());
        }
        self.setup_check = Some(self.worker.check_setup(settings, port));
    }

    /// Does a frame's share of the work that belongs to no job. Gives a finished set-up report.
    pub fn advance(&mut self) -> Option<SetupReport> {
        class_db::serve(&mut self.questions);
        if let Some(mut reader) = self.prewarm_reader.take()
            && reader.step().is_none()
        {
            self.prewarm_reader = Some(reader);
        }
        let mut task = self.setup_check.take()?;
        let report = task.poll();
        if report.is_none() && !task.has_ended() {
            self.setup_check = Some(task);
        }
        report
    }

    /// The job's next event. `None` means that there is no more in this frame.
    pub fn poll(&mut self, job: JobId) -> Option<Event> {
        match self.jobs.remove(&job)? {
            JobTask::Reading(mut reader, input) => {
                let next = match reader.step() {
                    Some(snapshot) => {
                        let port = settings::language_server_port();
                        JobTask::Running(self.worker.ask(*input, snapshot, port))
                    }
                    None => JobTask::Reading(reader, input),
                };
                self.jobs.insert(job, next);
                None
            }
            JobTask::Running(task) if task.has_ended() => Some(Event::Panicked(Some(job))),
            JobTask::Running(mut task) => {
                let update = task.poll();
                if matches!(update, None | Some(Update::Progress(_))) {
                    self.jobs.insert(job, JobTask::Running(task));
                }
                update.map(|update| Event::Worker { job, update })
            }
        }
    }
}
