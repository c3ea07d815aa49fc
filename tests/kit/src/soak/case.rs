//! One request of the soak: what is typed, what the model answers, and what must come of that.

use serde_json::{Value, json};

use super::model::Delivery;
use crate::service::Gate;

const BLOCK_LINES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AnswerKind {
    /// An `if` that reads a member and a parameter, so that a rename or a move breaks it.
    Insert,
    /// A local variable, always of the same name, so that two in one function clash.
    LocalVariable,
    OnlyDeclaration,
    /// Two members, of which the first needs the value of the second.
    DependentVariables,
    /// The whole block, with its first line changed.
    Rewrite,
    /// The same change as an edit.
    Edit,
    /// An edit that removes the block's first line.
    Deletion,
    NoChange,
    /// A comment in place of most of the block. The repair is right.
    Placeholder,
    /// The same, and the repair is no better.
    StubbornPlaceholder,
}

/// How the model indents its code.
#[derive(Clone, Copy, Debug)]
pub struct Indentation {
    /// What every line starts with.
    margin: &'static str,
    /// One level.
    step: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The model has the request, and holds its answer back.
    Pending,
    /// The answer is on its way.
    Released,
    /// It has ended, and its marker must still be there.
    Ended,
    Applied {
        is_repair: bool,
    },
}

pub struct Case {
    pub number: usize,
    pub kind: AnswerKind,
    pub tab: usize,
    /// The parameter of the function in which it was asked.
    pub parameter: String,
    /// The lines between the markers, with the user's later edits.
    pub block: Vec<String>,
    pub indentation: Indentation,
    pub delivery: Delivery,
    pub gate: Gate,
    pub progress: Progress,
    /// True if something has happened that may call for a repair.
    pub may_be_broken: bool,
    /// True if the user has edited the line that the answer changes.
    pub has_overlap: bool,
}

impl AnswerKind {
    pub const ALL: [Self; 10] = [
        Self::Insert,
        Self::LocalVariable,
        Self::OnlyDeclaration,
        Self::DependentVariables,
        Self::Rewrite,
        Self::Edit,
        Self::Deletion,
        Self::NoChange,
        Self::Placeholder,
        Self::StubbornPlaceholder,
    ];

    /// How often it is asked for, relative to the others.
    pub(super) fn weight(self) -> usize {
        match self {
            Self::Insert => 3,
            Self::Rewrite => 2,
            _ => 1,
        }
    }

    /// True for `#F`, and false for `#I`.
    pub(super) fn has_block(self) -> bool {
        !matches!(
            self,
            Self::Insert | Self::LocalVariable | Self::OnlyDeclaration | Self::DependentVariables
        )
    }

    pub(super) fn has_placeholder(self) -> bool {
        matches!(self, Self::Placeholder | Self::StubbornPlaceholder)
    }
}

impl Indentation {
    pub const ALL: [Self; 6] = [
        Self::new("", "\t"),
        Self::new("\t", "\t"),
        Self::new("\t\t\t", "\t"),
        Self::new("", "  "),
        Self::new("", "    "),
        Self::new("    ", "    "),
    ];

    const fn new(margin: &'static str, step: &'static str) -> Self {
        Self { margin, step }
    }

    /// Writes lines that are indented with tabs, from no depth, in this way.
    fn apply(self, lines: &[String]) -> String {
        let mut indented = Vec::new();
        for line in lines {
            indented.push(format!("{}{}", self.margin, line.replace('\t', self.step)));
        }
        indented.join("\n")
    }
}

impl Case {
    /// The block that the user types for a request.
    pub fn new_block(kind: AnswerKind, number: usize) -> Vec<String> {
        if !kind.has_block() {
            return Vec::new();
        }
        let lines = (0..BLOCK_LINES).map(|line| format!("print({number}, {line})"));
        lines.collect()
    }

    /// The line that opens the marker.
    pub fn opener(&self) -> String {
        let number = self.number;
        match self.kind {
            AnswerKind::Deletion => format!("#F remove the first line {number}"),
            kind if kind.has_block() => format!("#F ask {number}"),
            _ => format!("#I ask {number} /#"),
        }
    }

    /// The markers and the block, without their indent.
    pub fn marked_lines(&self) -> Vec<String> {
        let mut lines = vec![self.opener()];
        if self.kind.has_block() {
            lines.extend(self.block.iter().cloned());
            lines.push("#/#".into());
        }
        lines
    }

    /// What must stand in the marker's place now. `member` is the name that the script's variable
    /// has now.
    pub fn lines(&self, member: &str) -> Vec<String> {
        match self.progress {
            Progress::Applied { is_repair } => self.result(member, is_repair),
            _ => self.marked_lines(),
        }
    }

    /// The members that the answer adds, in the order in which the model gives them.
    pub fn declarations(&self) -> Vec<String> {
        let number = self.number;
        match self.kind {
            AnswerKind::OnlyDeclaration => vec![format!("signal done_{number}")],
            AnswerKind::DependentVariables => vec![
                format!("var hp_{number} := max_{number}"),
                format!("var max_{number} := {number}"),
            ],
            _ => Vec::new(),
        }
    }

    /// The fields of the model's first answer, or of its repair.
    pub fn answer(&self, member: &str, is_repair: bool) -> Value {
        let result = self.result(member, is_repair);
        let has_placeholder = match self.kind {
            AnswerKind::Placeholder => !is_repair,
            kind => kind == AnswerKind::StubbornPlaceholder,
        };
        let mut fields = if has_placeholder {
            let lines = [result[0].clone(), "# and so on, as before".into()];
            json!({ "code": self.indentation.apply(&lines) })
        } else if self.kind == AnswerKind::Edit {
            json!({ "edits": [{ "find": self.block[0], "replace": result[0] }] })
        } else if self.kind == AnswerKind::Deletion {
            json!({ "edits": [{ "find": self.block[0], "replace": "" }] })
        } else {
            json!({ "code": self.indentation.apply(&result) })
        };
        fields["declarations"] = self.declarations().into();
        fields["summary"] = self.summary(is_repair).into();
        fields
    }

    /// Tells the answer's report from all others.
    pub fn summary(&self, is_repair: bool) -> String {
        let name = if is_repair { "Repair" } else { "Answer" };
        format!("{name} {}.", self.number)
    }

    /// The status that the request must be reported with once its answer is released.
    pub fn expected_status(&self) -> &'static str {
        if self.delivery == Delivery::Oversized {
            "failed"
        } else if self.has_overlap {
            "held, as you edited the block"
        } else if self.kind == AnswerKind::StubbornPlaceholder {
            "held, as it may be a mistake"
        } else if self.kind == AnswerKind::NoChange {
            "unchanged"
        } else {
            "applied"
        }
    }

    /// The lines of a right answer. A repair uses nothing that an edit could break.
    fn result(&self, member: &str, is_repair: bool) -> Vec<String> {
        let number = self.number;
        match self.kind {
            AnswerKind::Insert | AnswerKind::LocalVariable if is_repair => {
                vec![format!("print(\"repair {number}\")")]
            }
            AnswerKind::Insert => vec![
                format!("if {} > {number}:", self.parameter),
                format!("\tprint({member}, {number})"),
            ],
            AnswerKind::LocalVariable => vec![
                "var tween := create_tween()".into(),
                format!("tween.set_loops({number})"),
            ],
            AnswerKind::OnlyDeclaration => Vec::new(),
            AnswerKind::DependentVariables => vec![format!("print(hp_{number})")],
            AnswerKind::Deletion => self.block[1..].to_vec(),
            AnswerKind::NoChange => self.block.clone(),
            AnswerKind::Rewrite
            | AnswerKind::Edit
            | AnswerKind::Placeholder
            | AnswerKind::StubbornPlaceholder => {
                let mut lines = self.block.clone();
                lines[0] = format!("print({number}, \"changed\")");
                lines
            }
        }
    }
}
