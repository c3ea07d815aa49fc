//! The connection to `driver.gd`, the plugin that runs a test's GDScript in the editor.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::processes::OwnedChild;
use crate::wait::eventually;

/// How long the editor may take to start or to run one script. A real game's first import, or a
/// benchmark's single script, can take minutes.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(600);

pub struct Driver {
    connection: TcpStream,
}

impl Driver {
    /// Waits for the plugin to connect, which it does once the editor is ready.
    pub fn accept(listener: &TcpListener, godot: &OwnedChild) -> Result<Self> {
        listener.set_nonblocking(true)?;
        let mut accepted = None;
        eventually(DRIVER_TIMEOUT, || {
            accepted = listener.accept().ok();
            accepted.is_some() || godot.exit_status().is_some()
        });
        ensure!(godot.exit_status().is_none(), "It ended early");
        let (connection, _address) = accepted.context("The driver never called back")?;
        connection.set_nonblocking(false)?;
        connection.set_nodelay(true)?;
        connection.set_read_timeout(Some(DRIVER_TIMEOUT))?;
        Ok(Self { connection })
    }

    /// Runs the body of a function and returns its value, or `None` if it does not compile.
    pub fn run(&self, body: &str, args: impl Serialize) -> Result<Option<Value>> {
        self.send(&json!([indent(body), args]).to_string())?;
        let mut values: Vec<Value> = serde_json::from_slice(&self.receive()?)?;
        Ok(values.pop())
    }

    /// Closes the connection, which makes the plugin quit the editor.
    pub fn hang_up(&self) {
        // This fails only if the editor has gone already.
        let _ = self.connection.shutdown(Shutdown::Both);
    }

    /// Sends the text after its length, as `StreamPeer.get_utf8_string` expects it.
    fn send(&self, text: &str) -> Result<()> {
        let mut frame = u32::try_from(text.len())?.to_le_bytes().to_vec();
        frame.extend_from_slice(text.as_bytes());
        (&self.connection).write_all(&frame)?;
        Ok(())
    }

    fn receive(&self) -> Result<Vec<u8>> {
        let mut connection = &self.connection;
        let mut length = [0; 4];
        connection.read_exact(&mut length)?;
        let mut text = vec![0; u32::from_le_bytes(length) as usize];
        connection.read_exact(&mut text)?;
        Ok(text)
    }
}

/// Indents the body of a function, unless the Rust around it has done so already.
fn indent(body: &str) -> String {
    if body.trim_start_matches('\n').starts_with([' ', '\t']) {
        return body.into();
    }
    // GDScript does not allow tabs and spaces in one script.
    let step = if body.contains("\n ") { "    " } else { "\t" };
    body.lines().map(|line| format!("{step}{line}\n")).collect()
}
