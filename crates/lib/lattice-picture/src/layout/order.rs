//! The order within each layer.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Graph;

const SWEEPS: usize = 8;
/// Fresh starts times vertices. It bounds the work by steps, so that a picture never varies.
const EFFORT: usize = 12_000;
const MOST_STARTS: usize = 60;

#[derive(Clone)]
struct Order<'a> {
    graph: &'a Graph,
    layers: Vec<Vec<usize>>,
    /// Each vertex's index in its layer.
    places: Vec<usize>,
}

pub(super) fn with_few_crossings(graph: &Graph) -> Vec<Vec<usize>> {
    let mut order = Order::new(graph);
    let mut best = (order.crossings(), order.layers.clone());
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..(EFFORT / graph.vertices.len().max(1)).clamp(1, MOST_STARTS) {
        for sweep in 0..SWEEPS {
            if best.0 == 0 {
                return best.1;
            }
            order.sweep(sweep % 2 == 0);
            order.swap_neighbours();
            let crossings = order.crossings();
            if crossings < best.0 {
                best = (crossings, order.layers.clone());
            }
        }
        for layer in 0..order.layers.len() {
            order.layers[layer].shuffle(&mut random);
            order.number(layer);
        }
    }
    best.1
}

impl<'a> Order<'a> {
    fn new(graph: &'a Graph) -> Self {
        let count = graph.vertices.iter().map(|vertex| vertex.layer + 1).max();
        let mut layers = vec![Vec::new(); count.unwrap_or(0)];
        let mut places = Vec::new();
        for (index, vertex) in graph.vertices.iter().enumerate() {
            places.push(layers[vertex.layer].len());
            layers[vertex.layer].push(index);
        }
        Self {
            graph,
            layers,
            places,
        }
    }

    fn number(&mut self, layer: usize) {
        for (place, &vertex) in self.layers[layer].iter().enumerate() {
            self.places[vertex] = place;
        }
    }

    /// Sorts each layer by the mean place of its vertices' neighbours in the layer before.
    fn sweep(&mut self, downwards: bool) {
        let neighbours = if downwards {
            &self.graph.upper
        } else {
            &self.graph.lower
        };
        let count = self.layers.len();
        for step in 1..count {
            let layer = if downwards { step } else { count - 1 - step };
            let mean = |vertex: usize| {
                let places = neighbours[vertex]
                    .iter()
                    .map(|&other| self.places[other] as f64);
                places.sum::<f64>() / neighbours[vertex].len() as f64
            };
            // A vertex without neighbours on that side keeps its place.
            let is_free = |vertex: &usize| !neighbours[*vertex].is_empty();
            let mut free: Vec<(f64, usize)> = self.layers[layer]
                .iter()
                .copied()
                .filter(is_free)
                .map(|vertex| (mean(vertex), vertex))
                .collect();
            free.sort_by(|a, b| a.0.total_cmp(&b.0));
            let slots = self.layers[layer]
                .iter_mut()
                .filter(|vertex| is_free(vertex));
            slots
                .zip(free)
                .for_each(|(slot, (_, vertex))| *slot = vertex);
            self.number(layer);
        }
    }

    /// Swaps vertices that stand side by side, for as long as that removes crossings.
    fn swap_neighbours(&mut self) {
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for layer in 0..self.layers.len() {
                for place in 1..self.layers[layer].len() {
                    let (left, right) = (self.layers[layer][place - 1], self.layers[layer][place]);
                    if self.crossings_between(right, left) < self.crossings_between(left, right) {
                        self.layers[layer].swap(place - 1, place);
                        self.places.swap(left, right);
                        improved = true;
                    }
                }
            }
        }
    }

    fn crossings_between(&self, left: usize, right: usize) -> usize {
        let mut crossings = 0;
        for side in [&self.graph.upper, &self.graph.lower] {
            for &first in &side[left] {
                let before = |&&second: &&usize| self.places[second] < self.places[first];
                crossings += side[right].iter().filter(before).count();
            }
        }
        crossings
    }

    fn crossings(&self) -> usize {
        let mut crossings = 0;
        for pair in self.layers.windows(2) {
            // How many edges, of the vertices so far, end at each place below.
            let mut ends = vec![0; pair[1].len()];
            for &vertex in &pair[0] {
                let places = self.graph.lower[vertex]
                    .iter()
                    .map(|&lower| self.places[lower]);
                crossings += places
                    .clone()
                    .flat_map(|place| &ends[place + 1..])
                    .sum::<usize>();
                places.for_each(|place| ends[place] += 1);
            }
        }
        crossings
    }
}

#[cfg(test)]
mod tests {
    use super::super::Shape;
    use super::*;

    fn crossings_before_and_after(layers: &[usize], edges: &[(usize, usize)]) -> (usize, usize) {
        let shapes: Vec<Shape> = layers
            .iter()
            .map(|&layer| Shape {
                layer,
                ..Shape::default()
            })
            .collect();
        let graph = Graph::new(&shapes, edges);
        let mut order = Order::new(&graph);
        let before = order.crossings();
        order.layers = with_few_crossings(&graph);
        (0..order.layers.len()).for_each(|layer| order.number(layer));
        (before, order.crossings())
    }

    #[test]
    fn a_tangled_ladder_comes_out_plane() {
        let edges = [(0, 5), (1, 4), (2, 3), (3, 7), (4, 6), (5, 8), (0, 8)];
        assert_eq!(
            crossings_before_and_after(&[0, 0, 0, 1, 1, 1, 2, 2, 2], &edges),
            (6, 0)
        );
    }

    #[test]
    fn the_middle_of_a_cube_gets_its_least_two_crossings() {
        let edges = [(0, 4), (0, 5), (1, 3), (1, 5), (2, 3), (2, 4)];
        assert_eq!(
            crossings_before_and_after(&[0, 0, 0, 1, 1, 1], &edges),
            (7, 2)
        );
    }
}
