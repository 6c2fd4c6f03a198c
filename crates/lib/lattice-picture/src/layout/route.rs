//! Edges as straight as the boxes allow.

use super::{Band, Graph, Point};

/// The room that an edge leaves beside a box.
const CLEARANCE: f64 = 4.0;
/// The detour that is worth making to save a bend.
const BEND_COST: f64 = 6.0;
/// Edges that leave a node straight down cannot be told apart, so such stretches cost more.
const STUB_COST: f64 = 3.0;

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
        shortest(&safe_path(graph, chain, x, bands), is_clear)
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
        let heights = [entry, entry.midpoint(exit), exit];
        points.extend(heights.map(|y| Point { x: x[vertex], y }));
    }
    points.dedup();
    points
}

/// The cheapest way along a safe path, leaving out points wherever a later one is in clear sight.
fn shortest(points: &[Point], is_clear: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let last = points.len() - 1;
    // From each point, the cost to the end and the point to go to next.
    let mut onward = vec![(0.0, last); points.len()];
    for at in (0..last).rev() {
        let cost = |next: usize| {
            let (from, to) = (points[at], points[next]);
            let is_stub = from.x == to.x && (at == 0) != (next == last);
            let weight = if is_stub { STUB_COST } else { 1.0 };
            weight * (to.x - from.x).hypot(to.y - from.y) + BEND_COST + onward[next].0
        };
        let mut best = (cost(at + 1), at + 1);
        for next in (at + 2..=last).rev() {
            if cost(next) < best.0 && is_clear(points[at], points[next]) {
                best = (cost(next), next);
            }
        }
        onward[at] = best;
    }
    let steps = std::iter::successors(Some(0), |&at| (at < last).then(|| onward[at].1));
    steps.map(|at| points[at]).collect()
}
