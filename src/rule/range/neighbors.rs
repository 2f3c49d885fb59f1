//! The neighborhoods of Larger than Life: the weight that a cell gives to each cell around it.

/// A neighborhood, whatever its range. The hexagonal ones leave out the northeast and the southwest, as the
/// two-state rules with the suffix `H` do.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Square,
    Diamond,
    /// The cells that are less than the range and a half away.
    Circle,
    /// The cells that are at most the range away.
    Euclidean,
    /// The cells that would have the other color on a chessboard.
    Checkerboard,
    /// The cells that would have the same color.
    AlignedCheckerboard,
    Cross,
    Saltire,
    Star,
    /// The two rows and the two columns beside the middle.
    Hash,
    Hexagon,
    Asterisk,
    Tripod,
    Triangular,
    /// The weights rise in a straight line from each side to the middle, in both directions.
    Gaussian,
    /// A bit for each cell but the middle.
    Custom(Listed),
    /// A weight for each cell, and perhaps one for each state.
    Weighted(Listed),
}

/// A neighborhood that the rule spells out cell by cell.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Listed {
    /// What follows `N@` or `NW`.
    pub(super) text: String,
    /// The weight of each cell of the square, in reading order.
    pub(super) weights: Vec<i8>,
    /// The weight of each state. If there are none, only state 1 counts.
    pub(super) state_weights: Vec<u8>,
    /// Whether it is for a triangular grid, and is changed by being turned upside down.
    pub(super) turns_over: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Neighbors {
    pub(super) range: i32,
    pub(crate) shape: Shape,
}

impl Neighbors {
    /// The farthest that a neighbor is from the middle, along either axis.
    pub(crate) fn reach(&self) -> i32 {
        // A row of triangles has two cells for each step of the range.
        if self.shape == Shape::Triangular { 2 * self.range } else { self.range }
    }

    pub(super) fn listed(&self) -> Option<&Listed> {
        match &self.shape {
            Shape::Custom(listed) | Shape::Weighted(listed) => Some(listed),
            _ => None,
        }
    }

    /// Whether every other cell sees the neighborhood upside down, as on a grid of triangles.
    pub(crate) fn turns_over(&self) -> bool {
        self.shape == Shape::Triangular || self.listed().is_some_and(|listed| listed.turns_over)
    }

    /// The weight of the cell that is `dx` to the right of the middle and `dy` below it. Neither may be more
    /// than the [reach](Self::reach). Where every neighbor has weight 1, so has the middle.
    #[inline(always)] // The engine asks for a million weights at the longest range.
    pub(crate) fn weight(&self, dx: i32, dy: i32) -> i32 {
        let (range, across, down) = (self.range, dx.abs(), dy.abs());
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
            Shape::Triangular => down <= range && across + down <= 2 * range + i32::from(dy < 0),
            Shape::Gaussian => return (range + 1 - across) * (range + 1 - down),
            Shape::Custom(listed) | Shape::Weighted(listed) => {
                return listed.weights[((dy + range) * (2 * range + 1) + dx + range) as usize]
                    .into();
            }
        };
        (is_neighbor || is_middle).into()
    }

    /// Whether the middle is one of its own neighbors, whatever the rule's `M` says.
    pub(super) fn weighs_middle(&self) -> bool {
        matches!(self.shape, Shape::Gaussian | Shape::Weighted(_))
    }

    /// Every offset within the reach, in reading order.
    pub(crate) fn offsets(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let reach = self.reach();
        (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy)))
    }

    pub(crate) fn is_own_mirror_image(&self) -> bool {
        self.offsets().all(|(dx, dy)| self.weight(dx, dy) == self.weight(-dx, dy))
    }

    /// The sums of the negative weights and of the positive ones, without the middle.
    pub(super) fn totals(&self) -> [i32; 2] {
        let range = self.range;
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

    fn totals_cell_by_cell(&self) -> [i32; 2] {
        let mut totals = [0; 2];
        for (dx, dy) in self.offsets().filter(|&offset| offset != (0, 0)) {
            let weight = self.weight(dx, dy);
            totals[usize::from(weight > 0)] += weight;
        }
        totals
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
                let neighbors = Neighbors { range, shape: shape.clone() };
                assert_eq!(neighbors.totals(), neighbors.totals_cell_by_cell(), "{letter} {range}");
            }
        }
    }
}
