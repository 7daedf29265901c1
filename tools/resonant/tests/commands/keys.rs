//! Which key a `--server` gets.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc,
    thread,
};

use crate::{ASSETS, Desk};

/// The heads of the requests that one line of `chat` sends to a server that refuses them all.
fn heads_sent(flags: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (sender, heads) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            sender.send(head.join("\n")).ok();
            let refusal = b"HTTP/1.1 401 X\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
            stream.write_all(refusal).ok();
        }
    });
    Desk::new().output(
        &format!("chat|{ASSETS}/personas/mara.persona.ron|--thinking|plain|--server|{url}{flags}"),
        "Hello.",
        &[("OPENAI_API_KEY", "for-openai"), ("MINE", "for-this-one")],
    );
    heads.try_iter().collect()
}

#[test]
fn a_server_gets_only_the_key_that_was_named_for_it() {
    let unnamed = heads_sent("");
    assert!(
        unnamed.contains("POST") && !unnamed.contains("Bearer"),
        "{unnamed}"
    );
    let named = heads_sent("|--key-variable|MINE");
    assert!(
        named.contains("Bearer for-this-one") && !named.contains("for-openai"),
        "{named}"
    );
}
