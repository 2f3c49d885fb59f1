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
mod trail;

use std::hint::select_unpredictable;

pub(crate) use forecast::has_passing_streams;
use motion::Motion;
use sort::SortedMiddles;

use super::hashlife::bit_leaf::BASE_LEVEL;
use super::hashlife::store::{NOTE, RESULT, Root, SECOND_LAYER, Store};
use super::hashlife::{Attempt, Jump, List, Method, Place, Question, SQUARE, Worker, memo_key};
use crate::base::Work;
use crate::pattern::tree::{EMPTY, NodeId};
use crate::rule::Rule;

impl Method {
    /// StreamLife. Under History and Super, it keeps a trail too.
    pub(crate) fn streamlife(rule: &Rule) -> Self {
        Self(if rule.is_marked() { trail::advance_root } else { advance_root })
    }
}

fn advance_root(worker: &mut Worker<'_, '_>, root: Root, jump: Jump) -> Attempt<Root> {
    let mut pairs = worker.list_of(&root.layers);
    advance(worker, root.level, &mut pairs, jump)?;
    Ok(Root::new(root.level - 1, &pairs))
}

/// Whether anything can be proved about the motion of a square in this jump.
fn is_surveyed(level: u32, jump: Jump) -> bool {
    jump == Jump::longest_at(level) && level <= Motion::HIGHEST_LEVEL
}

/// A list of pairs is the squares of the first layer and then, in the same order, those of the second.
/// So one call splits or joins both.
fn layers(pairs: &mut [NodeId]) -> [&mut [NodeId]; 2] {
    pairs.split_at_mut(pairs.len() / 2).into()
}

/// Replaces each pair of squares by their middles after `jump`.
fn advance(worker: &mut Worker<'_, '_>, level: u32, pairs: &mut [NodeId], jump: Jump) -> Attempt {
    let mut apart = worker.list(pairs.len() / 2);
    let mut together = worker.list(pairs.len() / 2);
    let is_surveyed = is_surveyed(level, jump);
    if is_surveyed {
        worker.settle(&survey::question(level), pairs)?;
        take_known_middles(worker.store(), level, pairs, &mut together);
        pick_apart(worker.store(), level, pairs, &mut together, &mut apart);
    } else {
        apart.set_len(0);
        (0..).zip(together.iter_mut()).for_each(|(index, place)| *place = index);
    }
    if !apart.is_empty() {
        advance_apart(worker, level, pairs, &apart)?;
    }
    if !together.is_empty() {
        advance_together(worker, level, pairs, &together, jump, is_surveyed)?;
    }
    worker.recycle(together);
    worker.recycle(apart);
    Ok(())
}

/// Replaces by its middles each pair that is one square whose result is known, as most are. Lists the indices
/// of the `rest`.
fn take_known_middles(store: &Store, level: u32, pairs: &mut [NodeId], rest: &mut List) {
    let (nodes, records) = (store.nodes(level), store.records.entries());
    let ([firsts, seconds], indices, mut count) = (layers(pairs), &mut rest[..], 0);
    // There is no branch here, since no predictor could tell the kinds of pair apart.
    for (index, (first, second)) in firsts.iter_mut().zip(seconds).enumerate() {
        let answers = &nodes[(*first).max(*second) as usize].answers;
        let (result, is_known) = answers[RESULT].read();
        let note = answers[NOTE].get();
        let record = select_unpredictable(note < SECOND_LAYER, note, EMPTY);
        let middles = select_unpredictable(
            Motion::belongs_in_second_layer(&records[record as usize]),
            [EMPTY, result],
            [result, note.saturating_sub(SECOND_LAYER)],
        );
        let is_taken = is_known & ((*first).min(*second) == EMPTY);
        [*first, *second] = select_unpredictable(is_taken, middles, [*first, *second]);
        indices[count] = index as u32;
        count += usize::from(!is_taken);
    }
    rest.set_len(count);
}

/// Moves to `apart` the indices of the pairs whose layers cannot touch.
fn pick_apart(
    store: &Store,
    level: u32,
    pairs: &mut [NodeId],
    together: &mut List,
    apart: &mut List,
) {
    let (motion_of, [firsts, seconds]) = (survey::motions(store, level), layers(pairs));
    let (indices, mut together_count, mut apart_count) = (&mut together[..], 0, 0);
    for place in 0..indices.len() {
        let index = indices[place];
        let (first, second) = (&mut firsts[index as usize], &mut seconds[index as usize]);
        match motion_of(*first).zip(motion_of(*second)) {
            Some((a, b)) if Motion::cannot_touch(a, b) => {}
            Some((a, b)) if Motion::cannot_touch(b, a) => std::mem::swap(first, second),
            _ => {
                indices[together_count] = index;
                together_count += 1;
                continue;
            }
        }
        apart[apart_count] = index;
        apart_count += 1;
    }
    together.set_len(together_count);
    apart.set_len(apart_count);
}

/// Makes the longest jump for the pairs at `indices`, with each layer by itself.
fn advance_apart(
    worker: &mut Worker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    indices: &[u32],
) -> Attempt {
    let (mut squares, [firsts, seconds]) = (worker.list(2 * indices.len()), layers(pairs));
    for (pair, &at) in squares.as_chunks_mut().0.iter_mut().zip(indices) {
        *pair = [firsts[at as usize], seconds[at as usize]];
    }
    drift::advance(worker, level, &mut squares)?;
    for (&[first, second], &at) in squares.as_chunks().0.iter().zip(indices) {
        firsts[at as usize] = first;
        seconds[at as usize] = second;
    }
    worker.recycle(squares);
    Ok(())
}

/// Advances the pairs at `indices` with both layers at once.
///
/// If they were surveyed, a pair with one empty layer is a square with no heading. Nothing else asks for
/// the result of such a square, so it holds both layers of its middle itself, which spares it a memo.
fn advance_together(
    worker: &mut Worker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    indices: &[u32],
    jump: Jump,
    is_surveyed: bool,
) -> Attempt {
    let (indices, [firsts, seconds]) = (indices.iter().map(|&at| at as usize), layers(pairs));
    let ids = worker.intern_memos(level, indices.len(), |_, keys| {
        for (position, at) in indices.clone().enumerate() {
            let (first, second) = (firsts[at], seconds[at]);
            let is_alone = is_surveyed & (first.min(second) == EMPTY);
            keys.put_id(position, select_unpredictable(is_alone, SQUARE | first | second, EMPTY));
            let layers = select_unpredictable(is_alone, [EMPTY; 2], [first, second]);
            keys.put(position, memo_key(layers, jump));
        }
    })?;
    let question = Question { level, jump, place: Place::Memo, answer: find_middles };
    worker.settle(&question, &ids)?;
    let answers = question.answers(worker.store());
    for (at, &id) in indices.zip(&*ids) {
        let answers = &answers.node(id).answers;
        firsts[at] = answers[RESULT].get();
        seconds[at] = answers[NOTE].get() - SECOND_LAYER;
    }
    worker.recycle(ids);
    Ok(())
}

/// The recursion's two halves, on both layers at once.
fn find_middles(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let (Question { level, jump, .. }, mut pairs) = (*question, worker.list(2 * batch.len()));
    let (answers, [firsts, seconds]) = (question.answers(worker.store()), layers(&mut pairs));
    for ((first, second), &id) in firsts.iter_mut().zip(seconds).zip(batch) {
        let [a, b, ..] = answers.node(id).quarters();
        [*first, *second] = select_unpredictable(id & SQUARE != 0, [id & !SQUARE, EMPTY], [a, b]);
    }
    let middles = if level == BASE_LEVEL {
        base_cases(worker, &pairs, jump)?
    } else {
        worker.in_two_halves(level, &pairs, jump, |worker, pairs, jump| {
            advance(worker, level - 1, pairs, jump)
        })?
    };
    question.record_pairs(worker.store(), batch, middles.split_at(batch.len()).into());
    worker.recycle(middles);
    worker.recycle(pairs);
    Ok(())
}

fn base_cases(worker: &mut Worker<'_, '_>, pairs: &[NodeId], jump: Jump) -> Attempt<List> {
    let ((generations, odd), inputs) = (jump.at_base(BASE_LEVEL), worker.inputs);
    let (leaves, program) = (worker.quarters_of(BASE_LEVEL, pairs), inputs.stepping);
    let layers = leaves.as_chunks().0.split_at(pairs.len() / 2).into();
    let middles = worker.intern_leaves(pairs.len(), |store, middles| {
        inputs.isa.run(SortedMiddles { layers, store, program, generations, odd, middles });
    });
    worker.count(pairs.len() as Work / 2 * Work::from(generations) * program.work());
    worker.recycle(leaves);
    middles
}
