use super::tiny::{Tiny, request};
use crate::network::{Kernel, Lora};
use crate::train::{Example, Gradients};
use crate::{LocalModel, Shortcuts};
use futures_util::future::join_all;
use llm_runtime::lesson::Adapter;
use llm_runtime::model::{Model, Request};

#[test]
fn gradients_agree_with_finite_differences() {
    let mut random = fastrand::Rng::with_seed(1);
    // They share an opening that ends inside a page, and take several passes each.
    let opening = Vec::from_iter((0..45).map(|_| random.u32(..277)));
    let mut example = |own: usize, reply: usize| {
        let tokens =
            Vec::from_iter(opening.iter().copied().chain((0..own + reply).map(|_| random.u32(..277))));
        Example { prompt_len: tokens.len() - reply, tokens }
    };
    let examples = [example(3, 6), example(20, 50)];
    let batch = Vec::from_iter(&examples);
    for family in ["llama", "granite", "smollm3", "qwen2", "qwen3", "gemma3"] {
        let tiny = Tiny::new(family, 1);
        let engine = |skipped_kernels| {
            tiny.engine_with(Shortcuts { skipped_kernels, ..Shortcuts::default() }).unwrap()
        };
        let exact = engine(Kernel::available().len() - 1).network;
        let mut lora = Lora::zeros(exact.modules());
        lora.numbers_mut().fill_with(|| 0.1 * (random.f32() - 0.5));
        let mut gradients = Gradients::new(&exact).unwrap();
        gradients.add(&batch, &lora);
        let found = gradients.sums.clone();

        // Each matrix of the first layer is moved along its own gradient, which has come through all the others.
        let first_layer = &exact.modules()[..exact.modules().len() / 2];
        for (name, blocks) in
            first_layer.iter().flat_map(|one| [(&one.name, &one.lora_a), (&one.name, &one.lora_b)])
        {
            let direction = found.0[blocks.clone()].as_flattened().as_flattened();
            let length = direction.iter().map(|x| x * x).sum::<f32>().sqrt();
            // Keys and values are rounded, so the steps must be long. Two lengths cancel the curvature that this lets in.
            let step = 0.05;
            let [above, below, far_above, far_below] = [step, -step, 2.0 * step, -2.0 * step].map(|step| {
                let mut moved = lora.clone();
                let numbers = moved.0[blocks.clone()].as_flattened_mut().as_flattened_mut();
                numbers.iter_mut().zip(direction).for_each(|(x, slope)| *x += step * slope / length);
                gradients.add(&batch, &moved)
            });
            let slope = (8.0 * (above - below) - (far_above - far_below)) / (12.0 * step);
            assert!((slope / length - 1.0).abs() < 0.05, "{family}, {name}: {slope} and not {length}");
        }

        let fast = engine(0).network;
        let mut rounded = Gradients::new(&fast).unwrap();
        rounded.add(&batch, &lora);
        let error: f32 =
            found.numbers().iter().zip(rounded.sums.numbers()).map(|(a, b)| (a - b).powi(2)).sum();
        let error = (error / found.numbers().iter().map(|x| x * x).sum::<f32>()).sqrt();
        assert!(error < 0.1, "{family}'s gradient is off by {error} with the fastest kernel");
    }
}

fn asking(adapter: Option<&Adapter>) -> Request {
    let mut request = request("Answer.", "Hello", None);
    request.max_tokens = Some(8);
    request.adapter = adapter.cloned();
    request
}

async fn trained(model: &LocalModel, reply: &str) -> Adapter {
    let mut shares = Vec::new();
    let examples = vec![(asking(None), reply.into()); 100];
    let adapter = model.train(examples, &mut |share| shares.push(share)).await.unwrap().unwrap();
    assert!(shares.is_sorted() && shares.last() == Some(&1.0));
    adapter
}

#[tokio::test]
async fn calls_with_different_adapters_share_one_model() {
    let model = Tiny::llama().model();
    let before = model.complete(&asking(None), None).await.unwrap();
    let [yes, no] = [trained(&model, "yes").await, trained(&model, "no").await];
    let requests = [Some(&yes), None, Some(&no), Some(&yes)].map(asking);
    let replies = join_all(requests.iter().map(|request| model.complete(request, None))).await;
    let replies = Vec::from_iter(replies.into_iter().map(Result::unwrap));
    assert_eq!(Vec::from_iter(replies.iter().map(|reply| &reply.text)), ["yes", &before.text, "no", "yes"]);
    assert_eq!(replies[1].tokens, before.tokens);
    assert_eq!(trained(&model, "yes").await, yes);
}

#[tokio::test]
async fn an_adapter_runs_only_whole_and_on_its_own_weights() {
    let mut tiny = Tiny::llama();
    let adapter = trained(&tiny.model(), "yes").await;
    let error = async |tiny: &Tiny, adapter| {
        tiny.model().complete(&asking(Some(adapter)), None).await.unwrap_err().to_string()
    };
    assert_eq!(Tiny::llama().model().complete(&asking(Some(&adapter)), None).await.unwrap().text, "yes");

    let mut bytes = adapter.safetensors().to_vec();
    *bytes.last_mut().unwrap() ^= 1;
    let damaged = Adapter::new(adapter.base().into(), adapter.sha256().into(), bytes);
    assert!(error(&tiny, &damaged).await.contains("is damaged"));
    tiny.tensors.get_mut("model.layers.1.mlp.up_proj.weight").unwrap().1.iter_mut().for_each(|x| *x *= 1.01);
    tiny.write_weights(2);
    assert!(error(&tiny, &adapter).await.contains("other weights"));
}

#[tokio::test]
async fn examples_that_are_too_long_are_left_out() {
    let long = (request("", &"a".repeat(5000), None), "yes".into());
    assert!(Tiny::llama().model().train(vec![long], &mut |_| ()).await.unwrap().is_none());
}
