//! Sets of neighbor counts, such as the births `8,12,20-27` of a rule with a large neighborhood
//! (Larger than Life or HROT).

/// A set of integers, stored as inclusive intervals. The intervals are sorted, and no two overlap
/// or are adjacent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Counts(Vec<[i32; 2]>);

impl Counts {
    pub(crate) fn intervals(&self) -> &[[i32; 2]] {
        &self.0
    }

    pub(super) fn contains(&self, count: i32) -> bool {
        let at = self.0.partition_point(|&[_, max]| max < count);
        self.0.get(at).is_some_and(|&[min, _]| min <= count)
    }

    /// Applies `change` to every count. Only the ends of intervals are mapped, so `change` must
    /// have the form `count + k` or `k - count`.
    pub(super) fn map(&self, change: impl Fn(i32) -> i32) -> Self {
        self.0.iter().map(|ends| ends.map(&change)).map(|[a, b]| [a.min(b), a.max(b)]).collect()
    }

    /// Returns the counts from `min` to `max` that are in this set.
    pub(super) fn within(&self, [min, max]: [i32; 2]) -> Self {
        self.0.iter().map(|&[first, last]| [first.max(min), last.min(max)]).collect()
    }

    /// Returns the counts from `min` to `max` that are not in this set.
    pub(super) fn complement(&self, [min, max]: [i32; 2]) -> Self {
        // The gaps start after each interval and end before the next. Empty gaps are dropped.
        let starts = std::iter::once(min).chain(self.0.iter().map(|&[_, last]| last + 1));
        let ends = self.0.iter().map(|&[first, _]| first - 1).chain([max]);
        Self::from_iter(starts.zip(ends).map(<[i32; 2]>::from)).within([min, max])
    }
}

/// Collects the union of inclusive intervals, which may be empty, overlap and come in any order.
impl FromIterator<[i32; 2]> for Counts {
    fn from_iter<I: IntoIterator<Item = [i32; 2]>>(intervals: I) -> Self {
        let mut all = Vec::from_iter(intervals.into_iter().filter(|[min, max]| min <= max));
        all.sort_unstable();
        // Merge each interval into the one before it, if they overlap or are adjacent.
        all.dedup_by(|&mut [later_min, later_max], [_, earlier_max]| {
            let touches = later_min <= *earlier_max + 1;
            if touches {
                *earlier_max = later_max.max(*earlier_max);
            }
            touches
        });
        Self(all)
    }
}
