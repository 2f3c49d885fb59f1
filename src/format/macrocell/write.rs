//! Writes macrocell files.

use std::io::Write;

use super::SIGNATURE;
use crate::error::Result;
use crate::format::Document;
use crate::format::emit::{push_decimal, write_text};
use crate::tree::{EMPTY, MIN_ROOT_LEVEL};

/// Goes level by level, so that a node's number is its id plus the nodes of the levels below.
pub(in crate::format) fn write(document: &Document, output: &mut dyn Write) -> Result<()> {
    let (pattern, tree) = (document.pattern(), document.pattern().tree());
    writeln!(output, "{}{}{}", SIGNATURE.0, tree.node_count(), SIGNATURE.1)?;
    writeln!(output, "#R {}", pattern.rule())?;
    if !pattern.generation().is_zero() {
        writeln!(output, "#G {}", pattern.generation())?;
    }
    write_text(document, ["#N ", "#O ", "#C "], output)?;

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
    let (mut before_children, mut children) = (0, tree.leaves().len() as u64 - 1);
    for level in MIN_ROOT_LEVEL..=tree.root_level() {
        let nodes = &tree.nodes(level)[1..];
        for quarters in nodes {
            line.clear();
            push_decimal(&mut line, level.into());
            for &id in quarters {
                let number = if id == EMPTY { 0 } else { before_children + u64::from(id) };
                line.push(b' ');
                push_decimal(&mut line, number);
            }
            line.push(b'\n');
            output.write_all(&line)?;
        }
        (before_children, children) = (before_children + children, nodes.len() as u64);
    }
    Ok(())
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
