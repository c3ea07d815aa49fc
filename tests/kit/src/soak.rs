//! Sends many requests through one editor while disturbing them at random, and checks every line after each round.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use crate::editor::{Editor, eventually, problems_in};
use crate::meter;
use crate::rig::Rig;
use crate::service::{Gate, Response};

const TABS: usize = 4;
const LONGEST_SCRIPT: usize = 120;

#[derive(Debug, Default)]
pub struct Tally {
    pub requests: usize,
    pub landed: usize,
    pub undone: usize,
    /// Each script that was not as it should be, with what it should have been.
    pub wrong_texts: Vec<String>,
    pub panics: usize,
    pub engine_errors: Vec<String>,
    pub processes: usize,
    pub temporary_files: usize,
    /// Megabytes and handles after each tenth of the requests.
    pub footprints: Vec<(f64, usize)>,
    pub timing: meter::Reading,
}

enum Item {
    Line(String),
    Request(Pending),
}

struct Pending {
    marked: Vec<String>,
    result: String,
    gate: Gate,
    is_released: bool,
    /// `None` where it is a race.
    lands: Option<bool>,
}

struct Soak {
    rig: Rig,
    random: Rng,
    scripts: Vec<Vec<Item>>,
    /// Makes every line unique.
    serial: usize,
    tally: Tally,
}

pub fn run(seed: u64, requests: usize) -> Tally {
    // Enter would accept a completion, and the text would depend on timing.
    let rig = Rig::start(
        Editor::builder().setting("text_editor/completion/code_complete_enabled", false),
    );
    meter::attach(&rig);
    let mut soak = Soak {
        rig,
        random: Rng::with_seed(seed),
        scripts: Vec::new(),
        serial: 0,
        tally: Tally::default(),
    };
    for tab in 0..TABS {
        let script = soak.new_script();
        soak.rig.open(&path(tab), &text(&script));
        soak.scripts.push(script);
    }
    meter::read(&soak.rig);
    while soak.tally.requests < requests {
        soak.rig
            .set("keep_warm", soak.tally.requests * 10 / requests % 2 == 1);
        soak.round(requests);
        if soak.tally.requests * 10 / requests > soak.tally.footprints.len() {
            soak.tally.footprints.push(meter::footprint(&soak.rig));
        }
    }
    let Soak { rig, mut tally, .. } = soak;
    tally.landed = rig
        .reports()
        .iter()
        .filter(|report| report.starts_with("applied"))
        .count();
    tally.timing = meter::read(&rig);
    rig.set_addon_enabled(false);
    eventually(Duration::from_secs(10), || rig.descendants().is_empty());
    tally.processes = rig.descendants().len();
    tally.temporary_files = std::fs::read_dir(&rig.sandbox().temporary).map_or(0, Iterator::count);
    let log = rig.log();
    tally.panics = log.matches("panicked").count();
    let with_place = |problem| {
        log[log.find(problem).unwrap_or_default()..]
            .lines()
            .take(4)
            .collect::<Vec<_>>()
            .join("\n")
    };
    tally.engine_errors = problems_in(&log).into_iter().map(with_place).collect();
    if tally.faults() == 0 {
        rig.finish();
    }
    tally
}

impl Tally {
    pub fn faults(&self) -> usize {
        self.wrong_texts.len()
            + self.panics
            + self.engine_errors.len()
            + self.processes
            + self.temporary_files
    }
}

impl Soak {
    fn round(&mut self, limit: usize) {
        let (reports, count) = (
            self.rig.reports().len(),
            self.random.usize(1..=5).min(limit - self.tally.requests),
        );
        let tabs: Vec<usize> = (0..count).map(|_| self.request()).collect();
        let disturbances = self.random.usize(0..5);
        let was_toggled = (0..disturbances).filter(|_| self.disturb()).count() > 0;
        let marked = (count == 1 && disturbances == 0).then(|| self.rig.text());
        self.all_pending().for_each(Pending::release);
        if !was_toggled {
            self.rig
                .wait_until(|_| self.rig.reports().len() >= reports + count);
        }
        if let Some(marked) = marked.filter(|marked| *marked != self.rig.text()) {
            self.rig.press("ctrl+z");
            self.tally
                .wrong_texts
                .extend((self.rig.text() != marked).then(|| format!("Undo in {}", path(tabs[0]))));
            self.rig.press("ctrl+shift+z");
            self.tally.undone += 1;
        }
        self.rig.forget_replies();
        (0..TABS).for_each(|tab| self.verify(tab));
    }

    fn request(&mut self) -> usize {
        let (tab, number) = (self.random.usize(..TABS), self.next());
        let (old, ending, gate) = (
            format!("print(-{number})"),
            format!("ask {number}"),
            Gate::default(),
        );
        let (mut fields, mut lands) = (json!({ "code": format!("print({number})") }), Some(true));
        let mut first = Response::new().gate(&gate);
        match self.random.usize(..40) {
            0 | 1 => self.rig.respond(&ending, |_| Response::new().cut()),
            2 => {
                first = (0..3000).fold(first, |response, step| {
                    response.reasoning(&format!("Flood {step}"))
                })
            }
            3 => (first, lands) = (first.reasoning(&"flood ".repeat(1_500_000)), Some(false)),
            _ => {}
        }
        let marked = if self.random.bool() {
            vec![format!("#I {ending} /#")]
        } else {
            if self.random.bool() {
                fields = json!({ "edits": [{ "find": "-", "replace": "" }] });
            }
            vec![format!("#F {ending}"), old, "#/#".into()]
        };
        self.rig.reply_after(&ending, first, fields);
        let keys = marked.join("\n");
        let marked = marked.into_iter().map(|line| format!("\t{line}")).collect();
        let request = Pending {
            marked,
            result: format!("\tprint({number})"),
            gate,
            is_released: false,
            lands,
        };
        self.type_new_line(tab, &keys, Item::Request(request));
        self.tally.requests += 1;
        tab
    }

    /// Returns whether the plugin was toggled, which ends requests without a report.
    fn disturb(&mut self) -> bool {
        std::thread::sleep(Duration::from_millis(self.random.u64(..150)));
        let (tab, kind) = (self.random.usize(..TABS), self.random.usize(..30));
        self.rig.open_existing(&path(tab));
        match kind {
            0 => {
                self.rig.set_addon_enabled(false);
                self.rig.set_addon_enabled(true);
                self.all_pending().for_each(Pending::stop);
                return true;
            }
            1 => {
                self.rig
                    .descendants()
                    .iter()
                    .for_each(|process| process.kill());
                self.all_pending()
                    .for_each(|request| request.lands = request.lands.filter(|lands| !lands));
            }
            // An answer that landed between saving and closing would make Godot ask first.
            2 | 3 if pending(&mut self.scripts[tab]).all(|request| !request.is_released) => {
                ["ctrl+alt+s", "ctrl+w"]
                    .into_iter()
                    .for_each(|keys| self.rig.press(keys));
                self.rig.open_existing(&path(tab));
                pending(&mut self.scripts[tab]).for_each(Pending::stop);
            }
            _ => self.disturb_text(tab, kind),
        }
        false
    }

    fn disturb_text(&mut self, tab: usize, kind: usize) {
        let waiting = pending(&mut self.scripts[tab])
            .find(|request| !request.is_released && request.lands == Some(true));
        match (kind, waiting) {
            (4..=6, Some(request)) => {
                type_after(&self.rig, &request.marked[0], "");
                self.rig.press("escape");
                request.stop();
            }
            (7..=10, Some(request)) if request.marked.len() > 1 => {
                type_after(&self.rig, &request.marked[1], " # mine");
                request.marked[1] += " # mine";
                request.stop();
            }
            (11..=16, Some(request)) => request.release(),
            (17..=19, _) => self.rig.press("ctrl+alt+s"),
            _ => {
                let note = format!("# note {} é体", self.next());
                self.type_new_line(tab, &note, Item::Line(format!("\t{note}")));
            }
        }
    }

    /// Below a random line of a function's body.
    fn type_new_line(&mut self, tab: usize, keys: &str, item: Item) {
        let lines = self.scripts[tab]
            .iter()
            .enumerate()
            .filter_map(|(index, item)| match item {
                Item::Line(line) if line.starts_with('\t') => Some((index, line.clone())),
                _ => None,
            });
        let (index, line) = self
            .random
            .choice(lines.collect::<Vec<_>>())
            .expect("every function has a body");
        self.rig.open_existing(&path(tab));
        type_after(&self.rig, &line, &format!("\n{keys}"));
        self.scripts[tab].insert(index + 1, item);
    }

    fn verify(&mut self, tab: usize) {
        let actual = self.rig.text_of(&path(tab));
        let (mut expected, mut kept) = (Vec::new(), Vec::new());
        for item in std::mem::take(&mut self.scripts[tab]) {
            match item {
                Item::Request(request)
                    if !request.lands.unwrap_or(actual.contains(&request.result)) =>
                {
                    expected.extend(request.marked.into_iter().map(Item::Line));
                }
                Item::Request(Pending { result: line, .. }) | Item::Line(line) => {
                    expected.push(Item::Line(line.clone()));
                    kept.push(Item::Line(line));
                }
            }
        }
        if actual != text(&expected) {
            let reports = self
                .rig
                .reports()
                .into_iter()
                .rev()
                .take(5)
                .collect::<Vec<_>>()
                .join("\n");
            self.tally.wrong_texts.push(format!(
                "{actual}--- should be ---\n{}--- after ---\n{reports}",
                text(&expected)
            ));
        }
        self.scripts[tab] = if kept.len() > LONGEST_SCRIPT {
            self.new_script()
        } else {
            kept
        };
        if actual != text(&self.scripts[tab]) {
            // Godot logs an error if a hidden tab's text is set to end above its view.
            self.rig.open_existing(&path(tab));
            self.rig.run_with(
                "edit.text = args\nawait d.frames(2)",
                text(&self.scripts[tab]),
            );
        }
    }

    fn new_script(&mut self) -> Vec<Item> {
        let function = |_| {
            let number = self.next();
            [
                String::new(),
                format!("func f{number}() -> void:"),
                format!("\tprint({number})"),
            ]
        };
        ["extends Node".to_owned()]
            .into_iter()
            .chain((0..4).flat_map(function))
            .map(Item::Line)
            .collect()
    }

    fn all_pending(&mut self) -> impl Iterator<Item = &mut Pending> {
        self.scripts.iter_mut().flat_map(|script| pending(script))
    }

    fn next(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }
}

impl Pending {
    fn release(&mut self) {
        self.gate.release();
        self.is_released = true;
    }

    /// It does not land, unless it may have already.
    fn stop(&mut self) {
        self.lands = (!self.is_released || self.lands == Some(false)).then_some(false);
    }
}

/// Finds the line and types in one frame, as answers may be landing meanwhile.
fn type_after(editor: &Editor, line: &str, keys: &str) {
    let body = "edit.set_caret_line(edit.text.split('\\n').find(args[0]))\nedit.set_caret_column(args[0].length())\n\
                await d.type_text(args[1], true)";
    editor.run_with(body, [line, keys]);
}

fn pending(script: &mut [Item]) -> impl Iterator<Item = &mut Pending> {
    script.iter_mut().filter_map(|item| {
        if let Item::Request(request) = item {
            Some(request)
        } else {
            None
        }
    })
}

fn text(script: &[Item]) -> String {
    script
        .iter()
        .filter_map(|item| {
            if let Item::Line(line) = item {
                Some(format!("{line}\n"))
            } else {
                None
            }
        })
        .collect()
}

fn path(tab: usize) -> String {
    format!("res://tab_{tab}.gd")
}
