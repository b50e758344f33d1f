use std::sync::Mutex;
use tokio::time::Instant;

/// A server's limit of 100 requests a second.
pub struct Limit {
    /// The size of a bucket that refills evenly. Without one, the count starts again each second.
    burst: Option<f64>,
    started: Instant,
    /// The time of the last request, the requests left, and all that came.
    state: Mutex<(f64, f64, usize)>,
}

impl Limit {
    pub fn new(burst: Option<f64>) -> Self {
        Self { burst, started: Instant::now(), state: Mutex::new((0.0, burst.unwrap_or(100.0), 0)) }
    }

    pub fn admits(&self) -> bool {
        let (last, left, requests) = &mut *self.state.lock().unwrap();
        let now = self.started.elapsed().as_secs_f64();
        match self.burst {
            Some(burst) => *left = burst.min(*left + 100.0 * (now - *last)),
            None if now.floor() > *last => *left = 100.0,
            None => {}
        }
        let is_admitted = *left >= 1.0;
        *last = now;
        *left -= f64::from(is_admitted);
        *requests += 1;
        is_admitted
    }

    pub fn requests(&self) -> usize {
        self.state.lock().unwrap().2
    }
}
