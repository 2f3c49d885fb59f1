//! Larger than Life, on squares of a byte to a cell. In each, only a box around what has changed is stepped.

mod merge;
mod pieces;
mod sums;

use merge::{Merge, Merged};
use pieces::{Piece, for_each_piece};
use sums::Sums;

use super::{check_listable, step_towards};
use crate::base::{
    Bounds, Count, HashMap, Meter, Point, Rect, Result, bytes_per_entry, out_of_memory,
};
use crate::engine::kernel::Isa;
use crate::engine::{Goal, Stepper, instruction_set};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree, StateWriter};
use crate::rule::{Grid, RangeRule, Rule, State};

/// A patch's column and row. Patch (0, 0) has its top-left cell at (0, 1), as block (0, 0) does.
type Key = [i64; 2];

/// How the plane is cut into patches: a side is two to this power.
#[derive(Clone, Copy)]
struct Cut(u32);

impl Cut {
    /// A patch is stepped with a margin of the range, so it should be several times that.
    fn for_range(range: u32) -> Self {
        Self((4 * range).next_power_of_two().ilog2().clamp(6, 10))
    }

    fn side(self) -> usize {
        1 << self.0
    }

    fn rect(self, [x, y]: Key) -> Rect {
        let (corner, last) = (Point::new(x << self.0, (y << self.0) + 1), (1 << self.0) - 1);
        Rect::from_corners(corner, (corner.x + last, corner.y + last))
    }

    /// Each patch that `rect` meets, and the part of `rect` in it.
    fn parts(self, rect: Rect) -> impl Iterator<Item = (Key, Rect)> {
        let key = |x: i64, y: i64| (x >> self.0, (y - 1) >> self.0);
        let keys =
            Rect::from_corners(key(rect.left(), rect.top()), key(rect.right(), rect.bottom()));
        keys.points()
            .filter_map(move |Point { x, y }| Some(([x, y], self.rect([x, y]).intersection(rect)?)))
    }

    /// Where `cell` is among the cells of its patch.
    fn index(self, x: i64, y: i64) -> usize {
        let mask = (1 << self.0) - 1;
        ((((y - 1) & mask) << self.0) + (x & mask)) as usize
    }
}

struct Patch {
    cells: Vec<State>,
    /// It holds every cell that is not in state 0, and may be roomy.
    occupied: Option<Rect>,
    population: u64,
}

pub(super) struct Patches {
    cut: Cut,
    patches: HashMap<Key, Patch>,
    /// Boxes around the cells that the last generation changed.
    changed: Vec<Rect>,
    grid: Grid,
    sums: Sums,
    isa: Isa,
    /// The boxes that the step under way has done, and their next states in turn.
    stepped: Vec<(Key, Rect)>,
    fresh: Vec<State>,
    /// A box that is being stepped, with its margin.
    window: Vec<State>,
}

impl Patches {
    /// `range` is the pattern's rule.
    pub(super) fn load(
        cells: &StateTree,
        rule: &Rule,
        range: &RangeRule,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        check_listable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let mut this = Self {
            cut: Cut::for_range(range.range),
            patches: HashMap::default(),
            changed: Vec::new(),
            grid: *rule.grid(),
            sums: Sums::new(range.clone()),
            isa: instruction_set()?,
            stepped: Vec::new(),
            fresh: Vec::new(),
            window: Vec::new(),
        };
        for (place, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(200)?;
            let rect = Rect::from_corners(
                (8 * place.x, 8 * place.y + 1),
                (8 * place.x + 7, 8 * place.y + 8),
            );
            for (key, _) in this.cut.parts(rect) {
                this.add_patch(key, meter)?;
                this.merge(key, rect, block);
            }
        }
        if rule.fills_empty_space() {
            // Every patch of the grid may change, so there must be room for them all.
            let grid = this.grid.rect();
            let [across, down] =
                [grid.width(), grid.height()].map(|side| (side >> this.cut.0) as u64 + 2);
            meter.need_room_for((across * down).saturating_mul(this.cut.side().pow(2) as u64))?;
            for (_, part) in this.cut.parts(grid) {
                meter.spend(10)?;
                this.changed.try_reserve(1).map_err(out_of_memory)?;
                this.changed.push(part);
            }
        } else {
            this.changed.extend(this.patches.values().filter_map(|patch| patch.occupied));
        }
        Ok(this)
    }

    /// Unless it is there. It is empty, and so no change to the cells.
    fn add_patch(&mut self, key: Key, meter: &Meter<'_>) -> Result<()> {
        if !self.patches.contains_key(&key) {
            let (mut cells, area) = (Vec::new(), self.cut.side().pow(2));
            let snapshot =
                (self.patches.len() as u64 + 1) * (area as u64 / 64) * BYTES_PER_STATE_BLOCK;
            meter.need_room_for(self.memory() + area as u64 + snapshot)?;
            cells.try_reserve_exact(area).map_err(out_of_memory)?;
            cells.resize(area, 0);
            self.patches.try_reserve(1).map_err(out_of_memory)?;
            self.patches.insert(key, Patch { cells, occupied: None, population: 0 });
        }
        Ok(())
    }

    /// Puts `states` in `rect` of a patch, and returns the box of those that were new to it.
    fn merge(&mut self, key: Key, rect: Rect, states: &[State]) -> Option<Rect> {
        let patch = self.patches.get_mut(&key)?;
        let rows = &mut patch.cells[self.cut.index(rect.left(), rect.top())..];
        let Merged { changed, occupied, before, after } =
            self.isa.run(Merge { rows, stride: self.cut.side(), rect, states });
        patch.population = patch.population - before + after;
        let rest = patch.occupied.filter(|_| patch.population > after);
        patch.occupied = Rect::around(rest.into_iter().chain(occupied));
        changed
    }

    /// The box in each patch that a change may reach.
    fn targets(&self, meter: &mut Meter<'_>) -> Result<HashMap<Key, Rect>> {
        let mut targets = HashMap::<Key, Rect>::default();
        targets.try_reserve(self.changed.len()).map_err(out_of_memory)?;
        for changed in &self.changed {
            meter.spend(60)?;
            // A box within one patch reaches a few more at most.
            targets.try_reserve(16).map_err(out_of_memory)?;
            for_each_piece(changed.grown(self.sums.rule.range.into()), &self.grid, |piece| {
                for (key, part) in self.cut.parts(piece.rect) {
                    targets.entry(key).and_modify(|it| *it = it.hull(part)).or_insert(part);
                }
            });
        }
        Ok(targets)
    }

    /// Steps as much of `target` as the cells near it could change, onto the end of `fresh`.
    fn step_box(&mut self, key: Key, target: Rect, meter: &mut Meter<'_>) -> Result<()> {
        let (range, cut) = (u64::from(self.sums.rule.range), self.cut);
        let mut sources = Vec::new();
        for_each_piece(target.grown(range), &self.grid, |piece| {
            sources.extend(cut.parts(piece.rect).filter_map(|(key, part)| {
                let patch = self.patches.get(&key)?;
                Some((patch, Piece { rect: part.intersection(patch.occupied?)?, ..piece }))
            }));
        });
        meter.spend(100)?;
        let occupied = Rect::around(sources.iter().map(|(_, piece)| piece.as_seen()));
        let Some(target) = self.sums.may_change(occupied, target) else { return Ok(()) };
        let window = target.grown(range);
        let [width, area, more] =
            [window.width(), window.width() * window.height(), target.width() * target.height()]
                .map(|it| it as usize);
        if area > self.window.capacity() || more > self.fresh.capacity() - self.fresh.len() {
            let growth = 2 * (self.fresh.len() + more) + sums::BYTES_PER_CELL * area;
            meter.need_room_for(self.memory() + growth as u64)?;
        }
        self.window.clear();
        self.window.try_reserve_exact(area).map_err(out_of_memory)?;
        self.fresh.try_reserve(more).map_err(out_of_memory)?;
        self.window.resize(area, 0);
        for (patch, piece) in sources {
            let Some(part) = piece.as_seen().intersection(window) else { continue };
            for y in part.top()..=part.bottom() {
                let from = cut.index(part.left() - piece.shift.x, y - piece.shift.y);
                let to =
                    (y - window.top()) as usize * width + (part.left() - window.left()) as usize;
                let length = part.width() as usize;
                self.window[to..to + length].copy_from_slice(&patch.cells[from..from + length]);
            }
        }
        let start = self.fresh.len();
        self.fresh.resize(start + more, 0);
        self.sums.step(self.isa, &self.window, width, &mut self.fresh[start..], meter)?;
        if self.patches.contains_key(&key) || self.fresh[start..].iter().any(|&state| state != 0) {
            self.add_patch(key, meter)?;
            self.stepped.push((key, target));
        } else {
            self.fresh.truncate(start);
        }
        Ok(())
    }

    /// Advances by one generation, or by all of them if nothing changes any more.
    fn advance(&mut self, generations: &Count, meter: &mut Meter<'_>) -> Result<Count> {
        meter.spend(100)?;
        if self.changed.is_empty() {
            return Ok(generations.clone());
        }
        self.stepped.clear();
        self.fresh.clear();
        for (key, target) in self.targets(meter)? {
            self.step_box(key, target, meter)?;
        }
        self.changed.clear();
        let (fresh, stepped) = (std::mem::take(&mut self.fresh), std::mem::take(&mut self.stepped));
        let mut rest = &fresh[..];
        for &(key, rect) in &stepped {
            let states;
            (states, rest) = rest.split_at((rect.width() * rect.height()) as usize);
            let changed = self.merge(key, rect, states);
            self.changed.extend(changed);
            if self.patches.get(&key).is_some_and(|patch| patch.population == 0) {
                self.patches.remove(&key);
            }
        }
        (self.fresh, self.stepped) = (fresh, stepped);
        Ok(1u8.into())
    }
}

impl Stepper for Patches {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        step_towards(goal, meter, |generations, meter| self.advance(generations, meter))
    }

    fn state(&self, cell: Point) -> State {
        let Some(row) = cell.y.checked_sub(1) else { return 0 };
        let patch = self.patches.get(&[cell.x >> self.cut.0, row >> self.cut.0]);
        patch.map_or(0, |patch| patch.cells[self.cut.index(cell.x, cell.y)])
    }

    fn population(&self) -> Count {
        self.patches.values().map(|patch| patch.population).sum::<u64>().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let rows = self.patches.iter().flat_map(|(&key, patch)| {
            let corner = self.cut.rect(key);
            (corner.top()..).zip(patch.cells.chunks(self.cut.side())).filter_map(move |(y, row)| {
                let [first, last] =
                    [row.iter().position(|&it| it != 0)?, row.iter().rposition(|&it| it != 0)?];
                Some(Rect::from_corners(
                    (corner.left() + first as i64, y),
                    (corner.left() + last as i64, y),
                ))
            })
        });
        Rect::around(rows).map(Bounds::from)
    }

    fn tiles(&self) -> f64 {
        (self.patches.len() * self.cut.side().pow(2)) as f64 / 4096.0
    }

    fn to_tree(&self, _: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let (mut writer, side) = (StateWriter::new(&meter.snapshot_allowance()), self.cut.side());
        for (patch, rect) in self.patches.values().filter_map(|it| Some((it, it.occupied?))) {
            for ([x, y], _) in Cut(3).parts(rect) {
                let cells = &patch.cells[self.cut.index(8 * x, 8 * y + 1)..];
                writer.push(x, y, &std::array::from_fn(|at| cells[at / 8 * side + at % 8]))?;
            }
        }
        writer.finish().map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        let lists = 3 * bytes_per_entry::<(Key, Patch)>();
        let scratch = (self.fresh.capacity() + self.window.capacity()) as u64 + self.sums.bytes();
        self.patches.len() as u64 * (self.cut.side().pow(2) as u64 + lists) + scratch
    }
}
