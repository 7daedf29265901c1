use crate::text;

/// The words that may lead a limit, for a floor and for a ceiling.
const FLOORS: [&str; 5] = ["at least", "minimum", "min", "no less than", ">="];
const CEILINGS: [&str; 5] = ["at most", "maximum", "max", "no more than", "<="];

/// The worst that an agent will settle for. No prompt holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// A seller's.
    AtLeast(f64),
    /// A buyer's.
    AtMost(f64),
}

impl Limit {
    /// Its number.
    pub fn number(self) -> f64 {
        let (Self::AtLeast(number) | Self::AtMost(number)) = self;
        number
    }

    /// Whether the agent can settle for `offer`.
    pub fn allows(self, offer: f64) -> bool {
        offer.is_finite() && self.is_no_worse(offer, self.number())
    }

    /// Whether the agent likes `price` at least as well as `other`.
    pub(crate) fn is_no_worse(self, price: f64, other: f64) -> bool {
        match self {
            Self::AtLeast(_) => price >= other,
            Self::AtMost(_) => (0.0..=other).contains(&price),
        }
    }
}

/// A goal as its author wrote it, such as `Rent the room for 12 silver. [at least 8]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// What a prompt may hold of it.
    pub text: String,
    /// Its limit.
    pub limit: Option<Limit>,
    /// Why it may not work as its author meant.
    pub fault: Option<&'static str>,
}

impl Goal {
    /// Takes out each limit in square brackets, and one in round ones at the end.
    pub fn parse(written: &str) -> Self {
        let (mut open, mut rest, mut limits) = (String::new(), written, Vec::new());
        let mut fault = None;
        while let Some((before, bracket, inside, after)) = text::bracketed(rest, "[]()［］（）")
        {
            let is_square = "[［".contains(bracket);
            let is_last = !after.contains(char::is_alphanumeric);
            match limit_in(inside).filter(|_| is_square || is_last) {
                Some(limit) => {
                    open += before.trim_end();
                    limits.push(limit);
                }
                None => open += &rest[..rest.len() - after.len()],
            }
            if is_square && limit_in(inside).is_none() && !text::numbers(inside).is_empty() {
                fault =
                    Some("its brackets hold no limit that is understood, so the model reads them");
            }
            rest = after;
        }
        open += rest;
        let mut words = FLOORS.iter().chain(&CEILINGS);
        if limits.len() > 1 {
            fault = Some("only its first limit holds, so give each ware a goal of its own");
        } else if words.any(|it| text::has_phrase(&open, it)) && !text::numbers(&open).is_empty() {
            fault = Some("a limit outside square brackets does not hold, and the model reads it");
        }
        Self {
            text: open.trim().into(),
            limit: limits.first().copied(),
            fault,
        }
    }

    /// Its first sentence. The rest is the private reason for it.
    pub(crate) fn aim(&self) -> &str {
        text::sentences(&self.text).first().map_or("", |it| it)
    }

    /// The numbers in it that could be the price to start from, the likeliest first.
    pub(crate) fn wishes(&self) -> Vec<f64> {
        let mut wishes = text::numbers(&self.text);
        wishes.retain(|&it| self.limit.is_some_and(|limit| limit.allows(it)));
        let gap = |wish: &f64| (wish - self.limit.map_or(0., Limit::number)).abs();
        wishes.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        wishes
    }
}

fn limit_in(inside: &str) -> Option<Limit> {
    let inside = inside.trim().to_lowercase();
    let number = match text::numbers(&inside)[..] {
        [number] => number,
        // A lone "one" is no number elsewhere.
        [] if inside.ends_with(" one") => 1.,
        _ => return None,
    };
    let has_any = |words: [&str; 5]| {
        (words.iter()).any(|it| text::has_phrase(&inside, it) || inside.starts_with(it))
    };
    match (has_any(FLOORS), has_any(CEILINGS)) {
        (true, false) => Some(Limit::AtLeast(number)),
        (false, true) => Some(Limit::AtMost(number)),
        _ => None,
    }
}
