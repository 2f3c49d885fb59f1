//! The common names of objects in Life. They are inputs too, so the table is with the formats.

pub(crate) use crate::format::name_of;
