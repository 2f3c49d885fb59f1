//! The size, view and style of a picture, and where it goes.

use std::io::{self, IsTerminal};

use clap::{Args, ValueEnum};
use sparselife::render::{Canvas, Picture, Theme};
use sparselife::{Limits, Rect};

use super::output::Target;
use super::values;
use crate::failure::{Failure, Result};

#[derive(Args, Debug)]
pub(crate) struct CanvasOptions {
    /// The picture's width and height in pixels [default: cut to fit, up to about 1000]
    #[arg(long, value_name = "WxH", value_parser = values::size::<u32>)]
    size: Option<(u32, u32)>,

    /// Draw a cell 2^Z pixels wide; Z may be negative [default: the closest that fits]
    #[arg(long, value_name = "Z", allow_negative_numbers = true)]
    zoom: Option<i16>,

    /// Draw these cells [default: all]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    pub(crate) region: Option<Rect>,

    /// The colors [default: dark]
    #[arg(long, value_name = "NAME")]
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

/// What only a picture of a pattern takes.
#[derive(Args, Debug)]
pub(crate) struct CellOptions {
    /// Fit the picture to what stays, and not to ships that are flying away
    #[arg(long)]
    pub(crate) ignore_ships: bool,

    /// Light a pixel fully for any live cell, in place of shading it by density
    #[arg(long)]
    no_shading: bool,

    /// Write the generation under the cells
    #[arg(long)]
    counter: bool,
}

impl CellOptions {
    pub(crate) fn apply(&self, canvas: Canvas) -> Canvas {
        canvas.ignore_ships(self.ignore_ships).shading(!self.no_shading).counter(self.counter)
    }
}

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

pub(crate) fn sized_canvas(size: Option<(u32, u32)>, limits: &Limits) -> Canvas {
    let canvas = Canvas::new().limits(limits.clone());
    match size {
        Some((width, height)) => canvas.size(width, height),
        None => canvas,
    }
}

impl Target {
    /// Fails now unless this can take an image of the format whose extension is `format`.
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

    pub(crate) fn extension(&self) -> Option<String> {
        Some(self.path()?.extension()?.to_string_lossy().to_lowercase())
    }

    pub(crate) fn store_png(&self, picture: &Picture) -> Result {
        self.store(|path| picture.save_png(path), |stdout| picture.write_png(stdout))
    }
}
