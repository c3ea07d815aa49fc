//! The Responses API over HTTP and websockets, and the few account calls that Codex makes first.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use axum::body::{Body, Bytes};
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{self, FromRequestParts, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response as Reply};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;

use super::request::{End, Request};
use super::response::Response;

pub struct State {
    pub model: Box<dyn Fn(&Request) -> Response + Send + Sync>,
    pub round_trip: Duration,
    pub catalog: Bytes,
    pub requests: Mutex<Vec<Request>>,
}

pub async fn serve(
    listener: std::net::TcpListener,
    tls: Option<TlsAcceptor>,
    state: Arc<State>,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    loop {
        let (stream, _) = listener.accept().await?;
        let (tls, state) = (tls.clone(), state.clone());
        tokio::spawn(async move {
            stream.set_nodelay(true)?;
            state.wait(2).await;
            match tls {
                Some(tls) => connection(tls.accept(stream).await?, state).await,
                None => connection(stream, state).await,
            }
        });
    }
}

/// Makes a certificate for loopback, and saves the authority that signed it.
pub fn tls(authority_file: &Path) -> Result<TlsAcceptor> {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(rcgen::DnType::CommonName, "Godex test authority");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate()?)?;
    fs::write(authority_file, authority.pem())?;
    let key = rcgen::KeyPair::generate()?;
    let certificate =
        rcgen::CertificateParams::new(["127.0.0.1".into()])?.signed_by(&key, &authority)?;
    #[expect(
        deprecated,
        reason = "loopback needs no post-quantum key exchange, and ring builds without CMake"
    )]
    let config = ServerConfig::builder_with_provider(ring::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], key.into())?;
    Ok(Arc::new(config).into())
}

async fn connection(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    state: Arc<State>,
) -> Result<()> {
    let router = axum::Router::new().fallback(async move |request: extract::Request| {
        route(state, request)
            .await
            .unwrap_or_else(|error| (StatusCode::BAD_REQUEST, error.to_string()).into_response())
    });
    let http = hyper::server::conn::http1::Builder::new();
    Ok(http
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .with_upgrades()
        .await?)
}

async fn route(state: Arc<State>, request: extract::Request) -> Result<Reply> {
    let (mut head, body) = request.into_parts();
    let path = head.uri.path().to_owned();
    if path.ends_with("/responses") && head.method == Method::POST {
        return post(state, head, axum::body::to_bytes(body, usize::MAX).await?).await;
    }
    state.wait(1).await;
    Ok(if path.ends_with("/responses") {
        let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await?;
        // A killed Codex drops its connection, which is no failure of the service.
        upgrade.on_upgrade(async move |socket| drop(websocket(state, head, socket).await))
    } else if path.ends_with("/models") {
        state.catalog.clone().into_response()
    } else if path.ends_with("/accounts/check") {
        let account = json!({"id": "account", "plan_type": "plus",
            "workspace_backend_origin": "NO_CONSTRAINT", "account_routing_override": "NO_CONSTRAINT"});
        json!({"accounts": [account]}).to_string().into_response()
    } else {
        (StatusCode::NOT_FOUND, "{}").into_response()
    })
}

async fn post(state: Arc<State>, head: Parts, body: Bytes) -> Result<Reply> {
    let mut text = String::new();
    match head.headers.contains_key("content-encoding") {
        true => ruzstd::decoding::StreamingDecoder::new(&*body)?.read_to_string(&mut text)?,
        false => (&*body).read_to_string(&mut text)?,
    };
    let (at, body) = (Instant::now(), serde_json::from_str(&text)?);
    let context = context(&body, Vec::new());
    let events = match state.respond(&head, at, text.len(), body, context).await? {
        Ok(events) => events,
        Err((status, error)) => {
            return Ok((
                StatusCode::from_u16(status)?,
                json!({"error": error}).to_string(),
            )
                .into_response());
        }
    };
    let stream = futures_util::stream::unfold(events, async |mut events| {
        let event = events.next().await?;
        Some((anyhow::Ok(format!("data: {event}\n\n")), events))
    });
    Ok((
        [("content-type", "text/event-stream")],
        Body::from_stream(stream),
    )
        .into_response())
}

async fn websocket(state: Arc<State>, head: Parts, mut socket: WebSocket) -> Result<()> {
    let frame = |event: Value| Message::text(event.to_string());
    let (mut seen, mut size) = (Vec::new(), 0);
    while let Some(message) = socket.recv().await {
        let Message::Text(text) = message? else {
            continue;
        };
        let (at, body) = (Instant::now(), serde_json::from_str::<Value>(&text)?);
        size += text.len();
        seen = context(&body, seen);
        if body["generate"] == false {
            state.wait(1).await;
            socket
                .send(frame(
                    json!({"type": "response.completed", "response": {"id": "warm_up"}}),
                ))
                .await?;
            continue;
        }
        match state
            .respond(&head, at, std::mem::take(&mut size), body, seen.clone())
            .await?
        {
            Err((status, error)) => {
                socket
                    .send(frame(
                        json!({"type": "error", "status": status, "error": error}),
                    ))
                    .await?
            }
            Ok(mut events) => {
                while events.request.completed_at().is_none() {
                    let event = tokio::select! {
                        event = events.next() => event.context("the script cut the stream")?,
                        message = socket.recv() => match message {
                            Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                            _ => bail!("Codex stopped listening"),
                        },
                    };
                    if event["type"] == "response.output_item.done" {
                        seen.push(event["item"].clone());
                    }
                    socket.send(frame(event)).await?;
                }
            }
        }
    }
    Ok(())
}

/// What the model sees for `body`. `earlier` counts only if the body continues it.
fn context(body: &Value, mut earlier: Vec<Value>) -> Vec<Value> {
    if body["previous_response_id"].is_null() {
        earlier = vec![json!({"instructions": body["instructions"], "tools": body["tools"]})];
    }
    earlier.extend(body["input"].as_array().into_iter().flatten().cloned());
    earlier
}

impl State {
    /// Even a sleep of no time waits for the timer's next tick.
    async fn wait(&self, round_trips: u32) {
        if !self.round_trip.is_zero() {
            sleep(self.round_trip * round_trips).await;
        }
    }

    /// Records a request and starts the model's response, or gives its HTTP error.
    async fn respond(
        self: &Arc<Self>,
        head: &Parts,
        at: Instant,
        size: usize,
        body: Value,
        context: Vec<Value>,
    ) -> Result<Result<Events, (u16, Value)>> {
        let text = |value: &Value| value.as_str().map(String::from);
        let headers = head
            .headers
            .iter()
            .map(|(name, value)| Ok((name.to_string(), value.to_str()?.into())));
        let mut request = Request {
            index: 0,
            at,
            size,
            model: text(&body["model"]).unwrap_or_default(),
            // A continued thread changes its effort with an item, which keeps the cached prefix valid.
            effort: std::iter::once(&body)
                .chain(&context)
                .rev()
                .find_map(|item| text(&item["reasoning"]["effort"])),
            tier: text(&body["service_tier"]),
            path: head.uri.path().into(),
            headers: headers.collect::<Result<_>>()?,
            body,
            context,
            end: Arc::default(),
        };
        {
            let mut requests = self.requests.lock().expect("no holder of this lock panics");
            request.index = requests.len();
            requests.push(request.clone());
        }
        let (sender, receiver) = mpsc::channel(1);
        let events = Events {
            receiver,
            request: request.clone(),
        };
        let state = self.clone();
        let (response, request) =
            tokio::task::spawn_blocking(move || ((state.model)(&request), request)).await?;
        self.wait(1).await;
        if let Some(error) = response.error {
            return Ok(Err(error));
        }
        tokio::spawn(async move { response.play(&request, sender).await });
        Ok(Ok(events))
    }
}

/// A response's events. It notes on the request how they end.
struct Events {
    receiver: mpsc::Receiver<Value>,
    request: Request,
}

impl Events {
    async fn next(&mut self) -> Option<Value> {
        let event = self.receiver.recv().await?;
        if event["type"] == "response.completed" {
            self.request
                .end
                .get_or_init(|| End::Completed(Instant::now()));
        }
        Some(event)
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.request.end.get_or_init(|| End::Unfinished);
    }
}
