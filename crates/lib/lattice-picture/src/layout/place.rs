//! Horizontal positions, for layers whose order is settled.

use super::Graph;

const ROUNDS: usize = 60;
/// How much harder a lane pulls than a box, so that long edges run straight.
const LANE_PULL: f64 = 2.0;

/// The centre of each vertex. The leftmost box starts at 0.
pub(super) fn across(graph: &Graph, layers: &[Vec<usize>]) -> Vec<f64> {
    let mut x = vec![0.0; graph.vertices.len()];
    for round in 0..ROUNDS {
        for step in 0..layers.len() {
            let layer = if round % 2 == 0 {
                step
            } else {
                layers.len() - 1 - step
            };
            settle(graph, &layers[layer], &mut x);
        }
    }
    let left_ends = graph
        .vertices
        .iter()
        .zip(&x)
        .map(|(vertex, x)| x - vertex.width / 2.0);
    let left = left_ends.fold(f64::INFINITY, f64::min);
    x.iter().map(|x| x - left).collect()
}

/// Vertices that touch, and so move as one.
struct Cluster {
    members: usize,
    pull: f64,
    /// Each member's pull times the shift that it wants.
    moment: f64,
}

impl Cluster {
    fn shift(&self) -> f64 {
        self.moment / self.pull
    }
}

/// Moves a layer's vertices as near to their neighbours as their spacing allows. Measured from
/// a tight packing, shifts may only rise from left to right, which is an isotonic regression.
fn settle(graph: &Graph, layer: &[usize], x: &mut [f64]) {
    let mut packed = vec![0.0];
    for pair in layer.windows(2) {
        packed.push(packed[packed.len() - 1] + graph.spacing(pair[0], pair[1]));
    }
    let mut clusters: Vec<Cluster> = Vec::new();
    for (&vertex, packed) in layer.iter().zip(&packed) {
        let (pull, wanted) = wish(graph, vertex, x);
        let mut cluster = Cluster {
            members: 1,
            pull,
            moment: pull * (wanted - packed),
        };
        while let Some(left) = clusters.pop_if(|left| left.shift() > cluster.shift()) {
            cluster.members += left.members;
            cluster.pull += left.pull;
            cluster.moment += left.moment;
        }
        clusters.push(cluster);
    }
    let shifts = clusters
        .iter()
        .flat_map(|cluster| std::iter::repeat_n(cluster.shift(), cluster.members));
    for ((&vertex, packed), shift) in layer.iter().zip(&packed).zip(shifts) {
        x[vertex] = packed + shift;
    }
}

/// How hard a vertex is pulled, and to where.
fn wish(graph: &Graph, vertex: usize, x: &[f64]) -> (f64, f64) {
    let (mut pull, mut moment) = (0.0, 0.0);
    for &other in graph.upper[vertex].iter().chain(&graph.lower[vertex]) {
        let both_lanes = graph.is_lane(vertex) && graph.is_lane(other);
        let strength = if both_lanes { LANE_PULL } else { 1.0 };
        pull += strength;
        moment += strength * x[other];
    }
    if pull == 0.0 {
        (1.0, x[vertex])
    } else {
        (pull, moment / pull)
    }
}
