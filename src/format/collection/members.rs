//! Lists and unpacks the files of a zip archive, which are called its *members*.
//!
//! The `zip` crate can read only one file of an archive at a time, but a pattern may name a rule
//! that is defined in another file, which must be read while the pattern's file is open. So each
//! open member has its own clone of the archive, with its own offset into the shared bytes.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use self_cell::{MutBorrow, self_cell};
use zip::ZipArchive;
use zip::read::ZipFile;
use zip::result::ZipError;

use crate::base::text::{self, SendSource, malformed};
use crate::base::{Error, ErrorKind, HashMap, Limit, Limits, Result};

/// The source of an archive's bytes: a file, or a buffer in memory.
pub(super) trait ArchiveBytes: Read + Seek + Send {}

impl<T: Read + Seek + Send> ArchiveBytes for T {}

/// An open zip archive and the list of its members.
pub(super) struct Members {
    archive: ZipArchive<SharedCursor>,
    /// One item for each index of the archive. A folder or a link is `None`.
    list: Vec<Option<Member>>,
}

/// What the archive's directory says about one file.
pub(super) struct Member {
    /// The file's path, with `/` between its folders and with no control characters.
    pub(super) path: String,
    /// The CRC-32 of the unpacked file.
    pub(super) checksum: u32,
    /// Whether this file hides an earlier one with the same path, which therefore cannot be read.
    pub(super) hides_another: bool,
    /// The size of the unpacked file, in bytes.
    size: u64,
}

impl Members {
    /// Reads the archive's directory, and checks the sum of the listed sizes against the limit on
    /// bytes. That check is enough, because unpacking fails if a file exceeds its listed size.
    pub(super) fn open(mut storage: Box<dyn ArchiveBytes>, limits: &Limits) -> Result<Self> {
        limits.check(Limit::Bytes, storage.seek(SeekFrom::End(0))?)?;
        let cursor = SharedCursor { storage: Arc::new(Mutex::new(storage)), offset: 0 };
        let mut archive = ZipArchive::new(cursor.clone()).map_err(convert_zip_error)?;
        let path_counts =
            count_paths(SharedCursor { offset: archive.central_directory_start(), ..cursor });
        let list = Vec::from_iter(
            (0..archive.len()).map(|index| describe_member(&mut archive, index, &path_counts)),
        );
        let sizes = list.iter().flatten().map(|member| member.size);
        limits.check(Limit::Bytes, sizes.fold(0, u64::saturating_add))?;
        Ok(Self { archive, list })
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// Returns the member at `index`, or `None` for a folder or a link.
    pub(super) fn get(&self, index: usize) -> Option<&Member> {
        self.list.get(index)?.as_ref()
    }

    /// Opens the member at `index` as text. `bytes_read` is how much of the limit on bytes other
    /// files have used.
    pub(super) fn text(
        &self,
        index: usize,
        limits: &Limits,
        bytes_read: u64,
    ) -> Result<Box<SendSource<'static>>> {
        SendSource::open_owned(Box::new(self.content(index)?), limits, bytes_read)
    }

    /// Returns whether the member at `index` can be unpacked and matches its checksum.
    pub(super) fn is_intact(&self, index: usize) -> bool {
        self.content(index).is_ok_and(|mut content| io::copy(&mut content, &mut io::sink()).is_ok())
    }

    fn content(&self, index: usize) -> Result<MemberReader> {
        let archive = MutBorrow::new(self.archive.clone());
        let file = OwnedZipFile::try_new(archive, |archive| archive.borrow_mut().by_index(index));
        Ok(MemberReader {
            file: file.map_err(convert_zip_error)?,
            // A folder or a link has no `Member`, and is allowed no bytes.
            bytes_left: self.get(index).map_or(0, |member| member.size),
        })
    }
}

/// Counts how often each path occurs in the archive's central `directory`. The `zip` crate keeps
/// only the last file of each path, and does not report the others.
fn count_paths(directory: SharedCursor) -> HashMap<Vec<u8>, usize> {
    /// The size of the fixed part of a directory record. The path, an extra field and a comment
    /// follow it.
    const RECORD_BYTES: usize = 46;
    /// The bytes that start each record.
    const RECORD_SIGNATURE: &[u8] = b"PK\x01\x02";
    /// Where a record has the lengths of its path, its extra field and its comment, each as a
    /// little-endian `u16`.
    const LENGTH_OFFSETS: [usize; 3] = [28, 30, 32];

    let mut directory = BufReader::new(directory);
    let mut counts = HashMap::default();
    let mut record = [0; RECORD_BYTES];
    while directory.read_exact(&mut record).is_ok() && record.starts_with(RECORD_SIGNATURE) {
        let [path_bytes, extra_bytes, comment_bytes] =
            LENGTH_OFFSETS.map(|at| usize::from(u16::from_le_bytes([record[at], record[at + 1]])));
        let mut fields = vec![0; path_bytes + extra_bytes + comment_bytes];
        if directory.read_exact(&mut fields).is_ok() {
            *counts.entry(fields[..path_bytes].to_vec()).or_default() += 1;
        }
    }
    counts
}

/// Describes the file at `index`, or returns `None` for a folder or a link. `path_counts` is the
/// result of [`count_paths`].
fn describe_member(
    archive: &mut ZipArchive<SharedCursor>,
    index: usize,
    path_counts: &HashMap<Vec<u8>, usize>,
) -> Option<Member> {
    let tidy = |path: &str| text::one_line(path).replace('\\', "/");
    // A file whose own header is damaged is listed too. Its error is reported when it is opened.
    let damaged = Member {
        path: tidy(archive.name_for_index(index)?),
        checksum: 0,
        hides_another: false,
        size: 0,
    };
    let Ok(file) = archive.by_index_raw(index) else { return Some(damaged) };
    // Many programs write paths in UTF-8 without setting the flag that says so.
    let path = tidy(str::from_utf8(file.name_raw()).unwrap_or(file.name()));
    let hides_another = path_counts.get(file.name_raw()).is_some_and(|&count| count > 1);
    file.is_file().then(|| Member {
        path,
        checksum: file.crc32(),
        hides_another,
        size: file.size(),
    })
}

type BorrowedFile<'a> = ZipFile<'a, SharedCursor>;

self_cell!(
    /// An open file, with the archive that it borrows from.
    struct OwnedZipFile {
        owner: MutBorrow<ZipArchive<SharedCursor>>,
        #[not_covariant]
        dependent: BorrowedFile,
    }
);

/// A stream of the unpacked bytes of a member. Its checksum is verified only when the end is
/// reached.
struct MemberReader {
    file: OwnedZipFile,
    /// How many more bytes the member's listed size allows.
    bytes_left: u64,
}

impl Read for MemberReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.with_dependent_mut(|_, file| file.read(buffer)).and_then(|length| {
            let too_long =
                || io::Error::other("a file is longer than the archive's directory says");
            self.bytes_left = self.bytes_left.checked_sub(length as u64).ok_or_else(too_long)?;
            Ok(length)
        });
        length.map_err(|error| io::Error::other(convert_zip_error(error.into())))
    }
}

/// A cursor with its own offset into an archive that several cursors share.
#[derive(Clone)]
struct SharedCursor {
    storage: Arc<Mutex<Box<dyn ArchiveBytes>>>,
    offset: u64,
}

impl SharedCursor {
    /// Locks the storage, seeks to this cursor's offset, and runs `operation`.
    fn with<T>(
        &mut self,
        operation: impl FnOnce(&mut dyn ArchiveBytes) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut storage = self.storage.lock().unwrap_or_else(PoisonError::into_inner);
        storage.seek(SeekFrom::Start(self.offset))?;
        operation(&mut **storage)
    }
}

impl Read for SharedCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with(|storage| storage.read(buffer)).inspect(|&length| self.offset += length as u64)
    }
}

impl Seek for SharedCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with(|storage| storage.seek(to)).inspect(|&offset| self.offset = offset)
    }
}

/// Converts an error of the `zip` crate into one with a message for users.
fn convert_zip_error(error: ZipError) -> Error {
    let unsupported = |cause| Error::new(ErrorKind::Unsupported, cause);
    match error {
        // A failure of the operating system says nothing about the archive.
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
