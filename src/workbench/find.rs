//! Finds one pattern (the *needle*) within another (the *haystack*), and replaces the matches.
//!
//! The search tries each *variant* of the needle: each phase and orientation that the [`Leeway`]
//! allows. *Markings* are the extra states with which History and Super rules (the *marked* rules)
//! annotate cells. A cell is *occupied* if it is not in state 0, so a marking can occupy a dead
//! cell.

use super::variants::{Leeway, PatternVariant};
use super::{Placement, Workbench, on_plane};
use crate::base::{
    Allowance, Count, Error, ErrorKind, HashSet, Meter, Orientation, Point, Rect, Result, Work,
    out_of_memory,
};
use crate::pattern::tree::BYTES_PER_NODE;
use crate::pattern::{Pattern, SetOperation};
use crate::rule::{Rule, Topology};

/// The cost of listing one match.
const LISTING_WORK: Work = 20;

/// All the places where a needle occurs in a haystack, as [`Workbench::find`] returns them. They
/// are stored in quadtrees, so there may be far more than a list could hold.
///
/// ```
/// use sparselife::workbench::{Leeway, Workbench};
/// use sparselife::{Pattern, Rect};
///
/// let blocks: Pattern = "2o3b2o$2o3b2o!".parse()?;
/// let block: Pattern = "2o$2o!".parse()?;
/// let matches = Workbench::new().find(&blocks, &block, Leeway::new())?;
/// assert_eq!(matches.count(), 2);
/// assert_eq!(matches.within(Rect::new(0, 0, 3, 3)?).count(), 1);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Matches {
    haystack: Pattern,
    needle: Pattern,
    /// For each variant that was found: its placement, and a pattern with one cell at the top-left
    /// corner of each match.
    corners: Vec<(Placement, Pattern)>,
}

/// One place where a needle occurs.
///
/// ```
/// use sparselife::workbench::{Leeway, Workbench};
/// use sparselife::{Pattern, Point};
///
/// let bench = Workbench::new();
/// let vertical: Pattern = "5bo$5bo$5bo!".parse()?;
/// let blinker: Pattern = "3o!".parse()?;
/// let matches = bench.find(&vertical, &blinker, Leeway::new().any_phase())?;
/// let found = bench.list(&matches, 10)?[0];
/// assert_eq!((found.corner, found.phase), (Point::new(5, 0), 1));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Match {
    /// The top-left corner of the match's [occupied bounds](Pattern::occupied_bounds).
    pub corner: Point,
    /// The generations by which the needle was advanced.
    pub phase: u64,
    /// The rotation or flip that was applied after advancing. If several phases and orientations
    /// give the same cells, the first is reported.
    pub orientation: Orientation,
}

impl Matches {
    /// Returns the number of matches.
    pub fn count(&self) -> Count {
        self.corners.iter().map(|(_, corners)| corners.population()).sum()
    }

    /// Returns a lazy iterator over the matches whose corners are within `rect`, in no particular
    /// order.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = Match> + use<> {
        self.corners.clone().into_iter().flat_map(move |(placement, corners)| {
            // A variant's phase is never negative.
            let phase = placement.phase().unsigned_abs();
            let orientation = placement.orientation();
            corners.cells_in(rect).map(move |corner| Match { corner, phase, orientation })
        })
    }
}

/// Returns the rule to use for `piece`, a needle or a replacement with more than two states, in a
/// haystack under `rule`. Fails if only one of the piece and the haystack uses its extra states as
/// markings.
fn rule_for_states(piece: &Pattern, rule: &Rule) -> Result<Rule> {
    let common = rule.with_markings_of(&piece.rule());
    if common.is_marked() == piece.rule().is_marked() {
        return Ok(common);
    }
    let cause =
        format!("the states of a pattern under {} mean something else under {rule}", piece.rule());
    Err(Error::new(ErrorKind::Invalid, cause))
}

/// Fails if the grid of `pattern` has joined edges, as a torus does, because a shape could then be
/// split across them. `what` names that shape in the error message.
fn require_no_joins(pattern: &Pattern, what: &str) -> Result<()> {
    let rule = pattern.rule();
    if rule.grid().topology == Topology::Plane {
        return Ok(());
    }
    let cause = format!(
        "{what} could lie across the joined edges of {rule}; to ignore the joins, use the rule \
         without its grid"
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}

/// Returns the cells that must be dead around one variant of the needle. They are `dead`, oriented
/// and moved by the variant's `placement`, minus the live cells of `variant`.
fn dead_cells_for(
    variant: &Pattern,
    dead: &Pattern,
    placement: &Placement,
    allowance: &Allowance,
) -> Result<Pattern> {
    if dead.is_empty() {
        return Ok(dead.clone());
    }
    let (dx, dy) = placement.offset();
    let placed = dead.oriented(placement.orientation(), allowance)?.moved(dx, dy, allowance)?;
    // Only the live cells matter here, so Life serves as a placeholder for the rule.
    placed.combined(
        &Pattern::under_life(variant.tree().clone()),
        SetOperation::Difference,
        allowance,
    )
}

impl Workbench {
    /// Finds `needle` in `haystack`, under the haystack's rule. Unless `leeway` allows any
    /// surroundings, the cells that touch a match must be dead. Matches may overlap.
    ///
    /// Each cell of the needle must lie on a cell in the same state, with these exceptions:
    ///
    /// - Under History and Super, a needle with no markings matches live cells in any state. A
    ///   boundary cell (state 6) that touches them prevents the match, as a live cell would.
    /// - If `leeway` allows any phase, or the haystack's rule is two-state, only the needle's live
    ///   cells are compared.
    ///
    /// See [`Matches`] for an example.
    ///
    /// # Errors
    /// - If the needle is empty, or the grid of either pattern has joined edges.
    /// - If `leeway` allows any phase, and the needle is not found to repeat.
    /// - If `leeway` does not allow any phase, and the background of a B0 rule is alive in only one
    ///   of the two patterns.
    /// - If a limit is passed or the budget runs out.
    pub fn find(&self, haystack: &Pattern, needle: &Pattern, leeway: Leeway) -> Result<Matches> {
        self.find_with_dead(haystack, needle, &Pattern::default(), leeway)
    }

    /// Finds `needle` as [`find`](Self::find) does, with extra cells that must be dead. The
    /// haystack must be dead under each live cell of `dead` that is not part of the needle. So
    /// passing `needle.grown(3)` asks for a clear margin of three cells.
    ///
    /// `dead` may have any rule. It keeps its offset from the needle and is rotated or flipped with
    /// it, but it stays where it is while the needle is advanced. A symmetric needle can match at
    /// one place in several orientations, if they put the dead cells in different places.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::{Leeway, Workbench};
    ///
    /// let blocks: Pattern = "2ob2o5b2o$2ob2o5b2o!".parse()?;
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let alone = Workbench::new().find_with_dead(&blocks, &block, &block.grown(2)?, Leeway::new())?;
    /// assert_eq!(alone.count(), 1);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`find`](Self::find), or if there are cells that must be dead and the needle has only
    /// markings.
    pub fn find_with_dead(
        &self,
        haystack: &Pattern,
        needle: &Pattern,
        dead: &Pattern,
        leeway: Leeway,
    ) -> Result<Matches> {
        require_no_joins(haystack, "a match")?;
        require_no_joins(needle, "the pattern to find")?;
        require_no_joins(dead, "the cells that must be dead")?;
        let bench = self.started();
        let haystack_on_plane = on_plane(haystack)?;
        let rule = haystack_on_plane.rule();
        // `leeway.phase` means that any phase is allowed, and `leeway.surroundings` any
        // surroundings.
        let compares_states = needle.has_states_above_one() && !leeway.phase && rule.states() > 2;
        let needle = if compares_states {
            needle.with_rule(rule_for_states(needle, &rule)?)?
        } else {
            needle
                .without_markings("searched for by its live cells")?
                .with_rule(rule.without_markings())?
        };
        if needle.occupied().is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "the pattern to find has no cells"));
        }
        // At this point, a needle with no live cells consists only of markings.
        if needle.is_empty() && !dead.is_empty() {
            let cause = "a pattern to find needs a live cell, if other cells must be dead";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        // Only the live cells of `dead` matter, so its rule is replaced by a placeholder.
        let dead = Pattern::under_life(dead.tree().clone());
        let allowance = &bench.allowance();
        // Variants with the same cells and the same dead cells are searched for only once.
        let mut seen = HashSet::default();
        let mut corners = Vec::new();
        let mut nodes = 0;
        bench.search_variants(
            &needle,
            &haystack_on_plane,
            leeway,
            |PatternVariant { placement, cells }| {
                let dead = dead_cells_for(&cells, &dead, &placement, allowance)?;
                if seen.insert((cells.with_generation(0u64), dead.clone())) {
                    let must_be_isolated = !leeway.surroundings;
                    let found = haystack_on_plane.find_occurrences(
                        &cells,
                        must_be_isolated,
                        &dead,
                        allowance,
                    )?;
                    nodes += cells.occupied().node_count() + dead.tree().node_count();
                    nodes += found.tree().node_count();
                    Meter::new(&bench.budget).require_memory(nodes * BYTES_PER_NODE)?;
                    if !found.is_empty() {
                        corners.push((placement, found));
                    }
                }
                // Go on to the next variant.
                Ok(None::<()>)
            },
        )?;
        Ok(Matches { haystack: haystack.clone(), needle, corners })
    }

    /// Lists up to `max_matches` of the matches whose corners are within `i64`, in the reading
    /// order of those corners. If there are more, which of them are listed is unspecified.
    ///
    /// See [`Match`] for an example.
    ///
    /// # Errors
    /// If the list would pass the memory cap, or the budget runs out.
    pub fn list(&self, matches: &Matches, max_matches: usize) -> Result<Vec<Match>> {
        let bench = self.started();
        let mut meter = Meter::new(&bench.budget);
        let within_i64: Count =
            matches.corners.iter().map(|(_, corners)| corners.population_in(Rect::ALL)).sum();
        let length = within_i64.saturating_u64().min(max_matches as u64);
        meter.require_memory(length.saturating_mul(size_of::<Match>() as u64))?;
        let mut list = Vec::new();
        list.try_reserve_exact(length as usize).map_err(out_of_memory)?;
        for found in matches.within(Rect::ALL).take(max_matches) {
            meter.spend(LISTING_WORK)?;
            list.push(found);
        }
        let key = |found: &Match| (found.corner, found.phase, found.orientation as u8);
        meter.sort_by_key(&mut list, &key)?;
        Ok(list)
    }

    /// Returns the haystack with every match removed, and a copy of `replacement` added for each.
    ///
    /// The replacement keeps its offset from the needle: if it starts 2 cells to the right of the
    /// needle, it starts 2 cells to the right of each match. It is also advanced, rotated and
    /// flipped as the needle was. Under History and Super, only the live cells of a match are
    /// removed, and the markings stay.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::{Leeway, Workbench};
    ///
    /// let bench = Workbench::new();
    /// let blocks: Pattern = "2o3b2o$2o3b2o!".parse()?;
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let matches = bench.find(&blocks, &block, Leeway::new())?;
    /// let blinkers = bench.replace(&matches, &"3o!".parse()?)?;
    /// assert_eq!(blinkers, "3o2b3o!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the replacement's grid has joined edges, a cell would be outside the haystack's grid, a
    /// limit is passed or the budget runs out.
    pub fn replace(&self, matches: &Matches, replacement: &Pattern) -> Result<Pattern> {
        require_no_joins(replacement, "the replacement")?;
        let bench = self.started();
        let Matches { haystack, needle, corners } = matches;
        let allowance = &bench.allowance();
        let mut whole = on_plane(haystack)?;
        // A replacement with no markings is advanced under the plain rule, so that it does not gain
        // a History trail.
        let rule = match replacement.has_states_above_one() {
            true => rule_for_states(replacement, &whole.rule())?,
            false => whole.rule().without_markings(),
        };
        let replacement = Pattern::from_tree(replacement.cell_tree(), rule, needle.generation())?;
        // Remove every match before adding any replacement, so that no removal erases a
        // replacement.
        for (part, operation) in
            [(needle, SetOperation::Difference), (&replacement, SetOperation::Union)]
        {
            for (placement, corners) in corners {
                let copies = corners.stamped(&bench.place(part, placement)?, allowance)?;
                whole = whole.combined(&copies, operation, allowance)?;
            }
        }
        whole.with_rule(whole.rule().with_grid_of(&haystack.rule())?)
    }
}
