use llm_runtime::LlmOutput;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::num::{NonZeroI8, NonZeroU16};
use std::sync::Arc;

macro_rules! types {
    ($($item:item)*) => {$(#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)] $item)*};
}

const MOST: u8 = 5;
type Percent = u8;

types! {
    pub struct Scalars {
        pub small: i8,
        pub large: u64,
        pub single: f32,
        pub double: f64,
        pub flag: bool,
        pub letter: char,
        pub r#type: String,
        pub positive: NonZeroU16,
        pub nonzero: NonZeroI8,
        pub nothing: (),
    }

    /// Every constraint.
    pub struct Constrained {
        /// A share.
        #[llm(range(min = 1, max = 100))]
        pub percent: Option<Percent>,
        #[llm(range(exclusive_min = 0, exclusive_max = 1.5))]
        pub ratio: f64,
        #[llm(range(exclusive_min = -2, max = MOST))]
        pub level: i32,
        #[llm(length(min = 1, max = 5), description = "In place of the doc comment.")]
        pub short: String,
        #[llm(pattern = r"^[\w.-]+@[\w.-]+\.\w+$")]
        pub email: Option<String>,
        #[llm(pattern = r"\d{2}", example = "AB-12")]
        pub code: Option<String>,
        #[llm(length(max = 2), items(length(max = 4)))]
        pub words: Vec<String>,
        #[llm(length(max = 5000))]
        pub essay: String,
        #[llm(length(max = 1000))]
        pub page: String,
        #[llm(length(max = 5))]
        pub narrowed: Option<Email>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Renamed {
        pub first_name: String,
        #[serde(rename = "姓", alias = "surname")]
        pub last_name: String,
        #[serde(rename = "a \"b\"")]
        pub quoted: bool,
        #[serde(skip)]
        pub cache: Unsupported,
    }

    pub struct Defaults {
        #[serde(default)]
        pub tags: Vec<String>,
        #[serde(default = "seven")]
        pub count: u8,
        #[serde(default = "some")]
        pub maybe: Option<u8>,
        pub absent: Option<Point>,
        pub settings: Settings,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Settings {
        pub verbose: bool,
        pub name: Option<String>,
    }

    pub struct Collections {
        pub queue: VecDeque<Option<i16>>,
        pub set: BTreeSet<u8>,
        pub array: [bool; 2],
        pub tuple: (u8, Point),
        pub by_name: HashMap<String, Point>,
        pub by_number: BTreeMap<u32, String>,
        pub by_label: BTreeMap<Colour, u8>,
    }

    pub struct Pointers {
        pub boxed: Box<Point>,
        pub shared: Arc<str>,
        pub slice: Box<[u8]>,
        pub text: std::borrow::Cow<'static, str>,
    }

    /// A place on a grid.
    pub struct Point {
        pub x: i32,
        pub y: i32,
    }

    pub struct Pair(#[llm(range(max = 3))] pub u8, pub String);

    #[serde(transparent)]
    pub struct Email {
        #[llm(length(min = 1))]
        pub address: String,
    }

    pub struct Unit;

    pub struct Page<T> {
        pub items: Vec<T>,
        #[llm(length(max = 2))]
        pub extra: Vec<T>,
        pub next: Option<Box<Page<T>>>,
    }

    pub struct Tree {
        pub name: String,
        /// Its subtrees.
        pub children: Vec<Self>,
    }

    pub struct Folder {
        pub entries: Vec<Entry>,
    }

    pub enum Entry {
        File(String),
        Folder(Folder),
    }

    #[serde(untagged)]
    pub enum Expression {
        Number(i64),
        All(Vec<Expression>),
    }

    #[serde(rename_all_fields = "UPPERCASE")]
    pub enum External {
        /// Stop at once.
        Quit,
        /// Go somewhere.
        Move { x: i32, r#type: Option<String> },
        Write(String),
        Blend(u8, u8),
        Visit(Point),
        #[serde(skip_deserializing)]
        Internal,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Internal {
        Empty,
        Refund { #[llm(range(min = 0))] amount: f64, note: Option<String> },
        Credit { amount: String, point: Point },
        Located(Point),
    }

    #[serde(tag = "t", content = "c")]
    pub enum Adjacent {
        Empty,
        Text(String),
        Both(u8, bool),
        Named { name: String },
    }

    #[serde(untagged)]
    pub enum Untagged {
        Nothing,
        Whole(i64),
        Colour(Colour),
        Text(String),
        Point(Point),
        Named { name: String },
        Many(Vec<Point>),
    }

    pub enum Mixed {
        Known,
        Counted(u8),
        #[serde(untagged)]
        Custom(String),
    }

    /// A colour.
    #[derive(Eq, PartialOrd, Ord)]
    #[serde(rename_all = "kebab-case")]
    pub enum Colour {
        /// Like blood.
        DarkRed,
        #[serde(rename = "蓝")]
        Blue,
    }

    pub struct Flattened {
        pub id: u8,
        #[serde(flatten)]
        pub point: Point,
        #[serde(flatten)]
        pub size: Option<Size>,
    }

    pub struct Size {
        pub width: u8,
        pub height: u8,
    }

    pub struct OpenMap {
        pub id: u8,
        #[serde(flatten)]
        pub extra: BTreeMap<String, serde_json::Value>,
    }

    pub struct FlatChoice {
        pub id: u8,
        #[serde(flatten)]
        pub event: Internal,
    }

    #[serde(deny_unknown_fields)]
    pub struct Strict {
        pub id: u8,
    }

    pub struct Converted {
        pub from: Celsius,
        #[serde(with = "as_text")]
        #[llm(as = String, pattern = "^[1-9][0-9]$", example = "42")]
        pub with: u8,
    }

    #[derive(Clone)]
    #[serde(from = "i8", into = "i8")]
    pub struct Celsius(pub i8);

    pub struct Twins {
        pub first: [Point; 1],
        pub second: Point,
        pub third: [other::Point; 1],
        pub fourth: other::Point,
    }

    pub struct Deep {
        pub a: Page2<Page2<Page2<Point>>>,
        pub rows: Vec<Page2<Page2<Colour>>>,
    }

    /// In the lite form, keys of every optional kind come before a required one.
    pub struct Lifted {
        pub external: External,
        pub internal: Option<Internal>,
        pub adjacent: Adjacent,
        pub either: Either,
        pub flattened: Flattened,
        pub choice: FlatChoice,
        pub defaults: Defaults,
        pub strict: Option<Strict>,
        pub last: u8,
    }

    #[serde(untagged)]
    pub enum Either {
        Strict(Strict),
        Size(Size),
    }

    pub struct Page2<T> {
        pub label: String,
        pub inner: T,
        pub other: Option<Point>,
    }

    pub struct Foreign {
        pub id: uuid::Uuid,
        pub link: url::Url,
        pub day: chrono::NaiveDate,
        pub time: chrono::NaiveTime,
        pub instant: chrono::DateTime<chrono::Utc>,
        pub date: jiff::civil::Date,
        pub stamp: jiff::Timestamp,
        pub price: rust_decimal::Decimal,
        pub host: std::net::Ipv4Addr,
    }

    pub struct FreeForm {
        /// Whatever there is.
        pub any: serde_json::Value,
        pub list: Vec<serde_json::Value>,
    }
}

pub mod other {
    use super::*;

    types! {
        pub struct Point {
            pub label: String,
        }
    }
}

/// It has no `LlmOutput`, which a skipped field does not need.
#[derive(Debug, Default, PartialEq)]
pub struct Unsupported;

fn seven() -> u8 {
    7
}

fn some() -> Option<u8> {
    Some(1)
}

impl From<i8> for Celsius {
    fn from(degrees: i8) -> Self {
        Self(degrees)
    }
}

impl From<Celsius> for i8 {
    fn from(celsius: Celsius) -> Self {
        celsius.0
    }
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(number: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
