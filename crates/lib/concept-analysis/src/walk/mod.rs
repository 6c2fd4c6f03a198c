//! The engine: a walk that meets each concept with a non-empty extent once.
//!
//! A concept is held as a table. Its rows are the extent, and its columns are what the
//! attributes outside the intent leave of that extent. A column is *closed* if the concepts
//! within it belong to another branch of the walk. The others, without repeats and smallest
//! first, are the concept's children, and each child closes the columns before it.
//!
//! A table takes the cheapest of three forms: [`lists`], [`bitmaps`] or [`words`].

mod bitmaps;
mod findings;
mod lists;
mod projection;
mod words;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

pub(crate) use findings::Findings;
use projection::Projection;
use words::Words;

use crate::limit::Size;
use crate::{Limit, MAX_DEPTH, Progress, Sets, TooLarge};

/// Concepts that a thread finds between looks at the limit.
const REPORT_EVERY: u64 = 4096;

/// Fewer children than this are not worth sharing with another thread.
const WORTH_SHARING: usize = 8;

type Step = Result<(), TooLarge>;

/// One concept, as the module describes it. `rows` gives its rows' numbers in the context.
trait Table: Sync {
    fn children(&self) -> usize;

    /// The number of rows in a child.
    fn child_size(&self, child: usize) -> usize;

    /// Makes a child's table and has the walker visit it.
    fn enter(&self, child: usize, rows: &[u32], walker: &mut Walker) -> Step;

    /// Records the concept with its lower covers, which are its maximal columns.
    fn describe(&self, rows: &[u32], findings: &mut Findings);
}

/// What a walk is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) rows: &'a Sets,
    pub(crate) attributes: usize,
    /// A random number for each row, if concepts are to be described and not only counted.
    pub(crate) row_keys: Option<&'a [u64]>,
    pub(crate) limit: Limit,
    pub(crate) progress: Progress<'a>,
}

impl<'a> Task<'a> {
    /// Whether the bottom's extent is empty, so that no walk meets it.
    pub(crate) fn bottom_is_empty(&self) -> bool {
        self.rows.iter().all(|row| row.len() < self.attributes)
    }

    /// The number of concepts, the bottom included, and their descriptions in no fixed order.
    pub(crate) fn run(self) -> Result<(u64, Vec<Findings<'a>>), TooLarge> {
        if self.rows.len() as u64 > self.limit.concepts {
            return Err(TooLarge::Concepts);
        }
        let walk = Walk {
            task: self,
            is_parallel: rayon::current_num_threads() > 1,
            concepts: u64::from(self.bottom_is_empty()).into(),
            edges: 0.into(),
            idle: Mutex::default(),
        };
        // Inside the pool, a thread can tell whether it has work on offer.
        rayon::scope(|_| walk.with_walker(0, |walker| walker.visit_top()))?;
        let mut findings = Vec::new();
        for mut workspace in std::mem::take(&mut *walk.idle()) {
            walk.report(&mut workspace)?;
            findings.extend(workspace.findings);
        }
        Ok((walk.concepts.into_inner(), findings))
    }
}

/// What the threads of a walk share.
struct Walk<'a> {
    task: Task<'a>,
    is_parallel: bool,
    concepts: AtomicU64,
    edges: AtomicU64,
    idle: Mutex<Vec<Workspace<'a>>>,
}

/// A walker's results and the buffers that it reuses.
#[derive(Default)]
struct Workspace<'a> {
    findings: Option<Findings<'a>>,
    unreported_concepts: u64,
    reported_edges: u64,
    projection: Projection,
    spare_words: Vec<Words>,
}

impl<'a> Walk<'a> {
    fn idle(&self) -> MutexGuard<'_, Vec<Workspace<'a>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_walker(&self, depth: usize, work: impl FnOnce(&mut Walker) -> Step) -> Step {
        let space = self.idle().pop().unwrap_or_else(|| Workspace {
            findings: self.task.row_keys.map(Findings::new),
            ..Workspace::default()
        });
        let mut walker = Walker {
            walk: self,
            space,
            depth,
        };
        let step = work(&mut walker);
        self.idle().push(walker.space);
        step
    }

    /// Adds a workspace's share to the totals, and holds those against the limit.
    fn report(&self, space: &mut Workspace) -> Step {
        let found = std::mem::take(&mut space.unreported_concepts);
        (self.task.progress)(found);
        let concepts = self.concepts.fetch_add(found, Relaxed) + found;
        let Some(findings) = &space.findings else {
            let fits = concepts <= self.task.limit.concepts;
            return fits.then_some(()).ok_or(TooLarge::Concepts);
        };
        let new_edges = findings.edges() - space.reported_edges;
        space.reported_edges += new_edges;
        self.task.limit.admit(Size {
            concepts,
            edges: self.edges.fetch_add(new_edges, Relaxed) + new_edges,
            intents: 0,
        })
    }
}

/// Goes through one branch, on one thread.
struct Walker<'w, 'a> {
    walk: &'w Walk<'a>,
    space: Workspace<'a>,
    depth: usize,
}

impl Walker<'_, '_> {
    fn only_counts(&self) -> bool {
        self.space.findings.is_none()
    }

    fn visit_top(&mut self) -> Step {
        let Task {
            rows, attributes, ..
        } = self.walk.task;
        if rows.is_empty() {
            return Ok(());
        }
        self.space.unreported_concepts += 1;
        let all: Vec<u32> = (0..rows.len() as u32).collect();
        let source = projection::Source {
            rows,
            is_needless: &vec![false; attributes],
            extent: &all,
            first_open: 0,
        };
        source.visit(&all, self)
    }

    fn visit(&mut self, table: &impl Table, rows: &[u32]) -> Step {
        let mut children = table.children();
        self.space.unreported_concepts += children as u64;
        match &mut self.space.findings {
            Some(findings) => table.describe(rows, findings),
            // The last child has no open column, and so no children to count.
            None => children = children.saturating_sub(1),
        }
        if self.space.unreported_concepts >= REPORT_EVERY {
            self.walk.report(&mut self.space)?;
        }
        if self.depth == MAX_DEPTH {
            return Err(TooLarge::Depth);
        }
        self.depth += 1;
        let step = self.visit_children(table, rows, children);
        self.depth -= 1;
        step
    }

    fn visit_children(&mut self, table: &impl Table, rows: &[u32], children: usize) -> Step {
        for child in 0..children {
            if children - child >= WORTH_SHARING && self.has_nothing_on_offer() {
                return self.share(table, rows, child..children);
            }
            self.visit_child(table, rows, child)?;
        }
        Ok(())
    }

    #[inline]
    fn visit_child(&mut self, table: &impl Table, rows: &[u32], child: usize) -> Step {
        if self.only_counts() && table.child_size(child) == 1 {
            return Ok(());
        }
        table.enter(child, rows, self)
    }

    /// Branches differ in size a millionfold, so work is split whenever a thread might want some.
    fn has_nothing_on_offer(&self) -> bool {
        self.walk.is_parallel && rayon_core::current_thread_has_pending_tasks() == Some(false)
    }

    fn share(&self, table: &impl Table, rows: &[u32], children: Range<usize>) -> Step {
        let (walk, depth) = (self.walk, self.depth);
        let batch = children.len().div_ceil(256);
        let batches = children.clone().into_par_iter().step_by(batch);
        batches.with_max_len(1).try_for_each(|first| {
            let mut batch = first..children.end.min(first + batch);
            walk.with_walker(depth, |walker| {
                batch.try_for_each(|child| walker.visit_child(table, rows, child))
            })
        })
    }
}
