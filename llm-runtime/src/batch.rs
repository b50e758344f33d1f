use crate::spawn::detached;
use crate::{Error, Extract, Extraction, LlmOutput};
use futures_util::{FutureExt, Stream, StreamExt};

/// Runs a stream of extractions, at most `concurrency` at once, and gives each result with its id
/// as soon as it is ready. One failure never stops the rest, and inputs are read only as they are needed.
/// Each call is a task of its own, so it goes on while you handle a result. Dropping the stream cancels them.
///
/// To limit the rate too, make the calls with a client that has a [`rate_limit`](crate::Client::rate_limit).
///
/// ```
/// use futures_util::{StreamExt, stream};
/// use llm_runtime::{Client, batch, model::Scripted};
///
/// # tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
/// let client = Client::new(Scripted::new(["1", "2"]));
/// let calls = stream::iter(["one", "two"]).map(|text| (text, client.extract::<u8>(text)));
/// let results: Vec<_> = batch(calls, 8).collect().await;
/// assert_eq!(results.len(), 2);
/// # });
/// ```
pub fn batch<Id, T: LlmOutput + Send>(
    calls: impl Stream<Item = (Id, Extract<T>)>,
    concurrency: usize,
) -> impl Stream<Item = (Id, Result<Extraction<T>, Error>)> {
    calls
        .map(|(id, call)| detached(call.into_future()).map(|result| (id, result)))
        .buffer_unordered(concurrency.max(1))
}
