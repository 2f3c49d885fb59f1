//! `sparselife convert`.

use clap::{Args, ValueHint};
use sparselife::{Format, Limits, Orientation, Pattern, Rect};

use crate::failure::{Failure, Result};
use crate::options::values::{self, Number, OneOf};
use crate::options::{FormatOption, Input, LimitOptions, PatternFile, Purpose, Target};

/// Write a pattern in another format, cropped, turned or moved
///
/// The edits apply in this order: --crop, --clear, --orient, --to-origin, --move, --generation, --center, --rule.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife convert patterns/gosper-gun.rle gun.mc.gz
  sparselife convert patterns/glider.rle - --orient rotate-90 --move -10,5")]
pub(crate) struct Convert {
    #[command(flatten)]
    input: Input,

    /// The file to write, or - for standard output. A last .gz compresses it
    #[arg(value_hint = ValueHint::FilePath)]
    out: Target,

    #[command(flatten)]
    format: FormatOption,

    /// Keep only the cells in this rectangle
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    /// Drop the cells in this rectangle; repeatable
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    clear: Vec<Rect>,

    /// Turn (clockwise) or flip about the cell (0, 0)
    #[arg(long, value_name = "NAME", value_parser = OneOf(Orientation::ALL.to_vec()))]
    orient: Option<Orientation>,

    /// Move the top-left corner of the cells and markings to (0, 0)
    #[arg(long, conflicts_with = "center")]
    to_origin: bool,

    /// Move right by DX and down by DY
    #[arg(long = "move", value_name = "DX,DY", value_parser = values::offset)]
    #[arg(allow_hyphen_values = true, conflicts_with = "center")]
    offset: Option<[Number; 2]>,

    /// Call the same cells generation N
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    generation: Option<Number>,

    #[command(flatten)]
    limits: LimitOptions,
}

impl Convert {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.get();
        let file = self.format.prepare(&self.out)?;
        let mut document = self
            .input
            .read_and_edit(Purpose::Copy, &limits, |pattern| self.edit(pattern, &limits))?;
        self.check_options(&file, document.pattern())?;
        file.check_holds(document.pattern().rule())?;
        // A new rule is an edit too, and the header of an edited file is cut to its cells.
        if self.input.replaces_rule() && file.format == Format::Rle {
            document = document.with_declared_box(None);
        }
        file.save(&document, &limits)
    }

    /// Refuses the options that would leave no trace in `file`.
    fn check_options(&self, file: &PatternFile, pattern: &Pattern) -> Result {
        self.input.check_nothing_to_count(pattern)?;
        if self.offset.is_some() {
            file.check_shows_move("--move", &pattern.rule())?;
        }
        if self.input.centers() {
            file.check_shows_move("--center", &pattern.rule())?;
        }
        // Generation 0 is what such a file opens at.
        if self.generation.is_some() && !pattern.generation().is_zero() && file.is_bare_board() {
            return Err(Failure::usage(format!(
                "`--generation` has no effect, since the {} format holds none",
                file.format
            )));
        }
        Ok(())
    }

    fn edit(&self, mut pattern: Pattern, limits: &Limits) -> Result<Pattern> {
        if let Some(rect) = self.crop {
            pattern = pattern.crop(rect)?;
        }
        for &rect in &self.clear {
            pattern = pattern.cleared(rect)?;
        }
        if let Some(orientation) = self.orient {
            pattern = pattern.orient_with(orientation, limits)?;
        }
        if self.to_origin {
            pattern = pattern.to_origin_with(limits)?;
        }
        if let Some([dx, dy]) = &self.offset {
            pattern =
                pattern.translate_with(dx.coordinate(limits)?, dy.coordinate(limits)?, limits)?;
        }
        if let Some(generation) = &self.generation {
            pattern = pattern.with_generation(generation.count(limits)?);
        }
        Ok(pattern)
    }
}
