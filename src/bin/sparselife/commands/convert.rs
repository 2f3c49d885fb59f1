//! `sparselife convert`: reads a pattern, applies simple edits such as cropping or moving, and
//! writes it in any format.

use clap::{Args, ValueHint};
use sparselife::{Format, Limits, Orientation, Pattern, Rect};

use crate::failure::{Failure, Result};
use crate::options::values::{self, OneOf, UnparsedNumber};
use crate::options::{FormatOption, InputOptions, LimitOptions, PatternFile, ReadPurpose, Target};

/// Write a pattern in another format, optionally cropped, rotated or moved
///
/// The edits apply in this order: --crop, --clear, --orient, --to-origin, --move, --generation,
/// --center, --rule.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife convert patterns/gosper-gun.rle gun.mc.gz
  sparselife convert patterns/glider.rle - --orient rotate-90 --move -10,5")]
pub(crate) struct ConvertCommand {
    #[command(flatten)]
    input: InputOptions,

    /// The file to write, or - for standard output. A name that ends in .gz is compressed
    #[arg(value_hint = ValueHint::FilePath)]
    out: Target,

    #[command(flatten)]
    format: FormatOption,

    /// Keep only the cells in this rectangle
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    crop: Option<Rect>,

    /// Remove the cells in this rectangle. Can be repeated
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    clear: Vec<Rect>,

    /// Rotate the pattern clockwise or flip it, about the cell (0, 0)
    #[arg(long, value_name = "NAME", value_parser = OneOf(Orientation::ALL.to_vec()))]
    orient: Option<Orientation>,

    /// Move the top-left corner of the pattern's bounding box, including any markings, to (0, 0)
    #[arg(long, conflicts_with = "center")]
    to_origin: bool,

    /// Move the pattern DX cells right and DY cells down
    #[arg(long = "move", value_name = "DX,DY", value_parser = values::offset)]
    #[arg(allow_hyphen_values = true, conflicts_with = "center")]
    offset: Option<[UnparsedNumber; 2]>,

    /// Set the pattern's generation number to N, without running it
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    generation: Option<UnparsedNumber>,

    #[command(flatten)]
    limits: LimitOptions,
}

impl ConvertCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.get();
        let file = self.format.prepare(&self.out)?;
        let mut document =
            self.input.read_and_edit(ReadPurpose::DescribeOrConvert, &limits, |pattern| {
                self.edit(pattern, &limits)
            })?;
        self.check_options(&file, document.pattern())?;
        file.check_can_hold_rule(document.pattern().rule())?;
        // An edit that changes the pattern has already dropped the size that the input declared.
        // Drop it after `--rule` too, so that the RLE header gives the size of the bounding box.
        if self.input.replaces_rule() && file.format == Format::Rle {
            document = document.with_declared_box(None);
        }
        file.save(&document, &limits)
    }

    /// Rejects the options that would have no effect on what is written to `file`.
    fn check_options(&self, file: &PatternFile, pattern: &Pattern) -> Result {
        self.input.reject_unused_all_states(pattern)?;
        if self.offset.is_some() {
            file.reject_unused_move("--move", &pattern.rule())?;
        }
        if self.input.centers() {
            file.reject_unused_move("--center", &pattern.rule())?;
        }
        // A file with no generation is read as generation 0, so `--generation 0` is accepted.
        if self.generation.is_some() && !pattern.generation().is_zero() && file.holds_only_cells() {
            return Err(Failure::usage(format!(
                "`--generation` has no effect, since the {} format holds none",
                file.format
            )));
        }
        Ok(())
    }

    /// Applies the edits in the order that the help lists them. [`InputOptions`] applies `--center`
    /// and `--rule` afterward.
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
