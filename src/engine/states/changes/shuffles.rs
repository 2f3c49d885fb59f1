//! A small rule table as byte shuffles, which step a whole row of a square at once.
//!
//! Each cell of a row follows the rule's [`Diagram`] in one byte of a vector. At each level that byte becomes an
//! index, by adding a number for the state that is asked about, and is looked up in the level's answers. A CPU
//! looks up every byte at once, but in a table of only 16, so a row costs a shuffle for each 16 answers.

use super::place::{Index, Lines, SIDE};
use super::square::{Change, Square, WORK_PER_ROW};
use crate::base::Work;
use crate::engine::kernel::{Band, Isa, Job, Lanes};
use crate::engine::states::verdicts::WORK_PER_CELL;
use crate::pattern::states::block_of_planes;
use crate::rule::{Diagram, MIDDLE};

/// An index is a byte, so a level has at most this many answers.
const MOST_INDEXES: usize = 256;

/// No order of the levels is likely to make a diagram fit if it has more answers than this.
const MOST_TO_REORDER: usize = 4096;

/// The rows that are stepped together, so that they share the reading of each table.
const GROUP: usize = 4;

/// Up to 256 bytes, in pieces that a shuffle can take.
struct Table(Vec<[u8; 16]>);

impl Table {
    fn new(bytes: impl Iterator<Item = u8>) -> Self {
        let mut bytes = Vec::from_iter(bytes);
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        Self(bytes.as_chunks().0.to_vec())
    }

    #[inline(always)]
    fn look_up<L: Lanes>(&self, indexes: [L; GROUP]) -> [L; GROUP] {
        let (mut found, mut first) = ([L::splat(0); GROUP], L::splat(0));
        for piece in &self.0 {
            for row in 0..GROUP {
                found[row] = found[row].or(indexes[row].xor(first).shuffle(piece));
            }
            first = first.add(L::splat(0x1010_1010_1010_1010));
        }
        found
    }
}

struct Level {
    /// The place in a neighborhood that it asks about.
    place: usize,
    /// For each state, its class: states that no node of this level tells apart have the same.
    classes: Table,
    /// By node and class: the first index of a node of the next level or, at the last, the next state.
    answers: Table,
}

pub(super) struct Shuffles {
    levels: Vec<Level>,
    work_per_row: Work,
    isa: Isa,
}

impl Shuffles {
    /// Returns `None` if a level has too many answers, even in the best order that is found before `work` reaches
    /// `most_work`.
    pub(super) fn new(
        mut diagram: Diagram,
        isa: Isa,
        work: &mut Work,
        most_work: Work,
    ) -> Option<Self> {
        let fits =
            |diagram: &Diagram| diagram.levels().iter().all(|level| level.size() <= MOST_INDEXES);
        if !fits(&diagram) && diagram.size() <= MOST_TO_REORDER {
            diagram.reorder(work, most_work);
        }
        if !fits(&diagram) {
            return None;
        }
        let levels = Vec::from_iter(diagram.levels().iter().enumerate().map(|(at, level)| {
            let (classes, firsts) = level.classes();
            let scale = diagram.levels().get(at + 1).map_or(1, |next| next.classes().1.len());
            let answers = level.nodes().flat_map(|node| firsts.iter().map(|&state| node[state]));
            Level {
                place: level.place(),
                classes: Table::new(classes.into_iter()),
                answers: Table::new(answers.map(|answer| (usize::from(answer) * scale) as u8)),
            }
        }));
        let pieces: usize = levels.iter().map(|it| it.classes.0.len() + it.answers.0.len()).sum();
        Some(Self { levels, work_per_row: 2 + pieces as Work / 3, isa })
    }

    /// As [`Square::plan_cells`], by whole rows. Returns `None`, and does nothing, if that would be slower.
    pub(super) fn plan(
        &self,
        square: &mut Square,
        index: Index,
        changes: &mut Vec<Change>,
        work: &mut Work,
    ) -> Option<Lines> {
        self.isa.run(Plan { shuffles: self, square, index, changes, work })
    }

    /// The next states of some `rows` of a square.
    #[inline(always)]
    fn next_states<L: Lanes>(&self, square: &Square, rows: [u8; GROUP]) -> [L; GROUP] {
        let mut nodes = [L::splat(0); GROUP];
        for Level { place, classes, answers } in &self.levels {
            let mut states = nodes;
            for (states, row) in states.iter_mut().zip(rows) {
                *states = load(square, row, *place);
            }
            for (node, class) in nodes.iter_mut().zip(classes.look_up(states)) {
                *node = node.add(class);
            }
            nodes = answers.look_up(nodes);
        }
        nodes
    }
}

/// The states that a row's cells have at `place` in their neighborhoods. A wider vector has them twice.
#[inline(always)]
fn load<L: Lanes>(square: &Square, row: u8, place: usize) -> L {
    let mut band = Band::default();
    let states = &square.rows[usize::from(row) + place / 3 - 1][place % 3..][..SIDE];
    bytemuck::bytes_of_mut(&mut band).copy_from_slice(states);
    L::from_bands(|_| band)
}

struct Plan<'a> {
    shuffles: &'a Shuffles,
    square: &'a mut Square,
    index: Index,
    changes: &'a mut Vec<Change>,
    work: &'a mut Work,
}

impl Job for Plan<'_> {
    type Output = Option<Lines>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Lines> {
        let Self { shuffles, square, index, changes, work } = self;
        let (mut rows, mut count, mut cells) = ([1; SIDE], 0, 0);
        for (row, due) in square.due_by_row() {
            rows[count % SIDE] = row;
            count += usize::from(due != 0);
            cells += due.count_ones();
        }
        let (cost, overhead) = (
            count.next_multiple_of(GROUP) as Work * shuffles.work_per_row,
            count as Work * WORK_PER_ROW,
        );
        square.work_by_rows = cost + overhead;
        if cost >= WORK_PER_CELL * Work::from(cells) {
            return None;
        }
        *work += cost + overhead;
        square.put_to_sleep();

        // The rule itself keeps the cells that were not due as they are, but not the places past a grid's edge.
        let is_inside = block_of_planes([square.inside.columns >> 1].into_iter());
        let inside: [Band; 2] = bytemuck::must_cast(is_inside.map(u8::wrapping_neg));
        let inside = L::from_bands(|_| inside[0]);
        let mut lines = Lines::default();
        for (first, &group) in (0..count).step_by(GROUP).zip(rows.as_chunks().0) {
            let next = shuffles.next_states::<L>(square, group);
            for (row, next) in group.into_iter().zip(next).take(count - first) {
                let old: L = load(square, row, MIDDLE);
                let difference = old.xor(next).and(inside);
                let columns = u64::from(difference.nonzero_bytes() as u32) << 1;
                if columns != 0 {
                    let states = bytemuck::must_cast(old.xor(difference).bands()[0]);
                    changes.push(Change { square: index, row, columns, states });
                    lines.columns |= columns;
                    lines.rows |= 1 << row;
                }
            }
        }
        Some(lines)
    }
}
