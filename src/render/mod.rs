//! Ways to see a pattern: pixels in the caller's buffer, population against time and, with the
//! `images` feature, PNG pictures and animated GIFs.

mod curve;
#[cfg(feature = "images")]
mod image;
mod raster;
mod shade;
mod states;
mod viewport;

pub use curve::{PopulationCurve, TimeScale};
#[cfg(feature = "images")]
pub use image::Animation;
#[cfg(feature = "images")]
pub use image::Canvas;
#[cfg(feature = "images")]
pub use image::Picture;
#[cfg(feature = "images")]
pub use image::Theme;
pub use viewport::Viewport;
