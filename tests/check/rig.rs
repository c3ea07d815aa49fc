//! A checker joined to a real editor, for tests and the benchmark.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use godex::check::{Candidate, Checker, Verdict};
use godex::gdscript::Script;
use godex::project::EditorQuestion;
use godex::project::EditorQuestions;
use godex::project::EditorSnapshot;
use godex::project::EngineClass;
use godex::project::Project;
use godex::project::Symbols;
use godex::project::editor_channel;
use godex::prompt::Query;
use godex_testkit::editor::Editor;
use tokio::runtime::Runtime;
use tokio::time::MissedTickBehavior;

/// The focused editor's frame, which is how often the plugin answers questions about classes.
const FRAME: Duration = Duration::from_micros(6900);

/// The plugin answers from ClassDB directly. Here a copy of it does, with `EngineClass.member` for a signature.
const READ_CLASS_DB: &str = "
    var classes = {}
    for name in ClassDB.get_class_list():
        var members = Array(ClassDB.class_get_integer_constant_list(name, true))
        for info in ClassDB.class_get_method_list(name, true) + ClassDB.class_get_signal_list(name, true):
            members.append(info.name)
        for info in ClassDB.class_get_property_list(name, true):
            if info.type != TYPE_NIL or info.usage & PROPERTY_USAGE_NIL_IS_VARIANT:
                members.append(info.name)
        classes[name] = [ClassDB.get_parent_class(name), members]
    return classes";

/// Each class's parent and members.
type ClassDb = HashMap<String, (String, Vec<String>)>;

pub struct Rig {
    pub editor: Editor,
    pub checker: Checker,
    pub runtime: Runtime,
    pub live: EditorSnapshot,
    project: Project,
}

impl Rig {
    pub fn new(editor: Editor) -> Self {
        let runtime = Runtime::new().expect("a runtime starts");
        let database =
            serde_json::from_value(editor.run(READ_CLASS_DB)).expect("ClassDB has this shape");
        let (classes, questions) = editor_channel();
        runtime.spawn(answer(Arc::new(database), questions));
        let root = editor.run("return ProjectSettings.globalize_path('res://')");
        let checker = Checker::new(root.as_str().expect("a path is text").into(), classes);
        editor.wait_until(|editor| runtime.block_on(checker.connect(editor.lsp_port())).is_ok());
        Self {
            project: Project::new(editor.project().into()),
            editor,
            checker,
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
        godex::prompt::gather(&self.project, &query)
            .expect("the prompt mentions nothing")
            .symbols
    }

    pub fn check(
        &self,
        path: &str,
        before: &str,
        after: &str,
        written: &[Range<usize>],
    ) -> (Verdict, Duration) {
        let candidate = Candidate {
            path,
            before,
            after,
            written,
            symbols: &self.symbols(path, before),
        };
        let start = Instant::now();
        let verdict = self
            .runtime
            .block_on(self.checker.check(self.editor.lsp_port(), &candidate));
        (verdict, start.elapsed())
    }
}

async fn answer(database: Arc<ClassDb>, mut questions: EditorQuestions) {
    let mut frames = tokio::time::interval(FRAME);
    frames.set_missed_tick_behavior(MissedTickBehavior::Skip);
    while !questions.is_closed() {
        frames.tick().await;
        while let Some(question) = questions.next_question() {
            match question {
                EditorQuestion::Describe { class, reply } => {
                    drop(reply.send(describe(&database, &class)))
                }
                EditorQuestion::Signature {
                    class,
                    member,
                    reply,
                } => drop(reply.send(Some(format!("{class}.{member}")))),
                EditorQuestion::MayHave {
                    class,
                    member,
                    reply,
                } => {
                    let _ = reply.send(may_have(&database, &class, &member));
                }
            }
        }
    }
}

fn describe(database: &ClassDb, class: &str) -> Option<EngineClass> {
    database
        .get(class)
        .cloned()
        .map(|(parent, members)| EngineClass { parent, members })
}

fn may_have(database: &ClassDb, class: &str, member: &str) -> bool {
    let class = if database.contains_key(class) {
        class
    } else {
        "Object"
    };
    let lineage = |class| {
        std::iter::successors(Some(class), |class: &&str| {
            Some(database.get(*class)?.0.as_str())
        })
    };
    let has = |class: &str| {
        database
            .get(class)
            .is_some_and(|(_, members)| members.iter().any(|name| name == member))
    };
    lineage(class).any(has)
        || database
            .keys()
            .any(|other| has(other) && lineage(other).any(|base| base == class))
}
