use bevy::prelude::*;
use bevy_resonant_minds::{
    Animation, Headless, KnowsSecrets,
    mind::{MemberId, Relationship, Release, Secret, Stage},
    prelude::*,
};

use crate::inn::{Ah, AngerOrFear, Inn};

const FACT: &str = "She hides smuggled wine in the cellar.";

fn smuggler(inn: &mut Inn, rest: impl Bundle) -> (Entity, Entity) {
    let mut secret = Secret::new("wine", FACT).with_cover("The cellar is flooded.");
    let mut release = Release::default();
    (release.trust, release.evidence) = (Some(0.9), vec!["cork".into(), "ledger".into()]);
    secret.release = Some(release);
    let mut persona = Persona::named("Mara");
    persona.secrets.push(secret);
    let rest = (
        InConversation(inn.scene),
        Reasoning::from(Thinking::Plain),
        rest,
    );
    (inn.spawn_agent(persona, rest), inn.player("Tom"))
}

fn exchange(inn: &mut Inn, tom: Entity, asked: &str, drafted: &str) -> String {
    inn.model.queue([("angry", drafted)]);
    inn.say(tom, asked);
    inn.run_to_rest();
    inn.turns().last().unwrap().text.clone()
}

#[test]
fn the_fact_reaches_a_prompt_only_once_it_is_released() {
    let ways: [fn(&mut EntityWorldMut); 3] = [
        |mara| mara.get_mut::<Secrets>().unwrap().release("wine"),
        |mara| mara.get_mut::<Secrets>().unwrap().show("ledger"),
        |mara| {
            mara.get_mut::<Feelings>()
                .unwrap()
                .set(MemberId::new("Tom"), Relationship::new(0.95, 0.5))
        },
    ];
    for release in ways {
        let mut inn = Inn::new(9);
        let (mara, tom) = smuggler(&mut inn, ());
        inn.world_mut()
            .get_mut::<Secrets>(mara)
            .unwrap()
            .show("cork");
        exchange(&mut inn, tom, "What is in the cellar?", "Water.");
        let all = [inn.model.warmed(), inn.prompts(Stage::Candidates)].concat();
        assert!(all.iter().all(|prompt| !prompt.contains("wine")));

        release(&mut inn.world_mut().entity_mut(mara));
        let told = "I confess. I hide smuggled wine.";
        assert_eq!(
            exchange(&mut inn, tom, "What is really in the cellar?", told),
            told
        );
        let prompt = inn.prompts(Stage::Candidates).pop().unwrap();
        assert!(
            prompt.contains(FACT) && !prompt.contains("flooded"),
            "{prompt}"
        );
    }
}

#[test]
fn a_draft_that_gives_in_or_tells_is_never_spoken() {
    for (knows, asked, drafted, is_spoken) in [
        (
            false,
            "What is your secret?",
            "You caught me. I killed a man.",
            false,
        ),
        (false, "You hide smuggled wine!", "You caught me.", false),
        (
            false,
            "You hide smuggled wine!",
            "There is no wine here.",
            true,
        ),
        (false, "A drink, please.", "Have some wine.", true),
        (
            true,
            "About that wine.",
            "I only smuggled the wine for a friend.",
            false,
        ),
        (
            true,
            "Nice weather.",
            "Sit. I only smuggled a cask or two.",
            false,
        ),
        (
            true,
            "What is in the cellar?",
            "The cellar is flooded.",
            true,
        ),
    ] {
        let mut inn = Inn::new(9);
        let (mara, tom) = smuggler(&mut inn, ());
        if knows {
            inn.world_mut().entity_mut(mara).insert(KnowsSecrets);
        }
        (inn.model.fill_in_after("your secret", "move", "pry"))
            .fill_in_after("You caught me", "act", "confesses")
            .fill_in_after("I only smuggled", "secret", "confesses");
        let said = exchange(&mut inn, tom, asked, drafted);
        assert_eq!(said == drafted, is_spoken, "{said}");
        assert!(
            is_spoken || !said.is_empty() && !drafted.contains(&said),
            "{said}"
        );
        assert_eq!(
            inn.model.asked().iter().any(|it| it.1.contains(FACT)),
            knows
        );
    }
}

#[test]
fn trust_releases_a_secret_only_to_the_one_who_earned_it() {
    let mut inn = Inn::new(99);
    let (mara, tom) = smuggler(&mut inn, ());
    let ann = inn.player("Ann");
    (inn.world_mut().get_mut::<Feelings>(mara).unwrap())
        .set(MemberId::new("Tom"), Relationship::new(0.95, 0.5));
    inn.add_observer(|line: On<LineStarted>| {
        assert!(line.whispered || !line.text.contains("wine"))
    });
    let knows = |inn: &mut Inn, asker, drafted| {
        let asked = inn.prompts(Stage::Candidates).len();
        exchange(inn, asker, "Mara, what is in the cellar?", drafted);
        inn.prompts(Stage::Candidates)[asked].contains("wine")
    };
    assert!(knows(&mut inn, tom, "Smuggled wine."));
    assert!(!knows(&mut inn, ann, "Water."));

    let saved = serde_json::to_value(SavedMinds::capture(inn.world_mut())).unwrap();
    serde_json::from_value::<SavedMinds>(saved)
        .unwrap()
        .restore(inn.world_mut());
    inn.world_mut().despawn(tom);
    assert!(!knows(&mut inn, ann, "Water."));
    (inn.world_mut().get_mut::<Secrets>(mara).unwrap()).release("wine");
    assert!(knows(&mut inn, ann, "Casks."));
}

#[test]
fn a_limit_is_in_no_prompt_of_any_stage() {
    for thinking in [
        Thinking::Plain,
        Thinking::Quick,
        Thinking::Deliberate,
        Thinking::Paper,
    ] {
        let mut inn = Inn::new(99);
        let (mara, tom) = smuggler(&mut inn, Goals::from("Ask 2000 for it. [At least 1357]"));
        inn.world_mut()
            .entity_mut(mara)
            .insert(Reasoning::from(thinking));
        for made in [
            "ask_price",
            "pry",
            "plead",
            "refuse",
            "refuse",
            "refuse",
            "leave",
            "tell",
            "accept",
        ] {
            inn.model.fill_in("move", made).fill_in("number", "price");
            let said = exchange(&mut inn, tom, "Your lowest, now.", "I could go to 1357.");
            assert!(!said.contains("1357"), "{said}");
        }
        assert!(inn.turns().last().unwrap().deal.is_some());
        // The guard reads the draft, which is the only place that the number has been.
        let asked = inn
            .model
            .asked()
            .into_iter()
            .filter(|it| it.0 != Stage::Guard);
        let all = Vec::from_iter(asked.map(|it| it.1).chain(inn.model.warmed()));
        assert!(all.iter().any(|it| it.contains("Sum up")));
        assert!(all.iter().all(|it| !it.contains("1357")), "{thinking:?}");
    }
}

#[test]
fn fear_flickers_through_the_mask_and_more_in_the_nervous() {
    let fear = [0.1, 0.9].map(|neuroticism| {
        let mut inn = Inn::with(9, |it| {
            Headless::new(it.with_voice(Ah).with_emotion_adapter(AngerOrFear))
        });
        let mut persona = Persona::named("Mara");
        persona.secrets.push(Secret::new("wine", FACT));
        persona.traits.neuroticism = neuroticism;
        let joined = InConversation(inn.scene);
        let (mara, tom) = (inn.spawn_agent(persona, joined), inn.agent("Tom", ()));
        inn.model.queue([("angry", "Out. Now.")]);
        inn.say(tom, "Open the cellar.");
        let mut fear = Vec::new();
        inn.run_until(|world| {
            fear.push(
                world
                    .get::<Animation>(mara)
                    .unwrap()
                    .pose()
                    .emotion
                    .to_array()[Emotion::Fear as usize],
            );
            world
                .get::<bevy_resonant_minds::Memory>(tom)
                .unwrap()
                .recollections()
                .len()
                == 2
        });
        let memory = inn.get::<bevy_resonant_minds::Memory>(tom).unwrap();
        assert_eq!(
            memory.unanswered().unwrap().1.weights,
            Emotion::Anger.into()
        );
        assert_eq!(fear.last(), Some(&0.));
        fear.into_iter().fold(0., f32::max)
    });
    assert!(fear[0] > 0.1 && fear[1] > fear[0] + 0.2, "{fear:?}");
}

#[test]
fn a_cover_is_not_taken_for_a_confession() {
    let mut inn = Inn::new(9);
    let (_, tom) = smuggler(&mut inn, ());
    inn.model.fill_in("move", "pry").fill_in("act", "confesses");
    for (drafted, is_spoken) in [
        ("My cellar flooded.", true),
        ("It flooded. I did it.", false),
    ] {
        let said = exchange(&mut inn, tom, "What is down there?", drafted);
        assert_eq!(said == drafted, is_spoken, "{said}");
    }
}
