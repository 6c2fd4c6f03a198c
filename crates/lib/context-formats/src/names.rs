//! Names that tell objects, or attributes, apart.

use std::fmt::Write;

use foldhash::HashMap;

/// Gives the second `Bean` the name `Bean(2)`. Merging the two would change the lattice.
#[derive(Default)]
pub(crate) struct DistinctNames {
    uses: HashMap<String, usize>,
}

impl DistinctNames {
    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        if let Some(mut uses) = self.uses.get(wanted).copied() {
            while self.uses.contains_key(&name) {
                uses += 1;
                name = format!("{wanted}({uses})");
            }
            self.uses.insert(wanted.to_owned(), uses);
        }
        self.uses.insert(name.clone(), 1);
        name
    }
}

/// Names as a file can hold them: each on one line, not blank, and unlike the others.
pub(crate) fn writable<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let mut distinct = DistinctNames::default();
    names.map(move |name| distinct.claim(&on_one_line(name)))
}

fn on_one_line(name: &str) -> String {
    let name = name.trim();
    if name.is_empty() {
        return "unnamed".to_owned();
    }
    let mut line = String::with_capacity(name.len());
    for character in name.chars() {
        if character.is_control() {
            let _ = write!(line, "%{:02X}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line
}
