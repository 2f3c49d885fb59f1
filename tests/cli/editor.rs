//! Tests of the web server of `sparselife edit`. The tests of its page are in `tests/browser/`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::{GLIDER, Shell};

/// The headers that ask to upgrade a request to a WebSocket.
const UPGRADE_HEADERS: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                       Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

/// A running `sparselife edit` process, which is killed when this is dropped.
pub(crate) struct Editor {
    child: Child,
    /// The server's address and port, such as `127.0.0.1:8000`.
    host: String,
    /// The page's secret path, with a slash at each end.
    path: String,
}

impl Editor {
    /// Starts `command`, and waits for it to print the address of its page.
    pub(crate) fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let (host, path) = split_address(&address);
        Self { child, host, path }
    }

    /// Sends a GET request, and returns the status line and headers of the response.
    fn get(&self, path: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n").unwrap();
        let lines = BufReader::new(stream).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect()
    }

    /// Sends a GET request, and returns the status code of the response.
    fn status(&self, path: &str, headers: &str) -> u16 {
        self.get(path, headers).split(' ').nth(1).unwrap().parse().unwrap()
    }

    /// Returns the correct `Host` header for this server.
    fn host_header(&self) -> String {
        format!("Host: {}\r\n", self.host)
    }

    pub(crate) fn serves_its_page(&self) -> bool {
        self.status(&self.path, &self.host_header()) == 200
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Splits `http://host/path` into its host and its path.
fn split_address(address: &str) -> (String, String) {
    let rest = address.trim().strip_prefix("http://").expect("an address");
    let (host, path) = rest.split_at(rest.find('/').unwrap());
    (host.to_owned(), path.to_owned())
}

#[test]
fn the_address_is_on_loopback_and_has_a_new_secret_each_time() {
    let shell = Shell::new();
    let [first, second] = [(); 2].map(|()| Editor::start(shell.command("edit --no-open")));
    assert!(first.host.starts_with("127.0.0.1:") && first.serves_its_page());
    assert!(first.path.len() >= 32 && first.path != second.path);
    let page = first.get(&first.path, &first.host_header());
    assert!(page.contains("default-src 'self'") && page.contains("no-referrer"), "{page}");

    let port = first.host.rsplit(':').next().unwrap();
    let taken = shell.run(&format!("edit --no-open --port {port}"));
    assert_eq!(taken.exits(1).stderr_contains(&format!("port {port}")).out, "");
}

#[test]
fn a_request_without_the_secret_or_from_elsewhere_is_rejected() {
    let shell = Shell::new();
    let editor = Editor::start(shell.command("edit glider --no-open"));
    let Editor { host, path, .. } = &editor;
    let own = editor.host_header();
    let port = host.rsplit(':').next().unwrap();
    for (file, upgrade, accepted) in
        [("", "", 200), ("main.js", "", 200), ("socket", UPGRADE_HEADERS, 101)]
    {
        let status = |path: &str, headers: &str| {
            editor.status(&format!("{path}{file}"), &format!("{headers}{upgrade}"))
        };
        assert_eq!(status(path, &format!("{own}Origin: http://{host}\r\n")), accepted);
        assert_eq!(status(path, &format!("Host: localhost:{port}\r\n")), accepted);
        for wrong_path in ["/", "//", &format!("{}/", &path[..9]), &format!("/{}/", "0".repeat(32))]
        {
            assert_eq!(status(wrong_path, &own), 403, "{wrong_path}{file}");
        }
        for headers in [
            String::new(),
            format!("Host: other.example:{port}\r\n"),
            format!("Host: 127.0.0.1.other.example:{port}\r\n"),
            "Host: 127.0.0.1:1\r\n".to_owned(),
            format!("{own}Host: other.example\r\n"),
            format!("{own}Origin: http://other.example\r\n"),
            format!("{own}Origin: http://127.0.0.1:1\r\n"),
            format!("{own}Origin: null\r\n"),
        ] {
            assert_eq!(status(path, &headers), 403, "{file} {headers}");
        }
    }
    assert_eq!(editor.status(&format!("{path}../patterns/glider.rle"), &own), 404);
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_given_an_address_that_works_once() {
    use std::os::unix::fs::PermissionsExt;

    let shell = Shell::new();
    shell.write("xdg-open", "#!/bin/sh\necho \"$1\" > opened\n");
    std::fs::set_permissions(shell.path("xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = shell.command("edit");
    command.env("PATH", shell.path(""));
    let editor = Editor::start(command);
    let mut tries = (0..3000).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        std::fs::read_to_string(shell.path("opened")).unwrap_or_default()
    });
    let (host, path) = split_address(&tries.find(|text| text.ends_with('\n')).unwrap());
    assert!(host == editor.host && path != editor.path);
    assert!(
        editor.get(&path, &editor.host_header()).contains(&format!("location: {}\n", editor.path))
    );
    assert_eq!(editor.status(&path, &editor.host_header()), 403);
}

#[test]
fn bad_input_is_reported_before_anything_is_served() {
    let shell = Shell::new();
    shell.write("glider.rle", GLIDER);
    shell.write("broken.rle", "x = 3, y = 3\nb?o!\n");
    shell.write("uneven.txt", "XXX\nXOX\nXOX\nXX\n");
    for (arguments, status, words) in [
        ("absent.rle", 1, "absent.rle"),
        ("broken.rle", 1, "line 2, column 2"),
        ("uneven.txt", 1, "line 4"),
        ("glider.rle --rule Life:T2,2", 1, "grid"),
        ("courtyards --rule B36/S23", 2, "this is a map"),
    ] {
        assert_eq!(
            shell
                .run(&format!("edit --no-open {arguments}"))
                .exits(status)
                .stderr_contains(words)
                .out,
            ""
        );
    }
}
