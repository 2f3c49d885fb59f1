//! Reads macrocell files, in the two-state and the multi-state layout.

use super::SIGNATURE;
use super::states::StateSquares;
use super::timeline::Timeline;
use crate::base::text::{Line, Source, is_blank, malformed};
use crate::base::{Allowance, Count, Limit, Result, out_of_memory};
use crate::format::draft::{Draft, checked_state};
use crate::format::io::WarningKind;
use crate::format::{Document, Format};
use crate::pattern::CellTree;
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, Tree, TreeBuilder};

pub(in crate::format) fn read(source: &mut Source<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let first = source.line()?;
    let promised = first.text().strip_prefix(SIGNATURE.0);
    let promised = promised.map(|rest| rest.strip_suffix(SIGNATURE.1)?.parse::<usize>().ok());
    let mut list = NodeList::new(Allowance::unmetered(draft.limits));
    let (mut timeline, mut generation) = (None::<Timeline>, Count::ZERO);
    while let Some(line) = source.next_line()? {
        let Some((tag, value)) = line.setting() else {
            if draft.reader.skips_cells {
                return draft.finish(Tree::empty(), Format::Macrocell);
            }
            list.take(&line, &draft).map_err(|error| line.start.mark(error))?;
            continue;
        };
        draft.charge(&line)?;
        match tag {
            "R" | "r" => draft.set_rule(value, line.place_of(value))?,
            "G" | "g" => {
                draft.set_generation(&line, value)?;
                generation = line.count(value.trim(), draft.limits)?;
            }
            "FRAMES" | "FRAME" => {
                timeline.get_or_insert_default().take(tag, value, draft.limits);
                draft.warn(WarningKind::Ignored, "only one frame of the timeline is read");
            }
            _ => draft.note(&line)?,
        }
    }
    let found = list.nodes.len();
    if promised.is_some_and(|promised| promised != Some(found)) {
        return Err(malformed(format!(
            "the file has {found} nodes, which is not what its first line says: it is cut off \
             (truncated) or damaged"
        )));
    }
    if let Some(timeline) = timeline {
        list.nodes.truncate(timeline.root_at(&generation, found)?);
    } else if let Some(index) = list.nodes.iter().rev().skip(1).rposition(|node| !node.is_used) {
        return Err(malformed(format!(
            "node {} is no part of the last node, so the tree does not fit together: the file is \
             cut off (truncated) or damaged",
            found - 1 - index
        )));
    } else if found == 0 && !(draft.has_rule() && source.is_at_line_start()) {
        // An empty pattern is saved as a header alone, but that header has a whole rule line.
        return Err(malformed("no pattern found: the file has no nodes, so it may be cut off"));
    } else if found == 0 && promised.is_none() {
        let message = "the file has no nodes: it is an empty pattern, unless it is cut off";
        draft.warn(WarningKind::MissingEnd, message);
    }
    draft.finish(list.finish()?, Format::Macrocell)
}

#[derive(Clone, Copy)]
struct ListedNode {
    level: u32,
    /// It is 0 for an empty square. From the leaves' level up, it is the square's id in the tree.
    value: u32,
    is_used: bool,
}

struct NodeList {
    nodes: Vec<ListedNode>,
    builder: TreeBuilder,
    /// Only for a file in the multi-state layout, whose first node is smaller than a leaf.
    states: Option<StateSquares>,
    allowance: Allowance,
}

impl NodeList {
    fn new(allowance: Allowance) -> Self {
        Self { nodes: Vec::new(), builder: TreeBuilder::new(&allowance), states: None, allowance }
    }

    fn finish(self) -> Result<CellTree> {
        let Some(&ListedNode { level, value, .. }) = self.nodes.last() else {
            return Ok(Tree::empty().into());
        };
        let mut builder = self.builder;
        match self.states {
            None if level > LEAF_LEVEL => builder.finish(level, value).map(CellTree::from),
            Some(states) => states.finish(builder, level, value).map(CellTree::from),
            None => {
                let mut states = StateSquares::new(&self.allowance);
                let leaf = states.leaf(builder.bits(value), &mut builder)?;
                states.finish(builder, level, leaf).map(CellTree::from)
            }
        }
    }

    #[inline]
    fn take(&mut self, line: &Line<'_>, draft: &Draft<'_>) -> Result<()> {
        draft.limits.check(Limit::Nodes, self.nodes.len() as u64 + 1)?;
        let (level, value) = if line.text().starts_with(['.', '*', '$']) {
            let bits = leaf_bits(line)?;
            match &mut self.states {
                Some(states) => (LEAF_LEVEL, states.leaf(bits, &mut self.builder)?),
                None => (LEAF_LEVEL, self.builder.leaf(bits)?),
            }
        } else {
            self.inner_node(line, draft)?
        };
        self.nodes.try_reserve(1).map_err(out_of_memory)?;
        self.nodes.push(ListedNode { level, value, is_used: false });
        Ok(())
    }

    fn inner_node(&mut self, line: &Line<'_>, draft: &Draft<'_>) -> Result<(u32, u32)> {
        let [(level, _), parts @ ..] = five_numbers(line)?;
        draft.limits.check(Limit::Depth, level)?;
        let level = u32::try_from(level).ok().filter(|&level| level > 0);
        let level = level.ok_or_else(|| malformed("a node's level must be from 1 to 2^32 - 1"))?;
        let mut quarters = [EMPTY; 4];
        for (quarter, (number, part)) in quarters.iter_mut().zip(parts) {
            let value = match level {
                1 => checked_state(number, draft.last_state).map(u32::from),
                _ => self.child(number, level - 1),
            };
            *quarter = value.map_err(|error| line.place_of(part).mark(error))?;
        }
        if level > LEAF_LEVEL {
            return Ok((level, self.builder.node(level, quarters)?));
        }
        if self.states.is_none() && self.builder.len() > 0 {
            return Err(malformed(
                "a node smaller than 16x16 follows a leaf that is drawn in `.` and `*`, so the file mixes \
                 the two-state and the multi-state layout",
            ));
        }
        let states = self.states.get_or_insert_with(|| StateSquares::new(&self.allowance));
        Ok((level, states.join(level, quarters, &mut self.builder)?))
    }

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

fn leaf_bits(line: &Line<'_>) -> Result<u64> {
    let (mut rest, mut bits) = (line.text(), 0);
    for row in 0..8 {
        let (cells, length) = first_cells(rest.as_bytes());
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

/// The cells that `bytes` start with, up to eight, and their number. It takes all eight at once,
/// since no branch could predict where a row ends: it finds the first byte that is neither `.` nor
/// `*`, and one multiplication gathers a bit from each byte before that.
#[inline]
fn first_cells(bytes: &[u8]) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let word = match bytes.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    // `*` is `.` less its bit 2.
    let others = (word | (4 * EACH_BYTE)) ^ (u64::from(b'.') * EACH_BYTE);
    let length = others.trailing_zeros() as usize / 8;
    let gathered = (!word >> 2 & EACH_BYTE).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    (gathered & ((1 << length) - 1), length)
}

/// Each number, with the text from where it starts.
fn five_numbers<'a>(line: &'a Line<'_>) -> Result<[(u64, &'a str); 5]> {
    let wrong = |rest: &str| {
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
            "" => wrong(rest),
            _ => line.error(rest, "a node's number is too large for the 64-bit limit"),
        })?;
        *number = (value, rest);
        rest = others.trim_start_matches(is_blank);
    }
    if rest.is_empty() { Ok(numbers) } else { Err(wrong(rest)) }
}
