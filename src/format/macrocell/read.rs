//! Reads macrocell files, in the two-state and the multi-state layout. The parent module describes
//! both.
//!
//! ```text
//! [M2]
//! #R B3/S23
//! .*$..*$***$      node 1: an 8x8 leaf that holds a glider
//! 4 0 0 0 1        node 2: level 4 (16x16), with node 1 as its SE quadrant
//! ```

use super::states::SmallNodeMerger;
use super::timeline::GollyTimeline;
use super::{FIRST_LINE_PREFIX, FIRST_LINE_SUFFIX};
use crate::base::text::{Line, Source, is_blank, malformed};
use crate::base::{Allowance, Count, Limit, Result, out_of_memory};
use crate::format::builder::{DocumentBuilder, checked_state};
use crate::format::io::WarningKind;
use crate::format::{Document, Format};
use crate::pattern::CellTree;
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, Tree, TreeBuilder};

/// Reads a macrocell file, starting at its `[M2]` line.
pub(in crate::format) fn read(
    source: &mut Source<'_>,
    mut builder: DocumentBuilder<'_>,
) -> Result<Document> {
    let first_line = source.line()?;
    // This library writes the number of nodes in the first line. `declared_count` is `None` if
    // another program wrote the file, and `Some(None)` if the number is damaged.
    let declared_count = first_line
        .text()
        .strip_prefix(FIRST_LINE_PREFIX)
        .map(|rest| rest.strip_suffix(FIRST_LINE_SUFFIX)?.parse::<usize>().ok());
    let mut list = NodeList::new(Allowance::unmetered(builder.limits));
    let mut timeline = None::<GollyTimeline>;
    let mut generation = Count::ZERO;
    while let Some(line) = source.next_line()? {
        let Some((tag, value)) = line.setting() else {
            // A line with no `#` is a node.
            if builder.reader.skips_cells {
                return builder.finish(Tree::empty(), Format::Macrocell);
            }
            list.read_node(&line, &builder).map_err(|error| line.start.attach_to(error))?;
            continue;
        };
        builder.charge_text(&line)?;
        match tag {
            "R" | "r" => builder.set_rule(value, line.position_of(value))?,
            "G" | "g" => {
                builder.set_generation(&line, value)?;
                generation = line.parse_count(value.trim(), builder.limits)?;
            }
            "FRAMES" | "FRAME" => {
                timeline.get_or_insert_default().read_line(tag, value, builder.limits);
                builder.warn(WarningKind::Ignored, "only one frame of the timeline is read");
            }
            _ => builder.add_hash_line(&line)?,
        }
    }
    let node_count = list.nodes.len();
    if declared_count.is_some_and(|declared_count| declared_count != Some(node_count)) {
        return Err(malformed(format!(
            "the file has {node_count} nodes, which is not what its first line says: it is cut off \
             (truncated) or damaged"
        )));
    }
    if let Some(timeline) = timeline {
        // A timeline is several frames of one run, with a root for each. Drop the nodes after the
        // root for `generation`, so that it is the last.
        list.nodes.truncate(timeline.root_at(&generation, node_count)?);
    } else if let Some(index) =
        list.nodes[..node_count.saturating_sub(1)].iter().position(|node| !node.is_used)
    {
        // Every node but the root must be a quadrant of another.
        return Err(malformed(format!(
            "node {} is not part of the last node, so the tree does not fit together: the file \
             is cut off (truncated) or damaged",
            index + 1
        )));
    } else if node_count == 0 && !(builder.has_rule() && source.is_at_line_start()) {
        // An empty pattern is saved as a header alone, but that header has a complete rule line.
        return Err(malformed("no pattern found: the file has no nodes, so it may be cut off"));
    } else if node_count == 0 && declared_count.is_none() {
        let message = "the file has no nodes: it is an empty pattern, unless it is cut off";
        builder.warn(WarningKind::MissingEnd, message);
    }
    builder.finish(list.finish()?, Format::Macrocell)
}

/// The node on one line of the file.
#[derive(Clone, Copy)]
struct ListedNode {
    level: u32,
    /// The node's id in the tree that is being built, or 0 for an empty node. For a node smaller
    /// than a leaf, it is a value as [`SmallNodeMerger`] defines it.
    value: u32,
    /// Whether a later node has this one as a quadrant.
    is_used: bool,
}

/// The nodes that have been read, and the quadtree that is being built from them.
struct NodeList {
    /// The nodes in file order, so that node number n is at index n - 1.
    nodes: Vec<ListedNode>,
    tree_builder: TreeBuilder,
    /// This is set only for a file in the multi-state layout, whose first node is smaller than a
    /// leaf.
    merger: Option<SmallNodeMerger>,
    allowance: Allowance,
}

impl NodeList {
    fn new(allowance: Allowance) -> Self {
        Self {
            nodes: Vec::new(),
            tree_builder: TreeBuilder::new(&allowance),
            merger: None,
            allowance,
        }
    }

    /// Returns the tree whose root is the last node.
    fn finish(self) -> Result<CellTree> {
        let Some(&ListedNode { level, value, .. }) = self.nodes.last() else {
            return Ok(Tree::empty().into());
        };
        let mut tree_builder = self.tree_builder;
        match self.merger {
            None if level > LEAF_LEVEL => tree_builder.finish(level, value).map(CellTree::from),
            Some(merger) => merger.finish(tree_builder, level, value).map(CellTree::from),
            // The root is a single two-state leaf. Only `SmallNodeMerger` can center so small a
            // root on the origin.
            None => {
                let mut merger = SmallNodeMerger::new(&self.allowance);
                let leaf = merger.leaf(tree_builder.bits(value), &mut tree_builder)?;
                merger.finish(tree_builder, level, leaf).map(CellTree::from)
            }
        }
    }

    /// Reads the node on `line`, and appends it to the list.
    #[inline]
    fn read_node(&mut self, line: &Line<'_>, builder: &DocumentBuilder<'_>) -> Result<()> {
        builder.limits.check(Limit::Nodes, self.nodes.len() as u64 + 1)?;
        let (level, value) = if line.text().starts_with(['.', '*', '$']) {
            let bits = leaf_bits(line)?;
            match &mut self.merger {
                Some(merger) => (LEAF_LEVEL, merger.leaf(bits, &mut self.tree_builder)?),
                None => (LEAF_LEVEL, self.tree_builder.leaf(bits)?),
            }
        } else {
            self.inner_node(line, builder)?
        };
        self.nodes.try_reserve(1).map_err(out_of_memory)?;
        self.nodes.push(ListedNode { level, value, is_used: false });
        Ok(())
    }

    /// Reads a node that is written as five numbers, and returns its level and its value.
    fn inner_node(&mut self, line: &Line<'_>, builder: &DocumentBuilder<'_>) -> Result<(u32, u32)> {
        let [(level, _), children @ ..] = five_numbers(line)?;
        builder.limits.check(Limit::Depth, level)?;
        let level = u32::try_from(level).ok().filter(|&level| level > 0);
        let level = level.ok_or_else(|| malformed("a node's level must be from 1 to 2^32 - 1"))?;
        let mut quadrants = [EMPTY; 4];
        for (quadrant, (number, text)) in quadrants.iter_mut().zip(children) {
            // The children of a level 1 node are cell states. At higher levels they are node
            // numbers.
            let value = match level {
                1 => checked_state(number, builder.max_state).map(u32::from),
                _ => self.child(number, level - 1),
            };
            *quadrant = value.map_err(|error| line.position_of(text).attach_to(error))?;
        }
        if level > LEAF_LEVEL {
            return Ok((level, self.tree_builder.node(level, quadrants)?));
        }
        if self.merger.is_none() && self.tree_builder.len() > 0 {
            return Err(malformed(
                "a node smaller than 16x16 follows a leaf that is drawn in `.` and `*`, so the file mixes \
                 the two-state and the multi-state layout",
            ));
        }
        let merger = self.merger.get_or_insert_with(|| SmallNodeMerger::new(&self.allowance));
        Ok((level, merger.join(level, quadrants, &mut self.tree_builder)?))
    }

    /// Returns the value of the node with this `number`, and marks it as used. Fails unless that
    /// node has been read and has the given `level`. Number 0 stands for an empty node of any
    /// level.
    #[inline]
    fn child(&mut self, number: u64, level: u32) -> Result<u32> {
        let Some(index) = number.checked_sub(1) else { return Ok(EMPTY) };
        let node = usize::try_from(index).ok().and_then(|index| self.nodes.get_mut(index));
        let node = node.ok_or_else(|| {
            malformed(format!("this refers to node {number}, which is not defined before it"))
        })?;
        if node.level != level {
            return Err(malformed(format!(
                "node {number} has level {}, but a child of this node must have level {level}",
                node.level
            )));
        }
        node.is_used = true;
        Ok(node.value)
    }
}

/// Parses a leaf such as `.*$..*$***$`, and returns its cells with bit `8 * row + column` for each.
fn leaf_bits(line: &Line<'_>) -> Result<u64> {
    let mut rest = line.text();
    let mut bits = 0;
    for row in 0..8 {
        let (cells, length) = parse_leaf_row(rest.as_bytes());
        bits |= cells << (8 * row);
        rest = &rest[length..];
        match rest.strip_prefix('$') {
            Some("") => return Ok(bits),
            Some(others) => rest = others,
            None => break,
        }
    }
    Err(match rest.chars().next() {
        Some('.' | '*' | '$') => line.error(rest, "a leaf node has more than 8 rows or columns"),
        Some(found) => line.error(rest, format!("unexpected character {found:?} in a leaf node")),
        None => {
            line.error(rest, "a leaf node's last row has no `$`: the file is cut off or damaged")
        }
    })
}

/// Parses up to eight `.` and `*` at the start of `bytes`. Returns a mask with a set bit for each
/// `*`, and the number of characters parsed.
///
/// It handles all eight bytes at once, since no branch could predict where a row ends. It finds the
/// first byte that is neither `.` nor `*`, and one multiplication gathers a bit from each byte.
#[inline]
fn parse_leaf_row(bytes: &[u8]) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this moves the lowest bit of byte n to bit n of the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let word = match bytes.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    // `*` is `.` with bit 2 cleared. So once that bit is set, only other characters differ from
    // `.`, and only their bytes are nonzero in `others`.
    let others = (word | (EACH_BYTE << 2)) ^ (u64::from(b'.') * EACH_BYTE);
    let length = others.trailing_zeros() as usize / 8;
    // Each byte of `stars` is 1 for a `*`, and 0 for a `.`.
    let stars = !word >> 2 & EACH_BYTE;
    let cells = stars.wrapping_mul(GATHER) >> 56;
    (cells & ((1 << length) - 1), length)
}

/// Parses the five numbers of an inner node. Each comes with the rest of the line from its first
/// digit, to locate errors.
fn five_numbers<'a>(line: &'a Line<'_>) -> Result<[(u64, &'a str); 5]> {
    let syntax_error = |rest: &str| {
        let found = match rest.chars().next() {
            Some(found) => format!("the unexpected character {found:?}"),
            None => "too few: the file is cut off (truncated) or damaged".to_owned(),
        };
        line.error(
            rest,
            format!("a node is five numbers, a level and four children; found {found}"),
        )
    };
    let mut rest = line.text();
    let mut numbers = [(0, rest); 5];
    for number in &mut numbers {
        let (digits, others) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let value = digits.parse().map_err(|_| match digits {
            "" => syntax_error(rest),
            _ => line.error(rest, "a node's number is too large for the 64-bit limit"),
        })?;
        *number = (value, rest);
        rest = others.trim_start_matches(is_blank);
    }
    if rest.is_empty() { Ok(numbers) } else { Err(syntax_error(rest)) }
}
