//! Draws patterns and records their population over time.
//!
//! - [`Viewport`] draws any part of the plane into the caller's own pixel buffer, at any zoom.
//! - [`PopulationCurve`] samples the population of a run, and writes it as CSV.
//! - With the `images` feature, `Canvas` draws PNG pictures and `Animation` writes animated GIFs.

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
