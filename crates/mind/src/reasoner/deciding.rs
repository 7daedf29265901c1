//! From the partner's line to a direction, before a word of the reply is written.

use std::{cmp::Reverse, mem};

use futures_util::future::try_join;

use super::{Reasoner, Thought};
use crate::{
    Bdie, Direction, DirectionKind, Error, Goal, Line, Move, Proposal, Reading, Shape, Thinking,
    View,
    policy::{Haggle, Named, Service, Temper, guard_secret},
    text,
};

/// A turn that is decided, and has no words yet.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) view: View,
    pub(super) proposal: Proposal,
    /// The trade in hand, and the agent's own price in it.
    pub(super) trade: Option<(Haggle, Option<f64>)>,
    /// What it will not do, and any reason of the game's.
    pub(super) refusal: Option<(String, String)>,
}

impl Plan {
    /// The line to be, with its direction, deed and deal.
    pub fn line(&self) -> &Line {
        &self.proposal.line
    }

    /// The way out that the partner has taken. The plan then has no line to word.
    pub fn way_out(&self) -> Option<&str> {
        self.proposal.reading.as_ref()?.way_out.as_deref()
    }

    fn new(view: View, proposal: Proposal) -> Self {
        Self {
            view,
            proposal,
            trade: None,
            refusal: None,
        }
    }

    /// Has the agent turn the matter down instead. It may give `reason`.
    pub fn refuse(&mut self, reason: String) {
        let matter = self.deed().map(String::from);
        let line = &mut self.proposal.line;
        let matter = matter.or(line.deal.take().map(|it| it.ware));
        self.refusal = Some((matter.unwrap_or_default(), reason));
        (line.deed, line.deal) = (None, None);
        line.direction = Some(DirectionKind::Refuse.into());
    }

    /// What its deed means.
    pub(super) fn deed(&self) -> Option<&str> {
        let deed = self.line().deed.as_ref()?;
        let action = self.view.actions.iter().find(|it| it.name == deed.name)?;
        Some(&action.description)
    }
}

impl Reasoner {
    /// Reads the partner, and settles all that is at stake.
    pub async fn decide(
        &self,
        mut view: View,
        on_thought: &(impl Fn(Thought) + Sync),
    ) -> Result<Plan, Error> {
        let mut proposal = Proposal::default();
        proposal.line.addressee = view.partner().map(|partner| partner.id.clone());
        if let Some(cue) = view.cue.clone() {
            proposal.line.direction = Some(Direction {
                fact: Some(cue),
                ..DirectionKind::Cue.into()
            });
            return Ok(Plan::new(view, proposal));
        }
        let heard = view.history.unanswered().filter(|_| view.is_answering());
        let given = heard.and_then(|it| it.1.reading.clone());
        proposal.line.whispered = heard.is_some_and(|it| it.1.whispered);
        let way_out = match &given {
            Some(given) => given.way_out.clone(),
            None => self.way_out(&view).await?,
        };
        if view
            .ways_out
            .iter()
            .any(|it| Some(&it.name) == way_out.as_ref())
        {
            proposal.reading = Some(Reading {
                way_out,
                ..Move::Tell.into()
            });
            return Ok(Plan::new(view, proposal));
        }

        let (goals, haggles): (Vec<_>, Vec<_>) = view.haggles().into_iter().unzip();
        let estimate = async {
            match self.thinking {
                Thinking::Quick => Ok(view.estimate.clone()),
                _ if self.thinking == Thinking::Plain || !view.is_answering() => Ok(None),
                _ => {
                    let estimate = self.infer(&view).await?;
                    on_thought(Thought::Inferred(estimate.clone()));
                    Ok(Some(estimate).filter(|it| *it != Bdie::default()))
                }
            }
        };
        let (read, estimate) = try_join(self.read(&view, &haggles), estimate).await?;
        let mut reading = read.clone().unwrap_or(Move::Tell.into());
        reading.way_out = None;
        let is_given = given.is_some();
        let (direction, haggle) =
            (self.trade(&view, &mut reading, is_given, (goals, haggles))).await?;
        (proposal.reading, proposal.estimate) = (read.map(|_| reading.clone()), estimate);
        proposal.estimate_is_earlier = self.thinking == Thinking::Quick;
        view.history.answer_with(&proposal);
        if reading.kind == Move::Recall && !view.recalled.answers.is_empty() {
            view.recalled.lines = mem::take(&mut view.recalled.answers);
            view.recalled.lines_answer = true;
        }

        let trade = haggle.map(|it| {
            let own = it.price(view.temper());
            (it, own)
        });
        let line = &mut proposal.line;
        line.direction = direction;
        let is_of_shop = |it: &Direction| it.lot.is_some() || it.kind == DirectionKind::List;
        let is_shopping = line.direction.as_ref().is_some_and(is_of_shop);
        if line.direction.is_none() {
            let found = self.look_up(&view, reading.kind).await?;
            line.direction = view.mind_secrets(&reading, found, &mut line.whispered);
        } else if is_shopping && reading.kind == Move::Ask {
            // A question about a ware may have a better answer than its price.
            let found = self.look_up(&view, reading.kind).await?;
            let answer = found.filter(|it| it.kind == DirectionKind::Answer);
            line.direction = answer.or(line.direction.take());
        }
        if let Some(fact) = line.direction.as_ref().and_then(|it| it.fact.as_ref()) {
            (view.recalled.knowledge).retain(|it| !fact.contains(it.trim()));
            view.recalled.lines.clear();
        }
        let refused = match is_shopping {
            true => None,
            false => self.act(&view, &reading, trade.is_some(), line).await?,
        };
        if refused.is_some() {
            line.direction = Some(DirectionKind::Refuse.into());
        }
        let closes = |it: &&mut Direction| it.kind == DirectionKind::Agree;
        if let Some(agreed) = line.direction.as_mut().filter(closes)
            && reading.kind != Move::Close
        {
            match !is_given && self.has_strings(&view).await? {
                true => (agreed.kind, line.deed) = (DirectionKind::Confirm, None),
                false => line.deal = agreed.deal(),
            }
        }
        Ok(Plan {
            view,
            proposal,
            trade,
            refusal: refused.map(|it| (it, String::new())),
        })
    }

    /// What to do about a price: that of a shop's ware if the line is about one, and else a goal's.
    async fn trade(
        &self,
        view: &View,
        reading: &mut Reading,
        is_given: bool,
        (goals, haggles): (Vec<Goal>, Vec<Haggle>),
    ) -> Result<Service, Error> {
        if let Some(shop) = view
            .shop()
            .filter(|it| !it.wares.is_empty() && view.is_answering())
        {
            let order = self.read_order(view, reading, is_given).await?;
            let is_of_shop = match order.named {
                Named::Nothing => shop.in_hand().is_some(),
                Named::Other => false,
                _ => true,
            };
            if is_of_shop || goals.is_empty() {
                return Ok(shop.serve(&order, reading, view.temper()));
            }
        }
        let is_meant = |it: &Haggle| reading.ware.as_ref().is_none_or(|ware| *ware == it.ware);
        let Some((goal, mut haggle)) = goals.iter().zip(haggles).find(|it| is_meant(&it.1)) else {
            return Ok((None, None));
        };
        reading.ware = Some(haggle.ware.clone());
        haggle.wish = self.wish(view, goal).await?;
        Ok((haggle.direct(reading, view.temper()), Some(haggle)))
    }
}

impl View {
    /// Each goal that has a limit, and how its haggle stands. First is the one that shares most words
    /// with the latest line, or else the one last spoken of.
    pub(super) fn haggles(&self) -> Vec<(Goal, Haggle)> {
        let lines = self.history.recollections();
        let earlier = lines.len().saturating_sub(self.turns);
        let mut all = Vec::from_iter(self.all_goals().filter_map(|goal| {
            let terms = (goal.aim(), goal.limit?, None);
            let haggle = Haggle::new(terms, &self.partner()?.id, lines, earlier);
            Some((goal, haggle))
        }));
        let heard = self.history.unanswered().map_or("", |it| &it.1.speech);
        let heard = text::topics(heard);
        all.sort_by_cached_key(|(_, it)| {
            Reverse((
                text::topics(&it.ware).intersection(&heard).count(),
                it.last_named_at,
            ))
        });
        all
    }

    fn temper(&self) -> Temper {
        let mut terms = self.actions.iter().flat_map(|it| it.terms());
        Temper {
            agreeableness: self.persona.traits.agreeableness.into(),
            is_closing: self.closing,
            leads: self.leads && self.history.recollections().len() > 1,
            is_whole: terms.any(|it| it.shape == Shape::Integer),
        }
    }

    /// Lets a secret overrule what was `found`. One that only the partner has earned is whispered, and
    /// is open for this turn alone.
    fn mind_secrets(
        &mut self,
        reading: &Reading,
        found: Option<Direction>,
        whispers: &mut bool,
    ) -> Option<Direction> {
        let (secrets, partner) = (&self.persona.secrets, self.partner()?);
        let may_tell = |secret: &_| self.may_tell(secret, partner);
        let direction = guard_secret(secrets, self.recalled.secret, reading.kind, may_tell);
        let mut covers = secrets.iter().filter_map(|it| it.cover.as_deref());
        let fact = found.as_ref().and_then(|it| it.fact.as_ref());
        let is_answered = fact.is_some_and(|fact| !covers.any(|it| fact.contains(it.trim())));
        // To meet an honest question with a cover would give the secret away.
        let overrules = |it: &Direction| it.kind == DirectionKind::Confess || !is_answered;
        let Some(direction) = direction.filter(overrules) else {
            return found;
        };
        let secret = secrets
            .iter()
            .find(|it| direction.secret.as_ref() == Some(&it.id))?;
        if direction.kind == DirectionKind::Confess && !self.is_open(secret) {
            *whispers = true;
            self.released.insert(secret.id.clone());
        }
        Some(direction)
    }
}
