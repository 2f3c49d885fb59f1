//! The neighborhoods of a `@TABLE`, and their symmetries.

/// A neighborhood's name, its cells in the order that a transition lists them (as places in an
/// `Around`), and its symmetries besides `none` and `permute`.
pub(super) struct Ring {
    pub(super) name: &'static str,
    pub(super) neighbors: &'static [usize],
    /// Each with its number of turns, and whether it has mirrors too.
    symmetries: &'static [(&'static str, usize, bool)],
}

pub(super) const RINGS: [Ring; 4] = [
    Ring {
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
    Ring {
        name: "vonNeumann",
        neighbors: &[1, 5, 7, 3],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate4reflect", 4, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    Ring {
        name: "hexagonal",
        neighbors: &[1, 5, 8, 7, 3, 0],
        symmetries: &[
            ("rotate2", 2, false),
            ("rotate3", 3, false),
            ("rotate6", 6, false),
            ("rotate6reflect", 6, true),
        ],
    },
    Ring { name: "oneDimensional", neighbors: &[3, 5], symmetries: &[("reflect", 2, false)] },
];

pub(super) enum Symmetry {
    /// The ring's neighbors in each order that a transition may match them in.
    Orders(Vec<Vec<usize>>),
    /// In any order at all.
    Permute,
}

impl Ring {
    pub(super) fn symmetry(&self, name: &str) -> Option<Symmetry> {
        if name.eq_ignore_ascii_case("permute") {
            return Some(Symmetry::Permute);
        }
        let mut known = [("none", 1, false)].iter().chain(self.symmetries);
        let &(_, turns, has_mirrors) =
            known.find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
        let length = self.neighbors.len();
        let mut orders = Vec::new();
        for first in (0..length).step_by(length / turns) {
            for step in [1, length - 1].into_iter().take(1 + usize::from(has_mirrors)) {
                orders.push(
                    (0..length).map(|at| self.neighbors[(first + at * step) % length]).collect(),
                );
            }
        }
        Some(Symmetry::Orders(orders))
    }

    pub(super) fn symmetry_names(&self) -> String {
        let names = self.symmetries.iter().map(|(name, ..)| *name);
        Vec::from_iter(["none"].into_iter().chain(names).chain(["permute"])).join(", ")
    }
}
