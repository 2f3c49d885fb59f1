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
//! in the two halves of the jump. HashLife keeps them beside the result, where StreamLife would keep a second
//! layer.

use super::bit_leaf::{self, BASE_LEVEL, BitLeaf};
use super::list::List;
use super::pace::Jump;
use super::question::{Attempt, Place, Question};
use super::store::{Keys, NOTE, RESULT, Root, SECOND_LAYER, Store};
use super::union::unite_with_middles;
use super::worker::Worker;
use crate::base::Work;
use crate::engine::kernel::{Job, Lanes, Program};
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// HashLife's way to find the middle of a root that has a trail.
pub(super) fn advance_root(worker: &mut Worker<'_, '_>, root: Root, jump: Jump) -> Attempt<Root> {
    let mut squares = worker.list_of(&root.layers[..1]);
    let changes = advance(worker, root.level, &mut squares, jump)?;
    with_marks(worker, root, Root::new(root.level - 1, &squares), changes[0])
}

/// Gives `middle`, the layers of `root` after a jump, the marks of that root with the jump's `changes` added.
pub(crate) fn with_marks(
    worker: &mut Worker<'_, '_>,
    root: Root,
    middle: Root,
    changes: NodeId,
) -> Attempt<Root> {
    let old = root.marks.map(|id| worker.store().quarters(root.level, id));
    let marks = unite_with_middles(worker, middle.level, &[changes, EMPTY], |index| old[index])?;
    Ok(Root { marks: [marks[0], marks[1]], ..middle })
}

/// Replaces each square by its middle after `jump`, and returns their changes.
fn advance(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &mut List,
    jump: Jump,
) -> Attempt<List> {
    let place = if jump == Jump::longest_at(level) { Place::Result } else { Place::Memo };
    if place == Place::Memo {
        worker.replace_by_memos(level, squares, jump)?;
    }
    let question = Question { level, jump, place, answer: find_middles };
    worker.settle(&question, squares)?;
    let mut changes = worker.list(squares.len());
    let answers = question.answers(worker.store());
    for (square, changes) in squares.iter_mut().zip(&mut *changes) {
        let answers = &answers.node(*square).answers;
        *square = answers[RESULT].get();
        // The note of the empty square is the empty record.
        *changes = answers[NOTE].get().saturating_sub(SECOND_LAYER);
    }
    Ok(changes)
}

fn find_middles(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let Question { level, jump, place, .. } = *question;
    let squares = match place {
        Place::Memo => worker.layers_of_memos(level, batch, 1),
        _ => worker.list_of(batch),
    };
    let (middles, changes) = if level == BASE_LEVEL {
        let both = base_cases(worker, [&squares, &[]], jump, true)?;
        (worker.list_of(&both[batch.len()..]), both)
    } else {
        in_two_halves(worker, level, &squares, jump, |worker, parts, jump| {
            advance(worker, level - 1, parts, jump)
        })?
    };
    question.record_pairs(worker.store(), batch, [&middles, &changes]);
    [squares, middles, changes].into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}

/// Returns the middles of some squares after `jump`, and their changes. `advance_parts` replaces the squares of
/// the level below by their middles, and returns their changes.
#[inline]
pub(crate) fn in_two_halves(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    jump: Jump,
    advance_parts: impl Fn(&mut Worker<'_, '_>, &mut List, Jump) -> Attempt<List>,
) -> Attempt<(List, List)> {
    let (mut early, mut late) = (None, None);
    let middles = worker.in_two_halves(level, squares, jump, |worker, parts, jump| {
        early = late.replace(advance_parts(worker, parts, jump)?);
        Ok(())
    })?;
    let mut quarters = late.unwrap_or_default();
    if let Some(early) = early {
        // Each square has three by three early parts. Its two by two late ones lie over the middle of those.
        let early_around = |position: usize| {
            let corner = position / 4 * 9 + position / 2 % 2 * 3 + position % 2;
            [early[corner], early[corner + 1], early[corner + 3], early[corner + 4]]
        };
        let both = unite_with_middles(worker, level - 2, &quarters, early_around)?;
        worker.recycle(std::mem::replace(&mut quarters, both));
        worker.recycle(early);
    }
    Ok((middles, worker.join_fours(level - 1, quarters)?))
}

/// Returns the changes of squares of four leaves, and after those their middles if it is to `list_middles`. The
/// list of the second layer may be empty.
pub(crate) fn base_cases(
    worker: &mut Worker<'_, '_>,
    layers: [&[NodeId]; 2],
    jump: Jump,
    list_middles: bool,
) -> Attempt<List> {
    let ((generations, _), inputs) = (jump.at_base(BASE_LEVEL), worker.inputs);
    let (count, program) = (layers[0].len(), inputs.stepping);
    let leaves = layers.map(|squares| worker.quarters_of(BASE_LEVEL, squares));
    let found =
        worker.intern_leaves(if list_middles { 2 * count } else { count }, |store, keys| {
            let [firsts, seconds] = leaves.each_ref().map(|leaves| leaves.as_chunks().0);
            inputs.isa.run(BaseCases {
                firsts,
                seconds,
                store,
                program,
                generations,
                list_middles,
                keys,
            });
        });
    worker.count(count as Work * Work::from(generations) * program.work());
    leaves.into_iter().for_each(|list| worker.recycle(list));
    found
}

struct BaseCases<'a, 'k> {
    firsts: &'a [Quarters],
    seconds: &'a [Quarters],
    store: &'a Store,
    program: &'a Program,
    generations: u32,
    list_middles: bool,
    keys: &'a mut Keys<'k, BitLeaf>,
}

impl Job for BaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { firsts, seconds, store, program, generations, list_middles, keys } = self;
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
                keys.put(start + lane, bit_leaf::in_lane(&words, lane));
            }
            if list_middles {
                let words = bit_leaf::middles(&rows);
                for lane in 0..group.len() {
                    keys.put(firsts.len() + start + lane, bit_leaf::in_lane(&words, lane));
                }
            }
        }
    }
}
