//! Rules as the numbers of neighbors that cause a birth and allow survival.

use super::{CENTER, Family, Rule, RuleTable, TwoStateRule};
use crate::base::{Error, ErrorKind, Result};

impl Rule {
    /// The rule with these births and survivals, among eight neighbors, on the unbounded plane.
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
    /// If a count is more than 8.
    pub fn from_counts(births: &[u8], survivals: &[u8]) -> Result<Self> {
        if let Some(count) = births.iter().chain(survivals).find(|&&count| count > 8) {
            let cause = format!("a rule cannot count {count} neighbors, since a cell has only 8");
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let table = RuleTable::from_fn(|cells| {
            let counts = if cells & CENTER == 0 { births } else { survivals };
            counts.contains(&((cells & !CENTER).count_ones() as u8))
        });
        Ok(Self { family: Family::TwoState(TwoStateRule::from_table(table)), ..Self::LIFE })
    }

    /// The births and the survivals, in order, if the rule is two-state and asks only how many of eight
    /// neighbors are alive.
    pub fn counts(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        let Family::TwoState(rule) = &self.family else { return None };
        let counts = |center| {
            let with = |count: u8| {
                [0, 1, 2, 3, 5, 6, 7, 8][..count.into()]
                    .iter()
                    .fold(center, |cells, bit| cells | 1 << bit)
            };
            Vec::from_iter((0..=8).filter(|&count| rule.table().next_state(with(count))))
        };
        let (births, survivals) = (counts(0), counts(CENTER));
        (Self::from_counts(&births, &survivals).ok()?.family == self.family)
            .then_some((births, survivals))
    }
}
