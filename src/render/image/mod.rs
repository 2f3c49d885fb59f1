//! PNG pictures and animated GIFs, available with the `images` feature.
//!
//! A [`Canvas`] holds the drawing options and chooses the view. It draws a [`Picture`] of a
//! pattern, a population plot, or a map of X and O with its enclosed regions (see `capture`). A
//! picture stores one palette index per pixel, and a [`Theme`] supplies the colors. An
//! [`Animation`] draws many frames with a canvas.

mod animation;
mod canvas;
mod cells;
mod coloring;
mod counter;
mod escaping_ships;
mod map;
mod picture;
mod plot;
mod surface;
mod theme;

pub use animation::Animation;
pub use canvas::Canvas;
pub use picture::Picture;
pub use theme::Theme;
