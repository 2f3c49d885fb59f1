//! Compares the kernel, on every instruction set that this CPU has, with a step that computes one
//! cell at a time. The [parent module](super) explains windows, lanes and invalid cells.

use proptest::prelude::*;

use crate::engine::kernel::{
    Column, Isa, KernelJob, Lanes, MAX_LANES, Program, StepRows, WindowStack,
};
use crate::engine::slab::Slab;
use crate::rule::{CENTER, TwoStateTable, bit_at};
use crate::testing::seeded;

/// The kernel job that returns the number of lanes in a vector.
struct CountLanes;

impl KernelJob for CountLanes {
    type Output = usize;

    fn run<L: Lanes>(self) -> usize {
        L::COUNT
    }
}

/// The kernel job that advances `window` in a [`WindowStack`], in two calls, and returns it. The
/// window goes in the last lane in use, and every other lane holds its complement.
struct AdvanceStack<'a> {
    program: &'a Program,
    window: [u64; 64],
    /// The number of lanes to use. A number above the vector's lane count wraps around.
    windows: usize,
    generations: usize,
    /// Whether `window` is at an odd generation. Some rules step differently then.
    odd: bool,
}

impl KernelJob for AdvanceStack<'_> {
    type Output = [u64; 64];

    #[inline(always)]
    fn run<L: Lanes>(self) -> [u64; 64] {
        let Self { program, window, windows, generations, odd } = self;
        let mut stack = WindowStack::new();
        let last = (windows - 1) % L::COUNT;
        for (row, cells) in stack.rows.iter_mut().zip(window) {
            *row = L::splat(!cells);
            row.lanes_mut()[last] = cells;
        }
        stack.mark_refilled(last + 1);
        stack.advance(program, generations / 3, odd);
        stack.advance(program, generations - generations / 3, odd);
        stack.rows.map(|row| row.lanes()[last])
    }
}

/// Returns the next generation, computed one cell at a time. The window's edges wrap around.
fn step_cell_by_cell(rows: [u64; 64], table: &TwoStateTable) -> [u64; 64] {
    let alive = |x: i64, y: i64| rows[(y & 63) as usize] >> (x & 63) & 1 == 1;
    let neighborhood = |x, y| {
        let offsets = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)));
        offsets.filter(|(dx, dy)| alive(x + dx, y + dy)).map(|(dx, dy)| bit_at(dx, dy)).sum()
    };
    std::array::from_fn(|y| {
        (0..64).map(|x| u64::from(table.next_state(neighborhood(x, y as i64))) << x).sum()
    })
}

/// Generates totalistic rules, rules with a few exceptions, and arbitrary rules, which the kernel
/// steps by different methods. All keep empty space empty.
fn tables() -> impl Strategy<Value = TwoStateTable> {
    // The class is a number for each combination of live-cell count and center state. Empty space
    // is class 0, and `bits << 1` below makes its next state 0.
    let class = |cells: u16| 2 * cells.count_ones() + u32::from(cells & CENTER != 0);
    let totalistic = prop_oneof![
        Just(TwoStateTable::LIFE),
        any::<u32>()
            .prop_map(move |bits| TwoStateTable::from_fn(
                |cells| bits << 1 >> class(cells) & 1 == 1
            )),
    ];
    prop_oneof![
        totalistic.clone(),
        (totalistic, prop::collection::vec(1..512u16, 1..8)).prop_map(|(table, exceptions)| {
            TwoStateTable::from_fn(|cells| table.next_state(cells) != exceptions.contains(&cells))
        }),
        any::<[u16; 32]>().prop_map(|bits| TwoStateTable::from_fn(
            |cells| cells != 0 && bits[usize::from(cells / 16)] >> (cells % 16) & 1 == 1
        )),
    ]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn every_kernel_of_this_cpu_follows_the_rule(
        steps in prop_oneof![tables().prop_map(|table| [table; 2]), [tables(), tables()]],
        halves: [[u64; 32]; 2], generations in 0..=16u32, odd: bool, windows in 1..=MAX_LANES,
    ) {
        // `steps` has the table for even generations and the table for odd ones. The 64 rows are
        // generated as two halves of 32.
        let start: [u64; 64] = bytemuck::cast(halves);
        let expected = (0..generations as usize)
            .fold(start, |rows, age| step_cell_by_cell(rows, &steps[(age + usize::from(odd)) % 2]));
        let valid_part = |rows: [u64; 64]| -> Vec<u64> {
            let rows = &rows[generations as usize..64 - generations as usize];
            // The two shifts drop the invalid columns on each side.
            rows.iter().map(|row| row << generations >> (2 * generations)).collect()
        };
        for isa in Isa::available() {
            let program = &Program::compile(steps);
            let generations = generations as usize;
            let found = isa.run(AdvanceStack { program, window: start, windows, generations, odd });
            prop_assert_eq!(valid_part(found), valid_part(expected), "{:?}", isa);
        }
    }

    #[test]
    fn every_kernel_of_this_cpu_steps_the_listed_rows_and_no_others(
        steps in [tables(), tables()],
        halves: [[u64; 32]; 2],
        odd: bool,
        mut rows_above in prop::collection::vec(0..55u16, 0..100),
    ) {
        // Each entry of `rows_above` is a row index. The *listed* rows are those just below it, as
        // many as a vector has lanes. Entries stop at 54, so that eight such rows and the next one
        // fit in 64. `StepRows` needs the length to be a multiple of four.
        rows_above.truncate(rows_above.len() / 4 * 4);
        let start: [u64; 64] = bytemuck::cast(halves);
        let next = step_cell_by_cell(start, &steps[usize::from(odd)]);
        let valid_part = |row: u64| row << 1 >> 2;
        let program = &Program::compile(steps);
        for isa in Isa::available() {
            let lanes = isa.run(CountLanes);
            let is_listed = |row: usize| {
                rows_above.iter().map(|&above| usize::from(above)).any(|above| (above + 1..=above + lanes).contains(&row))
            };
            let expected_row = |row| if is_listed(row) { valid_part(next[row]) } else { 0 };
            let expected = Vec::from_iter((0..64).map(expected_row));
            let mut columns = Slab::<Column>::zeroed(2)?;
            let [column, output] = &mut columns[..] else { unreachable!() };
            column[..64].copy_from_slice(&start);
            isa.run(StepRows { program, odd, column, rows_above: &rows_above, output: &mut *output });
            let found = Vec::from_iter(output[..64].iter().copied().map(valid_part));
            prop_assert_eq!(&found, &expected, "{:?}", isa);
        }
    }
}

#[test]
fn the_environment_can_only_narrow_the_kernel() {
    // `at_most` takes the value of the environment variable that names the widest instruction set
    // to use. An empty name allows all of them.
    assert!(matches!(Isa::at_most("PORTABLE"), Some(Isa::Portable)));
    assert!(!format!("{:?}", Isa::at_most("avx2").unwrap()).contains("512"));
    assert!(Isa::at_most("").is_some());
    assert!(Isa::at_most("sse9").is_none());
}
