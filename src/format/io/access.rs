//! Copies a file's owner and permissions to the new file that is about to replace it.

use std::fs::File;
use std::io;

/// Gives `new` the owner, group and permissions of `old`, as far as this user is allowed to.
///
/// If the group cannot be kept, the permissions are narrowed: see [`mode_for_another_group`].
#[cfg(unix)]
pub(super) fn copy(old: &File, new: &File) -> io::Result<()> {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let old_metadata = old.metadata()?;
    // Only a privileged user may change the owner. Any other user may still be able to keep the
    // group.
    let _ = fchown(new, Some(old_metadata.uid()), Some(old_metadata.gid()))
        .or_else(|_| fchown(new, None, Some(old_metadata.gid())));
    #[cfg(target_os = "linux")]
    copy_acl(old, new)?;
    let mut mode = old_metadata.mode();
    if new.metadata()?.gid() != old_metadata.gid() {
        mode = mode_for_another_group(mode);
    }
    new.set_permissions(Permissions::from_mode(mode))
}

/// Returns `mode` with only those permissions, for the group and for other users, that it gives to
/// both.
///
/// When a file changes its group, the members of the new group stop counting as other users, and
/// the members of the old group start to. Neither may gain access by that.
#[cfg(unix)]
fn mode_for_another_group(mode: u32) -> u32 {
    let group = (mode >> 3) & 0o7;
    let others = mode & 0o7;
    let shared = group & others;
    (mode & !0o77) | (shared << 3) | shared
}

/// Gives `new` the permissions of `old`.
#[cfg(not(unix))]
pub(super) fn copy(old: &File, new: &File) -> io::Result<()> {
    new.set_permissions(old.metadata()?.permissions())
}

/// Copies the POSIX access control list (ACL) of `old` to `new`, or removes the ACL of `new` if
/// `old` has none.
///
/// On a file with an ACL, the mode's group bits are an upper limit on what its entries grant.
/// Copying the mode without the ACL would grant those bits to the whole group.
#[cfg(target_os = "linux")]
fn copy_acl(old: &File, new: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr};
    use rustix::io::Errno;

    const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
    const MAX_ACL_BYTES: usize = 64 << 10;

    let mut list = vec![0; MAX_ACL_BYTES];
    let result = match fgetxattr(old, ACL_ATTRIBUTE, &mut list[..]) {
        Ok(length) => {
            return Ok(fsetxattr(new, ACL_ATTRIBUTE, &list[..length], XattrFlags::empty())?);
        }
        // The new file may have inherited an ACL from its folder.
        Err(Errno::NODATA) => fremovexattr(new, ACL_ATTRIBUTE),
        Err(error) => Err(error),
    };
    match result {
        // There was no ACL to remove, or the file system has no ACLs.
        Err(Errno::NODATA | Errno::NOTSUP) => Ok(()),
        result => Ok(result?),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::mode_for_another_group;

    #[test]
    fn nobody_gains_access_when_the_group_changes() {
        for (before, after) in [(0o644, 0o644), (0o664, 0o644), (0o640, 0o600), (0o604, 0o600)] {
            assert_eq!(mode_for_another_group(before), after, "{before:o}");
        }
    }
}
