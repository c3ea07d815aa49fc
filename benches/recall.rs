//! Recall: replaces a real function's body with a marker that gives only its name, and counts how many of the
//! project-defined names in the true body are in the request, as whole identifiers.
//!
//! `cargo bench --bench recall -- [--misses] [PROJECT...]`

mod samples;

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use godex::gdscript::{Piece, Script};
use godex::project::EditorSnapshot;
use godex::project::Project;
use godex::project::Symbols;
use godex::prompt::Query;
use regex::Regex;
use samples::Sample;
use serde_json::Value;

const SAMPLES: usize = 1_000;
const BASELINE_LINES: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// A member of the script, or one that it inherits from a project script.
    Script,
    /// A `class_name` or an autoload.
    Global,
    /// A member of another script.
    Other,
    /// A node, an input action, a group or an animation.
    Scene,
}

#[derive(Default)]
struct Tally {
    /// Each name's origin, whether the request has it, and whether the baseline does.
    names: Vec<(Origin, bool, bool)>,
    fact_bytes: Vec<usize>,
    window_bytes: Vec<usize>,
    times: Vec<Duration>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let judge = Judge::new()?;
    println!(
        "Recall of project-defined names (target: 95% at a median of 8 KB); pairs are median / p95\n"
    );
    println!(
        "| Project | Functions | Names | Recall | 40-line window | Own script | Globals | Other scripts | Scene \
         | Facts, bytes | Window, bytes | Gather, ms |\n{}|",
        "|---".repeat(12)
    );
    for project in samples::projects() {
        let name = project
            .canonicalize()?
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        println!("| {name} | {} |", measure(&project, &judge)?.row());
    }
    Ok(())
}

fn measure(original: &Path, judge: &Judge) -> Result<Tally, Box<dyn Error>> {
    // The body is taken out of a copy on disk as well, so that no part of the facts can have seen it.
    let copy = tempfile::tempdir()?;
    let place = |path: &str| copy.path().join(path.trim_start_matches("res://"));
    let mut scene_names = HashSet::new();
    for (path, file) in samples::files(original) {
        let is_resource = [".tscn", ".tres", ".godot"]
            .iter()
            .any(|end| path.ends_with(end));
        let is_read = is_resource || path.ends_with(".gd") || path.ends_with(".uid");
        let bytes = if is_read { fs::read(file)? } else { Vec::new() };
        if is_resource {
            scene_names.extend(
                String::from_utf8_lossy(&bytes)
                    .split('"')
                    .filter(|s| s.len() < 80)
                    .map(str::to_owned),
            );
        }
        write(&place(&path), &bytes)?;
    }
    let (project, live) = (
        Project::new(copy.path().to_owned()),
        EditorSnapshot::default(),
    );
    let lists_misses = std::env::args().any(|argument| argument == "--misses");
    let mut tally = Tally::default();
    for sample in samples::samples(original, SAMPLES) {
        let text = sample.with_marker();
        write(&place(&sample.path), text.as_bytes())?;
        project.refresh();
        let (script, marker) = (Script::new(&text), sample.body.start);
        let prompt = sample.prompt();
        let query = Query {
            path: &sample.path,
            script: &script,
            target: marker..marker + 1,
            prompt: &prompt,
            live: &live,
            is_question: false,
        };
        let start = Instant::now();
        let facts = godex::prompt::gather(&project, &query)?;
        tally.times.push(start.elapsed());

        let window = lines(&script, facts.window.clone());
        let request = [facts.project.as_str(), &facts.script, &window].join("\n");
        let baseline = lines(
            &script,
            marker.saturating_sub(BASELINE_LINES / 2)..marker + BASELINE_LINES / 2,
        );
        let (request, baseline) = (words(&request), words(&baseline));
        for (name, origin) in judge.names_used(&sample, &facts.symbols, &scene_names) {
            if lists_misses && !request.contains(name.as_str()) {
                eprintln!(
                    "missed {origin:?} {name} in {} {}",
                    sample.path, sample.name
                );
            }
            tally.names.push((
                origin,
                request.contains(name.as_str()),
                baseline.contains(name.as_str()),
            ));
        }
        tally
            .fact_bytes
            .push(facts.project.len() + facts.script.len());
        tally.window_bytes.push(window.len());
        write(&place(&sample.path), sample.source.as_bytes())?;
    }
    Ok(tally)
}

/// Dates the file in the past, as it would be in a project that has been open for a while.
fn write(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let mut file = File::create(file)?;
    file.write_all(bytes)?;
    file.set_modified(SystemTime::now() - Duration::from_secs(60))
}

fn lines(script: &Script, range: Range<usize>) -> String {
    script
        .lines
        .iter()
        .take(range.end)
        .skip(range.start)
        .flat_map(|line| [line.text, "\n"])
        .collect()
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|w| !w.is_empty())
        .collect()
}

/// Decides which names in a body the project defines.
struct Judge {
    engine_names: HashSet<String>,
    identifier: Regex,
    local: Regex,
    scene_name: Regex,
}

impl Judge {
    fn new() -> Result<Self, Box<dyn Error>> {
        fn collect(value: &Value, names: &mut HashSet<String>) {
            names.extend(value.get("name").and_then(Value::as_str).map(str::to_owned));
            for key in [
                "classes",
                "builtin_classes",
                "methods",
                "properties",
                "members",
                "signals",
                "constants",
                "enums",
                "values",
            ] {
                value
                    .get(key)
                    .and_then(Value::as_array)
                    .into_iter()
                    .flatten()
                    .for_each(|item| collect(item, names));
            }
        }
        let mut engine_names = HashSet::from(["new".to_owned()]);
        collect(
            &serde_json::from_str(&gdextension_api::version_4_6::load_extension_api_json())?,
            &mut engine_names,
        );
        Ok(Self {
            engine_names,
            identifier: Regex::new(r"[$%][\w/%]+|(\.\s*)?([^\W\d]\w*)")?,
            local: Regex::new(
                r"\b(?:var|const|for) +(\w+)|\bfunc\b[^(]*\(((?:[^()]|\([^()]*\))*)\)",
            )?,
            scene_name: Regex::new(
                r#"(?:\$|[(\[,=] ?%|^\s*%|(?:if|in|not|and|or|return|await) %)([\w/%]+)|(?:[$%]|(?:node|node_or_null|group|play\w*)\([&^]?)"([^"]+)"|"(\w+)"|"[^"]*""#,
            )?,
        })
    }

    /// Locals are not counted. Nor is a name after a dot that the engine has too, such as `size`, unless it is
    /// straight after `self`, a `class_name` or an autoload that declares it: types are not inferred here.
    fn names_used(
        &self,
        sample: &Sample,
        known: &Symbols,
        scene_names: &HashSet<String>,
    ) -> BTreeMap<String, Origin> {
        let script = Script::new(&sample.source);
        let code = |range: Range<usize>| {
            let mut code = String::new();
            for line in &script.lines[range] {
                line.pieces(|piece| {
                    code += if let Piece::Code(text) = piece {
                        text
                    } else {
                        "\"\""
                    }
                });
                code.push('\n');
            }
            code
        };
        let function = code(
            script
                .enclosing_function(sample.body.start)
                .unwrap_or(sample.body.clone()),
        );
        let declarations = self
            .local
            .captures_iter(&function)
            .filter_map(|found| found.get(1).or(found.get(2)));
        let locals: HashSet<_> = declarations
            .flat_map(|list| list.as_str().split(','))
            .map(|name| godex::gdscript::identifier(name.trim()))
            .collect();
        let globals: HashSet<_> = known.global_names().collect();
        let has = |class: &str, name: &str| {
            let members = known.members_of(class);
            members.iter().any(|m| {
                m.name == name || m.name.is_empty() && m.members.iter().any(|v| v.name == name)
            })
        };

        let mut names = BTreeMap::new();
        let mut receiver = "";
        let body = code(sample.body.clone());
        for found in self.identifier.captures_iter(&body) {
            let name = found.get(2).map_or("", |name| name.as_str());
            let origin = match found.get(1) {
                _ if name.is_empty() => None,
                None if locals.contains(name) => None,
                None if globals.contains(name) => Some(Origin::Global),
                None => has("self", name).then_some(Origin::Script),
                Some(_) if receiver == "self" && has("self", name) => Some(Origin::Script),
                Some(_) if globals.contains(receiver) && has(receiver, name) => Some(Origin::Other),
                Some(_) => (!self.engine_names.contains(name) && known.declares(name))
                    .then_some(Origin::Other),
            };
            if let Some(origin) = origin {
                names.entry(name.to_owned()).or_insert(origin);
            }
            receiver = name;
        }
        let statements = script.lines[sample.body.clone()]
            .iter()
            .map(|line| line.without_comment());
        for found in statements.flat_map(|line| self.scene_name.captures_iter(line)) {
            let path = found
                .get(1)
                .or(found.get(2))
                .map_or("", |path| path.as_str());
            let in_scenes = path
                .split(['/', '%'])
                .filter(|name| scene_names.contains(*name));
            let action = found
                .get(3)
                .map(|name| name.as_str())
                .filter(|n| !n.starts_with("ui_") && known.has_action(n));
            for name in in_scenes.chain(action).flat_map(words) {
                names.entry(name.to_owned()).or_insert(Origin::Scene);
            }
        }
        names
    }
}

impl Tally {
    fn row(mut self) -> String {
        let share = |hits: Vec<bool>| match hits.len() {
            0 => "none".to_owned(),
            all => format!(
                "{:.1}%",
                100.0 * hits.iter().filter(|hit| **hit).count() as f64 / all as f64
            ),
        };
        let mut cells = vec![self.times.len().to_string(), self.names.len().to_string()];
        cells.push(share(self.names.iter().map(|name| name.1).collect()));
        cells.push(share(self.names.iter().map(|name| name.2).collect()));
        for origin in [Origin::Script, Origin::Global, Origin::Other, Origin::Scene] {
            cells.push(share(
                self.names
                    .iter()
                    .filter(|name| name.0 == origin)
                    .map(|name| name.1)
                    .collect(),
            ));
        }
        cells.push(spread(&mut self.fact_bytes, usize::to_string));
        cells.push(spread(&mut self.window_bytes, usize::to_string));
        cells.push(spread(&mut self.times, |time| {
            format!("{:.1}", time.as_secs_f64() * 1_000.0)
        }));
        cells.join(" | ")
    }
}

fn spread<T: Ord>(values: &mut [T], show: impl Fn(&T) -> String) -> String {
    values.sort_unstable();
    [50, 95]
        .map(|percent| {
            values
                .get(values.len() * percent / 100)
                .map_or("none".to_owned(), &show)
        })
        .join(" / ")
}
