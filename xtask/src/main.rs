//! Godex's chores. `docs/development.md` describes them.

mod bench;
mod cross;
mod demo;
mod install;
mod notices;
mod package;
mod run;
mod test;
mod wine;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run [--scripted]     Open the example game with Godex, or type its tour if there is no display
  test                 Run every check and test
  lint                 Run only the checks
  wine                 Run the Windows process tests under Wine
  demo                 Record docs/demo.gif
  package [--all]      Write target/dist/godex-cli-VERSION.zip, for this platform or for all
  install GAME         Put the addon in the Godot project in the folder GAME
  bench [NAME] [--live] [PROJECT...]
                       Run the benchmarks, or those whose name contains NAME
  soak [ARGUMENT...]   Run the soak test
  eval [ARGUMENT...]   Run the evaluation";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match dispatch(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["run"] => run::example(false),
        ["run", "--scripted"] => run::example(true),
        ["test"] => test::everything(),
        ["demo"] => demo::record(),
        ["lint"] => test::lint(),
        ["wine"] => wine::process_tests(),
        ["package"] => package::for_this_platform().map(drop),
        ["package", "--all"] => package::for_all_platforms().map(drop),
        ["install", game] => install::into(Path::new(game)),
        ["bench", rest @ ..] => bench::figures(rest),
        [name @ ("soak" | "eval"), rest @ ..] => bench::one(name, rest),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("`{}` is not a command.\n\n{USAGE}", arguments.join(" ")),
    }
}

/// Says what is about to happen.
fn step(what: &str) {
    eprintln!("==> {what}");
}
