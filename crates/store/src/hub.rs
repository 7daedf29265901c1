use std::{
    env,
    error::Error as _,
    fs::{self, File},
    io::{Read, Write},
    iter,
    path::Path,
    time::Duration,
};

use reqwest::{
    StatusCode,
    blocking::Client,
    header::{ETAG, IF_RANGE, RANGE},
};
use resonant_mind::{Error, ErrorKind};

use crate::Quitting;

pub(crate) const HUGGING_FACE: &str = "https://huggingface.co";
/// How long the hub may stay silent before the download fails.
const PATIENCE: Duration = Duration::from_secs(300);

/// The user's token is for Hugging Face, so a mirror never gets it.
pub(crate) fn token_for(hub: &str) -> Option<String> {
    let token = env::var("HF_TOKEN").ok().filter(|_| hub == HUGGING_FACE)?;
    Some(token.trim().to_owned()).filter(|it| !it.is_empty())
}

/// Downloads `url`, carrying on from whatever `path` already holds. `token` is sent only if the hub
/// asks for one. `report` gets the bytes so far and the bytes in all.
pub(crate) fn download(
    url: &str,
    token: Option<&str>,
    path: &Path,
    report: &dyn Fn(u64, u64),
) -> Result<(), Error> {
    let unwritable = || ErrorKind::Io.about(path.display());
    let unreachable = |cause: reqwest::Error| {
        let root = iter::successors(cause.source(), |&cause| cause.source()).last();
        let cause = root.map_or_else(|| cause.to_string(), ToString::to_string);
        Error::new(
            ErrorKind::ModelMissing,
            format!("cannot download {url}: {cause}"),
        )
    };

    let open = File::options().create(true).append(true).open(path);
    let mut file = open.map_err(unwritable())?;
    let mut done = file.metadata().map_err(unwritable())?.len();
    let client = Client::builder().timeout(PATIENCE).build();
    let mut request = client.map_err(unreachable)?.get(url);
    // With it, a file that has changed on the hub since is sent whole.
    let tag_path = path.with_added_extension("etag");
    if done > 0 {
        request = request.header(RANGE, format!("bytes={done}-"));
        if let Ok(tag @ [_, ..]) = fs::read(&tag_path).as_deref() {
            request = request.header(IF_RANGE, tag);
        }
    }
    let finish = || {
        fs::remove_file(&tag_path).ok();
        Ok(())
    };
    // reqwest drops it from a redirect to another host.
    let signed = token.and_then(|token| Some(request.try_clone()?.bearer_auth(token)));
    let mut response = request.send().map_err(unreachable)?;
    if let Some(signed) = signed.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
        response = signed.send().map_err(unreachable)?;
    }
    match response.status() {
        StatusCode::RANGE_NOT_SATISFIABLE => return finish(),
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => {
            file = File::create(path).map_err(unwritable())?;
            done = 0;
            let tag = response.headers().get(ETAG).map(|tag| tag.as_bytes());
            fs::write(&tag_path, tag.unwrap_or_default()).map_err(unwritable())?;
        }
        status => {
            let advice = match status {
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                    ". If the model is gated, accept its terms and put your token in HF_TOKEN"
                }
                _ => "",
            };
            let message = format!("cannot download {url}: the hub answered {status}{advice}");
            return Err(Error::new(ErrorKind::ModelMissing, message));
        }
    }

    let total = response.content_length().map_or(0, |rest| done + rest);
    let mut buffer = vec![0; 1 << 20];
    loop {
        Quitting::check()?;
        let length = response.read(&mut buffer).map_err(
            ErrorKind::ModelMissing.about(format_args!("the download of {url} broke off")),
        )?;
        if length == 0 {
            return finish();
        }
        file.write_all(&buffer[..length]).map_err(unwritable())?;
        done += length as u64;
        report(done, total);
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        net::TcpListener,
        thread::{self, JoinHandle},
    };

    use super::*;

    /// Gives each answer once, and then tells which requests were signed.
    fn host(answers: Vec<String>) -> (String, JoinHandle<Vec<bool>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/m.gguf", listener.local_addr().unwrap());
        let answer = move |answer| {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = String::from_iter(lines.take_while(|line| !line.is_empty()));
            let rest = "connection: close\r\ncontent-length: 2\r\n\r\nok";
            write!(stream, "HTTP/1.1 {answer}\r\n{rest}").unwrap();
            head.contains("Bearer hf_mine")
        };
        let serve = || answers.into_iter().map(answer).collect();
        (url, thread::spawn(serve))
    }

    #[test]
    fn a_gated_model_gets_the_token_and_the_host_of_its_files_does_not() {
        let (files, at_files) = host(vec!["200 OK".into()]);
        let moved = format!("302 Found\r\nlocation: {files}");
        let (hub, at_hub) = host(vec!["401 No".into(), moved]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("m.gguf");
        download(&hub, Some("hf_mine"), &path, &|_, _| ()).unwrap();
        assert_eq!(fs::read(path).unwrap(), b"ok");
        assert_eq!(at_hub.join().unwrap(), [false, true]);
        assert_eq!(at_files.join().unwrap(), [false]);
    }
}
