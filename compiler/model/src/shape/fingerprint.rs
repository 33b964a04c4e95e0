//! Hashes that constants can compute, so that two types compare in one step however large they are.

/// A 128-bit hash. As with a `TypeId`, equal hashes are taken to mean equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u128);

impl Fingerprint {
    /// The hash of no input.
    pub const START: Self = Self(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d);

    /// Returns this hash with `number` mixed in.
    pub const fn with(self, number: u128) -> Self {
        let product = (self.0 ^ number).wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
        Self(product ^ (product >> 61))
    }

    /// Returns this hash with the type and the bits of `number` mixed in.
    #[inline]
    pub const fn with_number(self, number: crate::Number) -> Self {
        self.with((number.scalar as u128) << 64 | number.bits as u128)
    }

    /// Returns this hash with `text` mixed in.
    pub const fn with_text(mut self, text: &str) -> Self {
        // The bytes are gathered into 128-bit words, since each call is slow in a constant.
        let mut rest = text.as_bytes();
        let mut word = 1u128;
        while let [byte, after @ ..] = rest {
            if word >> 120 != 0 {
                self = self.with(word);
                word = 1;
            }
            rest = after;
            word = word << 8 | *byte as u128;
        }
        self.with(word)
    }
}
