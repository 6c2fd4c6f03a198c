use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Context, Result};

use crate::gate::Gate;

/// Like [`map_in_order`], for items that may be giants: those are in flight one at a time,
/// however many threads there are.
pub fn map_sized_in_order<T, U: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    bytes: impl Fn(&T) -> usize + Send,
    map: impl Fn(T) -> Result<U> + Sync,
    mut sink: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let gate = &Gate::default();
    let admitted = items.map(move |item| item.map(|item| (gate.admit(bytes(&item)), item)));
    map_in_order(
        gate.throttle(admitted),
        |(pass, item)| Ok((pass, map(item)?)),
        |(_pass, mapped)| sink(mapped),
    )
}

/// Maps a stream on all threads and hands the results to `sink` in the stream's order.
///
/// Only a few items are in flight at once, and the error returned is the first in order.
pub fn map_in_order<T, U: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    map: impl Fn(T) -> Result<U> + Sync,
    mut sink: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let threads = rayon::current_num_threads();
    if threads == 1 {
        return items.into_iter().try_for_each(|item| sink(map(item?)?));
    }
    let items = Mutex::new(items.fuse());
    let (queue, slots) = mpsc::sync_channel(threads);
    thread::scope(|scope| {
        for queue in vec![queue; threads] {
            let (items, map) = (&items, &map);
            scope.spawn(move || {
                // A slot is queued under the lock that takes its item, which fixes the order.
                while let Ok(mut items) = items.lock() {
                    let (result, slot) = mpsc::sync_channel(1);
                    let Some(item) = items.next() else { return };
                    if queue.send(slot).is_err() {
                        return;
                    }
                    drop(items);
                    let mapped = item.and_then(map);
                    let failed = mapped.is_err();
                    if result.send(mapped).is_err() || failed {
                        return;
                    }
                }
            });
        }
        slots
            .into_iter()
            .try_for_each(|slot| sink(slot.recv().context("a worker thread stopped")??))
    })
}
