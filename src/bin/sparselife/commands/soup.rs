//! `sparselife soup`: writes a soup, which is a rectangle of random cells. A comment in the output
//! records how to make the same soup again. Catagolue is the online census of what soups settle
//! into, and its soups can be made here too.

use std::hash::{BuildHasher, RandomState};

use clap::Args;
use sparselife::analysis::Symmetry;
use sparselife::{Document, Pattern, Point, Rect};

use crate::failure::Result;
use crate::options::values::OneOf;
use crate::options::{LimitOptions, OutputOptions, RuleFolders, values};

/// Make a random pattern. A seed gives the same cells on every platform and in every release
#[derive(Args, Debug)]
#[command(mut_arg("rules", |rules| rules.requires("rule")))]
#[command(after_help = "\
Examples:
  sparselife soup --size 512 --seed 7 --density 37.5% -o soup.rle
  sparselife soup --seed 1 | sparselife run - -g 1000
  sparselife soup --catagolue k_abc1234 --symmetry D8_1 | sparselife settle -")]
pub(crate) struct SoupCommand {
    /// Fill a rectangle of this width and height, or give one number for a square
    #[arg(long, value_name = "WxH", default_value = "16", value_parser = values::size::<u64>)]
    size: (u64, u64),

    /// Use this seed, a number below 2^64 [default: a random seed, which is recorded in the file]
    #[arg(long, value_name = "N", value_parser = values::count::<u64>)]
    seed: Option<u64>,

    /// Make each cell alive with this probability, such as 0.375 or 37.5%
    #[arg(long, value_name = "P", default_value = "0.5", value_parser = values::fraction)]
    density: f64,

    /// Make the Catagolue soup that has this id instead. The id of a soup in a census is the
    /// census's seed followed by the soup's number
    #[arg(long, value_name = "ID", conflicts_with_all = ["size", "seed", "density", "at"])]
    catagolue: Option<String>,

    /// Give the Catagolue soup this symmetry [default: C1]
    #[arg(long, value_name = "NAME", requires = "catagolue", value_parser = OneOf(Symmetry::ALL.to_vec()))]
    symmetry: Option<Symmetry>,

    /// Give the pattern this rule and grid, such as B36/S23, or Life:T100,100 for a torus
    #[arg(long, value_name = "R", default_value = "B3/S23")]
    rule: String,

    /// Put the top-left cell here [default: 0,0, or centered if the grid is bounded]
    #[arg(long, value_name = "X,Y", value_parser = values::point, allow_hyphen_values = true)]
    at: Option<Point>,

    #[command(flatten)]
    folders: RuleFolders,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl SoupCommand {
    pub(crate) fn execute(self) -> Result {
        let Self { size: (width, height), density, .. } = self;
        let limits = self.limits.get();
        let rule = self.folders.reader(None, &limits).find_rule(&self.rule)?;
        let file = self.output.prepare()?;
        file.check_can_hold_rule(rule.clone())?;
        if self.at.is_some() {
            file.reject_unused_move("--at", &rule)?;
        }
        if let Some(id) = &self.catagolue {
            let symmetry = self.symmetry.unwrap_or_default();
            let recipe = format!("Catagolue's {symmetry} soup with the id {id:?}");
            let document = Document::new(symmetry.soup(rule, id)?).with_comments([recipe]);
            return file.save(&document, &limits);
        }
        let centered = Point::new(-((width / 2) as i64), -((height / 2) as i64));
        let default_corner = if rule.bounds().is_some() { centered } else { Point::default() };
        let corner = self.at.unwrap_or(default_corner);
        let rect = Rect::new(corner.x, corner.y, width, height)?;
        // The standard library seeds each `RandomState` randomly, so this hash is a random number.
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));

        let soup = Pattern::soup_with(rule, rect, density, seed, &limits)?;
        let recipe =
            format!("sparselife soup --size {width}x{height} --density {density} --seed {seed}");
        file.save(&Document::new(soup).with_comments([recipe]).with_declared_box(rect), &limits)
    }
}
