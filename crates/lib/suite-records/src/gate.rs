//! A bound on the bytes that are on their way between threads.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Far above what ordinary lines and sessions need, so only giants make anyone wait.
const MOST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Gate {
    bytes: Mutex<usize>,
    freed: Condvar,
}

/// Counts against its gate until it is dropped.
pub struct Pass<'a> {
    gate: &'a Gate,
    bytes: usize,
}

impl Gate {
    /// Makes the next item only when there is room for it.
    pub fn throttle<T>(&self, mut items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || {
            drop(
                self.freed
                    .wait_while(self.lock(), |bytes| *bytes >= MOST_BYTES),
            );
            items.next()
        })
    }

    pub fn admit(&self, bytes: usize) -> Pass<'_> {
        *self.lock() += bytes;
        Pass { gate: self, bytes }
    }

    fn lock(&self) -> MutexGuard<'_, usize> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut bytes = self.gate.lock();
        if *bytes >= MOST_BYTES {
            self.gate.freed.notify_all();
        }
        *bytes -= self.bytes;
    }
}
