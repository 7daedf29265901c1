//! What to do about a price. A small model gives all its ground at once or none, so this is a rule.

use super::Limit;
use crate::{Direction, DirectionKind, Lot, MemberId, Move, Reading, Recollection, Stance, text};

/// The share of its ground that an agent gives each time that it is pushed: at least this, and up to
/// [`SOFTNESS`] more if it is agreeable.
const STEP: f64 = 0.15;
const SOFTNESS: f64 = 0.3;
/// It keeps the rest, so that no price tells its limit.
const MOST_GROUND: f64 = 0.8;
/// Once it has named a price, an agent takes any that its limit allows. One who is less agreeable than
/// this holds out for another round.
const HARD: f64 = 0.35;
/// It holds out for this many with a partner who seems eager.
const ROUNDS_FOR_THE_EAGER: usize = 2;
/// A yes must be this certain when the talk has moved on since the price was named.
const SURE_LATER: f32 = 0.97;
/// One who has been asked whether they mean it has shown willing twice, so this will do.
const SURE_WHEN_ASKED: f32 = 0.5;
/// An offer this many times better than the agent's own price may well have been misread.
const TOO_GOOD: f64 = 2.;
/// Older lines belong to another haggle.
const MOST_LINES: usize = 60;

/// How an agent bargains in this turn.
#[derive(Clone, Copy)]
pub(crate) struct Temper {
    pub agreeableness: f64,
    /// Whether this is its last line.
    pub is_closing: bool,
    /// Whether it names a price without being asked.
    pub leads: bool,
    /// Whether the game can take only whole prices.
    pub is_whole: bool,
}

/// Where an agent stands with one partner over one ware.
#[derive(Clone, Debug)]
pub(crate) struct Haggle {
    pub ware: String,
    pub limit: Limit,
    /// For a shop's ware. Prices and the limit are for all of the lot.
    pub lot: Option<Lot>,
    /// The price to start from, if the goal has one.
    pub wish: Option<f64>,
    /// The agent's prices so far. The last is on the table.
    pub named: Vec<f64>,
    /// The price of a deal that was struck in this conversation.
    pub settled: Option<f64>,
    /// The index of the line that named the last.
    pub last_named_at: Option<usize>,
    pushes: f64,
    /// The last one that the partner gave away.
    stance: Stance,
    has_tried_to_leave: bool,
    /// How certain a yes must be to take the price on the table.
    bar: f32,
}

impl Haggle {
    /// Replays `lines`, of which the first `earlier` are from other conversations.
    pub fn new(
        (ware, limit, lot): (&str, Limit, Option<Lot>),
        partner: &MemberId,
        lines: &[Recollection],
        earlier: usize,
    ) -> Self {
        let mut haggle = Self {
            ware: ware.into(),
            limit,
            lot,
            wish: None,
            named: Vec::new(),
            settled: None,
            last_named_at: None,
            pushes: 0.,
            stance: Stance::Steady,
            has_tried_to_leave: false,
            bar: Reading::SURE,
        };
        let is_about = |it: &Option<String>| it.as_deref() == Some(ware);
        for (index, line) in lines.iter().enumerate() {
            let is_recent = index + MOST_LINES >= lines.len();
            match line {
                Recollection::Said { line, .. } => {
                    let is_to_them = line.addressee.as_ref() == Some(partner);
                    let direction = line.direction.as_ref();
                    let terms = |lot: Option<Lot>| lot.map(|it| (it.buys, it.listed));
                    let direction = direction.filter(|it| terms(it.lot) == terms(lot));
                    match direction.filter(|it| is_to_them && is_about(&it.ware)) {
                        Some(it) if it.kind == DirectionKind::Agree => {
                            haggle.settled = it.price.filter(|_| index >= earlier);
                            (haggle.named, haggle.pushes) = (Vec::new(), 0.);
                            haggle.stance = Stance::Steady;
                        }
                        Some(it) if is_recent && it.asking_price().is_some() => {
                            let price = haggle.rescaled(it);
                            haggle.named.extend(price.filter(|&it| limit.allows(it)));
                            haggle.last_named_at = Some(index);
                            haggle.bar = match it.kind {
                                _ if index < earlier || it.lot != lot => f32::MAX,
                                DirectionKind::Confirm => SURE_WHEN_ASKED,
                                _ => Reading::SURE,
                            };
                        }
                        // A bare yes may be to that other number.
                        _ if is_recent && !text::numbers(&line.text).is_empty() => {
                            haggle.bar = f32::MAX
                        }
                        _ => haggle.bar = haggle.bar.max(SURE_LATER),
                    }
                }
                Recollection::Heard {
                    speaker,
                    observation,
                    ..
                } if speaker.id == *partner && index + 1 < lines.len() => {
                    let reading = observation.reading.iter().filter(|it| is_about(&it.ware));
                    reading.for_each(|it| haggle.absorb(it));
                }
                Recollection::Heard { .. } => {}
            }
        }
        haggle
    }

    /// The price that was named, for this many of the ware.
    fn rescaled(&self, named: &Direction) -> Option<f64> {
        let price = named.price?;
        let Some((then, now)) = named.lot.zip(self.lot).filter(|it| it.0 != it.1) else {
            return Some(price);
        };
        let scaled = rounded(price * f64::from(now.quantity) / f64::from(then.quantity.max(1)));
        Some(match now.buys {
            _ if price.fract() != 0. || now.listed.fract() != 0. => scaled,
            true => scaled.floor(),
            false => scaled.ceil(),
        })
    }

    /// Counts the reading as a push, if it is one.
    fn absorb(&mut self, reading: &Reading) {
        let is_push = match reading.kind {
            _ if self.named.is_empty() => false,
            Move::Offer | Move::Accept => reading.price.is_some(),
            Move::Refuse | Move::Plead => true,
            Move::Leave => !std::mem::replace(&mut self.has_tried_to_leave, true),
            _ => false,
        };
        let shown = reading.stance.filter(|&it| it != Stance::Steady);
        self.stance = shown.unwrap_or(self.stance);
        self.pushes += match self.stance {
            _ if !is_push => 0.,
            Stance::Eager => 0.5,
            Stance::Steady => 1.,
            Stance::Walking => 2.,
        };
    }

    /// The price that it would name now. It does not go back on one that it has named.
    pub fn price(&self, temper: Temper) -> Option<f64> {
        let ground = match temper.is_closing {
            true => MOST_GROUND,
            false => MOST_GROUND.min((STEP + SOFTNESS * temper.agreeableness) * self.pushes),
        };
        let due = (self.wish).map(|wish| between(wish, self.limit.number(), ground));
        let softer = |a, b| if self.limit.is_no_worse(a, b) { b } else { a };
        let price = self.named.iter().copied().chain(due).reduce(softer);
        price.filter(|_| self.settled.is_none())
    }

    /// What to do about `reading`, if anything.
    pub fn direct(&mut self, reading: &Reading, temper: Temper) -> Option<Direction> {
        use DirectionKind::*;
        let limit = self.limit;
        if let Some(price) = self.settled {
            let reopens = (reading.price).is_some_and(|it| !limit.is_no_worse(it, price));
            return reopens.then(|| self.direction(Hold, Some(price)));
        }
        let (table, pushes) = (self.named.last().copied(), self.pushes);
        self.absorb(reading);
        let own = self.price(temper);
        let name_own = self.direction(
            match table {
                _ if own.is_none() => Refuse,
                None if reading.price.is_none() => Quote,
                _ if table == own => Hold,
                _ => Counter,
            },
            own,
        );
        let offer = match reading.kind {
            Move::Offer | Move::Close => reading.price,
            Move::Accept => reading.price.or(table),
            _ => None,
        };
        let Some(offer) = offer else {
            let is_asked = matches!(reading.kind, Move::AskPrice | Move::Offer | Move::Accept);
            let leads = temper.is_closing || temper.leads && table.is_none();
            return (own.is_some() && (is_asked || leads || self.pushes > pushes))
                .then_some(name_own);
        };

        let rounds = match self.stance {
            Stance::Walking => 0,
            Stance::Steady => usize::from(temper.agreeableness < HARD),
            Stance::Eager => ROUNDS_FOR_THE_EAGER,
        };
        let is_time = temper.is_closing || self.named.len() > rounds;
        let is_worth_taking = limit.allows(offer)
            && (offer.fract() == 0. || !temper.is_whole)
            && (is_time || own.is_none_or(|own| limit.is_no_worse(offer, own)));
        let is_too_good = own.is_some_and(|own| self.is_too_good(offer, own));
        let is_clear = match reading.price {
            None => reading.certainty >= self.bar,
            Some(_) if reading.kind == Move::Accept && table.is_some_and(|it| it != offer) => false,
            Some(_) if table == Some(offer) => reading.certainty >= self.bar.min(Reading::SURE),
            Some(_) => reading.certainty >= Reading::SURE && !is_too_good,
        };
        Some(match () {
            _ if !is_worth_taking || is_too_good && reading.certainty < Reading::SURE => name_own,
            _ if is_clear => self.direction(Agree, Some(offer)),
            _ => self.direction(Confirm, Some(offer)),
        })
    }

    pub fn is_too_good(&self, offer: f64, own: f64) -> bool {
        offer.max(own) > TOO_GOOD * offer.min(own) && self.limit.is_no_worse(offer, own)
    }

    pub fn direction(&self, kind: DirectionKind, price: Option<f64>) -> Direction {
        Direction {
            price,
            ware: Some(self.ware.clone()),
            lot: self.lot,
            ..kind.into()
        }
    }
}

/// A round number about that share of the way from `wish` to `limit`, and short of it.
fn between(wish: f64, limit: f64, share: f64) -> f64 {
    let gap = limit - wish;
    let units = [1000., 500., 100., 50., 10., 5.];
    let unit = units.into_iter().find(|unit| gap.abs() >= unit * 6.);
    let unit = unit.unwrap_or(1.);
    rounded(wish + (gap * share / unit).trunc() * unit)
}

/// Keeps 9.99 less 2 from becoming 7.990000000000001.
pub(super) fn rounded(price: f64) -> f64 {
    (price * 1e6).round() / 1e6
}
