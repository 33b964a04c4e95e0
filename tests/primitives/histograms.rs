//! `histogram`.

use crate::in_each_layout;
use clbind_kernels::histogram;

#[test]
fn bytes_are_counted() {
    in_each_layout(|trial| {
        for len in trial.lengths() {
            for bytes in [trial.any::<u8>(4 * len + 1), vec![255; len]] {
                let mut counts = [0; 256];
                bytes
                    .iter()
                    .for_each(|&byte| counts[usize::from(byte)] += 1);
                assert_eq!(
                    histogram(&trial.queue, &trial.queue.upload(&bytes)?)?,
                    counts
                );
            }
        }
        Ok(())
    });
}
