//! Tests of early stops, checkpoints and failed writes. No run may be lost, and no file may be left
//! half written.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::{CommandOutput, GLIDER, PROGRAM, Shell};

/// Returns a shell whose folder has `chaos.rle`, a pattern on a torus that stays chaotic.
fn shell_with_chaos() -> Shell {
    let shell = Shell::new();
    shell.run("soup --size 64 --seed 1 --rule B34/S34:T64,64 -o chaos.rle").exits(0);
    shell
}

/// Starts an endless run, and waits for its first checkpoint.
fn start_checkpointing(shell: &Shell) -> Child {
    let mut command = shell.command("run chaos.rle --to 1e15 -o out.mc --checkpoint 20ms --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !shell.path("out.mc").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(5));
    }
    child
}

fn send_signal(signal: &str, child: &Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Returns the generation of `out.mc`, after asserting that an uninterrupted run of `input` to that
/// generation gives the same file.
fn saved_generation(shell: &Shell, input: &str) -> String {
    let generation = shell.json("info out.mc")["generation"].as_str().unwrap().to_owned();
    shell.run(&format!("run {input} --to {generation} -o straight.mc")).exits(0);
    assert_eq!(shell.read("out.mc"), shell.read("straight.mc"));
    generation
}

/// Asserts that the run of `input` stopped early for `reason`, and saved the generation that it
/// reported to `out.mc`.
#[track_caller]
fn assert_stopped(shell: &Shell, input: &str, ran: CommandOutput, reason: &str) {
    let report = ran.exits(3).stderr_contains("saved to out.mc").json();
    assert_eq!(report["stopped"], reason);
    assert_eq!(report["generation"], saved_generation(shell, input));
}

#[test]
fn a_timeout_saves_the_generation_reached() {
    let shell = shell_with_chaos();
    for options in ["--timeout 0s", "--timeout 50ms", "--timeout 50ms --checkpoint 10ms"] {
        let ran = shell.run(&format!("run chaos.rle -g 1e15 -o out.mc --json {options}"));
        assert_stopped(&shell, "chaos.rle", ran, "time");
    }
}

#[test]
fn the_memory_cap_saves_the_generation_reached() {
    let shell = Shell::new();
    shell.run("soup --seed 1 --rule Seeds -o seeds.rle").exits(0);
    for cap in ["1", "200K"] {
        let ran = shell
            .run(&format!("run seeds.rle -g 1e15 -o out.mc --json --engine sparse --memory {cap}"));
        assert_stopped(&shell, "seeds.rle", ran, "memory");
    }
}

#[test]
fn signals_save_the_generation_reached() {
    for signal in ["INT", "TERM", "HUP", "XCPU"] {
        let shell = shell_with_chaos();
        let child = start_checkpointing(&shell);
        send_signal(signal, &child);
        assert_stopped(
            &shell,
            "chaos.rle",
            child.wait_with_output().unwrap().into(),
            "interrupted",
        );
    }
}

#[test]
fn a_second_interrupt_quits_even_while_a_save_is_stuck() {
    // The result is larger than a pipe's buffer and only its first byte is read, so the save
    // blocks.
    let shell = Shell::new();
    shell.run("soup --size 1000 -o large.rle").exits(0);
    let mut child =
        shell.command("run large.rle -g 1 -o -").stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    while child.try_wait().unwrap().is_none() {
        send_signal("INT", &child);
    }
    assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGINT));
}

#[test]
fn a_killed_run_resumes_from_its_checkpoint() {
    let shell = shell_with_chaos();
    let mut child = start_checkpointing(&shell);
    child.kill().unwrap();
    child.wait().unwrap();
    let goal = saved_generation(&shell, "chaos.rle").parse::<u64>().unwrap() + 100;
    shell.run(&format!("run out.mc --to {goal} -o out.mc --checkpoint 1ms")).exits(0);
    assert_eq!(saved_generation(&shell, "chaos.rle"), goal.to_string());
}

#[test]
fn a_checkpoint_needs_a_format_that_a_run_can_resume_from() {
    let shell = Shell::new();
    let run = |out| shell.run(&format!("run patterns/glider.rle -g 4 --checkpoint 1s -o {out}"));
    for out in ["out.csv", "out.array.gz", "out.mc --format csv"] {
        run(out).exits(2).stderr_contains("keeps the rule");
    }
    assert!(shell.files().is_empty());
    for out in ["out.rle", "out.mc.gz", "out.json", "out.cells", "out.lif"] {
        run(out).exits(0);
        assert_eq!(shell.json(&format!("info {out}"))["generation"], "4");
    }
}

#[test]
fn a_result_out_of_its_formats_range_is_saved_beside_the_target() {
    let shell = Shell::new();
    shell
        .run("run patterns/glider.rle -g 1e30 -o far.lif")
        .exits(1)
        .stderr_contains("i64")
        .stderr_contains("far.mc");
    assert_eq!(shell.json("info far.mc")["population"], "5");
}

#[test]
fn saving_a_map_warns_if_the_format_loses_its_position() {
    let shell = Shell::new();
    let map = "#CXRLE Pos=3,4\nx = 2, y = 1\no!";
    shell
        .pipe(map, "capture - -o out.txt")
        .exits(0)
        .stderr_contains("out.txt: the text format cannot hold");
    assert_eq!(shell.pipe(map, "capture - -o out.json").exits(0).err, "");
}

#[test]
fn an_error_in_mid_run_still_saves() {
    let shell = Shell::new();
    shell.write("edge.rle", &format!("#CXRLE Pos={},0\n{GLIDER}", i64::MAX - 9));
    shell
        .run("run edge.rle -g 400 --engine sparse -o out.mc")
        .exits(1)
        .stderr_contains("saved to out.mc");
    assert_ne!(saved_generation(&shell, "edge.rle"), "0");
}

#[test]
fn an_unwritable_target_is_found_before_the_run() {
    let ran = shell_with_chaos().run("run chaos.rle -g 1e15 -o absent/out.rle --timeout 20s");
    assert_eq!(ran.exits(1).stderr_contains("absent/out.rle").out, "");
}

#[test]
fn another_users_file_in_a_sticky_folder_is_found_before_the_run() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, chown};
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    // Each row has the folder's mode and owner, the file's owner, the user who runs the program,
    // and whether rename(2) lets that user replace the file.
    for (mode, folder_owner, file_owner, user, is_allowed) in [
        (0o1777, 0, 0, NOBODY, false),
        (0o0777, 0, 0, NOBODY, true),
        (0o1777, NOBODY, 0, NOBODY, true),
        (0o1777, 0, NOBODY, NOBODY, true),
        (0o1777, NOBODY, NOBODY, 0, true),
    ] {
        let shell = Shell::new();
        shell.write("out.rle", "old");
        let folder = shell.path("");
        let file = shell.path("out.rle");
        let program = shell.path("copy");
        // Only root can change a file's owner or become another user, so other users skip the test.
        if chown(&file, Some(NOBODY), None).and(chown(&file, Some(file_owner), None)).is_err() {
            return;
        }
        chown(&folder, Some(folder_owner), None).unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(mode)).unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o666)).unwrap();
        // The program is copied because the other user may have no access to the build folder.
        assert!(Command::new("cp").arg(PROGRAM).arg(&program).status().unwrap().success());

        let mut command = Command::new(program);
        command.args("run glider -g 4 -o out.rle".split(' ')).current_dir(folder);
        let ran = CommandOutput::from(command.uid(user).gid(user).output().unwrap());
        if is_allowed {
            ran.exits(0);
        } else {
            assert_eq!(ran.exits(1).stderr_contains("may not be replaced").out, "");
        }
        assert_eq!(shell.read("out.rle") != "old", is_allowed);
        assert_eq!(shell.files(), ["copy", "out.rle"]);
    }
}

#[test]
fn a_result_too_large_for_its_format_is_saved_beside_the_target() {
    let shell = Shell::new();
    shell.write("gun.rle", "old");
    shell.write("gun.mc", "precious");
    shell
        .run("run patterns/gosper-gun.rle -g 1e12 -o gun.rle")
        .exits(1)
        .stderr_contains("gun-2.mc");
    assert_eq!((shell.read("gun.rle"), shell.read("gun.mc")), ("old".into(), "precious".into()));
    assert_eq!(shell.json("info gun-2.mc")["generation"], "1000000000000");

    // These commands compute no new generation, so they write no fallback file.
    shell.run("run gun-2.mc -g 0 -o more.rle").exits(1).stderr_contains("limit");
    shell.run("convert gun-2.mc more.rle").exits(1).stderr_contains("limit");
    assert_eq!(shell.files(), ["gun-2.mc", "gun.mc", "gun.rle"]);

    shell.run("run gun-2.mc -g 1 -o -").exits(1).stderr_contains("sparselife-result.mc");
    assert_eq!(shell.json("info sparselife-result.mc")["generation"], "1000000000001");
}

#[test]
fn a_write_that_exceeds_the_file_size_limit_leaves_the_old_file() {
    let shell = Shell::new();
    shell.write("soup.rle", "old");
    let script = r#"ulimit -f 1 && exec "$0" soup --size 200 -o soup.rle"#;
    let output =
        Command::new("sh").args(["-c", script, PROGRAM]).current_dir(shell.path("")).output();
    CommandOutput::from(output.unwrap()).exits(1).stderr_contains("soup.rle");
    assert_eq!((shell.read("soup.rle"), shell.files()), ("old".into(), vec!["soup.rle".into()]));
}

/// Commands that write to standard output.
const STDOUT_COMMANDS: [&str; 4] = [
    "convert patterns/glider.rle -",
    "info patterns/glider.rle",
    "run patterns/glider.rle -g 1 -o -",
    "completions bash",
];

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let shell = Shell::new();
    for command in STDOUT_COMMANDS {
        let full = std::fs::File::create("/dev/full").unwrap();
        CommandOutput::from(shell.command(command).stdout(full).output().unwrap())
            .exits(1)
            .stderr_contains("standard output");
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let shell = Shell::new();
    for command in STDOUT_COMMANDS {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(
            CommandOutput::from(shell.command(command).stdout(writer).output().unwrap())
                .exits(0)
                .err,
            ""
        );
    }
}

/// Prepares to run the program from `sh`, after the shell command `setup`.
fn command_after_setup(setup: &str, shell: &Shell, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!(r#"{setup} && exec "$0" {arguments}"#), PROGRAM]);
    command.current_dir(shell.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_in_a_small_address_space_is_saved_whatever_its_cap() {
    let shell = Shell::new();
    shell.run("soup --seed 1 --rule Seeds -o seeds.rle").exits(0);
    for options in ["--engine tiles", "--engine tiles --memory 1T", "--engine hashlife --memory 1T"]
    {
        let arguments = format!("run seeds.rle -g 1e15 -o out.mc --json --threads 1 {options}");
        let output = command_after_setup("ulimit -v 48000", &shell, &arguments).output().unwrap();
        assert_stopped(&shell, "seeds.rle", output.into(), "memory");
    }
}

#[test]
fn a_result_whose_folder_is_gone_is_saved_in_the_current_one() {
    let shell = shell_with_chaos();
    std::fs::create_dir(shell.path("night")).unwrap();
    let mut command =
        shell.command("run chaos.rle -g 1e15 -o night/out.mc --checkpoint 20ms --json");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !shell.path("night/out.mc").exists() {
        thread::sleep(Duration::from_millis(5));
    }
    std::fs::rename(shell.path("night"), shell.path("gone")).unwrap();
    send_signal("TERM", &child);
    let ran = CommandOutput::from(child.wait_with_output().unwrap())
        .exits(1)
        .stderr_contains("to out.mc instead");
    assert_eq!(ran.json()["generation"], saved_generation(&shell, "chaos.rle"));
}

#[test]
#[cfg(target_os = "linux")]
fn samples_that_cannot_be_saved_go_to_a_fallback_file() {
    let shell = Shell::new();
    shell
        .pipe(GLIDER, "population - -g 1 -o /dev/full")
        .exits(1)
        .stderr_contains("sparselife-result.csv");
    assert_eq!(shell.read("sparselife-result.csv"), "generation,population\n0,5\n1,5\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_during_a_save_leaves_no_file() {
    let shell = Shell::new();
    let mut child = shell.command("soup --size 6000 -o large.rle.gz").spawn().unwrap();
    let is_writing = || {
        let files = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
        files.map(|file| file.path()).any(|file| {
            file.read_link().is_ok_and(|path| path.starts_with(shell.path("")))
                && file.metadata().is_ok_and(|metadata| metadata.len() > 0)
        })
    };
    let start = std::time::Instant::now();
    while !is_writing() {
        assert!(start.elapsed() < Duration::from_secs(120), "the save never began");
        thread::sleep(Duration::from_millis(1));
    }
    send_signal("TERM", &child);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert!(shell.files().is_empty(), "{:?}", shell.files());
}

#[test]
fn a_signal_that_the_parent_ignores_is_ignored() {
    for signal in ["INT", "HUP"] {
        let shell = shell_with_chaos();
        let arguments = "run chaos.rle -g 1e15 -o out.mc --checkpoint 20ms --timeout 1s --json";
        let child =
            command_after_setup(&format!("trap '' {signal}"), &shell, arguments).spawn().unwrap();
        while !shell.path("out.mc").exists() {
            thread::sleep(Duration::from_millis(5));
        }
        send_signal(signal, &child);
        assert_stopped(&shell, "chaos.rle", child.wait_with_output().unwrap().into(), "time");
    }
}
