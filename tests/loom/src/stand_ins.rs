//! Minimal stubs for the parts of the library that the files under test import.

pub mod sync {
    pub use std::sync::OnceLock;

    pub use loom::sync::*;
}

pub mod base {
    #[derive(Debug)]
    pub struct Error;

    pub type Result<T, E = Error> = std::result::Result<T, E>;

    pub fn out_of_memory((): ()) -> Error {
        Error
    }
}

pub mod pattern {
    pub mod tree {
        pub type NodeId = u32;
    }
}

pub mod engine {
    pub mod slab {
        pub use std::default::Default as Zeroable;
        use std::ops::{Deref, DerefMut};

        use crate::base::Result;

        pub struct Slab<T>(Vec<T>);

        impl<T: Default> Slab<T> {
            pub fn zeroed(len: usize) -> Result<Self> {
                Ok(Self(std::iter::repeat_with(T::default).take(len).collect()))
            }

            pub fn lengthen(&mut self, len: usize) -> Result<()> {
                self.0.resize_with(len.max(self.0.len()), T::default);
                Ok(())
            }

            pub fn truncate(&mut self, len: usize) {
                self.0.truncate(len);
            }

            pub fn truncate_and_clear(&mut self, len: usize, _used: usize) {
                self.0.truncate(len);
            }

            pub fn bytes(&self) -> u64 {
                self.bytes_touching(self.0.len())
            }

            pub fn bytes_touching(&self, len: usize) -> u64 {
                (len * size_of::<T>()) as u64
            }
        }

        impl<T> Deref for Slab<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                &self.0
            }
        }

        impl<T> DerefMut for Slab<T> {
            fn deref_mut(&mut self) -> &mut [T] {
                &mut self.0
            }
        }

        pub const fn peak_bytes(bytes: u64) -> u64 {
            bytes
        }

        pub fn prefetch<T>(_: *const T) {}
    }

    pub mod threads {
        use std::sync::TryLockResult;

        use loom::sync::{Mutex, MutexGuard};

        #[derive(Default)]
        pub struct Backoff(());

        impl Backoff {
            pub fn wait(&mut self) {
                loom::thread::yield_now();
            }
        }

        pub fn lock_with_backoff<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
            mutex.lock().unwrap()
        }

        pub fn acquire_with_backoff<Guard>(try_lock: impl Fn() -> TryLockResult<Guard>) -> Guard {
            loop {
                if let Ok(guard) = try_lock() {
                    return guard;
                }
                loom::thread::yield_now();
            }
        }
    }
}
