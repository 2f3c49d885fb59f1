//! StreamLife, after an idea of Adam P. Goucher's. Streams of ships that pass each other defeat
//! HashLife's memory, since each offset between them is a new square. So the cells are kept in two
//! layers, which advance apart wherever they provably cannot touch.
//!
//! Where nothing is proved, the usual recursion runs on both layers at once, and its base case
//! merges them, steps the cells and sorts them again. The sorting is a guess, on which only the speed
//! depends. The proof is in `motion.rs`.

mod drift;
mod heading;
mod motion;
mod sort;
mod survey;

use motion::Motion;
use sort::SortedMiddles;

use super::jumps::{Attempt, Jump, Method, Place, Question, Worker, memo_key};
use super::store::{BASE_LEVEL, NOTE, RESULT};
use crate::budget::Work;
use crate::tree::{EMPTY, NodeId};

pub(crate) const STREAMLIFE: Method = Method(|worker, root, jump| {
    let mut layers = root.layers.map(|id| vec![id]);
    advance(worker, root.level, &mut layers, jump)?;
    Ok(layers.map(|squares| squares[0]))
});

/// A list of squares of the first layer, and of those that lie on them in the second.
type LayerLists = [Vec<NodeId>; 2];

/// Replaces each pair of squares by their middles after `jump`.
fn advance(
    worker: &mut Worker<'_, '_>,
    level: u32,
    layers: &mut LayerLists,
    jump: Jump,
) -> Attempt {
    let (mut apart, mut together) = (worker.list(), worker.list());
    if jump == Jump::longest_at(level) && level <= Motion::HIGHEST_LEVEL {
        for squares in &*layers {
            worker.settle(survey::question(level), squares)?;
        }
        let (nodes, records) = (worker.store().nodes(level), worker.store().records.entries());
        let motion = |id: NodeId| &records[nodes[id as usize].answers[NOTE].get() as usize];
        for (index, (&first, &second)) in (0..).zip(layers[0].iter().zip(&layers[1])) {
            match [first, second] {
                [EMPTY, EMPTY] => {}
                _ if Motion::cannot_touch(motion(first), motion(second)) => apart.push(index),
                _ => together.push(index),
            }
        }
    } else {
        together.extend(0..layers[0].len() as u32);
    }
    advance_apart(worker, level, layers, &apart)?;
    advance_together(worker, level, layers, &together, jump)?;
    [apart, together].into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}

/// Makes the longest jump for the pairs at `indices`, one layer at a time.
fn advance_apart(
    worker: &mut Worker<'_, '_>,
    level: u32,
    layers: &mut LayerLists,
    indices: &[u32],
) -> Attempt {
    if indices.is_empty() {
        return Ok(());
    }
    let mut squares = worker.list();
    layers.iter().for_each(|layer| squares.extend(indices.iter().map(|&at| layer[at as usize])));
    drift::advance(worker, level, &mut squares)?;
    for (layer, middles) in layers.iter_mut().zip(squares.chunks(indices.len())) {
        indices.iter().zip(middles).for_each(|(&at, &middle)| layer[at as usize] = middle);
    }
    worker.recycle(squares);
    Ok(())
}

fn advance_together(
    worker: &mut Worker<'_, '_>,
    level: u32,
    [first, second]: &mut LayerLists,
    indices: &[u32],
    jump: Jump,
) -> Attempt {
    let (indices, mut ids) = (indices.iter().map(|&at| at as usize), worker.list());
    worker.node_keys().0.extend(indices.clone().map(|at| memo_key([first[at], second[at]], jump)));
    worker.intern_memos(level, &mut ids)?;
    worker.settle(Question { level, jump, place: Place::Memo, answer: find_middles }, &ids)?;
    let memos = worker.store().level(level).memos.entries();
    for (at, &id) in indices.zip(&ids) {
        [first[at], second[at]] = memos[id as usize].answers.each_ref().map(|answer| answer.get());
    }
    worker.recycle(ids);
    Ok(())
}

/// The recursion's two halves, on both layers at once.
fn find_middles(worker: &mut Worker<'_, '_>, question: Question, batch: &[NodeId]) -> Attempt {
    let (Question { level, jump, .. }, mut layers) = (question, [worker.list(), worker.list()]);
    let memos = worker.store().level(level).memos.entries();
    for (layer, squares) in layers.iter_mut().enumerate() {
        squares.extend(batch.iter().map(|&id| memos[id as usize].quarters()[layer]));
    }
    if level == BASE_LEVEL {
        base_cases(worker, &mut layers, jump)?;
    } else {
        let (first_half, second_half) = worker.brief.plan.halves(level, jump);
        if let Some(first_half) = first_half {
            layers.iter_mut().try_for_each(|squares| worker.split_in_nine(level, squares))?;
            advance(worker, level - 1, &mut layers, first_half)?;
        } else {
            layers.iter_mut().try_for_each(|squares| worker.take_nine_middles(level, squares))?;
        }
        layers.iter_mut().try_for_each(|squares| worker.join_nines_in_fours(level - 1, squares))?;
        advance(worker, level - 1, &mut layers, second_half)?;
        layers.iter_mut().try_for_each(|squares| worker.join_fours(level - 1, squares))?;
    }
    let memos = worker.store().level(level).memos.entries();
    for (&id, (&first, &second)) in batch.iter().zip(layers[0].iter().zip(&layers[1])) {
        memos[id as usize].answers[1].set(second);
        memos[id as usize].answers[RESULT].set(first);
    }
    layers.into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}

fn base_cases(worker: &mut Worker<'_, '_>, layers: &mut LayerLists, jump: Jump) -> Attempt {
    let ((generations, odd), brief) = (jump.at_base(), worker.brief);
    let (leaves, mut ids) = (layers.each_ref().map(|it| worker.leaves_of(it)), worker.list());
    let ((middles, store), program) = (worker.record_keys(), brief.program);
    let layers_of_leaves = leaves.each_ref().map(|leaves| leaves.as_chunks().0);
    brief.isa.run(SortedMiddles {
        layers: layers_of_leaves,
        store,
        program,
        generations,
        odd,
        middles,
    });
    worker.unreported += layers[0].len() as Work * Work::from(generations) * program.work();
    worker.intern_leaves(&mut ids)?;
    for (layer, squares) in layers.iter_mut().enumerate() {
        squares.iter_mut().zip(ids.chunks_exact(2)).for_each(|(id, pair)| *id = pair[layer]);
    }
    leaves.into_iter().chain([ids]).for_each(|list| worker.recycle(list));
    Ok(())
}
