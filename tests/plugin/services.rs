use std::{io::Write, net::TcpListener, sync::Arc, thread};

use bevy::prelude::*;
use bevy_resonant_minds::{
    FaceTexturePlugin, Headless,
    face::{FrameSource, Pose, Shot, VideoGenerator},
    mind::{Error, Frame},
    prelude::*,
    services::{Service, ServiceKind, Services},
};

use crate::inn::{Ah, Inn, gauge};

/// One blue pixel, as green as its time is late. It cannot film anger.
#[derive(Debug)]
struct Stopwatch;

impl VideoGenerator for Stopwatch {
    fn film(&self, shot: &Shot) -> Result<Arc<dyn FrameSource>, Error> {
        match shot.emotion.strongest() {
            Emotion::Anger => Err(Error::new(ErrorKind::ServerUnreachable, "it is late")),
            _ => Ok(Arc::new(Self)),
        }
    }
}

impl FrameSource for Stopwatch {
    fn draw(&self, time: f64, _: &Pose, frame: &mut Frame) {
        frame
            .canvas(1, 1)
            .copy_from_slice(&[0, (time * 100.) as u8, 255, 255]);
    }
}

/// Each pixel that the texture showed while `line` was said.
fn watch(inn: &mut Inn, agent: Entity, line: Line) -> Vec<Vec<u8>> {
    inn.say(agent, line);
    let mut shown = Vec::new();
    inn.run_until(|world| {
        let image = world.get::<TalkingHead>(agent).unwrap().image();
        let image = world.resource::<Assets<Image>>().get(image);
        shown.extend(image.and_then(|it| it.data.clone()));
        false
    });
    shown.dedup();
    shown
}

#[test]
fn video_fills_the_texture_in_step_and_the_animated_face_carries_a_line_that_has_none() {
    let mut inn = Inn::with(9, |it| {
        Headless::new(it.with_voice(Ah).with_video(Stopwatch))
    });
    inn.init_asset::<Image>().add_plugins(FaceTexturePlugin);
    let mara = inn.agent("Mara", gauge());
    inn.player("Tom");

    let filmed = watch(&mut inn, mara, "One. Two.".into());
    let times = Vec::from_iter(filmed.iter().filter(|it| it[2] == 255).map(|it| it[1]));
    let sentences = Vec::from_iter(times.chunk_by(|a, b| a < b));
    assert_eq!(sentences.len(), 2, "{times:?}");
    assert!(
        sentences
            .iter()
            .all(|it| it[0] <= 8 && (92..=108).contains(it.last().unwrap())),
        "{times:?}"
    );

    let animated = watch(
        &mut inn,
        mara,
        Line::new("Out.").with_weights(Emotion::Anger.into()),
    );
    assert!(animated.iter().any(|it| it[0] > 128) && animated.last().unwrap()[2] == 0);
    assert_eq!((inn.turns().len(), inn.failures().len()), (2, 1));
}

#[test]
fn the_embedded_voice_steps_in_for_a_service_that_refuses_and_the_game_is_told_once() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            // The client gives up on an answer that comes before its request has gone.
            stream.peek(&mut [0]).unwrap();
            stream
                .write_all(b"HTTP/1.1 402 X\r\ncontent-length: 0\r\n\r\n")
                .unwrap();
            std::io::copy(&mut stream, &mut std::io::sink()).ok();
        }
    });
    let mut services = Services::default();
    services.speech = Some(Service::new(ServiceKind::OpenAi).with_url(url));
    let mut inn = Inn::with(3, |it| {
        Headless::new(it.with_voice(Ah).with_services(&services).unwrap())
    });
    inn.agent("Mara", ());
    inn.agent("Tom", ());
    inn.run_to_rest();

    // That voice reads any text as its own name.
    let spoken = Vec::from_iter(inn.turns().iter().map(|it| it.spoken.as_str()));
    assert!(
        spoken.len() == 3 && spoken.iter().all(|it| ["low", "high"].contains(it)),
        "{spoken:?}"
    );
    let [failure] = inn.failures() else {
        panic!("{:?}", inn.failures())
    };
    assert_eq!(
        (failure.error.kind(), failure.lost_turn_in),
        (ErrorKind::ServerRefused, None)
    );
}
