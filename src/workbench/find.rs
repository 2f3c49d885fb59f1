//! Finding a pattern within another, and replacing it.

use super::forms::{Form, Leeway};
use super::{Placement, Workbench, off_grid};
use crate::base::{
    Allowance, Count, Error, ErrorKind, HashSet, Meter, Orientation, Point, Rect, Result, Work,
    out_of_memory,
};
use crate::pattern::tree::BYTES_PER_NODE;
use crate::pattern::{Pattern, SetOperation};
use crate::rule::{Rule, Topology};

/// The cost of listing one match.
const LISTING_WORK: Work = 20;

/// All the places where a needle lies in a haystack. They are held compressed, so there may be any number.
#[derive(Clone, Debug)]
#[must_use]
pub struct Matches {
    haystack: Pattern,
    needle: Pattern,
    /// For each form that was found, a cell at the corner of each match.
    corners: Vec<(Placement, Pattern)>,
}

/// One place where a needle lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Match {
    /// The top-left of its [occupied bounds](Pattern::occupied_bounds).
    pub corner: Point,
    /// The generations by which the needle was advanced.
    pub phase: u64,
    /// How it was then turned. Of phases and orientations that look alike, the first is given.
    pub orientation: Orientation,
}

impl Matches {
    /// How many there are.
    pub fn count(&self) -> Count {
        self.corners.iter().map(|(_, corners)| corners.population()).sum()
    }

    /// Those whose corners are within `rect`, found as they are asked for, in no stated order.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = Match> + use<> {
        self.corners.clone().into_iter().flat_map(move |(form, corners)| {
            let (phase, orientation) = (form.phase().unsigned_abs(), form.orientation());
            corners.cells_in(rect).map(move |corner| Match { corner, phase, orientation })
        })
    }
}

/// The rule to give a `piece` that has states, in a haystack under `rule`. Fails if markings would be taken
/// for other states, or other states for markings.
fn rule_for_states(piece: &Pattern, rule: &Rule) -> Result<Rule> {
    let common = rule.with_markings_of(&piece.rule());
    if common.is_marked() == piece.rule().is_marked() {
        return Ok(common);
    }
    let cause =
        format!("the states of a pattern under {} mean something else under {rule}", piece.rule());
    Err(Error::new(ErrorKind::Invalid, cause))
}

/// Fails if the grid of `pattern` has joined edges, since `what` could then lie in pieces on both sides of them.
fn require_no_seam(pattern: &Pattern, what: &str) -> Result<()> {
    let rule = pattern.rule();
    if rule.grid().topology == Topology::Plane {
        return Ok(());
    }
    let cause = format!(
        "{what} could lie across the joined edges of {rule}; to take the cells as they lie, use the rule without its grid"
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}

/// The `dead` cells, turned and moved by the `placement` that gave the `form` of a needle, less its live cells.
fn dead_beside(
    form: &Pattern,
    dead: &Pattern,
    placement: &Placement,
    allowance: &Allowance,
) -> Result<Pattern> {
    if dead.is_empty() {
        return Ok(dead.clone());
    }
    let (dx, dy) = placement.offset();
    let placed = dead.oriented(placement.orientation(), allowance)?.moved(dx, dy, allowance)?;
    placed.combined(&Pattern::under_life(form.tree().clone()), SetOperation::Difference, allowance)
}

impl Workbench {
    /// Finds `needle` in `haystack`, under the haystack's rule. Unless `leeway` allows any surroundings, the
    /// cells that touch the needle's must be dead. Matches may overlap.
    ///
    /// Each cell of the needle must lie on one in the same state. But under History and Super, a needle with no
    /// markings fits any live cells, and a boundary that touches them spoils the match as a live cell would.
    /// Only a needle's live cells count if any phase will do, or if the haystack's rule is two-state.
    ///
    /// # Errors
    /// If the needle is empty, the grid of either has joined edges, a limit is passed or the budget runs out;
    /// if any phase will do, and the needle is not found to repeat; or if not, and a flashing background is
    /// alive in only one of the two.
    pub fn find(&self, haystack: &Pattern, needle: &Pattern, leeway: Leeway) -> Result<Matches> {
        self.find_with_dead(haystack, needle, &Pattern::default(), leeway)
    }

    /// As [`find`](Self::find), but the haystack must also be dead under each live cell of `dead` that is not
    /// one of the needle's. So `needle.grown(3)` asks for a clear margin of three cells.
    ///
    /// `dead` may be under any rule. It keeps its offset from the needle and is turned with it, but it stays
    /// where it is while the needle is advanced. A symmetric needle can match in one place in several
    /// orientations, if they put the dead cells in different places.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::{Leeway, Workbench};
    ///
    /// let (blocks, block): (Pattern, Pattern) = ("2ob2o5b2o$2ob2o5b2o!".parse()?, "2o$2o!".parse()?);
    /// let alone = Workbench::new().find_with_dead(&blocks, &block, &block.grown(2)?, Leeway::new())?;
    /// assert_eq!(alone.count(), 1);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`find`](Self::find), or if there are cells that must be dead and the needle has only markings.
    pub fn find_with_dead(
        &self,
        haystack: &Pattern,
        needle: &Pattern,
        dead: &Pattern,
        leeway: Leeway,
    ) -> Result<Matches> {
        require_no_seam(haystack, "a match")?;
        require_no_seam(needle, "the pattern to find")?;
        require_no_seam(dead, "the cells that must be dead")?;
        let (bench, plane) = (self.started(), off_grid(haystack)?);
        let rule = plane.rule();
        let needle = if needle.has_states() && !leeway.phase && rule.states() > 2 {
            needle.with_rule(rule_for_states(needle, &rule)?)?
        } else {
            needle.live_part("looked for by its live cells")?.with_rule(rule.without_markings())?
        };
        if needle.occupied().is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "the pattern to find has no cells"));
        }
        if needle.is_empty() && !dead.is_empty() {
            let cause = "a pattern to find needs a live cell, if other cells must be dead";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let (dead, allowance) = (Pattern::under_life(dead.tree().clone()), &bench.allowance());
        let (mut seen, mut corners, mut nodes) = (HashSet::default(), Vec::new(), 0);
        bench.search_forms(&needle, &plane, leeway, |Form { placement, cells }| {
            let dead = dead_beside(&cells, &dead, &placement, allowance)?;
            if seen.insert((cells.with_generation(0u64), dead.clone())) {
                let found = plane.places_of(&cells, !leeway.surroundings, &dead, allowance)?;
                nodes += cells.occupied().node_count() + dead.tree().node_count();
                nodes += found.tree().node_count();
                Meter::new(&bench.budget).need_room_for(nodes * BYTES_PER_NODE)?;
                corners.extend((!found.is_empty()).then_some((placement, found)));
            }
            Ok(None::<()>)
        })?;
        Ok(Matches { haystack: haystack.clone(), needle, corners })
    }

    /// Up to `most` of the matches that are within `i64`, in the reading order of their corners. If there
    /// are more, it is not stated which are listed.
    ///
    /// # Errors
    /// If the list would pass the memory cap, or the budget runs out.
    pub fn list(&self, matches: &Matches, most: usize) -> Result<Vec<Match>> {
        let bench = self.started();
        let mut meter = Meter::new(&bench.budget);
        let within_i64: Count =
            matches.corners.iter().map(|(_, corners)| corners.population_in(Rect::ALL)).sum();
        let length = within_i64.saturating_u64().min(most as u64);
        meter.need_room_for(length.saturating_mul(size_of::<Match>() as u64))?;
        let mut list = Vec::new();
        list.try_reserve_exact(length as usize).map_err(out_of_memory)?;
        for found in matches.within(Rect::ALL).take(most) {
            meter.spend(LISTING_WORK)?;
            list.push(found);
        }
        let key = |found: &Match| (found.corner, found.phase, found.orientation as u8);
        meter.sort_by_key(&mut list, &key).map(|()| list)
    }

    /// The haystack, with every match taken out and `replacement` put in for each. That lies beside a match
    /// as it lay beside the needle, and is advanced and turned as the needle was. Under History and Super, only the live
    /// cells of a match are taken out, and the markings stay.
    ///
    /// # Errors
    /// If the replacement's grid has joined edges, a cell would be outside the haystack's grid, a limit is
    /// passed or the budget runs out.
    pub fn replace(&self, matches: &Matches, replacement: &Pattern) -> Result<Pattern> {
        require_no_seam(replacement, "the replacement")?;
        let (bench, Matches { haystack, needle, corners }) = (self.started(), matches);
        let (allowance, mut whole) = (&bench.allowance(), off_grid(haystack)?);
        // A replacement with no markings is advanced without them, so that it brings no trail.
        let rule = match replacement.has_states() {
            true => rule_for_states(replacement, &whole.rule())?,
            false => whole.rule().without_markings(),
        };
        let replacement = Pattern::from_tree(replacement.cell_tree(), rule, needle.generation())?;
        for (part, operation) in
            [(needle, SetOperation::Difference), (&replacement, SetOperation::Union)]
        {
            for (form, corners) in corners {
                whole = whole.combined(
                    &corners.stamped(&bench.place(part, form)?, allowance)?,
                    operation,
                    allowance,
                )?;
            }
        }
        whole.with_rule(whole.rule().with_grid_of(&haystack.rule())?)
    }
}
