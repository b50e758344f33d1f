//! Loopback servers and child processes for tests.

use axum::extract::DefaultBodyLimit;
use axum::{Json, Router};
use serde_json::{Value, json};
use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Serves on a thread of its own until the process ends, and gives the address.
pub fn serve(router: Router) -> String {
    // Hundreds of servers and connections are more than the usual limit on open files allows.
    rlimit::increase_nofile_limit(16_384).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let listener = {
        let _inside = runtime.enter();
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        socket.listen(2048).unwrap()
    };
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        runtime.block_on(async { axum::serve(listener, router.layer(DefaultBodyLimit::disable())).await })
    });
    url
}

/// A Chat Completions server whose assistant message is a function of the request's messages.
pub struct ChatServer {
    pub url: String,
    requests: Arc<AtomicUsize>,
}

impl ChatServer {
    pub fn start(
        delay: Duration,
        message: impl Fn(&[Value]) -> Value + Clone + Send + Sync + 'static,
    ) -> Self {
        let requests = Arc::new(AtomicUsize::new(0));
        let counted = requests.clone();
        let url = serve(Router::new().fallback(async move |Json(body): Json<Value>| {
            counted.fetch_add(1, Ordering::Relaxed);
            tokio::time::sleep(delay).await;
            Json(json!({"choices": [{"message": message(body["messages"].as_array().unwrap()), "finish_reason": "stop"}]}))
        }));
        Self { url, requests }
    }

    /// Answers with a ticket whose summary is the user's text, or with prose if that text is `hopeless`.
    pub fn tickets(delay: Duration) -> Self {
        Self::start(delay, |messages| {
            let is_hopeless = messages.iter().any(|message| message["content"] == "hopeless");
            let ticket =
                json!({"summary": messages.last().unwrap()["content"], "topic": "other", "urgent": false});
            json!({"content": if is_hopeless { "No idea.".into() } else { ticket.to_string() }})
        })
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::Relaxed)
    }
}

/// A child process that is killed when the test ends, however it ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// The time limit only ends a test that hangs.
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The address of a real server, for the tests that are ignored without one.
pub fn server(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}, as .ci/run does"))
}

/// A name that no other run has used on a shared server.
pub fn unique(name: &str) -> String {
    format!("{name}-{}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos())
}
