//! The sections that facts come in, and how each is printed.

use std::fmt::{self, Display, Formatter};

/// Facts about one thing. It prints as its heading and its body, with every line ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FactSection {
    pub(super) heading: FactHeading,
    pub(super) body: FactBody,
}

/// What a section is about. Sections of two requests are about the same thing if these are equal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum FactHeading {
    /// It prints as nothing if the version is not known.
    Project {
        engine_version: String,
    },
    MentionedFile {
        path: String,
    },
    /// A mentioned script that is too long to attach whole.
    MentionedOutline {
        path: String,
    },
    MentionedImage {
        path: String,
        /// Which of the request's images it is, counted from 1.
        number: usize,
    },
    Script {
        title: ScriptTitle,
        extends: Option<String>,
    },
    InnerClass {
        signature: String,
        /// The names of the inner classes that hold it, the nearest first.
        outer_classes: Vec<String>,
        script: ScriptTitle,
    },
    /// The path is empty for a scene that was never saved.
    Scene {
        path: String,
    },
    InputActions,
    Groups,
    GlobalClasses,
    NamesAfterDots,
    Files,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum FactBody {
    /// Lines that each stand by themselves.
    List(Vec<String>),
    /// Lines whose order and indentation matter.
    Tree(Vec<String>),
    /// The text of a file, which is printed in a fence.
    File(String),
}

/// How a heading names a script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ScriptTitle {
    pub role: ScriptRole,
    pub class_name: Option<String>,
    pub autoload: Option<String>,
    /// Its path, or only its file name.
    pub location: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptRole {
    Own,
    Inherited,
    Other,
}

impl FactSection {
    /// How many bytes it prints as.
    pub fn printed_bytes(&self) -> usize {
        self.to_string().len()
    }
}

impl FactHeading {
    /// True for the request's script, those that it inherits from, and their inner classes.
    pub fn is_own_or_inherited(&self) -> bool {
        match self {
            Self::Script { title, .. } | Self::InnerClass { script: title, .. } => {
                title.role != ScriptRole::Other
            }
            _ => false,
        }
    }

    pub fn is_inner_class(&self) -> bool {
        matches!(self, Self::InnerClass { .. })
    }
}

impl Display for FactSection {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let heading = self.heading.to_string();
        if !heading.is_empty() {
            writeln!(f, "{heading}")?;
        }
        write!(f, "{}", self.body)
    }
}

impl Display for FactHeading {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Project { engine_version } if engine_version.is_empty() => Ok(()),
            Self::Project { engine_version } => write!(f, "Godot {engine_version}"),
            Self::MentionedFile { path } => write!(f, "## Mentioned: {path}"),
            Self::MentionedOutline { path } => write!(f, "## Mentioned: {path}, declarations only"),
            Self::MentionedImage { path, number } => {
                write!(f, "## Mentioned: {path}, attached as image {number}")
            }
            Self::Script { title, extends } => match extends {
                Some(base) => write!(f, "## {title} extends {base}"),
                None => write!(f, "## {title}"),
            },
            Self::InnerClass {
                signature,
                outer_classes,
                script,
            } => {
                write!(f, "### {signature}")?;
                for name in outer_classes {
                    write!(f, ", inside class {name}")?;
                }
                write!(f, ", inside {script}")
            }
            Self::Scene { path } => {
                let name = if path.is_empty() { "(unsaved)" } else { path };
                write!(f, "## Scene {name}, from this script's node down")
            }
            Self::InputActions => f.write_str("## Input actions, besides the built-in ui_*"),
            Self::Groups => f.write_str("## Groups that scripts add nodes to"),
            Self::GlobalClasses => f.write_str("## Global classes"),
            Self::NamesAfterDots => f.write_str("## Names that this script uses after a dot"),
            Self::Files => f.write_str("## Files named like words of the request"),
        }
    }
}

impl Display for FactBody {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::List(lines) | Self::Tree(lines) => {
                for line in lines {
                    writeln!(f, "{line}")?;
                }
                Ok(())
            }
            Self::File(text) => {
                let fence = fence_for(text);
                writeln!(f, "{fence}\n{text}\n{fence}")
            }
        }
    }
}

impl Display for ScriptTitle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let role = match self.role {
            ScriptRole::Own => "This script: ",
            ScriptRole::Inherited => "Inherited: ",
            ScriptRole::Other => "",
        };
        let mut names = Vec::new();
        if let Some(name) = &self.class_name {
            names.push(format!("class {name}"));
        }
        if let Some(name) = &self.autoload {
            names.push(format!("autoload {name}"));
        }
        if let Some(location) = &self.location {
            names.push(location.clone());
        }
        write!(f, "{role}{}", names.join(", "))
    }
}

/// A fence that is longer than any run of backticks in `text`, so that the text cannot close it.
fn fence_for(text: &str) -> String {
    let runs = text.split(|character| character != '`');
    let longest = runs.map(str::len).max().unwrap_or(0);
    "`".repeat(longest.max(2) + 1)
}
