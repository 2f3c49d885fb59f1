//! Compile-time flags for features that some target platforms lack.

/// Whether the target has an operating system. It is false in bare WebAssembly, where asking the
/// standard library for the time or the process id panics.
pub(crate) const HAS_OS: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Whether the target has memory maps that can grow without being copied. Building with
/// `--cfg sparselife_heap_only` turns this off on Linux, to test the code that other platforms use.
pub(crate) const HAS_GROWABLE_MMAP: bool =
    cfg!(all(target_os = "linux", not(sparselife_heap_only)));
