//! History without a boundary, as an ordinary two-state run and a record of which cells have changed.
//!
//! The live cells then do not depend on the markings. So they stay in the layers, where HashLife and
//! StreamLife learn them as they would under the two-state rule. The root's two *marks* hold the rest: the
//! *trail*, which is the cells that have changed, and the cells that are marked.
//!
//! | State | Alive | In the trail | Marked |
//! |---|---|---|---|
//! | 0 | No | No | No |
//! | 1 | Yes | Either | No |
//! | 2 | No | Yes | No |
//! | 3 | Yes | Yes | Yes |
//! | 4 | No | Either | Yes |
//! | 5 | Yes | No | Yes |
//!
//! A jump adds its *changes* to the trail. The changes of a square are the cells of its middle that change
//! at any time in the jump. They are found by the same recursion as its result, as the union of the changes
//! in the two halves of the jump, and are remembered likewise.

use super::bit_leaf::{self, BASE_LEVEL, BitLeaf, LEAF_LEVEL};
use super::list::List;
use super::pace::Jump;
use super::question::{Attempt, Place, Question};
use super::recursion::{self, Recursion, memo_key};
use super::store::{Key, Keys, Layers, RESULT, Root, Store, UNION};
use super::worker::Worker;
use crate::base::Work;
use crate::engine::kernel::{Job, Lanes, Program};
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// Added to the kind of jump in a memo's key, to ask for the changes and not the result.
const CHANGES: u32 = 4;

/// Returns the middle of the root after `jump`, with the changes added to its trail.
pub(super) fn advance_root<R: Recursion<BitLeaf>>(
    worker: &mut Worker<'_, '_>,
    root: Root,
    jump: Jump,
) -> Attempt<Root> {
    let mut layers = worker.list(R::LAYERS);
    layers.copy_from_slice(&root.layers[..R::LAYERS]);
    let changes = changes_of::<R>(worker, root.level, &mut layers, jump)?;
    let middle = recursion::advance_root::<BitLeaf, R>(worker, root, jump)?;
    let mut marks = worker.intern_squares(middle.level, 2, |store, keys| {
        for (position, id) in root.marks.into_iter().enumerate() {
            keys.put(position, middle_of(store, middle.level, store.quarters(root.level, id)));
        }
    })?;
    unite(worker, middle.level, &mut marks[..1], &changes)?;
    Ok(Root { marks: [marks[0], marks[1]], ..middle })
}

/// The quarters of the square at the middle of four squares of `level`.
#[inline]
fn middle_of(store: &Store, level: u32, four: Quarters) -> Quarters {
    std::array::from_fn(|index| store.quarters(level, four[index])[3 - index])
}

/// Returns the changes of each square in `jump`. The list has the squares of one layer after those of another,
/// and the two layers of a square may trade places.
fn changes_of<R: Recursion<BitLeaf>>(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &mut List,
    jump: Jump,
) -> Attempt<List> {
    let count = squares.len() / R::LAYERS;
    let apart = R::find_apart(worker, level, squares, jump)?;
    let (firsts, seconds) = squares.split_at(count);
    let mut changes = worker.intern_memos(level, count + apart.len(), |_, keys| {
        let mut apart = apart.iter().enumerate().peekable();
        for (index, &first) in firsts.iter().enumerate() {
            let second = seconds.get(index).copied().unwrap_or(EMPTY);
            // Layers that cannot touch are asked about one at a time, since each alone is far more likely
            // to be known.
            if let Some((extra, _)) = apart.next_if(|&(_, &at)| at as usize == index) {
                keys.put(index, changes_key([first, EMPTY], jump));
                keys.put(count + extra, changes_key([second, EMPTY], jump));
            } else {
                keys.put(index, changes_key([first.max(second), first.min(second)], jump));
            }
        }
    })?;
    let question = Question { level, jump, place: Place::Memo, answer: find_changes::<R> };
    worker.ask(&question, &mut changes)?;
    if !apart.is_empty() {
        let mut united = worker.list(apart.len());
        for (id, &at) in united.iter_mut().zip(&*apart) {
            *id = changes[at as usize];
        }
        unite(worker, level - 1, &mut united, &changes[count..])?;
        for (&id, &at) in united.iter().zip(&*apart) {
            changes[at as usize] = id;
        }
        changes.set_len(count);
        worker.recycle(united);
    }
    worker.recycle(apart);
    Ok(changes)
}

#[inline]
fn changes_key(layers: Layers, jump: Jump) -> Quarters {
    let mut key = memo_key(layers, jump);
    key[2] += CHANGES * u32::from(layers != [EMPTY; 2]);
    key
}

fn find_changes<R: Recursion<BitLeaf>>(
    worker: &mut Worker<'_, '_>,
    question: &Question,
    batch: &[NodeId],
) -> Attempt {
    let Question { level, jump, .. } = *question;
    let mut squares = worker.list(R::LAYERS * batch.len());
    let memos = worker.store().level(level).memos.entries();
    for (layer, squares) in squares.chunks_exact_mut(batch.len()).enumerate() {
        for (square, &id) in squares.iter_mut().zip(batch) {
            *square = memos[id as usize].quarters()[layer];
        }
    }
    let changes = match level {
        BASE_LEVEL => base_cases(worker, &squares, batch.len(), jump)?,
        _ => in_two_halves::<R>(worker, level, &squares, jump)?,
    };
    worker.recycle(squares);
    record(worker, level, batch, changes);
    Ok(())
}

fn record(worker: &mut Worker<'_, '_>, level: u32, batch: &[NodeId], answers: List) {
    let memos = worker.store().level(level).memos.entries();
    for (&id, &answer) in batch.iter().zip(&*answers) {
        memos[id as usize].answers[RESULT].set(answer);
    }
    worker.recycle(answers);
}

fn in_two_halves<R: Recursion<BitLeaf>>(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    jump: Jump,
) -> Attempt<List> {
    let (first_half, second_half) = worker.halves(level, jump);
    let (nines, early) = match first_half {
        Some(first_half) => {
            let mut nines = worker.split_in_nine(level, squares)?;
            let early = changes_of::<R>(worker, level - 1, &mut nines, first_half)?;
            R::advance(worker, level - 1, &mut nines, first_half)?;
            (nines, Some(early))
        }
        None => (worker.take_nine_middles(level, squares)?, None),
    };
    let mut fours = worker.join_nines_in_fours(level - 1, nines)?;
    let mut changes = changes_of::<R>(worker, level - 1, &mut fours, second_half)?;
    worker.recycle(fours);
    if let Some(early) = early {
        let both = unite_halves(worker, level - 2, &early, &changes)?;
        worker.recycle(std::mem::replace(&mut changes, both));
        worker.recycle(early);
    }
    worker.join_fours(level - 1, changes)
}

/// Returns the quarters of each square's changes. `early` has three by three squares of `level` for the first
/// half of the jump, and `late` has two by two for the second, which lie over the middle of those.
fn unite_halves(
    worker: &mut Worker<'_, '_>,
    level: u32,
    early: &[NodeId],
    late: &[NodeId],
) -> Attempt<List> {
    let early_around = |position: usize| {
        let corner = position / 4 * 9 + position / 2 % 2 * 3 + position % 2;
        [0, 1, 3, 4].map(|offset| early[corner + offset])
    };
    if level == LEAF_LEVEL {
        return worker.intern_leaves(late.len(), |store, keys| {
            for (position, &late) in late.iter().enumerate() {
                match early_around(position) {
                    [EMPTY, EMPTY, EMPTY, EMPTY] => keys.put_id(position, late),
                    around => {
                        let early = bit_leaf::cut_out(store, around, 16, 16);
                        keys.put(position, with_cells_of(early, store, late));
                    }
                }
            }
        });
    }
    let (mut firsts, mut seconds) = (worker.list(4 * late.len()), worker.list(4 * late.len()));
    let quarters = firsts.as_chunks_mut().0.iter_mut().zip(seconds.as_chunks_mut().0);
    for (position, (first, second)) in quarters.enumerate() {
        *first = middle_of(worker.store(), level, early_around(position));
        *second = worker.store().quarters(level, late[position]);
    }
    unite(worker, level - 1, &mut firsts, &seconds)?;
    worker.recycle(seconds);
    worker.join_fours(level, firsts)
}

#[inline]
fn with_cells_of(leaf: BitLeaf, store: &Store, other: NodeId) -> BitLeaf {
    std::array::from_fn(|index| leaf[index] | store.leaf(other).word(index))
}

/// Replaces each of `firsts` by its union with one of `seconds`.
fn unite(
    worker: &mut Worker<'_, '_>,
    level: u32,
    firsts: &mut [NodeId],
    seconds: &[NodeId],
) -> Attempt {
    // The other unions are the square with the greater id.
    let is_new = |first: NodeId, second: NodeId| first != second && first.min(second) != EMPTY;
    let pairs = firsts.iter().zip(seconds).enumerate();
    let new = pairs.filter(|&(_, (&first, &second))| is_new(first, second));
    let unions = if level == LEAF_LEVEL {
        worker.intern_leaves(firsts.len(), |store, keys| {
            for (position, (&first, &second)) in new {
                keys.put(position, with_cells_of(BitLeaf::of(store.leaf(first)), store, second));
            }
        })?
    } else {
        let mut unions = worker.intern_memos(level, firsts.len(), |_, keys| {
            for (position, (&first, &second)) in new {
                keys.put(position, [first.min(second), first.max(second), UNION, 0]);
            }
        })?;
        let jump = Jump::longest_at(level);
        worker
            .ask(&Question { level, jump, place: Place::Memo, answer: find_unions }, &mut unions)?;
        unions
    };
    for ((first, &second), &union) in firsts.iter_mut().zip(seconds).zip(&*unions) {
        *first = if union == EMPTY { second.max(*first) } else { union };
    }
    worker.recycle(unions);
    Ok(())
}

fn find_unions(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let level = question.level;
    let (mut firsts, mut seconds) = (worker.list(4 * batch.len()), worker.list(4 * batch.len()));
    let (store, memos) = (worker.store(), worker.store().level(level).memos.entries());
    let quarters = firsts.as_chunks_mut().0.iter_mut().zip(seconds.as_chunks_mut().0);
    for ((first, second), &id) in quarters.zip(batch) {
        let key = memos[id as usize].quarters();
        *first = store.quarters(level, key[0]);
        *second = store.quarters(level, key[1]);
    }
    unite(worker, level - 1, &mut firsts, &seconds)?;
    worker.recycle(seconds);
    let unions = worker.join_fours(level, firsts)?;
    record(worker, level, batch, unions);
    Ok(())
}

/// Returns the changes of `count` squares of four leaves, which are listed in one layer or in two.
fn base_cases(
    worker: &mut Worker<'_, '_>,
    squares: &[NodeId],
    count: usize,
    jump: Jump,
) -> Attempt<List> {
    let ((generations, _), inputs) = (jump.at_base(BASE_LEVEL), worker.inputs);
    let (leaves, program) = (worker.leaves_of(squares), inputs.stepping);
    let (firsts, seconds) = leaves.as_chunks().0.split_at(count);
    let changes = worker.intern_leaves(count, |store, changes| {
        inputs.isa.run(BaseCases { firsts, seconds, store, program, generations, changes });
    });
    worker.count(count as Work * Work::from(generations) * program.work());
    worker.recycle(leaves);
    changes
}

struct BaseCases<'a, 'k> {
    firsts: &'a [Quarters],
    /// Empty if there is no second layer.
    seconds: &'a [Quarters],
    store: &'a Store,
    program: &'a Program,
    generations: u32,
    changes: &'a mut Keys<'k, BitLeaf>,
}

impl Job for BaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { firsts, seconds, store, program, generations, changes } = self;
        let (leaves, mut rows) = (store.leaves.entries(), [L::splat(0); 64]);
        bit_leaf::prefetch_leaves(store, firsts);
        for (start, group) in (0..).step_by(L::COUNT).zip(firsts.chunks(L::COUNT)) {
            match seconds {
                [] => bit_leaf::fill_rows(&mut rows, leaves, [group]),
                _ => bit_leaf::fill_rows(&mut rows, leaves, [group, &seconds[start..]]),
            }
            let (first, mut changed) = (rows, [L::splat(0); 64]);
            for age in 0..generations as usize {
                // History has no B0, so odd and even generations are alike.
                program.advance(&mut rows[age..64 - age], 1, false);
                for row in 16..48 {
                    changed[row] = changed[row].or(rows[row].xor(first[row]));
                }
            }
            let words = bit_leaf::middles(&changed);
            for lane in 0..group.len() {
                changes.put(start + lane, bit_leaf::in_lane(&words, lane));
            }
        }
    }
}
