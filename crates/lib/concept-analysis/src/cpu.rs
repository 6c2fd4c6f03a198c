//! Bit instructions that are chosen at run time.

/// What the processor offers. Only [`accelerated`] makes one that offers more than the baseline.
#[derive(Clone, Copy)]
pub(crate) struct Cpu {
    #[cfg(target_arch = "x86_64")]
    has_bmi2: bool,
}

impl Cpu {
    const BASELINE: Self = Self {
        #[cfg(target_arch = "x86_64")]
        has_bmi2: false,
    };

    /// The bits of `word` that `mask` selects, moved together at the low end.
    #[inline(always)]
    pub(crate) fn extract(self, word: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_bmi2 {
            // SAFETY: the field is true only after BMI2 was detected.
            return unsafe { std::arch::x86_64::_pext_u64(word, mask) };
        }
        let selected_below = |bit: usize| (mask & ((1 << bit) - 1)).count_ones();
        ones(word & mask).fold(0, |packed, bit| packed | 1 << selected_below(bit))
    }
}

/// Runs `work` with AVX2, BMI2 and POPCNT where the processor has them.
/// Only code that is inlined into the closure gains.
#[inline(always)]
pub(crate) fn accelerated<R>(work: impl FnOnce(Cpu) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_features<R>(work: impl FnOnce(Cpu) -> R) -> R {
            work(Cpu { has_bmi2: true })
        }

        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: each feature that the function enables was just detected.
            return unsafe { with_features(work) };
        }
    }
    work(Cpu::BASELINE)
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// The positions of a bitmap's set bits, lowest first.
#[inline(always)]
pub(crate) fn all_ones(words: &[u64]) -> impl Iterator<Item = usize> {
    let numbered = words.iter().enumerate();
    numbered.flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
}

/// Whether one of `sets` holds all of `set`. It has no early exit, so that it vectorises.
#[inline(always)]
pub(crate) fn is_inside_any(set: u64, sets: &[u64]) -> bool {
    let holds = |inside, other: &u64| inside | (set & !other == 0);
    sets.iter().fold(false, holds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_extracted_alike_on_every_processor() {
        let cases = [
            (0b1011_0010, 0b1111_0000, 0b1011),
            (0b0100_0001, 0b0101_0101, 0b1001),
            (u64::MAX, u64::MAX, u64::MAX),
            (1 << 63, 1 << 63 | 1, 0b10),
            (u64::MAX, 0, 0),
        ];
        for (word, mask, packed) in cases {
            assert_eq!(Cpu::BASELINE.extract(word, mask), packed);
            assert_eq!(accelerated(|cpu| cpu.extract(word, mask)), packed);
        }
    }
}
