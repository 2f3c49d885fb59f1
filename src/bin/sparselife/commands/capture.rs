//! `sparselife capture`: fills in the enclosed regions of a map.
//!
//! A map is a rectangle of X and O cells. A connected region of O is captured, and becomes X,
//! unless it reaches the edge of the map. The O cells that remain are *open*.

use std::io::{self, Read};

use clap::{Args, ValueHint};
use sparselife::capture::{Connectivity, Map, MapFormat, Marks, Region};
use sparselife::{Bounds, Limits, Reader, Warning};

use crate::console;
use crate::failure::{Failure, Result};
use crate::options::values::OneOf;
use crate::options::{
    CanvasOptions, InputFile, LimitOptions, PickOption, ReadPurpose, Target, headings,
};
use crate::report::{Report, ReportOptions, with_commas};

/// Without `-o`, the captured map is printed only if neither side has more cells than this.
const MAX_PRINTED_SIDE: u128 = 100;

/// In a map of X and O cells, turn every enclosed region of O into X
///
/// A region is enclosed, or captured, if it does not reach the edge of the map. A map can be a grid
/// of X and O as text, CSV or an array; a PNG or PBM image with two colors; sparse JSON; or RLE
/// whose header gives the map's size. Without -o, a map of up to 100 by 100 cells is printed along
/// with the counts.
#[derive(Args, Debug)]
#[command(mut_group("CanvasOptions", |group| group.requires("picture")), after_help = "\
Examples:
  sparselife capture patterns/courtyards.txt --regions
  sparselife capture patterns/courtyards.txt --diagonal -o captured.json --picture captured.png")]
pub(crate) struct CaptureCommand {
    /// The map to read, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: InputFile,

    #[command(flatten)]
    pick: PickOption,

    /// Save the captured map to this file (.txt, .csv, .array, .json, .rle, .pbm or .png), or - for
    /// standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Option<Target>,

    /// Write the map in this format [default: chosen by the file's extension, or text for standard
    /// output]
    #[arg(long, value_name = "F", value_parser = OneOf(MapFormat::ALL.to_vec()))]
    #[arg(requires = "output", help_heading = headings::OUTPUT)]
    format: Option<MapFormat>,

    /// Read A as X and B as O, such as black,white for an image or 1,0 for a grid of digits. The
    /// result is written with the same marks
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, conflicts_with = "pick")]
    marks: Option<Marks>,

    /// List each captured region with its area and bounding box
    #[arg(long)]
    regions: bool,

    /// Treat O cells that touch only at a corner as connected
    #[arg(long)]
    diagonal: bool,

    /// Draw the map to this PNG file, with the captured regions colored
    #[arg(long, value_name = "PNG", value_hint = ValueHint::FilePath)]
    picture: Option<Target>,

    #[command(flatten)]
    canvas: CanvasOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl CaptureCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.get();
        let output = self.output.as_ref().map(|target| self.prepare(target)).transpose()?;
        if let Some(target) = &self.picture {
            target.check_for_image("png")?;
            target.check_is_not_input(&self.file)?;
        }
        let targets = [&self.output, &self.picture].map(Option::as_ref);
        let [map_uses_stdout, picture_uses_stdout] =
            targets.map(|target| target.is_some_and(Target::is_stdout));
        if map_uses_stdout && picture_uses_stdout {
            return Err(Failure::usage(
                "the map and its picture cannot both go to standard output",
            ));
        }
        let [map_path, picture_path] = targets.map(|target| target?.path());
        if map_path.is_some() && map_path == picture_path {
            return Err(Failure::usage("the map and its picture cannot both go to one file"));
        }
        let is_stdout_taken = map_uses_stdout || picture_uses_stdout;
        if self.regions && is_stdout_taken && !self.report.json {
            return Err(Failure::usage(
                "`--regions` has no effect, since `-` leaves no place for the report; add `--json`",
            ));
        }
        let map = self.read(&limits)?;
        if let Some((target, format)) = output.filter(|(target, _)| target.replaces(&self.file)) {
            check_file_holds_only_map(&map, target, format, &limits)?;
        }
        let connectivity = if self.diagonal { Connectivity::Eight } else { Connectivity::Four };
        let capture = map.capture_with(connectivity, &limits).map_err(Failure::outside_a_run)?;
        // The regions are listed before the save, so that a failure to list them changes no file.
        let regions = self.regions.then(|| capture.regions()).transpose();
        let regions = regions.map_err(Failure::outside_a_run)?;

        let bounds = map.bounds();
        if let Some((target, format)) = output {
            let warnings = save(capture.map(), target, format, &limits)?;
            target.print_warnings(&warnings);
        } else if !self.report.json
            && !is_stdout_taken
            && bounds.width().max(bounds.height()) <= MAX_PRINTED_SIDE
        {
            save(capture.map(), &Target::Stdout, MapFormat::Text, &Limits::default())?;
            console::print("\n")?;
        }
        if let Some(target) = &self.picture {
            target.store_png(&self.canvas.canvas(&limits).draw_capture(&capture)?)?;
        }
        let mut report = Report::default();
        report
            .count_field("regions", capture.region_count())
            .count_field("captured", capture.captured())
            .count_field("open", capture.open());
        match regions {
            Some(regions) => self.print_with_regions(&report, &regions, is_stdout_taken),
            None => self.report.print_beside_output(is_stdout_taken, &report),
        }
    }

    fn print_with_regions(
        &self,
        report: &Report,
        regions: &[Region],
        is_stdout_taken: bool,
    ) -> Result {
        let objects = regions.iter().map(|region| {
            let mut report = Report::default();
            report.json("area", region.area()).json("bounds", Bounds::from(region.bounds()));
            report
        });
        let lines = regions
            .iter()
            .map(|region| format!("area {}, {}", with_commas(&region.area()), region.bounds()));
        self.report.print_with_long_list(is_stdout_taken, report, "list", objects, lines)
    }

    /// Reads the map. If the input holds several patterns and there is no `--pick`, it reads the
    /// first and prints a warning.
    fn read(&self, limits: &Limits) -> Result<Map> {
        // `chooses_from` is true with `--pick`, and for a regular file with several patterns. Only
        // the pattern reader can choose among those, so the chosen one is read as a pattern and
        // then converted to a map.
        if self.marks.is_none() && self.pick.chooses_from(&self.file, limits) {
            let reader = self.pick.apply(Reader::new().limits(limits.clone()));
            let document = self.file.read_for(ReadPurpose::UseCells, &reader)?;
            let map = Map::from_document(&document, limits);
            return map.map_err(|error| Failure::outside_a_run(error).prefixed_with(&self.file));
        }
        // A stream can be read only once, so a copy is kept in order to count its patterns. For a
        // regular file, or with `--marks`, the copy stays empty.
        let mut copy = Vec::new();
        let map = self.file.load(|input| match self.marks {
            Some(marks) => Map::read_marked(input, marks, limits),
            None if self.file.may_block() => Map::read_with(Tee { input, copy: &mut copy }, limits),
            None => Map::read_with(input, limits),
        })?;
        let patterns_in_copy = Reader::new().limits(limits.clone()).read_all(&copy[..]);
        if let Ok(count @ 2..) = patterns_in_copy.map(Iterator::count) {
            console::warn(format_args!(
                "{}: only the first of {count} patterns is read; `--pick N` or `--pick NAME` \
                 chooses one",
                self.file
            ));
        }
        Ok(map)
    }

    /// Checks that the map can be written to `target`, and returns the target with its format.
    fn prepare<'a>(&self, target: &'a Target) -> Result<(&'a Target, MapFormat)> {
        let format =
            target.format(self.format, MapFormat::Text, |path| MapFormat::from_path(path))?;
        if format == MapFormat::Png && target.is_stdout() {
            target.check_for_image("png")?;
        }
        Ok((target, format))
    }
}

/// A reader that appends everything that it reads from `input` to `copy`.
struct Tee<'a> {
    input: &'a mut dyn Read,
    copy: &'a mut Vec<u8>,
}

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.copy.try_reserve(length)?;
        self.copy.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}

/// Returns an error if overwriting `target`, the file that `map` was read from, could lose
/// something. A [`Map`] keeps no title or comment.
///
/// The file is safe to replace if it has the same letters, digits and non-ASCII bytes as `map`
/// written in `format`. Spacing and punctuation may differ.
pub(super) fn check_file_holds_only_map(
    map: &Map,
    target: &Target,
    format: MapFormat,
    limits: &Limits,
) -> Result {
    let mut rewritten = Vec::new();
    map.write_with(&mut rewritten, format, limits)?;
    // `target` is a file here, so it always has a path.
    let existing = target.path().map(std::fs::read).transpose()?.unwrap_or_default();
    let significant_bytes = |text: Vec<u8>| {
        text.into_iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
    };
    if significant_bytes(existing).eq(significant_bytes(rewritten)) {
        return Ok(());
    }
    let cause = "the input is not replaced, since it may hold more than the map; name another file";
    Err(Failure::failed(cause).prefixed_with(target))
}

/// Writes `map` to `target`, and returns warnings about anything that `format` could not hold.
fn save(map: &Map, target: &Target, format: MapFormat, limits: &Limits) -> Result<Vec<Warning>> {
    target.store(
        |path| map.save_with(path, format, limits),
        |stdout| map.write_with(stdout, format, limits),
    )
}
