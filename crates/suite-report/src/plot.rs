//! The plot of sizes by k: one panel for sessions, and one for requests.

use askama::Template;

use crate::sections::{Size, Sizes};
use crate::text::Count;

const PANEL_WIDTH: f64 = 520.0;
const HEIGHT: f64 = 300.0;
/// The edges of the area within a panel that holds the points.
const LEFT: f64 = 78.0;
const RIGHT: f64 = 410.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = 250.0;
/// The height of a line's two-line label.
const LABEL: f64 = 29.0;
/// A size that dwarfs every k would flatten the curve, and is named above the plot instead.
const TALLEST_LINE: u64 = 3;

#[derive(Template)]
#[template(path = "plot.svg", escape = "html")]
struct Plot {
    width: f64,
    panels: Vec<Panel>,
}

struct Panel {
    title: &'static str,
    /// The sizes that lie above the scale.
    beyond: String,
    x_ticks: Vec<(f64, u32)>,
    y_ticks: Vec<(f64, Count)>,
    points: Vec<Point>,
    lines: Vec<Line>,
}

struct Point {
    x: f64,
    y: f64,
    description: String,
}

/// A size that does not depend on k.
struct Line {
    y: f64,
    label_y: f64,
    name: String,
    value: Count,
}

/// Nothing, if there is no k to plot.
pub(crate) fn render(sizes: &Sizes) -> Option<String> {
    let last_k = sizes.all().filter_map(|size| size.k).max()?;
    let mut panels = vec![Panel::new("Sessions", sizes, last_k, Size::sessions)];
    if sizes.has_requests() {
        panels.push(Panel::new("Requests", sizes, last_k, Size::requests));
    }
    Some(
        Plot {
            width: PANEL_WIDTH * panels.len() as f64,
            panels,
        }
        .to_string()
            + "\n",
    )
}

impl Panel {
    fn new(title: &'static str, sizes: &Sizes, last_k: u32, value: fn(&Size) -> Count) -> Self {
        let (by_k, fixed): (Vec<&Size>, Vec<&Size>) =
            sizes.all().partition(|size| size.k.is_some());
        let highest = |sizes: &[&Size]| sizes.iter().map(|size| value(size).0).max().unwrap_or(0);
        let ceiling = highest(&by_k).max(1).saturating_mul(TALLEST_LINE);
        let (lines, beyond): (Vec<&Size>, Vec<&Size>) =
            fixed.iter().partition(|size| value(size).0 <= ceiling);

        let y_ticks = ticks(highest(&by_k).max(highest(&lines)));
        let scale_top = y_ticks[y_ticks.len() - 1] as f64;
        let y = |value: u64| (BOTTOM - (BOTTOM - TOP) * value as f64 / scale_top).round();
        let x = |k: u32| (LEFT + (RIGHT - LEFT) * f64::from(k) / f64::from(last_k.max(1))).round();
        let named = |size: &&Size| format!("{}: {}", size.name(), value(size));
        let point = |size: &&Size| {
            Some(Point {
                x: x(size.k?),
                y: y(value(size).0),
                description: named(size),
            })
        };
        let line = |size: &&Size| Line {
            y: y(value(size).0),
            label_y: 0.0,
            name: size.name(),
            value: value(size),
        };
        let k_step = round_step(u64::from(last_k).div_ceil(12)) as usize;
        Self {
            title,
            beyond: beyond.iter().map(named).collect::<Vec<_>>().join(" · "),
            x_ticks: (0..=last_k).step_by(k_step).map(|k| (x(k), k)).collect(),
            y_ticks: y_ticks.iter().map(|&tick| (y(tick), Count(tick))).collect(),
            points: by_k.iter().filter_map(point).collect(),
            lines: with_labels_apart(lines.iter().map(line).collect()),
        }
    }
}

/// Round numbers from 0 to `highest` or just past it.
pub(crate) fn ticks(highest: u64) -> Vec<u64> {
    let step = round_step(highest.div_ceil(5));
    (0..=highest.max(1).div_ceil(step))
        .map(|tick| tick.saturating_mul(step))
        .collect()
}

/// The least of 1, 2, 5, 10, 20 and so on that is no less than `least`.
fn round_step(least: u64) -> u64 {
    let power = 10u64.pow(least.max(1).ilog10());
    let steps = [1, 2, 5, 10].map(|factor| power.saturating_mul(factor));
    steps
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(least)
}

fn with_labels_apart(mut lines: Vec<Line>) -> Vec<Line> {
    lines.sort_by(|upper, lower| upper.y.total_cmp(&lower.y));
    let mut free = 0.0;
    for line in &mut lines {
        line.label_y = line.y.max(free);
        free = line.label_y + LABEL;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scales_end_on_a_round_number() {
        assert_eq!(ticks(0), [0, 1]);
        assert_eq!(ticks(7), [0, 2, 4, 6, 8]);
        assert_eq!(ticks(11_233), [0, 5_000, 10_000, 15_000]);
        assert_eq!(ticks(u64::MAX).last(), Some(&u64::MAX));
    }
}
