//! The Responses API over HTTP, and the few other calls that Codex makes first.

use std::io::read_to_string;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, Request as HttpRequest, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response as HttpResponse};
use futures_util::stream::unfold;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use ruzstd::decoding::StreamingDecoder;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::backend::{Backend, ModelOutput, ResponseStream};
use super::request::Request;
use super::response::HttpError;
use super::websocket;

/// Serves connections until the runtime stops.
pub async fn serve(
    listener: std::net::TcpListener,
    tls: Option<TlsAcceptor>,
    backend: Arc<Backend>,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    loop {
        let (stream, _address) = listener.accept().await?;
        tokio::spawn(serve_connection(stream, tls.clone(), Arc::clone(&backend)));
    }
}

async fn serve_connection(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    backend: Arc<Backend>,
) -> Result<()> {
    stream.set_nodelay(true)?;
    // These stand for the handshakes of TCP and TLS.
    backend.wait_round_trips(2).await;
    match tls {
        Some(tls) => serve_http(tls.accept(stream).await?, backend).await,
        None => serve_http(stream, backend).await,
    }
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    backend: Arc<Backend>,
) -> Result<()> {
    let router = Router::new().fallback(async move |request: HttpRequest| {
        route(backend, request)
            .await
            .unwrap_or_else(|error| (StatusCode::BAD_REQUEST, error.to_string()).into_response())
    });
    http1::Builder::new()
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .with_upgrades()
        .await?;
    Ok(())
}

async fn route(backend: Arc<Backend>, request: HttpRequest) -> Result<HttpResponse> {
    let (head, body) = request.into_parts();
    let path = head.uri.path();
    if path.ends_with("/responses") && head.method == Method::POST {
        return respond_to_post(&backend, &head, body).await;
    }
    backend.wait_round_trips(1).await;
    if path.ends_with("/responses") {
        upgrade_to_websocket(backend, head).await
    } else if path.ends_with("/models") {
        Ok(backend.catalog.clone().into_response())
    } else if path.ends_with("/accounts/check") {
        Ok(accounts().into_response())
    } else {
        Ok((StatusCode::NOT_FOUND, "{}").into_response())
    }
}

async fn respond_to_post(backend: &Backend, head: &Parts, body: Body) -> Result<HttpResponse> {
    let bytes = to_bytes(body, usize::MAX).await?;
    let text = if head.headers.contains_key("content-encoding") {
        read_to_string(StreamingDecoder::new(&*bytes)?)?
    } else {
        read_to_string(&*bytes)?
    };
    let request = Request::parse(head, &text, Vec::new())?;
    match backend.respond(request).await? {
        ModelOutput::Stream(stream) => Ok(server_sent_events(stream)),
        ModelOutput::Error(HttpError { status, error }) => {
            let body = json!({"error": error}).to_string();
            Ok((StatusCode::from_u16(status)?, body).into_response())
        }
    }
}

fn server_sent_events(stream: Box<ResponseStream>) -> HttpResponse {
    let chunks = unfold(stream, async |mut stream| {
        let event = stream.next().await?;
        Some((anyhow::Ok(format!("data: {event}\n\n")), stream))
    });
    let headers = [("content-type", "text/event-stream")];
    (headers, Body::from_stream(chunks)).into_response()
}

async fn upgrade_to_websocket(backend: Arc<Backend>, mut head: Parts) -> Result<HttpResponse> {
    let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await?;
    Ok(upgrade.on_upgrade(async move |socket| {
        // A killed Codex drops its connection, which is no failure of the service.
        let _ = websocket::serve(&backend, &head, socket).await;
    }))
}

/// The reply to the account check, which lists the made-up sign-in's account.
fn accounts() -> String {
    let account = json!({
        "id": "account",
        "plan_type": "plus",
        "workspace_backend_origin": "NO_CONSTRAINT",
        "account_routing_override": "NO_CONSTRAINT",
    });
    json!({"accounts": [account]}).to_string()
}
