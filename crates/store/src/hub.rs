use std::{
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
    let mut response = request.send().map_err(unreachable)?;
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
            return finish();
        }
        file.write_all(&buffer[..length]).map_err(unwritable())?;
        done += length as u64;
        report(done, total);
    }
}
