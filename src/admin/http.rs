//! The status port's HTTP: one read-only request for each connection.

use httparse::{EMPTY_HEADER, Error, Request, Status};

use super::page;

/// The longest request line and headers.
pub const HEAD_BYTES_MAX: usize = 16 << 10;
const HEADERS_MAX: usize = 96;
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Page,
    StatusJson,
    Metrics,
    Health,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Get {
    pub route: Route,
    /// False for HEAD.
    wants_body: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Incomplete,
    /// To be answered with [`Get::reply`].
    Get(Get),
    /// The refusal is in the output.
    Refused,
}

pub fn step(input: &[u8], output: &mut Vec<u8>) -> Step {
    let mut headers = [EMPTY_HEADER; HEADERS_MAX];
    let mut request = Request::new(&mut headers);
    let parsed = request.parse(input);
    let wants_body = request.method != Some("HEAD");
    let refusal = match (parsed, request.method, request.path.and_then(route)) {
        (Ok(Status::Partial), ..) if input.len() < HEAD_BYTES_MAX => return Step::Incomplete,
        (Ok(Status::Partial) | Err(Error::TooManyHeaders), ..) => "431 Request Header Fields Too Large",
        (Err(_), ..) => "400 Bad Request",
        (_, Some("GET" | "HEAD"), Some(route)) => return Step::Get(Get { route, wants_body }),
        (_, Some("GET" | "HEAD"), None) => "404 Not Found",
        _ => "405 Method Not Allowed",
    };
    respond(refusal, PLAIN_TEXT, &format!("{refusal}\n"), wants_body, output);
    Step::Refused
}

fn route(target: &str) -> Option<Route> {
    match target.split('?').next()? {
        "/" => Some(Route::Page),
        "/status.json" => Some(Route::StatusJson),
        "/metrics" => Some(Route::Metrics),
        "/healthz" => Some(Route::Health),
        _ => None,
    }
}

impl Get {
    pub fn reply(self, body: &str, output: &mut Vec<u8>) {
        let content_type = match self.route {
            Route::Page => "text/html; charset=utf-8",
            Route::StatusJson => "application/json",
            Route::Metrics => "text/plain; version=0.0.4; charset=utf-8",
            Route::Health => PLAIN_TEXT,
        };
        respond("200 OK", content_type, body, self.wants_body, output);
    }

    pub fn reply_unavailable(self, cause: &str, output: &mut Vec<u8>) {
        respond("503 Service Unavailable", PLAIN_TEXT, cause, self.wants_body, output);
    }
}

fn respond(status: &str, content_type: &str, body: &str, wants_body: bool, output: &mut Vec<u8>) {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n\
         Cache-Control: no-store\r\nContent-Security-Policy: {}\r\nX-Content-Type-Options: nosniff\r\n\
         Connection: close\r\n\r\n",
        body.len(),
        *page::SECURITY_POLICY,
    );
    output.extend(head.as_bytes());
    if wants_body {
        output.extend(body.as_bytes());
    }
}
