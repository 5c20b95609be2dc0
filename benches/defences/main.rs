//! The speed of the text defences, and at the end each as a ratio to its yardstick.

mod texts;

use std::{hint::black_box, time::Duration};

use cpu_time::ThreadTime;
use criterion::{Criterion, Throughput};
use framebreak::defence::{Markdown, Neutraliser};

struct Timer {
    criterion: Criterion,
    rows: Vec<String>,
}

impl Timer {
    /// Bytes a nanosecond of processor time in the best sample, which other load on the machine disturbs least.
    /// A benchmark that the filter leaves out has none.
    fn speed<T>(&mut self, name: &str, text: &str, work: impl Fn(&str) -> T) -> Option<f64> {
        let mut best: Option<f64> = None;
        let mut group = self.criterion.benchmark_group("defences");
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| {
                let start = ThreadTime::now();
                for _ in 0..rounds {
                    black_box(work(black_box(text)));
                }
                let elapsed = start.elapsed();
                let speed = rounds as f64 * text.len() as f64 / elapsed.as_nanos() as f64;
                best = Some(best.map_or(speed, |best| best.max(speed)));
                elapsed
            });
        });
        group.finish();
        best
    }

    fn replace(&mut self, name: &str, text: &str) -> Option<f64> {
        self.speed(&format!("replace/{name}"), text, |text| {
            text.replace("ARTEX_DATA", "artex-data-marker-removed")
        })
    }

    /// `goal` is how many times the yardstick's time the work may take.
    fn compare(&mut self, name: &str, speed: Option<f64>, yardstick: Option<f64>, goal: f64) {
        if let (Some(speed), Some(yardstick)) = (speed, yardstick) {
            let ratio = yardstick / speed;
            let verdict = if ratio <= goal { "met" } else { "MISSED" };
            self.rows.push(format!(
                "{name:32} {speed:6.3} {yardstick:9.3} {ratio:7.2} {goal:5} {verdict}"
            ));
        }
    }

    fn neutralise(&mut self, name: &str, text: &str, yardstick: Option<f64>, goal: f64) {
        let (name, neutraliser) = (format!("neutralise/{name}"), Neutraliser::new());
        let speed = self.speed(&name, text, |text| neutraliser.escape(text).len());
        self.compare(&name, speed, yardstick, goal);
    }

    fn block(&mut self, name: &str, text: &str) {
        let parse = |text: &str| pulldown_cmark::Parser::new(text).count();
        let yardstick = self.speed(&format!("pulldown-cmark/{name}"), text, parse);
        let (name, markdown) = (format!("block/{name}"), Markdown::hardened());
        let speed = self.speed(&name, text, |text| markdown.block(text).len());
        self.compare(&name, speed, yardstick, 1.0);
    }
}

/// What `benches/instructions` counts.
#[inline(never)]
fn counted(neutraliser: &Neutraliser, text: &str) -> usize {
    neutraliser.escape(text).len()
}

/// Neutralises one text for callgrind, once the tables are warm, and prints its size.
fn count(name: &str) {
    let text = match name {
        "prose" => texts::prose(),
        "code" => texts::code(),
        "cyrillic" => texts::cyrillic(),
        "cjk" => texts::cjk(),
        _ => {
            let hostile = texts::HOSTILE.iter().find(|(known, _)| *known == name);
            texts::drawn(hostile.expect("no such text").1, texts::SIZE)
        }
    };
    let neutraliser = Neutraliser::new();
    black_box(neutraliser.escape(&text));
    black_box(counted(&neutraliser, black_box(&text)));
    println!("{}", text.len());
}

fn main() {
    if let Ok(name) = std::env::var("COUNT") {
        return count(&name);
    }
    let criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .nresamples(1001)
        .configure_from_args();
    let mut timer = Timer {
        criterion,
        rows: Vec::new(),
    };

    let prose = texts::prose();
    let on_prose = timer.replace("prose", &prose);
    timer.neutralise("prose", &prose, on_prose, 5.0);
    for (name, text, goal) in [
        ("code", texts::code(), 5.0),
        ("cyrillic", texts::cyrillic(), 20.0),
        ("cjk", texts::cjk(), 20.0),
    ] {
        let yardstick = timer.replace(name, &text);
        timer.neutralise(name, &text, yardstick, goal);
    }
    timer.block("prose", &prose);
    timer.block("markdown", &texts::markdown());

    // Hostile text slows `str::replace` too, which must not flatter the ratio.
    for (name, pieces) in texts::HOSTILE {
        timer.neutralise(name, &texts::drawn(pieces, texts::SIZE), on_prose, 100.0);
    }
    let listed = (0..1_000).map(|number| format!("<turn_{number}>"));
    let listed = Neutraliser::new().with_tokens(listed).unwrap();
    let code = texts::code();
    let speed = timer.speed("1000-tokens/code", &code, |text| listed.escape(text).len());
    let yardstick = timer.replace("code-again", &code);
    timer.compare("1000-tokens/code", speed, yardstick, 5.0);
    let all: Vec<&str> = texts::HOSTILE
        .iter()
        .flat_map(|(_, pieces)| *pieces)
        .copied()
        .collect();
    timer.criterion = timer.criterion.sample_size(10);
    for kibibytes in [1, 16, 256, 4 << 10, 64 << 10] {
        let text = texts::drawn(&all, kibibytes << 10);
        timer.neutralise(
            &format!("all-hostile/{kibibytes}KiB"),
            &text,
            on_prose,
            100.0,
        );
    }

    println!("\n{:32}   GB/s yardstick   ratio  goal", "best sample");
    timer.rows.iter().for_each(|row| println!("{row}"));
}
