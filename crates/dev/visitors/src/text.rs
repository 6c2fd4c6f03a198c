//! One visitor's dice, and the texts that they type.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::{Captures, Regex};

use crate::model::Facts;

const WORDS: [&str; 24] = [
    "river", "garden", "winter", "market", "letter", "engine", "harbour", "window", "forest",
    "copper", "signal", "meadow", "lantern", "bridge", "orchard", "compass", "valley", "kettle",
    "island", "thunder", "paper", "mirror", "summit", "anchor",
];

/// Lists may name lists, this deep.
const MAX_NESTING: u32 = 4;

static SLOT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a valid expression"));

pub(crate) struct Typist<'a> {
    pub random: ChaCha8Rng,
    lists: &'a BTreeMap<String, Vec<String>>,
    /// What holds for the rest of the visit: `{n}`, the account's entries, and what steps add.
    pub facts: Facts,
}

impl<'a> Typist<'a> {
    pub fn new(seed: u64, visitor: u32, lists: &'a BTreeMap<String, Vec<String>>) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(visitor.into());
        Self {
            random,
            lists,
            facts: BTreeMap::from([("n".to_owned(), visitor.to_string())]),
        }
    }

    pub fn learn(&mut self, facts: &Facts) {
        for (name, template) in facts {
            let value = self.fill_in(template);
            self.facts.insert(name.clone(), value);
        }
    }

    pub fn happens(&mut self, chance: f64) -> bool {
        self.random.random::<f64>() < chance
    }

    pub fn between(&mut self, (least, most): (u32, u32)) -> u32 {
        self.random.random_range(least..=most.max(least))
    }

    pub fn pick<'b, T>(&mut self, items: &'b [T]) -> Option<&'b T> {
        items.choose(&mut self.random)
    }

    /// One of the templates, filled in. `{current}` is what the field holds now.
    pub fn write(&mut self, templates: &[impl AsRef<str>], current: &str) -> String {
        let template = self.pick(templates).map_or("", AsRef::as_ref);
        self.expand(template, current, 0)
    }

    pub fn fill_in(&mut self, template: &str) -> String {
        self.expand(template, "", 0)
    }

    fn expand(&mut self, template: &str, current: &str, depth: u32) -> String {
        let fill = |slot: &Captures| match &slot[1] {
            name if self.facts.contains_key(name) => self.facts[name].clone(),
            name if self.lists.contains_key(name) && depth < MAX_NESTING => {
                let entry = self.pick(&self.lists[name]).map_or("", String::as_str);
                self.expand(entry, current, depth + 1)
            }
            "current" => current.to_owned(),
            "number" => self.between((1, 99)).to_string(),
            "word" => self.words(1),
            "sentence" => {
                let length = self.between((3, 9));
                let words = self.words(length);
                format!("{}{}.", words[..1].to_uppercase(), &words[1..])
            }
            _ => slot[0].to_owned(),
        };
        SLOT.replace_all(template, fill).into_owned()
    }

    fn words(&mut self, count: u32) -> String {
        let words: Vec<_> = (0..count)
            .filter_map(|_| self.pick(&WORDS).copied())
            .collect();
        words.join(" ")
    }
}
