//! Finding each square's [`Motion`]: by stepping it at the base level, and from its parts above.

use super::heading::{AXES, HEADINGS, PERIOD, REACH, lane};
use super::motion::Motion;
use crate::budget::Work;
use crate::engine::jumps::leaf::{self, Leaf};
use crate::engine::jumps::{Attempt, Jump, Place, Question, Worker};
use crate::engine::store::{BASE_LEVEL, Record, Store};
use crate::kernel::{Job, Lanes, Program, Stack, Words};
use crate::tree::{EMPTY, NodeId, Quarters};

/// Its answer is the id of the motion's record.
pub(super) fn question(level: u32) -> Question {
    Question { level, jump: Jump::longest_at(level), place: Place::Note, answer: find_motions }
}

fn find_motions(worker: &mut Worker<'_, '_>, question: Question, batch: &[NodeId]) -> Attempt {
    let mut ids = worker.list();
    if question.level == BASE_LEVEL {
        let (leaves, brief) = (worker.leaves_of(batch), worker.brief);
        let ((motions, store), program) = (worker.record_keys(), brief.program);
        brief.isa.run(Survey { squares: leaves.as_chunks().0, store, program, motions });
        worker.unreported += (batch.len() * PERIOD) as Work * program.work();
        worker.recycle(leaves);
    } else {
        list_motions_from_parts(worker, question.level, batch)?;
    }
    worker.intern_records(&mut ids)?;
    worker.record(question, batch, &ids);
    worker.recycle(ids);
    Ok(())
}

/// The nine overlapping parts of a square, each less its rim, cover the square less its own. So it has
/// the headings that all of them have, and the lanes that any has.
fn list_motions_from_parts(worker: &mut Worker<'_, '_>, level: u32, batch: &[NodeId]) -> Attempt {
    let (mut quarters, mut nines) = (worker.list(), worker.list());
    let lacked = |store: &Store<Leaf>, parts: &[NodeId]| {
        let records = store.records.entries();
        parts.iter().fold(0, |all, &id| all | Motion::lacked_by(&records[id as usize]))
    };
    // The quarters alone rule out most squares, and spare making the other five parts.
    batch.iter().for_each(|&id| quarters.extend(worker.store().quarters(level, id)));
    worker.ask(question(level - 1), &mut quarters)?;
    let is_adrift = |store: &Store<Leaf>, parts: &[NodeId]| lacked(store, parts) == Motion::ADRIFT;
    let hopeful = |(&id, parts)| if is_adrift(worker.store(), parts) { EMPTY } else { id };
    nines.extend(batch.iter().zip(quarters.chunks_exact(4)).map(hopeful).filter(|&id| id != EMPTY));
    worker.split_in_nine(level, &mut nines)?;
    worker.ask(question(level - 1), &mut nines)?;

    let (motions, store) = worker.record_keys();
    let (mut motion, mut hopefuls) = (Motion::default(), nines.chunks_exact(9));
    let step = 1 << (level - 2);
    for quarters in quarters.chunks_exact(4) {
        let parts = (!is_adrift(store, quarters)).then(|| hopefuls.next()).flatten();
        motion.start(lacked(store, parts.unwrap_or(quarters)));
        for (index, &id) in (0..).zip(parts.unwrap_or_default()) {
            let corner = (index % 3 * step, index / 3 * step);
            motion.add_part(&store.records.entries()[id as usize], corner, 2 * step);
        }
        motions.push(motion.finish());
    }
    [quarters, nines].into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}

/// The motions of squares of four leaves.
struct Survey<'a> {
    squares: &'a [Quarters],
    store: &'a Store<Leaf>,
    program: &'a Program,
    motions: &'a mut Vec<Record>,
}

/// The columns of a window that are sound after so many generations.
const fn sound_columns(age: usize) -> u64 {
    u64::MAX >> (2 * age) << age
}

impl Job for Survey<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (mut stack, mut motion) = (Stack::new(), Motion::default());
        leaf::prefetch_leaves(self.store, self.squares);
        for group in self.squares.chunks(Stack::WINDOWS) {
            leaf::fill(&mut stack, self.store, group);
            let (start, mut ever_alive) = (stack.rows, [Words::default(); 64]);
            for age in 0..PERIOD {
                for (ever, now) in ever_alive[age..64 - age].iter_mut().zip(&stack.rows[age..]) {
                    *ever =
                        L::load(ever).or(L::load(now).and(L::splat(sound_columns(age)))).store();
                }
                stack.advance::<L>(self.program, 1, false);
            }
            let mut lacks = [0; Stack::WINDOWS];
            for (index, heading) in HEADINGS.into_iter().enumerate() {
                let mut misfits = L::splat(0);
                for row in PERIOD..64 - PERIOD {
                    let expected = heading.move_along(L::load(&start[heading.source_of(row)]));
                    misfits = misfits.or(expected.xor(L::load(&stack.rows[row])));
                }
                for (lacks, misfits) in lacks.iter_mut().zip(misfits.store().0) {
                    *lacks |= u8::from(misfits & sound_columns(PERIOD) != 0) << index;
                }
            }
            for (window, &lacks) in lacks[..group.len()].iter().enumerate() {
                motion.start(lacks);
                for axis in 0..AXES {
                    if motion.travels_along(axis) {
                        add_lanes(&mut motion, axis, ever_alive.iter().map(|row| row.0[window]));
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
