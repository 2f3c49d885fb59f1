//! The neighborhoods of *range rules*: Larger than Life and HROT (higher-range outer-totalistic)
//! rules, in which a cell's neighbors may be more than one cell away.
//!
//! A neighborhood is a [`Shape`] and a range. It gives a weight to each offset from the *middle*,
//! which is the cell being updated. Most shapes give 1 to neighbors and 0 to other cells.

/// The shape of a neighborhood, apart from its range. The hexagonal shapes (`Hexagon`, `Asterisk`
/// and `Tripod`) leave out the northeast and the southwest, as two-state rules with the suffix `H`
/// do.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// The Moore neighborhood.
    Square,
    /// The von Neumann neighborhood.
    Diamond,
    /// The cells whose distance is less than the range plus one half.
    Circle,
    /// The cells whose distance is at most the range.
    Euclidean,
    /// The cells whose color on a chessboard differs from the middle's.
    Checkerboard,
    /// The cells whose color on a chessboard is the same as the middle's.
    AlignedCheckerboard,
    /// The middle row and column.
    Cross,
    /// The two diagonals.
    Saltire,
    /// The middle row and column, and the two diagonals.
    Star,
    /// The two rows and the two columns beside the middle.
    Hash,
    /// The cells within the range on a hexagonal grid.
    Hexagon,
    /// The three axes of a hexagonal grid.
    Asterisk,
    /// The three rays to the north, the west and the southeast.
    Tripod,
    /// The cells within the range on a grid of triangles.
    Triangular,
    /// A square whose weights are the product of two factors, one for each axis. Each factor rises
    /// linearly from 1 at the edge to `range + 1` at the middle.
    Gaussian,
    /// The rule string gives one bit for each cell but the middle.
    Custom(ExplicitWeights),
    /// The rule string gives a weight for each cell, and optionally one for each state.
    Weighted(ExplicitWeights),
}

/// A neighborhood that the rule string lists cell by cell.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ExplicitWeights {
    /// The text after `N@` or `NW`, kept for printing.
    pub(super) text: String,
    /// The weight of each cell of the square, in reading order.
    pub(super) weights: Vec<i8>,
    /// The weight of each state. If this is empty, state 1 has weight 1 and the others 0.
    pub(super) state_weights: Vec<u8>,
    /// Whether the neighborhood is for a triangular grid and differs from its vertical flip.
    pub(super) alternates_orientation: bool,
}

/// The neighborhood of a range rule.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RangeNeighborhood {
    /// The number after `R` in the rule string.
    pub(super) range: i32,
    pub(crate) shape: Shape,
}

impl RangeNeighborhood {
    /// Returns the greatest distance from the middle to a neighbor, along either axis.
    pub(crate) fn reach(&self) -> i32 {
        // A row of triangles has two cells for each step of the range.
        if self.shape == Shape::Triangular { 2 * self.range } else { self.range }
    }

    /// Returns the weights that the rule string lists, if the shape is custom or weighted.
    pub(super) fn explicit(&self) -> Option<&ExplicitWeights> {
        match &self.shape {
            Shape::Custom(explicit) | Shape::Weighted(explicit) => Some(explicit),
            _ => None,
        }
    }

    /// Returns whether the neighborhood is flipped vertically for every second cell, as on a grid
    /// of triangles.
    pub(crate) fn alternates_orientation(&self) -> bool {
        self.shape == Shape::Triangular
            || self.explicit().is_some_and(|explicit| explicit.alternates_orientation)
    }

    /// Returns the weight of the cell that is `dx` to the right of the middle and `dy` below it.
    /// Neither offset may exceed the [reach](Self::reach).
    ///
    /// In an unweighted shape the middle has weight 1, like the neighbors, whether or not the rule
    /// counts it. `middle_correction` in the parent module adjusts the count for that.
    #[inline(always)] // The engine calls this a million times at the longest range.
    pub(crate) fn weight(&self, dx: i32, dy: i32) -> i32 {
        let range = self.range;
        let (across, down) = (dx.abs(), dy.abs());
        let is_middle = dx == 0 && dy == 0;
        let is_neighbor = match &self.shape {
            Shape::Square => true,
            Shape::Diamond => across + down <= range,
            Shape::Circle => dx * dx + dy * dy <= range * (range + 1),
            Shape::Euclidean => dx * dx + dy * dy <= range * range,
            Shape::Checkerboard => (dx + dy) % 2 != 0,
            Shape::AlignedCheckerboard => (dx + dy) % 2 == 0,
            Shape::Cross => dx == 0 || dy == 0,
            Shape::Saltire => across == down,
            Shape::Star => dx == 0 || dy == 0 || across == down,
            Shape::Hash => across == 1 || down == 1,
            Shape::Hexagon => (dx - dy).abs() <= range,
            Shape::Asterisk => dx == 0 || dy == 0 || dx == dy,
            Shape::Tripod => (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0),
            // The middle row and the row above it are the longest. From those two, each further row
            // is two cells shorter.
            Shape::Triangular => down <= range && across + down <= 2 * range + i32::from(dy < 0),
            Shape::Gaussian => return (range + 1 - across) * (range + 1 - down),
            Shape::Custom(explicit) | Shape::Weighted(explicit) => {
                let (row, column) = (dy + range, dx + range);
                return explicit.weights[(row * (2 * range + 1) + column) as usize].into();
            }
        };
        (is_neighbor || is_middle).into()
    }

    /// Returns whether the shape itself gives the middle a weight in the count. In the other
    /// shapes, the middle counts only if the rule string has the field `M1`.
    pub(super) fn weighs_middle(&self) -> bool {
        matches!(self.shape, Shape::Gaussian | Shape::Weighted(_))
    }

    /// Returns every offset within the reach, in reading order.
    pub(crate) fn offsets(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let reach = self.reach();
        (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy)))
    }

    /// Returns whether the weights are symmetric from left to right.
    pub(crate) fn is_own_mirror_image(&self) -> bool {
        self.offsets().all(|(dx, dy)| self.weight(dx, dy) == self.weight(-dx, dy))
    }

    /// Returns the total of the negative weights and the total of the positive ones, without the
    /// middle.
    pub(super) fn totals(&self) -> [i32; 2] {
        let range = self.range;
        // The number of cells in the square, and in a disk, without the middle.
        let square = 4 * range * (range + 1);
        let disk = |radius_squared: i32| {
            (-range..=range).map(|dy| 2 * (radius_squared - dy * dy).isqrt() + 1).sum::<i32>() - 1
        };
        let positive = match self.shape {
            Shape::Square => square,
            Shape::Diamond | Shape::Checkerboard | Shape::AlignedCheckerboard => square / 2,
            Shape::Circle => disk(range * (range + 1)),
            Shape::Euclidean => disk(range * range),
            Shape::Tripod => 3 * range,
            Shape::Cross | Shape::Saltire => 4 * range,
            Shape::Asterisk => 6 * range,
            Shape::Star | Shape::Hash => 8 * range,
            Shape::Hexagon => 3 * range * (range + 1),
            Shape::Triangular => 6 * range * (range + 1),
            Shape::Gaussian => (range + 1).pow(4) - (range + 1).pow(2),
            Shape::Custom(_) | Shape::Weighted(_) => return self.totals_cell_by_cell(),
        };
        [0, positive]
    }

    /// Computes [`totals`](Self::totals) by visiting every offset, for the shapes that have no
    /// formula.
    fn totals_cell_by_cell(&self) -> [i32; 2] {
        let (mut negative, mut positive) = (0, 0);
        for (dx, dy) in self.offsets().filter(|&offset| offset != (0, 0)) {
            match self.weight(dx, dy) {
                weight @ 1.. => positive += weight,
                weight => negative += weight,
            }
        }
        [negative, positive]
    }
}

#[cfg(test)]
mod tests {
    use super::super::notation::NAMED_SHAPES;
    use super::*;

    #[test]
    fn the_formula_for_each_total_agrees_with_the_weights() {
        for (letter, shape) in NAMED_SHAPES {
            for range in 1..12 {
                let neighbors = RangeNeighborhood { range, shape: shape.clone() };
                assert_eq!(neighbors.totals(), neighbors.totals_cell_by_cell(), "{letter} {range}");
            }
        }
    }
}
