//! Shapes and axes for the charts. The markup is in `templates/drawing.svg`.

use gatesmith_emit::render;
use minijinja::Value;
use serde::Serialize;

use super::figure;

pub(super) const INK: &str = "#1c2330";
pub(super) const FAINT: &str = "#55607a";
const GRID: &str = "#e3e7ef";

pub(super) type Point = (f64, f64);

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Shape {
    Bar {
        at: Point,
        width: f64,
        height: f64,
        colour: &'static str,
        pale: bool,
        tip: String,
    },
    Dot {
        at: Point,
        colour: &'static str,
        hollow: bool,
        tip: String,
    },
    Line {
        points: Vec<Point>,
        colour: &'static str,
        width: f64,
        dashed: bool,
    },
    Text {
        at: Point,
        text: String,
        anchor: &'static str,
        colour: &'static str,
        bold: bool,
    },
}

#[derive(Serialize)]
pub(super) struct Drawing {
    pub title: &'static str,
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

impl Drawing {
    pub fn new(title: &'static str, width: f64, height: f64) -> Drawing {
        Drawing {
            title,
            width,
            height,
            shapes: Vec::new(),
        }
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub fn label(&mut self, at: Point, anchor: &'static str, text: impl Into<String>) {
        self.shapes.push(Shape::Text {
            at,
            text: text.into(),
            anchor,
            colour: FAINT,
            bold: false,
        });
    }

    pub fn heading(&mut self, at: Point, anchor: &'static str, text: impl Into<String>) {
        self.shapes.push(Shape::Text {
            at,
            text: text.into(),
            anchor,
            colour: INK,
            bold: true,
        });
    }

    pub fn line(&mut self, points: Vec<Point>, colour: &'static str, dashed: bool) {
        self.shapes.push(Shape::Line {
            points,
            colour,
            width: if dashed { 1.3 } else { 2.0 },
            dashed,
        });
    }

    /// Grid lines, with their values beside and below.
    pub fn grid(&mut self, across: &Axis, up: &Axis) {
        for &tick in &across.ticks {
            let points = vec![
                (across.place(tick), up.pixels.0),
                (across.place(tick), up.pixels.1),
            ];
            self.shapes.push(Shape::Line {
                points,
                colour: GRID,
                width: 1.0,
                dashed: false,
            });
            self.label(
                (across.place(tick), up.pixels.0 + 14.0),
                "middle",
                whole(tick),
            );
        }
        for &tick in &up.ticks {
            let points = vec![
                (across.pixels.0, up.place(tick)),
                (across.pixels.1, up.place(tick)),
            ];
            self.shapes.push(Shape::Line {
                points,
                colour: GRID,
                width: 1.0,
                dashed: false,
            });
            self.label((across.pixels.0 - 8.0, up.place(tick)), "end", whole(tick));
        }
    }

    /// A column of dots with their meanings.
    pub fn legend(
        &mut self,
        (x, top): Point,
        items: impl IntoIterator<Item = (&'static str, bool, &'static str)>,
    ) {
        for (number, (colour, hollow, meaning)) in items.into_iter().enumerate() {
            let y = top + 20.0 * number as f64;
            self.shapes.push(Shape::Dot {
                at: (x, y),
                colour,
                hollow,
                tip: meaning.into(),
            });
            self.label((x + 12.0, y), "start", meaning);
        }
    }

    /// All text in it is escaped, which the name's ending asks for.
    pub fn svg(&self) -> String {
        render(
            "drawing.xml",
            include_str!("../../templates/drawing.svg"),
            &Value::from_serialize(self),
        )
    }
}

fn whole(value: f64) -> String {
    if value.fract() == 0.0 && value < 100.0 {
        value.to_string()
    } else {
        figure(value)
    }
}

/// Maps values from the first tick to the last onto a stretch of pixels.
pub(super) struct Axis {
    ticks: Vec<f64>,
    scale: fn(f64) -> f64,
    pixels: (f64, f64),
}

impl Axis {
    pub fn linear(ticks: Vec<f64>, pixels: (f64, f64)) -> Axis {
        Axis {
            ticks,
            scale: |value| value,
            pixels,
        }
    }

    pub fn logarithmic(ticks: Vec<f64>, pixels: (f64, f64)) -> Axis {
        Axis {
            ticks,
            scale: f64::ln,
            pixels,
        }
    }

    /// A logarithmic axis that holds these positive values, with ticks at 1, 2 and 5 times the powers of ten.
    pub fn around(values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Axis {
        let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), value| {
            (value.min(least), value.max(most))
        });
        let steps: Vec<_> = (-3..12)
            .flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10_f64.powi(power)))
            .collect();
        let first = steps.iter().rposition(|&step| step <= least).unwrap_or(0);
        let last = steps
            .iter()
            .position(|&step| step > most)
            .unwrap_or(steps.len() - 1);
        Axis::logarithmic(steps[first..=last].into(), pixels)
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.ticks[0], self.ticks[self.ticks.len() - 1]]
    }

    pub fn place(&self, value: f64) -> f64 {
        let [first, last] = self.ends().map(self.scale);
        (self.pixels.0
            + ((self.scale)(value) - first) / (last - first) * (self.pixels.1 - self.pixels.0))
            .round()
    }
}
