//! Benchmarks of the searches.

use std::time::Duration;

use anyhow::Result;
use gatesmith_sboxes::{Cost, Op, Problem};
use gatesmith_search::{Engine, ProofOptions, SearchOptions};

use crate::{random_tables, tables, timed};

const THREADS: usize = 2;

/// A search of Serpent's sixteen boxes, which stops at a reference count for each.
struct Row {
    name: &'static str,
    counts: [[u32; 8]; 2],
    milliseconds: u64,
    threads: usize,
    seeds: u64,
    engine: Engine,
    adjust: fn(&mut Problem),
}

fn rows() -> [Row; 9] {
    fn with_andn(problem: &mut Problem) {
        problem.gates = problem.gates.iter().chain([Op::Andn]).collect();
    }
    let row = |name, counts, milliseconds, adjust| Row {
        name,
        counts,
        milliseconds,
        threads: THREADS,
        seeds: 1,
        engine: Engine::Auto,
        adjust,
    };
    let gladman = [
        [15, 14, 16, 16, 15, 16, 15, 16],
        [15, 14, 16, 15, 15, 16, 15, 17],
    ];
    [
        Row {
            threads: 1,
            seeds: 10,
            ..row(
                "classic",
                [[14, 14, 13, 15, 15, 15, 14, 16]; 2],
                500,
                (|_| ()) as fn(&mut Problem),
            )
        },
        row(
            "depth 5",
            [
                [15, 16, 14, 16, 15, 17, 16, 18],
                [16, 16, 17, 17, 17, 17, 16, 18],
            ],
            10_000,
            |problem| problem.max_depth = Some(5),
        ),
        row(
            "depth 4",
            [
                [18, 19, 15, 18, 17, 18, 17, 19],
                [19, 18, 18, 18, 18, 17, 19, 19],
            ],
            10_000,
            |problem| problem.max_depth = Some(4),
        ),
        row(
            "andn",
            [[14, 14, 13, 14, 14, 14, 14, 15]; 2],
            10_000,
            with_andn,
        ),
        row(
            "andn, free NOT",
            [[13, 13, 12, 14, 13, 13, 13, 14]; 2],
            10_000,
            |problem| {
                with_andn(problem);
                problem.free_not = true;
            },
        ),
        row("lut3", [[7, 7, 7, 8, 7, 7, 7, 8]; 2], 2000, |problem| {
            problem.gates = [Op::Lut3].into_iter().collect()
        }),
        row(
            "two-operand",
            [
                [16, 16, 15, 17, 17, 17, 17, 18],
                [16, 17, 16, 17, 18, 18, 16, 18],
            ],
            20_000,
            |problem| {
                (problem.cost, problem.registers) = (Cost::Instructions, Some(5));
            },
        ),
        Row {
            engine: Engine::DepthFirst,
            ..row("depth-first", gladman, 60_000, |_| ())
        },
        Row {
            engine: Engine::BreadthFirst,
            ..row("breadth-first", gladman, 60_000, |_| ())
        },
    ]
}

pub fn serpent(filter: &str) -> Result<()> {
    println!("search          seed  reference   cost  mean s  slowest s");
    for row in rows().iter().filter(|row| row.name.contains(filter)) {
        let counts = row.counts.as_flattened();
        for seed in 0..row.seeds {
            let (mut gates, mut total, mut slowest) = (0, 0.0, 0.0_f64);
            for (sbox, &count) in tables("serpent")?.into_iter().zip(counts) {
                let (mut problem, mut options) = (Problem::new(sbox), SearchOptions::default());
                (row.adjust)(&mut problem);
                (options.engine, options.seed, options.stop_at) = (row.engine, seed, Some(count));
                options.time = Some(Duration::from_millis(row.milliseconds));
                let found = timed(problem, row.threads, |run| run.search(&options))?;
                gates += found.outcome.cost().unwrap_or(u16::MAX.into());
                total += found.seconds;
                slowest = slowest.max(found.seconds);
            }
            let (name, reference, mean) = (
                row.name,
                counts.iter().sum::<u32>(),
                total / counts.len() as f64,
            );
            println!("{name:15} {seed:4} {reference:10} {gates:6} {mean:7.3} {slowest:10.3}");
        }
    }
    Ok(())
}

fn search(problem: Problem, threads: usize, seed: u64, seconds: u64) -> Result<crate::Timed> {
    let mut options = SearchOptions::default();
    (options.seed, options.time) = (seed, Some(Duration::from_secs(seconds)));
    timed(problem, threads, |run| run.search(&options))
}

/// Up to 15 gates a proof is quicker than the long search, and says more.
pub fn random() -> Result<()> {
    const TABLES: usize = 20;
    let mut equal = 0;
    println!("table             2 s  best  by");
    for sbox in random_tables().take(TABLES) {
        let problem = Problem::new(sbox);
        let short = search(problem, THREADS, 0, 2)?.outcome.cost();
        let provable = short <= Some(if sbox.inverse().is_some() { 15 } else { 13 });
        let (best, method) = match provable {
            true => (
                timed(problem, THREADS, |run| {
                    run.prove(&ProofOptions::default()).map(drop)
                })?,
                "proof",
            ),
            false => (search(problem, THREADS, 1, 60)?, "60 s"),
        };
        equal += usize::from(short <= best.outcome.cost());
        println!(
            "{sbox} {:4} {:5}  {method}",
            short.unwrap_or(0),
            best.outcome.cost().unwrap_or(0)
        );
    }
    println!("{equal} of {TABLES} are as good in 2 s");
    Ok(())
}

/// The best of several interleaved runs, since other work on the machine only ever slows one.
pub fn threads() -> Result<()> {
    let problem = Problem::new(tables("serpent-s7")?[0]);
    let mut rates = [0.0_f64; 2];
    for threads in [1, 2].repeat(5) {
        let found = search(problem, threads, 0, 2)?;
        rates[threads - 1] = rates[threads - 1].max(found.steps as f64 / found.seconds);
    }
    println!(
        "search: {:.2e} steps/s on one thread, {:.2e} on two: {:.2}x",
        rates[0],
        rates[1],
        rates[1] / rates[0]
    );
    Ok(())
}
