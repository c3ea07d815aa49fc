//! `cargo xtask soak [REQUESTS [SEED]]`: many disturbed requests in one editor. Fails on any lost text or leak.

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<usize>().ok());
    let (requests, seed) = (numbers.next().unwrap_or(1000), numbers.next().unwrap_or(1));
    let tally = godex_testkit::soak::run(seed as u64, requests);
    tally
        .wrong_texts
        .iter()
        .chain(&tally.engine_errors)
        .for_each(|text| println!("{text}\n"));
    println!(
        "{} requests with seed {seed}: {} landed, {} of them undone and redone",
        tally.requests, tally.landed, tally.undone
    );
    println!("Lost or misplaced edits: {}", tally.wrong_texts.len());
    println!(
        "Panics: {}\nLeftover processes: {}",
        tally.panics, tally.processes
    );
    println!("Engine errors: {}", tally.engine_errors.len());
    println!("Leftover temporary files: {}", tally.temporary_files);
    let (memory, handles): (Vec<_>, Vec<_>) = tally.footprints.iter().copied().unzip();
    println!("The editor's MB after each tenth: {memory:.0?}\nIts handles: {handles:?}");
    let (frame, step) = (
        tally.timing.longest_frame / 1000,
        tally.timing.longest_step as f64 / 1000.0,
    );
    println!(
        "Longest frame, with Godot's own opening and saving: {frame} ms; Godex's longest part of one: {step:.1} ms"
    );
    ExitCode::from(u8::from(tally.faults() > 0))
}
