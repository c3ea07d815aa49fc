//! Which scripts extend which.

use std::collections::{HashMap, HashSet};
use std::iter;

use super::code::BaseClass;
use super::path::absolute_path;
use super::view::{ProjectScript, ProjectView};

/// Ends a chain of scripts that extend each other in a circle.
const MAX_CHAIN_LENGTH: usize = 32;

impl ProjectView {
    /// `script`, then the project scripts that it inherits from, nearest first.
    pub fn with_ancestors(&self, script: ProjectScript) -> impl Iterator<Item = ProjectScript> {
        iter::successors(Some(script), |script| self.base_script(script)).take(MAX_CHAIN_LENGTH)
    }

    /// The paths of the scripts that inherit from the request's script, directly or not.
    pub(super) fn descendants(&self) -> HashSet<&str> {
        let mut by_base = self.scripts_by_base();
        let mut descendants = HashSet::new();
        let mut pending = vec![self.own.path.as_str()];
        while let Some(path) = pending.pop() {
            for child in by_base.remove(path).unwrap_or_default() {
                descendants.insert(child);
                pending.push(child);
            }
        }
        descendants
    }

    /// The paths of the scripts that extend a project script, by that script's path.
    fn scripts_by_base(&self) -> HashMap<String, Vec<&str>> {
        let mut by_base: HashMap<String, Vec<&str>> = HashMap::new();
        for (path, script) in self.index.scripts() {
            if !self.is_buffer(path)
                && let Some(base) = &script.base
                && let Some(base_path) = self.base_path(path, base)
            {
                by_base.entry(base_path).or_default().push(path);
            }
        }
        for buffer in &self.buffers {
            if let Some(base) = BaseClass::of(&buffer.outline)
                && let Some(base_path) = self.base_path(&buffer.path, &base)
            {
                by_base.entry(base_path).or_default().push(&buffer.path);
            }
        }
        by_base
    }

    fn base_script(&self, script: &ProjectScript) -> Option<ProjectScript> {
        let base = BaseClass::of(&script.outline)?;
        self.script(&self.base_path(&script.path, &base)?)
    }

    /// The path of what the script at `path` extends, or none for an engine class.
    fn base_path(&self, path: &str, base: &BaseClass) -> Option<String> {
        match base {
            BaseClass::Name(name) => self.global_path(name).map(str::to_owned),
            BaseClass::Path(written) => {
                let absolute = absolute_path(path, written);
                Some(self.resolve_uid(&absolute).to_owned())
            }
        }
    }
}
