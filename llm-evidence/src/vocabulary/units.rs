//! Units of measure, and how to go from one to another.

use super::lexicon::Lexicon;
use llm_core::__private::{WordKind, Words};
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Dimension {
    Length,
    Area,
    Volume,
    Mass,
    Time,
    Speed,
    Temperature,
    Data,
    Power,
    Energy,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    /// In the dimension's base unit.
    pub size: f64,
    /// Where its scale starts, in the base unit. Only a temperature has one.
    zero: f64,
}

/// In seconds. A month is a twelfth of a year.
pub const DAY: f64 = 86_400.0;
pub const YEAR: f64 = 365.0 * DAY;
pub const MONTH: f64 = YEAR / 12.0;

static UNITS: LazyLock<Lexicon<Unit>> = LazyLock::new(|| {
    use Dimension::{Area, Data, Energy, Length, Mass, Power, Speed, Temperature, Time, Volume};
    let unit = |dimension, size| Unit { dimension, size, zero: 0.0 };
    let degree = |size, zero| Unit { dimension: Temperature, size, zero };
    Lexicon::new(&[
        ("mm|millimetre|millimetres|millimeter|millimeters|毫米", unit(Length, 0.001)),
        ("cm|centimetre|centimetres|centimeter|centimeters|厘米|公分", unit(Length, 0.01)),
        ("m|metre|metres|meter|meters|米|公尺", unit(Length, 1.0)),
        ("km|kilometre|kilometres|kilometer|kilometers|公里|千米", unit(Length, 1_000.0)),
        ("in|inch|inches|Zoll|英寸", unit(Length, 0.0254)),
        ("ft|foot|feet|英尺", unit(Length, 0.3048)),
        ("yd|yard|yards", unit(Length, 0.9144)),
        ("mi|mile|miles|英里", unit(Length, 1_609.344)),
        ("m2|sqm|sq m|square metres|square meters|平方米|平米", unit(Area, 1.0)),
        ("ft2|sqft|sq ft|sq. ft|square feet|square foot|平方英尺", unit(Area, 0.092_903_04)),
        ("ha|hectare|hectares|公顷", unit(Area, 10_000.0)),
        ("km2|square kilometres|square kilometers|平方公里", unit(Area, 1e6)),
        ("acre|acres|英亩", unit(Area, 4_046.856)),
        ("亩|畝", unit(Area, 2_000.0 / 3.0)),
        ("ml|millilitre|millilitres|milliliter|milliliters|毫升", unit(Volume, 0.001)),
        ("cl", unit(Volume, 0.01)),
        ("l|litre|litres|liter|liters|升", unit(Volume, 1.0)),
        ("m3|cubic metres|cubic meters|立方米", unit(Volume, 1_000.0)),
        ("tsp|teaspoon|teaspoons", unit(Volume, 0.004_929)),
        ("tbsp|tablespoon|tablespoons", unit(Volume, 0.014_787)),
        ("fl oz|fluid ounce|fluid ounces", unit(Volume, 0.029_574)),
        ("cup|cups", unit(Volume, 0.236_588)),
        ("gal|gallon|gallons|加仑", unit(Volume, 3.785_412)),
        ("µg|mcg|microgram|micrograms|微克", unit(Mass, 1e-9)),
        ("mg|milligram|milligrams|毫克", unit(Mass, 1e-6)),
        ("g|gram|grams|gramm|克", unit(Mass, 0.001)),
        ("kg|kgs|kilo|kilos|kilogram|kilograms|公斤|千克", unit(Mass, 1.0)),
        ("t|tonne|tonnes|ton|tons|吨|噸", unit(Mass, 1_000.0)),
        ("oz|ounce|ounces|盎司", unit(Mass, 0.028_349_523)),
        ("lb|lbs|pound|pounds|磅", unit(Mass, 0.453_592_37)),
        ("stone", unit(Mass, 6.350_293)),
        ("斤", unit(Mass, 0.5)),
        ("ms|millisecond|milliseconds|毫秒", unit(Time, 0.001)),
        ("sec|secs|second|seconds|Sekunden|秒", unit(Time, 1.0)),
        ("min|mins|minute|minutes|Minuten|minutos|分钟|分鐘", unit(Time, 60.0)),
        ("h|hr|hrs|hour|hours|hourly|Stunde|Stunden|heures|horas|小时|小時|钟头", unit(Time, 3_600.0)),
        ("day|days|daily|night|nights|Tag|Tage|Tagen|jour|jours|días|天|日", unit(Time, DAY)),
        ("week|weeks|weekly|Woche|Wochen|semaines|semanas|周|週|星期", unit(Time, 7.0 * DAY)),
        ("fortnight", unit(Time, 14.0 * DAY)),
        ("month|months|monthly|Monat|Monate|Monaten|mois|meses|月", unit(Time, MONTH)),
        ("quarters|quarterly|季度", unit(Time, 3.0 * MONTH)),
        ("year|years|yearly|annual|annually|annum|yr|yrs|Jahr|Jahre|Jahren|ans|años|年", unit(Time, YEAR)),
        ("decade|decades", unit(Time, 10.0 * YEAR)),
        ("km/h|kmh|kph|kilometres per hour|kilometers per hour|公里/小时", unit(Speed, 1.0)),
        ("mph|miles per hour", unit(Speed, 1.609_344)),
        ("m/s|metres per second|meters per second", unit(Speed, 3.6)),
        ("knot|knots", unit(Speed, 1.852)),
        ("°C|℃|celsius|摄氏", degree(1.0, 0.0)),
        ("°F|℉|fahrenheit|华氏", degree(5.0 / 9.0, -160.0 / 9.0)),
        ("kelvin|开尔文", degree(1.0, -273.15)),
        ("kb|kilobytes", unit(Data, 1e3)),
        ("mb|megabytes", unit(Data, 1e6)),
        ("gb|gigabytes", unit(Data, 1e9)),
        ("tb|terabytes", unit(Data, 1e12)),
        ("w|watt|watts|瓦", unit(Power, 1.0)),
        ("kw|kilowatt|kilowatts|千瓦", unit(Power, 1e3)),
        ("hp|horsepower", unit(Power, 745.7)),
        ("wh", unit(Energy, 3.6)),
        ("kwh|千瓦时", unit(Energy, 3_600.0)),
        ("kj|kilojoules|千焦", unit(Energy, 1.0)),
        ("kcal|calories|千卡", unit(Energy, 4.184)),
    ])
});

impl Unit {
    /// An amount of this unit in another, if both measure the same thing.
    pub fn convert(self, amount: f64, to: Self) -> Option<f64> {
        (self.dimension == to.dimension).then(|| (amount * self.size + self.zero - to.zero) / to.size)
    }
}

/// The unit that follows a number.
pub fn after(words: &Words, number: &Range<usize>) -> Option<Unit> {
    const FILLERS: [&str; 8] = ["-", "degrees", "calendar", "more", "个", "個", "自", "然"];
    let next = words.touching(number.clone()).end;
    // `half a mile` is a length, but `900 a month` is no period.
    let is_in_words = next.checked_sub(1).is_some_and(|last| words.all[last].kind == WordKind::Letters);
    let is_filler = |at: &usize| {
        FILLERS.contains(&words.text(*at)) || (is_in_words && ["a", "an", "of"].contains(&words.text(*at)))
    };
    let start = (next..words.all.len()).take(4).find(|at| !is_filler(at))?;
    UNITS.at(words, start).map(|(unit, _)| unit)
}

/// The units that some words name, with no number before them. There, `in` is no inch.
pub fn among(words: &Words, within: Range<usize>) -> Vec<Unit> {
    let found = UNITS.find(words, within).into_iter();
    found.filter(|(_, within)| words.text(within.start) != "in").map(|(unit, _)| unit).collect()
}

/// The units that a field's name and description name.
pub fn of_field(field: &str) -> Vec<Unit> {
    let words = Words::of(field);
    among(&words, 0..words.all.len())
}
