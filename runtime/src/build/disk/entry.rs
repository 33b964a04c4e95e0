//! The bytes of a cache file: a mark, three parts that each follow their length, and a checksum
//! of all that. Numbers have 8 bytes, the lowest first.

use std::hash::{DefaultHasher, Hasher};

const MARK: &[u8] = b"clbind program 1\n";

pub(super) struct Entry<'a> {
    /// All that the binary depends on. It is compared whole, so names may collide.
    pub key: &'a [u8],
    pub log: &'a [u8],
    pub binary: &'a [u8],
}

impl<'a> Entry<'a> {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = MARK.to_vec();
        for part in [self.key, self.log, self.binary] {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// `None` if it is damaged or foreign.
    pub(super) fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (body, sum) = bytes.split_last_chunk()?;
        let mut rest = body
            .strip_prefix(MARK)
            .filter(|_| checksum(body) == u64::from_le_bytes(*sum))?;
        let mut part = || {
            let (len, after) = rest.split_first_chunk()?;
            rest = after;
            rest.split_off(..usize::try_from(u64::from_le_bytes(*len)).ok()?)
        };
        Some(Self {
            key: part()?,
            log: part()?,
            binary: part()?,
        })
    }
}

/// Should another Rust hash differently, its programs only miss these entries.
pub(super) fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
