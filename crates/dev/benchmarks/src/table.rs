use std::fmt::Display;

use crate::Timing;

/// A Markdown table, printed row by row as the figures come.
pub struct Table(());

impl Table {
    pub fn new(columns: &[&str]) -> Self {
        println!("| {} |", columns.join(" | "));
        println!("|{}", "---|".repeat(columns.len()));
        Self(())
    }

    pub fn row(&self, cells: &[&dyn Display]) {
        let cells: Vec<_> = cells
            .iter()
            .map(|cell| cell.to_string().replace('|', "\\|"))
            .collect();
        println!("| {} |", cells.join(" | "));
    }

    /// A row of some work, its time, its CPU time and its peak memory.
    pub fn cost(&self, work: &str, timing: Timing) {
        let cpu = format!("{:.2} s", timing.cpu);
        self.row(&[&work, &timing, &cpu, &timing.peak()]);
    }

    /// A target's cell, which says so if it was missed.
    pub fn target(target: impl Display, met: bool) -> String {
        format!("{target}: {}", if met { "met" } else { "**missed**" })
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        println!();
    }
}
