//! The rows of only spaces above and below a picture whose dead cells are spaces.

/// Lines of only spaces that follow one another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Margin {
    lines: u64,
    /// The spaces of each.
    width: u64,
}

impl Margin {
    /// The margin that `bytes` start with.
    pub(crate) fn starting(bytes: &[u8]) -> Self {
        let blanks = &bytes[..bytes.len() - bytes.trim_ascii_start().len()];
        let lines = blanks.split_inclusive(|&byte| byte == b'\n');
        let lines = lines.filter_map(|line| line.strip_suffix(b"\n"));
        lines.fold(Self::default(), |margin, line| margin.and_line(line.len() as u64))
    }

    /// The margin after a line of so many `spaces`. Of unequal lines, only the widest count.
    pub(crate) fn and_line(self, spaces: u64) -> Self {
        match spaces.cmp(&self.width) {
            std::cmp::Ordering::Less => self,
            std::cmp::Ordering::Equal => Self { lines: self.lines + 1, ..self },
            std::cmp::Ordering::Greater => Self { lines: 1, width: spaces },
        }
    }

    /// Its dead rows, in a picture of this width. A shorter line is only a stray blank.
    pub(crate) fn rows(self, picture_width: u64) -> u64 {
        if self.width >= picture_width { self.lines } else { 0 }
    }
}
