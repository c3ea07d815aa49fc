//! Adds to a problem what the model needs to put it right: the real signature, or the nearest real
//! names.

use super::access::MemberAccess;
use super::comparison::Comparison;
use super::diagnostic::DiagnosticKind;
use super::nearest::nearest;
use super::problem::{Problem, ProblemHelp, ProblemKind};
use crate::gdscript::Member;
use crate::project::EditorClient;

/// Common Godot 3 names for which Godot gives no hint and spelling finds nothing.
const RENAMED: [(&str, &str); 9] = [
    ("clamped", "limit_length"),
    ("empty", "is_empty"),
    ("instance", "instantiate"),
    ("invert", "reverse"),
    ("linear_interpolate", "lerp"),
    ("remove", "remove_at"),
    ("tangent", "orthogonal"),
    ("translation", "position"),
    ("update", "queue_redraw"),
];

/// Godot's name for any engine class or singleton that is used as a value.
const NATIVE_CLASS: &str = "GDScriptNativeClass";

pub struct HelpFinder<'a> {
    pub editor: &'a EditorClient,
    pub comparison: &'a Comparison<'a>,
    pub accesses: &'a [MemberAccess],
}

enum KnownMember {
    OfScript(Member),
    /// `class` is the engine class that declares it.
    OfEngine {
        name: String,
        class: String,
    },
}

impl KnownMember {
    fn name(&self) -> &str {
        match self {
            Self::OfScript(member) => &member.name,
            Self::OfEngine { name, .. } => name,
        }
    }
}

impl HelpFinder<'_> {
    pub async fn add_help(&self, problem: &mut Problem) {
        self.name_native_class(problem);
        let symbols = self.comparison.candidate.symbols;
        problem.help = match &problem.kind {
            ProblemKind::CompilerError { message } => self.help_for_error(problem, message).await,
            ProblemKind::MissingMember { class, member } => {
                self.nearest_members(class, member).await
            }
            ProblemKind::MissingNode { path } => nearest_names(path, symbols.node_paths()),
            ProblemKind::MissingAction { action } => {
                nearest_names(action, symbols.actions().map(str::to_owned).collect())
            }
        };
    }

    /// Puts the class that the code names in place of `NATIVE_CLASS` in Godot's message.
    fn name_native_class(&self, problem: &mut Problem) {
        if let ProblemKind::CompilerError { message } = &mut problem.kind
            && let DiagnosticKind::Missing { name, class } = DiagnosticKind::of(message)
            && class == NATIVE_CLASS
            && let Some(access) = self.access(problem.line, name)
        {
            *message = message.replace(NATIVE_CLASS, &access.receiver);
        }
    }

    async fn help_for_error(&self, problem: &Problem, message: &str) -> Option<ProblemHelp> {
        if message.contains("Did you mean") {
            return None;
        }
        match DiagnosticKind::of(message) {
            DiagnosticKind::Missing { name, class } if class != NATIVE_CLASS => {
                self.nearest_members(class, name).await
            }
            DiagnosticKind::WrongCall { name } => self.signature(problem, name).await,
            _ => None,
        }
    }

    async fn signature(&self, problem: &Problem, name: &str) -> Option<ProblemHelp> {
        let class = match self.access(problem.line, name) {
            Some(access) => access.class.as_deref().unwrap_or(&access.receiver),
            // The call has a receiver, but its type is not known.
            None if problem.code.contains(&format!(".{name}")) => return None,
            None => "self",
        };
        let name = if name == "new" { "_init" } else { name };
        let members = self.members(class).await;
        let member = members.into_iter().find(|member| member.name() == name)?;
        Some(ProblemHelp::Signature(self.declaration(member).await))
    }

    /// An error about an argument is on the argument's line, which may be below the call's.
    fn access(&self, line: usize, name: &str) -> Option<&MemberAccess> {
        let lines = self.comparison.after.statement_start(line)..=line;
        let mut accesses = self.accesses.iter();
        accesses.find(|access| access.name == name && lines.contains(&access.line))
    }

    async fn nearest_members(&self, class: &str, name: &str) -> Option<ProblemHelp> {
        let members = self.members(class).await;
        if let Some((_, new_name)) = RENAMED.iter().find(|(old_name, _)| *old_name == name) {
            // ClassDB does not list the members of built-in types, so there the new name cannot be
            // confirmed.
            if members.is_empty() || members.iter().any(|member| member.name() == *new_name) {
                return Some(ProblemHelp::Renamed(new_name));
            }
        }
        let mut declarations = Vec::new();
        for member in nearest(name, members, KnownMember::name) {
            declarations.push(self.declaration(member).await);
        }
        if declarations.is_empty() {
            return None;
        }
        Some(ProblemHelp::NearestMembers(declarations))
    }

    async fn declaration(&self, member: KnownMember) -> String {
        match member {
            KnownMember::OfScript(member) => member.signature,
            KnownMember::OfEngine { name, class } => {
                self.editor.signature(&class, &name).await.unwrap_or(name)
            }
        }
    }

    /// The members of `class`, nearest first. It is `self`, a class of the engine or of the
    /// project, or a script's path.
    async fn members(&self, class: &str) -> Vec<KnownMember> {
        let candidate = self.comparison.candidate;
        let outline = &self.comparison.after.outline;
        let is_self = class == candidate.path || outline.class_name.as_deref() == Some(class);
        let class = if is_self { "self" } else { class };

        // The symbols have this script as it was before the edit.
        let mut of_scripts = Vec::new();
        if class == "self" {
            of_scripts.clone_from(&outline.members);
        } else if let Some(inner) = outline.members.iter().find(|member| member.name == class) {
            of_scripts.clone_from(&inner.members);
        }
        of_scripts.extend(candidate.symbols.members_of(class));
        let base = candidate.symbols.engine_base_of(class);
        let of_engine = self.editor.members(base.as_deref().unwrap_or(class)).await;

        let mut members: Vec<_> = of_scripts.into_iter().map(KnownMember::OfScript).collect();
        for member in of_engine {
            members.push(KnownMember::OfEngine {
                name: member.name,
                class: member.class,
            });
        }
        members
    }
}

fn nearest_names(wrong: &str, real: Vec<String>) -> Option<ProblemHelp> {
    let names = nearest(wrong, real, String::as_str);
    if names.is_empty() {
        return None;
    }
    Some(ProblemHelp::NearestNames(names))
}
