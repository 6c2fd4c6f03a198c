//! Bar charts and box plots, as panels in a grid.

use askama::Template;

use super::measures::Sample;
use crate::plot::ticks;

const PANEL_WIDTH: f64 = 430.0;
const PANEL_HEIGHT: f64 = 290.0;
/// The edges of the area within a panel that holds the marks.
const LEFT: f64 = 56.0;
const RIGHT: f64 = 416.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 216.0;

pub(super) enum Mark<'a> {
    Bar(f64),
    Box(&'a Sample),
}

#[derive(Template)]
#[template(path = "chart.svg", escape = "html")]
struct Chart<'a> {
    title: &'a str,
    width: f64,
    height: f64,
    columns: usize,
    panels: Vec<Panel>,
}

pub(super) struct Panel {
    title: String,
    y_ticks: Vec<(f64, u64)>,
    shapes: Vec<Shape>,
}

/// A bar is a box without the rest.
struct Shape {
    name: String,
    x: f64,
    half_width: f64,
    top: f64,
    height: f64,
    /// Whiskers, median and the mean's cross, as a path.
    lines: String,
    outliers: Vec<f64>,
}

pub(super) fn render(title: &str, columns: usize, panels: Vec<Panel>) -> String {
    let (width, height) = (
        PANEL_WIDTH * columns as f64,
        PANEL_HEIGHT * panels.len().div_ceil(columns) as f64,
    );
    Chart {
        title,
        width,
        height,
        columns,
        panels,
    }
    .to_string()
        + "\n"
}

impl Panel {
    pub fn new(title: String, marks: &[(&str, Mark)]) -> Self {
        let highest = marks.iter().map(|(_, mark)| match mark {
            Mark::Bar(value) => *value,
            Mark::Box(sample) => sample.quantile(1.0),
        });
        let ticks = ticks(highest.fold(0.0, f64::max).ceil() as u64);
        let y =
            |value: f64| (BOTTOM - (BOTTOM - TOP) * value / ticks[ticks.len() - 1] as f64).round();
        let step = (RIGHT - LEFT) / marks.len() as f64;
        let shape = |((name, mark), place): (&(&str, Mark), u32)| {
            Shape::new(
                name,
                mark,
                (LEFT + step * (f64::from(place) + 0.5)).round(),
                (step * 0.3).round(),
                &y,
            )
        };
        Self {
            title,
            y_ticks: ticks.iter().map(|tick| (y(*tick as f64), *tick)).collect(),
            shapes: marks.iter().zip(0..).map(shape).collect(),
        }
    }
}

impl Shape {
    fn new(name: &str, mark: &Mark, x: f64, half_width: f64, y: &dyn Fn(f64) -> f64) -> Self {
        let (top, bottom, lines, outliers) = match mark {
            Mark::Bar(value) => (y(*value), BOTTOM, String::new(), Vec::new()),
            Mark::Box(sample) => {
                let plot = sample.box_plot();
                let ([low, high], [bottom, median, top]) =
                    (plot.whiskers.map(y), plot.quartiles.map(y));
                let (mean, width) = (y(sample.mean()), 2.0 * half_width);
                let lines = format!(
                    "M{x} {top}V{high}m-4 0h8M{x} {bottom}V{low}m-4 0h8M{x} {median}m-{half_width} 0h{width}M{x} {mean}m-3 0h6m-3-3v6"
                );
                (
                    top,
                    bottom,
                    lines,
                    plot.outliers.into_iter().map(y).collect(),
                )
            }
        };
        Self {
            name: name.to_owned(),
            x,
            half_width,
            top,
            height: bottom - top,
            lines,
            outliers,
        }
    }
}
