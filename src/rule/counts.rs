//! Converts between a [`Rule`] and its lists of neighbor counts: those at which a dead cell is
//! born, and those at which a live cell survives. For Life, they are `[3]` and `[2, 3]`.

use super::{CENTER, Family, Rule, TwoStateRule, TwoStateTable};
use crate::base::{Error, ErrorKind, Result};

impl Rule {
    /// Returns the two-state rule in which a dead cell is born if its number of live neighbors is
    /// in `births`, and a live cell survives if that number is in `survivals`. The rule counts
    /// eight neighbors, and runs on the unbounded plane.
    ///
    /// ```
    /// use sparselife::Rule;
    ///
    /// assert_eq!(Rule::from_counts(&[3], &[2, 3])?, Rule::LIFE);
    /// assert_eq!("HighLife".parse::<Rule>()?.counts(), Some((vec![3, 6], vec![2, 3])));
    /// assert_eq!("B2-a/S12".parse::<Rule>()?.counts(), None);
    /// assert!(Rule::from_counts(&[9], &[]).is_err());
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if a count is more than 8.
    pub fn from_counts(births: &[u8], survivals: &[u8]) -> Result<Self> {
        if let Some(count) = births.iter().chain(survivals).find(|&&count| count > 8) {
            let cause = format!("a rule cannot count {count} neighbors, since a cell has only 8");
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let table = TwoStateTable::from_fn(|cells| {
            let counts = if cells & CENTER == 0 { births } else { survivals };
            counts.contains(&((cells & !CENTER).count_ones() as u8))
        });
        Ok(Self { family: Family::TwoState(TwoStateRule::from_table(table)), ..Self::LIFE })
    }

    /// Returns the birth counts and the survival counts, each in ascending order. Returns `None`
    /// unless the rule has two states and depends only on how many of the eight neighbors are
    /// alive. See [`from_counts`](Self::from_counts) for an example.
    pub fn counts(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        let Family::TwoState(rule) = &self.family else { return None };
        // Returns the counts at which a cell is alive next. `center` is 0 or `CENTER`.
        let counts_to_live = |center| {
            // The bits of the eight neighbors. Bit 4 is the center.
            const NEIGHBOR_BITS: [u32; 8] = [0, 1, 2, 3, 5, 6, 7, 8];
            // Returns one neighborhood that has `count` live neighbors.
            let sample = |count: u8| {
                NEIGHBOR_BITS[..count.into()].iter().fold(center, |cells, bit| cells | 1 << bit)
            };
            Vec::from_iter((0..=8).filter(|&count| rule.table().next_state(sample(count))))
        };
        let (births, survivals) = (counts_to_live(0), counts_to_live(CENTER));
        // Only one arrangement of each count was sampled, so check that the counts give the whole
        // rule.
        let rebuilt = Self::from_counts(&births, &survivals).ok()?;
        (rebuilt.family == self.family).then_some((births, survivals))
    }
}
