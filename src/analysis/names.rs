//! Looks up the common name of a Life object, such as "glider", by its apgcode.
//!
//! The table is in [`crate::format`], because a name can also be read as a pattern.

pub(crate) use crate::format::name_of;
