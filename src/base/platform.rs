//! What the target lacks.

/// False in bare WebAssembly, where asking the standard library for the time or a process id panics.
pub(crate) const HAS_SYSTEM: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Whether memory can be mapped, and a map can grow without being copied. Building with
/// `--cfg sparselife_heap_only` tests the other platforms' way on Linux.
pub(crate) const HAS_MAPS: bool = cfg!(all(target_os = "linux", not(sparselife_heap_only)));
