//! The Responses API over a websocket, where a request may continue the one before it.

use std::mem;

use anyhow::{Context, Result, bail};
use axum::extract::ws::{Message, WebSocket};
use axum::http::request::Parts;
use serde_json::{Value, json};

use super::backend::{Backend, ModelOutput, ResponseStream};
use super::request::Request;
use super::response::HttpError;

/// Answers requests until Codex hangs up or a response cuts the stream.
pub async fn serve(backend: &Backend, head: &Parts, mut socket: WebSocket) -> Result<()> {
    // What the model has seen and said so far.
    let mut context = Vec::new();
    let mut warm_up_bytes = 0;
    while let Some(message) = socket.recv().await {
        let Message::Text(text) = message? else {
            continue;
        };
        let mut request = Request::parse(head, &text, context)?;
        context = request.context.clone();

        // Codex warms a new connection with a request that asks for no output.
        if request.body["generate"] == false {
            warm_up_bytes += request.size;
            backend.wait_round_trips(1).await;
            let event = json!({"type": "response.completed", "response": {"id": "warm_up"}});
            send(&mut socket, &event).await?;
            continue;
        }

        request.size += mem::take(&mut warm_up_bytes);
        match backend.respond(request).await? {
            ModelOutput::Stream(mut stream) => {
                let items = forward(&mut stream, &mut socket).await?;
                context.extend(items);
            }
            ModelOutput::Error(HttpError { status, error }) => {
                let event = json!({"type": "error", "status": status, "error": error});
                send(&mut socket, &event).await?;
            }
        }
    }
    Ok(())
}

/// Sends a response's events until it completes, and returns the items that the model made.
async fn forward(stream: &mut ResponseStream, socket: &mut WebSocket) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    while !stream.has_completed() {
        let event = tokio::select! {
            event = stream.next() => event.context("the response cut the stream")?,
            message = socket.recv() => match message {
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                _ => bail!("Codex stopped listening"),
            },
        };
        if event["type"] == "response.output_item.done" {
            items.push(event["item"].clone());
        }
        send(socket, &event).await?;
    }
    Ok(items)
}

async fn send(socket: &mut WebSocket, event: &Value) -> Result<()> {
    socket.send(Message::text(event.to_string())).await?;
    Ok(())
}
