//! An X display in memory, for an editor that needs a real window on Linux.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::processes::OwnedChild;

/// A running Xvfb, which ends on drop.
pub struct VirtualDisplay {
    name: String,
    _xvfb: OwnedChild,
}

impl VirtualDisplay {
    /// Starts Xvfb with a screen of a `resolution` such as `1280x720`. `tag` is as in
    /// [`OwnedChild::spawn`].
    pub fn start(resolution: &str, tag: &str) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        // With `-displayfd`, Xvfb picks a free number and prints it once it is ready.
        let xvfb = OwnedChild::spawn(
            Command::new("Xvfb")
                .args(["-displayfd", "1", "-nolisten", "tcp", "-terminate", "60"])
                .args(["-screen", "0", &format!("{resolution}x24")])
                .stdout(writer)
                .stderr(Stdio::null()),
            tag,
        )?;
        let first_line = BufReader::new(reader).lines().next();
        let number = first_line.context("Xvfb did not start")??;
        Ok(Self {
            name: format!(":{number}"),
            _xvfb: xvfb,
        })
    }

    /// The value for `DISPLAY`.
    pub fn name(&self) -> &str {
        &self.name
    }
}
