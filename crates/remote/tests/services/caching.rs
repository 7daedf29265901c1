use std::{fs, path::Path};

use resonant_mind::ErrorKind;
use resonant_remote::{CacheSettings, ServiceKind, Services, protocol::Blob};
use serde_json::json;

use crate::mock::{Mock, say, shot, square, wav};

fn cached(mock: &Mock, folder: &Path, change: impl FnOnce(&mut CacheSettings)) -> Services {
    let mut services = Services::default();
    services.speech = Some(mock.service(ServiceKind::Worker));
    services.video = Some(mock.service(ServiceKind::Worker));
    change(services.cache.insert(CacheSettings::new(folder)));
    services
}

/// It answers for speech and for video alike.
fn worker(seconds: f32) -> Mock {
    let frames = vec![Blob::jpeg(&square(64, 9)).unwrap(); 25];
    Mock::json(json!({ "audio": Blob(wav(seconds, 48_000)), "fps": 25, "frames": frames }))
}

fn files(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut files = Vec::from_iter(files);
    files.sort();
    files
}

#[test]
fn a_baked_line_needs_no_service_and_no_other_is_asked_for() {
    let (folder, baker, unasked) = (tempfile::tempdir().unwrap(), worker(1.), worker(1.));
    let perform = |services: &Services, text| {
        services.video()?.unwrap().film(&shot(1.))?;
        say(&*services.voice(None)?.unwrap(), text)
    };
    let baked = perform(&cached(&baker, folder.path(), |_| ()), "Halt!").unwrap();
    let shipped = cached(&unasked, folder.path(), |it| it.baked = true);
    assert_eq!(perform(&shipped, "Halt!").unwrap(), baked);
    assert_eq!(
        perform(&shipped, "Go.").unwrap_err().kind(),
        ErrorKind::NotBaked
    );
    assert_eq!((baker.requests().len(), unasked.requests().len()), (2, 0));
}

#[test]
fn a_folder_that_was_baked_with_version_1_still_plays() {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/baked-1"));
    let services = cached(&worker(0.1), folder, |it| it.baked = true);
    let speech = say(&*services.voice(None).unwrap().unwrap(), "Oh.").unwrap();
    assert_eq!(speech.audio.seconds(), 0.1);
}

#[test]
fn the_longest_unused_goes_first_and_a_damaged_one_is_made_again() {
    let (folder, mock) = (tempfile::tempdir().unwrap(), worker(3.));
    fs::write(folder.path().join("notes.txt"), vec![0; 2 << 20]).unwrap();
    let services = cached(&mock, folder.path(), |it| it.megabytes = 1);
    let voice = services.voice(None).unwrap().unwrap();
    let asks = |text| {
        // File times are coarse.
        std::thread::sleep(std::time::Duration::from_millis(20));
        let before = mock.requests().len();
        say(&*voice, text).unwrap();
        mock.requests().len() > before
    };
    // Two fit.
    assert_eq!(
        ["A.", "B.", "A.", "C.", "A.", "B."].map(asks),
        [true, true, false, true, false, true]
    );
    let mut files = files(folder.path());
    assert_eq!(
        (files.pop().unwrap().as_str(), files.len()),
        ("notes.txt", 2)
    );
    files
        .iter()
        .for_each(|it| fs::write(folder.path().join(it), "{").unwrap());
    assert_eq!(["A.", "A."].map(asks), [true, false]);
}

#[test]
fn two_workers_keep_their_own_performances_in_one_folder() {
    let (folder, workers) = (tempfile::tempdir().unwrap(), [worker(1.), worker(2.)]);
    for baked in [false, false, true] {
        let seconds = workers.each_ref().map(|mock| {
            let services = cached(mock, folder.path(), |it| it.baked = baked);
            let speech = say(&*services.voice(None).unwrap().unwrap(), "Halt, you!");
            speech.unwrap().audio.seconds()
        });
        assert_eq!(seconds, [1., 2.]);
    }
    assert_eq!(workers.map(|it| it.requests().len()), [1, 1]);
}
