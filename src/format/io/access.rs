//! Giving a new file the owner and the permissions of the one that it replaces.

use std::fs::File;
use std::io;

/// Afterwards nobody can read or write `new` who could not `old`, but for its writer.
#[cfg(unix)]
pub(super) fn copy(old: &File, new: &File) -> io::Result<()> {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let facts = old.metadata()?;
    // Only a privileged user may give a file away; any other may still keep its group.
    let _ = fchown(new, Some(facts.uid()), Some(facts.gid()))
        .or_else(|_| fchown(new, None, Some(facts.gid())));
    #[cfg(target_os = "linux")]
    copy_access_list(old, new)?;
    let mut mode = facts.mode();
    if new.metadata()?.gid() != facts.gid() {
        // Another group gets only what everyone had.
        mode &= !0o070 | mode << 3;
    }
    new.set_permissions(Permissions::from_mode(mode))
}

#[cfg(not(unix))]
pub(super) fn copy(old: &File, new: &File) -> io::Result<()> {
    new.set_permissions(old.metadata()?.permissions())
}

/// With a list, the mode's group bits are the most that anyone on it has. Without it, the whole
/// group would get them.
#[cfg(target_os = "linux")]
fn copy_access_list(old: &File, new: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr};
    use rustix::io::Errno;

    const NAME: &str = "system.posix_acl_access";
    const LONGEST: usize = 64 << 10;

    let mut list = vec![0; LONGEST];
    let copied = match fgetxattr(old, NAME, &mut list[..]) {
        Ok(length) => return Ok(fsetxattr(new, NAME, &list[..length], XattrFlags::empty())?),
        // The new file may have inherited one from its folder.
        Err(Errno::NODATA) => fremovexattr(new, NAME),
        Err(error) => Err(error),
    };
    match copied {
        Err(Errno::NODATA | Errno::NOTSUP) => Ok(()),
        copied => Ok(copied?),
    }
}
