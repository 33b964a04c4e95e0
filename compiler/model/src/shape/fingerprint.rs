//! Hashes that constants can compute, so that types compare in one step however much they hold.

/// Like a `TypeId`, it has enough bits that equal ones are taken to mean equal things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u128);

impl Fingerprint {
    pub const START: Self = Self(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d);

    pub const fn with(self, number: u128) -> Self {
        let product = (self.0 ^ number).wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
        Self(product ^ (product >> 61))
    }

    #[inline]
    pub const fn with_number(self, number: crate::Number) -> Self {
        self.with((number.scalar as u128) << 64 | number.bits as u128)
    }

    pub const fn with_text(mut self, text: &str) -> Self {
        // Sixteen bytes a step, since each call is slow in a constant.
        let (mut rest, mut word) = (text.as_bytes(), 1u128);
        while let [byte, after @ ..] = rest {
            if word >> 120 != 0 {
                (self, word) = (self.with(word), 1);
            }
            (rest, word) = (after, word << 8 | *byte as u128);
        }
        self.with(word)
    }
}
