//! Copies a file's owner and permissions to the new file that is about to replace it.

use std::fs::File;
use std::io;

/// Gives `new` the owner, group and permissions of `old`, as far as this user is allowed to.
///
/// If the group cannot be kept, the group of `new` gets only the permissions that `old` gave both
/// to its group and to other users.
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
        // The group could not be kept, so the new group must get no more than the "others" class
        // (`o` in `chmod`) had. The shift lines up the bits for others with those for the group.
        const GROUP_BITS: u32 = 0o070;
        mode &= !GROUP_BITS | mode << 3;
    }
    new.set_permissions(Permissions::from_mode(mode))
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
