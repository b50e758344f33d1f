use crate::answer::{Reviewed, answer};
use crate::error::ApiError;
use crate::sales;
use axum::extract::rejection::PathRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Path, Request, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use llm_runtime::Client;
use metrics_exporter_prometheus::PrometheusHandle;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

const MAX_BODY_BYTES: usize = 16 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// Past this many questions at once, more are refused rather than queued.
const MAX_IN_FLIGHT: usize = 2_000;

#[derive(Clone)]
pub struct Service {
    pub client: Client,
    /// An answer with a lower confidence is flagged for review.
    pub review_below: f64,
    pub metrics: PrometheusHandle,
}

#[derive(Deserialize)]
struct Question {
    question: String,
}

pub fn router(service: Service) -> Router {
    let metrics = service.metrics.clone();
    Router::new()
        .route("/ask", post(ask))
        .route("/sales/{region}/{month}", get(source))
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .route("/metrics", get(async move || metrics.render()))
        .fallback(async || {
            ApiError(StatusCode::NOT_FOUND, "not_found", "there is nothing at this path".into())
        })
        .method_not_allowed_fallback(async || {
            ApiError(
                StatusCode::METHOD_NOT_ALLOWED,
                "method_not_allowed",
                "this path takes another method".into(),
            )
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state((service, Arc::new(Semaphore::new(MAX_IN_FLIGHT))))
}

async fn ask(
    State((service, places)): State<(Service, Arc<Semaphore>)>,
    request: Request,
) -> Result<Json<Reviewed>, ApiError> {
    let _place = places.try_acquire().map_err(|_| {
        ApiError(StatusCode::SERVICE_UNAVAILABLE, "busy", "too many questions at once".into())
    })?;
    let body = tokio::time::timeout(BODY_TIMEOUT, Json::from_request(request, &())).await;
    let Json(Question { question }) = body.map_err(|_| {
        ApiError(StatusCode::REQUEST_TIMEOUT, "bad_request", "the body took too long".into())
    })??;
    if question.trim().is_empty() {
        return Err(ApiError(StatusCode::UNPROCESSABLE_ENTITY, "bad_request", "`question` is empty".into()));
    }
    let answer = answer(&service.client, question.trim(), service.review_below).await?;
    metrics::counter!("qa_answers_total", "needs_review" => answer.needs_review.to_string()).increment(1);
    Ok(Json(answer))
}

async fn source(query: Result<Path<sales::Query>, PathRejection>) -> Result<Json<sales::Found>, ApiError> {
    let found =
        query.map_err(|rejection| rejection.body_text()).and_then(|Path(query)| sales::look_up(query));
    found.map(Json).map_err(|message| ApiError(StatusCode::NOT_FOUND, "not_found", message))
}
