//! Sums up one project as a row of a table.

use std::time::Duration;

use crate::judge::NameOrigin;

const COLUMNS: [&str; 12] = [
    "Project",
    "Functions",
    "Names",
    "Recall",
    "40-line window",
    "Own script",
    "Globals",
    "Other scripts",
    "Scene",
    "Facts, bytes",
    "Window, bytes",
    "Gather, ms",
];

#[derive(Default)]
pub struct Tally {
    pub names: Vec<CountedName>,
    /// This and the next two have a value for each function.
    pub fact_bytes: Vec<usize>,
    pub window_bytes: Vec<usize>,
    pub times: Vec<Duration>,
}

/// A name that a true body uses.
pub struct CountedName {
    pub origin: NameOrigin,
    pub is_in_request: bool,
    pub is_in_baseline: bool,
}

impl Tally {
    pub fn header() -> String {
        let rule = "|---".repeat(COLUMNS.len());
        format!("| {} |\n{rule}|", COLUMNS.join(" | "))
    }

    pub fn row(&self, project: &str) -> String {
        let cells = [
            project.to_owned(),
            self.times.len().to_string(),
            self.names.len().to_string(),
            percentage(self.names.iter().map(|name| name.is_in_request)),
            percentage(self.names.iter().map(|name| name.is_in_baseline)),
            self.recall_of(NameOrigin::OwnScript),
            self.recall_of(NameOrigin::Global),
            self.recall_of(NameOrigin::OtherScript),
            self.recall_of(NameOrigin::Scene),
            median_and_p95(&self.fact_bytes, usize::to_string),
            median_and_p95(&self.window_bytes, usize::to_string),
            median_and_p95(&self.times, milliseconds),
        ];
        format!("| {} |", cells.join(" | "))
    }

    fn recall_of(&self, origin: NameOrigin) -> String {
        let names = self.names.iter().filter(|name| name.origin == origin);
        percentage(names.map(|name| name.is_in_request))
    }
}

/// The share of `outcomes` that are true.
fn percentage(outcomes: impl Iterator<Item = bool>) -> String {
    let mut all = 0;
    let mut hits = 0;
    for is_hit in outcomes {
        all += 1;
        if is_hit {
            hits += 1;
        }
    }
    if all == 0 {
        return "none".to_owned();
    }
    format!("{:.1}%", 100.0 * f64::from(hits) / f64::from(all))
}

fn median_and_p95<T: Ord + Clone>(values: &[T], show: fn(&T) -> String) -> String {
    if values.is_empty() {
        return "none / none".to_owned();
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let median = &sorted[sorted.len() / 2];
    let p95 = &sorted[sorted.len() * 95 / 100];
    format!("{} / {}", show(median), show(p95))
}

fn milliseconds(time: &Duration) -> String {
    format!("{:.1}", time.as_secs_f64() * 1_000.0)
}
