//! The format of a cache file: a magic string, three parts that each follow their length, and a checksum of all
//! that. Numbers have 8 bytes, the lowest first.

use std::hash::{DefaultHasher, Hasher};

const MAGIC: &[u8] = b"clbind program 1\n";

/// The contents of one cache file.
pub(super) struct Entry<'a> {
    /// All that the binary depends on. The key is compared whole, so a collision of file names does no harm.
    pub key: &'a [u8],
    pub log: &'a [u8],
    pub binary: &'a [u8],
}

impl<'a> Entry<'a> {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        for part in [self.key, self.log, self.binary] {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// Parses the bytes of a cache file, or returns `None` if they are damaged or of another format.
    pub(super) fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (body, sum) = bytes.split_last_chunk()?;
        let mut rest = body
            .strip_prefix(MAGIC)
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

/// Hashes `bytes`. If another version of Rust hashes differently, executables built with the two versions merely miss
/// each other's cache entries.
pub(super) fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
