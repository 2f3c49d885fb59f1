//! The files of a zip archive, each of which can be read while another is open.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use self_cell::{MutBorrow, self_cell};
use zip::ZipArchive;
use zip::read::ZipFile;
use zip::result::ZipError;

use crate::base::text::{self, SendSource, malformed};
use crate::base::{Error, ErrorKind, HashMap, Limit, Limits, Result};

/// Where the bytes of an archive are.
pub(super) trait Storage: Read + Seek + Send {}

impl<T: Read + Seek + Send> Storage for T {}

pub(super) struct Members {
    archive: ZipArchive<Position>,
    /// It has `None` for a folder or a link.
    list: Vec<Option<Member>>,
}

/// What an archive's list says of a file.
pub(super) struct Member {
    /// With `/` between its folders, and with nothing that could drive a terminal.
    pub(super) path: String,
    pub(super) checksum: u32,
    /// Whether an earlier file has the same path, and so cannot be read.
    pub(super) hides_another: bool,
    size: u64,
}

impl Members {
    /// Reads the list of files. No file may be longer than the list says, so their sum is held to the limit at once.
    pub(super) fn open(mut storage: Box<dyn Storage>, limits: &Limits) -> Result<Self> {
        limits.check(Limit::Bytes, storage.seek(SeekFrom::End(0))?)?;
        let start = Position { storage: Arc::new(Mutex::new(storage)), offset: 0 };
        let mut archive = ZipArchive::new(start.clone()).map_err(explain)?;
        let paths = count_paths(Position { offset: archive.central_directory_start(), ..start });
        let list = Vec::from_iter((0..archive.len()).map(|it| member(&mut archive, it, &paths)));
        let sizes = list.iter().flatten().map(|member| member.size);
        limits.check(Limit::Bytes, sizes.fold(0, u64::saturating_add))?;
        Ok(Self { archive, list })
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// It is `None` for a folder or a link.
    pub(super) fn get(&self, index: usize) -> Option<&Member> {
        self.list.get(index)?.as_ref()
    }

    /// The text of a file, where others have `spent` some of the limit on bytes.
    pub(super) fn text(
        &self,
        index: usize,
        limits: &Limits,
        spent: u64,
    ) -> Result<Box<SendSource<'static>>> {
        SendSource::open_owned(Box::new(self.content(index)?), limits, spent)
    }

    /// Whether a file unpacks to what its checksum says.
    pub(super) fn is_sound(&self, index: usize) -> bool {
        self.content(index).is_ok_and(|mut content| io::copy(&mut content, &mut io::sink()).is_ok())
    }

    fn content(&self, index: usize) -> Result<Content> {
        let archive = MutBorrow::new(self.archive.clone());
        let file = OpenFile::try_new(archive, |archive| archive.borrow_mut().by_index(index));
        Ok(Content { file: file.map_err(explain)?, left: self.get(index).map_or(0, |it| it.size) })
    }
}

/// How often each path is in the archive's `list`. The `zip` crate keeps the last, and does not tell of the others.
fn count_paths(list: Position) -> HashMap<Vec<u8>, usize> {
    let (mut list, mut counts, mut record) = (BufReader::new(list), HashMap::default(), [0; 46]);
    while list.read_exact(&mut record).is_ok() && record.starts_with(b"PK\x01\x02") {
        let [path, extra, comment] =
            [28, 30, 32].map(|at| usize::from(u16::from_le_bytes([record[at], record[at + 1]])));
        let mut fields = vec![0; path + extra + comment];
        if list.read_exact(&mut fields).is_ok() {
            *counts.entry(fields[..path].to_vec()).or_default() += 1;
        }
    }
    counts
}

fn member(
    archive: &mut ZipArchive<Position>,
    index: usize,
    paths: &HashMap<Vec<u8>, usize>,
) -> Option<Member> {
    let tidy = |path: &str| text::one_line(path).replace('\\', "/");
    // A file whose own header is damaged is listed too, and has its error when it is opened.
    let damaged = Member {
        path: tidy(archive.name_for_index(index)?),
        checksum: 0,
        hides_another: false,
        size: 0,
    };
    let Ok(file) = archive.by_index_raw(index) else { return Some(damaged) };
    // Many programs write UTF-8 without saying so.
    let path = tidy(str::from_utf8(file.name_raw()).unwrap_or(file.name()));
    let hides_another = paths.get(file.name_raw()).is_some_and(|&count| count > 1);
    file.is_file().then(|| Member {
        path,
        checksum: file.crc32(),
        hides_another,
        size: file.size(),
    })
}

type BorrowedFile<'a> = ZipFile<'a, Position>;

self_cell!(
    /// An open file, with the archive that it borrows from.
    struct OpenFile {
        owner: MutBorrow<ZipArchive<Position>>,
        #[not_covariant]
        dependent: BorrowedFile,
    }
);

/// The unpacked bytes of a file. Only reading to their end shows that they are undamaged.
struct Content {
    file: OpenFile,
    /// How many more the archive's list allows.
    left: u64,
}

impl Read for Content {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.with_dependent_mut(|_, file| file.read(buffer)).and_then(|length| {
            let too_long = || io::Error::other("a file is longer than its list says");
            self.left = self.left.checked_sub(length as u64).ok_or_else(too_long)?;
            Ok(length)
        });
        length.map_err(|error| io::Error::other(explain(error.into())))
    }
}

/// One reader's own place in an archive that several read.
#[derive(Clone)]
struct Position {
    storage: Arc<Mutex<Box<dyn Storage>>>,
    offset: u64,
}

impl Position {
    fn with<T>(&mut self, act: impl FnOnce(&mut dyn Storage) -> io::Result<T>) -> io::Result<T> {
        let mut storage = self.storage.lock().unwrap_or_else(PoisonError::into_inner);
        storage.seek(SeekFrom::Start(self.offset))?;
        act(&mut **storage)
    }
}

impl Read for Position {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with(|storage| storage.read(buffer)).inspect(|&length| self.offset += length as u64)
    }
}

impl Seek for Position {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with(|storage| storage.seek(to)).inspect(|&offset| self.offset = offset)
    }
}

/// The error in a user's words.
fn explain(error: ZipError) -> Error {
    let unsupported = |cause| Error::new(ErrorKind::Unsupported, cause);
    match error {
        ZipError::Io(error) if error.raw_os_error().is_some() => error.into(),
        ZipError::CompressionMethodNotSupported(method) => unsupported(format!(
            "the file is packed by method {method}, and only Deflate is read; unpack it first"
        )),
        ZipError::UnsupportedArchive(why) => {
            unsupported(format!("the zip archive cannot be read ({why}); unpack it first"))
        }
        ZipError::Io(why) => malformed(format!("the zip archive is damaged or cut off ({why})")),
        why => malformed(format!("the zip archive is damaged or cut off ({why})")),
    }
}
