use anyhow::{Context, Result, ensure};
use clap::Parser;
use llm_local::LocalModel;
use llm_runtime::{Cache, Client};
use metrics_exporter_prometheus::PrometheusBuilder;
use qa_service::Service;
use std::io::IsTerminal;
use std::net::SocketAddr;
use std::time::Duration;

const CACHE_TTL: Duration = Duration::from_secs(3600);
const LATENCY_BUCKETS: &[f64] = &[0.01, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0];

/// Answers `POST /ask` with `{"question": "…"}`. It has no authentication of its own.
#[derive(Parser)]
struct Arguments {
    /// A model that supports tools. Without it, a small one runs in this process.
    #[arg(long, value_name = "PROVIDER:MODEL")]
    model: Option<String>,
    #[arg(long, default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// Share the cache in Redis, instead of keeping it in memory.
    #[arg(long, env = "REDIS_URL", hide_env_values = true)]
    redis: Option<String>,
    /// Flag answers with a lower confidence for review.
    #[arg(long, default_value = "0.7")]
    review_below: f64,
    /// The seconds that one answer may take.
    #[arg(long, default_value = "120")]
    timeout: u64,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { model, listen, redis, review_below, timeout } = Arguments::parse();
    ensure!((0.0..=1.0).contains(&review_below), "--review-below takes a number from 0 to 1");
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal()).init();
    let metrics = PrometheusBuilder::new().set_buckets(LATENCY_BUCKETS)?.install_recorder()?;
    let cache = redis.map_or(Ok(Cache::memory(64 << 20, CACHE_TTL)), |url| Cache::redis(&url, CACHE_TTL))?;
    let client = match model {
        Some(model) => Client::from_env(&model)?,
        None => Client::new(LocalModel::new().await?),
    };
    let client = client.timeout(Duration::from_secs(timeout)).cache(cache);

    // Samples pile up in the recorder until it is told to fold them in.
    let recorder = metrics.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            recorder.run_upkeep();
        }
    });

    let stop = stop_signal()?;
    let listener =
        tokio::net::TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen}"))?;
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, qa_service::router(Service { client, review_below, metrics }))
        .with_graceful_shutdown(stop)
        .await?)
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
