//! Which key a server or a service gets.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc,
    thread,
};

use crate::{ASSETS, Desk};

/// The heads of the requests that a command sends to a server that redirects them all. `{URL}` is
/// that server's, in the command and in the file `s.toml`.
fn heads_sent(command: &str, services: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, heads) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            sender.send(head.join("\n")).ok();
            let rest = "location: /elsewhere\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
            write!(stream, "HTTP/1.1 307 X\r\n{rest}").ok();
        }
    });
    let desk = Desk::new();
    fs::write(desk.path("s.toml"), services.replace("{URL}", &url)).unwrap();
    desk.output(
        &command.replace("{URL}", &url),
        "Hello.",
        &[("OPENAI_API_KEY", "for-openai"), ("MINE", "for-this-one")],
    );
    let heads = String::from_iter(heads.try_iter());
    assert!(
        !heads.contains("for-openai") && !heads.contains("/elsewhere"),
        "{heads}"
    );
    heads
}

#[test]
fn a_server_gets_only_the_key_that_was_named_for_it() {
    let chat = format!("chat|{ASSETS}/personas/mara.persona.ron|--thinking|plain|--server|{{URL}}");
    let unnamed = heads_sent(&chat, "");
    assert!(
        unnamed.contains("POST") && !unnamed.contains("Bearer"),
        "{unnamed}"
    );
    let named = heads_sent(&format!("{chat}|--key-variable|MINE"), "");
    assert!(named.contains("Bearer for-this-one"), "{named}");
}

#[test]
fn no_service_gets_a_key_that_was_not_named_for_it() {
    let converse = format!(
        "converse|{ASSETS}/scenarios/room.scenario.ron|--out|o|--turns|2|--model|tiny\
         |--thinking|plain|--services|s.toml"
    );
    let services = "
        speech = { kind = 'openai', url = '{URL}', model = 'any' }
        perception = { kind = 'openai', url = '{URL}' }";
    let mut heads = heads_sent(&converse, services);
    let say = "say|--text|Hi.|--out|a.wav|--services|s.toml";
    heads += &heads_sent(say, "speech = { kind = 'worker', url = '{URL}' }");
    for route in ["/audio/speech", "/audio/transcriptions", "/v1/speak"] {
        assert!(heads.contains(route), "{route} is not in {heads}");
    }
    assert!(!heads.contains("Bearer"), "{heads}");
}
