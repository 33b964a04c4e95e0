//! The winners of earlier searches, in the cache on disk.
//!
//! Only a run shows which kernels a candidate launches, so those cannot be part of an entry's key. An entry has the last few winners,
//! each with its kernels, since generic code may tune several types under one key.

use super::Tuner;
use crate::Device;
use crate::build::DiskCache;
use crate::debug::DEBUG;
use clbind_model::shape::Fingerprint;

/// The most winners in one entry.
const MAX_WINNERS: usize = 8;

pub(super) struct Winners<'a> {
    cache: Option<DiskCache<'a>>,
    /// The index of each winner with the fingerprint of its kernels, the latest first.
    known: Vec<(usize, u128)>,
}

impl<'a> Winners<'a> {
    /// Reads the winners among the candidates that have these labels.
    pub(super) fn load(device: &'a Device, tuner: &Tuner, labels: &[String]) -> Self {
        let clbind = (env!("CARGO_PKG_VERSION"), DEBUG.bounds);
        let key = || format!("{:?}", (clbind, tuner, labels));
        let cache = DiskCache::of_data(device.driver(), key);
        let bytes = cache.as_ref().and_then(DiskCache::read).unwrap_or_default();
        let parse = |line: &str| {
            let (index, kernels) = line.split_once(' ')?;
            let index = index.parse().ok().filter(|&it| it < labels.len())?;
            Some((index, kernels.parse().ok()?))
        };
        let known = String::from_utf8_lossy(&bytes)
            .lines()
            .filter_map(parse)
            .collect();
        Self { cache, known }
    }

    /// Returns each candidate that has won, once, the latest first.
    pub(super) fn indices(&self) -> Vec<usize> {
        let mut indices = Vec::new();
        for &(index, _) in &self.known {
            if !indices.contains(&index) {
                indices.push(index);
            }
        }
        indices
    }

    /// Whether a candidate has won with these kernels.
    pub(super) fn has(&self, index: usize, kernels: Fingerprint) -> bool {
        self.known.contains(&(index, kernels.0))
    }

    pub(super) fn store(&mut self, index: usize, kernels: Fingerprint) {
        self.known.retain(|known| known.1 != kernels.0);
        self.known.insert(0, (index, kernels.0));
        self.known.truncate(MAX_WINNERS);
        let lines = self
            .known
            .iter()
            .map(|(index, kernels)| format!("{index} {kernels}\n"));
        if let Some(cache) = &self.cache {
            cache.write("", || Some(String::from_iter(lines).into_bytes()));
        }
    }
}
