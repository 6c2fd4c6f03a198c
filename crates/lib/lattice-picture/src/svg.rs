//! Measures the labels, has them arranged, and fills in the SVG template.

use std::fmt::Write;

use askama::Template;
use unicode_width::UnicodeWidthStr;

use crate::diagram::Picture;
use crate::label::{Labels, Name};
use crate::layout::{self, Point, Shape};

/// The labels' 11-pixel monospace font, measured generously.
const COLUMN: f64 = 6.7;
const LINE: f64 = 13.0;
const BASELINE: f64 = 10.0;
const PADDING: f64 = 3.0;
/// Between a node and its labels, and between those and its edges.
const STEM: f64 = 4.0;
const MARGIN: f64 = 20.0;
/// The room at the left for `level 12`.
const LEVEL_NAMES: f64 = 64.0;
const CAPTION_LINE: f64 = 17.0;
/// Generous for the caption's 12-pixel proportional font.
const CAPTION_COLUMN: f64 = 6.6;

#[derive(Template)]
#[template(path = "lattice.svg", escape = "html")]
struct Drawing {
    width: f64,
    height: f64,
    /// Where the layout's origin lies.
    origin: Point,
    guides: Vec<Guide>,
    edges: Vec<Edge>,
    nodes: Vec<DrawnNode>,
    caption: Vec<TextLine>,
}

struct Guide {
    y: f64,
    level: usize,
}

struct Edge {
    upper: usize,
    lower: usize,
    path: String,
}

struct DrawnNode {
    centre: Point,
    shape: Shape,
    /// Half the width and half the height of the node itself.
    radius: Point,
    /// Written inside the node, where only the most frequent concepts are drawn.
    share: Option<String>,
    chosen: bool,
    plates: Vec<Plate>,
    description: String,
}

/// A label on its background, placed relative to the node's centre.
struct Plate {
    is_above: bool,
    top: f64,
    width: f64,
    height: f64,
    lines: Vec<TextLine>,
}

struct TextLine {
    y: f64,
    text: String,
    chosen: bool,
}

impl Plate {
    fn new(lines: Vec<Name>, is_above: bool, distance: f64) -> Option<Self> {
        let columns = lines.iter().map(|line| line.text.width()).max()?;
        let height = lines.len() as f64 * LINE + 2.0 * PADDING;
        let top = if is_above {
            -distance - height
        } else {
            distance
        };
        let baselines = (0..).map(|row| top + PADDING + BASELINE + f64::from(row) * LINE);
        let placed = baselines
            .zip(lines)
            .map(|(y, Name { text, chosen })| TextLine { y, text, chosen });
        Some(Self {
            is_above,
            top,
            width: (columns as f64 * COLUMN).ceil() + 3.0 * PADDING,
            height,
            lines: placed.collect(),
        })
    }
}

impl DrawnNode {
    fn new(index: usize, picture: &Picture) -> Self {
        let node = &picture.nodes[index];
        let has_lower = picture
            .nodes
            .iter()
            .any(|other| other.upper.contains(&index));
        let stem = |has_edges: bool| if has_edges { STEM } else { 0.0 };
        let share = (!picture.whole).then(|| picture.share(node));
        let radius = if share.is_some() {
            Point { x: 20.0, y: 10.0 }
        } else {
            Point { x: 7.0, y: 7.0 }
        };
        let Labels { above, below } = Labels::of(node, picture);
        let above = Plate::new(above, true, radius.y + STEM);
        let below = Plate::new(below, false, radius.y + STEM);
        let upper_port = above
            .as_ref()
            .map_or(0.0, |plate| stem(index > 0) - plate.top);
        let lower_port = below
            .as_ref()
            .map_or(0.0, |plate| plate.top + plate.height + stem(has_lower));
        let plates: Vec<Plate> = above.into_iter().chain(below).collect();
        let shape = Shape {
            layer: node.layer,
            width: plates
                .iter()
                .map(|plate| plate.width)
                .fold(2.0 * radius.x, f64::max),
            above: upper_port.max(radius.y),
            below: lower_port.max(radius.y),
            upper_port,
            lower_port,
        };
        Self {
            centre: Point::default(),
            shape,
            radius,
            share,
            chosen: node.is_chosen(),
            plates,
            description: picture.describe(node),
        }
    }
}

pub(crate) fn render(picture: &Picture) -> String {
    let mut nodes: Vec<DrawnNode> = (0..picture.nodes.len())
        .map(|index| DrawnNode::new(index, picture))
        .collect();
    let shapes: Vec<Shape> = nodes.iter().map(|node| node.shape).collect();
    let covers: Vec<(usize, usize)> = (picture.nodes.iter().enumerate())
        .flat_map(|(lower, node)| node.upper.iter().map(move |&upper| (upper, lower)))
        .collect();
    let layout = layout::arrange(&shapes, &covers);
    for (node, centre) in nodes.iter_mut().zip(&layout.centres) {
        node.centre = Point {
            x: centre.x.round(),
            y: centre.y.round(),
        };
    }

    let caption = caption(picture, MARGIN + layout.height.round() + 32.0);
    let caption_columns = caption
        .iter()
        .map(|line| line.text.len())
        .max()
        .unwrap_or(0);
    let left = MARGIN + if picture.whole { LEVEL_NAMES } else { 0.0 };
    let needed = left + layout.width + MARGIN;
    let width = needed
        .max(caption_columns as f64 * CAPTION_COLUMN + 2.0 * MARGIN)
        .ceil();
    let guide = |(layer, y): (usize, &f64)| {
        Some(Guide {
            y: MARGIN + y.round(),
            level: picture.level(layer)?,
        })
    };
    let edge = |(&(upper, lower), points): (_, &Vec<Point>)| Edge {
        upper,
        lower,
        path: path(points),
    };
    let drawing = Drawing {
        width,
        height: caption.last().map_or(0.0, |line| line.y) + MARGIN,
        origin: Point {
            x: (left + (width - needed) / 2.0).round(),
            y: MARGIN,
        },
        guides: layout.lines.iter().enumerate().filter_map(guide).collect(),
        edges: covers.iter().zip(&layout.paths).map(edge).collect(),
        nodes,
        caption,
    };
    drawing.to_string() + "\n"
}

/// A sentence a line.
fn caption(picture: &Picture, first_baseline: f64) -> Vec<TextLine> {
    let baselines = (0..).map(|row| first_baseline + f64::from(row) * CAPTION_LINE);
    let line = |(text, y): (&str, f64)| TextLine {
        y,
        text: text.trim_end().to_owned(),
        chosen: false,
    };
    picture
        .caption()
        .split_inclusive(". ")
        .zip(baselines)
        .map(line)
        .collect()
}

/// The path's bends are rounded within the room that edges leave beside boxes.
fn path(points: &[Point]) -> String {
    const BEND: f64 = 9.0;
    let written = |point: Point| format!("{:.0} {:.0}", point.x, point.y);
    let towards = |from: Point, to: Point| {
        let part = (BEND / (to.x - from.x).hypot(to.y - from.y)).min(0.5);
        written(Point {
            x: from.x + (to.x - from.x) * part,
            y: from.y + (to.y - from.y) * part,
        })
    };
    let mut path = format!("M{}", written(points[0]));
    for corner in points.windows(3) {
        let (enter, leave) = (towards(corner[1], corner[0]), towards(corner[1], corner[2]));
        let _ = write!(path, "L{enter}Q{} {leave}", written(corner[1]));
    }
    path + "L" + &written(points[points.len() - 1])
}
