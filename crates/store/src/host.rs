use std::net::IpAddr;

/// Whether a URL's host is this machine or on its private network, so that a key may go there in the clear.
pub fn is_local_host(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(address)) => address.is_loopback() || address.is_private(),
        Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
        Err(_) => !host.contains('.') || host.ends_with(".local") || host.ends_with(".internal"),
    }
}

/// Whether `url` is on such a host.
pub fn is_local_url(url: &str) -> bool {
    reqwest::Url::parse(url).is_ok_and(|it| it.host_str().is_some_and(is_local_host))
}
