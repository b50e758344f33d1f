//! Our own client with its default settings, on recorded replies where there are some.

use crate::{Arguments, Contender, Extractor};
use anyhow::Result;
use extraction_bench::{Outcome, Set, lines};
use llm_local::LocalModel;
use llm_runtime::Client;
use llm_runtime::lesson::{Lesson, Sample};
use llm_runtime::model::{Provider, Recorder};

pub fn start<'s>(contender: Contender, arguments: &Arguments, set: &'s Set) -> Result<Extractor<'s>> {
    let client = client(arguments)?;
    let lesson =
        (contender != Contender::Ours).then(|| learn(contender, arguments, set, &client)).transpose()?;
    Ok(Box::new(move |record| {
        let call = client.extract_as(&set.ty, &record.text);
        let result = lesson.iter().fold(call, |call, lesson| call.lesson(lesson)).blocking();
        let mut outcome = Outcome::of(&record.id, &result);
        match result {
            Ok(done) => outcome.rank(&done, &record.value),
            Err(error) if error.cause.is_unanswered() => return Err(error.into()),
            Err(_) => {}
        }
        Ok(outcome)
    }))
}

fn client(arguments: &Arguments) -> Result<Client> {
    let recording = arguments.replies().join(arguments.model.replace([':', '/'], "_") + ".jsonl");
    let client = match arguments.model.strip_prefix("local:") {
        Some(weights) => {
            let loading = LocalModel::builder().weights(weights).threads(1).load();
            Client::new(Recorder::new(tokio::runtime::Runtime::new()?.block_on(loading)?, recording)?)
        }
        None => Client::new(Recorder::new(Provider::from_env(&arguments.model)?, recording)?),
    };
    // No right reply is longer, and the servers hold the rivals to the same.
    Ok(client.max_tokens(400, 400))
}

fn learn(contender: Contender, arguments: &Arguments, set: &Set, client: &Client) -> Result<Lesson> {
    let learn = client.learn_as(&set.ty, lines::<Sample>(&set.folder.join("learn.jsonl"))?);
    let learn = if contender == Contender::Lesson95 { learn.precision(0.95) } else { learn };
    let (lesson, seconds) = arguments.timed(|| Ok(learn.blocking()?))?;
    let took = seconds.map_or("replayed".into(), |seconds| format!("{seconds:.0} s of CPU"));
    eprintln!("{} ({took}): {lesson}", set.name);
    Ok(lesson)
}
