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

/// Makes glibc give large blocks back at once. Left alone, it keeps 30 MiB for each thread that
/// has met a large body.
pub(crate) fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes plain numbers, and both of these are within its range.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}
