//! Splits the strings in an answer's `declarations` into single members.

use std::collections::HashSet;

use super::EditError;
use super::clean::{MAX_ANSWER_LINES, clean, without_outer_blanks};
use super::slot::rank;
use crate::gdscript::{
    Declaration, IndentScale, IndentStyle, Member, MemberKind, Script, outline, reindent,
    starts_export_group,
};

#[derive(Debug, Default)]
pub struct Declarations {
    /// In the order of the style guide, each name once.
    pub members: Vec<Declaration>,
    /// Annotations after the last member. They are meant for the answer's code.
    pub loose_annotations: Vec<String>,
}

pub fn read(texts: &[String]) -> Result<Declarations, EditError> {
    // Read as one text, an annotation in a string of its own joins the member after it.
    let mut lines = Vec::new();
    for text in texts {
        let cleaned = clean(text, &[], "")?;
        let code = Script::from_strings(&cleaned);
        let scale = IndentScale::guess(&code, IndentStyle::Tabs);
        lines.extend(reindent(&code, scale, 0, IndentStyle::Tabs));
        if lines.len() > MAX_ANSWER_LINES {
            return Err(EditError::TooLong);
        }
    }
    let script = Script::from_strings(&lines);
    let mut declarations = Declarations::default();
    let mut seen = HashSet::new();
    let mut export_group = None;
    let mut start = 0;
    for member in outline(&script).members {
        if member.lines.end <= start || !seen.insert(member.key().to_owned()) {
            start = member.lines.end;
            continue;
        }
        let mut declaration = read_member(&script, start, &member)?;
        share_export_group(&mut declaration, &mut export_group);
        declarations.members.push(declaration);
        start = member.lines.end;
    }
    for line in script.lines[start..]
        .iter()
        .filter(|line| line.starts_statement())
    {
        if !line.is_annotation_only() {
            return Err(EditError::NotAMember(line.text.to_owned()));
        }
        declarations.loose_annotations.push(line.text.to_owned());
    }
    declarations
        .members
        .sort_by_key(|member| rank(member.kind, &member.key));
    Ok(declarations)
}

/// The line of `declaration` that opens an export group, if it has one.
pub fn export_group_line(declaration: &Declaration) -> Option<usize> {
    let script = declaration.script();
    let mut lines = script.lines.iter();
    lines.position(|line| line.is_annotation_only() && starts_export_group(line.first_word()))
}

/// `member` with what stands between line `start` and it, such as an `@export_group`.
fn read_member(script: &Script, start: usize, member: &Member) -> Result<Declaration, EditError> {
    let mut lines = Vec::new();
    for line in &script.lines[start..member.lines.end] {
        let is_before = line.number < member.lines.start;
        if is_before && line.starts_statement() && !starts_export_group(line.first_word()) {
            return Err(EditError::NotAMember(line.text.to_owned()));
        }
        // Members are placed one by one, which would tear a region apart.
        if !is_before || !line.starts_region() && !line.ends_region() {
            lines.push(line.text.to_owned());
        }
    }
    Ok(Declaration {
        kind: member.kind,
        key: member.key().to_owned(),
        lines: without_outer_blanks(&lines).to_vec(),
    })
}

/// Gives each export the group that the answer last opened, so that it can be placed by itself.
fn share_export_group(declaration: &mut Declaration, open_group: &mut Option<String>) {
    if let Some(line) = export_group_line(declaration) {
        *open_group = Some(declaration.lines[line].clone());
    } else if let (MemberKind::ExportVariable, Some(group)) = (declaration.kind, open_group) {
        declaration.lines.insert(0, group.clone());
    }
}
