//! What goes over a socket. `page/connection.js` is the other end.
//!
//! Each message, either way, is the length of a header as four bytes with the lowest first, that header in JSON, and
//! then any attachment, such as a file or a frame. Cells and generations are counted in decimal strings, which have no
//! limit.

use axum::body::Bytes;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sparselife::{Bounds, Point, Rect};

use crate::failure::{Failure, Result};
use crate::options::values;

#[derive(Clone)]
pub(super) struct Message {
    pub(super) header: Value,
    pub(super) attachment: Bytes,
}

impl From<Value> for Message {
    fn from(header: Value) -> Self {
        Self { header, attachment: Bytes::new() }
    }
}

impl Message {
    pub(super) fn with(header: Value, attachment: Vec<u8>) -> Self {
        Self { header, attachment: attachment.into() }
    }

    pub(super) fn decode(bytes: &Bytes) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (header, attachment) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let header = serde_json::from_slice(header).ok()?;
        Some(Self { header, attachment: bytes.slice_ref(attachment) })
    }

    pub(super) fn encode(&self) -> Bytes {
        let header = self.header.to_string();
        [&(header.len() as u32).to_le_bytes(), header.as_bytes(), &self.attachment].concat().into()
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.header).map_err(|error| Failure::failed(error).of("a bad request"))
    }
}

/// A rectangle as `X,Y,W,H`, which must be within the range of `i64`.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Area(pub(super) Rect);

/// A cell as `X,Y`.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Cell(pub(super) Point);

impl TryFrom<String> for Area {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self> {
        values::rect(&text).map(Self).map_err(Failure::failed)
    }
}

impl TryFrom<String> for Cell {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self> {
        values::point(&text).map(Self).map_err(Failure::failed)
    }
}

/// A rectangle for the page, as `X,Y,W,H`.
pub(super) fn area_of(bounds: Option<impl Into<Bounds>>) -> Value {
    json!(bounds.map(Into::into).map(|it| format!("{},{},{},{}", it.x, it.y, it.width, it.height)))
}
