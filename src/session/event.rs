//! All that passes between the session and the editor.

use std::ops::Range;

use crate::change::ScriptChange;
use crate::gdscript::IndentStyle;
use crate::settings::{SettingError, Settings};
use crate::worker::{PrewarmInput, RequestInput, SetupReport, Update, VerifyInput};

/// One tab of the Script Editor. The editor chooses the number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(pub u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u64);

pub enum Event {
    Opened {
        buffer: BufferId,
        text: String,
    },
    Closed(BufferId),
    /// A key that types a character. It comes before the editor acts on it.
    KeyPressed {
        buffer: BufferId,
        character: char,
    },
    /// One step of an edit, by anyone.
    LinesEdited {
        buffer: BufferId,
        old: Range<usize>,
        new: Vec<String>,
    },
    /// The steps so far form a whole action. `carets` may be left empty, unless
    /// [`Session::needs_carets`](super::Session::needs_carets) says otherwise.
    EditEnded {
        buffer: BufferId,
        carets: Vec<Caret>,
    },
    /// What can change without a signal. It comes before each command, and after
    /// [`Effect::Refresh`].
    Refreshed {
        settings: Result<Settings, SettingError>,
        scripts: Vec<ScriptInfo>,
    },
    /// A file was saved, added, moved or removed.
    ProjectChanged,
    /// A shortcut, a menu item or the palette. With no script in front, there is no cursor.
    Command {
        action: Action,
        cursor: Option<Cursor>,
    },
    /// A button of the panel.
    PanelCommand {
        action: Action,
        job: JobId,
    },
    Worker {
        job: JobId,
        update: Update,
    },
    /// [`Effect::Write`] is done, and its edits have come as events.
    Written(JobId),
    /// A buffer did not hold the expected text, so nothing was written. Its text has come as an
    /// edit.
    NotWritten(JobId),
    SetupChecked(SetupReport),
    /// Work outside the session panicked, for this job or for none.
    Panicked(Option<JobId>),
    /// Comes once in each frame while the session is animated.
    Frame,
}

pub enum Effect {
    /// Send [`Event::Refreshed`] in this frame: the user is waiting.
    Refresh,
    Prewarm(PrewarmInput),
    /// This and `Verify` take the place of the job's earlier work.
    Ask {
        job: JobId,
        input: Box<RequestInput>,
    },
    Verify {
        job: JobId,
        input: Box<VerifyInput>,
    },
    Stop(JobId),
    /// Write all of these or none, at once, and answer with `Written` or `NotWritten`.
    Write {
        job: JobId,
        writes: Vec<BufferWrite>,
    },
    CheckSetup {
        settings: Settings,
        with_language_server: bool,
    },
    /// The models and efforts that the settings can offer may have changed.
    OfferChoices,
    /// A report for Output.
    Print(String),
    Toast(String),
    Copy(String),
    Jump {
        buffer: BufferId,
        line: Option<usize>,
    },
    /// Choose the job in the panel.
    Select(JobId),
    /// Open the panel at the job, and leave the keyboard where it is.
    Reveal(JobId),
    ShowSetup,
    FocusPanel,
    Redraw,
}

pub struct BufferWrite {
    pub buffer: BufferId,
    pub change: ScriptChange,
    /// A caret that is still on one of these lines goes to the end of `last_line`.
    pub caret_leaves: Vec<usize>,
    /// The result's last line, once it is written.
    pub last_line: usize,
}

/// All that a user can ask for without a marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Run,
    Explain,
    FixError,
    Accept,
    Reject,
    Copy,
    Cancel,
    Retry,
    Jump,
    Panel,
    Setup,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caret {
    pub line: usize,
    /// In characters, as Godot counts.
    pub column: usize,
}

/// Where the user is, in the script in front.
#[derive(Debug, Clone)]
pub struct Cursor {
    pub buffer: BufferId,
    pub line: usize,
    pub selection: Option<Range<Caret>>,
    /// True if the editor has marked `line` as having an error.
    pub is_on_error: bool,
}

pub struct ScriptInfo {
    pub buffer: BufferId,
    pub path: String,
    pub style: IndentStyle,
}

impl Effect {
    /// The job that cannot go on if carrying this out fails.
    pub fn job(&self) -> Option<JobId> {
        match self {
            Self::Ask { job, .. } | Self::Verify { job, .. } | Self::Write { job, .. } => {
                Some(*job)
            }
            _ => None,
        }
    }
}
