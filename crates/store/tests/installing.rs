//! The store against a hub on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use resonant_mind::ErrorKind;
use resonant_store::{Step, Store};
use tempfile::TempDir;

const BODY: &str = "0123456789";

/// Serves [`BODY`] at every path. It records where each request began, and cuts the first
/// `broken` answers short.
fn hub(broken: usize) -> (Store, TempDir, Arc<Mutex<Vec<usize>>>) {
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
            let (status, start) = range.map_or((200, 0), |start| (206, start));
            seen.lock().unwrap().push(start);
            let body = &BODY[start..if index < broken { 4 } else { BODY.len() }];
            write!(
                stream,
                "HTTP/1.1 {status} OK\r\ncontent-length: {}\r\n\r\n{body}",
                BODY.len() - start
            )
            .unwrap();
        }
    });
    (store, folder, starts)
}

#[test]
fn many_at_once_download_once_and_then_it_works_offline() {
    let (store, _folder, requests) = hub(0);
    let steps = Arc::<Mutex<Vec<Step>>>::default();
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
    assert!(steps.contains(&Step::Downloading) && steps.last() == Some(&Step::Ended));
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
