//! Tells the processes that `keep_warm` keeps between requests from those that a request started.

use std::path::Path;

use crate::editor::Process;

/// Removes one app server and its permanent helpers from the editor's descendants.
///
/// Only one helper of each kind goes, and none without a server, so that a helper which was left
/// over from a request stays in the list.
pub fn remove_from(processes: &mut Vec<Process>, editor: u32) {
    let Some(server) = remove_first(processes, is_app_server) else {
        return;
    };
    // On Windows, `cmd.exe` runs the launcher and stays, and the system adds a console.
    remove_first(processes, |process| {
        Some(process.id) == server.parent && runs(process, "cmd")
    });
    remove_first(processes, |process| runs(process, "conhost"));
    // Codex starts this for a model's first tool call, and keeps it for later ones.
    remove_first(processes, |process| {
        process.parent == Some(server.id) && runs(process, "codex-code-mode-host")
    });
    // On Unix, Godex keeps two shells that wait for the editor's end. One then kills the server,
    // and the other removes its temporary files.
    for cleanup in ["kill ", "rm -rf "] {
        remove_first(processes, |process| {
            process.parent == Some(editor)
                && runs(process, "sh")
                && process.command.contains(cleanup)
        });
    }
}

fn is_app_server(process: &Process) -> bool {
    runs(process, "codex") && process.words.iter().any(|word| word == "app-server")
}

/// Whether the process's program has this name, in any folder and with any extension.
fn runs(process: &Process, name: &str) -> bool {
    let Some(program) = process.words.first() else {
        return false;
    };
    let stem = Path::new(program).file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case(name)
}

fn remove_first(
    processes: &mut Vec<Process>,
    is_wanted: impl Fn(&Process) -> bool,
) -> Option<Process> {
    let index = processes.iter().position(is_wanted)?;
    Some(processes.remove(index))
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDITOR: u32 = 1;
    const SERVER: u32 = 2;
    const GUARD: &str = "/bin/sh -c read _; kill -s KILL 0";

    fn process(id: u32, parent: u32, command: &str) -> Process {
        Process {
            id,
            command: command.into(),
            words: command.split(' ').map(String::from).collect(),
            parent: Some(parent),
        }
    }

    fn left_of(mut processes: Vec<Process>) -> Vec<Process> {
        remove_from(&mut processes, EDITOR);
        processes
    }

    /// Checks that `other` is all that is left when it runs beside an idle server.
    #[track_caller]
    fn check_is_left(parent: u32, other: &str) {
        let other = process(9, parent, other);
        let processes = vec![
            process(SERVER, EDITOR, "/bin/codex app-server -c a=1"),
            process(3, EDITOR, GUARD),
            process(4, EDITOR, "/bin/sh -c read _; rm -rf -- $1"),
            process(5, SERVER, "/bin/codex-code-mode-host"),
            other.clone(),
        ];
        assert_eq!(left_of(processes), [other]);
    }

    #[test]
    fn an_exec_is_left() {
        check_is_left(EDITOR, "/bin/codex exec --json");
    }

    #[test]
    fn a_second_server_is_left() {
        check_is_left(EDITOR, "/bin/codex app-server");
    }

    #[test]
    fn a_second_guard_is_left() {
        check_is_left(EDITOR, GUARD);
    }

    #[test]
    fn a_command_of_the_model_is_left() {
        check_is_left(SERVER, "/bin/sh -c grep app-server notes.md");
    }

    #[test]
    fn a_helper_without_a_server_is_left() {
        let guard = vec![process(3, EDITOR, GUARD)];
        assert_eq!(left_of(guard.clone()), guard);
    }

    #[test]
    fn the_launcher_and_console_on_windows_belong_to_the_server() {
        let processes = vec![
            process(3, EDITOR, "cmd.exe /c codex.cmd app-server"),
            process(4, 3, "conhost.exe 0x4"),
            process(SERVER, 3, "codex.exe app-server"),
        ];
        assert_eq!(left_of(processes), []);
    }
}
