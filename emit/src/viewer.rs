//! One self-contained page that shows a schedule. Its markup, style and script are in `templates/viewer.html`.

use minijinja::{Value, context};

use crate::machine::Machine;
use crate::render;
use crate::schedule::{Lowered, Report, Schedule};

/// Browsers cannot be asked for many more rows or cells.
const MAX_ROWS: usize = 50_000;
/// The height and width of the plot's area, in pixels.
const PLOT: (f64, f64) = (260.0, 560.0);

/// A program's speed on each of [`Machine::clapp`], for Clapp's plot.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Its label.
    pub name: String,
    /// Bits for each cycle, machine by machine.
    pub speeds: Vec<f64>,
}

/// What the page shows.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    /// The program's name.
    pub title: &'a str,
    /// Its instructions and their machine.
    pub lowered: &'a Lowered<'a>,
    /// A schedule of them.
    pub schedule: &'a Schedule,
    /// The lines of the plot. The first is drawn boldest.
    pub curves: &'a [Curve],
    /// What the plot is of.
    pub caption: &'a str,
}

/// A schedule too long to show.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the page shows at most {MAX_ROWS} cycles and {MAX_ROWS} instructions")]
pub struct PageError;

impl Page<'_> {
    /// The page. All text in it is escaped.
    pub fn html(&self) -> Result<String, PageError> {
        if self.schedule.slots.len().max(self.schedule.cycles as usize) > MAX_ROWS {
            return Err(PageError);
        }
        let report = Report::new(self.lowered, self.schedule);
        let machine = self.lowered.machine;
        let mut columns = machine.ports.clone();
        if self.schedule.slots.iter().any(|slot| slot.port.is_none()) {
            columns.push("no port".into());
        }
        let values = context! {
            title => self.title,
            description => machine.description,
            rows => self.rows(columns.len(), &report.critical_instructions),
            columns,
            report,
            caption => self.caption,
            plot => self.plot(),
        };
        Ok(render(
            "viewer.html",
            include_str!("../templates/viewer.html"),
            &values,
        ))
    }

    /// For each cycle and column: the instructions that start there, and whether an earlier one still holds the port.
    fn rows(&self, columns: usize, critical: &[usize]) -> Vec<Vec<(Vec<Value>, bool)>> {
        let Lowered {
            program, timings, ..
        } = self.lowered;
        let mut rows = vec![vec![(Vec::new(), false); columns]; self.schedule.cycles as usize];
        for (position, (instruction, slot)) in program
            .instructions()
            .iter()
            .zip(&self.schedule.slots)
            .enumerate()
        {
            let (cycle, column) = (
                slot.cycle as usize,
                slot.port.map_or(columns - 1, usize::from),
            );
            rows[cycle][column].0.push(context! {
                position,
                op => instruction.op.name(),
                statement => program.statement(position),
                section => program.section(instruction),
                cycle,
                latency => timings[position].latency,
                reads => instruction.producers().collect::<Vec<_>>(),
                critical => critical.binary_search(&position).is_ok(),
            });
            for row in &mut rows[cycle + 1..cycle + timings[position].recovery as usize] {
                row[column].1 = true;
            }
        }
        rows
    }

    fn plot(&self) -> Value {
        let (height, width) = PLOT;
        let fastest = self
            .curves
            .iter()
            .flat_map(|curve| &curve.speeds)
            .fold(0.01, |a: f64, &b| a.max(b));
        // The first of 1, 2 and 5 times a power of ten that gives at most seven grid lines.
        let power = 10_f64.powf((fastest / 7.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|n| n * power)
            .into_iter()
            .find(|step| fastest / step <= 7.0);
        let step = step.unwrap_or(10.0 * power);
        let lines = (fastest / step).ceil();
        let y = |speed: f64| (height - speed / (lines * step) * height).round();

        // A machine such as 2+1 stands halfway between its neighbours.
        let slots = |machine: &Machine| {
            f64::from(machine.issue) - if machine.name.contains('+') { 0.5 } else { 0.0 }
        };
        let x = |machine: &Machine| ((slots(machine) - 1.0) / 7.0 * width).round();
        let curve = |curve: &Curve| {
            let points = Machine::clapp()
                .zip(&curve.speeds)
                .map(|(machine, &speed)| (x(machine), y(speed), speed));
            context! { name => curve.name, points => points.collect::<Vec<_>>() }
        };
        context! {
            height,
            width,
            across => Machine::clapp().map(|m| (x(m), m.name.trim_start_matches("clapp-"))).collect::<Vec<_>>(),
            up => (0..=lines as u32).map(|n| f64::from(n) * step).map(|speed| (y(speed), speed)).collect::<Vec<_>>(),
            curves => self.curves.iter().map(curve).collect::<Vec<_>>(),
        }
    }
}
