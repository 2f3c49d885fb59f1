//! The options that set a picture's size, region and style, and the checks on where it is written.

use std::io::{self, IsTerminal};

use clap::{Args, ValueEnum};
use sparselife::render::{Canvas, Picture, Theme};
use sparselife::{Limits, Rect};

use super::headings;
use super::output::Target;
use super::values;
use crate::failure::{Failure, Result};

/// The options for any picture, whether it shows a pattern or a map (the input of `capture`).
#[derive(Args, Debug)]
pub(crate) struct CanvasOptions {
    /// Set the picture's width and height in pixels [default: fitted to the cells, up to about
    /// 1000]
    #[arg(long, value_name = "WxH", value_parser = values::size::<u32>)]
    #[arg(help_heading = headings::PICTURE)]
    size: Option<(u32, u32)>,

    /// Draw each cell 2^Z pixels wide. A negative Z zooms out [default: the largest zoom that fits]
    #[arg(long, value_name = "Z", allow_negative_numbers = true, help_heading = headings::PICTURE)]
    zoom: Option<i16>,

    /// Draw only the cells in this rectangle [default: all cells]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    #[arg(help_heading = headings::PICTURE)]
    pub(crate) region: Option<Rect>,

    /// Use this color theme [default: dark]
    #[arg(long, value_name = "NAME", help_heading = headings::PICTURE)]
    theme: Option<ThemeName>,
}

impl CanvasOptions {
    pub(crate) fn canvas(&self, limits: &Limits) -> Canvas {
        let mut canvas =
            sized_canvas(self.size, limits).theme(self.theme.unwrap_or_default().into());
        if let Some(zoom) = self.zoom {
            canvas = canvas.zoom(zoom);
        }
        if let Some(region) = self.region {
            canvas = canvas.region(region);
        }
        canvas
    }
}

/// The options that apply to pictures of patterns, but not to pictures of maps.
#[derive(Args, Debug)]
pub(crate) struct CellOptions {
    /// Ignore escaping spaceships when fitting the picture to the pattern
    #[arg(long, help_heading = headings::PICTURE)]
    pub(crate) ignore_ships: bool,

    /// When zoomed out, light a pixel fully if it covers any live cell, instead of shading it by
    /// density
    #[arg(long, help_heading = headings::PICTURE)]
    no_shading: bool,

    /// Show the generation number below the cells
    #[arg(long, help_heading = headings::PICTURE)]
    counter: bool,
}

impl CellOptions {
    pub(crate) fn apply(&self, canvas: Canvas) -> Canvas {
        canvas.ignore_ships(self.ignore_ships).shading(!self.no_shading).counter(self.counter)
    }
}

/// The value of `--theme`.
#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(crate) enum ThemeName {
    #[default]
    Dark,
    Light,
}

impl From<ThemeName> for Theme {
    fn from(name: ThemeName) -> Self {
        match name {
            ThemeName::Dark => Self::Dark,
            ThemeName::Light => Self::Light,
        }
    }
}

/// Returns a canvas of `size` pixels or, if `size` is `None`, one that fits itself to its contents.
pub(crate) fn sized_canvas(size: Option<(u32, u32)>, limits: &Limits) -> Canvas {
    let canvas = Canvas::new().limits(limits.clone());
    match size {
        Some((width, height)) => canvas.size(width, height),
        None => canvas,
    }
}

impl Target {
    /// Returns an error unless an image can be written to the target. `format` is the extension of
    /// the image's format, such as "png".
    pub(crate) fn check_for_image(&self, format: &str) -> Result {
        if self.is_stdout() && io::stdout().is_terminal() {
            return Err(Failure::usage(
                "a terminal cannot show the picture; name a file, or use a pipe",
            ));
        }
        if self.extension().is_some_and(|extension| extension != format) {
            return Err(Failure::usage(format!("{self}: only .{format} can be written here")));
        }
        self.check()
    }

    /// Returns the extension of the target's file name, in lowercase.
    pub(crate) fn extension(&self) -> Option<String> {
        Some(self.path()?.extension()?.to_string_lossy().to_lowercase())
    }

    pub(crate) fn store_png(&self, picture: &Picture) -> Result {
        self.store(|path| picture.save_png(path), |stdout| picture.write_png(stdout))
    }
}
