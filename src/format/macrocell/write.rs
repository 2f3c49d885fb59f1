//! Writes macrocell files.

use std::io::Write;

use super::{SIGNATURE, SmallNodes};
use crate::base::Result;
use crate::format::Document;
use crate::format::draft::RULE_LINE;
use crate::format::emit::{push_decimal, write_text};
use crate::pattern::tree::{EMPTY, MIN_ROOT_LEVEL, Tree};

/// Writes the multi-state layout if the `small` nodes are given, and otherwise the two-state layout.
pub(in crate::format) fn write(
    document: &Document,
    (rule, table): (&str, Option<&str>),
    small: Option<&SmallNodes>,
    output: &mut dyn Write,
) -> Result<()> {
    let (pattern, tree) = (document.pattern(), document.pattern().occupied());
    let below_leaves = small.map_or(0, SmallNodes::below_leaves);
    writeln!(
        output,
        "{}{}{}\n#R {rule}",
        SIGNATURE.0,
        tree.node_count() + below_leaves,
        SIGNATURE.1
    )?;
    if !pattern.generation().is_zero() {
        writeln!(output, "#G {}", pattern.generation())?;
    }
    write_text(document, ["#N ", "#O ", "#C "], output)?;
    for line in table.unwrap_or_default().lines() {
        writeln!(output, "{RULE_LINE} {line}")?;
    }
    match small {
        Some(small) => write_small_nodes(small, output)?,
        None => write_leaves(tree, output)?,
    }
    write_levels(tree, below_leaves, output)
}

fn write_small_nodes(small: &SmallNodes, output: &mut dyn Write) -> Result<()> {
    let mut line = Vec::new();
    let before_children = [0, 0, small.0[0].len() as u64];
    for ((level, nodes), before) in (1..).zip(&small.0).zip(before_children) {
        for quarters in nodes {
            let number = |id| if id == 0 { 0 } else { before + u64::from(id) };
            write_node(level, quarters.map(number), &mut line, output)?;
        }
    }
    Ok(())
}

fn write_leaves(tree: &Tree, output: &mut dyn Write) -> Result<()> {
    let mut line = Vec::with_capacity(128);
    for &leaf in &tree.leaves()[1..] {
        line.clear();
        for row in &leaf.to_le_bytes()[..8 - leaf.leading_zeros() as usize / 8] {
            let end = line.len() + 8 - row.leading_zeros() as usize;
            line.extend_from_slice(&ROWS[usize::from(*row)]);
            line.truncate(end);
            line.push(b'$');
        }
        line.push(b'\n');
        output.write_all(&line)?;
    }
    Ok(())
}

/// The nodes above the leaves, before which came so many others. It goes level by level, so that a
/// node's number is its id plus the nodes of the levels below.
fn write_levels(tree: &Tree, before_leaves: u64, output: &mut dyn Write) -> Result<()> {
    let (mut before_children, mut children) = (before_leaves, tree.leaves().len() as u64 - 1);
    let mut line = Vec::new();
    for level in MIN_ROOT_LEVEL..=tree.root_level() {
        let nodes = &tree.nodes(level)[1..];
        for quarters in nodes {
            let number = |id| if id == EMPTY { 0 } else { before_children + u64::from(id) };
            write_node(level, quarters.map(number), &mut line, output)?;
        }
        (before_children, children) = (before_children + children, nodes.len() as u64);
    }
    Ok(())
}

/// `line` is room to work in.
#[inline]
fn write_node(
    level: u32,
    numbers: [u64; 4],
    line: &mut Vec<u8>,
    output: &mut dyn Write,
) -> Result<()> {
    line.clear();
    push_decimal(line, level.into());
    for number in numbers {
        line.push(b' ');
        push_decimal(line, number);
    }
    line.push(b'\n');
    Ok(output.write_all(line)?)
}

/// Each row of a leaf, drawn.
static ROWS: [[u8; 8]; 256] = {
    let mut rows = [[b'.'; 8]; 256];
    let mut cell = 0;
    while cell < 8 * 256 {
        if (cell / 8) >> (cell % 8) & 1 == 1 {
            rows[cell / 8][cell % 8] = b'*';
        }
        cell += 1;
    }
    rows
};
