use bevy::prelude::*;
use bevy_resonant_minds::{Headless, VrmHead, VrmHeadPlugin, prelude::*};
use bevy_vrm1::prelude::*;

use crate::inn::{Ah, AngerOrFear, Inn};

/// The greatest weight that each expression was given.
#[derive(Default, Resource)]
struct Peaks(std::collections::BTreeMap<String, f32>);

#[test]
fn a_vrm_below_an_agent_gets_the_expressions_that_it_has_and_turns_its_head() {
    let mut inn = Inn::with(1, |it| {
        Headless::new(it.with_voice(Ah).with_emotion_adapter(AngerOrFear))
    });
    inn.add_plugins(VrmHeadPlugin).init_resource::<Peaks>();
    inn.add_observer(|set: On<ModifyExpressions>, mut peaks: ResMut<Peaks>| {
        for (name, &weight) in &set.weights {
            let peak = peaks.0.entry(name.to_string()).or_default();
            *peak = peak.max(weight);
        }
    });
    let mara = inn.agent("Mara", (VrmHead::default(), Transform::default()));
    let known = ["aa", "ou", "angry", "happy"].map(|it| (it.into(), Entity::PLACEHOLDER));
    let model = (
        ExpressionEntityMap(known.into()),
        Transform::default(),
        ChildOf(mara),
    );
    let model = inn.world_mut().spawn(model).id();
    let neck = inn
        .world_mut()
        .spawn((Transform::default(), ChildOf(model)))
        .id();
    let head = (
        Transform::default(),
        RestTransform::default(),
        ChildOf(neck),
    );
    let head = inn.world_mut().spawn(head).id();
    inn.world_mut()
        .entity_mut(model)
        .insert(HeadBoneEntity(head));
    inn.say(mara, Line::new("Out.").with_emotion("angry"));
    inn.run_to_rest();

    let peaks = inn.world().resource::<Peaks>().0.iter();
    let raised = Vec::from_iter(peaks.map(|(name, &peak)| (name.as_str(), peak > 0.5)));
    assert_eq!(
        raised,
        [
            ("aa", true),
            ("angry", true),
            ("happy", false),
            ("ou", false)
        ]
    );
    assert_ne!(inn.get::<Transform>(head).unwrap().rotation, Quat::IDENTITY);
}
