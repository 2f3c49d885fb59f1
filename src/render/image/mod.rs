//! Pictures and animations.

mod animation;
mod body;
mod canvas;
mod cells;
mod counter;
mod inks;
mod map;
mod paper;
mod picture;
mod plot;
mod theme;

pub use animation::Animation;
pub use canvas::Canvas;
pub use picture::Picture;
pub use theme::Theme;
