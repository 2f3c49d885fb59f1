//! The fast hash function and the hash tables that the whole crate uses, with estimates of their
//! memory. No other file depends directly on `fxhash`.

use std::hash::{BuildHasher, Hash, Hasher};

use fxhash::FxHasher64;

pub(crate) type HashSet<T> = hashbrown::HashSet<T, BuildFx>;
pub(crate) type HashMap<K, V> = hashbrown::HashMap<K, V, BuildFx>;

/// The odd number nearest to 2^64 divided by the golden ratio.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Multiplies to 128 bits and XORs the two halves, so that every input bit can affect every output
/// bit.
#[inline]
pub(crate) fn fold_multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// Returns the hash that [`HashMap`] and [`HashSet`] would compute for `value`.
#[inline]
pub(crate) fn hash_of(value: &impl Hash) -> u64 {
    BuildFx.hash_one(value)
}

/// Returns the bytes that a hash table needs for `len` entries. A table is at most 7/8 full, and
/// has one control byte for each slot.
pub(crate) const fn table_bytes<Entry>(len: usize) -> u64 {
    (len as u64 * 8 / 7).next_power_of_two() * (size_of::<Entry>() as u64 + 1)
}

/// Returns a hash table's bytes per entry in the worst case: just after it has doubled, when it is
/// only 7/16 full.
pub(crate) const fn bytes_per_entry<Entry>() -> u64 {
    (size_of::<Entry>() as u64 + 1) * 16 / 7
}

/// Creates [`MixedFx`] hashers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BuildFx;

impl BuildHasher for BuildFx {
    type Hasher = MixedFx;

    #[inline]
    fn build_hasher(&self) -> MixedFx {
        MixedFx(FxHasher64::default())
    }
}

/// `fxhash` with two fixes for keys that are coordinates.
///
/// - The low bits of `fxhash` are weak, and `hashbrown` picks buckets by them, so keys spaced by a
///   power of two would collide. `finish` therefore mixes the high bits into the low ones.
/// - Small pairs such as (x, y) and (-x, -y) can collide in all 64 bits. `write_i64` therefore adds
///   a large odd constant to each signed word.
pub(crate) struct MixedFx(FxHasher64);

impl Hasher for MixedFx {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.0.write_u32(word);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0.write_u64(word);
    }

    #[inline]
    fn write_i64(&mut self, word: i64) {
        self.0.write_u64((word as u64).wrapping_add(GOLDEN));
    }

    #[inline]
    fn finish(&self) -> u64 {
        fold_multiply(self.0.finish(), GOLDEN)
    }
}

#[cfg(test)]
mod tests {
    use super::hash_of;

    /// There are as many buckets as keys, so random hashes would fill 1 - 1/e, or 63%, of them.
    #[test]
    fn grids_of_any_spacing_fill_the_buckets() {
        for shift in 0..56 {
            let keys =
                (-64..64i64).flat_map(|x| (-64..64i64).map(move |y| (x << shift, y << shift)));
            let buckets: std::collections::HashSet<u64> =
                keys.map(|key| hash_of(&key) % (1 << 14)).collect();
            assert!(buckets.len() > 1 << 13, "spacing 2^{shift} fills {} buckets", buckets.len());
        }
    }
}
