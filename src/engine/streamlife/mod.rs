//! StreamLife, after an idea of Adam P. Goucher's. Streams of ships that pass each other defeat
//! HashLife's memory, since each offset between them is a new square. So the cells are kept in two
//! layers, which advance apart wherever they provably cannot touch.
//!
//! Where nothing is proved, the usual recursion runs on both layers at once, and its base case
//! merges them, steps the cells and sorts them again. The sorting is a guess, on which only the speed
//! depends. The proof is in `motion.rs`.

mod drift;
mod forecast;
mod heading;
mod motion;
mod sort;
mod survey;

pub(crate) use forecast::has_passing_streams;
use motion::Motion;
use sort::SortedMiddles;

use super::hashlife::store::BASE_LEVEL;
use super::hashlife::{Attempt, Jump, Method, Place, Question, Worker, memo_key};
use crate::base::Work;
use crate::pattern::tree::{EMPTY, NodeId};

pub(crate) const STREAMLIFE: Method = Method(|worker, root, jump| {
    let mut pairs = root.layers.to_vec();
    advance(worker, root.level, &mut pairs, jump)?;
    Ok([pairs[0], pairs[1]])
});

/// A list of pairs is the squares of the first layer and then, in the same order, those of the second.
/// So one call splits or joins both.
fn layers(pairs: &mut [NodeId]) -> [&mut [NodeId]; 2] {
    pairs.split_at_mut(pairs.len() / 2).into()
}

/// Replaces each pair of squares by their middles after `jump`.
fn advance(worker: &mut Worker<'_, '_>, level: u32, pairs: &mut [NodeId], jump: Jump) -> Attempt {
    let (mut apart, mut together) = (worker.list(), worker.list());
    if jump == Jump::longest_at(level) && level <= Motion::HIGHEST_LEVEL {
        worker.settle(survey::question(level), pairs)?;
        let (motion_of, [firsts, seconds]) =
            (survey::motions(worker.store(), level), layers(pairs));
        for (index, (first, second)) in (0..).zip(firsts.iter_mut().zip(seconds)) {
            if [*first, *second] == [EMPTY; 2] {
                continue;
            }
            match motion_of(*first).and_then(|first| Some((first, motion_of(*second)?))) {
                Some((a, b)) if Motion::cannot_touch(a, b) => apart.push(index),
                Some((a, b)) if Motion::cannot_touch(b, a) => {
                    std::mem::swap(first, second);
                    apart.push(index);
                }
                _ => together.push(index),
            }
        }
    } else {
        together.extend(0..pairs.len() as u32 / 2);
    }
    if !apart.is_empty() {
        advance_apart(worker, level, pairs, &apart)?;
    }
    if !together.is_empty() {
        advance_together(worker, level, pairs, &together, jump)?;
    }
    [apart, together].into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}

/// Makes the longest jump for the pairs at `indices`, with each layer by itself.
fn advance_apart(
    worker: &mut Worker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    indices: &[u32],
) -> Attempt {
    let mut squares = worker.list();
    for layer in layers(pairs) {
        squares.extend(indices.iter().map(|&at| layer[at as usize]));
    }
    drift::advance(worker, level, &mut squares)?;
    for (layer, middles) in layers(pairs).into_iter().zip(layers(&mut squares)) {
        indices.iter().zip(middles).for_each(|(&at, middle)| layer[at as usize] = *middle);
    }
    worker.recycle(squares);
    Ok(())
}

fn advance_together(
    worker: &mut Worker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    indices: &[u32],
    jump: Jump,
) -> Attempt {
    let (indices, [first, second]) = (indices.iter().map(|&at| at as usize), layers(pairs));
    let mut ids = worker.list();
    worker.node_keys().0.extend(indices.clone().map(|at| memo_key([first[at], second[at]], jump)));
    worker.intern_memos(level, &mut ids)?;
    worker.settle(Question { level, jump, place: Place::Memo, answer: find_middles }, &ids)?;
    let memos = worker.store().level(level).memos.entries();
    for (at, &id) in indices.zip(&ids) {
        let answers = &memos[id as usize].answers;
        (first[at], second[at]) = (answers[0].get(), answers[1].get());
    }
    worker.recycle(ids);
    Ok(())
}

/// The recursion's two halves, on both layers at once.
fn find_middles(worker: &mut Worker<'_, '_>, question: Question, batch: &[NodeId]) -> Attempt {
    let (Question { level, jump, .. }, mut pairs) = (question, worker.list());
    let memos = worker.store().level(level).memos.entries();
    for layer in 0..2 {
        pairs.extend(batch.iter().map(|&id| memos[id as usize].quarters()[layer]));
    }
    if level == BASE_LEVEL {
        base_cases(worker, &mut pairs, jump)?;
    } else {
        worker.in_two_halves(level, &mut pairs, jump, |worker, pairs, jump| {
            advance(worker, level - 1, pairs, jump)
        })?;
    }
    let (memos, [first, second]) =
        (worker.store().level(level).memos.entries(), layers(&mut pairs));
    for (index, &id) in batch.iter().enumerate() {
        memos[id as usize].answers[1].set(second[index]);
        memos[id as usize].answers[0].set(first[index]);
    }
    worker.recycle(pairs);
    Ok(())
}

fn base_cases(worker: &mut Worker<'_, '_>, pairs: &mut Vec<NodeId>, jump: Jump) -> Attempt {
    let ((generations, odd), brief) = (jump.at_base(), worker.brief);
    let leaves = worker.leaves_of(pairs);
    let ((middles, store), program) = (worker.record_keys(), brief.program);
    let layers = leaves.as_chunks().0.split_at(pairs.len() / 2).into();
    brief.isa.run(SortedMiddles { layers, store, program, generations, odd, middles });
    worker.unreported += pairs.len() as Work / 2 * Work::from(generations) * program.work();
    worker.recycle(leaves);
    worker.intern_leaves(pairs)
}
