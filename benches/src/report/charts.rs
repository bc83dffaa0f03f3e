//! The four charts.

use gatesmith_sboxes::{Catalogue, GateSet, Sbox, Verified, read_sboxes};
use minijinja::{Value, context};

use super::drawing::{Axis, Drawing, FAINT, INK, Shape};
use super::ranking::{EVENTS, Field};
use super::{Report, Row, figure, plain_depth, shown};
use crate::cipher::Cipher;
use crate::method::{Measure, Method, Operation};

const WIDTH: f64 = 960.0;

/// From Okabe and Ito's palette, which the colour-blind can tell apart.
fn colour(cipher: Cipher) -> &'static str {
    match cipher {
        Cipher::Serpent => "#d55e00",
        Cipher::Mars => "#cc79a7",
        Cipher::Rc6 => "#009e73",
        Cipher::Rijndael => "#0072b2",
        Cipher::Twofish => "#b58900",
    }
}

fn cipher_keys() -> impl Iterator<Item = (&'static str, bool, &'static str)> {
    Cipher::ALL
        .into_iter()
        .map(|cipher| (colour(cipher), false, cipher.title()))
}

fn tip(row: &Row) -> String {
    format!(
        "{}, {}: {} {}",
        row.identity.cipher.title(),
        row.identity.implementation,
        figure(row.value),
        row.unit
    )
}

/// Each chart that the report has figures for, with its caption.
pub(super) fn all(report: &Report) -> Vec<Value> {
    let charts = [
        (
            Some(finalists(report)),
            "Each cipher by its fastest software here, and by our portable C.",
        ),
        (
            by_length(report),
            "Each point is the cipher's fastest software at that length. Lower is faster.",
        ),
        (
            Some(fronts()),
            "The catalogue's smallest circuit of and, or, xor and not at each depth.",
        ),
        (
            predictions(report),
            "On the diagonal the model is right. Above it, the code is slower than predicted.",
        ),
    ];
    let chart = |(drawing, caption): (Option<Drawing>, &str)| {
        drawing.map(|drawing| context! { title => drawing.title, caption, svg => Value::from_safe_string(drawing.svg()) })
    };
    charts.into_iter().filter_map(chart).collect()
}

/// Bars for the first two events that were measured.
pub(super) fn finalists(report: &Report) -> Drawing {
    const BAR: f64 = 15.0;
    const LONGEST_BAR: f64 = 150.0;
    let mut drawing = Drawing::new("The five finalists", WIDTH, 0.0);
    let events = EVENTS
        .iter()
        .filter(|event| shown(&report.rows, event.measure).next().is_some());
    for (event, left) in events.zip([0.0, WIDTH / 2.0]) {
        let entrants = |field: Field| field.entrants(&report.rows, event.measure);
        let portable = entrants(Field::PortableC);
        let hardware = shown(&report.rows, event.measure).filter(|row| row.identity.hardware_aes);
        let mut groups: Vec<(&str, Vec<&Row>)> = Vec::new();
        for best in entrants(Field::Software) {
            let ours = portable.iter().find(|row| {
                row.identity.cipher == best.identity.cipher && row.identity != best.identity
            });
            groups.push((
                best.identity.cipher.title(),
                [best].into_iter().chain(ours.copied()).collect(),
            ));
        }
        groups.extend(
            hardware
                .min_by(|a, b| a.cost(a.value).total_cmp(&b.cost(b.value)))
                .map(|row| ("AES", vec![row])),
        );

        let most = groups
            .iter()
            .flat_map(|(_, rows)| rows)
            .map(|row| row.value)
            .fold(0.0, f64::max);
        let better = if event.measure.is_rate() {
            "more"
        } else {
            "less"
        };
        drawing.heading((left + 14.0, 20.0), "start", event.title);
        drawing.label(
            (left + 14.0, 38.0),
            "start",
            format!("{}, 128-bit keys; {better} is faster", event.measure.unit()),
        );
        let mut y = 58.0;
        for (name, rows) in groups {
            drawing.heading((left + 74.0, y + BAR / 2.0), "end", name);
            for (number, row) in rows.into_iter().enumerate() {
                let width = (row.value / most * LONGEST_BAR).max(1.0).round();
                let colour = if row.identity.hardware_aes {
                    FAINT
                } else {
                    colour(row.identity.cipher)
                };
                drawing.shapes.push(Shape::Bar {
                    at: (left + 82.0, y),
                    width,
                    height: BAR,
                    colour,
                    pale: number > 0,
                    tip: tip(row),
                });
                let text = format!(
                    "{}\u{2002}{}",
                    figure(row.value),
                    row.identity.implementation
                );
                let room = ((WIDTH / 2.0 - 92.0 - width) / 6.9) as usize;
                drawing.label(
                    (left + 88.0 + width, y + BAR / 2.0),
                    "start",
                    shortened(&text, room),
                );
                y += BAR + 2.0;
            }
            y += 10.0;
        }
        drawing.height = drawing.height.max(y + 24.0);
    }
    drawing.label(
        (14.0, drawing.height - 14.0),
        "start",
        &report.setting.processor,
    );
    drawing
}

fn shortened(text: &str, room: usize) -> String {
    if text.chars().count() <= room {
        text.into()
    } else {
        text.chars().take(room - 1).chain(['…']).collect()
    }
}

/// By Gladman's method, or else by NIST's.
fn by_length(report: &Report) -> Option<Drawing> {
    let lengths = |method, operation| {
        let each = report.rows.iter().map(|row| row.measure);
        let mut measures: Vec<Measure> = each
            .filter(|measure| (measure.method, measure.operation) == (method, operation))
            .collect();
        measures.sort_by_key(|measure| measure.bytes);
        measures.dedup();
        Some(measures).filter(|measures| !measures.is_empty())
    };
    let measures = lengths(Method::Gladman, Operation::KeyAndEncrypt)
        .or_else(|| lengths(Method::Nist, Operation::Encrypt))?;
    let curve = |field: Field, cipher| -> Vec<&Row> {
        let entrants = measures
            .iter()
            .flat_map(|&measure| field.entrants(&report.rows, measure));
        entrants
            .filter(|row| row.identity.cipher == cipher)
            .collect()
    };
    let mut curves = vec![(curve(Field::PortableC, Cipher::Serpent), true)];
    curves.extend(
        Cipher::ALL
            .into_iter()
            .rev()
            .map(|cipher| (curve(Field::Software, cipher), false)),
    );

    let mut drawing = Drawing::new("Speed against message length", WIDTH, 420.0);
    let ticks =
        (2..=measures.last()?.bytes.ilog2().div_ceil(2)).map(|power| f64::from(1 << (2 * power)));
    let across = Axis::logarithmic(ticks.collect(), (70.0, WIDTH - 200.0));
    let up = Axis::around(
        curves
            .iter()
            .flat_map(|(rows, _)| rows)
            .map(|row| row.value),
        (375.0, 40.0),
    );
    drawing.grid(&across, &up);
    let keys = if measures[0].method == Method::Gladman {
        "included"
    } else {
        "left out"
    };
    drawing.label(
        (14.0, 16.0),
        "start",
        format!("cycles a block, key set-up {keys}"),
    );
    drawing.label(
        (WIDTH / 2.0 - 65.0, 408.0),
        "middle",
        "bytes in the message",
    );
    for (rows, portable) in curves.into_iter().filter(|(rows, _)| !rows.is_empty()) {
        let at = |row: &&Row| (across.place(row.measure.bytes as f64), up.place(row.value));
        let colour = colour(rows[0].identity.cipher);
        drawing.line(rows.iter().map(at).collect(), colour, portable);
        drawing.shapes.extend(rows.iter().map(|row| Shape::Dot {
            at: at(row),
            colour,
            hollow: portable,
            tip: tip(row),
        }));
    }
    drawing.legend(
        (WIDTH - 170.0, 48.0),
        cipher_keys().chain([(colour(Cipher::Serpent), true, "Serpent in portable C")]),
    );
    Some(drawing)
}

/// The depth and the gates of each circuit that no other betters.
fn front(sbox: Sbox) -> Vec<(u32, u32)> {
    let classic = |circuit: &&Verified| {
        let netlist = circuit.circuit();
        [netlist.negated_inputs, netlist.negated_outputs] == [[false; 4]; 2]
            && netlist
                .gates
                .iter()
                .all(|gate| GateSet::CLASSIC.contains(gate.op()))
    };
    let circuits = Catalogue::shipped().circuits(sbox).filter(classic);
    let mut points: Vec<_> = circuits
        .map(|circuit| (plain_depth(circuit), circuit.gate_count()))
        .collect();
    points.sort_unstable();
    points.dedup_by(|deeper, shallower| deeper.1 >= shallower.1);
    points
}

fn fronts() -> Drawing {
    let tables = read_sboxes("serpent").expect("a known name");
    let front_of = |number: usize| {
        (
            front(tables[number].sbox),
            tables[number].name.as_deref().unwrap_or_default(),
        )
    };
    let boxes: Vec<_> = (0..8)
        .map(|number| [number, number + 8].map(front_of))
        .collect();
    let range = |part: fn(&(u32, u32)) -> u32, step| {
        let values = || {
            boxes
                .iter()
                .flatten()
                .flat_map(|(points, _)| points)
                .map(part)
        };
        let (least, most) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
        (least..=most + step - 1)
            .step_by(step as usize)
            .map(f64::from)
            .collect::<Vec<_>>()
    };
    let styles = [(colour(Cipher::Serpent), false), (INK, true)];
    let mut drawing = Drawing::new("Each S-box's front of gates against depth", WIDTH, 450.0);
    for (number, pair) in boxes.iter().enumerate() {
        let (left, top) = (
            45.0 + 235.0 * (number % 4) as f64,
            60.0 + 195.0 * (number / 4) as f64,
        );
        let across = Axis::linear(range(|point| point.0, 1), (left, left + 190.0));
        let up = Axis::linear(range(|point| point.1, 2), (top + 140.0, top));
        drawing.grid(&across, &up);
        drawing.heading((left + 95.0, top - 12.0), "middle", format!("S{number}"));
        for ((points, name), (colour, inverse)) in pair.iter().zip(styles).rev() {
            // The two often coincide, so each stands a little aside.
            let aside = if inverse { 2.0 } else { -2.0 };
            let at = |&(depth, gates): &(u32, u32)| {
                (across.place(depth.into()) + aside, up.place(gates.into()))
            };
            drawing.line(points.iter().map(at).collect(), colour, inverse);
            let dot = |point| Shape::Dot {
                at: at(point),
                colour,
                hollow: inverse,
                tip: format!("{name}: {} gates at depth {}", point.1, point.0),
            };
            drawing.shapes.extend(points.iter().map(dot));
        }
    }
    drawing.label((14.0, 16.0), "start", "gates");
    drawing.label((WIDTH / 2.0, 436.0), "middle", "depth");
    drawing.legend((WIDTH - 210.0, 16.0), [(styles[0].0, false, "S-box")]);
    drawing.legend((WIDTH - 130.0, 16.0), [(styles[1].0, true, "its inverse")]);
    drawing
}

fn predictions(report: &Report) -> Option<Drawing> {
    let points: Vec<_> = report
        .predictions
        .iter()
        .filter_map(|each| {
            Some((
                &each.identity,
                each.blocks,
                each.expected.predicted?,
                each.measured,
            ))
        })
        .collect();
    points.first()?;
    let values = || {
        points
            .iter()
            .flat_map(|&(_, _, predicted, measured)| [predicted, measured])
    };
    let (across, up) = (
        Axis::around(values(), (70.0, WIDTH - 200.0)),
        Axis::around(values(), (375.0, 40.0)),
    );
    let mut drawing = Drawing::new("Predicted against measured", WIDTH, 420.0);
    drawing.grid(&across, &up);
    drawing.line(
        across
            .ends()
            .map(|end| (across.place(end), up.place(end)))
            .into(),
        FAINT,
        true,
    );
    for (who, path, predicted, measured) in points.iter().copied() {
        let name = format!("{}, {}, {path}", who.cipher.title(), who.implementation);
        drawing.shapes.push(Shape::Dot {
            at: (across.place(predicted), up.place(measured)),
            colour: colour(who.cipher),
            hollow: path == "chained",
            tip: format!(
                "{name}: predicted {}, measured {}",
                figure(predicted),
                figure(measured)
            ),
        });
    }
    drawing.label((14.0, 16.0), "start", "measured cycles a block");
    drawing.label(
        (WIDTH / 2.0 - 65.0, 408.0),
        "middle",
        "predicted cycles a block",
    );
    drawing.legend(
        (WIDTH - 170.0, 48.0),
        cipher_keys().chain([(INK, false, "bulk"), (INK, true, "chained")]),
    );
    Some(drawing)
}
