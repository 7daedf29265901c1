use std::{
    collections::HashSet,
    fs,
    path::Path,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{SetViewVisibility, VisibilityClass},
    mesh::{PrimitiveTopology, morph::MorphWeights},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_resonant_minds::{
    Animation, Face, FacePose, FaceSettings, FaceTexturePlugin, Headless, MorphHead,
    MorphHeadPlugin, ShowsFace,
    face::{ARKIT_NAMES, FrameSource, Gesture, Pose},
    mind::Frame,
    prelude::*,
};

use crate::inn::{Ah, Inn};

const POINTS: &str = "\u{feff}{ \"version\": 1,\r\n\"points\": {\r\n\
    \"left_eye_outer\": [44, 50], \"right_eye_outer\": [84, 50],\r\n\
    \"mouth_left\": [54, 78], \"mouth_right\": [74, 78] } }\r\n";

/// A picture with no face in it.
fn write_wall(path: &Path) {
    let shade = |x: u32, y: u32| image::Rgb([x as u8 * 2, y as u8 * 2, 120]);
    image::RgbImage::from_fn(128, 128, shade)
        .save(path)
        .unwrap();
}

fn small(mut inn: Inn) -> Inn {
    inn.insert_resource(FaceSettings::default().with_resolution(96));
    inn
}

fn portrayed(inn: &mut Inn, portrait: &str) -> Entity {
    let mut persona = Persona::named("Mara");
    persona.portrait = Some(portrait.into());
    inn.spawn_agent(persona, TalkingHead::default())
}

fn face(inn: &Inn, agent: Entity) -> Arc<dyn FrameSource> {
    inn.get::<Face>(agent).unwrap().0.clone()
}

pub fn draw(inn: &Inn, agent: Entity, emotion: Emotion) -> Frame {
    let mut frame = Frame::default();
    face(inn, agent).draw(0., &Pose::feeling(emotion.into()), &mut frame);
    frame
}

fn moves(inn: &Inn, agent: Entity) -> bool {
    draw(inn, agent, Emotion::Neutral) != draw(inn, agent, Emotion::Surprise)
}

fn last_failure(inn: &Inn) -> String {
    inn.failures()
        .last()
        .map(|failure| failure.error.to_string())
        .unwrap_or_default()
}

/// The file watcher and the painters run on real time.
pub fn wait_for(inn: &mut Inn, done: impl Fn(&Inn) -> bool) {
    let happened = (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        inn.run_to_rest();
        done(inn)
    });
    assert!(happened, "{:?}", inn.failures());
}

#[test]
fn corrections_beside_an_asset_apply_as_they_are_written_broken_and_removed() {
    let folder = tempfile::tempdir().unwrap();
    write_wall(&folder.path().join("wall.png"));
    fs::write(
        folder.path().join("mara.persona.ron"),
        r#"(name: "Mara", portrait: "wall.png")"#,
    )
    .unwrap();
    let assets = AssetPlugin {
        file_path: folder.path().to_str().unwrap().into(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    let mut inn = small(Inn::with(1, |models| Headless::with_assets(models, assets)));
    let agent = Agent::new(inn.world().load_asset("mara.persona.ron"));
    let mara = inn.world_mut().spawn((agent, TalkingHead::default())).id();
    wait_for(&mut inn, |inn| inn.get::<Face>(mara).is_some());
    assert!(inn.failures().is_empty() && !moves(&inn, mara));

    let file = folder.path().join("wall.png.face.json");
    fs::write(&file, POINTS).unwrap();
    wait_for(&mut inn, |inn| moves(inn, mara));

    fs::write(&file, POINTS.replace("mouth_left", "mouth_lfet")).unwrap();
    wait_for(&mut inn, |inn| {
        ["wall.png.face.json", "mouth_lfet", "line 4"]
            .iter()
            .all(|part| last_failure(inn).contains(part))
    });

    fs::write(&file, POINTS).unwrap();
    wait_for(&mut inn, |inn| moves(inn, mara));
    fs::remove_file(&file).unwrap();
    wait_for(&mut inn, |inn| !moves(inn, mara));
}

#[test]
fn corrections_beside_a_plain_file_are_read_afresh_for_each_agent() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("wall.png");
    write_wall(&picture);
    let mut inn = small(Inn::new(1));
    for (text, fault) in [
        (POINTS.into(), None),
        (
            POINTS.replace("[44,", "[444,"),
            Some("`left_eye_outer` at [444"),
        ),
        (POINTS.replace(": 1,", ": 2,"), Some("version 2")),
    ] {
        fs::write(folder.path().join("wall.png.face.json"), text).unwrap();
        let mara = portrayed(&mut inn, picture.to_str().unwrap());
        inn.run_to_rest();
        let failure = last_failure(&inn);
        assert_eq!(moves(&inn, mara), fault.is_none(), "{failure}");
        assert!(
            fault.is_none_or(
                |cause| failure.contains(cause) && failure.contains("wall.png.face.json")
            ),
            "{failure}"
        );
    }
}

#[test]
fn one_rig_serves_a_crowd_and_outlives_it_until_the_resolution_changes() {
    let mut inn = small(Inn::new(1));
    let crowd = ["P002", "P005", "P006", "P002", "P006"]
        .map(|id| portrayed(&mut inn, &format!("stock:{id}")));
    inn.run_to_rest();
    let rigs = crowd.map(|agent| Arc::downgrade(&face(&inn, agent)));
    assert!(rigs[0].ptr_eq(&rigs[3]) && rigs[2].ptr_eq(&rigs[4]) && !rigs[0].ptr_eq(&rigs[1]));

    for agent in crowd {
        inn.world_mut().despawn(agent);
    }
    inn.run_to_rest();
    let again = portrayed(&mut inn, "stock:P002");
    inn.update();
    assert!(Arc::downgrade(&face(&inn, again)).ptr_eq(&rigs[0]));
    assert_eq!(draw(&inn, again, Emotion::Neutral).width(), 96);

    inn.world_mut().resource_mut::<FaceSettings>().resolution = 64;
    inn.run_to_rest();
    assert_eq!(draw(&inn, again, Emotion::Neutral).width(), 64);
}

/// Notes the time and the buffer of each frame.
#[derive(Debug, Default)]
struct Log {
    frames: Mutex<Vec<(f64, usize)>>,
    /// If there is one, each frame waits for a message or for its end.
    gate: Option<Mutex<mpsc::Receiver<()>>>,
}

impl Log {
    fn take(&self) -> Vec<(f64, usize)> {
        std::mem::take(&mut self.frames.lock().unwrap())
    }
}

impl FrameSource for Log {
    fn draw(&self, time: f64, _: &Pose, frame: &mut Frame) {
        let reused = frame.pixels().len();
        frame.canvas(2, 2);
        self.frames.lock().unwrap().push((time, reused));
        if let Some(gate) = &self.gate {
            gate.lock().unwrap().recv().ok();
        }
    }
}

fn logged(log: Log) -> (Inn, Entity, Arc<Log>) {
    let (mut inn, log) = (Inn::new(1), Arc::new(log));
    inn.init_asset::<Image>().add_plugins(FaceTexturePlugin);
    let mara = inn.spawn_agent(
        Persona::named("Mara"),
        (TalkingHead::default(), Face(log.clone())),
    );
    inn.run_to_rest();
    (inn, mara, log)
}

fn texture(inn: &Inn, agent: Entity) -> &Handle<Image> {
    inn.get::<TalkingHead>(agent).unwrap().image()
}

fn step(inn: &mut Inn) {
    inn.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
        50,
    )))
    .update();
}

/// The frames that are drawn in half a second.
fn frames(inn: &mut Inn, log: &Log) -> Vec<(f64, usize)> {
    // The first steps settle what the test has just changed.
    for number in 0..12 {
        step(inn);
        inn.run_to_rest();
        if number == 1 {
            log.take();
        }
    }
    log.take()
}

#[test]
fn a_face_is_drawn_only_while_something_may_show_it() {
    let (mut inn, mara, log) = logged(Log::default());
    assert_eq!(frames(&mut inn, &log), []);
    assert_eq!(inn.world().resource::<Assets<Image>>().len(), 0);

    let node = ImageNode::new(texture(&inn, mara).clone());
    let node = inn
        .world_mut()
        .spawn((node, InheritedVisibility::HIDDEN))
        .id();
    assert_ne!(frames(&mut inn, &log), [], "held by something unknown");
    inn.world_mut().entity_mut(node).insert(ShowsFace(mara));
    assert_eq!(frames(&mut inn, &log), [], "hidden");
    let elsewhere = texture(&inn, mara).clone();
    assert_ne!(frames(&mut inn, &log), [], "also held elsewhere");
    drop(elsewhere);
    inn.world_mut()
        .entity_mut(node)
        .insert(InheritedVisibility::VISIBLE);
    assert_ne!(frames(&mut inn, &log), [], "visible");
    inn.world_mut()
        .entity_mut(node)
        .insert(VisibilityClass::default());
    assert_eq!(
        frames(&mut inn, &log),
        [],
        "culled, as a mesh or a sprite is"
    );
    inn.world_mut()
        .get_mut::<ViewVisibility>(node)
        .unwrap()
        .set_visible();
    assert_ne!(frames(&mut inn, &log), [], "on camera");
    inn.world_mut().despawn(node);
    assert_eq!(frames(&mut inn, &log), [], "dropped");

    let id = texture(&inn, mara).id();
    assert_ne!(frames(&mut inn, &log), [], "known by its id");
    assert!(inn.world().resource::<Assets<Image>>().contains(id));
}

#[test]
fn frames_come_at_the_set_rate_in_buffers_that_are_reused() {
    let (mut inn, mara, log) = logged(Log::default());
    let _shown = texture(&inn, mara).clone();
    frames(&mut inn, &log);
    for rate in [4, 10] {
        inn.insert_resource(FaceSettings::default().with_frame_rate(rate));
        let frames = frames(&mut inn, &log);
        let numbers: HashSet<_> = frames
            .iter()
            .map(|(time, _)| (time * f64::from(rate)) as u32)
            .collect();
        assert_eq!(frames.len(), numbers.len(), "{frames:?}");
        assert!(frames.len().abs_diff(rate as usize / 2) <= 1, "{frames:?}");
        assert!(frames.iter().all(|&(_, reused)| reused == 16));
    }
}

#[test]
fn frames_that_fall_due_behind_a_slow_one_are_dropped() {
    let (open, gate) = mpsc::channel();
    let (mut inn, mara, log) = logged(Log {
        gate: Some(gate.into()),
        ..default()
    });
    let _shown = texture(&inn, mara).clone();
    step(&mut inn);
    while log.take().is_empty() {
        thread::sleep(Duration::from_millis(1));
    }
    (0..20).for_each(|_| step(&mut inn));
    drop(open);
    inn.run_to_rest();
    let frames = log.take();
    assert!(matches!(frames[..], [(time, _)] if time > 1.), "{frames:?}");
}

fn with_meshes() -> Inn {
    let mut inn = Inn::with(1, |models| Headless::new(models.with_voice(Ah)));
    inn.init_asset::<Mesh>().add_plugins(MorphHeadPlugin);
    inn
}

/// Every target starts at a half.
fn add_mesh(inn: &mut Inn, parent: Entity, names: &[&str]) -> Entity {
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_morph_target_names(names.iter().map(|&name| name.into()).collect());
    let mesh = inn.world_mut().resource_mut::<Assets<Mesh>>().add(mesh);
    let weights = MorphWeights::new(vec![0.5; names.len()], Some(mesh)).unwrap();
    let node = inn.world_mut().spawn(weights).id();
    inn.world_mut().spawn(ChildOf(parent)).add_child(node);
    node
}

fn weights(inn: &Inn, mesh: Entity) -> &[f32] {
    inn.get::<MorphWeights>(mesh).unwrap().weights()
}

#[test]
fn each_mesh_speaks_with_its_visemes_or_else_with_its_jaw() {
    let mut inn = with_meshes();
    let head = MorphHead::default()
        .with_target("Gape", "jawOpen")
        .with_target("Typo", "jawOpne");
    let mara = inn.agent("Mara", (head, FacePose::default()));
    inn.run_until(|world| world.get::<Member>(mara).is_some());
    let skin = add_mesh(
        &mut inn,
        mara,
        &["blendShape1.Jaw_Open", "viseme_aa", "Overweight"],
    );
    let teeth = add_mesh(&mut inn, mara, &["Gape", "eyeBlink"]);
    let hidden = add_mesh(&mut inn, mara, &["jawOpen"]);
    inn.world_mut()
        .entity_mut(hidden)
        .insert(Visibility::Hidden);
    inn.say(mara, "Ah.");
    assert!(inn.run_until(|world| {
        let pose = world.get::<FacePose>(mara).unwrap();
        pose.viseme_weights()
            .any(|(name, weight)| name == "aa" && weight > 0.8)
    }));

    let pose = inn.get::<FacePose>(mara).unwrap();
    let (_, jaw) = pose
        .arkit_weights()
        .find(|(name, _)| *name == "jawOpen")
        .unwrap();
    assert!(matches!(*weights(&inn, skin), [0., aa, 0.5] if aa > 0.8));
    assert!(jaw > 0.2 && weights(&inn, teeth)[0] == jaw);
    assert_eq!(weights(&inn, hidden), [0.5]);

    let missing = inn.get::<MorphHead>(mara).unwrap().missing();
    let listed = |name: &str| missing.iter().any(|missing| missing == name);
    assert!(listed("tongueOut") && listed("Typo") && listed("jawOpne"));
    assert!(!listed("jawOpen") && !listed("eyeBlinkRight"));
    assert_eq!(missing.len(), 52 - 3 + 2);
}

#[test]
fn a_whole_head_smiles_once_and_nods_downwards() {
    let mut inn = with_meshes();
    let mara = inn.spawn_agent(
        Persona::named("Mara"),
        (MorphHead::default(), FacePose::default()),
    );
    let mesh = add_mesh(
        &mut inn,
        mara,
        &[&ARKIT_NAMES[..], &["mouthSmile"]].concat(),
    );
    inn.run_to_rest();
    let mut animation = inn.world_mut().get_mut::<Animation>(mara).unwrap();
    animation.feel(Emotion::Happiness.into());
    animation.gesture(Gesture::Nod);
    let lowest = (0..16).map(|_| {
        step(&mut inn);
        (inn.get::<FacePose>(mara).unwrap().head_rotation() * Vec3::Z).y
    });
    assert!(lowest.fold(0., f32::min) < -0.07);

    let pose = inn.get::<FacePose>(mara).unwrap();
    assert!(
        pose.arkit_weights()
            .any(|(name, weight)| name == "mouthSmileLeft" && weight > 0.8)
    );
    assert_eq!(weights(&inn, mesh), [&pose.arkit()[..], &[0.5]].concat());
    assert!(inn.get::<MorphHead>(mara).unwrap().missing().is_empty());
}
