//! Telling what the partner's line means.

use minijinja::{Value, context};

use super::{Reasoner, distinct, likeliest, log::Log};
use crate::{
    Emotion, Error, Goal, Manner, Move, Reading, Recollection, Shape, Stage, Stance, Thinking,
    View, policy::Haggle, text,
};

const MOVES: [(&str, Move); 13] = [
    ("tell", Move::Tell),
    ("ask", Move::Ask),
    ("ask_price", Move::AskPrice),
    ("offer", Move::Offer),
    ("accept", Move::Accept),
    ("refuse", Move::Refuse),
    ("stall", Move::Stall),
    ("request", Move::Request),
    ("plead", Move::Plead),
    ("threaten", Move::Threaten),
    ("pry", Move::Pry),
    ("leave", Move::Leave),
    ("recall", Move::Recall),
];
const STANCES: [(&str, Stance); 3] = [
    ("steady", Stance::Steady),
    ("eager", Stance::Eager),
    ("walking", Stance::Walking),
];
const MANNERS: [(&str, Manner); 4] = [
    ("plain", Manner::Plain),
    ("kind", Manner::Kind),
    ("rude", Manner::Rude),
    ("afraid", Manner::Afraid),
];
/// A yes that is this likely is worth asking about, even if something else is likelier.
const MAYBE: f32 = 0.3;
/// What a stance or a manner must reach, to count as other than the first.
const CLEARLY: f32 = 0.5;

impl View {
    /// Whether anything hangs on what a line means.
    pub(super) fn has_stakes(&self) -> bool {
        !self.actions.is_empty()
            || !self.wares.is_empty()
            || !self.persona.secrets.is_empty()
            || self.all_goals().any(|goal| goal.limit.is_some())
    }

    /// For the reading's templates.
    pub(super) fn reading_context(&self) -> Value {
        let mut latest_first = self.history.recollections().iter().rev();
        let said = latest_first.find(|it| matches!(it, Recollection::Said { .. }));
        let heard = self.history.unanswered().map(|it| it.1);
        let shown = heard.map(|it| it.weights.leading());
        context! {
            said => said.map(Recollection::words),
            heard => heard.map(|it| it.speech.as_str()),
            shown => shown.filter(|&it| it != Emotion::Neutral).map(Emotion::name),
            ..self.public_context()
        }
    }
}

impl Reasoner {
    /// Whether it reads every line. The paper's agent and a plain one do only where something hangs on it.
    pub(super) fn reads(&self, view: &View) -> bool {
        matches!(self.thinking, Thinking::Quick | Thinking::Deliberate) || view.has_stakes()
    }

    /// What the line that is to be answered does, as a turn would read it before any trade is in hand.
    pub async fn read_line(&self, view: &View) -> Result<Option<Reading>, Error> {
        self.read(view, &[]).await
    }

    /// Reads the line that is to be answered. `haggles` has the likeliest ware first.
    pub(super) async fn read(
        &self,
        view: &View,
        haggles: &[Haggle],
    ) -> Result<Option<Reading>, Error> {
        let Some((_, heard)) = view.history.unanswered().filter(|_| view.is_answering()) else {
            return Ok(None);
        };
        let first = haggles.first();
        if let Some(given) = heard.reading.clone() {
            return Ok(Some(given));
        }
        let may_ask_of_the_past = heard.speech.contains(['?', '？'])
            && view.history.has_old_lines()
            && !view.recalled.answers.is_empty();
        if !(self.reads(view) || may_ask_of_the_past) {
            return Ok(None);
        }

        let context = view.reading_context();
        let numbers = self.numbers_in(&heard.speech)?;
        let prices = ["none".into()]
            .into_iter()
            .chain(numbers.iter().map(f64::to_string));
        let minds = self.thinking != Thinking::Plain;
        let asked = [
            ("move", true, Shape::one_of(MOVES.map(|it| it.0))),
            ("price", !numbers.is_empty(), Shape::one_of(prices)),
            (
                "ware",
                haggles.len() > 1,
                Shape::one_of(haggles.iter().map(|it| &it.ware)),
            ),
            (
                "stance",
                minds && (first.is_some() || !view.wares.is_empty()),
                Shape::one_of(STANCES.map(|it| it.0)),
            ),
            ("manner", minds, Shape::one_of(MANNERS.map(|it| it.0))),
        ];
        let fields = asked.into_iter().filter(|it| it.1);
        let fields = fields.map(|(name, _, shape)| self.choice("reading", name, &context, shape));
        let fields = fields.collect::<Result<Vec<_>, Error>>()?;
        let request = self.prompts.render("reading.request", &context)?;
        let odds = (self.weigh((Stage::Reading, view, Log::Reading), request, &fields)).await?;
        let of = |name| {
            let index = fields.iter().position(|it| it.name == name);
            index.map_or(&[][..], |index| &odds[index])
        };

        let has_digits = heard.speech.contains(|it: char| it.is_ascii_digit());
        let mut reading = interpret(of("move"), of("price"), &numbers, has_digits);
        reading.ware = haggles.get(likeliest(of("ware"))).map(|it| it.ware.clone());
        reading.stance = clearest(of("stance")).map(|it| STANCES[it].1);
        reading.manner = clearest(of("manner")).map(|it| MANNERS[it].1);
        Ok(Some(reading))
    }

    /// With those in the words that its language's file adds.
    pub(super) fn numbers_in(&self, line: &str) -> Result<Vec<f64>, Error> {
        let table = (self.prompts.render("language.numbers", &context! {})?).to_string();
        let rows = table.lines().filter_map(|row| row.trim().rsplit_once(' '));
        let found = Vec::from_iter(rows.filter(|it| text::has_phrase(line, it.0)));
        // "Half a dozen" is no dozen.
        let is_part = |word| (found.iter()).any(|it| it.0 != word && text::has_phrase(it.0, word));
        let added = found.iter().filter(|it| !is_part(it.0));
        let added = added.filter_map(|it| it.1.parse().ok());
        Ok(distinct(text::numbers(line).into_iter().chain(added)))
    }

    /// Whether the partner's yes has strings attached, such as paying later.
    pub(super) async fn has_strings(&self, view: &View) -> Result<bool, Error> {
        let question = vec![("terms", Shape::one_of(["firm", "conditional"]))];
        let (place, context) = ((Stage::Terms, view, "terms"), view.reading_context());
        Ok(self.weigh_alone(place, &context, question).await?[0][1] >= CLEARLY)
    }

    /// The price that a goal starts from. In "Buy 3 horses for 60", only a model can tell which.
    pub(super) async fn wish(&self, view: &View, goal: &Goal) -> Result<Option<f64>, Error> {
        let wishes = goal.wishes();
        if wishes.len() < 2 {
            return Ok(wishes.first().copied());
        }
        let context = context! { goal => goal.text.as_str(), ..view.public_context() };
        let field = self.choice("reading", "goal_price", &context, Shape::one_of(&wishes))?;
        let request = self.prompts.render("reading.goal", &context)?;
        let odds = (self.weigh((Stage::Reading, view, Log::Blank), request, &[field])).await?;
        Ok(Some(wishes[likeliest(&odds[0])]))
    }
}

fn clearest(odds: &[f32]) -> Option<usize> {
    let clear = odds.iter().position(|&it| it >= CLEARLY);
    odds.first().map(|_| clear.unwrap_or(0))
}

/// `prices` has the odds of none, and then of each of `numbers`.
fn interpret(moves: &[f32], prices: &[f32], numbers: &[f64], has_digits: bool) -> Reading {
    let odds = |kind| {
        MOVES
            .iter()
            .position(|it| it.1 == kind)
            .map_or(0., |at| moves[at])
    };
    let mut kind = MOVES[likeliest(moves)].1;
    if kind != Move::Offer && odds(Move::Accept) >= MAYBE {
        kind = Move::Accept;
    }
    let mut reading = Reading::from(kind);
    reading.certainty = odds(kind);
    // An offer has a price, so only which number it is can be in doubt. But a word may be no number at
    // all: "once" is 11 in Spanish.
    let first = usize::from(kind == Move::Offer).min(prices.len());
    let index = first + likeliest(&prices[first..]);
    let total: f32 = prices[if has_digits { first } else { 0 }..].iter().sum();
    if matches!(kind, Move::Offer | Move::Accept)
        && index > 0
        && prices.get(index).is_some_and(|&it| it > 0.)
    {
        reading.price = Some(numbers[index - 1]);
        // With a price, the two moves say the same.
        reading.certainty = (odds(Move::Offer) + odds(Move::Accept)).min(prices[index] / total);
    }
    reading
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_in_words_is_unsure_if_they_may_be_no_number() {
        let moves = MOVES.map(|it| f32::from(it.1 == Move::Offer));
        let [digits, words] = [true, false].map(|it| interpret(&moves, &[0.6, 0.4], &[11.], it));
        assert!(digits.certainty >= Reading::SURE && words.certainty < Reading::SURE);
    }
}
