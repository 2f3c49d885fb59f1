//! `sparselife soup`.

use std::hash::{BuildHasher, RandomState};

use clap::Args;
use sparselife::analysis::Symmetry;
use sparselife::{Document, Pattern, Point, Rect};

use crate::failure::Result;
use crate::options::values::OneOf;
use crate::options::{LimitOptions, OutputOptions, RuleFolders, values};

/// Make a random pattern, the same for a seed on every platform and in every release
#[derive(Args, Debug)]
#[command(mut_arg("rules", |rules| rules.requires("rule")))]
#[command(after_help = "\
Examples:
  sparselife soup --size 512 --seed 7 --density 37.5% -o soup.rle
  sparselife soup --seed 1 | sparselife run - -g 1000
  sparselife soup --catagolue k_abc1234 --symmetry D8_1 | sparselife settle -")]
pub(crate) struct Soup {
    /// The width and height, or one number for a square
    #[arg(long, value_name = "WxH", default_value = "16", value_parser = values::size::<u64>)]
    size: (u64, u64),

    /// The seed, below 2^64 [default: a random one, noted in the file]
    #[arg(long, value_name = "N", value_parser = values::count::<u64>)]
    seed: Option<u64>,

    /// The chance that a cell is alive, such as 0.375 or 37.5%
    #[arg(long, value_name = "P", default_value = "0.5", value_parser = values::share)]
    density: f64,

    /// Make Catagolue's soup with this id instead: in a census, the seed and then the soup's number
    #[arg(long, value_name = "ID", conflicts_with_all = ["size", "seed", "density", "at"])]
    catagolue: Option<String>,

    /// The kind of Catagolue's soup [default: C1]
    #[arg(long, value_name = "NAME", requires = "catagolue", value_parser = OneOf(Symmetry::ALL.to_vec()))]
    symmetry: Option<Symmetry>,

    /// The rule and grid
    #[arg(long, value_name = "R", default_value = "B3/S23")]
    rule: String,

    /// The top-left cell [default: 0,0, or centered on a bounded grid]
    #[arg(long, value_name = "X,Y", value_parser = values::point, allow_hyphen_values = true)]
    at: Option<Point>,

    #[command(flatten)]
    folders: RuleFolders,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Soup {
    pub(crate) fn execute(self) -> Result {
        let Self { size: (width, height), density, .. } = self;
        let limits = self.limits.get();
        let rule = self.folders.reader(None, &limits).find_rule(&self.rule)?;
        let file = self.output.prepare()?;
        file.check_holds(rule.clone())?;
        if self.at.is_some() {
            file.check_shows_move("--at", &rule)?;
        }
        if let Some(id) = &self.catagolue {
            let symmetry = self.symmetry.unwrap_or_default();
            let recipe = format!("Catagolue's {symmetry} soup with the id {id:?}");
            return file
                .save(&Document::new(symmetry.soup(rule, id)?).with_comments([recipe]), &limits);
        }
        let centered = Point::new(-((width / 2) as i64), -((height / 2) as i64));
        let corner = self.at.or(rule.bounds().map(|_| centered)).unwrap_or_default();
        let rect = Rect::new(corner.x, corner.y, width, height)?;
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));

        let soup = Pattern::soup_with(rule, rect, density, seed, &limits)?;
        let recipe =
            format!("sparselife soup --size {width}x{height} --density {density} --seed {seed}");
        file.save(&Document::new(soup).with_comments([recipe]).with_declared_box(rect), &limits)
    }
}
