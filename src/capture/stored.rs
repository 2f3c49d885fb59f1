//! Serializes and deserializes a [`Map`], which is a rectangle of cells that each have the [`Mark`]
//! X or O. A JSON map file holds this same serde form.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::base::{Limit, Limits, Point, Rect, Result, out_of_memory};
use crate::capture::map::{Map, require_inside};
use crate::capture::mark::Mark;
use crate::format::io::{ErrorSlot, VersionCheck, for_each_field};

/// The version of the serialized form that is written, and the newest that can be read.
const VERSION: u32 = 1;
const FIELDS: &[&str] = &["version", "bounds", "background", "cells", "rects"];

/// The serialized form of a map. `cells` and `rects` together list the cells whose mark differs
/// from `background`.
pub(super) struct StoredMap {
    version: u32,
    bounds: Rect,
    background: Mark,
    cells: Vec<Point>,
    rects: Vec<Rect>,
}

impl Serialize for StoredMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Map", FIELDS.len())?;
        fields.serialize_field("version", &self.version)?;
        fields.serialize_field("bounds", &self.bounds)?;
        fields.serialize_field("background", &self.background)?;
        fields.serialize_field("cells", &self.cells)?;
        fields.serialize_field("rects", &self.rects)?;
        fields.end()
    }
}

impl StoredMap {
    /// Converts `map` to its serialized form, using the disjoint rectangles of [`Map::rects`]. If
    /// the rectangles that the map stores cross so often that the disjoint list would be much
    /// longer, it uses the stored ones instead.
    pub(super) fn new(map: &Map, limits: &Limits) -> Result<Self> {
        let mark = !map.background();
        let own_count = map.stored_rect_count();
        // A map that is stored as a bitmap has no rectangles to fall back on.
        let mut rects = if own_count == 0 {
            map.rects_with(mark, limits)?
        } else {
            let max_rects = limits.get(Limit::Rects).min(4 * own_count + 64);
            let disjoint = map.rects_with(mark, &Limits::new().with(Limit::Rects, max_rects));
            // An error means that there are more than `max_rects`, or no memory for them.
            disjoint.unwrap_or_else(|_| map.foreground_rects())
        };
        limits.check(Limit::Rects, rects.len() as u64)?;
        let cells = rects.extract_if(.., |rect| (rect.width(), rect.height()) == (1, 1));
        let cells = cells.map(|rect| Point::new(rect.left(), rect.top())).collect();
        Ok(Self { version: VERSION, bounds: map.bounds(), background: !mark, cells, rects })
    }

    /// Returns the total number of cells and rectangles listed.
    pub(super) fn len(&self) -> u64 {
        (self.cells.len() + self.rects.len()) as u64
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredMap::new(self, &Limits::default()).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        MapLoader::new(&Limits::default()).deserialize(deserializer)
    }
}

/// Deserializes a map while enforcing limits.
pub(super) struct MapLoader<'a> {
    pub(super) limits: &'a Limits,
    /// Holds this crate's own error, whose kind would be lost in serde's error type.
    pub(super) failure: ErrorSlot,
}

impl<'a> MapLoader<'a> {
    pub(super) fn new(limits: &'a Limits) -> Self {
        Self { limits, failure: ErrorSlot::default() }
    }

    /// Returns a deserializer that reads and checks the `version` field.
    fn version(&self) -> VersionCheck<'_> {
        VersionCheck { what: "map", newest: VERSION, failure: &self.failure }
    }

    /// Returns a deserializer that reads a list of `T` and appends it to `rects`.
    fn list<'b, T>(&'b self, bounds: Option<Rect>, rects: &'b mut Vec<Rect>) -> ShapeList<'b, T> {
        ShapeList { loader: self, bounds, rects, item: PhantomData }
    }
}

impl<'de> DeserializeSeed<'de> for &MapLoader<'_> {
    type Value = Map;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Map, D::Error> {
        deserializer.deserialize_struct("Map", FIELDS, self)
    }
}

impl<'de> de::Visitor<'de> for &MapLoader<'_> {
    type Value = Map;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map with `bounds`, `background`, `cells` and `rects`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Map, A::Error> {
        let missing = |index: usize| de::Error::missing_field(FIELDS[index]);
        fields.next_element_seed(self.version())?.ok_or_else(|| missing(0))?;
        let bounds = fields.next_element()?.ok_or_else(|| missing(1))?;
        let background = fields.next_element()?.ok_or_else(|| missing(2))?;
        let mut map = Map::new(bounds, background);
        let bounds = Some(bounds);
        let mut rects = Vec::new();
        fields.next_element_seed(self.list::<Point>(bounds, &mut rects))?.ok_or(missing(3))?;
        fields.next_element_seed(self.list::<Rect>(bounds, &mut rects))?.ok_or(missing(4))?;
        map.add(rects);
        Ok(map)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Map, A::Error> {
        let mut bounds = None;
        let mut background = None;
        let mut rects = Vec::new();
        for_each_field(fields, FIELDS, |name, fields| match name {
            "version" => fields.next_value_seed(self.version()).map(drop),
            "bounds" => fields.next_value().map(|rect| bounds = Some(rect)),
            "background" => fields.next_value().map(|mark| background = Some(mark)),
            "cells" => fields.next_value_seed(self.list::<Point>(bounds, &mut rects)),
            // The only other field is `rects`.
            _ => fields.next_value_seed(self.list::<Rect>(bounds, &mut rects)),
        })?;
        let no_box =
            "the map has no bounding box; give `bounds` with `x`, `y`, `width` and `height`";
        let no_background = "the map has no `background`; give \"O\" or \"X\"";
        let mut map = Map::new(
            bounds.ok_or_else(|| de::Error::custom(no_box))?,
            background.ok_or_else(|| de::Error::custom(no_background))?,
        );
        // A list that came before `bounds` has not been checked yet.
        let all_inside = rects.iter().try_for_each(|&rect| require_inside(map.bounds(), rect));
        self.failure.to_serde(all_inside)?;
        map.add(rects);
        Ok(map)
    }
}

/// Deserializes a list of cells or rectangles (`T`), and appends each item to `rects`.
struct ShapeList<'a, T> {
    loader: &'a MapLoader<'a>,
    /// The map's box, if it has already been read. Each item is then checked as it is read, so that
    /// an error points to the item's position in the input.
    bounds: Option<Rect>,
    rects: &'a mut Vec<Rect>,
    item: PhantomData<T>,
}

impl<T> ShapeList<'_, T> {
    fn push(&mut self, rect: Rect) -> Result<()> {
        require_inside(self.bounds.unwrap_or(Rect::ALL), rect)?;
        self.loader.limits.check(Limit::Rects, self.rects.len() as u64 + 1)?;
        self.rects.try_reserve(1).map_err(out_of_memory)?;
        self.rects.push(rect);
        Ok(())
    }
}

impl<'de, T: DeserializeOwned + Into<Rect>> DeserializeSeed<'de> for ShapeList<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        // `deserialize_any` also accepts `null`, but binary formats may not support it.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(self)
        } else {
            deserializer.deserialize_seq(self)
        }
    }
}

impl<'de, T: DeserializeOwned + Into<Rect>> de::Visitor<'de> for ShapeList<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list")
    }

    /// Treats `null` as an empty list.
    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<T>()? {
            let pushed = self.push(item.into());
            self.loader.failure.to_serde(pushed)?;
        }
        Ok(())
    }
}
