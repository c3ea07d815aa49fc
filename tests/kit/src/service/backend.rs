//! Records each request and asks the test's model for its response, whatever the transport.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::body::Bytes;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::playback::Playback;
use super::request::{Request, ResponseEnd};
use super::response::{HttpError, Response};

pub struct Backend {
    model: Arc<dyn Fn(&Request) -> Response + Send + Sync>,
    round_trip: Duration,
    /// The list of models, as JSON.
    pub catalog: Bytes,
    requests: Mutex<Vec<Request>>,
}

/// What a request gets from the model.
pub enum ModelOutput {
    Stream(Box<ResponseStream>),
    Error(HttpError),
}

impl Backend {
    pub fn new(
        model: impl Fn(&Request) -> Response + Send + Sync + 'static,
        round_trip: Duration,
        catalog: Vec<u8>,
    ) -> Self {
        Self {
            model: Arc::new(model),
            round_trip,
            catalog: catalog.into(),
            requests: Mutex::default(),
        }
    }

    /// Records a request and starts the model's response.
    pub async fn respond(&self, mut request: Request) -> Result<ModelOutput> {
        self.record(&mut request);
        // The stream is made first, so that its drop ends the request on every path from here.
        let (sender, receiver) = mpsc::channel(1);
        let stream = Box::new(ResponseStream {
            receiver,
            request: request.clone(),
        });
        let model = Arc::clone(&self.model);
        let mut playback = spawn_blocking(move || Playback {
            response: model(&request),
            request,
            events: sender,
        })
        .await?;
        self.wait_round_trips(1).await;
        if let Some(error) = playback.response.error.take() {
            return Ok(ModelOutput::Error(error));
        }
        tokio::spawn(playback.run());
        Ok(ModelOutput::Stream(stream))
    }

    /// Numbers the request and keeps a copy.
    fn record(&self, request: &mut Request) {
        let mut requests = self.requests();
        request.index = requests.len();
        requests.push(request.clone());
    }

    pub fn requests(&self) -> MutexGuard<'_, Vec<Request>> {
        self.requests.lock().expect("no holder of this lock panics")
    }

    /// Waits as long as the simulated network would take.
    pub async fn wait_round_trips(&self, count: u32) {
        // Even a sleep of no time would wait for the timer's next tick.
        if !self.round_trip.is_zero() {
            sleep(self.round_trip * count).await;
        }
    }
}

/// The events of a response. It records on the request how they end.
pub struct ResponseStream {
    receiver: mpsc::Receiver<Value>,
    request: Request,
}

impl ResponseStream {
    /// The next event, or `None` once the response has completed or was cut.
    pub async fn next(&mut self) -> Option<Value> {
        let event = self.receiver.recv().await?;
        if event["type"] == "response.completed" {
            self.request.set_end(ResponseEnd::Completed(Instant::now()));
        }
        Some(event)
    }

    pub fn has_completed(&self) -> bool {
        self.request.completed_at().is_some()
    }
}

impl Drop for ResponseStream {
    fn drop(&mut self) {
        self.request.set_end(ResponseEnd::Unfinished);
    }
}
