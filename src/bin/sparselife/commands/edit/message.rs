//! The format of the WebSocket messages between the editor's web page and its server.
//! `page/connection.js` is the page's side.
//!
//! In both directions, a message consists of the header's length as a little-endian `u32`, the
//! header in JSON, and an optional binary attachment such as a file or an image of the cells.
//! Coordinates, populations and generations are sent as decimal strings, because they can be
//! arbitrarily large.

use axum::body::Bytes;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sparselife::{Bounds, Point, Rect};

use crate::failure::{Failure, Result};
use crate::options::values;

/// A JSON header and a binary attachment, which may be empty.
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

    /// Parses a received message. Returns `None` if it is malformed.
    pub(super) fn decode(bytes: &Bytes) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (header, attachment) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let header = serde_json::from_slice(header).ok()?;
        Some(Self { header, attachment: bytes.slice_ref(attachment) })
    }

    pub(super) fn encode(&self) -> Bytes {
        let header = self.header.to_string();
        let length = (header.len() as u32).to_le_bytes();
        [&length, header.as_bytes(), &self.attachment].concat().into()
    }

    /// Deserializes the header.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.header)
            .map_err(|error| Failure::failed(error).prefixed_with("a bad request"))
    }
}

/// A rectangle in a request, written as `X,Y,W,H`. Its coordinates must be within the range of
/// `i64`.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct AreaText(pub(super) Rect);

/// A cell in a request, written as `X,Y`.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct CellText(pub(super) Point);

impl TryFrom<String> for AreaText {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self> {
        values::rect(&text).map(Self).map_err(Failure::failed)
    }
}

impl TryFrom<String> for CellText {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self> {
        values::point(&text).map(Self).map_err(Failure::failed)
    }
}

/// Formats a rectangle for the page as the string `X,Y,W,H`, or as `null` if there is none.
pub(super) fn area_json(bounds: Option<impl Into<Bounds>>) -> Value {
    let format = |Bounds { x, y, width, height, .. }| format!("{x},{y},{width},{height}");
    json!(bounds.map(Into::into).map(format))
}
