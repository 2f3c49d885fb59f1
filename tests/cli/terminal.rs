//! Tests that run the program on a pseudoterminal, and then paste into that terminal or close it.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::Child;

use crate::Shell;

/// A pseudoterminal with the program running on it.
struct Terminal {
    /// The user's end of the terminal. Reading it gives what is shown, and writing it types keys.
    user: File,
    child: Child,
}

impl Terminal {
    /// Starts the program in a new session, with a new terminal as its controlling terminal.
    fn start(shell: &Shell, arguments: &str) -> Self {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let user = options.open("/dev/ptmx").unwrap();
        let size = libc::winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        let mut number: libc::c_uint = 0;
        // SAFETY: the descriptor is open, and each request is given the type that it reads or
        // writes.
        unsafe {
            assert_eq!(libc::unlockpt(user.as_raw_fd()), 0);
            assert_eq!(libc::ioctl(user.as_raw_fd(), libc::TIOCSWINSZ, &size), 0);
            assert_eq!(libc::ioctl(user.as_raw_fd(), libc::TIOCGPTN, &mut number), 0);
        }
        let device = || options.open(format!("/dev/pts/{number}")).unwrap();
        let mut command = shell.command(arguments);
        command.env("TERM", "xterm").stdin(device()).stdout(device()).stderr(device());
        // SAFETY: both calls may be made between `fork` and `exec`, and neither takes a pointer.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            });
        }
        Self { user, child: command.spawn().unwrap() }
    }

    /// Reads the program's output until `text` has appeared.
    fn wait_for(&mut self, text: &str) {
        let mut shown = Vec::new();
        let mut byte = [0];
        while !shown.ends_with(text.as_bytes()) {
            let is_read = self.user.read_exact(&mut byte).is_ok();
            assert!(is_read, "no {text:?} in {:?}", String::from_utf8_lossy(&shown));
            shown.push(byte[0]);
        }
    }

    fn type_keys(&mut self, keys: &str) {
        self.user.write_all(keys.as_bytes()).unwrap();
    }

    /// Closes the terminal, so that the system sends SIGHUP and every write to it fails. Returns
    /// the exit status.
    fn hang_up(mut self) -> Option<i32> {
        drop(self.user);
        self.child.wait().unwrap().code()
    }
}

#[test]
fn closing_the_terminal_saves_the_work() {
    let shell = Shell::new();
    shell.run("soup --size 64 --seed 1 --rule B34/S34:T64,64 -o chaos.rle").exits(0);
    let close_during = |arguments| {
        let mut terminal = Terminal::start(&shell, arguments);
        // The progress bar shows that some work is done.
        terminal.wait_for("%");
        terminal.hang_up()
    };

    assert_eq!(close_during("run chaos.rle -g 1e15 -o out.mc"), Some(3));
    assert_ne!(shell.json("info out.mc")["generation"], "0");

    assert_eq!(close_during("census --seed a --soups 1e15 --threads 1 -o out.json"), Some(3));
    assert_ne!(shell.json("census --merge out.json")["soups"], "0");

    assert_eq!(close_during("population chaos.rle -g 1e15 -o out.csv"), Some(3));
    assert!(shell.read("out.csv").starts_with("generation,population\n0,"));

    // This result was meant for the terminal itself.
    assert_eq!(close_during("run chaos.rle -g 1e15 -o -"), Some(1));
    assert_ne!(shell.json("info sparselife-result.mc")["generation"], "0");
}

#[test]
fn view_uses_bracketed_paste_so_that_pasted_text_is_not_taken_for_keys() {
    // These are xterm's codes for bracketed paste.
    let turn_on = "\x1b[?2004h";
    let turn_off = "\x1b[?2004l";
    let pasted = |text: &str| format!("\x1b[200~{text}\x1b[201~");

    let shell = Shell::new();
    let mut terminal = Terminal::start(&shell, "view patterns/glider.rle");
    terminal.wait_for(turn_on);
    terminal.type_keys(&pasted("exjxhxnn\r"));
    terminal.type_keys(&format!("s{}\r", pasted("out.rle\r")));
    terminal.wait_for("saved");
    terminal.type_keys("q");
    terminal.wait_for(turn_off);
    assert!(terminal.child.wait().unwrap().success());
    let saved = shell.json("info out.rle");
    assert_eq!([&saved["generation"], &saved["population"]], ["0", "5"]);
}
