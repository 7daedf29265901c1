//! Numbers, and the prices, times, dates and measures made of them.

use loqui_g2p::numbers::{cardinal, ordinal, year};

use super::{Found, Rule, Rules};

const NUMBER: &str = r"(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?";
const MONTHS: &str =
    "January|February|March|April|May|June|July|August|September|October|November|December";

/// A sign after a number, and its name for one and for many.
const UNITS: [[&str; 3]; 24] = [
    ["%", "percent", "percent"],
    ["°C", "degree Celsius", "degrees Celsius"],
    ["°F", "degree Fahrenheit", "degrees Fahrenheit"],
    ["°", "degree", "degrees"],
    ["¢", "cent", "cents"],
    ["p", "penny", "pence"],
    ["gp", "gold piece", "gold pieces"],
    ["sp", "silver piece", "silver pieces"],
    ["cp", "copper piece", "copper pieces"],
    ["k", "thousand", "thousand"],
    ["x", "time", "times"],
    ["mm", "millimetre", "millimetres"],
    ["cm", "centimetre", "centimetres"],
    ["m", "metre", "metres"],
    ["km", "kilometre", "kilometres"],
    ["ft", "foot", "feet"],
    ["mph", "mile an hour", "miles an hour"],
    ["kg", "kilogram", "kilograms"],
    ["lb", "pound", "pounds"],
    ["lbs", "pound", "pounds"],
    ["oz", "ounce", "ounces"],
    ["min", "minute", "minutes"],
    ["hr", "hour", "hours"],
    ["hrs", "hour", "hours"],
];

/// The order matters: each rule sees only the digits that those before it left.
pub(super) static RULES: Rules = Rules::new(|| {
    let rule = |pattern: &str, rewrite: fn(&Found) -> Option<String>| {
        Rule::new(&pattern.replace("NUMBER", NUMBER), rewrite)
    };
    vec![
        rule(r"\b(\d{4})-(\d\d)-(\d\d)\b", iso_date),
        rule(r"\b(\d+-)*\d{3}-\d{3}[1-9]\b", |f| {
            Some(digits(&f.groups[0]))
        }),
        rule(r"\d+(\.\d+){2,}", |f| {
            let parts: Vec<_> = f.groups[0].split('.').map(whole).collect();
            Some(parts.join(" point "))
        }),
        rule(
            r"([$£€¥]?)(NUMBER)(%|[ap]m|st|nd|rd|th)? ?- ?([$£€¥]?)(\d)",
            range,
        ),
        rule(r"(^|[ (])-([$£€¥]?\d)", |f| {
            Some(format!("{}minus {}", &f.groups[1], &f.groups[2]))
        }),
        rule(r"(^|[ $£€(])\.(\d)", |f| {
            Some(format!("{}0.{}", &f.groups[1], &f.groups[2]))
        }),
        rule(r"(?i)\b(\d\d?)(?:[:.]([0-5]\d))? ?([ap])\.?m\b\.?", time),
        rule(r"\b([01]?\d|2[0-4]):([0-5]\d)\b", time),
        rule(r"(\d):(\d)", |f| {
            Some(format!("{} to {}", &f.groups[1], &f.groups[2]))
        }),
        rule(
            r"(?i)([$£€¥]) ?(NUMBER)(?:(k|m|bn?| thousand| million| billion| trillion)\b)?",
            |f| Some(price(&f.groups[1], &f.groups[2], f.group(3))),
        ),
        rule(r"(NUMBER) ?([$£€¥])", |f| {
            Some(price(&f.groups[2], &f.groups[1], None))
        }),
        rule(r"(?i)(NUMBER)(st|nd|rd|th)\b", |f| {
            Some(ordinal(value(&f.groups[1])?).replace(',', ""))
        }),
        rule(&format!(r"\b({MONTHS}) ([12]?\d|3[01])\b"), |f| {
            let day = ordinal(value(&f.groups[2])?);
            Some(format!("{} {day}", &f.groups[1]))
        }),
        rule(r"'?\b((?:\d\d)?\d0)'?s\b", |f| {
            let decade = year(value(&f.groups[1])?);
            let stem = decade.strip_suffix('y');
            Some(stem.map_or(format!("{decade}s"), |stem| format!("{stem}ies")))
        }),
        rule(r"\b(\d+ +)?(\d\d?)/(\d\d?)\b", fraction),
        rule(r"(NUMBER) ?(%|¢|°(?:[CF]\b)?|[a-z]{1,3}\b)", measure),
        rule("NUMBER", |f| Some(bare_number(f))),
    ]
});

fn iso_date(found: &Found) -> Option<String> {
    let [years, month, day] = [1, 2, 3].map(|group| value(&found.groups[group]));
    let month = MONTHS.split('|').nth(month?.checked_sub(1)? as usize)?;
    Some(format!("{month} {}, {}", ordinal(day?), year(years?)))
}

fn range(found: &Found) -> Option<String> {
    let [sign, from, suffix, own_sign, next] =
        [1, 2, 3, 4, 5].map(|group| found.group(group).unwrap_or_default());
    if from == "50" && next == "5" && found.after.starts_with('0') {
        return Some("50 5".into());
    }
    let sign = if own_sign.is_empty() { sign } else { own_sign };
    Some(format!("{from}{suffix} to {sign}{next}"))
}

fn time(found: &Found) -> Option<String> {
    let hours = value(&found.groups[1])?;
    let half = found.group(3).map(str::to_lowercase);
    let minutes = match found.group(2).and_then(value).unwrap_or(0) {
        0 if half.is_some() || found.after.starts_with(" o'clock") => String::new(),
        0 if (1..=12).contains(&hours) => " o'clock".into(),
        0 => " hundred".into(),
        minutes @ 1..=9 => format!(" oh {}", cardinal(minutes)),
        minutes => format!(" {}", cardinal(minutes)),
    };
    let half = half.map(|half| format!(" {half}.m.")).unwrap_or_default();
    Some(format!("{}{minutes}{half}", cardinal(hours)))
}

fn price(sign: &str, amount: &str, scale: Option<&str>) -> String {
    let [one, many, one_part, many_parts] = match sign {
        "$" => ["dollar", "dollars", "cent", "cents"],
        "£" => ["pound", "pounds", "penny", "pence"],
        "€" => ["euro", "euros", "cent", "cents"],
        _ => ["yen", "yen", "sen", "sen"],
    };
    if let Some(scale) = scale.map(str::to_lowercase) {
        let scale = match scale.trim() {
            "k" => "thousand",
            "m" => "million",
            "b" | "bn" => "billion",
            word => word,
        };
        return format!(" {} {scale} {many} ", decimal(amount));
    }
    let (units, parts) = amount.split_once('.').unwrap_or((amount, ""));
    let parts = format!("{parts:0<2}");
    let coins = || count(parts.trim_start_matches('0'), one_part, many_parts);
    match parts.as_str() {
        "00" => count(units, one, many),
        _ if parts.len() > 2 => count(amount, one, many),
        _ if value(units) == Some(0) => coins(),
        _ => format!("{}and{}", count(units, one, many), coins()),
    }
}

fn fraction(found: &Found) -> Option<String> {
    let (above, below) = (value(&found.groups[2])?, value(&found.groups[3])?);
    let part = match (above, below) {
        _ if above >= below || found.after.starts_with('/') => return None,
        (_, 2) => "half".into(),
        (_, 4) => "quarter".into(),
        _ => ordinal(below),
    };
    let plural = if above == 1 { "" } else { "s" };
    Some(match found.group(1) {
        Some(units) if above == 1 && below < 8 => format!("{units}and a {part}"),
        Some(units) => format!("{units}and {} {part}{plural}", cardinal(above)),
        None => format!("{} {part}{plural}", cardinal(above)),
    })
}

fn measure(found: &Found) -> Option<String> {
    let [_, one, many] = UNITS.iter().find(|[sign, ..]| *sign == &found.groups[2])?;
    Some(count(&found.groups[1], one, many))
}

/// A number with no sign to say what it is: a year, a price or a plain amount.
fn bare_number(found: &Found) -> String {
    let number = &found.groups[0];
    let words = match number.split_once('.') {
        _ if counts_something(found.next_word()) => decimal(number),
        Some((units, cents)) if looks_like_price(units, cents) => {
            format!("{} {}", whole(units), whole(cents))
        }
        _ => match number.parse() {
            Ok(date) if number.len() == 4 && looks_like_year(date, found) => year(date),
            _ => decimal(number),
        },
    };
    // "B12" and "12B" are two words each, but "12-year-old" and "12's" are one.
    let space = |glued: bool| if glued { " " } else { "" };
    let before = space(found.before.ends_with(char::is_alphanumeric));
    let after = space(found.after.starts_with(char::is_alphanumeric));
    format!("{before}{words}{after}")
}

fn counts_something(word: &str) -> bool {
    const UNCHANGING: [&str; 10] = [
        "gold", "silver", "copper", "men", "people", "feet", "percent", "million", "billion",
        "sheep",
    ];
    let word = word.to_lowercase();
    let plural = word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") && word != "this";
    plural || UNCHANGING.contains(&word.as_str())
}

fn looks_like_price(units: &str, cents: &str) -> bool {
    let round = cents.len() == 2 && !cents.starts_with('0') && cents.ends_with(['0', '5', '9']);
    round && matches!(value(units), Some(1..=99))
}

fn looks_like_year(number: u64, found: &Found) -> bool {
    const CUES: [&str; 9] = [
        "in", "since", "until", "year", "of", "from", "before", "after", "circa",
    ];
    let previous = found.previous_word();
    let cued = CUES.contains(&previous.to_lowercase().as_str())
        || MONTHS.split('|').any(|month| month == previous)
        || ["AD", "BC"].contains(&found.next_word());
    (1700..2100).contains(&number) || cued && (1000..3000).contains(&number)
}

fn count(number: &str, one: &str, many: &str) -> String {
    let noun = if number == "1" { one } else { many };
    format!(" {} {noun} ", decimal(number))
}

fn decimal(number: &str) -> String {
    match number.split_once('.') {
        Some((units, fraction)) => match fraction.trim_end_matches('0') {
            "" => whole(units),
            fraction => format!("{} point {}", whole(units), digits(fraction)),
        },
        None => whole(number),
    }
}

/// Codes such as "007", and numbers too long to have a name, are read digit by digit.
fn whole(number: &str) -> String {
    match value(number) {
        Some(value) if !number.starts_with('0') => cardinal(value).replace(',', ""),
        _ => digits(number),
    }
}

fn digits(number: &str) -> String {
    let digits = number.chars().filter_map(|c| c.to_digit(10));
    let words: Vec<_> = digits.map(|digit| cardinal(digit.into())).collect();
    words.join(" ")
}

fn value(number: &str) -> Option<u64> {
    let value = number.replace(',', "").parse().ok()?;
    (value < 10u64.pow(15)).then_some(value)
}
