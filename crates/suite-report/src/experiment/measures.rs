//! Statistics.

use std::collections::BTreeMap;

/// Values in rising order.
pub(super) struct Sample(Vec<f64>);

/// A box plot as the paper draws it: whiskers end at the last value within 1.5 times the box's height.
#[derive(Debug, PartialEq)]
pub(super) struct BoxPlot {
    pub whiskers: [f64; 2],
    pub quartiles: [f64; 3],
    pub outliers: Vec<f64>,
}

impl Sample {
    pub fn new(values: impl Iterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len().max(1) as f64
    }

    /// The sample's standard deviation.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.0.iter().map(|value| (value - mean).powi(2)).sum();
        (squares / (self.0.len().max(2) - 1) as f64).sqrt()
    }

    /// Interpolates between the nearest values.
    pub fn quantile(&self, share: f64) -> f64 {
        let place = share * self.0.len().saturating_sub(1) as f64;
        let at = |place: f64| self.0.get(place as usize).copied().unwrap_or(0.0);
        at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
    }

    pub fn box_plot(&self) -> BoxPlot {
        let quartiles = [0.25, 0.5, 0.75].map(|share| self.quantile(share));
        let reach = 1.5 * (quartiles[2] - quartiles[0]);
        let fences = quartiles[0] - reach..=quartiles[2] + reach;
        let (within, outliers): (Vec<f64>, _) =
            self.0.iter().partition(|value| fences.contains(value));
        let within = Self(within);
        BoxPlot {
            whiskers: [within.quantile(0.0), within.quantile(1.0)],
            quartiles,
            outliers,
        }
    }
}

/// The average percentage of faults detected, from the faults that each test finds, in order.
/// Only faults that the suite finds count.
pub(super) fn apfd(finds: &[&[u32]]) -> f64 {
    let firsts = finders(finds)
        .into_values()
        .map(|places| places[0] as f64 + 1.0);
    from_first_finds(Sample::new(firsts), finds.len())
}

/// The mean of [`apfd`] over all orders: the first of m finders among n tests stands at (n + 1) / (m + 1).
pub(super) fn apfd_of_any_order(finds: &[&[u32]]) -> f64 {
    let first = |places: Vec<usize>| (finds.len() + 1) as f64 / (places.len() + 1) as f64;
    from_first_finds(
        Sample::new(finders(finds).into_values().map(first)),
        finds.len(),
    )
}

fn finders(finds: &[&[u32]]) -> BTreeMap<u32, Vec<usize>> {
    let mut finders = BTreeMap::<_, Vec<_>>::new();
    for (place, faults) in finds.iter().enumerate() {
        faults
            .iter()
            .for_each(|fault| finders.entry(*fault).or_default().push(place));
    }
    finders
}

fn from_first_finds(firsts: Sample, tests: usize) -> f64 {
    if firsts.0.is_empty() {
        return 0.0;
    }
    100.0 * (1.0 - (firsts.mean() - 0.5) / tests as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_plot_ends_its_whiskers_at_values() {
        let sample = Sample::new([40, 1, 3, 2, 5, 4].into_iter().map(f64::from));
        let expected = BoxPlot {
            whiskers: [1.0, 5.0],
            quartiles: [2.25, 3.5, 4.75],
            outliers: vec![40.0],
        };
        assert_eq!(sample.box_plot(), expected);
        assert_eq!(Sample::new([1.0, 3.0, 5.0].into_iter()).deviation(), 2.0);
    }

    #[test]
    fn apfd_rewards_early_finds_and_averages_over_orders() {
        let (both, one, none): (&[u32], &[u32], &[u32]) = (&[0, 1], &[0], &[]);
        assert_eq!(apfd(&[both, one, none, none]), 87.5);
        assert_eq!(apfd(&[none, none, one, both]), 25.0);
        let orders = [
            [both, one, none],
            [both, none, one],
            [one, both, none],
            [one, none, both],
            [none, both, one],
            [none, one, both],
        ];
        let mean = Sample::new(orders.iter().map(|order| apfd(order))).mean();
        assert!((apfd_of_any_order(&orders[0]) - mean).abs() < 1e-9);
    }
}
