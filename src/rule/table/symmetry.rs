//! The values that a Golly `@TABLE` can give for `neighborhood:` and `symmetries:`.
//!
//! A transition lists a cell's neighbors in a fixed order. In the two-dimensional neighborhoods,
//! that is clockwise from north. A symmetry lets the transition also match the neighbors in other
//! orders: a rotation starts the list at another neighbor, and a reflection reverses it.
//!
//! Neighbors are given as indexes in a [`StateNeighborhood`](crate::rule::StateNeighborhood):
//!
//! ```text
//! 0 1 2
//! 3 4 5
//! 6 7 8
//! ```

/// A neighborhood that a table can use.
pub(super) struct TableNeighborhood {
    pub(super) name: &'static str,
    /// The neighbors, in the order in which a transition lists them.
    pub(super) neighbors: &'static [usize],
    /// The symmetries besides `none` and `permute`. Each is its name, its number of rotations (the
    /// identity included), and whether it also has reflections.
    symmetries: &'static [(&'static str, usize, bool)],
}

pub(super) const NEIGHBORHOODS: [TableNeighborhood; 4] = [
    TableNeighborhood {
        name: "Moore",
        neighbors: &[1, 2, 5, 8, 7, 6, 3, 0],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate8", 8, false),
            ("rotate4reflect", 4, true),
            ("rotate8reflect", 8, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    TableNeighborhood {
        name: "vonNeumann",
        neighbors: &[1, 5, 7, 3],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate4reflect", 4, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    TableNeighborhood {
        name: "hexagonal",
        // Golly emulates hexagons on a square grid by leaving out the NE and SW neighbors.
        neighbors: &[1, 5, 8, 7, 3, 0],
        symmetries: &[
            ("rotate2", 2, false),
            ("rotate3", 3, false),
            ("rotate6", 6, false),
            ("rotate6reflect", 6, true),
        ],
    },
    TableNeighborhood {
        name: "oneDimensional",
        neighbors: &[3, 5],
        // With two neighbors, the reflection is the same as a half turn.
        symmetries: &[("reflect", 2, false)],
    },
];

/// The orders in which a transition may match a cell's neighbors.
pub(super) enum TableSymmetry {
    /// Only these orders, each a permutation of [`TableNeighborhood::neighbors`].
    Orders(Vec<Vec<usize>>),
    /// Every order.
    Permute,
}

impl TableNeighborhood {
    /// Returns the symmetry called `name` (in upper or lower case), if this neighborhood has it.
    pub(super) fn symmetry(&self, name: &str) -> Option<TableSymmetry> {
        if name.eq_ignore_ascii_case("permute") {
            return Some(TableSymmetry::Permute);
        }
        let mut known = [("none", 1, false)].iter().chain(self.symmetries);
        let &(_, rotations, has_reflections) =
            known.find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
        let length = self.neighbors.len();
        let mut orders = Vec::new();
        for first in (0..length).step_by(length / rotations) {
            // A step of `length - 1` goes through the neighbors backward, which reflects them.
            let steps: &[usize] = if has_reflections { &[1, length - 1] } else { &[1] };
            for step in steps {
                let neighbor = |index: usize| self.neighbors[(first + index * step) % length];
                orders.push((0..length).map(neighbor).collect());
            }
        }
        Some(TableSymmetry::Orders(orders))
    }

    /// Returns the names of this neighborhood's symmetries, as a list for an error message.
    pub(super) fn symmetry_names(&self) -> String {
        let names = self.symmetries.iter().map(|(name, ..)| *name);
        Vec::from_iter(["none"].into_iter().chain(names).chain(["permute"])).join(", ")
    }
}
