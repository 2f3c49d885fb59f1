//! A test helper that plays a GIF as a browser does, with each frame laid over the one before.

use sparselife::Pattern;
use sparselife::render::Animation;

/// The red, green and blue of each pixel, row by row.
pub(crate) type Screen = Vec<[u8; 3]>;

/// Writes the animation of `start` as a GIF, and returns what the screen shows after each frame.
pub(crate) fn played(animation: &Animation, start: &Pattern) -> Vec<Screen> {
    let mut file = Vec::new();
    animation.write_gif(start, &mut file).unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.check_frame_consistency(true);
    let decoder = options.read_info(&file[..]).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = vec![None; width * usize::from(decoder.height())];
    let screens = decoder.into_iter().map(|frame| {
        let frame = frame.unwrap();
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        let opaque_pixels = frame.buffer.chunks(4).enumerate().filter(|(_, rgba)| rgba[3] != 0);
        for (index, color) in opaque_pixels {
            let x = usize::from(frame.left) + index % usize::from(frame.width);
            let y = usize::from(frame.top) + index / usize::from(frame.width);
            screen[y * width + x] = Some([color[0], color[1], color[2]]);
        }
        screen.iter().map(|pixel| pixel.expect("the first frame covers the screen")).collect()
    });
    screens.collect()
}
