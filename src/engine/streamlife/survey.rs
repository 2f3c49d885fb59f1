//! Finding each square's [`Motion`]: by stepping it at the base level, and from its parts above.

use super::heading::{AXES, HEADINGS, PERIOD, REACH, lane};
use super::motion::Motion;
use crate::base::Work;
use crate::engine::hashlife::leaf::{self, Leaf};
use crate::engine::hashlife::store::{Answer, BASE_LEVEL, NOTE, Record, RecordEntry, Store};
use crate::engine::hashlife::{Attempt, Jump, Place, Question, Worker};
use crate::engine::kernel::{Job, Lanes, MOST_LANES, Program, Stack, sound_columns};
use crate::pattern::tree::{NodeId, Quarters};

/// In place of a record, the note of a square with no heading. Most are such, wherever there is work.
const HEADLESS: NodeId = NodeId::MAX / 2;

/// Its answer is the id of the motion's record, or [`HEADLESS`].
pub(super) fn question(level: u32) -> Question {
    Question { level, jump: Jump::longest_at(level), place: Place::Note, answer: find_motions }
}

/// The motion of each square that has been surveyed, if it has a heading.
#[inline]
pub(super) fn motions<'a>(
    store: &'a Store<Leaf>,
    level: u32,
) -> impl Fn(NodeId) -> Option<&'a RecordEntry> {
    let (nodes, records) = (store.nodes(level), store.records.entries());
    move |id| records.get(nodes[id as usize].answers[NOTE].get() as usize)
}

fn find_motions(worker: &mut Worker<'_, '_>, question: Question, batch: &[NodeId]) -> Attempt {
    let (level, mut hopefuls, mut notes) = (question.level, worker.list(), worker.list());
    hopefuls.extend_from_slice(batch);
    if level == BASE_LEVEL {
        let (leaves, brief) = (worker.leaves_of(batch), worker.brief);
        let ((motions, store), program) = (worker.record_keys(), brief.program);
        brief.isa.run(Survey { squares: leaves.as_chunks().0, store, program, motions });
        worker.unreported += (batch.len() * PERIOD) as Work * program.work();
        worker.recycle(leaves);
    } else {
        keep_hopefuls(worker, level, &mut hopefuls)?;
        if !hopefuls.is_empty() {
            list_motions_from_parts(worker, level, &hopefuls)?;
        }
    }
    if !hopefuls.is_empty() {
        worker.intern_records(&mut notes)?;
    }
    let (nodes, records) = (worker.store().nodes(level), worker.store().records.entries());
    let mut found = hopefuls.iter().zip(&notes).peekable();
    for id in batch {
        let note = found.next_if(|(hopeful, _)| *hopeful == id).map(|(_, &note)| note);
        let note = note.filter(|&note| Motion::heading_of(&records[note as usize]).is_some());
        nodes[*id as usize].answers[NOTE].set(note.unwrap_or(HEADLESS));
    }
    [hopefuls, notes].into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}

/// Drops the squares that have a quarter with no heading, which spares making their other parts.
fn keep_hopefuls(worker: &mut Worker<'_, '_>, level: u32, squares: &mut Vec<NodeId>) -> Attempt {
    let drop_ruled_out = |store: &Store<Leaf>, squares: &mut Vec<NodeId>| {
        let notes = |id: NodeId| &store.nodes(level - 1)[id as usize].answers[NOTE];
        let is_headless = |note: &Answer| note.is_known() && note.get() == HEADLESS;
        squares.retain(|&id| !store.quarters(level, id).map(notes).into_iter().any(is_headless));
    };
    drop_ruled_out(worker.store(), squares);
    if !squares.is_empty() {
        let mut quarters = worker.list();
        squares.iter().for_each(|&id| quarters.extend(worker.store().quarters(level, id)));
        worker.settle(question(level - 1), &quarters)?;
        worker.recycle(quarters);
        drop_ruled_out(worker.store(), squares);
    }
    Ok(())
}

/// The nine overlapping parts of a square, each less its rim, cover the square less its own. So it has
/// the headings that all of them have, and the lanes that any has.
fn list_motions_from_parts(worker: &mut Worker<'_, '_>, level: u32, squares: &[NodeId]) -> Attempt {
    let mut nines = worker.list();
    nines.extend_from_slice(squares);
    worker.split_in_nine(level, &mut nines)?;
    worker.settle(question(level - 1), &nines)?;
    let (records, store) = worker.record_keys();
    let (mut motion, motion_of) = (Motion::default(), motions(store, level - 1));
    let step = 1 << (level - 2);
    for nine in nines.as_chunks::<9>().0 {
        let parts = nine.map(&motion_of);
        motion.start(parts.iter().fold(0, |all, it| all | it.map_or(u8::MAX, Motion::lacked_by)));
        for (index, part) in (0..).zip(parts) {
            let corner = (index % 3 * step, index / 3 * step);
            part.into_iter().for_each(|part| motion.add_part(part, corner, 2 * step));
        }
        records.push(motion.finish());
    }
    drop(motion_of);
    worker.recycle(nines);
    Ok(())
}

/// The motions of squares of four leaves.
struct Survey<'a> {
    squares: &'a [Quarters],
    store: &'a Store<Leaf>,
    program: &'a Program,
    motions: &'a mut Vec<Record>,
}

impl Job for Survey<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (mut stack, mut motion) = (Stack::<L>::new(), Motion::default());
        leaf::prefetch_leaves(self.store, self.squares);
        for group in self.squares.chunks(L::COUNT) {
            leaf::fill(&mut stack, self.store, group);
            let (start, mut ever_alive) = (stack.rows, [L::splat(0); 64]);
            for age in 0..PERIOD {
                for (ever, now) in ever_alive[age..64 - age].iter_mut().zip(&stack.rows[age..]) {
                    *ever = ever.or(now.and(L::splat(sound_columns(age))));
                }
                stack.advance(self.program, 1, false);
            }
            let mut lacks = [0; MOST_LANES];
            for (index, heading) in HEADINGS.into_iter().enumerate() {
                let mut misfits = L::splat(0);
                for row in PERIOD..64 - PERIOD {
                    let expected = heading.move_along(start[heading.source_of(row)]);
                    misfits = misfits.or(expected.xor(stack.rows[row]));
                }
                for (lacks, misfits) in lacks.iter_mut().zip(misfits.lanes()) {
                    *lacks |= u8::from(misfits & sound_columns(PERIOD) != 0) << index;
                }
            }
            for (window, &lacks) in lacks[..group.len()].iter().enumerate() {
                motion.start(lacks);
                for axis in 0..AXES {
                    if motion.travels_along(axis) {
                        add_lanes(
                            &mut motion,
                            axis,
                            ever_alive.iter().map(|row| row.lanes()[window]),
                        );
                    }
                }
                self.motions.push(motion.finish());
            }
        }
    }
}

fn add_lanes(motion: &mut Motion, axis: usize, rows: impl Iterator<Item = u64>) {
    // Lanes go up by one from each cell of a row to the next, unless the row is a lane.
    let row_is_lane = lane(axis, 1, 0, 64) == lane(axis, 0, 0, 64);
    let mut lanes = (0..).zip(rows).filter(|&(_, cells)| cells != 0).fold(0, |all, (y, cells)| {
        all | u128::from(if row_is_lane { 1 } else { cells }) << lane(axis, 0, y, 64)
    });
    while lanes != 0 {
        let first = lanes.trailing_zeros();
        let last = first + (lanes >> first).trailing_ones() - 1;
        motion.add_run(axis, first, last + REACH[axis]);
        lanes &= u128::MAX << last << 1;
    }
}
