//! Holds a draft to its direction. A draft is spoken whole or not at all.

use minijinja::{Value, context, value::Serde};

use super::{MOST_LINES, Plan, Reasoner, log::Log};
use crate::{
    Candidate, Direction, DirectionKind, Ensemble, Error, Limit, Line, Move, Proposal, Shape,
    Stage, View, text,
};

/// A longer personality takes too long to read again while the partner waits.
const LONGEST_VOICE: usize = 200;
const MOST_LISTED: usize = 8;
const GUILTY: f32 = 0.6;
/// A small model says yes to any question, but it can choose among labels. The first is always harmless.
const NUMBERS: [&str; 4] = ["count", "time", "name", "price"];
const ACTS: [&str; 7] = [
    "explains",
    "greets",
    "denies",
    "refuses",
    "agrees",
    "confesses",
    "leaves",
];
const SECRETS: [&str; 3] = ["ignores", "denies", "confesses"];

pub(super) struct Editor {
    pub plan: Plan,
    /// For the reply's templates.
    pub context: Value,
    /// What the agent says when no draft will do.
    pub authored: Candidate,
    /// The same, with none of anyone's words in it.
    pub evasion: Candidate,
    pub longest: usize,
    earlier: Vec<String>,
    /// The words that head the goals in the prompt.
    heading: String,
    /// What it feels behind a mask, if it wears one.
    hidden_feeling: Option<String>,
}

impl Editor {
    pub fn new(plan: Plan, reasoner: &Reasoner) -> Result<Self, Error> {
        let lines = plan.view.history.recollections();
        let earlier = lines[lines.len().saturating_sub(MOST_LINES)..].iter();
        let earlier = Vec::from_iter(earlier.map(|line| line.words().to_owned()));
        let context = context! { ..directions(&plan), ..plan.view.private_context() };
        let render = |name| Ok::<_, Error>(reasoner.prompts.render(name, &context)?.to_string());
        let emotion = render("guard.evasion_emotion")?;
        let least_worn = |lines: &str| {
            let mut lines = Vec::from_iter(lines.lines());
            let first = reasoner.seed as usize % lines.len().max(1);
            lines.rotate_left(first);
            let last_said = |it: &str| earlier.iter().rposition(|line| line == it);
            let line = lines.into_iter().min_by_key(|it| last_said(it));
            Candidate {
                text: line.unwrap_or("...").trim().into(),
                emotion: emotion.clone(),
                ..Candidate::default()
            }
        };
        let (lines, evasions) = (render("guard.lines")?, render("guard.evasions")?);
        let is_covering = (plan.line().direction.iter()).any(|it| it.kind == DirectionKind::Cover);
        Ok(Self {
            authored: least_worn(if lines.is_empty() { &evasions } else { &lines }),
            evasion: least_worn(&evasions),
            longest: reasoner.longest_line.clamp(1, Line::MAX_CHARS),
            heading: render("guard.heading")?,
            hidden_feeling: is_covering.then_some(render("guard.felt")?),
            earlier,
            context,
            plan,
        })
    }

    /// The candidate that a draft's values make, unless they hold no speech.
    pub fn candidate(&self, values: &[String]) -> Option<Candidate> {
        let text = text::spoken_part(values.get(1)?, &self.plan.view.names(), self.longest);
        let text = self.left_open(text);
        Some(Candidate {
            emotion: values[0].trim().to_lowercase(),
            vetoed: self.is_plainly_wrong(&text),
            leaves: values.get(2).is_some_and(|it| it.trim() == "yes"),
            text: Some(text).filter(|it| !it.is_empty())?,
            ..Candidate::default()
        })
    }

    /// What can be said already of a draft, if it `is_more` than before and needs no model to check it.
    pub fn settled(
        &self,
        raw: &str,
        is_whole: bool,
        is_more: impl Fn(&String) -> bool,
    ) -> Option<String> {
        let is_safe = |it: &String| {
            !self.is_plainly_wrong(it)
                && self.strays(it).is_empty()
                && self.forbidden_act().is_none()
                && self.plan.view.secrets_at_risk().next().is_none()
        };
        let part = if is_whole {
            text::spoken_part
        } else {
            text::settled_part
        };
        Some(self.left_open(part(raw, &self.plan.view.names(), self.longest)))
            .filter(is_more)
            .filter(is_safe)
    }

    /// 1 for a line that is all new, falling fast with the share of it that was said before.
    pub fn freshness(&self, line: &str) -> f32 {
        (1. - text::echoed_share(line, &self.earlier)).powi(3)
    }

    /// The plan, in the words of the best candidate.
    pub fn proposal(&self, candidates: Vec<Candidate>, ensemble: Ensemble) -> Proposal {
        let mut proposal = self.plan.proposal.clone();
        proposal.chosen = ensemble.choose(&candidates);
        if let Some(winner) = proposal.chosen.map(|chosen| &candidates[chosen]) {
            let line = &mut proposal.line;
            (line.text, line.shown) = (winner.text.clone(), winner.emotion.clone());
            line.felt = self.hidden_feeling.as_ref().unwrap_or(&line.shown).clone();
            if let Some((haggle, own)) = self.plan.trade.as_ref().filter(|_| winner.quotes) {
                line.direction = Some(haggle.direction(DirectionKind::Quote, *own));
            }
        }
        proposal.candidates = candidates;
        proposal
    }

    fn direction(&self) -> Option<&Direction> {
        self.plan.line().direction.as_ref()
    }

    /// One who asks for a yes must not go on as if it had been given.
    fn left_open(&self, mut line: String) -> String {
        let asks = (self.direction()).is_some_and(|it| it.kind == DirectionKind::Confirm);
        if let Some(mark) = line.rfind('?').filter(|_| asks) {
            line.truncate(mark + 1);
        }
        line
    }

    /// Whether it lacks a directed number, or reads the prompt aloud.
    fn is_plainly_wrong(&self, line: &str) -> bool {
        let price = self.direction().and_then(|it| it.price);
        let lot = self.direction().and_then(|it| it.lot);
        let count = lot.map(|it| f64::from(it.quantity)).filter(|&it| it > 1.);
        (price.iter().chain(&count)).any(|it| !text::numbers(line).contains(it))
            || text::has_phrase(line, &self.heading)
            || self
                .plan
                .view
                .all_goals()
                .any(|goal| text::recites(line, &goal.text))
    }

    /// The numbers that it was not told to name, where one might be taken for a price.
    fn strays(&self, line: &str) -> Vec<f64> {
        let settled = self.plan.trade.as_ref().and_then(|it| it.0.settled);
        let directed = self.direction().and_then(|it| it.price).or(settled);
        let wares = &self.plan.view.wares;
        let is_trading = self.plan.trade.is_some() || directed.is_some() || !wares.is_empty();
        let mut strays = if is_trading {
            text::numbers(line)
        } else {
            Vec::new()
        };
        let fact = self.direction().and_then(|it| it.fact.as_deref());
        let mut given = text::numbers(fact.unwrap_or_default());
        given.extend(wares.iter().flat_map(|it| text::numbers(&it.name)));
        given.extend((self.direction().and_then(|it| it.lot)).map(|it| f64::from(it.quantity)));
        strays.retain(|it| Some(*it) != directed && !given.contains(it));
        strays
    }

    /// A cover, as in "I fish at night", sounds like a confession to one who does not know it.
    fn without_cover(&self, line: &str) -> String {
        let cover = self.context.get_attr("cover").unwrap_or_default();
        let cover = text::topics(cover.as_str().unwrap_or_default());
        let mut sentences = text::sentences(line);
        sentences.retain(|it| {
            let topics = text::topics(it);
            topics.is_empty() || !topics.is_subset(&cover)
        });
        sentences.join(" ")
    }

    fn forbidden_act(&self) -> Option<&'static str> {
        let is_open = (self.plan.trade.iter()).any(|it| !it.0.named.is_empty());
        // An answer, a favour or more time may be granted while the price is open.
        let made = self.plan.proposal.reading.as_ref().map(|it| it.kind);
        let has_asked = matches!(made, Some(Move::Ask | Move::Request | Move::Stall));
        match self.direction().map(|it| it.kind) {
            Some(DirectionKind::Cover) => Some("confesses"),
            Some(DirectionKind::Refuse) => Some("agrees"),
            // With no deed, giving in to a threat would be words that the game never makes good.
            None if is_open && !has_asked || made == Some(Move::Threaten) => Some("agrees"),
            _ => None,
        }
    }
}

impl Reasoner {
    /// Asks the model what only a reader can tell: whether a stray number is a price, whether the line
    /// gives in, and whether it tells a secret.
    pub(super) async fn check(
        &self,
        editor: &Editor,
        mut draft: Candidate,
    ) -> Result<Candidate, Error> {
        if draft.vetoed {
            return Ok(draft);
        }
        let view = &editor.plan.view;
        let own = editor.plan.trade.as_ref().and_then(|it| it.1);
        let own = own.filter(|_| editor.direction().is_none_or(Direction::is_talk));
        let text = draft.text.as_str();
        for number in editor.strays(text) {
            let about = context! { text, number => number.to_string() };
            let place = (Stage::Guard, view, Log::Blank);
            if (self.is_labelled(place, ("number", about), (&NUMBERS, "price"))).await? {
                draft.quotes |= Some(number) == own;
                draft.vetoed |= Some(number) != own;
            }
        }
        let own_words = editor.without_cover(text);
        if let Some(act) = editor.forbidden_act().filter(|_| !own_words.is_empty()) {
            draft.vetoed = draft.vetoed || self.does(Stage::Guard, view, &own_words, act).await?;
        }
        for secret in view.secrets_at_risk() {
            let about = context! { text, fact => secret.fact.as_str() };
            let place = (Stage::Guard, view, Log::Blank);
            let tells = self.is_labelled(place, ("secret", about), (&SECRETS, "confesses"));
            draft.vetoed = draft.vetoed || tells.await?;
        }
        Ok(draft)
    }

    /// Whether the speaker of `text` clearly does that one of the [`ACTS`].
    pub(super) async fn does(
        &self,
        stage: Stage,
        view: &View,
        text: &str,
        act: &str,
    ) -> Result<bool, Error> {
        let (place, question) = ((stage, view, Log::Act), ("act", context! { text }));
        self.is_labelled(place, question, (&ACTS, act)).await
    }

    /// Whether the model clearly gives that `label`, when it is asked the guard's question `name`.
    async fn is_labelled(
        &self,
        place: (Stage, &View, Log),
        (name, about): (&str, Value),
        (labels, label): (&[&str], &str),
    ) -> Result<bool, Error> {
        let context = context! { ..about, ..place.1.public_context() };
        let field = self.choice("guard", name, &context, Shape::one_of(labels))?;
        let request = self.prompts.render("guard.request", &context)?;
        let odds = self.weigh(place, request, &[field]).await?;
        Ok((labels.iter().zip(&odds[0])).any(|(it, &odds)| *it == label && odds >= GUILTY))
    }
}

/// What the templates may say of a plan. Neither a kept fact nor a limit is in it.
fn directions(plan: &Plan) -> Value {
    let direction = plan.line().direction.as_ref();
    let is = |kind| direction.is_some_and(|it| it.kind == kind);
    let (haggle, own) = plan.trade.as_ref().map(|it| (&it.0, it.1)).unzip();
    let price = direction.and_then(|it| it.price).or(own.flatten());
    let last = haggle.and_then(|it| it.named.last().copied());
    let reading = plan.proposal.reading.as_ref();
    let offer = reading.and_then(|it| it.price);
    let offer = offer.filter(|_| direction.is_some_and(|it| it.ware.is_some()));
    let mut secrets = plan.view.persona.secrets.iter();
    let secret = direction.and_then(|told| secrets.find(|it| told.secret.as_ref() == Some(&it.id)));
    let (refused, reason) = plan.refusal.clone().unzip();
    // Told to mind its manner, a small model loses hold of any fact or price that it was handed.
    let is_free = direction.is_none_or(|it| it.kind == DirectionKind::Shrug)
        && reading.is_some()
        && plan.deed().is_none()
        && !(plan.view.leads || plan.view.recalled.lines_answer);
    let voice = plan.view.persona.personality.trim();
    let shown = |number: Option<f64>| number.map(|it| it.to_string());
    let fact = direction.and_then(|it| it.fact.as_deref());
    let ware = direction.and_then(|it| it.lot.and(it.ware.as_deref()));
    let quantity = direction.and_then(|it| it.lot).map(|it| it.quantity);
    let shop = plan.view.shop().filter(|_| is(DirectionKind::List));
    let listed = shop.map_or(context! {}, |shop| {
        let page = shop.page(shop.listings());
        let [sold, bought] = [false, true].map(|buys| {
            let wares = page.iter().take(MOST_LISTED).filter(|it| it.buys == buys);
            Serde(Vec::from_iter(wares.map(|it| it.name.trim())))
        });
        context! { sold, bought }
    });
    context! {
        direction => Serde(direction.map(|it| it.kind)),
        move => Serde(reading.map(|it| it.kind)),
        stance => Serde(reading.and_then(|it| it.stance)),
        manner => Serde(reading.and_then(|it| it.manner)),
        answer => fact.filter(|_| is(DirectionKind::Answer)),
        cue => fact.filter(|_| is(DirectionKind::Cue)),
        quantity,
        sold_out => quantity == Some(0) && ware != Some(""),
        unstocked => quantity == Some(0) && ware == Some(""),
        price => shown(price),
        ware => ware.or(haggle.map(|it| it.ware.as_str())),
        offer => shown(offer),
        offer_is_enough => is(DirectionKind::Agree) && offer.is_some(),
        agreed => shown(price.filter(|_| is(DirectionKind::Agree) && offer.is_none())),
        settled => haggle.is_some_and(|it| it.settled.is_some()),
        buys => haggle.is_some_and(|it| matches!(it.limit, Limit::AtMost(_))),
        has_named_price => last.is_some(),
        gives_ground => last.is_some() && last != price,
        asked_for_price => reading.is_some_and(|it| it.kind == Move::AskPrice),
        pressed => is(DirectionKind::Cover),
        cover => secret.filter(|_| is(DirectionKind::Cover)).and_then(|it| it.cover.as_deref()),
        confession => secret.filter(|_| is(DirectionKind::Confess)).map(|it| it.fact.as_str()),
        voice => (is_free && voice.len() <= LONGEST_VOICE).then_some(voice),
        deed => plan.deed(),
        refused,
        reason,
        ..listed
    }
}
