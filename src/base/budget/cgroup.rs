//! Reads the memory limit of this process's Linux control group (cgroup), which Slurm, systemd or a
//! container may have set. The default memory cap takes it into account.

use std::path::Path;

use procfs_core::process::MountInfo;
use procfs_core::{FromBufRead, ProcessCGroups};

/// The files that hold a group's memory limits. The first two belong to cgroup version 2, and the
/// last to version 1.
const LIMIT_FILES: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

/// Returns the smallest memory limit, in bytes, of the process's group and its ancestors. `read`
/// returns the text of a file, so that tests can supply their own.
pub(super) fn memory_limit(read: &dyn Fn(&Path) -> Option<String>) -> Option<u64> {
    let ProcessCGroups(groups) =
        ProcessCGroups::from_buf_read(read("/proc/self/cgroup".as_ref())?.as_bytes()).ok()?;
    let mounts = read("/proc/self/mountinfo".as_ref())?;
    let mut limits = Vec::new();
    for mount in mounts.lines().filter_map(|line| MountInfo::from_line(line).ok()) {
        // Version 2 has a single hierarchy, numbered 0. Version 1 has several, and only the one
        // with the `memory` controller matters.
        let own_group = match mount.fs_type.as_str() {
            "cgroup2" => groups.iter().find(|group| group.hierarchy == 0),
            "cgroup" if mount.super_options.contains_key("memory") => {
                groups.iter().find(|group| group.controllers.iter().any(|name| name == "memory"))
            }
            _ => continue,
        };
        // If the group lies outside the mounted subtree, as in some containers, only the mount's
        // top folder is read.
        let relative_path = own_group
            .and_then(|own_group| Path::new(&own_group.pathname).strip_prefix(&mount.root).ok());
        for ancestor in relative_path.unwrap_or("".as_ref()).ancestors() {
            let folder = mount.mount_point.join(ancestor);
            let texts = LIMIT_FILES.iter().filter_map(|file| read(&folder.join(file)));
            // A file that sets no limit holds "max", which does not parse, or in version 1 a huge
            // number.
            limits.extend(texts.filter_map(|text| text.trim().parse::<u64>().ok()));
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    /// Runs `memory_limit` on made-up files: the process's groups, one cgroup mount, and limit
    /// files. Each line of `groups` is `hierarchy:controllers:path`.
    fn limit(groups: &str, mount: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mounts = format!("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n{mount}\n");
        let proc_files = [("/proc/self/cgroup", groups), ("/proc/self/mountinfo", &mounts)];
        super::memory_limit(&|path| {
            let file = proc_files.iter().chain(files).find(|(name, _)| path.as_os_str() == *name);
            file.map(|(_, text)| format!("{text}\n"))
        })
    }

    /// A line of `mountinfo` that mounts the version 2 hierarchy at `/cg`.
    const VERSION_2_MOUNT: &str = "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw";

    #[test]
    fn the_smallest_limit_of_a_group_and_its_ancestors_applies() {
        let files = [
            ("/cg/jobs/7/step/memory.max", "max"),
            ("/cg/jobs/7/memory.max", "3000"),
            ("/cg/jobs/memory.max", "9000"),
            ("/cg/jobs/8/memory.max", "10"),
            ("/cg/service/memory.high", "500"),
        ];
        assert_eq!(limit("0::/jobs/7/step", VERSION_2_MOUNT, &files), Some(3000));
        assert_eq!(limit("0::/service", VERSION_2_MOUNT, &files), Some(500));
        assert_eq!(limit("0::/", VERSION_2_MOUNT, &files), None);
    }

    #[test]
    fn a_container_that_mounts_part_of_a_version_1_hierarchy_is_understood() {
        // This mounts the group `/box` of the memory hierarchy at `/cg/memory`.
        let mount = "40 36 0:36 /box /cg/memory rw - cgroup cgroup rw,memory";
        let files = [
            ("/cg/memory/memory.limit_in_bytes", "8000"),
            ("/cg/memory/job/memory.limit_in_bytes", "2000"),
        ];
        assert_eq!(limit("5:cpu:/other\n4:memory:/box/job\n0::/", mount, &files), Some(2000));
        assert_eq!(limit("4:memory:/elsewhere", mount, &files), Some(8000));
    }
}
