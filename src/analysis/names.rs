//! Looks up the common name of a Life object, such as "glider", by its apgcode.
//!
//! The table of names is in [`crate::format`], which also uses it to turn a name into a pattern.

pub(crate) use crate::format::name_of;
