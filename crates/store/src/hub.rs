use std::{
    error::Error as _,
    fs::File,
    io::{Read, Write},
    iter,
    path::Path,
    time::Duration,
};

use reqwest::{StatusCode, blocking::Client, header::RANGE};
use resonant_mind::{Error, ErrorKind};

/// How long the hub may stay silent before the download fails.
const PATIENCE: Duration = Duration::from_secs(300);

/// Downloads `url`, carrying on from whatever `path` already holds. `report` gets the bytes so far
/// and the bytes in all.
pub(crate) fn download(url: &str, path: &Path, report: &dyn Fn(u64, u64)) -> Result<(), Error> {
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
    if done > 0 {
        request = request.header(RANGE, format!("bytes={done}-"));
    }
    let mut response = request.send().map_err(unreachable)?;
    match response.status() {
        StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => {
            file = File::create(path).map_err(unwritable())?;
            done = 0;
        }
        status => {
            let message = format!("cannot download {url}: the hub answered {status}");
            return Err(Error::new(ErrorKind::ModelMissing, message));
        }
    }

    let total = response.content_length().map_or(0, |rest| done + rest);
    let mut buffer = vec![0; 1 << 20];
    loop {
        let length = response.read(&mut buffer).map_err(
            ErrorKind::ModelMissing.about(format_args!("the download of {url} broke off")),
        )?;
        if length == 0 {
            return Ok(());
        }
        file.write_all(&buffer[..length]).map_err(unwritable())?;
        done += length as u64;
        report(done, total);
    }
}
