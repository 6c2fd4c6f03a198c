//! Edges as straight as the boxes allow.

use super::{Band, Graph, Point};

/// The room that an edge leaves beside a box.
const CLEARANCE: f64 = 4.0;

struct Obstacle {
    vertex: usize,
    top_left: Point,
    bottom_right: Point,
}

impl Obstacle {
    /// `from` is not lower than `to`.
    fn blocks(&self, from: Point, to: Point) -> bool {
        let top = self.top_left.y.max(from.y);
        let bottom = self.bottom_right.y.min(to.y);
        if top >= bottom {
            return false;
        }
        let x_at = |y: f64| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        let (first, last) = (x_at(top), x_at(bottom));
        first.max(last) > self.top_left.x && first.min(last) < self.bottom_right.x
    }
}

pub(super) fn paths(graph: &Graph, x: &[f64], bands: &[Band]) -> Vec<Vec<Point>> {
    let obstacle = |vertex: usize| {
        let shape = &graph.vertices[vertex];
        let (reach, line) = (shape.width / 2.0 + CLEARANCE, bands[shape.layer].line);
        Obstacle {
            vertex,
            top_left: Point {
                x: x[vertex] - reach,
                y: line - shape.above - CLEARANCE,
            },
            bottom_right: Point {
                x: x[vertex] + reach,
                y: line + shape.below + CLEARANCE,
            },
        }
    };
    let obstacles: Vec<Obstacle> = (0..graph.shapes).map(obstacle).collect();
    let path = |chain: &Vec<usize>| {
        let ends = [chain[0], chain[chain.len() - 1]];
        let others = obstacles
            .iter()
            .filter(|obstacle| !ends.contains(&obstacle.vertex));
        let is_clear = |from, to| !others.clone().any(|obstacle| obstacle.blocks(from, to));
        straightened(&safe_path(graph, chain, x, bands), is_clear)
    };
    graph.chains.iter().map(path).collect()
}

/// Straight down through each band, and slanted only between bands.
fn safe_path(graph: &Graph, chain: &[usize], x: &[f64], bands: &[Band]) -> Vec<Point> {
    let mut points = Vec::new();
    for (step, &vertex) in chain.iter().enumerate() {
        let shape = &graph.vertices[vertex];
        let band = &bands[shape.layer];
        let entry = if step == 0 {
            band.line + shape.lower_port
        } else {
            band.top
        };
        let exit = if step + 1 == chain.len() {
            band.line - shape.upper_port
        } else {
            band.bottom
        };
        points.extend([entry, exit].map(|y| Point { x: x[vertex], y }));
    }
    points
}

/// Goes each time to the farthest point that is in clear sight.
fn straightened(points: &[Point], is_clear: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let mut path = vec![points[0]];
    let mut at = 0;
    while at + 1 < points.len() {
        let in_sight = (at + 2..points.len()).rfind(|&next| is_clear(points[at], points[next]));
        at = in_sight.unwrap_or(at + 1);
        path.push(points[at]);
    }
    path.dedup();
    path
}
