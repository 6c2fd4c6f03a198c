//! Sessions as a set cover problem.

use concept_analysis::Sets;
use set_cover::Problem;

use super::Chooser;
use crate::Entry;
use crate::suite::in_fixed_order;
use crate::table::places_by_name;

/// Sets and elements are numbered in ways that the order of the input cannot change.
pub struct Candidates<'a> {
    pub problem: Problem,
    by_set: Vec<&'a Entry>,
    /// By attribute.
    elements: Vec<u32>,
}

impl<'a> Candidates<'a> {
    /// What is to be covered are the wanted attributes that the suite lacks so far.
    pub(super) fn new(
        chooser: &Chooser,
        pool: Vec<&'a Entry>,
        cost: impl Fn(&Entry) -> u32,
        wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let context = &chooser.table.context;
        let mut open: Vec<bool> = context.attributes().iter().map(wanted).collect();
        for taken in &chooser.taken {
            for &attribute in &context.rows()[taken.entry.row] {
                open[attribute as usize] = false;
            }
        }
        let elements = places_by_name(context.attributes());
        let by_set = in_fixed_order(context, pool, |entry| entry);
        let mut sets = Sets::default();
        let mut members = Vec::new();
        for entry in &by_set {
            let attributes = context.rows()[entry.row].iter().map(|&a| a as usize);
            members.extend(attributes.filter(|&a| open[a]).map(|a| elements[a]));
            members.sort_unstable();
            sets.push(members.drain(..));
        }
        let costs = by_set.iter().map(|entry| cost(entry));
        Self {
            problem: Problem::new(sets, costs.collect(), elements.len()),
            by_set,
            elements,
        }
    }

    pub fn entries(&self, sets: &[u32]) -> Vec<&'a Entry> {
        sets.iter().map(|&set| self.by_set[set as usize]).collect()
    }

    /// Figures by attribute as figures by element.
    pub fn renumbered(&self, figures: &[u64]) -> Vec<u64> {
        let mut renumbered = vec![0; figures.len()];
        for (&element, &figure) in self.elements.iter().zip(figures) {
            renumbered[element as usize] = figure;
        }
        renumbered
    }
}
