//! Writes macrocell files, in the syntax that the parent module describes. Nodes are written level
//! by level, from the smallest. A node of *level* `n` is a square 2^`n` cells wide.
//!
//! In the *two-state layout*, the smallest nodes are 8x8 leaves that are drawn in `.` and `*`. In
//! the *multi-state layout*, they are 2x2 squares of states, and the nodes up to 8x8 come from
//! [`SmallNodes`] instead of the tree.
//!
//! A [`Tree`] has one list of nodes for each level. Index 0 of each list is the empty node, which
//! is not written.

use std::io::Write;

use super::{FIRST_LINE_PREFIX, FIRST_LINE_SUFFIX, SmallNodes};
use crate::base::Result;
use crate::format::Document;
use crate::format::builder::TABLE_LINE_PREFIX;
use crate::format::write_helpers::{push_decimal, write_text};
use crate::pattern::tree::{EMPTY, MIN_ROOT_LEVEL, Tree};

/// Writes `document` in the multi-state layout if its `small` nodes are given, and otherwise in the
/// two-state layout. `rule` is the rule string, and `table` is the text of a rule table to embed.
pub(in crate::format) fn write(
    document: &Document,
    (rule, table): (&str, Option<&str>),
    small: Option<&SmallNodes>,
    output: &mut dyn Write,
) -> Result<()> {
    let pattern = document.pattern();
    let tree = pattern.occupied();
    let count_below_leaves = small.map_or(0, SmallNodes::count_below_leaves);
    let node_count = tree.node_count() + count_below_leaves;
    writeln!(output, "{FIRST_LINE_PREFIX}{node_count}{FIRST_LINE_SUFFIX}\n#R {rule}")?;
    if !pattern.generation().is_zero() {
        writeln!(output, "#G {}", pattern.generation())?;
    }
    write_text(document, ["#N ", "#O ", "#C "], output)?;
    for line in table.unwrap_or_default().lines() {
        writeln!(output, "{TABLE_LINE_PREFIX} {line}")?;
    }
    match small {
        Some(small) => write_small_nodes(small, output)?,
        None => write_leaves(tree, output)?,
    }
    write_levels(tree, count_below_leaves, output)
}

/// Writes the nodes of levels 1 to 3 in the multi-state layout.
fn write_small_nodes(small: &SmallNodes, output: &mut dyn Write) -> Result<()> {
    let mut line = Vec::new();
    // For each level, the number of nodes that the file has before the first node of its children's
    // level. A node of level 1 holds states rather than nodes, so it needs no offset.
    let [level_1, ..] = &small.levels;
    let child_offsets = [0, 0, level_1.len() as u64];
    for ((level, nodes), offset) in (1..).zip(&small.levels).zip(child_offsets) {
        for quadrants in nodes {
            let number = |id| if id == 0 { 0 } else { offset + u64::from(id) };
            write_node(level, quadrants.map(number), &mut line, output)?;
        }
    }
    Ok(())
}

/// Writes the leaves in the two-state layout, without the dead cells at the end of a row or the
/// empty rows at the bottom.
fn write_leaves(tree: &Tree, output: &mut dyn Write) -> Result<()> {
    let mut line = Vec::with_capacity(128);
    for &leaf in &tree.leaves()[1..] {
        line.clear();
        // Each byte of a leaf is a row, and the row's leftmost cell is its lowest bit.
        let empty_rows_at_bottom = leaf.leading_zeros() as usize / 8;
        for row in &leaf.to_le_bytes()[..8 - empty_rows_at_bottom] {
            let dead_cells_at_end = row.leading_zeros() as usize;
            let end = line.len() + 8 - dead_cells_at_end;
            line.extend_from_slice(&ROW_TEXTS[usize::from(*row)]);
            line.truncate(end);
            line.push(b'$');
        }
        line.push(b'\n');
        output.write_all(&line)?;
    }
    Ok(())
}

/// Writes the nodes above the leaves. `nodes_before_leaves` is the number of nodes in the file
/// before the first leaf.
///
/// Levels are written in order, so a node's number in the file is its id plus the number of nodes
/// in the levels below.
fn write_levels(tree: &Tree, nodes_before_leaves: u64, output: &mut dyn Write) -> Result<()> {
    let mut child_offset = nodes_before_leaves;
    let mut child_count = tree.leaves().len() as u64 - 1;
    let mut line = Vec::new();
    for level in MIN_ROOT_LEVEL..=tree.root_level() {
        let nodes = &tree.nodes(level)[1..];
        for quadrants in nodes {
            let number = |id| if id == EMPTY { 0 } else { child_offset + u64::from(id) };
            write_node(level, quadrants.map(number), &mut line, output)?;
        }
        child_offset += child_count;
        child_count = nodes.len() as u64;
    }
    Ok(())
}

/// Writes a node as its level and the `numbers` of its quadrants. `buffer` is scratch space.
#[inline]
fn write_node(
    level: u32,
    numbers: [u64; 4],
    buffer: &mut Vec<u8>,
    output: &mut dyn Write,
) -> Result<()> {
    buffer.clear();
    push_decimal(buffer, level.into());
    for number in numbers {
        buffer.push(b' ');
        push_decimal(buffer, number);
    }
    buffer.push(b'\n');
    Ok(output.write_all(buffer)?)
}

/// The text, in `.` and `*`, for each possible row of a leaf.
static ROW_TEXTS: [[u8; 8]; 256] = {
    let mut rows = [[b'.'; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        let (row, column) = (index / 8, index % 8);
        if row >> column & 1 == 1 {
            rows[row][column] = b'*';
        }
        index += 1;
    }
    rows
};
