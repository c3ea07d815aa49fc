//! All that Godex knows of GDScript's grammar. It reads half-typed code too; whether code is valid
//! is for Godot to say.

mod declaration;
mod indent;
mod initialization;
mod line;
mod nesting;
mod outline;
mod scanner;
mod script;
mod signature;
mod token;

pub use declaration::Declaration;
pub use indent::{IndentScale, IndentStyle, reindent};
pub use initialization::{EarlyRead, Initializers, early_reads};
pub use line::{Line, indent_of, width_of, without_annotations};
pub use nesting::{Level, Role};
pub use outline::{
    CALLBACKS, Member, MemberKind, Outline, outline, stands_alone, starts_export_group,
};
pub use scanner::Scanner;
pub use script::Script;
pub use token::{Token, TokenKind, Tokens, identifier, is_in_word, words};
