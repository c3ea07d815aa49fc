//! Codex is found wherever an installer puts it. Each test makes up a machine.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use godex::codex::locate::{Machine, Program};
use tempfile::TempDir;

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
    let codex = made_up.binary(if cfg!(windows) {
        "home/mes outils/codex"
    } else {
        "home/mes outils/bin/codex"
    });
    assert_eq!(made_up.locate("codex").await.path(), codex);
}

#[tokio::test]
async fn the_setting_is_read_as_people_type_it() {
    let made_up = MadeUp::new();
    let codex = made_up.binary("home/.local/bin/codex");
    let quoted = format!(" \"{}\"\n", codex.display());
    for setting in ["", " codex ", "~/.local/bin/codex", &quoted] {
        assert_eq!(
            made_up.locate(setting).await.path(),
            codex,
            "for {setting:?}"
        );
    }
}

#[tokio::test]
async fn a_wrong_path_is_not_replaced_by_another_codex() {
    let made_up = MadeUp::new();
    made_up.binary("on path/codex");
    let message = made_up
        .machine
        .locate("~/tools/codex")
        .await
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("tools") && message.contains("GodexCLI/codex_executable"),
        "{message}"
    );
}

#[tokio::test]
async fn failure_says_how_to_install_and_where_it_looked() {
    let mut made_up = MadeUp::new();
    let path =
        std::env::join_paths([Path::new("in-the-project"), &made_up.path("on path")]).unwrap();
    made_up.machine.variables.insert("PATH".into(), path);
    let message = made_up
        .machine
        .locate("codex")
        .await
        .unwrap_err()
        .to_string();
    for part in [
        "npm install -g @openai/codex",
        "on path",
        ".volta",
        "homebrew",
    ] {
        assert!(message.contains(part), "{message}");
    }
    assert!(
        !message.contains("in-the-project"),
        "a relative folder was searched: {message}"
    );
}

#[tokio::test]
async fn a_generated_shim_leads_to_the_native_binary() {
    let (shim, text) = if cfg!(windows) {
        let call = r#"endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\@openai\codex\bin\codex.js" %*"#;
        (
            "codex.cmd",
            format!("@ECHO off\r\nCALL :find_dp0\r\n{call}\r\n"),
        )
    } else {
        let call = r#"exec node  "$basedir/node_modules/@openai/codex/bin/codex.js" "$@""#;
        ("codex", format!("#!/bin/sh\nexport NODE_PATH=x\n{call}\n"))
    };
    let (processor, package) = (
        if ARCH == "aarch64" { "arm64" } else { "x64" },
        "node_modules/@openai/codex",
    );
    let (system, triple) = match OS {
        "windows" => ("win32", "pc-windows-msvc"),
        "macos" => ("darwin", "apple-darwin"),
        _ => ("linux", "unknown-linux-musl"),
    };
    for native in [
        format!("{package}/{package}-{system}-{processor}/vendor/{ARCH}-{triple}/bin/codex"),
        format!("{package}-{system}-{processor}/vendor/{ARCH}-{triple}/bin/codex"),
        format!("{package}/vendor/{ARCH}-{triple}/codex/codex"),
    ] {
        let made_up = MadeUp::new();
        made_up.write(&format!("roaming/npm/{shim}"), &text);
        made_up.write(
            &format!("roaming/npm/{package}/bin/codex.js"),
            "#!/usr/bin/env node\n",
        );
        if cfg!(windows) {
            made_up.write(
                "roaming/npm/codex",
                "#!/bin/sh\n# npm puts this beside it, for Git Bash.\n",
            );
        }
        let native = made_up.binary(&format!("roaming/npm/{native}"));
        assert_eq!(made_up.locate("codex").await.path(), native);

        // With an argument added it is the user's wrapper, and must run.
        let wrapper = made_up.write(
            &format!("roaming/npm/{shim}"),
            &text.replace("js\" ", "js\" --oss "),
        );
        assert_eq!(made_up.locate("codex").await.path(), wrapper);
    }
}

#[cfg(unix)]
mod unix {
    use std::process::Stdio;

    use super::*;

    #[tokio::test]
    async fn real_codex_from_npm_runs_without_node() {
        let made_up = MadeUp::new();
        fs::create_dir_all(made_up.path("home/.bun/bin")).unwrap();
        std::os::unix::fs::symlink(
            godex_testkit::tools::codex().unwrap(),
            made_up.path("home/.bun/bin/codex"),
        )
        .unwrap();
        let program = made_up.locate("codex").await;
        assert!(
            program.path().to_string_lossy().contains("/vendor/"),
            "{program:?}"
        );
        assert!(
            made_up
                .printed(&program, "--version")
                .await
                .starts_with("codex-cli ")
        );
    }

    #[tokio::test]
    async fn a_launcher_is_given_its_node() {
        for folder in [
            "home/.nvm/versions/node/v22.1.0/bin",
            "home/known to the shell",
        ] {
            let made_up =
                MadeUp::new().with_shell("echo Welcome; PATH=\"$HOME/known to the shell:$PATH\"");
            made_up.write("home/.local/bin/codex", "#!/usr/bin/env node\n");
            made_up.write(
                &format!("{folder}/node"),
                "#!/bin/sh\necho \"node ran with $2\"\n",
            );
            assert_eq!(
                made_up
                    .printed(&made_up.locate("codex").await, "exec")
                    .await,
                "node ran with exec\n"
            );
        }
    }

    #[tokio::test]
    async fn a_noisy_login_shell_is_the_last_resort() {
        let profile = "printf 'caf\\351 '; read -r answer; /bin/sleep 600 & PATH=\"$HOME/odd:$PATH\"; : > \"$HOME/asked\"";
        let made_up = MadeUp::new().with_shell(profile);
        let usual = made_up.binary("home/.local/bin/codex");
        let odd = made_up.binary("home/odd/codex");
        assert_eq!(made_up.locate("codex").await.path(), usual);
        assert!(!made_up.path("home/asked").exists());
        fs::remove_file(usual).unwrap();
        assert_eq!(made_up.locate("codex").await.path(), odd);
    }

    #[tokio::test]
    async fn a_login_shell_that_hangs_is_given_up_on() {
        let made_up = MadeUp::new().with_shell("/bin/sleep 600");
        assert!(made_up.machine.locate("codex").await.is_err());
    }

    #[tokio::test]
    async fn under_flatpak_codex_runs_on_the_host() {
        let mut made_up = MadeUp::new().with_shell("PATH=\"$HOME/odd:$PATH\"");
        made_up
            .machine
            .variables
            .insert("FLATPAK_ID".into(), "org.godotengine.Godot".into());
        made_up.write(".flatpak-info", "");
        made_up.write(
            "home/odd/my-codex",
            "#!/bin/sh\necho \"on the $PLACE with $1\"\n",
        );
        made_up.write("usr/bin/flatpak-spawn", "#!/bin/sh\nexit 1\n");
        let message = made_up
            .machine
            .locate("my-codex")
            .await
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("--talk-name=org.freedesktop.Flatpak org.godotengine.Godot"),
            "{message}"
        );

        let flatpak_spawn = r#"#!/bin/sh
            [ "$1 $2" = "--host --watch-bus" ] && shift 2 || exit 1
            root=${0%/usr/bin/*}
            export PLACE=host HOME="$root/home" SHELL="$root/shell"
            case $1 in --env=*) export "${1#--env=}"; shift;; esac
            exec "$@""#;
        made_up.write("usr/bin/flatpak-spawn", flatpak_spawn);
        let program = made_up.locate("my-codex").await;
        assert_eq!(
            made_up.printed(&program, "$(exec)").await,
            "on the host with $(exec)\n"
        );
        assert!(program.temporary_folder().starts_with(made_up.path("home")));
        assert!(
            made_up
                .machine
                .locate("other")
                .await
                .unwrap_err()
                .to_string()
                .contains("home/odd")
        );
    }

    impl MadeUp {
        /// The system's own profile would bring in the real machine's folders, so this shell reads only ours.
        fn with_shell(mut self, profile: &str) -> Self {
            let shell = self.write(
                "shell",
                &format!("#!/bin/sh\n[ \"$1$2$3\" = -l-i-c ] || exit\n{profile}\neval \"$4\"\n"),
            );
            self.machine.variables.insert("SHELL".into(), shell.into());
            self.write(
                "on path/printenv",
                "#!/bin/sh\nexec /usr/bin/printenv \"$@\"\n",
            );
            self
        }

        async fn printed(&self, program: &Program, argument: &str) -> String {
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

struct MadeUp {
    machine: Machine,
    _folder: TempDir,
}

impl MadeUp {
    fn new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("Zoé's machine ")
            .tempdir()
            .unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let variables = [
            ("PATH", "on path"),
            ("APPDATA", "roaming"),
            ("LOCALAPPDATA", "local"),
        ];
        let variables = variables
            .map(|(name, folder)| (name.into(), root.join(folder).into()))
            .into();
        Self {
            machine: Machine {
                variables,
                home: root.join("home"),
                root,
            },
            _folder: folder,
        }
    }

    async fn locate(&self, setting: &str) -> Program {
        self.machine.locate(setting).await.unwrap()
    }

    fn path(&self, path: &str) -> PathBuf {
        self.machine.root.join(path)
    }

    fn binary(&self, path: &str) -> PathBuf {
        self.write(&format!("{path}{EXE_SUFFIX}"), "binary")
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if cfg!(unix) {
            // Were we to hold the file open, a process that another test forks could keep it "busy".
            let script = r#"printf %s "$1" > "$0" && chmod +x "$0""#;
            assert!(
                std::process::Command::new("sh")
                    .args(["-c", script])
                    .arg(&path)
                    .arg(text)
                    .status()
                    .unwrap()
                    .success()
            );
        } else {
            fs::write(&path, text).unwrap();
        }
        path
    }
}
