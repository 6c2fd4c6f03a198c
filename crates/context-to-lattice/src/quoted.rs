use std::ops::Index;

/// Names as JSON strings, escaped once and written many times.
#[derive(Default)]
pub(crate) struct Quoted {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Quoted {
    pub(crate) fn push(&mut self, name: &str) {
        self.bytes.push(b'"');
        suite_records::append_escaped(&mut self.bytes, name.as_bytes());
        self.bytes.push(b'"');
        self.ends.push(self.bytes.len());
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let offset = self.bytes.len();
        self.bytes.extend_from_slice(&other.bytes);
        self.ends.extend(other.ends.iter().map(|end| offset + end));
    }

    /// The names that are whole numbers, as those of a FIMI file's objects are.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        let names = (0..self.ends.len() as u32).map(|number| &self[number]);
        let digits = names.filter_map(|name| str::from_utf8(&name[1..name.len() - 1]).ok());
        digits.filter_map(|digits| digits.parse::<u32>().ok().map(u64::from))
    }

    /// Appends some of the names as a JSON array.
    #[inline]
    pub(crate) fn write_list(&self, numbers: &[u32], out: &mut Vec<u8>) {
        write_list(numbers, out, |number, out| {
            out.extend_from_slice(&self[number]);
        });
    }
}

impl Index<u32> for Quoted {
    type Output = [u8];

    #[inline]
    fn index(&self, number: u32) -> &[u8] {
        let before = number.checked_sub(1);
        let start = before.map_or(0, |before| self.ends[before as usize]);
        &self.bytes[start..self.ends[number as usize]]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Quoted {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut quoted = Self::default();
        for name in names {
            quoted.push(name.as_ref());
        }
        quoted
    }
}

#[inline]
pub(crate) fn write_list(items: &[u32], out: &mut Vec<u8>, write: impl Fn(u32, &mut Vec<u8>)) {
    out.push(b'[');
    for &item in items {
        write(item, out);
        out.push(b',');
    }
    if !items.is_empty() {
        out.pop();
    }
    out.push(b']');
}

#[inline]
pub(crate) fn write_number(number: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
