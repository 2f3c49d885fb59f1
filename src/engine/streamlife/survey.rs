//! Finding each square's [`Motion`]: by stepping it at the base level, and from its parts above.

use super::heading::{AXES, HEADINGS, Heading, PERIOD, REACH, lane};
use super::motion::Motion;
use crate::base::{Work, ones};
use crate::engine::hashlife::bit_leaf::{self, BASE_LEVEL};
use crate::engine::hashlife::store::{Keys, NOTE, Record, RecordEntry, SECOND_LAYER, Store};
use crate::engine::hashlife::{Attempt, Jump, List, Place, Question, Worker};
use crate::engine::kernel::{Job, Lanes, MOST_LANES, Program, Stack, four, sound_columns};
use crate::pattern::tree::{NodeId, Quarters};

/// Its answer is the id of the motion's record. For a square with no heading, as most are wherever there is
/// work, it is [`SECOND_LAYER`] or more.
pub(super) fn question(level: u32) -> Question {
    Question { level, jump: Jump::longest_at(level), place: Place::Note, answer: find_motions }
}

/// The motion of each square that has been surveyed, if it has a heading.
#[inline]
pub(super) fn motions<'a>(
    store: &'a Store,
    level: u32,
) -> impl Fn(NodeId) -> Option<&'a RecordEntry> {
    let (nodes, records) = (store.nodes(level), store.records.entries());
    move |id| records.get(nodes[id as usize].answers[NOTE].get() as usize)
}

fn find_motions(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let (level, inputs) = (question.level, worker.inputs);
    let mut hopefuls = worker.list(batch.len());
    let mut notes = None;
    if level == BASE_LEVEL {
        let (leaves, program) = (worker.quarters_of(BASE_LEVEL, batch), inputs.stepping);
        notes = Some(worker.intern_records(batch.len(), |store, motions| {
            inputs.isa.run(Survey { squares: leaves.as_chunks().0, store, program, motions });
        })?);
        worker.count((batch.len() * PERIOD) as Work * program.work());
        worker.recycle(leaves);
        hopefuls.copy_from_slice(batch);
    } else {
        list_hopefuls(worker, level, batch, &mut hopefuls)?;
        if !hopefuls.is_empty() {
            notes = Some(motions_from_parts(worker, level, &hopefuls)?);
        }
    }
    let nodes = worker.store().nodes(level);
    let mut found = hopefuls.iter().zip(notes.as_deref().unwrap_or_default()).peekable();
    for id in batch {
        let note = found.next_if(|(hopeful, _)| *hopeful == id);
        nodes[*id as usize].answers[NOTE].set(note.map_or(SECOND_LAYER, |it| *it.1));
    }
    notes.into_iter().chain([hopefuls]).for_each(|list| worker.recycle(list));
    Ok(())
}

/// Lists the squares whose quarters all have a heading, which spares making the other parts of the rest.
fn list_hopefuls(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    hopefuls: &mut List,
) -> Attempt {
    hopefuls.copy_from_slice(squares);
    if drop_ruled_out(worker.store(), level, hopefuls) {
        return Ok(());
    }
    let quarters = worker.quarters_of(level, hopefuls);
    worker.settle(&question(level - 1), &quarters)?;
    worker.recycle(quarters);
    drop_ruled_out(worker.store(), level, hopefuls);
    Ok(())
}

/// Drops the squares that have a quarter which is known to have no heading. Returns whether all the quarters
/// of the rest have been surveyed.
fn drop_ruled_out(store: &Store, level: u32, list: &mut List) -> bool {
    let (nodes, below) = (store.nodes(level), store.nodes(level - 1));
    let (squares, mut count, mut are_all_known) = (&mut list[..], 0, true);
    for index in 0..squares.len() {
        let (mut is_ruled_out, mut are_known) = (false, true);
        for quarter in nodes[squares[index] as usize].quarters() {
            let (note, is_known) = below[quarter as usize].answers[NOTE].read();
            is_ruled_out |= is_known & (note >= SECOND_LAYER);
            are_known &= is_known;
        }
        squares[count] = squares[index];
        count += usize::from(!is_ruled_out);
        are_all_known &= is_ruled_out | are_known;
    }
    list.set_len(count);
    are_all_known
}

/// The nine overlapping parts of a square, each less its rim, cover the square less its own. So it has
/// the headings that all of them have, and the lanes that any has. Returns the note of each square.
fn motions_from_parts(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
) -> Attempt<List> {
    let mut notes = worker.split_in_nine(level, squares)?;
    worker.ask(&question(level - 1), &mut notes)?;
    let step = 1 << (level - 2);
    let motions = worker.intern_records(squares.len(), |store, motions| {
        let (mut motion, records) = (Motion::default(), store.records.entries());
        for (position, nine) in notes.as_chunks::<9>().0.iter().enumerate() {
            let lacked =
                |&note: &NodeId| records.get(note as usize).map_or(u8::MAX, Motion::lacked_by);
            motion.start(nine.iter().map(lacked).fold(0, |all, lacks| all | lacks));
            if !motion.has_heading() {
                motions.put_id(position, SECOND_LAYER);
                continue;
            }
            motion.add_parts(nine, records, step);
            motions.put(position, motion.finish());
        }
    });
    worker.recycle(notes);
    motions
}

/// The motions of squares of four leaves.
struct Survey<'a, 'k> {
    squares: &'a [Quarters],
    store: &'a Store,
    program: &'a Program,
    motions: &'a mut Keys<'k, Record>,
}

impl Job for Survey<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (mut stack, mut motion) = (Stack::<L>::new(), Motion::default());
        bit_leaf::prefetch_leaves(self.store, self.squares);
        for (first, group) in (0..).step_by(L::COUNT).zip(self.squares.chunks(L::COUNT)) {
            bit_leaf::fill(&mut stack, self.store, [group]);
            let (start, mut ever_alive) = (stack.rows, [L::splat(0); 64]);
            for age in 0..PERIOD {
                for (ever, now) in ever_alive[age..64 - age].iter_mut().zip(&stack.rows[age..]) {
                    *ever = ever.or(now.and(L::splat(sound_columns(age))));
                }
                stack.advance(self.program, 1, false);
            }
            // A bit for each row that has a cell. The top bit of a word or of its negative is set unless it is 0.
            let mut has_cells = L::splat(0);
            for &row in &ever_alive {
                let negative = row.xor(L::splat(!0)).add(L::splat(1));
                has_cells = has_cells.west(1).or(row.or(negative).and(L::splat(1 << 63)));
            }
            let mut lacks = [0; MOST_LANES];
            // Written out, so that each heading's shifts are constants.
            let misfits = [
                four!(index => misfits(HEADINGS[index], &start, &stack.rows)),
                four!(index => misfits(HEADINGS[4 + index], &start, &stack.rows)),
            ];
            for (index, misfits) in misfits.as_flattened().iter().enumerate() {
                for (lacks, misfits) in lacks.iter_mut().zip(misfits.lanes()) {
                    *lacks |= u8::from(misfits & sound_columns(PERIOD) != 0) << index;
                }
            }
            for (window, &lacks) in lacks[..group.len()].iter().enumerate() {
                motion.start(lacks);
                if !motion.has_heading() {
                    self.motions.put_id(first + window, SECOND_LAYER);
                    continue;
                }
                for axis in 0..AXES {
                    if motion.travels_along(axis) {
                        let row = |y: usize| ever_alive[y].lanes()[window];
                        add_lanes(&mut motion, axis, has_cells.lanes()[window], row);
                    }
                }
                self.motions.put(first + window, motion.finish());
            }
        }
    }
}

/// The columns in which the cells `after` a period are not those `before` it, moved by `heading`.
#[inline(always)]
fn misfits<L: Lanes>(heading: Heading, before: &[L; 64], after: &[L; 64]) -> L {
    let mut misfits = L::splat(0);
    for row in PERIOD..64 - PERIOD {
        misfits = misfits.or(heading.move_along(before[heading.source_of(row)]).xor(after[row]));
    }
    misfits
}

fn add_lanes(motion: &mut Motion, axis: usize, has_cells: u64, row: impl Fn(usize) -> u64) {
    // Lanes go up by one from each cell of a row to the next, unless the row is a lane.
    let row_is_lane = lane(axis, 1, 0, 64) == lane(axis, 0, 0, 64);
    let mut lanes = ones(has_cells).fold(0, |all, y| {
        all | u128::from(if row_is_lane { 1 } else { row(y as usize) }) << lane(axis, 0, y, 64)
    });
    while lanes != 0 {
        let first = lanes.trailing_zeros();
        let last = first + (lanes >> first).trailing_ones() - 1;
        motion.add_run(axis, first, last + REACH[axis]);
        lanes &= u128::MAX << last << 1;
    }
}
