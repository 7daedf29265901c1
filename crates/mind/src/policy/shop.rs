//! Which ware a line is about, and what to do about it. Each lot is then a [`Haggle`].

use super::{Haggle, Limit, Temper, trade::rounded};
use crate::{Direction, DirectionKind, Lot, MemberId, Move, Reading, Recollection, Ware};

/// Low enough for the agent to ask before it closes.
const UNSURE: f32 = 0.4;
/// How far along its wares a shop starts, each time that it is asked what it has.
const PAGE: usize = 3;

/// What a line says of a shop's wares.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Order {
    pub named: Named,
    pub quantity: Option<u32>,
    /// Whether the partner is selling, if that is clear.
    pub sells: Option<bool>,
    /// Whether the line's price is for each piece.
    pub is_each: bool,
    /// Whether the game gave it, so that it cannot have been misread.
    pub is_given: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Named {
    #[default]
    Nothing,
    Ware(String),
    /// Something that the shop does not deal in.
    Other,
    All,
}

/// A shop, as it stands with one partner.
pub(crate) struct Shop<'a> {
    pub wares: &'a [Ware],
    pub partner: &'a MemberId,
    pub lines: &'a [Recollection],
    /// How many of those are from other conversations.
    pub earlier: usize,
}

/// What a shop does about a line, and the haggle that the line belongs to.
pub(crate) type Service = (Option<Direction>, Option<Haggle>);

impl<'a> Shop<'a> {
    /// What the agent has been directed to tell the partner in this conversation, the latest first.
    pub fn directions(&self) -> impl Iterator<Item = &'a Direction> + use<'a> {
        let partner = self.partner;
        (self.lines[self.earlier..].iter().rev()).filter_map(move |it| match it {
            Recollection::Said { line, .. } if line.addressee.as_ref() == Some(partner) => {
                line.direction.as_ref()
            }
            _ => None,
        })
    }

    /// The ware that was last priced, unless the talk has left it.
    pub fn in_hand(&self) -> Option<(&'a Ware, u32)> {
        let is_of_trade = |it: &&Direction| it.ware.is_some() || it.kind == DirectionKind::List;
        let last = self.directions().find(is_of_trade)?;
        let lot = last.lot.filter(|_| last.asking_price().is_some())?;
        Some((self.find(last.ware.as_ref()?, lot.buys)?, lot.quantity))
    }

    /// What it has to offer, starting from where its `nth` listing does.
    pub fn page(&self, nth: usize) -> Vec<&'a Ware> {
        let mut wares = Vec::from_iter(self.wares.iter().filter(|it| it.available() > 0));
        if wares.len() > PAGE {
            let start = nth * PAGE % wares.len();
            wares.rotate_left(start);
        }
        wares
    }

    pub fn listings(&self) -> usize {
        (self
            .directions()
            .filter(|it| it.kind == DirectionKind::List))
        .count()
    }

    fn find(&self, name: &str, buys: bool) -> Option<&'a Ware> {
        (self.wares.iter()).find(|it| it.name == name && it.buys == buys)
    }

    /// What to do about the line. `reading` is told which ware it is about, and its price becomes the total.
    pub fn serve(&self, order: &Order, reading: &mut Reading, temper: Temper) -> Service {
        use Move::*;
        let in_hand = self.in_hand();
        let wants = matches!(reading.kind, Ask | AskPrice | Offer | Accept | Request);
        let list = (Some(DirectionKind::List.into()), None);
        let ware = match (&order.named, in_hand, self.wares) {
            (Named::All, ..) if reading.price.is_none() => return list,
            (Named::Other, ..) => return (wants.then(|| refusal(None)), None),
            (Named::Ware(name), ..) => {
                let usual = in_hand.is_some_and(|it| it.0.name == *name && it.0.buys);
                let either = || self.find(name, usual).or(self.find(name, !usual));
                match order.sells.map_or_else(either, |it| self.find(name, it)) {
                    Some(ware) => ware,
                    None => return (wants.then(|| refusal(None)), None),
                }
            }
            (_, Some((ware, _)), _) => ware,
            _ if !matches!(reading.kind, AskPrice | Offer) => return (None, None),
            (.., [only]) => only,
            _ => return list,
        };

        let held = in_hand.filter(|it| it.0 == ware).map(|it| it.1);
        let asked = order.quantity.or(held).unwrap_or(1).max(1);
        if order.is_each {
            reading.price = reading.price.map(|it| rounded(it * f64::from(asked)));
        }
        *reading = reading.clone().of(ware, asked);
        let quantity = asked.min(ware.available());
        if quantity == 0 {
            let is_wanted = wants || held.is_none();
            return (is_wanted.then(|| refusal(Some(ware))), None);
        }

        let mut haggle = self.haggle(ware, quantity);
        let has_dealt = haggle.settled.take().is_some();
        let is_new = held != Some(quantity);
        let is_on_the_table = !is_new && reading.price == haggle.named.last().copied();
        // A price may be for each or for all, and people repeat one that they have just paid.
        let is_doubtful =
            reading.price.is_some() && !is_on_the_table && (quantity > 1 || has_dealt && is_new);
        let is_absurd = reading
            .price
            .zip(haggle.wish)
            .is_some_and(|(offer, own)| !order.is_given && haggle.is_too_good(offer, own));
        let mut taken = reading.clone();
        match taken.kind {
            _ if quantity < asked || is_absurd => taken = AskPrice.into(),
            Tell if has_dealt && held.is_none() && order.quantity.is_none() => return (None, None),
            Leave | Threaten | Pry | Recall | Close => {}
            // "Make that three" is an order, and needs only a yes.
            Accept | Request if is_new && held.is_some() && taken.price.is_none() => {
                (taken.kind, taken.certainty) = (Accept, UNSURE);
            }
            _ if is_new && taken.price.is_none() => taken.kind = AskPrice,
            Request if order.named != Named::Nothing => {
                (taken.kind, taken.certainty) = (Accept, UNSURE);
            }
            _ if is_doubtful && !order.is_given => taken.certainty = taken.certainty.min(UNSURE),
            _ => {}
        }
        let is_whole = [ware.price, ware.limit.unwrap_or(0.)].map(f64::fract) == [0.; 2];
        let mut direction = haggle.direct(&taken, Temper { is_whole, ..temper });
        let priced = direction.iter_mut().filter(|_| is_new);
        for it in
            priced.filter(|it| matches!(it.kind, DirectionKind::Hold | DirectionKind::Counter))
        {
            it.kind = DirectionKind::Quote;
        }
        (direction, Some(haggle))
    }

    fn haggle(&self, ware: &Ware, quantity: u32) -> Haggle {
        let total = |each: f64| rounded(each * f64::from(quantity));
        let limit = ware.limit.unwrap_or(ware.price);
        let limit = match ware.buys {
            true => Limit::AtMost(total(limit.max(ware.price))),
            false => Limit::AtLeast(total(limit.min(ware.price).max(0.))),
        };
        let lot = Lot {
            quantity,
            buys: ware.buys,
            listed: ware.price,
        };
        let terms = (ware.name.as_str(), limit, Some(lot));
        let mut haggle = Haggle::new(terms, self.partner, self.lines, self.earlier);
        haggle.wish = Some(total(ware.price));
        haggle
    }
}

/// Of a ware that has run out, or of something that the shop does not deal in. Its lot is empty.
fn refusal(ware: Option<&Ware>) -> Direction {
    let lot = Lot {
        quantity: 0,
        buys: false,
        listed: 0.,
    };
    Direction {
        ware: Some(ware.map(|it| it.name.clone()).unwrap_or_default()),
        lot: Some(lot),
        ..DirectionKind::Refuse.into()
    }
}
