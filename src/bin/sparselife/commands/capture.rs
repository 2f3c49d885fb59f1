//! `sparselife capture`.

use std::io::{self, Read};

use clap::{Args, ValueHint};
use sparselife::capture::{Connectivity, Map, MapFormat, Marks, Region};
use sparselife::{Bounds, Limits, Reader, Warning};

use crate::console;
use crate::failure::{Failure, Result};
use crate::options::values::OneOf;
use crate::options::{CanvasOptions, InputFile, LimitOptions, PickOption, Purpose, Target};
use crate::report::{Report, ReportOptions, grouped};

/// The widest and the tallest map that is printed unasked.
const SMALL_SIDE: u128 = 100;

/// Turn to X every region of O that cannot reach the edge of a map
///
/// A map is a grid of X and O as text, CSV or an array; a PNG or PBM image of two colors; sparse
/// JSON; or RLE whose header is the box. With no -o, a small map is printed with the counts.
#[derive(Args, Debug)]
#[command(mut_group("CanvasOptions", |group| group.requires("picture")), after_help = "\
Examples:
  sparselife capture patterns/courtyards.txt --regions
  sparselife capture patterns/courtyards.txt --diagonal -o captured.json --picture captured.png")]
pub(crate) struct Capture {
    /// The map, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: InputFile,

    #[command(flatten)]
    pick: PickOption,

    /// Save the captured map to this file (.txt, .csv, .array, .json, .rle, .pbm or .png), or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<Target>,

    /// The format to write [default: by the extension, and text for -]
    #[arg(long, value_name = "F", value_parser = OneOf(MapFormat::ALL.to_vec()), requires = "output")]
    format: Option<MapFormat>,

    /// The marks of an image, or of a grid that is not of X and O, such as black,white or 1,0: A stands for X, and B for O. The result is in the same marks
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, conflicts_with = "pick")]
    marks: Option<Marks>,

    /// List the captured regions, each with its area and bounds
    #[arg(long)]
    regions: bool,

    /// Let O connect through corners too
    #[arg(long)]
    diagonal: bool,

    /// Draw the map to this PNG file, with the captured regions in colors
    #[arg(long, value_name = "PNG", value_hint = ValueHint::FilePath)]
    picture: Option<Target>,

    #[command(flatten)]
    canvas: CanvasOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Capture {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.get();
        let file = self.output.as_ref().map(|target| self.prepare(target)).transpose()?;
        if let Some(target) = &self.picture {
            target.check_for_image("png")?;
            target.check_is_not_input(&self.file)?;
        }
        let stdout_users =
            self.output.iter().chain(&self.picture).filter(|it| it.is_stdout()).count();
        if stdout_users > 1 {
            return Err(Failure::usage(
                "the map and its picture cannot both go to standard output",
            ));
        }
        let [output, picture] = [&self.output, &self.picture].map(|it| it.as_ref()?.path());
        if output.is_some() && output == picture {
            return Err(Failure::usage("the map and its picture cannot both go to one file"));
        }
        if self.regions && stdout_users > 0 && !self.report.json {
            return Err(Failure::usage(
                "`--regions` has no effect, since `-` leaves no place for the report; add `--json`",
            ));
        }
        let (map, stdout_is_taken) = (self.read(&limits)?, stdout_users > 0);
        if let Some((target, format)) = file.filter(|(target, _)| target.replaces(&self.file)) {
            check_holds_only(&map, target, format, &limits)?;
        }
        let connectivity = if self.diagonal { Connectivity::Eight } else { Connectivity::Four };
        let capture = map.capture_with(connectivity, &limits).map_err(Failure::outside_a_run)?;
        // The list comes before the save, so that a command that fails has changed no file.
        let regions = self.regions.then(|| capture.regions()).transpose();
        let regions = regions.map_err(Failure::outside_a_run)?;

        let bounds = map.bounds();
        if let Some((target, format)) = file {
            target.warn_of(&save(capture.map(), target, format, &limits)?);
        } else if !self.report.json
            && !stdout_is_taken
            && bounds.width().max(bounds.height()) <= SMALL_SIDE
        {
            save(capture.map(), &Target::Stdout, MapFormat::Text, &Limits::default())?;
            console::print("\n")?;
        }
        if let Some(target) = &self.picture {
            target.store_png(&self.canvas.canvas(&limits).draw_capture(&capture)?)?;
        }
        let mut report = Report::default();
        report
            .count("regions", capture.region_count())
            .count("captured", capture.captured())
            .count("open", capture.open());
        match regions {
            Some(regions) => self.print_with_regions(&report, &regions, stdout_is_taken),
            None => self.report.print_unless(stdout_is_taken, &report),
        }
    }

    fn print_with_regions(&self, report: &Report, regions: &[Region], is_aside: bool) -> Result {
        let objects = regions.iter().map(|region| {
            let mut report = Report::default();
            report.key("area", region.area()).key("bounds", Bounds::from(region.bounds()));
            report
        });
        let lines = regions
            .iter()
            .map(|region| format!("area {}, {}", grouped(&region.area()), region.bounds()));
        self.report.print_with_long_list(is_aside, report, "list", objects, lines)
    }

    fn read(&self, limits: &Limits) -> Result<Map> {
        if self.marks.is_none() && self.pick.chooses_from(&self.file, limits) {
            let reader = self.pick.apply(Reader::new().limits(limits.clone()));
            let document = self.file.read_for(Purpose::Work, &reader)?;
            let map = Map::from_document(&document, limits);
            return map.map_err(|error| Failure::outside_a_run(error).of(&self.file));
        }
        // A stream can be read only once, so its patterns are counted in a copy.
        let mut copy = Vec::new();
        let map = self.file.load(|input| match self.marks {
            Some(marks) => Map::read_marked(input, marks, limits),
            None if self.file.may_block() => Map::read_with(Tee { input, copy: &mut copy }, limits),
            None => Map::read_with(input, limits),
        })?;
        let all = Reader::new().limits(limits.clone()).read_all(&copy[..]);
        if let Ok(count @ 2..) = all.map(Iterator::count) {
            console::warn(format_args!(
                "{}: only the first of {count} patterns is read; `--pick N` or `--pick NAME` \
                 chooses one",
                self.file
            ));
        }
        Ok(map)
    }

    fn prepare<'a>(&self, target: &'a Target) -> Result<(&'a Target, MapFormat)> {
        let format = target.format(self.format, MapFormat::Text, |it| MapFormat::from_path(it))?;
        if format == MapFormat::Png && target.is_stdout() {
            target.check_for_image("png")?;
        }
        Ok((target, format))
    }
}

/// Keeps a `copy` of what is read from `input`.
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

/// Fails unless the file that `map` was read from has just the letters and digits that writing `map` gives.
/// A map keeps no title or comment.
pub(super) fn check_holds_only(
    map: &Map,
    target: &Target,
    format: MapFormat,
    limits: &Limits,
) -> Result {
    let mut bare = Vec::new();
    map.write_with(&mut bare, format, limits)?;
    let held = target.path().map(std::fs::read).transpose()?.unwrap_or_default();
    let letters =
        |text: Vec<u8>| text.into_iter().filter(|it| it.is_ascii_alphanumeric() || !it.is_ascii());
    if letters(held).eq(letters(bare)) {
        return Ok(());
    }
    let cause = "the input is not replaced, since it may hold more than the map; name another file";
    Err(Failure::failed(cause).of(target))
}

fn save(map: &Map, target: &Target, format: MapFormat, limits: &Limits) -> Result<Vec<Warning>> {
    target.store(
        |path| map.save_with(path, format, limits),
        |stdout| map.write_with(stdout, format, limits),
    )
}
