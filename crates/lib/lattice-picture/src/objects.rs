use concept_analysis::{ContextBuilder, Names, Sets};

/// A context with its objects' names. Equal rows are held once.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    context: ContextBuilder,
    /// How many objects have each distinct row.
    weights: Vec<u64>,
    names: String,
    /// Where each object's name ends in `names`, and its row.
    objects: Vec<(usize, u32)>,
}

impl Objects {
    pub fn add(&mut self, name: &str, attributes: impl IntoIterator<Item = impl AsRef<str>>) {
        let row = self.context.add(attributes);
        self.add_to_row(name, row);
    }

    /// Adds an attribute that perhaps no object has.
    pub fn declare(&mut self, attribute: &str) {
        self.context.declare(attribute);
    }

    pub fn append(&mut self, other: &Self) {
        let rows = self.context.merge(&other.context);
        for (name, row) in other.iter() {
            self.add_to_row(name, rows[row as usize]);
        }
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Each object's name and the number of its row.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        let mut start = 0;
        let objects = self.objects.iter();
        objects.map(move |&(end, row)| (&self.names[std::mem::replace(&mut start, end)..end], row))
    }

    /// The distinct rows.
    pub fn rows(&self) -> &Sets {
        self.context.rows()
    }

    pub fn attributes(&self) -> &Names {
        self.context.attributes()
    }

    /// How many objects have each attribute.
    pub fn supports(&self) -> Vec<u64> {
        self.supports_among(0..self.rows().len() as u32)
    }

    pub(crate) fn supports_among(&self, rows: impl Iterator<Item = u32>) -> Vec<u64> {
        let mut supports = vec![0; self.attributes().len()];
        for row in rows {
            for &attribute in &self.rows()[row] {
                supports[attribute as usize] += self.weights[row as usize];
            }
        }
        supports
    }

    fn add_to_row(&mut self, name: &str, row: u32) {
        self.weights.resize(self.rows().len(), 0);
        self.weights[row as usize] += 1;
        self.names.push_str(name);
        self.objects.push((self.names.len(), row));
    }
}
