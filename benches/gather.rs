//! How long gathering takes in a generated project of 3,000 scripts and 1,000 scenes.

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use godex::gdscript::Script;
use godex::project::EditorSnapshot;
use godex::project::Project;
use godex::prompt::MentionError;
use godex::prompt::Query;
use godex_testkit::editor::Editor;
use godex_testkit::meter;
use godex_testkit::rig::Rig;
use godex_testkit::service::Response;

const SCRIPTS: usize = 3_000;
const SCENES: usize = 1_000;
const BIG_SCENE_NODES: usize = 5_000;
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
    println!(
        "| First reading of the project | {:.0} |",
        start.elapsed().as_secs_f64() * 1_000.0
    );
    let check = || {
        project.refresh();
        Ok(())
    };
    println!(
        "| Checking every file for changes, median | {:.1} |",
        median(check)?
    );
    for lines in [60, 3_000, 30_000, 100_000] {
        let text = script(7, lines / 5) + "\t#I heal the Unit12 /#\n";
        let (script, live) = (Script::new(&text), EditorSnapshot::default());
        let marker = script.lines.len() - 2;
        let query = Query {
            path: &path(7, "gd"),
            script: &script,
            target: marker..marker + 1,
            prompt: "heal the Unit12",
            live: &live,
            is_question: false,
        };
        let time = median(|| godex::prompt::gather(&project, &query).map(drop))?;
        println!("| A request in a script of {lines} lines, median | {time:.1} |");
    }
    in_the_editor(folder.path());
    Ok(())
}

/// The main thread's part, which is to copy the open scenes.
fn in_the_editor(project: &Path) {
    let parts = (0..BIG_SCENE_NODES)
        .map(|part| format!("[node name=\"More{part}\" type=\"Node2D\" parent=\".\"]\n"));
    let builder = Editor::builder()
        .copy_of(project)
        .file("big.tscn", scene(7) + &parts.collect::<String>());
    let rig = Rig::start(builder.setting("GodexCLI/keep_warm", true));
    meter::attach(&rig);
    for (name, scene) in [
        ("31".into(), path(7, "tscn")),
        (BIG_SCENE_NODES.to_string(), "res://big.tscn".into()),
    ] {
        rig.open_scene(&scene);
        rig.open_existing(&path(7, "gd"));
        meter::read(&rig);
        let wait = |_| {
            let sent = rig.service.requests().len();
            rig.respond("", |_| Response::new().hang());
            rig.type_burst("\n#I heal /");
            rig.run("await d.sleep(1)");
            let start = Instant::now();
            rig.type_burst("#");
            let arrived = rig.service.wait_for_requests(sent + 1)[sent].at;
            rig.press("ctrl+shift+k");
            (arrived - start).as_secs_f64() * 1_000.0
        };
        let wait = meter::median((0..5).map(wait).collect());
        println!(
            "| With a scene of {name} nodes open: last key to model request, median | {wait:.0} |"
        );
        println!(
            "| The same: longest time on the main thread in a frame | {:.1} |",
            meter::read(&rig).longest_step as f64 / 1e3
        );
    }
}

/// In milliseconds.
fn median(run: impl Fn() -> Result<(), MentionError>) -> Result<f64, MentionError> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed().as_secs_f64() * 1_000.0);
    }
    Ok(meter::median(times))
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
        text +=
            &format!("\n\nfunc act_{number}_{step}(amount: int) -> int:\n\tposition.x += amount\n");
        text += &format!("\treturn other.act_{other}_{}(amount)\n", step % 20);
    }
    text
}

fn scene(number: usize) -> String {
    let mut text = format!(
        "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"{}\" id=\"1\"]\n",
        path(number, "gd")
    );
    text += "[node name=\"Unit\" type=\"Node2D\"]\nscript = ExtResource(\"1\")\n";
    text.extend(
        (0..30).map(|part| format!("[node name=\"Part{part}\" type=\"Sprite2D\" parent=\".\"]\n")),
    );
    text
}
