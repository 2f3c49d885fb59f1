//! The two characters or colors that stand for X and O in a map file. A *map* is a rectangle in
//! which each cell is either X (a wall) or O (open ground); see [`crate::capture`].

use std::fmt;
use std::str::FromStr;

use crate::base::text::{is_blank, quoted};
use crate::base::{Error, ErrorKind, Remedy, Result};

/// Red, green, blue and opacity.
pub(super) type Color = [u8; 4];

pub(super) const BLACK: Color = gray(0);
pub(super) const WHITE: Color = gray(255);

/// The color that stands for every fully transparent pixel, whatever its red, green and blue.
pub(super) const TRANSPARENT: Color = [0; 4];

const NAMED_COLORS: [(&str, Color); 3] =
    [("black", BLACK), ("white", WHITE), ("transparent", TRANSPARENT)];

pub(super) const fn gray(level: u8) -> Color {
    [level, level, level, 255]
}

/// The characters or colors that stand for X (a wall) and O (open ground) in a text grid or an
/// image. Parse it from the two marks with a comma between them, X first.
///
/// | File | A mark is |
/// |---|---|
/// | Text, CSV or an array | One character, as in `1,0` or `#,.`. It may not be a comma, a semicolon, a bracket, or a blank other than a space |
/// | PBM | `black` or `white`; or `1` for black and `0` for white, as in the file |
/// | PNG | `black`, `white`, `transparent`, a color such as `#ff8000`, or a level of gray from `0`, which is black, to `255`. If the other mark is `0`, then `1` also matches white |
///
/// ```
/// use sparselife::Limits;
/// use sparselife::capture::{Map, MapFormat};
///
/// let map = Map::read_marked(".#.\n#.#\n.#.".as_bytes(), "#,.".parse()?, &Limits::new())?;
/// let mut text = Vec::new();
/// map.capture()?.map().write(&mut text, MapFormat::Text)?;
/// assert_eq!(text, b".#.\n###\n.#.\n");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Marks {
    /// The symbol for X, then the symbol for O.
    pub(super) symbols: [Symbol; 2],
    /// The actual colors of X and O, if the map was read from a PNG image. A symbol alone may not
    /// determine its color: `1` may be gray level 1 or white.
    pub(super) colors: Option<[Color; 2]>,
    /// Whether the map was read from a binary (`P4`) PBM image, so that it is written as one too.
    pub(super) is_packed: bool,
}

/// The character or color that stands for X or for O.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Character(char),
    Color(Color),
}

impl Marks {
    /// The marks used to write an image for a map that has no marks. The image then contains
    /// [`BLACK_ON_WHITE_COMMENT`].
    pub(super) const BLACK_ON_WHITE: Self = Self::new([Symbol::Color(BLACK), Symbol::Color(WHITE)]);

    pub(super) const fn new(symbols: [Symbol; 2]) -> Self {
        Self { symbols, colors: None, is_packed: false }
    }

    /// Returns the characters for X and O, or `None` if either mark is a color.
    pub(super) fn characters(&self) -> Option<[char; 2]> {
        match self.symbols {
            [Symbol::Character(x), Symbol::Character(o)] => Some([x, o]),
            _ => None,
        }
    }

    /// Returns the characters for X and O, or an error if these marks cannot be used in a text
    /// grid.
    pub(super) fn for_text(&self) -> Result<[char; 2]> {
        let is_reserved = |mark: char| ",;[]{}()".contains(mark) || (is_blank(mark) && mark != ' ');
        let cause = match self.characters() {
            Some([x, o]) if x == o || is_reserved(x) || is_reserved(o) => format!(
                "{x:?} and {o:?} cannot be a map's marks: they must differ, and neither may be a \
                 comma, a semicolon, a bracket, a tab or a line end"
            ),
            Some(characters) => return Ok(characters),
            None => {
                format!("the marks {self} are an image's, but this is text; name two characters")
            }
        };
        Err(Error::new(ErrorKind::Invalid, cause))
    }

    /// Returns the colors for X and O, or `None` unless the marks are two different colors.
    /// `color_of_digit` gives the color that a digit stands for in the image format.
    pub(super) fn as_colors(&self, color_of_digit: fn(u8) -> Option<Color>) -> Option<[Color; 2]> {
        let [x, o] = self.symbols.map(|symbol| match symbol {
            Symbol::Color(color) => Some(color),
            Symbol::Character(character) => color_of_digit(character.to_digit(10)? as u8),
        });
        Some([x?, o?]).filter(|[x, o]| x != o)
    }
}

/// Returns the marks for reading an image: the `given` ones, or else black on white if one of the
/// image's `comments` is [`BLACK_ON_WHITE_COMMENT`]. Fails if neither applies.
pub(super) fn image_marks<'a>(
    given: Option<Marks>,
    mut comments: impl Iterator<Item = &'a str>,
) -> Result<Marks> {
    let from_comments = || {
        comments
            .any(|comment| comment.trim() == BLACK_ON_WHITE_COMMENT)
            .then_some(Marks::BLACK_ON_WHITE)
    };
    given.or_else(from_comments).ok_or_else(|| {
        let cause = "an image does not say which color is the wall; name its marks, with the wall \
                     first, such as black,white";
        Error::new(ErrorKind::Parse, cause).with_remedy(Remedy::Marks)
    })
}

/// The comment in an image that was written with [`Marks::BLACK_ON_WHITE`].
pub(super) const BLACK_ON_WHITE_COMMENT: &str = "X is black, and O is white.";

impl FromStr for Marks {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Skip the first character, which may be a comma that is meant as a mark. `for_text`
        // rejects such a mark with a clearer error.
        let comma = text.char_indices().skip(1).find(|(_, character)| *character == ',');
        let symbols = comma
            .and_then(|(at, _)| Some([parse_symbol(&text[..at])?, parse_symbol(&text[at + 1..])?]));
        symbols.filter(|[x, o]| x != o).map(Self::new).ok_or_else(|| {
            let cause = format!(
                "{} is not two different characters or colors, the wall first, such as 1,0 or \
                 '#,.' or black,white",
                quoted(text)
            );
            Error::new(ErrorKind::Parse, cause)
        })
    }
}

/// Parses one mark: a single character, a color name, `#rrggbb`, or a level of gray.
fn parse_symbol(text: &str) -> Option<Symbol> {
    // Spaces around a mark are ignored, but a space can also be the mark.
    let word = if text.trim().is_empty() { text.get(..1)? } else { text.trim() };
    if let Ok(character) = word.parse() {
        return Some(Symbol::Character(character));
    }
    let named = NAMED_COLORS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    let color = match word.strip_prefix('#') {
        Some(digits)
            if digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
        {
            // Append full opacity to the three color bytes.
            (u32::from_str_radix(digits, 16).ok()? << 8 | 255).to_be_bytes()
        }
        _ => named.map(|(_, color)| *color).or_else(|| word.parse().ok().map(gray))?,
    };
    Some(Symbol::Color(color))
}

impl fmt::Display for Marks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, o] = self.symbols;
        write!(formatter, "{x},{o}")
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let color = match *self {
            Self::Character(character) => return character.fmt(formatter),
            Self::Color(color) => color,
        };
        match (NAMED_COLORS.iter().find(|(_, named)| *named == color), color) {
            (Some((name, _)), _) => formatter.write_str(name),
            (_, [red, green, blue, 255]) => write!(formatter, "#{red:02x}{green:02x}{blue:02x}"),
            _ => formatter.write_str("partly transparent"),
        }
    }
}
