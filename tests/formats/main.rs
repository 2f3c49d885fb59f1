//! Pattern files, through the public API.

mod forms;
