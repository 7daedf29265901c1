//! A conversation through a real `llama-server`.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
};

use resonant_language::{EmbeddedModel, ServerModel};
use resonant_mind::{Author, ErrorKind, Observation, Segment, Text};
use resonant_store::Store;

use crate::{call, identity, line, load, propose, view};

/// Runs a program until its own input closes, which happens even if the tests are killed.
const TETHER: &str =
    r#"exec 3<&0; "$@" & server=$!; (read _ <&3; kill -9 $server) >/dev/null 2>&1 & wait $server"#;

struct LlamaServer {
    tether: Child,
    url: String,
}

impl LlamaServer {
    fn start(model: &Path) -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/llama-server");
        let found = Command::new(script).output().unwrap();
        assert!(
            found.status.success(),
            "{}",
            String::from_utf8_lossy(&found.stderr)
        );
        let program = String::from_utf8(found.stdout).unwrap();
        // One slot reads a stage's shared prompt once. One thread cannot be stalled by another.
        let options = "--host 127.0.0.1 --port 0 --threads 1 --parallel 1 -c 2048 --model";
        let mut tether = Command::new("sh")
            .args(["-c", TETHER, "sh", program.trim()])
            .args(options.split(' '))
            .arg(model)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(tether.stderr.take().unwrap())
            .split(b'\n')
            .map_while(Result::ok);
        let mut said = String::new();
        let url = log.find_map(|line| {
            let line = String::from_utf8_lossy(&line);
            said += &format!("{line}\n");
            let address = line
                .split_once("listening on ")?
                .1
                .split_whitespace()
                .next()?;
            Some(format!("{address}/v1"))
        });
        thread::spawn(|| log.for_each(drop));
        let url = url.unwrap_or_else(|| panic!("llama-server did not start:\n{said}"));
        Self { tether, url }
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.tether.wait().ok();
    }
}

#[tokio::test]
async fn two_agents_deliberate_through_llama_server() {
    let fetch = || EmbeddedModel::new("tiny").fetch(&Store::default()).unwrap();
    let server = LlamaServer::start(&thread::spawn(fetch).join().unwrap());
    let settings = ServerModel::new(&server.url, "tiny").with_key("");
    // A weak model rambles, and this build writes slowly.
    let model = load(settings.with_concurrency(1).with_field("max_tokens", 40));

    let mut views = [view("Mara", "Tom"), view("Tom", "Mara")];
    let mut heard = String::from("Have you a room for the night?");
    for _ in 0..3 {
        let [speaker, listener] = &mut views;
        let partner = identity(&listener.persona.name);
        speaker.history.hear(partner, Observation::of_words(&heard));
        let proposal = propose(&model, speaker.clone(), 2).await.unwrap();
        assert!(proposal.estimate.is_some());
        heard.clone_from(&proposal.line.text);
        assert!(heard.contains(char::is_alphabetic), "{proposal:?}");
        speaker.history.say(proposal.line, None);
        views.reverse();
    }

    let call = call();
    line(&model, call.clone()).await.unwrap();
    let used = call.meter.total();
    assert!(
        used.read > 0 && used.cached > 0 && used.written > 0,
        "{used:?}"
    );

    let mut long = call;
    let words = Text::from_iter([Segment::Untrusted("word ".repeat(3000))]);
    long.prompt.push(Author::User, words);
    assert_eq!(
        line(&model, long).await.unwrap_err().kind(),
        ErrorKind::ContextFull
    );
}
