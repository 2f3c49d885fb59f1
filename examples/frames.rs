//! Plays a glider in the terminal, with the loop that a game or a viewer would use: draw a frame
//! into your own buffer, show it, and advance.
//!
//! Run it with `cargo run --example frames`.

use std::time::Duration;

use sparselife::render::Viewport;
use sparselife::{Pattern, Result, Universe};

/// The side of the screen, in pixels. Here a pixel is a character, but it can be any `Copy` type.
const SIDE: u32 = 16;
const FRAMES: u32 = 48;

fn main() -> Result<()> {
    play(|screen| {
        // This escape sequence clears the terminal.
        print!("\x1b[2J\x1b[H");
        for row in screen.chunks(SIDE as usize) {
            println!("{}", String::from_iter(row));
        }
        std::thread::sleep(Duration::from_millis(80));
    })
}

/// Calls `show` with the pixels of each frame, in reading order.
fn play(mut show: impl FnMut(&[char])) -> Result<()> {
    let mut universe = Universe::new("bo$2bo$3o!".parse::<Pattern>()?);
    let viewport = Viewport::new(SIDE, SIDE);
    let mut screen = vec![' '; (SIDE * SIDE) as usize];
    for _ in 0..FRAMES {
        viewport.draw_universe(&universe, &mut screen, '.', 'O')?;
        show(&screen);
        universe.advance(1)?;
    }
    Ok(())
}

#[test]
fn the_glider_moves_one_cell_diagonally_in_four_frames() -> Result<()> {
    let mut frames: Vec<Vec<char>> = Vec::new();
    play(|screen| frames.push(screen.to_vec()))?;
    assert_eq!(frames.len(), FRAMES as usize);
    for (earlier, later) in frames.iter().zip(&frames[4..]) {
        assert_eq!(earlier.iter().filter(|&&pixel| pixel == 'O').count(), 5);
        let mut moved = earlier.clone();
        moved.rotate_right(SIDE as usize + 1);
        assert_eq!(&moved, later);
    }
    Ok(())
}
