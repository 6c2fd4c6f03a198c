//! A hash table in a temporary file, for the rare log with millions of visitors at once.

use std::hash::BuildHasher;
use std::io;

use foldhash::quality::RandomState;

use crate::scratch::Scratch;

const WORD: usize = 8;
const BUCKET_BYTES: usize = 1024;
/// Buckets that are split at a time. The table starts with as many.
const BUCKETS_A_STEP: usize = 16;

/// A bucket is a count and that many entries, each a key and `N` numbers.
pub struct DiskMap<const N: usize> {
    file: Scratch,
    buckets: u64,
    hasher: RandomState,
    /// The last bucket used, which may be newer than the file.
    bucket: Vec<u8>,
    loaded: u64,
    changed: bool,
}

impl<const N: usize> DiskMap<N> {
    const ENTRY_BYTES: usize = WORD * (1 + N);

    pub fn new() -> io::Result<Self> {
        Ok(Self {
            file: Scratch::zeroed((BUCKETS_A_STEP * BUCKET_BYTES) as u64)?,
            buckets: BUCKETS_A_STEP as u64,
            hasher: RandomState::default(),
            bucket: vec![0; BUCKET_BYTES],
            loaded: 0,
            changed: false,
        })
    }

    pub fn get(&mut self, key: u64) -> io::Result<Option<[i64; N]>> {
        Ok(self.find(key)?.map(|at| {
            std::array::from_fn(|index| word(&self.bucket, at + WORD * (1 + index)) as i64)
        }))
    }

    pub fn insert(&mut self, key: u64, value: [i64; N]) -> io::Result<()> {
        let Some(at) = self
            .find(key)?
            .or_else(|| Self::add_entry(&mut self.bucket))
        else {
            self.double()?;
            return self.insert(key, value);
        };
        self.bucket[at..][..WORD].copy_from_slice(&key.to_le_bytes());
        self.bucket[at + WORD..at + Self::ENTRY_BYTES]
            .copy_from_slice(value.map(i64::to_le_bytes).as_flattened());
        self.changed = true;
        Ok(())
    }

    /// Loads the key's bucket, and gives the key's place in it.
    fn find(&mut self, key: u64) -> io::Result<Option<usize>> {
        let wanted = self.bucket_of(key);
        if wanted != self.loaded {
            self.save()?;
            self.file
                .read_at(&mut self.bucket, wanted * BUCKET_BYTES as u64)?;
            self.loaded = wanted;
        }
        Ok(Self::entries(&self.bucket).find(|at| word(&self.bucket, *at) == key))
    }

    fn save(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.changed) {
            self.file
                .write_at(&self.bucket, self.loaded * BUCKET_BYTES as u64)?;
        }
        Ok(())
    }

    /// Splits bucket `n` into `2n` and `2n + 1` of a new file.
    fn double(&mut self) -> io::Result<()> {
        self.save()?;
        let old_buckets = self.buckets;
        let old_file = std::mem::replace(&mut self.file, Scratch::new()?);
        (self.buckets, self.loaded) = (2 * old_buckets, u64::MAX);
        let mut old = vec![0; BUCKETS_A_STEP * BUCKET_BYTES];
        for first in (0..old_buckets).step_by(BUCKETS_A_STEP) {
            old_file.read_at(&mut old, first * BUCKET_BYTES as u64)?;
            let mut new = vec![0; 2 * old.len()];
            for bucket in old.chunks(BUCKET_BYTES) {
                for from in Self::entries(bucket) {
                    let index = (self.bucket_of(word(bucket, from)) - 2 * first) as usize;
                    let half = &mut new[index * BUCKET_BYTES..][..BUCKET_BYTES];
                    let to = Self::add_entry(half).expect("a half is no fuller than the whole");
                    half[to..][..Self::ENTRY_BYTES]
                        .copy_from_slice(&bucket[from..][..Self::ENTRY_BYTES]);
                }
            }
            self.file.write_at(&new, 2 * first * BUCKET_BYTES as u64)?;
        }
        Ok(())
    }

    fn bucket_of(&self, key: u64) -> u64 {
        self.hasher.hash_one(key) >> (u64::BITS - self.buckets.ilog2())
    }

    fn entries(bucket: &[u8]) -> impl Iterator<Item = usize> + use<N> {
        (0..word(bucket, 0) as usize).map(|index| WORD + index * Self::ENTRY_BYTES)
    }

    /// The place of one more entry, unless the bucket is full.
    fn add_entry(bucket: &mut [u8]) -> Option<usize> {
        let count = word(bucket, 0);
        let at = WORD + count as usize * Self::ENTRY_BYTES;
        (at + Self::ENTRY_BYTES <= BUCKET_BYTES).then(|| {
            bucket[..WORD].copy_from_slice(&(count + 1).to_le_bytes());
            at
        })
    }
}

fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(crate::event::bytes_at(bytes, at))
}
