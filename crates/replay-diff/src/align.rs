//! Walks two trees side by side and lists what differs.

use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::iter::zip;

use similar::DiffTag;

use crate::masks::{Edit, Masks};
use crate::similarity::{self, Match};
use crate::tree::Node;

/// An expected node and its actual counterpart.
pub(crate) type Pair<'t> = (&'t Node, &'t Node);

pub(crate) struct Change<'t> {
    /// From the roots to the nodes whose value or parts differ.
    pub trail: Vec<Pair<'t>>,
    pub what: What<'t>,
}

pub(crate) enum What<'t> {
    Value(Vec<Edit>),
    /// A space came or went before a text.
    Spacing,
    Parts {
        removed: Vec<&'t Node>,
        added: Vec<&'t Node>,
    },
    /// The same children in another order.
    Order {
        expected: Vec<&'t Node>,
        actual: Vec<&'t Node>,
    },
}

impl<'t> Change<'t> {
    pub(crate) fn nodes(&self) -> Pair<'t> {
        self.trail[self.trail.len() - 1]
    }
}

pub(crate) fn changes<'t>(expected: &'t Node, actual: &'t Node, masks: &Masks) -> Vec<Change<'t>> {
    let mut walk = Walk {
        masks,
        trail: Vec::new(),
        changes: Vec::new(),
    };
    if expected.role == actual.role {
        walk.pair(expected, actual);
    } else {
        walk.trail.push((expected, actual));
        walk.parts_differ(vec![expected], vec![actual]);
    }
    walk.changes
}

struct Walk<'w, 'm, 't> {
    masks: &'w Masks<'m>,
    trail: Vec<Pair<'t>>,
    changes: Vec<Change<'t>>,
}

impl<'t> Walk<'_, '_, 't> {
    fn pair(&mut self, old: &'t Node, new: &'t Node) {
        if old.exact == new.exact {
            return;
        }
        if old.role != new.role {
            return self.parts_differ(vec![old], vec![new]);
        }
        self.trail.push((old, new));
        let edits = self.edits(old, new);
        if !edits.is_empty() {
            self.note(What::Value(edits));
        } else if old.is_respaced(new) {
            self.note(What::Spacing);
        }
        self.fields(&old.fields, &new.fields);
        if old.unordered.get() {
            self.unordered(old.children.iter().collect(), new.children.iter().collect());
        } else {
            self.ordered(&old.children, &new.children);
        }
        self.trail.pop();
    }

    fn edits(&self, old: &Node, new: &Node) -> Vec<Edit> {
        self.masks.edits(old.field_name(), &old.value, &new.value)
    }

    /// Whether they differ in noise alone, with every part in its place.
    fn agree(&self, old: &Node, new: &Node) -> bool {
        old.exact == new.exact
            || (old.is_like(new)
                && !old.is_respaced(new)
                && old.fields.len() == new.fields.len()
                && old.children.len() == new.children.len()
                && self.edits(old, new).is_empty()
                && zip(old.parts(), new.parts()).all(|(old, new)| self.agree(old, new)))
    }

    fn fields(&mut self, mut old: &'t [Node], mut new: &'t [Node]) {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        while let (Some(first_old), Some(first_new)) = (old.first(), new.first()) {
            match first_old.name.cmp(&first_new.name) {
                Ordering::Less => removed.extend(old.split_off_first()),
                Ordering::Greater => added.extend(new.split_off_first()),
                Ordering::Equal => {
                    self.pair(first_old, first_new);
                    (old, new) = (&old[1..], &new[1..]);
                }
            }
        }
        removed.extend(old);
        added.extend(new);
        // A name may itself be noise: a cookie's, or a key that is a token or today's date.
        let is_noise =
            |(old, new): (&&Node, &&Node)| self.masks.edits("", &old.name, &new.name).is_empty();
        if removed.len() == added.len() && zip(&removed, &added).all(is_noise) {
            zip(removed, added).for_each(|(old, new)| self.pair(old, new));
        } else {
            self.parts_differ(removed, added);
        }
    }

    fn ordered(&mut self, old: &'t [Node], new: &'t [Node]) {
        if let ([old], [new]) = (old, new)
            && old.is_like(new)
            && old.shape == new.shape
        {
            return self.pair(old, new);
        }
        let agree = |(old, new): &(&Node, &Node)| self.agree(old, new);
        let head = zip(old, new).take_while(agree).count();
        let (old, new) = (&old[head..], &new[head..]);
        let tail = zip(old.iter().rev(), new.iter().rev())
            .take_while(agree)
            .count();
        let old: Vec<_> = old[..old.len() - tail].iter().collect();
        let new: Vec<_> = new[..new.len() - tail].iter().collect();
        if old.is_empty() || new.is_empty() || old.len() + new.len() == 2 {
            return self.by_likeness(&old, &new);
        }
        let hashes = |nodes: &[&Node]| nodes.iter().map(|node| node.rough()).collect::<Vec<_>>();
        let (old_hashes, new_hashes) = (hashes(&old), hashes(&new));
        if is_reordering(&old_hashes, &new_hashes) {
            let (expected, actual) = (old.clone(), new.clone());
            self.note(What::Order { expected, actual });
            return self.unordered(old, new);
        }
        for op in self.masks.diff(&old_hashes, &new_hashes) {
            let (old, new) = (&old[op.old_range()], &new[op.new_range()]);
            if op.tag() == DiffTag::Equal {
                zip(old, new).for_each(|(old, new)| self.pair(old, new));
            } else {
                self.by_likeness(old, new);
            }
        }
    }

    fn unordered(&mut self, mut old: Vec<&'t Node>, mut new: Vec<&'t Node>) {
        self.pair_equal(&mut old, &mut new, |node| node.exact);
        self.pair_equal(&mut old, &mut new, Node::rough);
        similarity::order_like(&old, &mut new);
        self.by_likeness(&old, &new);
    }

    /// Takes out, and compares, those whose keys are equal.
    fn pair_equal(
        &mut self,
        old: &mut Vec<&'t Node>,
        new: &mut Vec<&'t Node>,
        key: fn(&Node) -> u64,
    ) {
        let mut waiting = HashMap::<u64, VecDeque<usize>>::new();
        for (index, node) in new.iter().enumerate() {
            waiting.entry(key(node)).or_default().push_back(index);
        }
        let mut unpaired: Vec<_> = new.drain(..).map(Some).collect();
        old.retain(|node| {
            let index = waiting.get_mut(&key(node)).and_then(VecDeque::pop_front);
            let partner = index.and_then(|index| unpaired[index].take());
            partner
                .inspect(|partner| self.pair(node, partner))
                .is_none()
        });
        new.extend(unpaired.into_iter().flatten());
    }

    fn by_likeness(&mut self, old: &[&'t Node], new: &[&'t Node]) {
        let (mut old_done, mut new_done) = (0, 0);
        for Match { expected, actual } in similarity::matches(old, new) {
            self.parts_differ(
                old[old_done..expected].to_vec(),
                new[new_done..actual].to_vec(),
            );
            self.pair(old[expected], new[actual]);
            (old_done, new_done) = (expected + 1, actual + 1);
        }
        self.parts_differ(old[old_done..].to_vec(), new[new_done..].to_vec());
    }

    fn parts_differ(&mut self, removed: Vec<&'t Node>, added: Vec<&'t Node>) {
        if !removed.is_empty() || !added.is_empty() {
            self.note(What::Parts { removed, added });
        }
    }

    fn note(&mut self, what: What<'t>) {
        let trail = self.trail.clone();
        self.changes.push(Change { trail, what });
    }
}

fn is_reordering(old: &[u64], new: &[u64]) -> bool {
    let sorted = |hashes: &[u64]| {
        let mut sorted = hashes.to_vec();
        sorted.sort_unstable();
        sorted
    };
    old.len() == new.len() && old != new && sorted(old) == sorted(new)
}
