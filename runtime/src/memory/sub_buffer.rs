//! An allocation's sub-buffers, no two of which overlap.
//!
//! NVIDIA's driver crashes on releasing one that overlaps another, once kernels have used both.

use crate::Result;
use crate::driver::Memory;
use crate::lock::lock;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// The live ones by their first byte, each with its end.
#[derive(Default)]
pub(super) struct SubBuffers(Mutex<BTreeMap<usize, (usize, Arc<Memory>)>>);

impl SubBuffers {
    /// The sub-buffer for these bytes of `parent`, unless another has some of them. Give it back
    /// with [`Self::release`].
    pub(super) fn acquire(
        &self,
        parent: &Memory,
        bytes: Range<usize>,
    ) -> Result<Option<Arc<Memory>>> {
        let mut live = lock(&self.0);
        match live.range(..bytes.end).next_back() {
            Some((&start, (end, same))) if bytes == (start..*end) => Ok(Some(Arc::clone(same))),
            Some((_, &(end, _))) if end > bytes.start => Ok(None),
            _ => {
                let made = Arc::new(parent.sub_buffer(bytes.start, bytes.len())?);
                live.insert(bytes.start, (bytes.end, Arc::clone(&made)));
                Ok(Some(made))
            }
        }
    }

    pub(super) fn release(&self, start: usize, sub_buffer: Arc<Memory>) {
        let mut live = lock(&self.0);
        drop(sub_buffer);
        if live
            .get(&start)
            .is_some_and(|(_, left)| Arc::strong_count(left) == 1)
        {
            live.remove(&start);
        }
    }
}
