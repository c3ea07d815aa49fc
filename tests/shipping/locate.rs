//! Codex is found wherever an installer puts it. Each test makes up a machine.

use std::collections::HashMap;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use godex::codex::locate::{Machine, Program};
#[cfg(unix)]
use godex_testkit::service::write_executable;
use tempfile::TempDir;

const NPM_PACKAGE: &str = "node_modules/@openai/codex";

#[tokio::test]
async fn each_install_folder_is_searched() {
    for folder in [
        "on path",
        "home/.local/bin",
        "opt/homebrew/bin",
        "usr/local/bin",
        "home/linuxbrew/.linuxbrew/bin",
        "home/.nvm/versions/node/v22.1.0/bin",
        "home/.local/share/fnm/node-versions/v22.1.0/installation/bin",
        "home/Library/Application Support/fnm/node-versions/v22.1.0/installation/bin",
        "home/.volta/bin",
        "home/.bun/bin",
        "home/.local/share/pnpm",
        "home/Library/pnpm",
        "home/.npm-global/bin",
        "roaming/npm",
        "local/pnpm",
        "local/Microsoft/WinGet/Links",
        "Applications/Codex.app/Contents/Resources",
    ] {
        let made_up = MadeUp::new();
        let codex = made_up.binary(&format!("{folder}/codex"));
        assert_eq!(made_up.locate("codex").await.path(), codex);
    }
}

#[tokio::test]
async fn path_comes_first_then_the_newest_node_and_the_desktop_app_last() {
    let made_up = MadeUp::new();
    // Each is preferred to those before it.
    for folder in [
        "Applications/Codex.app/Contents/Resources",
        "home/.nvm/versions/node/v9.11.0/bin",
        "home/.nvm/versions/node/v22.1.0/bin",
        "on path",
    ] {
        let codex = made_up.binary(&format!("{folder}/codex"));
        assert_eq!(made_up.locate("codex").await.path(), codex);
    }
}

#[tokio::test]
async fn the_prefix_in_npmrc_is_searched() {
    let made_up = MadeUp::new();
    made_up.write(
        "home/.npmrc",
        "\u{feff}prefix = ${HOME}/mes outils\r\nfund=false\r\n",
    );
    let codex = if cfg!(windows) {
        made_up.binary("home/mes outils/codex")
    } else {
        made_up.binary("home/mes outils/bin/codex")
    };
    assert_eq!(made_up.locate("codex").await.path(), codex);
}

#[tokio::test]
async fn the_setting_is_read_as_people_type_it() {
    let made_up = MadeUp::new();
    let codex = made_up.binary("home/.local/bin/codex");
    let quoted = format!(" \"{}\"\n", codex.display());
    for setting in ["", " codex ", "~/.local/bin/codex", &quoted] {
        let program = made_up.locate(setting).await;
        assert_eq!(program.path(), codex, "for {setting:?}");
    }
}

#[tokio::test]
async fn a_wrong_path_is_not_replaced_by_another_codex() {
    let made_up = MadeUp::new();
    made_up.binary("on path/codex");
    let message = made_up.failure("~/tools/codex").await;
    assert!(message.contains("tools"), "{message}");
    assert!(message.contains("GodexCLI/codex_executable"), "{message}");
}

#[tokio::test]
async fn failure_says_how_to_install_and_where_it_looked() {
    let message = MadeUp::new().failure("codex").await;
    for part in [
        "npm install -g @openai/codex",
        "on path",
        ".volta",
        "homebrew",
    ] {
        assert!(message.contains(part), "{message}");
    }
}

#[tokio::test]
async fn a_relative_folder_on_path_is_not_searched() {
    let mut made_up = MadeUp::new();
    let folders = [Path::new("in-the-project"), &made_up.path("on path")];
    made_up.set_variable("PATH", env::join_paths(folders).unwrap());
    let message = made_up.failure("codex").await;
    assert!(message.contains("on path"), "{message}");
    assert!(!message.contains("in-the-project"), "{message}");
}

#[tokio::test]
async fn a_generated_shim_leads_to_the_native_binary() {
    for native in native_binaries() {
        let made_up = MadeUp::new();
        made_up.install_from_npm(generated_shim());
        let native = made_up.binary(&native);
        assert_eq!(made_up.locate("codex").await.path(), native);
    }
}

#[tokio::test]
async fn a_shim_that_adds_an_argument_is_the_users_wrapper_and_must_run() {
    for native in native_binaries() {
        let made_up = MadeUp::new();
        let wrapper = made_up.install_from_npm(&generated_shim().replace("js\" ", "js\" --oss "));
        made_up.binary(&native);
        assert_eq!(made_up.locate("codex").await.path(), wrapper);
    }
}

/// The script that npm writes on Windows, or pnpm elsewhere.
fn generated_shim() -> &'static str {
    let npm = concat!(
        "@ECHO off\r\nCALL :find_dp0\r\n",
        "endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & ",
        r#""%_prog%"  "%dp0%\node_modules\@openai\codex\bin\codex.js" %*"#,
        "\r\n",
    );
    let pnpm = concat!(
        "#!/bin/sh\nexport NODE_PATH=x\n",
        r#"exec node  "$basedir/node_modules/@openai/codex/bin/codex.js" "$@""#,
        "\n",
    );
    if cfg!(windows) { npm } else { pnpm }
}

/// Where the native binary may be: in a dependency inside the package, in one beside it, or in the
/// package itself.
fn native_binaries() -> [String; 3] {
    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    let (system, triple) = match OS {
        "windows" => ("win32", "pc-windows-msvc"),
        "macos" => ("darwin", "apple-darwin"),
        _ => ("linux", "unknown-linux-musl"),
    };
    let dependency = format!("{NPM_PACKAGE}-{system}-{processor}");
    let vendor = format!("vendor/{ARCH}-{triple}");
    [
        format!("roaming/npm/{NPM_PACKAGE}/{dependency}/{vendor}/bin/codex"),
        format!("roaming/npm/{dependency}/{vendor}/bin/codex"),
        format!("roaming/npm/{NPM_PACKAGE}/{vendor}/codex/codex"),
    ]
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::process::Stdio;

    use godex::codex::locate::Program;
    use godex_testkit::tools;

    use super::MadeUp;

    /// Runs its command as if on the host, where `$PLACE` is `host`.
    const FLATPAK_SPAWN: &str = r#"#!/bin/sh
        [ "$1 $2" = "--host --watch-bus" ] && shift 2 || exit 1
        root=${0%/usr/bin/*}
        export PLACE=host HOME="$root/home" SHELL="$root/shell"
        case $1 in --env=*) export "${1#--env=}"; shift;; esac
        exec "$@""#;

    #[tokio::test]
    async fn real_codex_from_npm_runs_without_node() {
        let made_up = MadeUp::new();
        let folder = made_up.path("home/.bun/bin");
        fs::create_dir_all(&folder).unwrap();
        symlink(tools::codex().unwrap(), folder.join("codex")).unwrap();

        let program = made_up.locate("codex").await;
        let path = program.path().to_string_lossy();
        assert!(path.contains("/vendor/"), "{path}");
        let version = made_up.run(&program, "--version").await;
        assert!(version.starts_with("codex-cli "), "{version}");
    }

    #[tokio::test]
    async fn a_launcher_is_given_its_node() {
        for folder in [
            "home/.nvm/versions/node/v22.1.0/bin",
            "home/known to the shell",
        ] {
            let made_up =
                MadeUp::with_shell(r#"echo Welcome; PATH="$HOME/known to the shell:$PATH""#);
            made_up.write("home/.local/bin/codex", "#!/usr/bin/env node\n");
            made_up.write(
                &format!("{folder}/node"),
                "#!/bin/sh\necho \"node ran with $2\"\n",
            );
            let program = made_up.locate("codex").await;
            assert_eq!(made_up.run(&program, "exec").await, "node ran with exec\n");
        }
    }

    #[tokio::test]
    async fn a_noisy_login_shell_is_the_last_resort() {
        let made_up = MadeUp::with_shell(
            r#"printf 'caf\351 '
            read -r answer
            /bin/sleep 600 &
            PATH="$HOME/odd:$PATH"
            : > "$HOME/asked""#,
        );
        let usual = made_up.binary("home/.local/bin/codex");
        let odd = made_up.binary("home/odd/codex");
        assert_eq!(made_up.locate("codex").await.path(), usual);
        assert!(!made_up.path("home/asked").exists());

        fs::remove_file(usual).unwrap();
        assert_eq!(made_up.locate("codex").await.path(), odd);
    }

    #[tokio::test]
    async fn a_login_shell_that_hangs_is_given_up_on() {
        let made_up = MadeUp::with_shell("/bin/sleep 600");
        assert!(made_up.machine.locate("codex").await.is_err());
    }

    #[tokio::test]
    async fn under_flatpak_codex_runs_on_the_host() {
        let made_up = MadeUp::in_flatpak(FLATPAK_SPAWN);
        let program = made_up.locate("my-codex").await;
        let output = made_up.run(&program, "$(exec)").await;
        assert_eq!(output, "on the host with $(exec)\n");
    }

    #[tokio::test]
    async fn under_flatpak_temporary_files_go_where_the_host_sees_them() {
        let made_up = MadeUp::in_flatpak(FLATPAK_SPAWN);
        let program = made_up.locate("my-codex").await;
        assert!(program.temporary_folder().starts_with(made_up.path("home")));
    }

    #[tokio::test]
    async fn under_flatpak_failure_names_the_hosts_folders() {
        let message = MadeUp::in_flatpak(FLATPAK_SPAWN).failure("other").await;
        assert!(message.contains("home/odd"), "{message}");
    }

    #[tokio::test]
    async fn a_flatpak_that_may_not_reach_the_host_is_told_how_to() {
        let made_up = MadeUp::in_flatpak("#!/bin/sh\nexit 1\n");
        let message = made_up.failure("my-codex").await;
        let advice = "--talk-name=org.freedesktop.Flatpak org.godotengine.Godot";
        assert!(message.contains(advice), "{message}");
    }

    impl MadeUp {
        /// A machine whose login shell reads only `profile`. The system's own profile would bring
        /// in the real machine's folders.
        fn with_shell(profile: &str) -> Self {
            let mut made_up = Self::new();
            let script =
                format!("#!/bin/sh\n[ \"$1$2$3\" = -l-i-c ] || exit\n{profile}\neval \"$4\"\n");
            let shell = made_up.write("shell", &script);
            made_up.set_variable("SHELL", shell);
            made_up.write(
                "on path/printenv",
                "#!/bin/sh\nexec /usr/bin/printenv \"$@\"\n",
            );
            made_up
        }

        /// A Flatpak whose host has `my-codex` in a folder that only its shell knows.
        fn in_flatpak(flatpak_spawn: &str) -> Self {
            let mut made_up = Self::with_shell(r#"PATH="$HOME/odd:$PATH""#);
            made_up.set_variable("FLATPAK_ID", "org.godotengine.Godot");
            made_up.write(".flatpak-info", "");
            made_up.write("usr/bin/flatpak-spawn", flatpak_spawn);
            made_up.write(
                "home/odd/my-codex",
                "#!/bin/sh\necho \"on the $PLACE with $1\"\n",
            );
            made_up
        }

        /// Runs a program on this machine, and gives what it printed.
        async fn run(&self, program: &Program, argument: &str) -> String {
            let mut command = program.command();
            command
                .arg(argument)
                .env("HOME", &self.machine.home)
                .env_remove("CODEX_HOME")
                .stdin(Stdio::null());
            String::from_utf8(command.output().await.unwrap().stdout).unwrap()
        }
    }
}

/// A machine whose whole file system is a temporary folder.
struct MadeUp {
    machine: Machine,
    _folder: TempDir,
}

impl MadeUp {
    fn new() -> Self {
        let folder = TempDir::with_prefix("Zoé's machine ").unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let variables = HashMap::from([
            ("PATH".into(), root.join("on path").into()),
            ("APPDATA".into(), root.join("roaming").into()),
            ("LOCALAPPDATA".into(), root.join("local").into()),
        ]);
        let machine = Machine {
            variables,
            home: root.join("home"),
            root,
        };
        Self {
            machine,
            _folder: folder,
        }
    }

    async fn locate(&self, setting: &str) -> Program {
        self.machine.locate(setting).await.unwrap()
    }

    /// The message of a search that must fail.
    async fn failure(&self, setting: &str) -> String {
        self.machine.locate(setting).await.unwrap_err().to_string()
    }

    fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.machine.variables.insert(name.into(), value.into());
    }

    fn path(&self, path: &str) -> PathBuf {
        self.machine.root.join(path)
    }

    /// Writes Codex's launcher and a shim in front of it, and gives the shim's path.
    fn install_from_npm(&self, shim: &str) -> PathBuf {
        let launcher = format!("roaming/npm/{NPM_PACKAGE}/bin/codex.js");
        self.write(&launcher, "#!/usr/bin/env node\n");
        if cfg!(windows) {
            let for_git_bash = "#!/bin/sh\n# npm puts this beside the shim.\n";
            self.write("roaming/npm/codex", for_git_bash);
            self.write("roaming/npm/codex.cmd", shim)
        } else {
            self.write("roaming/npm/codex", shim)
        }
    }

    fn binary(&self, path: &str) -> PathBuf {
        self.write(&format!("{path}{EXE_SUFFIX}"), "binary")
    }

    /// Writes a file that can be run.
    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        #[cfg(unix)]
        write_executable(&path, text).unwrap();
        #[cfg(windows)]
        fs::write(&path, text).unwrap();
        path
    }
}
