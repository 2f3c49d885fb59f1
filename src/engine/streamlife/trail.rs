//! The cells that change in a jump, for the trail of History that `hashlife/trail.rs` describes.
//!
//! Both answers of a node are in use here, so changes have memos of their own, and are asked for before the
//! results are. Layers that cannot touch are taken one at a time. A square with a heading needs no results at
//! all, since the changes in the second half of its jump are those of the first, moved along.

use super::heading::HEADINGS;
use super::{advance, drift, is_surveyed, layers, pick_apart, survey};
use crate::engine::hashlife::bit_leaf::BASE_LEVEL;
use crate::engine::hashlife::store::{Layers, Root};
use crate::engine::hashlife::union::{unite, unite_with_middles};
use crate::engine::hashlife::{Attempt, Jump, List, Place, Question, Worker, memo_key, trail};
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// The third word of a memo's key says what was asked. The changes in a jump add this to the kind of jump.
const CHANGES: u32 = 4;

/// The third word for a square that is united with itself, moved by the heading in the fourth word.
const SWEEP: u32 = 9;

pub(super) fn advance_root(worker: &mut Worker<'_, '_>, root: Root, jump: Jump) -> Attempt<Root> {
    let mut pairs = worker.list_of(&root.layers);
    let changes = advance_with_changes(worker, root.level, &mut pairs, jump)?;
    trail::with_marks(worker, root, Root::new(root.level - 1, &pairs), changes[0])
}

/// Replaces each pair of squares by their middles after `jump`, and returns their changes.
fn advance_with_changes(
    worker: &mut Worker<'_, '_>,
    level: u32,
    pairs: &mut List,
    jump: Jump,
) -> Attempt<List> {
    let mut rest = worker.list_of(pairs);
    let drifting = match is_surveyed(level, jump) {
        true => Some(take_drifting(worker, level, &mut rest)?),
        false => None,
    };
    let [firsts, seconds] = layers(&mut rest);
    let mut changes = worker.intern_memos(level, firsts.len(), |_, keys| {
        for (position, (&first, &second)) in firsts.iter().zip(&*seconds).enumerate() {
            keys.put(position, changes_key([first.max(second), first.min(second)], jump));
        }
    })?;
    worker.recycle(rest);
    worker
        .ask(&Question { level, jump, place: Place::Memo, answer: find_changes }, &mut changes)?;
    if let Some(mut drifting) = drifting {
        replace_drifting_by_changes(worker, level, &mut drifting)?;
        for layer in layers(&mut drifting) {
            unite(worker, level - 1, &mut changes, layer)?;
        }
        worker.recycle(drifting);
    }
    advance(worker, level, pairs, jump)?;
    Ok(changes)
}

#[inline]
fn changes_key(layers: Layers, jump: Jump) -> Quarters {
    let mut key = memo_key(layers, jump);
    key[2] += CHANGES * u32::from(layers != [EMPTY; 2]);
    key
}

/// Moves to a new list, at the same places, the squares that have a heading and that no other layer can touch.
fn take_drifting(worker: &mut Worker<'_, '_>, level: u32, pairs: &mut List) -> Attempt<List> {
    worker.settle(&survey::question(level), pairs)?;
    let count = pairs.len() / 2;
    let (mut drifting, mut together, mut apart) =
        (worker.list(2 * count), worker.list(count), worker.list(count));
    drifting.fill(EMPTY);
    let mut take = |pairs: &mut List, index: usize| {
        for at in [index, count + index] {
            drifting[at] = std::mem::take(&mut pairs[at]);
        }
    };
    let mut with_two_layers = 0;
    for index in 0..count {
        let (first, second) = (pairs[index], pairs[count + index]);
        if first.min(second) != EMPTY {
            together[with_two_layers] = index as u32;
            with_two_layers += 1;
        } else if survey::motions(worker.store(), level)(first.max(second)).is_some() {
            take(pairs, index);
        }
    }
    together.set_len(with_two_layers);
    pick_apart(worker.store(), level, pairs, &mut together, &mut apart);
    apart.iter().for_each(|&index| take(pairs, index as usize));
    worker.recycle(together);
    worker.recycle(apart);
    Ok(drifting)
}

fn find_changes(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let Question { level, jump, .. } = *question;
    let pairs = worker.layers_of_memos(level, batch, 2);
    let changes = if level == BASE_LEVEL {
        trail::base_cases(worker, pairs.split_at(batch.len()).into(), jump, false)?
    } else {
        let (middles, changes) =
            trail::in_two_halves(worker, level, &pairs, jump, |worker, parts, jump| {
                advance_with_changes(worker, level - 1, parts, jump)
            })?;
        worker.recycle(middles);
        changes
    };
    worker.recycle(pairs);
    worker.record_memos(level, batch, changes);
    Ok(())
}

/// Replaces each square, which has a heading, by its changes in the longest jump.
fn replace_drifting_by_changes(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &mut List,
) -> Attempt {
    let jump = Jump::longest_at(level);
    let memos = worker.intern_memos(level, squares.len(), |_, keys| {
        for (position, &id) in squares.iter().enumerate() {
            keys.put(position, changes_key([id, EMPTY], jump));
        }
    })?;
    worker.recycle(std::mem::replace(squares, memos));
    worker.ask(
        &Question { level, jump, place: Place::Memo, answer: find_changes_of_drifting },
        squares,
    )
}

fn find_changes_of_drifting(
    worker: &mut Worker<'_, '_>,
    question: &Question,
    batch: &[NodeId],
) -> Attempt {
    let Question { level, jump, .. } = *question;
    let squares = worker.layers_of_memos(level, batch, 1);
    let changes = match level {
        BASE_LEVEL => trail::base_cases(worker, [&squares, &[]], jump, false)?,
        _ => sweep_first_half(worker, level, &squares)?,
    };
    worker.recycle(squares);
    worker.record_memos(level, batch, changes);
    Ok(())
}

/// Returns the changes of squares that have a heading, from those of their nine parts in the first half of the jump.
fn sweep_first_half(worker: &mut Worker<'_, '_>, level: u32, squares: &[NodeId]) -> Attempt<List> {
    let mut nines = worker.split_in_nine(level, squares)?;
    // The parts have headings too, but a collection may have dropped the records of them.
    worker.settle(&survey::question(level - 1), &nines)?;
    replace_drifting_by_changes(worker, level - 1, &mut nines)?;
    let fours = worker.join_nines_in_fours(level - 1, nines)?;
    let mut swept = worker.intern_memos(level - 1, fours.len(), |store, keys| {
        for (position, &id) in fours.iter().enumerate().filter(|&(_, &id)| id != EMPTY) {
            let heading = drift::heading_of(store, level, squares[position / 4]);
            keys.put(position, [id, EMPTY, SWEEP, heading as u32]);
        }
    })?;
    worker.recycle(fours);
    let jump = Jump::longest_at(level - 1);
    worker.ask(
        &Question { level: level - 1, jump, place: Place::Memo, answer: find_sweeps },
        &mut swept,
    )?;
    worker.join_fours(level - 1, swept)
}

/// Unites the middle of each square with what the longest jump would move there.
fn find_sweeps(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let level = question.level;
    let squares = worker.layers_of_memos(level, batch, 1);
    let moved = drift::drifted(worker, level, &squares, |store, index| {
        let key = store.level(level).memos.entries()[batch[index] as usize].quarters();
        HEADINGS[key[3] as usize]
    })?;
    let quarters = worker.quarters_of(level, &squares);
    let swept =
        unite_with_middles(worker, level - 1, &moved, |index| quarters.as_chunks().0[index])?;
    [squares, moved, quarters].into_iter().for_each(|list| worker.recycle(list));
    worker.record_memos(level, batch, swept);
    Ok(())
}
