//! `sparselife capture`.

use clap::{Args, ValueHint};
use sparselife::capture::{Connectivity, Map, MapFormat};
use sparselife::{Limits, Warning};

use crate::console;
use crate::failure::{Failure, Result};
use crate::options::values::{self, OneOf};
use crate::options::{CanvasOptions, InputFile, LimitOptions, Target};
use crate::report::{Report, ReportOptions};

/// The widest and the tallest map that is printed unasked.
const SMALL_SIDE: u128 = 100;

/// Turn to X every region of O that cannot reach the edge of a map
///
/// A map is a grid of X and O as text, CSV or an array; sparse JSON; or RLE whose header is the
/// box. With no -o, a small map is printed with the counts.
#[derive(Args, Debug)]
#[command(mut_group("CanvasOptions", |group| group.requires("picture")), after_help = "\
Examples:
  sparselife capture patterns/courtyards.txt
  sparselife capture patterns/courtyards.txt --diagonal -o captured.json --picture captured.png")]
pub(crate) struct Capture {
    /// The map, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: InputFile,

    /// Save the captured map to this file (.txt, .csv, .array, .json or .rle), or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<Target>,

    /// The format to write [default: by the extension, and text for -]
    #[arg(long, value_name = "F", value_parser = OneOf(MapFormat::ALL.to_vec()), requires = "output")]
    format: Option<MapFormat>,

    /// The marks of a grid that is not of X and O: A stands for X, and B for O
    #[arg(long, value_name = "A,B", value_parser = values::marks, allow_hyphen_values = true)]
    marks: Option<(char, char)>,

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
        let (map, stdout_is_taken) = (self.read(&limits)?, stdout_users > 0);
        if let Some((target, format)) = file.filter(|(target, _)| target.replaces(&self.file)) {
            check_holds_only(&map, target, format, &limits)?;
        }
        let connectivity = if self.diagonal { Connectivity::Eight } else { Connectivity::Four };
        let capture = map.capture_with(connectivity, &limits).map_err(Failure::outside_a_run)?;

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
        self.report.print_unless(stdout_is_taken, &report)
    }

    fn read(&self, limits: &Limits) -> Result<Map> {
        self.file.load(|input| match self.marks {
            Some((x, o)) => Map::read_with_marks(input, x, o, limits),
            None => Map::read_with(input, limits),
        })
    }

    fn prepare<'a>(&self, target: &'a Target) -> Result<(&'a Target, MapFormat)> {
        Ok((
            target,
            target.format(self.format, MapFormat::Text, |path| MapFormat::from_path(path))?,
        ))
    }
}

/// Fails unless the file that `map` was read from has just the letters and digits that writing `map` gives.
/// A map keeps no title, comment or marks of its own.
fn check_holds_only(map: &Map, target: &Target, format: MapFormat, limits: &Limits) -> Result {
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
