//! A checker joined to a real editor, for the tests and the benchmark.
//!
//! The rig stands in for the plugin. The editor sends it a byte in each frame, and only then does
//! it advance the frame clock and answer questions about classes.

use std::collections::HashMap;
use std::iter::successors;
use std::net::Ipv4Addr;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use godex::check::{Candidate, Checker, Diagnostic, Severity, Verdict};
use godex::gdscript::Script;
use godex::project::{
    EditorClient, EditorQuestion, EditorQuestions, EditorSnapshot, EngineClass, Project, Symbols,
    editor_channel,
};
use godex::prompt::{Query, gather};
use godex_testkit::editor::Editor;
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

/// More than the size up to which a script is compiled whole.
const PADDING_BYTES: usize = 40 * 1024;

const READ_CLASS_DB: &str = "
    var classes = {}
    for name in ClassDB.get_class_list():
        var members = Array(ClassDB.class_get_integer_constant_list(name, true))
        for info in ClassDB.class_get_method_list(name, true):
            members.append(info.name)
        for info in ClassDB.class_get_signal_list(name, true):
            members.append(info.name)
        for info in ClassDB.class_get_property_list(name, true):
            if info.type != TYPE_NIL or info.usage & PROPERTY_USAGE_NIL_IS_VARIANT:
                members.append(info.name)
        classes[name] = [ClassDB.get_parent_class(name), members]
    return classes";

const REPORT_FRAMES: &str = "
    var peer = StreamPeerTCP.new()
    peer.connect_to_host('127.0.0.1', int(args))
    while peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
        await d.frames(1)
    peer.set_no_delay(true)
    d.kept.frame_peer = peer
    d.get_tree().process_frame.connect(peer.put_u8.bind(0))";

pub struct Rig {
    pub editor: Editor,
    /// It has not connected yet when the rig is new.
    pub checker: Checker,
    pub runtime: Runtime,
    pub live: EditorSnapshot,
    project: Project,
}

impl Rig {
    pub fn new(editor: Editor) -> Self {
        let runtime = Runtime::new().expect("a runtime starts");
        let client = follow_frames(&editor, &runtime);
        let root = editor.run("return ProjectSettings.globalize_path('res://')");
        let root = PathBuf::from(root.as_str().expect("a path is text"));
        let scout = Checker::new(root.clone(), client.clone());
        editor.wait_until(|editor| runtime.block_on(scout.connect(editor.lsp_port())).is_ok());
        Self {
            project: Project::new(editor.project().into()),
            editor,
            checker: Checker::new(root, client),
            runtime,
            live: EditorSnapshot::default(),
        }
    }

    pub fn symbols(&self, path: &str, text: &str) -> Symbols {
        let query = Query {
            path,
            script: &Script::new(text),
            target: 0..1,
            prompt: "",
            live: &self.live,
            is_question: false,
        };
        let facts = gather(&self.project, &query).expect("the prompt mentions nothing");
        facts.symbols
    }

    /// The verdict on an edit, and the time that the check took.
    pub fn check(&self, path: &str, edit: &ScriptEdit) -> (Verdict, Duration) {
        let candidate = Candidate {
            path,
            before: &edit.before,
            after: &edit.after,
            written: &edit.written,
            symbols: &self.symbols(path, &edit.before),
        };
        let start = Instant::now();
        let check = self.checker.check(self.editor.lsp_port(), &candidate);
        (self.runtime.block_on(check), start.elapsed())
    }

    /// The errors that Godot finds in the whole of `text`.
    pub fn errors(&self, path: &str, text: &str) -> Vec<Diagnostic> {
        let diagnose = self.checker.diagnose(self.editor.lsp_port(), path, text);
        let mut errors = self.runtime.block_on(diagnose).expect("the server answers");
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
        errors
    }
}

pub struct ScriptEdit {
    pub before: String,
    pub after: String,
    pub written: Vec<Range<usize>>,
}

impl ScriptEdit {
    /// The same edit in a script that a comment makes too long to be compiled whole.
    pub fn in_long_script(&self) -> Self {
        let padding = "#".repeat(PADDING_BYTES);
        Self {
            before: format!("{}\n{padding}", self.before),
            after: format!("{}\n{padding}", self.after),
            written: self.written.clone(),
        }
    }
}

fn follow_frames(editor: &Editor, runtime: &Runtime) -> EditorClient {
    let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    let listener = listener.expect("a loopback port is free");
    let address = listener.local_addr().expect("the listener has an address");
    let (client, questions) = editor_channel();
    runtime.spawn(serve(listener, ClassDbCopy::read(editor), questions));
    editor.run_with(REPORT_FRAMES, address.port());
    client
}

/// Does the plugin's part in each of the editor's frames, until the editor ends.
async fn serve(listener: TcpListener, classes: ClassDbCopy, mut questions: EditorQuestions) {
    let (mut frames, _) = listener.accept().await.expect("the editor connects");
    while frames.read_u8().await.is_ok() {
        questions.start_frame();
        while let Some(question) = questions.next_question() {
            classes.answer(question);
        }
    }
}

/// The plugin answers from ClassDB itself. This copy gives `Class.member` for a signature.
struct ClassDbCopy(HashMap<String, EngineClass>);

impl ClassDbCopy {
    fn read(editor: &Editor) -> Self {
        let entries: HashMap<String, (String, Vec<String>)> =
            serde_json::from_value(editor.run(READ_CLASS_DB)).expect("ClassDB has this shape");
        let mut classes = HashMap::new();
        for (name, (parent, members)) in entries {
            classes.insert(name, EngineClass { parent, members });
        }
        Self(classes)
    }

    /// A reply fails only if its check was cancelled.
    fn answer(&self, question: EditorQuestion) {
        match question {
            EditorQuestion::Describe { class, reply } => {
                let _ = reply.send(self.0.get(&class).cloned());
            }
            EditorQuestion::Signature {
                class,
                member,
                reply,
            } => {
                let _ = reply.send(Some(format!("{class}.{member}")));
            }
            EditorQuestion::MayHave {
                class,
                member,
                reply,
            } => {
                let _ = reply.send(self.may_have(&class, &member));
            }
        }
    }

    fn may_have(&self, class: &str, member: &str) -> bool {
        let is_known = self.0.contains_key(class);
        let class = if is_known { class } else { "Object" };
        for (owner, description) in &self.0 {
            if description.members.iter().any(|name| name == member)
                && (self.inherits(class, owner) || self.inherits(owner, class))
            {
                return true;
            }
        }
        false
    }

    /// True if `class` is `base` or one of its descendants.
    fn inherits(&self, class: &str, base: &str) -> bool {
        let mut ancestors = successors(Some(class), |class| Some(&self.0.get(*class)?.parent));
        ancestors.any(|ancestor| ancestor == base)
    }
}
