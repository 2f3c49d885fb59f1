//! Pictures and animations.

mod animation;
mod canvas;
mod cells;
mod map;
mod picture;
mod plot;

pub use animation::Animation;
pub use canvas::Canvas;
pub use picture::Picture;
