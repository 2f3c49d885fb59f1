//! Tests of the commands that show a pattern: `draw`, `animate`, `population`, `capture --picture`
//! and `view`.

use std::fs;
use std::io::Cursor;

use crate::{GLIDER, Shell};

fn png_size(bytes: &[u8]) -> (u32, u32) {
    png::Decoder::new(Cursor::new(bytes)).read_info().unwrap().info().size()
}

#[test]
fn size_zoom_and_region_shape_a_picture() {
    let shell = Shell::new();
    let size = |input: &str, command: &str| png_size(&shell.pipe(input, command).exits(0).bytes);
    assert_eq!(size(GLIDER, "draw - -o - --size 320x200"), (320, 200));
    assert_eq!(size(GLIDER, "draw - -o - --region -8,-8,64,32 --zoom -2"), (16, 8));
    assert_eq!(size("x = 0, y = 0\n!", "draw - -o - --size 50"), (50, 50));
    assert_eq!(size("XXX\nXOX\nXXX", "capture - --picture - --size 90x60"), (90, 60));
}

#[test]
fn a_rejected_picture_leaves_no_file() {
    let shell = Shell::new();
    shell.pipe(GLIDER, "draw - -o big.png --size 1e6").exits(1).stderr_contains("--limit pixels=N");
    shell.pipe(GLIDER, "draw - -o photo.jpg").exits(2).stderr_contains(".png");
    shell.pipe(GLIDER, "draw - -o slow.png --timeout 0s").exits(3);
    shell
        .pipe(GLIDER, "draw - -o big.png --size 4000 --memory 8M")
        .exits(3)
        .stderr_contains("memory");
    shell.pipe(GLIDER, "animate - -o slow.gif --timeout 0s").exits(3);
    shell.pipe(GLIDER, "population - -g 9 -o a.csv -o tiny.png --size 10").exits(1);
    shell.pipe("XO", "capture - --zoom 2").exits(2).stderr_contains("--picture");
    assert!(shell.files().is_empty());
}

#[test]
fn an_animation_has_the_frames_asked_for() {
    let gif =
        Shell::new().pipe(GLIDER, "animate - -o - --frames 7 --frame-time 50ms --follow").exits(0);
    let frames = gif::DecodeOptions::new().read_info(gif.bytes.as_slice()).unwrap().into_iter();
    assert_eq!(frames.map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), [5; 7]);
}

#[test]
fn an_animation_has_one_period_unless_its_frames_are_given() {
    let frames = |options: &str| {
        let gif = Shell::new().run(&format!("animate -o - --zoom 0 {options}")).exits(0);
        gif::DecodeOptions::new().read_info(gif.bytes.as_slice()).unwrap().into_iter().count()
    };
    assert_eq!(frames("patterns/pulsar.rle"), 3);
    assert_eq!(frames("patterns/pulsar.rle --frames 100"), 100);
    assert_eq!(frames("patterns/gosper-gun.rle --ignore-ships --step 2"), 15);
    assert_eq!(frames("patterns/acorn.rle"), 100);
}

#[test]
fn population_is_csv_or_a_plot_by_the_extension() {
    let shell = Shell::new();
    let beacon = "2o$o$3bo$2b2o!";
    let csv = "generation,population\n0,6\n1,8\n2,6\n";
    assert_eq!(shell.pipe(beacon, "population - -g 2").exits(0).out, csv);
    assert_eq!(
        shell.pipe(beacon, "population - -g 2 -o a.csv -o a.png --size 400x300").exits(0).out,
        ""
    );
    assert_eq!(shell.read("a.csv"), csv);
    assert_eq!(png_size(&fs::read(shell.path("a.png")).unwrap()), (400, 300));
    let stopped = shell.pipe(beacon, "population - -g 2 --timeout 0s").exits(3);
    assert_eq!(stopped.out, "generation,population\n0,6\n");
}

#[test]
fn view_without_a_terminal_says_so() {
    assert_eq!(Shell::new().pipe(GLIDER, "view -").exits(1).stderr_contains("terminal").out, "");
}

#[test]
fn too_many_frames_or_samples_are_rejected_and_nothing_is_written() {
    let shell = Shell::new();
    shell
        .pipe(GLIDER, "animate - -o a.gif --size 1 --frames 2e8")
        .exits(1)
        .stderr_contains("`pixels` limit");
    shell
        .pipe(GLIDER, "population - -o a.csv -g 1e9 --samples 2e8")
        .exits(1)
        .stderr_contains("`pixels` limit");
    assert!(shell.files().is_empty());
}

#[test]
fn each_option_of_style_changes_the_picture() {
    let shell = Shell::new();
    shell.run("run patterns/r-pentomino.rle -g 2000 -o ash.rle").exits(0);
    let cells = ["--theme light", "--no-shading", "--counter", "--ignore-ships"];
    for (command, options) in [
        ("draw ash.rle -o - --size 200", &cells[..]),
        ("animate ash.rle -o - --size 200 --frames 2", &cells),
        ("population ash.rle -g 2 -o plot.png", &cells[..1]),
        ("capture patterns/courtyards.txt --picture -", &cells[..1]),
    ] {
        let picture = |option: &str| {
            let ran = shell.run(&format!("{command} {option}")).exits(0);
            if ran.bytes.is_empty() { fs::read(shell.path("plot.png")).unwrap() } else { ran.bytes }
        };
        let plain = picture("");
        for option in options {
            assert!(picture(option) != plain, "{command} {option}");
        }
    }
}

#[test]
fn a_velocity_is_written_in_either_of_two_ways() {
    let shell = Shell::new();
    let gif = |options: &str| shell.pipe(GLIDER, &format!("animate - -o - --frames 8 {options}"));
    let followed = gif("--follow").exits(0).bytes;
    assert!(gif("--velocity 1,1/4").exits(0).bytes == followed);
    assert!(gif("--velocity (2,2)c/8").exits(0).bytes == followed);
    assert!(gif("--velocity -1,1/4").exits(0).bytes != followed);
    for mistake in ["1,1", "c/4", "1,1/0", "1,1/4 --follow"] {
        gif(&format!("--velocity {mistake}")).exits(2).stderr_contains("--velocity");
    }
}

#[test]
fn an_animation_replaces_a_gif_whose_bytes_look_like_several_boards() {
    let shell = Shell::new();
    shell.write("old.gif", "GIF89a\n[[0,1],\n[1,0]]\n[[1,0],\n[0,1]]\n");
    shell.pipe(GLIDER, "animate - -o old.gif --frames 2").exits(0);
    let file = std::fs::File::open(shell.path("old.gif")).unwrap();
    assert_eq!(gif::DecodeOptions::new().read_info(file).unwrap().into_iter().count(), 2);
}
