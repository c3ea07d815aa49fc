//! Finds ports for the editor's own servers.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, bail};

const FIRST_PORT: u16 = 10_000;
const PORT_COUNT: u64 = 20_000;
const MAX_ATTEMPTS: usize = 1000;

/// Finds a port that is free, and that should still be free when Godot binds it seconds later.
///
/// The ports are below the range that the system hands out. Each test program walks them from a
/// random start, which keeps the editors of different programs apart.
pub fn unused_port() -> Result<u16> {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(fastrand::u64(..)));
    for _ in 0..MAX_ATTEMPTS {
        let offset = NEXT.fetch_add(1, Ordering::Relaxed) % PORT_COUNT;
        let port = FIRST_PORT + offset as u16;
        if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() {
            return Ok(port);
        }
    }
    bail!("No port is free")
}
