//! A lock that allows one call at a time on a mutable Python object, such as a `Universe`.

use std::sync::{Mutex, MutexGuard};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// A mutex that raises a Python exception instead of waiting.
pub(crate) struct NonBlockingLock<T> {
    /// What the error message calls the value, such as "universe".
    name: &'static str,
    value: Mutex<T>,
}

impl<T> NonBlockingLock<T> {
    pub(crate) fn new(name: &'static str, value: T) -> Self {
        Self { name, value: Mutex::new(value) }
    }

    /// Locks the value, or returns a `RuntimeError` if it is already locked.
    ///
    /// Waiting could hang forever. This call may come from a signal handler that interrupted the
    /// lock's holder. After a fork, the holder may be a thread that does not exist in this process.
    pub(crate) fn acquire(&self) -> PyResult<MutexGuard<'_, T>> {
        self.value.try_lock().map_err(|_| {
            PyRuntimeError::new_err(format!("the {} is in use by another call", self.name))
        })
    }
}
