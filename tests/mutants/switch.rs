//! Tells each function which of its copies to run.
//!
//! `MUTANT` holds a mutant's number. With `REACHED` instead, the originals run, and each function
//! that is called is noted in that file.

use std::{
    env,
    fs::OpenOptions,
    io::Write,
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

const UNREAD: u32 = u32::MAX;
const NOTING: u32 = u32::MAX - 1;

static CHOSEN: AtomicU32 = AtomicU32::new(UNREAD);
static NOTED: [AtomicBool; 1 << 16] = [const { AtomicBool::new(false) }; _];

#[inline]
pub fn chosen(function: usize) -> u32 {
    match CHOSEN.load(Relaxed) {
        UNREAD => read_choice(function),
        NOTING if !NOTED[function].load(Relaxed) => note(function),
        mutant => mutant,
    }
}

fn read_choice(function: usize) -> u32 {
    let mutant = env::var("MUTANT").map_or(NOTING, |number| number.parse().unwrap());
    CHOSEN.store(mutant, Relaxed);
    chosen(function)
}

fn note(function: usize) -> u32 {
    NOTED[function].store(true, Relaxed);
    if let Some(path) = env::var_os("REACHED") {
        let mut file = OpenOptions::new().append(true).open(path).unwrap();
        file.write_all(format!("{function}\n").as_bytes()).unwrap();
    }
    NOTING
}
