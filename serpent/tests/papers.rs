//! Our figures against those of Clapp and of Takenaka and others. `--nocapture` prints them side by side.

use std::time::{Duration, Instant};

use gatesmith_emit::{Builder, Machine, Operand, Program, Report};
use gatesmith_serpent::{ByteOrder, Direction, Finalist, Pool, Reference, Variant, key_schedule};

fn program(name: &str, variant: Variant) -> Program {
    Finalist::named(name)
        .unwrap()
        .program(&Pool::shipped().unwrap(), variant)
        .unwrap()
}

fn report(program: &Program, machine: &Machine) -> Report {
    let lowered = machine.lower(program).unwrap();
    Report::new(&lowered, &lowered.schedule())
}

fn within(percent: u32, ours: u32, theirs: u32) -> bool {
    100 * ours.abs_diff(theirs) <= percent * theirs
}

#[test]
fn clapps_table_3_is_reproduced_within_5_percent() {
    let table = [
        ("mars", 504, 214),
        ("rc6", 328, 181),
        ("rc6-decrypt", 328, 161),
        ("rijndael", 528, 71),
        ("rijndael-12", 632, 85),
        ("twofish", 528, 162),
    ];
    let misses = table.into_iter().filter(|&(name, instructions, path)| {
        let ours = report(
            &program(name, Variant::Gates),
            Machine::named("clapp-8").unwrap(),
        );
        println!(
            "| {name} | {} ({instructions}) | {} ({path}) |",
            ours.instructions, ours.critical_path
        );
        !(within(5, ours.instructions as u32, instructions) && within(5, ours.critical_path, path))
    });
    assert_eq!(misses.collect::<Vec<_>>(), []);
}

#[test]
fn our_cycles_are_at_most_5_percent_above_clapps_table_4() {
    let table = [
        ("mars", [552, 378, 285, 232, 228, 227, 227, 227, 227, 227]),
        ("rc6", [389, 311, 214, 188, 186, 186, 186, 186, 186, 186]),
        (
            "rijndael",
            [628, 388, 327, 231, 217, 166, 137, 131, 129, 127],
        ),
        (
            "rijndael-12",
            [744, 463, 388, 276, 258, 194, 165, 155, 151, 149],
        ),
        (
            "twofish",
            [626, 384, 318, 225, 222, 187, 185, 185, 185, 185],
        ),
    ];
    let mut misses = Vec::new();
    for (name, row) in table {
        let program = program(name, Variant::Gates);
        print!("| {name} |");
        for (machine, theirs) in Machine::clapp().zip(row) {
            let ours = report(&program, machine);
            print!(" {} ({theirs}) |", ours.cycles);
            // His machines have 128 registers.
            if 100 * ours.cycles > 105 * theirs || ours.live_values > 128 {
                misses.push((name, &machine.name, ours.cycles, ours.live_values));
            }
        }
        println!();
    }
    assert_eq!(misses, []);
}

#[test]
fn takenakas_table_1_is_reproduced_within_15_percent() {
    let table = [
        ("pentium-ii", [249, 205, 214, 261]),
        ("ultrasparc", [641, 1006, 232, 294]),
        ("itanium", [326, 303, 136, 196]),
    ];
    let mut misses = Vec::new();
    for (machine, row) in table {
        print!("| {machine} |");
        for (name, theirs) in ["mars", "rc6", "rijndael", "twofish"].into_iter().zip(row) {
            let ours = report(
                &program(name, Variant::Gates),
                Machine::named(machine).unwrap(),
            )
            .cycles;
            print!(" {ours} ({theirs}) |");
            misses.extend((!within(15, ours, theirs)).then_some((machine, name, ours)));
        }
        println!();
    }
    assert_eq!(misses, []);
}

#[test]
fn serpent_is_shorter_and_smaller_than_clapps() {
    let machine = Machine::named("clapp-8").unwrap();
    let [gates, latency] = [Variant::Gates, Variant::Latency]
        .map(|variant| report(&program("serpent", variant), machine));
    assert!(gates.instructions <= 1230, "{gates:?}");
    assert!(latency.critical_path <= 340, "{latency:?}");
}

#[test]
fn the_best_serpent_is_right_and_beats_clapps_on_all_his_machines() {
    let (pool, order) = (Pool::shipped().unwrap(), ByteOrder::Nessie);
    let expected = order.words(Reference::new(b"key", order).unwrap().encrypt([0; 16]));
    for (machine, theirs) in
        Machine::clapp().zip([1356, 1216, 714, 624, 541, 472, 468, 468, 468, 468])
    {
        let choose = |variant| pool.choose(Direction::Encrypt, variant).unwrap();
        let [gates, latency, best] =
            [Variant::Gates, Variant::Latency, Variant::Best(machine)].map(choose);
        let keys = key_schedule(&best, &[best])
            .run(&order.key_words(b"key").unwrap(), &[])
            .unwrap();
        assert_eq!(
            best.program().run(&[0; 4], &[("K", &keys)]).unwrap(),
            expected
        );

        let [gates, latency, best] =
            [gates, latency, best].map(|rounds| report(&rounds.program(), machine));
        println!(
            "| {} | {} | {} | {} | {theirs} | {} live",
            machine.name, gates.cycles, latency.cycles, best.cycles, best.live_values
        );
        assert!(
            best.cycles < theirs && best.cycles <= gates.cycles.min(latency.cycles),
            "{}",
            machine.name
        );
    }
}

/// The program applied to its own output so many times.
fn repeated(program: &Program, times: usize) -> Program {
    let mut builder = Builder::new(4);
    program
        .tables()
        .iter()
        .for_each(|table| _ = builder.table(table.clone()));
    let mut block: Vec<Operand> = (0..4).map(|word| builder.input(word)).collect();
    for _ in 0..times {
        let mut values = block;
        let copy = |values: &[Operand], operands: &[Operand]| -> Vec<Operand> {
            operands
                .iter()
                .map(|&old| program.value_index(old).map_or(old, |index| values[index]))
                .collect()
        };
        for instruction in program.instructions() {
            values.push(builder.push(instruction.op, &copy(&values, instruction.operands())));
        }
        block = copy(&values, program.outputs());
    }
    builder.finish(&block)
}

#[test]
fn scheduling_time_grows_linearly() {
    let serpent = program("serpent", Variant::Gates);
    for machine in
        ["clapp-1", "clapp-4", "ultrasparc", "zen3"].map(|name| Machine::named(name).unwrap())
    {
        let [once, tenfold, hundredfold] = [(1, 9), (10, 3), (100, 1)].map(|(times, runs)| {
            let program = repeated(&serpent, times);
            let time = |_| {
                let start = Instant::now();
                report(&program, machine);
                start.elapsed()
            };
            (0..runs).map(time).min().unwrap()
        });
        println!("{}: {once:?}, {tenfold:?}, {hundredfold:?}", machine.name);
        // Quadratic growth would give ten thousand. The margin is for a busy machine.
        assert!(
            once < Duration::from_secs(1) && hundredfold < 1000 * once,
            "{}",
            machine.name
        );
    }
}
