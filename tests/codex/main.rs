//! The real Codex CLI against the stand-in model service. `GODEX_CODEX_VERSION` chooses another
//! version.

#![allow(clippy::unwrap_used, reason = "a failed step fails its test")]

/// Runs each `async fn name(Transport)` as the tests `exec::name` and `warm::name`.
macro_rules! on_both_transports {
    ($($name:ident),* $(,)?) => {
        mod exec {
            $(
                #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
                async fn $name() {
                    super::$name(crate::rig::Transport::Exec).await
                }
            )*
        }

        mod warm {
            $(
                #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
                async fn $name() {
                    super::$name(crate::rig::Transport::Warm).await
                }
            )*
        }
    };
}

mod catalog;
mod conversations;
mod failures;
mod rig;
mod turns;

// These write shell scripts.
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod providers;
#[cfg(unix)]
mod read_only;
#[cfg(unix)]
mod server_faults;
#[cfg(unix)]
mod stand_in_editor;
#[cfg(unix)]
mod temp_folder;
#[cfg(unix)]
mod wrapper;
