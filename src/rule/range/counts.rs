//! Sets of neighbor counts.

/// A set of integers, as intervals with inclusive ends. They are in order, and no two overlap or touch.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Counts(Vec<[i32; 2]>);

impl Counts {
    pub(crate) fn intervals(&self) -> &[[i32; 2]] {
        &self.0
    }

    pub(super) fn contains(&self, count: i32) -> bool {
        let at = self.0.partition_point(|&[_, most]| most < count);
        self.0.get(at).is_some_and(|&[least, _]| least <= count)
    }

    /// Applies `change` to every count. It must add to the count, or subtract it from a constant.
    pub(super) fn map(&self, change: impl Fn(i32) -> i32) -> Self {
        self.0.iter().map(|ends| ends.map(&change)).map(|[a, b]| [a.min(b), a.max(b)]).collect()
    }

    /// Returns the counts from `least` to `most` that are in this set.
    pub(super) fn within(&self, [least, most]: [i32; 2]) -> Self {
        self.0.iter().map(|&[first, last]| [first.max(least), last.min(most)]).collect()
    }

    /// Returns the counts from `least` to `most` that are not in this set.
    pub(super) fn complement(&self, [least, most]: [i32; 2]) -> Self {
        let starts = std::iter::once(least).chain(self.0.iter().map(|&[_, last]| last + 1));
        let ends = self.0.iter().map(|&[first, _]| first - 1).chain([most]);
        Self::from_iter(starts.zip(ends).map(<[i32; 2]>::from)).within([least, most])
    }
}

/// The intervals may be empty, overlap and come in any order.
impl FromIterator<[i32; 2]> for Counts {
    fn from_iter<I: IntoIterator<Item = [i32; 2]>>(intervals: I) -> Self {
        let mut all = Vec::from_iter(intervals.into_iter().filter(|[least, most]| least <= most));
        all.sort_unstable();
        all.dedup_by(|later, earlier| {
            let touches = later[0] <= earlier[1] + 1;
            if touches {
                earlier[1] = earlier[1].max(later[1]);
            }
            touches
        });
        Self(all)
    }
}
