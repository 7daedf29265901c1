//! The dialogues' lines, voiced and drawn, and then read back by our own senses.

use anyhow::Result;
use bevy::prelude::*;
use bevy_resonant_minds::{Performance, TurnRecord, face::Landmarker, prelude::*};
use resonant_mind::{Error, MemberId, ScriptedModel};
use serde::{Deserialize, Serialize};

use crate::{
    eval::{
        arm::Arm,
        episode::Episode,
        estimate::{Estimate, mean},
        lab::{Lab, counting},
        report::{Report, Table},
    },
    harness,
};

const FRAME_SECONDS: f32 = 0.04;
const MOST_FRAMES: usize = 50;
/// The landmarks in the middle of the inner lips.
const LIPS: [usize; 2] = [13, 14];

#[derive(Default, Deserialize, Serialize)]
struct Reading {
    /// What was read of each line.
    emotions: Vec<EmotionWeights>,
    /// In milliseconds, from the first sentence.
    lip_offset: Option<f64>,
}

#[derive(Default, Resource)]
struct Seen(Vec<EmotionWeights>, Option<Performance>);

pub fn run(lab: &Lab, report: &mut Report) -> Result<()> {
    let mut table = Table::new(
        "Media",
        "Stand-ins for the paper's measures, whose models are not used here. Emotion read back, for \
         Emo-Acc and Emo Score: our senses name a line's intended emotion from its sound and pixels. \
         Lip offset, for AVOffset: how far the gap between the lips is from the sound's level. A \
         listener's face foretells its reply if both lead with the same emotion.",
    );
    for arm in [Arm::Ours].into_iter().chain(Arm::ABLATIONS) {
        let own = report.dialogues.iter().filter(|it| it.arm == arm);
        let episodes = Vec::from_iter(own.take(lab.size.performed));
        let (mut read_back, mut foretold, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for episode in counting(&format!("Media, {arm}"), &episodes) {
            let shown = Vec::from_iter(episode.turns.iter().map(|it| (&it.text, it.weights)));
            let question = format!("{:?}{shown:?}", episode.scene.personas);
            let work = async { perform(episode, lab) };
            // Not the lab's runtime: the turn loop has its own, which cannot end inside another.
            let reading = futures_lite::future::block_on(lab.cache.remember(question, work))?;
            let meant = episode.turns.iter().map(|turn| intended(turn, lab));
            let meant = meant.collect::<Result<Vec<_>>>()?;
            read_back.extend(
                reading
                    .emotions
                    .iter()
                    .zip(&meant)
                    .map(|(a, b)| a.leading() == *b),
            );
            foretold.extend(episode.turns.iter().zip(&meant[1..]).map(|(turn, reply)| {
                let shown = turn.listeners.first().map(|it| it.weights);
                shown.unwrap_or_default().leading() == *reply
            }));
            offsets.extend(reading.lip_offset);
        }
        let offsets = Estimate::of(offsets).map(|it| it.within(0., f64::MAX));
        table.column(
            arm,
            [
                ("Emotion read back, %", Estimate::rate(read_back)),
                ("Listener foretells, %", Estimate::rate(foretold)),
                ("Lip offset, ms", offsets),
            ],
        );
    }
    report.add(table);
    Ok(())
}

/// The emotion that the line was drafted with, whether or not it was shown.
fn intended(turn: &TurnRecord, lab: &Lab) -> Result<Emotion> {
    let drafted = turn.chosen.and_then(|index| turn.candidates.get(index));
    let words = drafted.map_or(&turn.emotion, |it| &it.emotion);
    Ok(lab.models.emotion_weights(words)?.leading())
}

fn perform(episode: &Episode, lab: &Lab) -> Result<Reading, Error> {
    // Every line is given, so no language model is asked.
    let mut app = harness::app(
        lab.models
            .clone()
            .with_language_model(ScriptedModel::default()),
    );
    app.init_resource::<Seen>().add_observer(
        |sentence: On<SentenceStarted>, mut seen: ResMut<Seen>| {
            seen.1.get_or_insert_with(|| sentence.performance.clone());
        },
    );
    let room = InConversation(app.world_mut().spawn(Conversation::new("")).id());
    let speakers = episode.scene.personas.iter().cloned();
    let speakers =
        Vec::from_iter(speakers.map(|it| app.spawn_agent(it, (TalkingHead::default(), room))));
    let watcher = app.spawn_agent(Persona::named("Watcher"), (Perception::Media, room));
    (app.world_mut().entity_mut(watcher))
        .observe(|it: On<Perceived>, mut seen: ResMut<Seen>| seen.0.push(it.observation.weights));
    // The lines are said to a player, so that nobody answers.
    app.world_mut().spawn((Player::named("Audience"), room));
    app.run_to_rest();
    for (turn, &speaker) in episode.turns.iter().zip(speakers.iter().cycle()) {
        let line = Line::new(&turn.text).with_weights(turn.weights);
        (app.world_mut().entity_mut(speaker)).say(line.to(MemberId::new("Audience")));
        app.run_to_rest();
    }
    harness::take_fault(&mut app)?;

    let Seen(emotions, first) = app.world_mut().remove_resource().unwrap_or_default();
    let landmarker = Landmarker::load(lab.models.store())?;
    Ok(Reading {
        emotions,
        lip_offset: first.and_then(|sentence| lip_offset(&sentence, &landmarker)),
    })
}

/// The size of the shift at which the lips' gap in the frames agrees best with the sound's level.
fn lip_offset(sentence: &Performance, landmarker: &Landmarker) -> Option<f64> {
    let audio = &sentence.speech()?.audio;
    let times = (0..MOST_FRAMES).map(|frame| frame as f32 * FRAME_SECONDS);
    let times = Vec::from_iter(times.take_while(|&time| time < sentence.seconds()));
    let gaps = times.iter().map(|&time| {
        let found = landmarker.find(&sentence.frame(time)?).ok()??;
        let [upper, lower] = LIPS.map(|lip| found.points()[lip][1]);
        Some(f64::from(lower - upper))
    });
    let gaps = gaps.collect::<Option<Vec<_>>>()?;
    let level = |time: f32| {
        let sample = |time: f32| (time * audio.sample_rate() as f32) as usize;
        let heard = audio
            .samples()
            .iter()
            .take(sample(time + FRAME_SECONDS / 2.));
        let heard = heard.skip(sample(time - FRAME_SECONDS / 2.));
        f64::from(heard.map(|it| it * it).sum::<f32>().sqrt())
    };
    let shifts = (-200..=200).step_by(10).filter_map(|milliseconds: i16| {
        let levels = times
            .iter()
            .map(|time| level(time - f32::from(milliseconds) / 1000.));
        Some((milliseconds, correlation(&gaps, &Vec::from_iter(levels))?))
    });
    let (best, _) = shifts.max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(best.abs().into())
}

fn correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let centred =
        |all: &[f64]| mean(all).map(|mean| Vec::from_iter(all.iter().map(|it| it - mean)));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred(a)?, centred(b)?);
    Some(dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).filter(|it| it.is_finite())
}
