//! Tests of the terminal viewer. They send it input events and check the frames that it draws into
//! a buffer, without a real terminal. Strings such as `"nnbb"` are sequences of key presses, and
//! `controls::KEYS` lists what each key does.

use clap::Parser;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent};
use ratatui::layout::Rect;
use sparselife::Pattern;

use super::*;
use crate::Cli;
use crate::commands::Command;
use crate::report::abbreviated;

/// The size of the simulated terminal: four lines for the board, and two for the status and hints.
const AREA: Rect = Rect::new(0, 0, 48, 6);
const STATUS_ROW: usize = 4;
const LAST_ROW: usize = 5;

fn glider() -> Pattern {
    "bo$2bo$3o!".parse().unwrap()
}

/// A viewer in a simulated terminal.
struct TestTerminal {
    viewer: Viewer,
}

impl TestTerminal {
    fn new() -> Self {
        Self::of(glider(), "")
    }

    /// Opens `pattern` with the given command-line options.
    fn of(pattern: Pattern, options: &str) -> Self {
        let arguments = format!("sparselife view - {options}");
        let Command::View(view) = Cli::parse_from(arguments.split_whitespace()).command else {
            panic!("{arguments} is no view")
        };
        let has_color = true;
        let (viewer, _unsaved) = view.open(Document::new(pattern), has_color).unwrap();
        let mut terminal = Self { viewer };
        terminal.frame();
        terminal
    }

    /// Sends `event`, and waits for the operations that it starts, unless it starts play.
    fn send(&mut self, event: Event) -> ControlFlow<()> {
        let flow = handle_event(&event, &mut self.viewer).unwrap();
        while !self.viewer.player.playing && self.viewer.player.is_active() {
            self.viewer.player.tick(IDLE_POLL_INTERVAL).unwrap();
        }
        flow
    }

    fn press(&mut self, key: KeyCode) -> &mut Self {
        assert!(self.send(Event::Key(key.into())).is_continue());
        self
    }

    /// Presses each of `keys`, with a newline for Enter. [`KEYS`] lists what they do.
    fn types(&mut self, keys: &str) -> &mut Self {
        let code = |key| if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
        for key in keys.chars() {
            self.press(code(key));
        }
        self
    }

    fn pastes(&mut self, text: &str) -> &mut Self {
        assert!(self.send(Event::Paste(text.to_owned())).is_continue());
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        let mouse = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
        assert!(self.send(Event::Mouse(mouse)).is_continue());
        self
    }

    fn buffer(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(AREA);
        paint::paint(&mut self.viewer, AREA, &mut buffer).unwrap();
        buffer
    }

    /// Draws a frame, and returns its lines of text.
    fn frame(&mut self) -> Vec<String> {
        let buffer = self.buffer();
        let lines = buffer.content().chunks(AREA.width.into());
        lines.map(|line| line.iter().map(|cell| cell.symbol()).collect()).collect()
    }

    fn shows(&mut self, text: &str) -> bool {
        self.frame().concat().contains(text)
    }

    /// Returns the whole status line, which may be wider than the terminal, with single spaces.
    fn status(&mut self) -> String {
        self.frame();
        let viewer = &self.viewer;
        let status =
            paint::status(&viewer.player, viewer.camera.viewport().zoom().into(), abbreviated);
        assert!(status.starts_with(self.frame()[STATUS_ROW].trim_end()));
        status.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Returns the live cells, sorted.
    fn cells(&self) -> Vec<(i64, i64)> {
        let cells = self.viewer.player.snapshot.pattern.cells().unwrap();
        let mut cells = Vec::from_iter(cells.map(|cell| (cell.x, cell.y)));
        cells.sort_unstable();
        cells
    }

    /// Returns the cell at the center of the view.
    fn center(&mut self) -> [i64; 2] {
        let (x, y) = self.viewer.camera.viewport().center();
        [x, y].map(|coordinate| coordinate.try_into().unwrap())
    }
}

#[test]
fn a_frame_has_the_cells_the_status_and_the_keys() {
    let mut terminal = TestTerminal::new();
    let frame = terminal.frame();
    let cells = ["  ██    ", "    ██  ", "██████  ", "        "];
    assert_eq!(frame[..STATUS_ROW], cells.map(|line| format!("{:20}{line}{:20}", "", "")));
    assert_eq!(terminal.status(), "paused 16/s zoom 2:1 gen 0 pop 5");
    assert!(frame[LAST_ROW].starts_with("q quit"));
}

#[test]
fn the_speed_sets_the_step_length() {
    let mut terminal = TestTerminal::new();
    assert_eq!(
        terminal.types("n").press(KeyCode::Enter).status(),
        "paused 16/s zoom 2:1 gen 2 pop 5"
    );
    assert_eq!(terminal.types("]]]]n").status(), "paused step 8 zoom 2:1 gen 10 pop 5");
    assert_eq!(terminal.types(&"[".repeat(20)).status(), "paused 1/s zoom 2:1 gen 10 pop 5");
}

#[test]
fn pasted_text_never_acts_as_keys() {
    let mut terminal = TestTerminal::new();
    terminal.types("e").pastes("x = 3, y = 3\rbo$2bo$3o!\rjxhxnq");
    assert!(terminal.shows("pasted"));
    assert_eq!(terminal.cells(), [(0, 2), (1, 0), (1, 2), (2, 1), (2, 2)]);

    // Pasted text does not answer the prompt about quitting with unsaved edits.
    terminal.types("llldq").pastes("y");
    assert!(matches!(terminal.viewer.dialog, Some(viewer::Dialog::Quit)));
}

#[test]
fn one_pasted_line_is_typed_into_an_answer_but_not_entered() {
    let mut terminal = TestTerminal::new();
    // The second paste has two lines, so it is ignored.
    terminal.types("g1").pastes("2\r").pastes("3\r4");
    assert!(terminal.status().ends_with("gen 0 pop 5"));
    assert!(terminal.types("\n").status().ends_with("gen 12 pop 5"));
}

#[test]
fn keys_that_arrive_together_do_what_they_do_one_by_one() {
    for keys in ["nnnnn", "]]n[n[n", "--f+", "   ", "n ", "edldnnbx"] {
        let mut slow = TestTerminal::new();
        let mut quick = TestTerminal::new();
        for key in keys.chars() {
            slow.press(KeyCode::Char(key)).frame();
        }
        for key in keys.chars() {
            _ = handle_event(&Event::Key(KeyCode::Char(key).into()), &mut quick.viewer);
        }
        assert_eq!(quick.viewer.player.playing, slow.viewer.player.playing, "{keys:?}");
        if !slow.viewer.player.playing {
            // A key with no command just waits for the queued operations.
            assert_eq!(quick.press(KeyCode::Null).frame(), slow.frame(), "{keys:?}");
        }
    }
}

#[test]
fn space_plays_and_pauses() {
    let mut terminal = TestTerminal::new();
    assert!(terminal.types(" ").status().starts_with("playing"));
    while terminal.viewer.player.snapshot.pattern.generation().is_zero() {
        terminal.viewer.player.tick(ACTIVE_POLL_INTERVAL).unwrap();
    }
    assert!(terminal.types(" ").status().starts_with("paused"));
}

#[test]
fn the_view_pans_zooms_and_fits_again() {
    let mut terminal = TestTerminal::new();
    let fitted = terminal.frame();
    let [x, y] = terminal.center();
    for (letter, arrow, [dx, dy]) in [
        ("h", KeyCode::Left, [-3, 0]),
        ("l", KeyCode::Right, [3, 0]),
        ("k", KeyCode::Up, [0, -1]),
        ("j", KeyCode::Down, [0, 1]),
    ] {
        // The letter and the arrow each pan once.
        assert_eq!(terminal.types(letter).press(arrow).center(), [x + 2 * dx, y + 2 * dy]);
        assert_eq!(terminal.types("f").frame(), fitted);
    }
    assert!(terminal.types("---").status().contains("zoom 1:4"));
    assert!(terminal.types(&"+".repeat(20)).status().contains("zoom 16:1"));
    assert_eq!(terminal.types("f").frame(), fitted);
}

#[test]
fn only_a_press_of_q_escape_or_control_c_quits() {
    let mut terminal = TestTerminal::new();
    let mut quits = |key: KeyEvent| terminal.send(Event::Key(key)).is_break();
    let [q, c] = ['q', 'c'].map(KeyCode::Char);
    assert!(quits(q.into()) && quits(KeyCode::Esc.into()));
    assert!(quits(KeyEvent::new(c, KeyModifiers::CONTROL)) && !quits(c.into()));
    assert!(!quits(KeyEvent::new_with_kind(q, KeyModifiers::NONE, KeyEventKind::Release)));
}

#[test]
fn the_viewer_seeks_to_a_generation_steps_back_and_resets() {
    let mut terminal = TestTerminal::new();
    let start = terminal.frame();
    assert!(terminal.types("g4e9\n").status().ends_with("gen 4,000,000,000 pop 5"));
    assert!(terminal.frame()[LAST_ROW].ends_with("x 1000000002  y 1000000002"));
    // Go back by one generation, and then, at a higher speed, by two.
    assert!(terminal.types("b]]b").status().ends_with("gen 3,999,999,997 pop 5"));
    assert_eq!(terminal.types("[[r").frame(), start);
    assert_eq!(terminal.types("b").frame(), start);
    assert!(terminal.types("gsoon\n").shows("soon"));
    assert!(
        TestTerminal::of(glider().with_generation(7), "")
            .types("g6\n")
            .shows("starts at generation 7")
    );
}

#[test]
fn the_cursor_draws_and_erases_where_the_coordinates_say() {
    let mut terminal = TestTerminal::new();
    assert!(terminal.types("elll").frame()[LAST_ROW].ends_with("x 5  y 2"));
    // The cursor is `▓▓` on a live cell, and `░░` on a dead one.
    assert!(terminal.types("d").status().ends_with("pop 6 unsaved") && terminal.shows("▓▓"));
    assert!(terminal.types("hhhx").shows("░░"));
    assert_eq!(terminal.cells(), [(0, 2), (1, 0), (1, 2), (2, 1), (5, 2)]);
    assert!(terminal.types(&"j".repeat(30)).shows("░░"));
}

#[test]
fn the_mouse_draws_lines_and_erases_them() {
    use MouseButton::*;
    use MouseEventKind::*;
    // The glider's box starts at column 20 of the first row, and a cell is two columns.
    let mut terminal = TestTerminal::new();
    terminal.mouse(Down(Left), 30, 0).mouse(Drag(Left), 37, 3).mouse(Up(Left), 37, 3);
    // The first five cells are the glider's.
    assert_eq!(terminal.cells()[5..], [(5, 0), (6, 1), (7, 2), (8, 3)]);
    assert!(terminal.mouse(Moved, 0, 1).frame()[LAST_ROW].ends_with("x -10  y 1"));
    // A left click on a live cell erases it. A right click only ever erases.
    terminal.mouse(Down(Left), 32, 1).mouse(Down(Right), 34, 2).mouse(Down(Right), 0, 0);
    assert_eq!(terminal.cells()[5..], [(5, 0), (8, 3)]);
    // The wheel zooms out around the pointer, to a zoom at which a click cannot draw.
    assert!(terminal.mouse(ScrollDown, 0, 1).frame()[LAST_ROW].ends_with("x -10  y 1"));
    assert!(terminal.mouse(Down(Left), 0, 0).shows("zoom in") && terminal.cells().len() == 7);
}

#[test]
fn no_cell_is_drawn_outside_a_grid() {
    let mut terminal =
        TestTerminal::of(glider().with_rule("B3/S23:T8,8".parse().unwrap()).unwrap(), "");
    assert!(terminal.types("ellllllld").shows("outside the grid"));
    assert!(terminal.status().ends_with("pop 5"));
}

#[test]
fn nothing_drops_an_edit_without_asking() {
    for (keys, generation) in [("bb", 1), ("g1\n", 1), ("r", 0), ("R", 0)] {
        let mut terminal = TestTerminal::new();
        // Draw a block in generation 2, step forward, and step back to generation 2.
        let edited = terminal.types("nnellllldldjdhden").types("b").cells();
        assert_eq!(edited.len(), 9);
        assert!(terminal.types("n").types(keys).shows("Drop"), "{keys}");
        // At the prompt, `x` is ignored and `n` declines.
        assert_eq!(terminal.types("xng2\n").cells(), edited, "{keys}");
        // This time `y` agrees, so the block is lost.
        let status = terminal.types("n").types(keys).types("y").status();
        assert!(status.ends_with(&format!("gen {generation} pop 5")), "{keys}: {status}");
        assert_eq!(terminal.types("g2\n").cells().len(), 5);
    }
    let mut terminal = TestTerminal::new();
    // Resetting with `r` keeps a cell that was drawn in the first generation.
    assert!(terminal.types("elllldnnr").status().ends_with("gen 0 pop 6 unsaved"));
    // The first `q` opens the prompt about quitting, which ignores a second `q` and closes on `n`.
    assert!(terminal.types("q").shows("Quit") && !terminal.types("qn").shows("Quit"));
    assert!(terminal.types("q").send(Event::Key(KeyCode::Char('y').into())).is_break());
}

#[test]
fn saving_writes_the_displayed_generation_and_asks_before_replacing_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.rle");
    std::fs::write(&path, "precious").unwrap();
    let mut terminal = TestTerminal::new();
    let save = format!("s{}\n", path.display());
    assert!(terminal.types("nelllld").types(&save).shows("(y/n)"));
    assert!(terminal.types("n").status().ends_with("unsaved"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");
    assert!(
        terminal.types(&save.replace("out.rle", "absent/out.rle")).status().ends_with("unsaved")
    );

    assert!(terminal.types(&save).types("y").shows("saved to"));
    assert_eq!(Pattern::open(&path).unwrap(), terminal.viewer.player.snapshot.pattern);
    // Erase the drawn cell, and save again under the name that the dialog suggests.
    assert!(terminal.types("xs\n").shows("saved to"));
    assert_eq!(Pattern::open(&path).unwrap().population(), 5);
    assert!(terminal.send(Event::Key(KeyCode::Char('q').into())).is_break());
}

#[test]
fn a_jump_obeys_the_timeout() {
    assert!(TestTerminal::of(glider(), "--timeout 0s").types("g99\n").shows("time ran out"));
}

#[test]
fn zoomed_out_cells_are_shaded_unless_that_is_turned_off() {
    for (options, is_shaded) in [("", true), ("--theme light", true), ("--no-shading", false)] {
        let mut terminal = TestTerminal::of("4o37bo$4o$4o$4o!".parse().unwrap(), options);
        let buffer = terminal.types("---").buffer();
        let lit = buffer.content().iter().filter(|cell| "▀▄█".contains(cell.symbol()));
        let colors = std::collections::HashSet::<_>::from_iter(lit.map(|cell| cell.fg));
        assert!(if is_shaded { colors.len() >= 2 } else { colors.len() == 1 }, "{options}");
    }
}

#[test]
fn a_terminal_of_any_size_can_be_drawn_on() {
    let mut terminal = TestTerminal::new();
    for (keys, width, height) in [("e", 0, 0), ("d?", 1, 1), ("xg1x\n", 0, 9), ("+++s", 3, 3)] {
        let area = Rect::new(0, 0, width, height);
        paint::paint(&mut terminal.types(keys).viewer, area, &mut Buffer::empty(area)).unwrap();
    }
}

#[test]
fn states_show_in_their_own_colors_and_can_be_drawn() {
    let wire = "x = 3, y = 1, rule = WireWorld\nBAC!".parse().unwrap();
    let mut terminal = TestTerminal::of(wire, "");
    let buffer = terminal.buffer();
    let cells = buffer.content().iter().filter(|cell| ["█", "▀", "▄"].contains(&cell.symbol()));
    assert_eq!(std::collections::HashSet::<_>::from_iter(cells.map(|cell| cell.fg)).len(), 3);

    // Step once, which moves the electron's head to (2, 0), and then draw in state 3.
    terminal.types("nejccd");
    let cursor = terminal.viewer.cursor.unwrap();
    let pattern = &terminal.viewer.player.snapshot.pattern;
    assert_eq!([pattern.state((2, 0)), pattern.state(cursor)], [1, 3]);
}

/// Returns a glider, with a marking (a History state above 1) to its right that the glider never
/// reaches.
fn marked_glider() -> Pattern {
    "x = 8, y = 3, rule = LifeHistory\n.A5.D$2.A$3A!".parse().unwrap()
}

#[test]
fn fitting_includes_markings_and_the_population_counts_them_only_on_request() {
    let mut terminal = TestTerminal::of(marked_glider(), "");
    assert_eq!(terminal.center()[0], 4);
    assert!(terminal.status().ends_with("pop 5"));
    assert!(TestTerminal::of(marked_glider(), "--all-states").status().ends_with("pop 6"));
}

#[test]
fn markings_survive_an_edit_a_step_back_and_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.rle");
    let mut terminal = TestTerminal::of(marked_glider(), "");
    // Draw a cell in state 4, and then step forward and back twice.
    terminal.types("ellcccd").types("nnbb");
    let cursor = terminal.viewer.cursor.unwrap();
    assert!(terminal.types(&format!("s{}\n", path.display())).shows("saved to"));
    assert_eq!(Pattern::open(&path).unwrap(), marked_glider().with_states([(cursor, 4)]).unwrap());

    let plaintext = path.with_extension("cells");
    // Ctrl-U clears the file name that the dialog suggests.
    terminal
        .types("s")
        .send(Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)))
        .continue_value()
        .unwrap();
    terminal.types(&format!("{}\n", plaintext.display()));
    assert!(terminal.viewer.player.notice.as_ref().unwrap().contains("cannot hold the rule"));
    assert!(!plaintext.exists());
}
