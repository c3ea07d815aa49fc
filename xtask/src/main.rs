//! Godex's chores. `docs/development.md` describes them.

mod announce;
mod bench;
mod cross;
mod demo;
mod install;
mod metadata;
mod notices;
mod package;
mod run;
mod test;
mod wine;

use std::env;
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
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["run"] => run::with_any_model()?,
        ["run", "--scripted"] => run::with_scripted_model()?,
        ["test"] => test::everything()?,
        ["lint"] => test::lint()?,
        ["wine"] => wine::process_tests()?,
        ["demo"] => demo::record()?,
        ["package"] => {
            package::for_this_platform()?;
        }
        ["package", "--all"] => package::for_all_platforms()?,
        ["install", game] => install::into(Path::new(game))?,
        ["bench", rest @ ..] => bench::run_matching(rest)?,
        [name, rest @ ..] if bench::OWN_COMMANDS.contains(name) => bench::run_each(&[name], rest)?,
        [] | ["help" | "--help" | "-h"] => println!("{USAGE}"),
        _ => bail!("`{}` is not a command.\n\n{USAGE}", arguments.join(" ")),
    }
    Ok(())
}
