//! What the player might say next. Whatever has stakes is authored, and comes with its reading.

use futures_util::future::try_join_all;
use minijinja::{Value, context};

use super::{ENDS_OF_A_QUOTE, Reasoner, log::Log};
use crate::{
    Call, Direction, DirectionKind, Error, Limit, Line, Move, Prompts, Reading, Recollection,
    Stage, View, text,
};

const MOST: usize = 4;
/// What the model writes, in the order of `draft` in the templates.
const WRITTEN: [Move; 2] = [Move::Ask, Move::Tell];
const SUGGESTION_TOKENS: usize = 20;
const TEMPERATURE: f32 = 0.5;
/// A first counter-offer is this share better for the player than the price on the table.
const CHEEK: f64 = 0.25;

/// The suggestions that need no model, and the room that they leave.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Menu {
    first: Vec<Line>,
    /// These stand in for what the model does not write.
    spare: Vec<Line>,
    last: Option<Line>,
    /// The agent's line, if there is one to write answers to.
    said: Option<String>,
}

impl Menu {
    /// Whether a model could add to it.
    pub fn has_room(&self) -> bool {
        self.said.is_some() && self.room() > 0
    }

    /// All of it, with as much of `written` as there is room for.
    pub fn lines(self, written: Vec<Line>) -> Vec<Line> {
        let (room, mut lines) = (self.room(), self.first);
        let most = lines.len() + room;
        for line in written.into_iter().chain(self.spare) {
            let is_there = |it: &Line| text::has_phrase(&it.text, &line.text);
            if lines.len() < most && !lines.iter().chain(&self.last).any(is_there) {
                lines.push(line);
            }
        }
        let last = self.last.filter(|_| lines.len() < MOST);
        lines.into_iter().chain(last).collect()
    }

    fn room(&self) -> usize {
        (MOST - 1).saturating_sub(self.first.len())
    }
}

impl View {
    /// What its partner might say to it now.
    pub fn menu(&self, prompts: &Prompts) -> Result<Menu, Error> {
        let Some(shop) = self.shop() else {
            return Ok(Menu::default());
        };
        let say = |key: &str, reading: Reading, details: Value| {
            let price = reading.price.map(|it| it.to_string());
            let context = context! { ..context! { price, ..details }, ..self.public_context() };
            let text = prompts.render(&format!("suggestions.{key}"), &context)?;
            Ok::<_, Error>(Line::new(text.to_string()).meaning(reading))
        };
        let plain = |key, kind: Move| say(key, kind.into(), context! {});
        let said = match shop.lines[shop.earlier..].last() {
            Some(Recollection::Said { line, .. }) if line.reaches(shop.partner) => Some(line),
            _ => None,
        };
        let told = said.filter(|it| it.addressee.as_ref() == Some(shop.partner));
        let told = told.and_then(|it| it.direction.as_ref());
        let mut menu = Menu {
            spare: vec![plain("ask", Move::Ask)?, plain("news", Move::Ask)?],
            last: Some(plain("leave", Move::Leave)?),
            ..Menu::default()
        };

        if let Some((table, price)) = told.and_then(|it| Some((it, it.asking_price()?))) {
            let buys = self.buys(table);
            let counter = counter(price, self.last_offer(table), buys);
            let moves = [
                ("accept", Move::Accept, Some(price)),
                ("offer", Move::Offer, counter),
                ("refuse", Move::Refuse, None),
                ("stall", Move::Stall, None),
            ];
            for (key, kind, price) in moves {
                let reading = Reading {
                    price,
                    ware: table.ware.clone(),
                    quantity: table.lot.map(|it| it.quantity),
                    sells: table.lot.is_some_and(|it| it.buys),
                    ..kind.into()
                };
                if kind != Move::Offer || price.is_some() {
                    menu.first.push(say(key, reading, context! { buys })?);
                }
            }
            return Ok(menu);
        }
        if told.is_some_and(|it| it.kind == DirectionKind::List) {
            let wares = shop.page(shop.listings() - 1);
            for ware in wares.iter().take(MOST - 1) {
                let details = context! { ware => ware.name.trim(), buys => ware.buys };
                let reading = Reading::from(Move::AskPrice).of(ware, 1);
                menu.first.push(say("ask_price", reading, details)?);
            }
            if wares.len() >= MOST {
                menu.last = Some(plain("more", Move::Browse)?);
            }
            return Ok(menu);
        }

        for way in &self.ways_out {
            let mut reading = Reading::from(Move::Tell);
            reading.way_out = Some(way.name.clone());
            menu.first.push(Line::new(&way.line).meaning(reading));
        }
        let is_told = |id: &String| {
            let mut confessions = shop
                .directions()
                .filter(|it| it.kind == DirectionKind::Confess);
            confessions.any(|it| it.secret.as_ref() == Some(id))
        };
        let mut secrets = self
            .persona
            .secrets
            .iter()
            .zip(self.partner().into_iter().cycle());
        if secrets.any(|(it, to)| self.may_tell(it, to) && !is_told(&it.id)) {
            menu.first.push(plain("pry", Move::Pry)?);
        }
        let open = self.haggles().into_iter().find(|it| it.1.settled.is_none());
        if let Some((_, haggle)) = open {
            let mut reading = Reading::from(Move::AskPrice);
            reading.ware = Some(haggle.ware);
            menu.first.push(say("ask_price", reading, context! {})?);
        }
        if !shop.page(0).is_empty() {
            menu.first.push(plain("browse", Move::Browse)?);
        }
        if self.turns == 0 {
            menu.spare.insert(0, plain("greet", Move::Tell)?);
        }
        menu.said = said.map(|it| it.text.clone());
        Ok(menu)
    }

    fn buys(&self, table: &Direction) -> bool {
        let mut goals = self.all_goals();
        let goal = goals.find(|it| Some(it.aim()) == table.ware.as_deref());
        let of_goal = matches!(goal.and_then(|it| it.limit), Some(Limit::AtMost(_)));
        table.lot.map_or(of_goal, |it| it.buys)
    }

    /// The price in the partner's line that `table` answers.
    fn last_offer(&self, table: &Direction) -> Option<f64> {
        let [.., Recollection::Heard { observation, .. }, _] = self.history.recollections() else {
            return None;
        };
        let reading = observation.reading.as_ref()?;
        reading.price.filter(|_| reading.ware == table.ware)
    }
}

/// It knows nothing of the agent's limit, and so tells nothing of it.
fn counter(table: f64, last_offer: Option<f64>, agent_buys: bool) -> Option<f64> {
    let bold = table * if agent_buys { 1. + CHEEK } else { 1. - CHEEK };
    let last_offer = last_offer.filter(|&it| it != table && (it > table) == agent_buys);
    let offer = last_offer.map_or(bold, |it| it.midpoint(table));
    let parts = if table.fract() == 0. { 1. } else { 100. };
    let round = if agent_buys { f64::ceil } else { f64::floor };
    Some(round(offer * parts) / parts).filter(|&it| it > 0. && it != table)
}

impl Reasoner {
    /// Fills the room in `menu`. The model reads only the line that the player has just heard.
    pub async fn suggest(&self, view: &View, menu: Menu) -> Result<Vec<Line>, Error> {
        let context = context! { said => menu.said.as_deref(), ..view.public_context() };
        let drafts = (0..menu.room().min(WRITTEN.len())).map(|draft| {
            let context = context! { draft, ..context.clone() };
            let mut field = self.field("suggestions", "suggestion", &context, SUGGESTION_TOKENS)?;
            field.enough_tokens = SUGGESTION_TOKENS / 6;
            field.worn_name = Some(view.persona.name.clone());
            Ok(vec![field.ending_at(ENDS_OF_A_QUOTE)])
        });
        let drafts = drafts.collect::<Result<Vec<_>, Error>>()?;
        let generate = |mut call: Call| {
            call.temperature = TEMPERATURE;
            self.model.generate(call, drafts.clone(), None)
        };
        let request = self.prompts.render("suggestions.request", &context)?;
        let place = (Stage::Suggestions, view, Log::Alone("suggestions"));
        let written = self.ask(place, request, generate).await?.concat();

        let mut names = view.names();
        names.reverse();
        let lines = written.iter().zip(WRITTEN).map(|(words, kind)| {
            let words = text::spoken_part(words, &names, self.longest_line);
            async move {
                let is_fit = text::ends_sentence(&words) && self.may_show(view, &words, "").await?;
                Ok::<_, Error>(is_fit.then(|| Line::new(words).meaning(kind)))
            }
        });
        let lines = try_join_all(Vec::from_iter(lines)).await?;
        Ok(menu.lines(lines.into_iter().flatten().collect()))
    }
}
