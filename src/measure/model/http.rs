//! The HTTP client's settings, and what a server says about waiting.

use std::{
    net::IpAddr,
    sync::Arc,
    time::{Duration, SystemTime},
};

use ureq::{
    Agent,
    config::ConfigBuilder,
    http::{HeaderMap, Uri},
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

/// A client for this address, with the system's certificates.
pub fn client(url: &Uri) -> ConfigBuilder<AgentScope> {
    // ring has no post-quantum key exchange, but it needs no CMake to build.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("framebreak/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        config.proxy(None)
    } else {
        config
    }
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `Retry-After` in seconds or as a date, or the finer `retry-after-ms` of the hosted APIs.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let span = |name, unit: f64| {
        let seconds = header(name)?.parse::<f64>().ok().filter(|it| *it >= 0.0)? * unit;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    span("retry-after-ms", 0.001)
        .or_else(|| span("retry-after", 1.0))
        .or_else(|| {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_retry_after_is_read() {
        let read = |name: &'static str, value: &str| {
            retry_after(&HeaderMap::from_iter([(
                name.parse().unwrap(),
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(read("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(
            read("retry-after-ms", "250"),
            Some(Duration::from_millis(250))
        );
        assert_eq!(
            read("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(Duration::ZERO)
        );
        assert_eq!(read("retry-after", "1e99"), Some(Duration::MAX));
        for nonsense in ["-1", "NaN", "soon"] {
            assert_eq!(read("retry-after", nonsense), None);
        }
        let later = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(60));
        assert!(read("retry-after", &later).unwrap() > Duration::from_secs(30));
    }
}
