//! How long gathering takes in a generated project of 3,000 scripts and 1,000 scenes.

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use godex::facts::{Live, MentionError, Project, Query};
use godex::gdscript::Script;

const SCRIPTS: usize = 3_000;
const SCENES: usize = 1_000;
const RUNS: usize = 21;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    generate(folder.path())?;
    let project = Project::new(folder.path().to_owned());
    println!(
        "Gathering facts among {SCRIPTS} scripts and {SCENES} scenes, off the main thread\n\n| Step | ms |\n|---|---|"
    );
    let start = Instant::now();
    project.refresh();
    println!("| First reading of the project | {:.0} |", start.elapsed().as_secs_f64() * 1_000.0);
    let check = || {
        project.refresh();
        Ok(())
    };
    println!("| Checking every file for changes, median | {:.1} |", median(check)?);
    for lines in [60, 3_000, 30_000, 100_000] {
        let text = script(7, lines / 5) + "\t#I heal the Unit12 /#\n";
        let (script, live) = (Script::new(&text), Live::default());
        let marker = script.lines.len() - 2;
        let query = Query {
            path: &path(7, "gd"),
            script: &script,
            target: marker..marker + 1,
            prompt: "heal the Unit12",
            live: &live,
        };
        let time = median(|| project.gather(&query).map(drop))?;
        println!("| A request in a script of {lines} lines, median | {time:.1} |");
    }
    Ok(())
}

/// In milliseconds.
fn median(run: impl Fn() -> Result<(), MentionError>) -> Result<f64, MentionError> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed());
    }
    times.sort_unstable();
    Ok(times[RUNS / 2].as_secs_f64() * 1_000.0)
}

fn generate(project: &Path) -> std::io::Result<()> {
    let write = |path: &str, text: &str| {
        let file = project.join(path.trim_start_matches("res://"));
        fs::create_dir_all(file.parent().unwrap_or(project))?;
        let mut file = File::create(file)?;
        file.write_all(text.as_bytes())?;
        file.set_modified(SystemTime::now() - Duration::from_secs(60))
    };
    write("project.godot", "config_version=5\n")?;
    for number in 0..SCRIPTS {
        write(&path(number, "gd"), &script(number, 20))?;
        write(&path(number, "gd.uid"), &format!("uid://script{number}\n"))?;
    }
    (0..SCENES).try_for_each(|number| write(&path(number, "tscn"), &scene(number)))
}

fn path(number: usize, extension: &str) -> String {
    format!("res://part_{}/unit_{number}.{extension}", number % 100)
}

fn script(number: usize, functions: usize) -> String {
    let other = (number * 7 + 1) % SCRIPTS;
    let mut text = format!("class_name Unit{number}\nextends Node2D\n\nvar other: Unit{other}\n");
    for step in 0..functions {
        text += &format!("\n\nfunc act_{number}_{step}(amount: int) -> int:\n\tposition.x += amount\n");
        text += &format!("\treturn other.act_{other}_{}(amount)\n", step % 20);
    }
    text
}

fn scene(number: usize) -> String {
    let mut text =
        format!("[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"{}\" id=\"1\"]\n", path(number, "gd"));
    text += "[node name=\"Unit\" type=\"Node2D\"]\nscript = ExtResource(\"1\")\n";
    text.extend((0..30).map(|part| format!("[node name=\"Part{part}\" type=\"Sprite2D\" parent=\".\"]\n")));
    text
}
