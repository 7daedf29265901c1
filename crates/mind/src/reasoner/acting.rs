//! Choosing a deed, and its arguments, before the line that goes with it.

use minijinja::context;

use super::{ENDS_OF_AN_EMOTION, Reasoner, likeliest, log::Log};
use crate::{
    Action, Deed, Direction, DirectionKind, Error, Line, Move, Reading, Recollection, Shape, Stage,
    Text, View, policy::Argument, text,
};

const ARGUMENT_TOKENS: usize = 12;
/// A number must have been spoken within this many lines, and a deed is not repeated within them.
const RECENT_LINES: usize = 6;
const SURE: f32 = 0.5;
/// A small model agrees to anything, so a deed that nobody asked for must be beyond doubt.
const SURE_UNASKED: f32 = 0.999;
const CHOICES: [&str; 3] = ["waits", "refuses", "agrees"];

impl Reasoner {
    /// Gives the line its deed, if the agent does one. In a trade, an action with a price goes with
    /// the deal and with nothing else. Outside one, the model says whether the partner's terms will do.
    /// Gives what the partner has asked for, if the agent will not do that.
    pub(super) async fn act(
        &self,
        view: &View,
        reading: &Reading,
        is_trading: bool,
        line: &mut Line,
    ) -> Result<Option<String>, Error> {
        let lines = view.history.recollections();
        let recent = &lines[lines.len().saturating_sub(RECENT_LINES)..];
        let agreed = match &line.direction {
            Some(it) if it.kind == DirectionKind::Agree => it.price,
            Some(it) if it.ware.is_some() => return Ok(None),
            _ => None,
        };
        let prices = match agreed {
            None if !is_trading => terms_of(reading, recent),
            _ => Vec::from_iter(agreed),
        };
        let mut possible = Vec::from_iter(&view.actions);
        let is_priced = |it: &&Action| !it.terms().is_empty();
        let is_bound = agreed.is_some() && possible.iter().any(is_priced);
        possible.retain(|it| {
            if is_priced(it) {
                !prices.is_empty()
            } else {
                !is_bound
            }
        });
        let (action, [_, refuses, agrees]) = match possible[..] {
            [] => return Ok(None),
            [only] if is_bound => (only, [0., 0., 1.]),
            _ => self.choose(view, reading, &possible, &prices).await?,
        };
        if agrees < SURE && !is_bound {
            let is_refused =
                refuses >= SURE && line.direction.is_none() && view.asks_for(action, reading);
            return Ok(is_refused.then(|| action.description.clone()));
        }
        let Some((deed, number)) = self.detail(view, action, &prices, recent).await? else {
            return Ok(None);
        };

        // People go on confirming a bargain after they have struck it.
        let is_done = |it: &Recollection| matches!(it, Recollection::Said { line, .. } if line.deed.as_ref() == Some(&deed));
        if agreed.is_none() && recent.iter().any(is_done) {
            return Ok(None);
        }
        let is_confessing = (line.direction.iter()).any(|it| it.kind == DirectionKind::Confess);
        if agreed.is_none() && (!is_confessing || number.is_some()) {
            let is_deal = is_priced(&action) && reading.kind != Move::Request;
            let kind = if is_deal {
                DirectionKind::Agree
            } else {
                DirectionKind::Do
            };
            line.direction = Some(Direction {
                price: number,
                ware: is_deal.then(|| action.name.clone()),
                ..kind.into()
            });
        }
        line.deed = Some(deed);
        Ok(None)
    }

    /// The action that the agent is likeliest to take, and the odds of its [`CHOICES`].
    async fn choose<'a>(
        &self,
        view: &View,
        reading: &Reading,
        actions: &[&'a Action],
        prices: &[f64],
    ) -> Result<(&'a Action, [f32; 3]), Error> {
        let fields = actions.iter().map(|action| {
            let price = prices.first().filter(|_| !action.terms().is_empty());
            let context = context! {
                action => action.description.as_str(),
                price => price.map(f64::to_string),
                asked => view.asks_for(action, reading),
                ..view.private_context()
            };
            let mut field = self.choice("deed", "choice", &context, Shape::one_of(CHOICES))?;
            field.name.clone_from(&action.name);
            Ok(field)
        });
        let fields = fields.collect::<Result<Vec<_>, Error>>()?;
        let request = self.prompts.render("deed.notes", &view.private_context())?;
        let mut odds = (self.weigh((Stage::Deed, view, Log::Private), request, &fields)).await?;
        for (odds, action) in odds.iter_mut().zip(actions) {
            if odds[2] < SURE_UNASKED && !view.asks_for(action, reading) {
                odds[2] = 0.;
            }
        }
        let mut best = likeliest(&Vec::from_iter(odds.iter().map(|it| it[2])));
        if odds[best][2] < SURE {
            best = (actions.iter().position(|it| view.asks_for(it, reading))).unwrap_or(best);
        }
        Ok((actions[best], [0, 1, 2].map(|choice| odds[best][choice])))
    }

    /// The deed, and the number that its line must hold. Its price is one of `prices`.
    async fn detail(
        &self,
        view: &View,
        action: &Action,
        prices: &[f64],
        recent: &[Recollection],
    ) -> Result<Option<(Deed, Option<f64>)>, Error> {
        let context = context! { action => action.description.as_str(), ..view.private_context() };
        let request: Text = self.prompts.render("deed.details", &context)?;
        let place = (Stage::Deed, view, Log::Private);
        let terms = action.terms();
        let mut paid = terms
            .iter()
            .position(|it| it.name() == "price")
            .unwrap_or(0);
        if terms.len() > 1 && terms[paid].name() != "price" {
            let names = Shape::one_of(terms.iter().map(|it| it.name()));
            let field = self.choice("deed", "payment", &context, names)?;
            paid = likeliest(&self.weigh(place, request.clone(), &[field]).await?[0]);
        }
        let paid = terms.get(paid).copied();

        let spoken =
            text::numbers(&Vec::from_iter(recent.iter().map(Recollection::words)).join(";"));
        let (mut values, mut asked, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        for argument in &action.arguments {
            let mut shape = argument.shape.clone();
            if argument.is_number() && !action.is_one_sided {
                let mut options = if paid == Some(argument) {
                    prices
                } else {
                    &spoken
                }
                .to_vec();
                // Nobody says "one" of a single thing.
                options.extend((paid != Some(argument) && argument.is_required).then_some(1.));
                options.retain(|it| shape == Shape::Number || it.fract() == 0.);
                match options[..] {
                    [] if argument.is_required => return Ok(None),
                    [] => continue,
                    [only] if argument.is_required => {
                        values.push((argument, only.to_string()));
                        continue;
                    }
                    _ => shape = Shape::one_of(options),
                }
            }
            let context = context! {
                argument => argument.name().replace('_', " "),
                about => argument.description.as_str(),
                ..context.clone()
            };
            let mut field = self.field("deed", "argument", &context, ARGUMENT_TOKENS)?;
            field.name = argument.name();
            fields.push(field.ending_at(ENDS_OF_AN_EMOTION).shaped(shape));
            asked.push(argument);
        }
        if !fields.is_empty() {
            let fill = |mut call: crate::Call| {
                call.temperature = 0.;
                self.model.fill(call, fields.clone())
            };
            values.extend(asked.into_iter().zip(self.ask(place, request, fill).await?));
        }

        let is_named =
            |it: &Argument| paid.map_or(it.is_number() && it.is_required, |paid| paid == it);
        let number = values.iter().find(|it| is_named(it.0));
        let number = number.and_then(|it| it.1.trim().parse().ok());
        let is_agreed = paid.is_none() || number.is_some_and(|it| prices.contains(&it));
        let arguments = action.assemble(&values).filter(|_| is_agreed);
        Ok(arguments.map(|arguments| (Deed::new(&action.name, arguments), number)))
    }
}

impl View {
    /// Whether the partner's line seems to call for the action.
    fn asks_for(&self, action: &Action, reading: &Reading) -> bool {
        use Move::*;
        matches!(
            reading.kind,
            Request | Plead | Threaten | Accept | Offer | Close
        ) && (self.recalled.action.as_ref() == Some(&action.name) || !action.terms().is_empty())
    }
}

/// The numbers that the partner is clearly for, where no limit has put a price on the table.
fn terms_of(reading: &Reading, recent: &[Recollection]) -> Vec<f64> {
    match (reading.kind, reading.price, recent) {
        _ if reading.certainty < Reading::SURE => Vec::new(),
        (Move::Offer | Move::Accept | Move::Close, Some(price), _) => vec![price],
        (Move::Accept, _, [.., line @ Recollection::Said { .. }, _])
        | (Move::Request, _, [.., line]) => text::numbers(line.words()),
        _ => Vec::new(),
    }
}
