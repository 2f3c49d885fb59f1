//! Tests of saving to the file system: how the format is chosen, what a failed save leaves behind,
//! and how links, permissions and pipes are treated.

use std::fs;
use std::path::Path;

use sparselife::{Document, ErrorKind, Format, Pattern, check_writable};
use tempfile::tempdir;

use crate::{full_square, glider};

/// Returns the names of the files in `folder`.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_extension_chooses_the_format_and_gzip() {
    let folder = tempdir().unwrap();
    for (name, format) in [
        ("a.rle", Format::Rle),
        ("a.MC.GZ", Format::Macrocell),
        ("a.cells", Format::Plaintext),
        ("a.b.lif.gz", Format::Life106),
        ("a.json", Format::Json),
    ] {
        let path = folder.path().join(name);
        glider().save(&path).unwrap();
        let document = Document::open(&path).unwrap();
        assert_eq!((document.pattern(), document.format()), (&glider(), Some(format)));
        let is_gzip = fs::read(&path).unwrap().starts_with(&[0x1f, 0x8b]);
        assert_eq!(is_gzip, name.to_lowercase().ends_with(".gz"));
    }
    for name in ["a.png", "a.gz", "a", "a.mcl"] {
        let error = glider().save(folder.path().join(name)).unwrap_err();
        assert!(error.to_string().contains(".rle, .mc"), "{error}");
    }
    assert_eq!(names_in(folder.path()).len(), 5);
}

#[test]
fn a_failed_save_leaves_the_old_file_and_no_other() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("precious.rle");
    fs::write(&path, "keep me").unwrap();
    let error = full_square(50).parse::<Pattern>().unwrap().save(&path).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Limit(_)) && error.path() == Some(&*path));
    assert_eq!(fs::read_to_string(&path).unwrap(), "keep me");
    assert_eq!(names_in(folder.path()), ["precious.rle"]);
}

#[test]
fn check_writable_detects_a_bad_path_and_changes_no_file() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("old.rle"), "keep me").unwrap();
    for name in ["new.rle", "old.rle"] {
        check_writable(folder.path().join(name)).unwrap();
    }
    for name in ["absent/new.rle", "old.rle/new.rle", ".", "absent.rle/", &"n".repeat(300)] {
        assert_eq!(check_writable(folder.path().join(name)).unwrap_err().kind(), ErrorKind::Io);
    }
    assert_eq!(names_in(folder.path()), ["old.rle"]);
    assert_eq!(fs::read_to_string(folder.path().join("old.rle")).unwrap(), "keep me");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_are_followed_even_when_they_dangle() {
        let folder = tempdir().unwrap();
        let [first, second, target, cycle] =
            ["first.rle", "second", "target", "cycle.rle"].map(|name| folder.path().join(name));
        symlink("second", &first).unwrap();
        symlink(&target, &second).unwrap();
        for pattern in [glider(), Pattern::default()] {
            pattern.save(&first).unwrap();
            assert_eq!(Pattern::open(&target).unwrap(), pattern);
            assert!(first.is_symlink() && second.is_symlink());
        }
        symlink(&cycle, &cycle).unwrap();
        assert!(glider().save(&cycle).is_err() && cycle.is_symlink());
    }

    #[test]
    fn an_overwritten_file_keeps_its_mode_and_a_new_file_gets_the_default_mode() {
        let folder = tempdir().unwrap();
        let [old, new] = ["old.rle", "new.rle"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o7777;
        fs::write(&old, "").unwrap();
        let usual = mode(&old);
        fs::set_permissions(&old, fs::Permissions::from_mode(0o741)).unwrap();
        for path in [&old, &new] {
            glider().save(path).unwrap();
        }
        assert_eq!((mode(&old), mode(&new)), (0o741, usual));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn saving_keeps_a_files_acl_and_does_not_inherit_the_folders() {
        use rustix::fs::{XattrFlags, getxattr, setxattr};

        // An access control list (ACL) in Linux's binary form: version 2, then a tag, rights and id
        // for each entry. The owner and user 7 may read and write, and the group and others may do
        // nothing.
        let entries = [(1u16, 6u16, !0u32), (2, 6, 7), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
        let mut acl = 2u32.to_le_bytes().to_vec();
        for (tag, rights, id) in entries {
            acl.extend([&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
        }
        let folder = tempdir().unwrap();
        let [with_acl, without_acl] =
            ["listed.rle", "plain.rle"].map(|name| folder.path().join(name));
        for path in [&with_acl, &without_acl] {
            fs::write(path, "").unwrap();
        }
        match setxattr(&with_acl, "system.posix_acl_access", &acl, XattrFlags::empty()) {
            // This file system does not support ACLs, so there is nothing to test.
            Err(rustix::io::Errno::NOTSUP) => return,
            set => set.unwrap(),
        }
        let acl_after_saving = |path: &Path| {
            glider().save(path).unwrap();
            let mut found = [0; 256];
            let length = getxattr(path, "system.posix_acl_access", &mut found[..]).ok()?;
            Some(found[..length].to_vec())
        };
        assert_eq!(acl_after_saving(&with_acl).as_ref(), Some(&acl));
        setxattr(folder.path(), "system.posix_acl_default", &acl, XattrFlags::empty()).unwrap();
        assert_eq!(acl_after_saving(&without_acl), None);
    }

    #[test]
    fn a_pipe_is_written_and_not_replaced() {
        let folder = tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        check_writable(&pipe).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| glider().save(&pipe).unwrap());
            assert_eq!(Pattern::open(&pipe).unwrap(), glider());
        });
        assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
    }
}
