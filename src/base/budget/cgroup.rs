//! The memory limit of this process's control group, as Slurm, systemd and containers set it.

use std::path::Path;

use procfs_core::process::MountInfo;
use procfs_core::{FromBufRead, ProcessCGroups};

/// The files that hold a group's limits: two in version 2 of the hierarchy, and one in version 1.
const LIMIT_FILES: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

/// The least limit of the process's group and of those above it. `read` gives a file's text.
pub(super) fn memory_limit(read: &dyn Fn(&Path) -> Option<String>) -> Option<u64> {
    let groups =
        ProcessCGroups::from_buf_read(read("/proc/self/cgroup".as_ref())?.as_bytes()).ok()?;
    let mounts = read("/proc/self/mountinfo".as_ref())?;
    let mut limits = Vec::new();
    for mount in mounts.lines().filter_map(|line| MountInfo::from_line(line).ok()) {
        // Version 2 has one hierarchy for all controllers, whose number is 0.
        let own = match mount.fs_type.as_str() {
            "cgroup2" => groups.0.iter().find(|group| group.hierarchy == 0),
            "cgroup" if mount.super_options.contains_key("memory") => {
                groups.0.iter().find(|group| group.controllers.iter().any(|name| name == "memory"))
            }
            _ => continue,
        };
        // A group outside the mounted part, as in some containers, is known only by the top folder.
        let below = own.and_then(|own| Path::new(&own.pathname).strip_prefix(&mount.root).ok());
        for group in below.unwrap_or("".as_ref()).ancestors() {
            let folder = mount.mount_point.join(group);
            let texts = LIMIT_FILES.iter().filter_map(|file| read(&folder.join(file)));
            limits.extend(texts.filter_map(|text| text.trim().parse::<u64>().ok()));
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    fn limit(groups: &str, mount: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mounts = format!("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n{mount}\n");
        let own = [("/proc/self/cgroup", groups), ("/proc/self/mountinfo", &mounts)];
        super::memory_limit(&|path| {
            let file = own.iter().chain(files).find(|(name, _)| path.as_os_str() == *name);
            file.map(|(_, text)| format!("{text}\n"))
        })
    }

    const UNIFIED: &str = "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw";

    #[test]
    fn the_least_limit_of_a_group_and_its_parents_counts() {
        let files = [
            ("/cg/jobs/7/step/memory.max", "max"),
            ("/cg/jobs/7/memory.max", "3000"),
            ("/cg/jobs/memory.max", "9000"),
            ("/cg/jobs/8/memory.max", "10"),
            ("/cg/service/memory.high", "500"),
        ];
        assert_eq!(limit("0::/jobs/7/step", UNIFIED, &files), Some(3000));
        assert_eq!(limit("0::/service", UNIFIED, &files), Some(500));
        assert_eq!(limit("0::/", UNIFIED, &files), None);
    }

    #[test]
    fn a_container_that_mounts_part_of_a_version_1_hierarchy_is_understood() {
        let mount = "40 36 0:36 /box /cg/memory rw - cgroup cgroup rw,memory";
        let files = [
            ("/cg/memory/memory.limit_in_bytes", "8000"),
            ("/cg/memory/job/memory.limit_in_bytes", "2000"),
        ];
        assert_eq!(limit("5:cpu:/other\n4:memory:/box/job\n0::/", mount, &files), Some(2000));
        assert_eq!(limit("4:memory:/elsewhere", mount, &files), Some(8000));
    }
}
