//! Places boxes on given layers, and leads edges between them that touch no other box.
//!
//! The steps are Sugiyama's: an edge gets a lane in each layer that it passes, the layers are
//! ordered for few crossings, and each box moves towards its neighbours.

mod order;
mod place;
mod route;

/// Between the picture's boxes.
const BOX_GAP: f64 = 26.0;
/// Beside a lane.
const LANE_GAP: f64 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

/// A node with its labels. Its centre lies on its layer's line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub layer: usize,
    pub width: f64,
    /// How far it reaches above and below its centre.
    pub above: f64,
    pub below: f64,
    /// How far from the centre its edges start, upwards and downwards.
    pub upper_port: f64,
    pub lower_port: f64,
}

pub(crate) struct Layout {
    pub centres: Vec<Point>,
    /// Each edge from its upper end to its lower end.
    pub paths: Vec<Vec<Point>>,
    /// The height of each layer's line.
    pub lines: Vec<f64>,
    pub width: f64,
    pub height: f64,
}

/// The shapes and then the lanes, as vertices with edges between adjacent layers only.
struct Graph {
    vertices: Vec<Shape>,
    shapes: usize,
    upper: Vec<Vec<usize>>,
    lower: Vec<Vec<usize>>,
    /// The vertices along each of the given edges.
    chains: Vec<Vec<usize>>,
}

impl Graph {
    fn new(shapes: &[Shape], edges: &[(usize, usize)]) -> Self {
        let mut vertices = shapes.to_vec();
        let mut chains = Vec::new();
        for &(upper, lower) in edges {
            let mut chain = vec![upper];
            for layer in shapes[upper].layer + 1..shapes[lower].layer {
                chain.push(vertices.len());
                vertices.push(Shape {
                    layer,
                    ..Shape::default()
                });
            }
            chain.push(lower);
            chains.push(chain);
        }
        let mut upper = vec![Vec::new(); vertices.len()];
        let mut lower = upper.clone();
        for pair in chains.iter().flat_map(|chain| chain.windows(2)) {
            lower[pair[0]].push(pair[1]);
            upper[pair[1]].push(pair[0]);
        }
        Self {
            vertices,
            shapes: shapes.len(),
            upper,
            lower,
            chains,
        }
    }

    fn is_lane(&self, vertex: usize) -> bool {
        vertex >= self.shapes
    }

    /// The least distance between the centres of two vertices that stand side by side.
    fn spacing(&self, left: usize, right: usize) -> f64 {
        let gap = if self.is_lane(left) || self.is_lane(right) {
            LANE_GAP
        } else {
            BOX_GAP
        };
        (self.vertices[left].width + self.vertices[right].width) / 2.0 + gap
    }
}

/// The strip that holds one layer's boxes. Edges cross it only straight down.
struct Band {
    top: f64,
    line: f64,
    bottom: f64,
}

/// Each edge is a pair of shapes, the first on an earlier layer.
pub(crate) fn arrange(shapes: &[Shape], edges: &[(usize, usize)]) -> Layout {
    let graph = Graph::new(shapes, edges);
    let layers = order::with_few_crossings(&graph);
    let x = place::across(&graph, &layers);
    let bands = bands(&graph, &layers, &x);
    let centres: Vec<Point> = (shapes.iter().zip(&x))
        .map(|(shape, &x)| Point {
            x,
            y: bands[shape.layer].line,
        })
        .collect();
    let right_ends = graph
        .vertices
        .iter()
        .zip(&x)
        .map(|(vertex, x)| x + vertex.width / 2.0);
    Layout {
        paths: route::paths(&graph, &x, &bands),
        centres,
        width: right_ends.fold(0.0, f64::max),
        height: bands.last().map_or(0.0, |band| band.bottom),
        lines: bands.iter().map(|band| band.line).collect(),
    }
}

fn bands(graph: &Graph, layers: &[Vec<usize>], x: &[f64]) -> Vec<Band> {
    let mut top = 0.0;
    let mut bands = Vec::new();
    for layer in layers {
        let most = |measure: &dyn Fn(usize) -> f64| {
            layer
                .iter()
                .map(|&vertex| measure(vertex))
                .fold(0.0, f64::max)
        };
        let line = top + most(&|vertex| graph.vertices[vertex].above);
        let bottom = line + most(&|vertex| graph.vertices[vertex].below);
        bands.push(Band { top, line, bottom });
        // Many edges, or ones that run far sideways, need more height to be told apart.
        let run = most(&|vertex| {
            let runs = graph.lower[vertex]
                .iter()
                .map(|&lower| (x[lower] - x[vertex]).abs());
            runs.fold(0.0, f64::max)
        });
        let edges: usize = layer.iter().map(|&vertex| graph.lower[vertex].len()).sum();
        top = bottom + (run / 4.0).max(2.0 * edges as f64).clamp(32.0, 150.0);
    }
    bands
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn shape() -> impl Strategy<Value = Shape> {
        (0..5usize, 14.0..120.0, 7.0..60.0, 7.0..60.0).prop_map(|(layer, width, above, below)| {
            Shape {
                layer,
                width,
                above,
                below,
                upper_port: above,
                lower_port: below,
            }
        })
    }

    fn holds(shape: &Shape, centre: Point, point: Point) -> bool {
        (point.x - centre.x).abs() < shape.width / 2.0
            && point.y > centre.y - shape.above + 0.01
            && point.y < centre.y + shape.below - 0.01
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 60,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_box_touches_another_or_an_edge(
            shapes in vec(shape(), 14),
            mut edges in vec((0..14usize, 0..14usize), 0..50),
        ) {
            edges.retain(|&(upper, lower)| shapes[upper].layer < shapes[lower].layer);
            let layout = arrange(&shapes, &edges);
            for (index, (shape, &centre)) in shapes.iter().zip(&layout.centres).enumerate() {
                for (other, there) in shapes.iter().zip(&layout.centres).take(index) {
                    let apart = (centre.x - there.x).abs() >= (shape.width + other.width) / 2.0
                        || centre.y + shape.below <= there.y - other.above
                        || there.y + other.below <= centre.y - shape.above;
                    prop_assert!(apart);
                }
                for pair in layout.paths.iter().flat_map(|path| path.windows(2)) {
                    for step in (0..=40).map(|step| f64::from(step) / 40.0) {
                        let x = pair[0].x + (pair[1].x - pair[0].x) * step;
                        let y = pair[0].y + (pair[1].y - pair[0].y) * step;
                        let point = Point { x, y };
                        prop_assert!(!holds(shape, centre, point));
                    }
                }
            }
        }
    }
}
