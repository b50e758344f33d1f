"""Loads our adapter with PEFT, and then times PyTorch at training one with the same settings.

Usage: python lora.py FOLDER THREADS, where FOLDER has `adapter` and `examples.json`. `engine-bench`'s `training` calls it.
"""

import json
import random
import sys
import time
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

EPOCHS = 4
BATCH_SIZE = 4

# The tokens of a prompt and its reply, and how many are the reply's.
Example = tuple[list[int], int]


def tokenised(tokenizer: Any, example: dict[str, str]) -> Example:
    turns = [{"role": role, "content": example[role]} for role in ("system", "user")]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    reply = tokenizer.encode(example["reply"], add_special_tokens=False) + [tokenizer.eos_token_id]
    return tokenizer.encode(prompt, add_special_tokens=False) + reply, len(reply)


def loss(model: Any, example: Example) -> Any:
    """One example at a time needs no padding, and only the reply's logits are computed."""
    tokens, reply_len = example
    logits = model(torch.tensor([tokens[:-1]]), logits_to_keep=reply_len, use_cache=False).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), torch.tensor(tokens[-reply_len:]))


def mean_loss(model: Any, examples: list[Example]) -> float:
    with torch.no_grad():
        return sum(float(loss(model, example)) for example in examples) / len(examples)


def train(model: Any, examples: list[Example]) -> None:
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=1e-3)
    for epoch in range(EPOCHS):
        order = random.Random(epoch).sample(examples, len(examples))
        for start in range(0, len(order), BATCH_SIZE):
            for example in order[start : start + BATCH_SIZE]:
                (loss(model, example) / BATCH_SIZE).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            optimiser.zero_grad()


def main(folder: Path, threads: int) -> None:
    torch.set_num_threads(threads)
    config = peft.LoraConfig.from_pretrained(folder / "adapter")
    base = config.base_model_name_or_path
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    examples = [tokenised(tokenizer, example) for example in json.loads((folder / "examples.json").read_text())]

    model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=torch.bfloat16)
    without = mean_loss(model, examples[:10])
    model = peft.PeftModel.from_pretrained(model, folder / "adapter")
    with_ours = mean_loss(model, examples[:10])
    print(f"In PEFT, our adapter takes the loss on ten samples from {without:.3f} to {with_ours:.3f}.")
    assert with_ours < without / 2, "PEFT does not read the adapter as it was trained"

    config.inference_mode = False
    model = peft.get_peft_model(model.unload(), config)
    start = time.monotonic()
    train(model, examples)
    seconds = time.monotonic() - start
    tokens = EPOCHS * sum(len(tokens) for tokens, _ in examples)
    print(f"PyTorch trained on the same {tokens} tokens in {seconds:.1f} s.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
