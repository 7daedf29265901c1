//! The store against a hub on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use resonant_mind::ErrorKind;
use resonant_store::{InstallStep, Store};
use tempfile::TempDir;

const BODY: &str = "0123456789";

fn hub(broken: usize) -> (Store, TempDir, Arc<Mutex<Vec<usize>>>) {
    hub_of(broken, |_| BODY)
}

/// Serves `body` of the request's number at every path. It records where each answer began, and
/// cuts the first `broken` short.
fn hub_of(
    broken: usize,
    body: fn(usize) -> &'static str,
) -> (Store, TempDir, Arc<Mutex<Vec<usize>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (folder, starts) = (
        tempfile::tempdir().unwrap(),
        Arc::<Mutex<Vec<usize>>>::default(),
    );
    let store =
        Store::new(folder.path()).with_hub(format!("http://{}", listener.local_addr().unwrap()));
    let seen = starts.clone();
    thread::spawn(move || {
        for (index, stream) in listener.incoming().enumerate() {
            let mut stream = stream.unwrap();
            let headers: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let range = headers.iter().find_map(|line| {
                line.strip_prefix("range: bytes=")?
                    .strip_suffix('-')?
                    .parse()
                    .ok()
            });
            let (whole, tag) = (body(index), format!("\"{}\"", body(index)));
            let is_stale = |line: &String| line.starts_with("if-range") && !line.ends_with(&tag);
            let range = range.filter(|_| !headers.iter().any(is_stale));
            let (status, start) = range.map_or((200, 0), |start| (206, start));
            seen.lock().unwrap().push(start);
            let body = &whole[start..if index < broken { 4 } else { whole.len() }];
            write!(
                stream,
                "HTTP/1.1 {status} OK\r\netag: {tag}\r\ncontent-length: {}\r\n\r\n{body}",
                whole.len() - start
            )
            .unwrap();
        }
    });
    (store, folder, starts)
}

#[test]
fn many_at_once_download_once_and_then_it_works_offline() {
    let (store, _folder, requests) = hub(0);
    let steps = Arc::<Mutex<Vec<InstallStep>>>::default();
    let seen = steps.clone();
    let store = store.with_progress(move |progress| seen.lock().unwrap().push(progress.step));
    let fetch =
        |store: &Store| fs::read_to_string(store.fetch_from_hub("a/b", "m.gguf").unwrap()).unwrap();
    thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| assert_eq!(fetch(&store), BODY))))
    });

    assert_eq!(fetch(&store.offline()), BODY);
    assert_eq!(*requests.lock().unwrap(), [0]);
    let steps = steps.lock().unwrap();
    assert!(steps.contains(&InstallStep::Downloading) && steps.last() == Some(&InstallStep::Ended));
}

#[test]
fn a_broken_download_installs_nothing_and_is_resumed() {
    let (store, _folder, requests) = hub(1);
    assert!(
        store
            .fetch_from_hub("a/b", "m.gguf")
            .unwrap_err()
            .to_string()
            .contains("broke off")
    );
    assert_eq!(
        store
            .clone()
            .offline()
            .fetch_from_hub("a/b", "m.gguf")
            .unwrap_err()
            .kind(),
        ErrorKind::ModelMissing
    );
    assert_eq!(
        fs::read_to_string(store.fetch_from_hub("a/b", "m.gguf").unwrap()).unwrap(),
        BODY
    );
    assert_eq!(*requests.lock().unwrap(), [0, 4]);
}

#[test]
fn any_shard_brings_them_all_and_gives_the_first() {
    let (store, _folder, requests) = hub(0);
    let fetch = |number| store.fetch_from_hub("a/b", &format!("q4/m-0000{number}-of-00003.gguf"));
    let first = fetch(2).unwrap();
    assert!(first.ends_with("m-00001-of-00003.gguf"));
    assert!(first.with_file_name("m-00003-of-00003.gguf").exists());
    assert_eq!(fetch(1).unwrap(), first);
    assert_eq!(requests.lock().unwrap().len(), 3);
}

#[test]
fn a_file_that_changed_on_the_hub_is_not_resumed() {
    let (store, _folder, _) = hub_of(1, |index| ["abcdefghij", BODY][index]);
    store.fetch_from_hub("a/b", "m.gguf").unwrap_err();
    let path = store.fetch_from_hub("a/b", "m.gguf").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), BODY);
    assert!(!path.with_added_extension("etag").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_and_the_next_try_works() {
    let (store, folder, _) = hub(1);
    store.fetch_from_hub("a/b", "m.gguf").unwrap_err();
    let staged = fs::read_dir(folder.path().join(".staging")).unwrap();
    let staged = staged.map(|it| it.unwrap().path()).find(|it| it.is_dir());
    let partial = staged.unwrap().join("m.gguf");
    fs::remove_file(&partial).unwrap();
    std::os::unix::fs::symlink("/dev/full", &partial).unwrap();

    let error = store.fetch_from_hub("a/b", "m.gguf").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.to_string().contains("No space left"), "{error}");

    fs::remove_file(partial).unwrap();
    let path = store.fetch_from_hub("a/b", "m.gguf").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), BODY);
}

#[test]
fn a_folder_that_cannot_be_written_is_named_and_the_next_try_works() {
    let (store, folder, requests) = hub(0);
    // Permissions would not stop a test that runs as root.
    let obstacle = folder.path().join(".staging");
    fs::write(&obstacle, "").unwrap();
    let error = store.fetch_from_hub("a/b", "m.gguf").unwrap_err();
    let expected = format!("cannot write to {}", folder.path().display());
    assert!(error.to_string().starts_with(&expected), "{error}");
    assert!(requests.lock().unwrap().is_empty());

    fs::remove_file(obstacle).unwrap();
    store.fetch_from_hub("a/b", "m.gguf").unwrap();
}

#[test]
fn a_bundle_has_what_was_asked_for_and_never_downloads() {
    let (store, folder, requests) = hub(0);
    let out = tempfile::tempdir().unwrap();
    let fill = |bundle: &Store| bundle.fetch_from_hub("a/b", "m.gguf").map(drop);
    let into_itself = store.bundle(folder.path(), fill).unwrap_err();
    assert_eq!(into_itself.kind(), ErrorKind::BadInput);
    store.bundle(out.path(), fill).unwrap();

    let shipped = Store::new(out.path());
    let path = shipped.fetch_from_hub("a/b", "m.gguf").unwrap();
    assert!(path.starts_with(out.path()) && !shipped.is_online());
    let lacking = shipped.fetch_from_hub("a/b", "other.gguf").unwrap_err();
    assert!(lacking.to_string().contains("downloads are off"));

    fs::write(&path, "damaged").unwrap();
    store.bundle(out.path(), fill).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), BODY);
    assert_eq!(*requests.lock().unwrap(), [0]);
}

#[test]
fn a_download_that_differs_from_its_pin_is_refused() {
    let (store, _folder, _) = hub(0);
    let error = store.fetch("minilm").unwrap_err();
    assert!(
        error.kind() == ErrorKind::ModelCorrupt && error.to_string().contains("pinned"),
        "{error}"
    );
    assert_eq!(
        store.offline().fetch("minilm").unwrap_err().kind(),
        ErrorKind::ModelMissing
    );
}

#[test]
fn a_damaged_file_is_named_and_can_be_repaired() {
    let (store, _folder, _) = hub(0);
    let path = store.fetch_from_hub("a/b", "m.gguf").unwrap();
    fs::write(&path, "9876543210").unwrap();
    let error = store.fetch_from_hub("a/b", "m.gguf").unwrap_err();
    assert!(
        error.kind() == ErrorKind::ModelCorrupt && error.to_string().contains("m.gguf"),
        "{error}"
    );

    store.repairing().fetch_from_hub("a/b", "m.gguf").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), BODY);
}

#[test]
fn a_hub_name_cannot_leave_the_folder() {
    let (store, _folder, requests) = hub(0);
    for path in ["../m.gguf", "a//b", "m.gguf?x", "..\\m", ""] {
        assert_eq!(
            store.fetch_from_hub("a/b", path).unwrap_err().kind(),
            ErrorKind::BadInput
        );
    }
    assert!(requests.lock().unwrap().is_empty());
}
