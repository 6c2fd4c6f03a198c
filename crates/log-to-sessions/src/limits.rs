//! The budgets that keep memory under 256 MiB.

/// How much each step may hold. Only `session_bytes` has a say in the output.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes that are sorted at a time.
    pub batch_bytes: usize,
    /// Sorted bytes that a sort keeps in memory; the rest goes to a temporary file.
    pub resident_bytes: usize,
    /// Sorted runs that are merged at a time.
    pub fan_in: usize,
    /// Entries that a table of open sessions keeps in memory.
    pub table_entries: usize,
    /// Bytes of distinct agents, hosts and headers that are stored once instead of with each request.
    pub dictionary_bytes: usize,
    /// A session that would be written in more bytes is split.
    pub session_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            // A batch and its sorted copy fit a core's cache.
            batch_bytes: 384 << 10,
            resident_bytes: 16 << 20,
            fan_in: 4096,
            // As many as a hash table of 2^20 buckets takes before it doubles.
            table_entries: (1 << 20) / 8 * 7,
            dictionary_bytes: 8 << 20,
            // The other half is left for what later stages add.
            session_bytes: suite_records::MAX_RECORD_BYTES / 2,
        }
    }
}
