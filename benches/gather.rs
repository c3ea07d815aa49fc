//! How long gathering takes in a generated project of 3,000 scripts and 1,000 scenes.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use godex::gdscript::Script;
use godex::project::{EditorSnapshot, Project};
use godex::prompt::{MentionError, Query, gather};
use godex_testkit::editor::Editor;
use godex_testkit::meter;
use godex_testkit::rig::Rig;
use godex_testkit::service::Response;

const SCRIPTS: usize = 3_000;
const SCENES: usize = 1_000;
const FOLDERS: usize = 100;
const FUNCTIONS_PER_SCRIPT: usize = 20;
const LINES_PER_FUNCTION: usize = 5;
const CHILDREN_PER_SCENE: usize = 30;
/// How many more nodes the big scene has.
const BIG_SCENE_NODES: usize = 5_000;
/// The number of the script that the requests are made in.
const ASKED_UNIT: usize = 7;
const RUNS: usize = 21;
const EDITOR_RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    generate_project(folder.path())?;
    println!("Gathering facts among {SCRIPTS} scripts and {SCENES} scenes, off the main thread\n");
    println!("| Step | ms |\n|---|---|");

    let project = Project::new(folder.path().to_owned());
    let first = time_refresh(&project);
    println!("| First reading of the project | {first:.0} |");
    let later = meter::median((0..RUNS).map(|_| time_refresh(&project)).collect());
    println!("| Checking every file for changes, median | {later:.1} |");
    for lines in [60, 3_000, 30_000, 100_000] {
        let time = median_gather_time(&project, lines)?;
        println!("| A request in a script of {lines} lines, median | {time:.1} |");
    }
    measure_in_editor(folder.path());
    Ok(())
}

fn time_refresh(project: &Project) -> f64 {
    let start = Instant::now();
    project.refresh();
    milliseconds(start.elapsed())
}

/// For a marker at the end of a script that has about this many lines.
fn median_gather_time(project: &Project, lines: usize) -> Result<f64, MentionError> {
    let text = script_text(ASKED_UNIT, lines / LINES_PER_FUNCTION) + "\t#I heal the Unit12 /#\n";
    let script = Script::new(&text);
    let marker = script.lines.len() - 2;
    let query = Query {
        path: &unit_path(ASKED_UNIT, "gd"),
        script: &script,
        target: marker..marker + 1,
        prompt: "heal the Unit12",
        live: &EditorSnapshot::default(),
        is_question: false,
    };
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        gather(project, &query)?;
        times.push(milliseconds(start.elapsed()));
    }
    Ok(meter::median(times))
}

/// Measures the main thread's part, which is to copy the open scenes.
fn measure_in_editor(project: &Path) {
    let big_scene = scene_text(ASKED_UNIT) + &child_nodes("More", "Node2D", BIG_SCENE_NODES);
    let builder = Editor::builder()
        .copy_of(project)
        .file("big.tscn", big_scene)
        .setting("GodexCLI/keep_warm", true);
    let rig = Rig::start(builder);
    meter::attach(&rig);
    measure_with_scene(&rig, &unit_path(ASKED_UNIT, "tscn"), CHILDREN_PER_SCENE + 1);
    measure_with_scene(&rig, "res://big.tscn", BIG_SCENE_NODES);
}

fn measure_with_scene(rig: &Rig, scene: &str, nodes: usize) {
    rig.open_scene(scene);
    rig.open_existing(&unit_path(ASKED_UNIT, "gd"));
    // Reading the meter resets it.
    meter::read(rig);
    let wait = meter::median((0..EDITOR_RUNS).map(|_| time_request(rig)).collect());
    let longest_step = meter::read(rig).longest_step as f64 / 1_000.0;
    println!(
        "| With a scene of {nodes} nodes open: last key to model request, median | {wait:.0} |"
    );
    println!("| The same: longest time on the main thread in a frame | {longest_step:.1} |");
}

/// The time from a marker's last key until the model has the request, which is then cancelled.
fn time_request(rig: &Rig) -> f64 {
    let sent = rig.service.requests().len();
    rig.respond("", |_| Response::new().hang());
    rig.type_burst("\n#I heal /");
    rig.run("await d.sleep(1)");
    let start = Instant::now();
    rig.type_burst("#");
    let arrived = rig.service.wait_for_requests(sent + 1)[sent].at;
    rig.press("ctrl+shift+k");
    milliseconds(arrived - start)
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1_000.0
}

fn generate_project(project: &Path) -> io::Result<()> {
    write_file(project, "res://project.godot", "config_version=5\n")?;
    for unit in 0..SCRIPTS {
        let script = script_text(unit, FUNCTIONS_PER_SCRIPT);
        write_file(project, &unit_path(unit, "gd"), &script)?;
        let uid = format!("uid://script{unit}\n");
        write_file(project, &unit_path(unit, "gd.uid"), &uid)?;
    }
    for unit in 0..SCENES {
        write_file(project, &unit_path(unit, "tscn"), &scene_text(unit))?;
    }
    Ok(())
}

/// Writes a file and dates it in the past, as it would be in a project that has been open a while.
fn write_file(project: &Path, path: &str, text: &str) -> io::Result<()> {
    let location = project.join(path.trim_start_matches("res://"));
    fs::create_dir_all(location.parent().unwrap_or(project))?;
    let mut file = File::create(location)?;
    file.write_all(text.as_bytes())?;
    file.set_modified(SystemTime::now() - Duration::from_secs(60))
}

fn unit_path(unit: usize, extension: &str) -> String {
    format!("res://part_{}/unit_{unit}.{extension}", unit % FOLDERS)
}

/// A class whose functions each call one of another class.
fn script_text(unit: usize, functions: usize) -> String {
    let other = (unit * 7 + 1) % SCRIPTS;
    let mut text = format!("class_name Unit{unit}\nextends Node2D\n\nvar other: Unit{other}\n");
    for function in 0..functions {
        let called = function % FUNCTIONS_PER_SCRIPT;
        text += &format!(
            "\n\nfunc act_{unit}_{function}(amount: int) -> int:\n\
             \tposition.x += amount\n\
             \treturn other.act_{other}_{called}(amount)\n"
        );
    }
    text
}

fn scene_text(unit: usize) -> String {
    let script = unit_path(unit, "gd");
    let children = child_nodes("Part", "Sprite2D", CHILDREN_PER_SCENE);
    format!(
        "[gd_scene format=3]\n\
         [ext_resource type=\"Script\" path=\"{script}\" id=\"1\"]\n\
         [node name=\"Unit\" type=\"Node2D\"]\n\
         script = ExtResource(\"1\")\n\
         {children}"
    )
}

/// The sections of `count` numbered children of a scene's root.
fn child_nodes(name: &str, class: &str, count: usize) -> String {
    (0..count)
        .map(|number| format!("[node name=\"{name}{number}\" type=\"{class}\" parent=\".\"]\n"))
        .collect()
}
