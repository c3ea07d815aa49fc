//! Counting and printing.

use std::fmt;
use std::time::Duration;

use crate::samples::Sample;

/// In how many of some cases a thing happened.
#[derive(Default)]
pub struct Share {
    part: u32,
    whole: u32,
}

impl Share {
    pub fn count(&mut self, happened: bool) {
        self.whole += 1;
        if happened {
            self.part += 1;
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.part, self.whole)?;
        if self.whole > 0 {
            let percent = 100.0 * f64::from(self.part) / f64::from(self.whole);
            write!(out, " ({percent:.1}%)")?;
        }
        Ok(())
    }
}

/// Prints a finding, if `--list` was given.
pub fn list(sample: &Sample, finding: impl fmt::Display) {
    if std::env::args().any(|argument| argument == "--list") {
        println!("    {} {}: {finding}", sample.path, sample.name);
    }
}

pub fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let median = percentile_ms(&times, 50);
    let high = percentile_ms(&times, 95);
    format!("median {median:.1} ms, 95th percentile {high:.1} ms")
}

fn percentile_ms(sorted: &[Duration], percent: usize) -> f64 {
    let time = sorted.get(sorted.len() * percent / 100);
    time.map_or(0.0, |time| time.as_secs_f64() * 1000.0)
}

/// At most `limit` of the `items`, evenly spread.
pub fn some_of<T>(items: &[T], limit: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(limit).max(1))
}
