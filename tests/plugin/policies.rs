//! Whatever a model reads or writes, the stakes are safe.

use std::sync::{Arc, Mutex};

use bevy::tasks::block_on;
use bevy_resonant_minds::mind::*;
use fastrand::Rng;

/// Answers every call at random.
#[derive(Debug)]
struct Chaos(Mutex<Rng>);

impl Chaos {
    fn odds(&self, count: usize) -> Vec<f32> {
        let mut random = self.0.lock().unwrap();
        let mut odds = vec![0.; count];
        // Offers and yeses come often, so that many haggles close.
        for _ in 0..2 {
            let at = if random.bool() {
                random.usize(3..5)
            } else {
                random.usize(..13)
            };
            odds[at % count] = random.choice([1., 1., 0.8, 0.4, f32::NAN, 7.]).unwrap();
        }
        odds
    }
}

impl LanguageModel for Chaos {
    fn generate(
        &self,
        _: Call,
        drafts: Vec<Draft>,
        _: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        let mut random = self.0.lock().unwrap();
        let mut draft = |_| vec!["calm".into(), format!("Deal! Sold at {}.", random.u8(..40))];
        let drafts = drafts.into_iter().map(&mut draft).collect();
        Box::pin(async { Ok(drafts) })
    }

    fn fill(&self, _: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        Box::pin(async move { Ok(vec!["yes".into(); fields.len()]) })
    }

    fn weigh(&self, _: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        let odds = fields
            .iter()
            .map(|it| self.odds(it.options().len()))
            .collect();
        Box::pin(async { Ok(odds) })
    }

    fn judge(
        &self,
        _: Call,
        texts: Vec<Wording>,
        asked: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async move { Ok(texts.iter().map(|_| self.odds(asked.len())).collect()) })
    }
}

#[test]
fn no_deal_passes_a_limit_happens_twice_or_lacks_a_yes() {
    let (tom, prompts, mut deals) = (
        Identity::new(MemberId::new("Tom"), "Tom"),
        Prompts::default(),
        0,
    );
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let (limit, gap) = (random.u8(12..25), random.u8(1..12));
        let (goal, allowed) = match random.bool() {
            true => (
                format!("Sell it for {}. [at least {limit}]", limit + gap),
                limit..=255,
            ),
            false => (
                format!("Buy it for {}. [at most {limit}]", limit - gap),
                0..=limit,
            ),
        };
        let mut persona = Persona::named("Mara");
        persona.traits.agreeableness = random.f32();
        let mut view = View::new(persona.into(), "", vec![tom.clone()]);
        view.goals.push(goal);
        let mut reasoner = Reasoner::new(Arc::new(Chaos(random.fork().into())), prompts.clone());
        reasoner.thinking = random.choice([Thinking::Plain, Thinking::Quick]).unwrap();

        let (mut table, mut asked, mut has_closed) = (None, None, false);
        for turn in 0..8 {
            let number = Some(f64::from(random.u8(..40))).filter(|_| random.bool());
            let words = number.map_or("Well.".into(), |it| format!("Say {it}."));
            view.history.hear(tom.clone(), Observation::of_words(words));
            view.closing = turn == 7;
            let proposal = block_on(reasoner.propose(view.clone(), drop)).unwrap();
            let (line, reading) = (&proposal.line, proposal.reading.as_ref().unwrap());
            let price = line.direction.as_ref().and_then(|it| it.price);
            if let Some(price) = price {
                assert!(allowed.contains(&(price as u8)), "{seed}: {line:?}");
                assert!(line.text.contains(&price.to_string()), "{seed}: {line:?}");
            }
            if let Some(deal) = &line.deal {
                let is_a_yes = match reading.kind {
                    Move::Offer => number == price,
                    Move::Accept => [number, table].contains(&price),
                    _ => false,
                };
                let bar = if asked == price { 0.5 } else { 0.9 };
                assert!(is_a_yes && reading.certainty >= bar, "{seed}: {reading:?}");
                assert!(!has_closed && price == Some(deal.price), "{seed}: {line:?}");
                (has_closed, deals) = (true, deals + 1);
            }
            table = price.or(table);
            let question = (line.direction.as_ref()).filter(|it| it.kind == DirectionKind::Confirm);
            asked = question.and_then(|it| it.price);
            view.history.perform(&proposal);
        }
    }
    assert!(deals > 50, "{deals}");
}
