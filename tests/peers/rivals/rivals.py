"""The rivals in Python, each as its docs show it. tests/extraction/src/rival.rs runs this program, and says how."""

import datetime
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Extract = Callable[[str], Json]

MODEL = "granite"
JOB = "Extract the data from the user's text. Leave out whatever it does not state."
# Our lessons stay within 2,500 tokens. The rivals get more room, since their examples are wordier.
CONTEXT_TOKENS = 8192
EXAMPLE_CHARACTERS = 5000
# Its default is 16, and our lessons show 23.
DSPY_DEMOS = 24


def python_type(field: Json) -> Any:
    types = {"string": str, "integer": int, "number": float, "array": list[str]}
    return datetime.date if field.get("format") == "date" else types[field["type"]]


def within_budget(samples: list[Json]) -> list[Json]:
    """All 50 short samples fit, and about seven receipts."""
    kept, room = [], EXAMPLE_CHARACTERS
    for sample in samples:
        room -= len(sample["text"])
        if room >= 0:
            kept.append(sample)
    return kept


def passage(value: Any, text: str) -> str:
    """The words of a sample that state a label, as a person would mark them."""
    spellings = [str(value)]
    if isinstance(value, float):
        spellings = [f"{value:.2f}"]
    elif isinstance(value, int) and value <= 10:
        spellings.append("zero one two three four five six seven eight nine ten".split()[value])
    elif day := re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        forms = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y", "%d %b %Y", "%d.%m.%y"]
        spellings += [datetime.date.fromisoformat(day[0]).strftime(form) for form in forms]
    found = (re.search(re.escape(spelling), text, re.IGNORECASE) for spelling in spellings)
    return next((match[0] for match in found if match), str(value))


def with_instructor(server: str, schema: Json, _samples: list[Json]) -> Extract:
    import instructor
    import pydantic

    fields: Json = {
        name: (python_type(field), pydantic.Field(description=field["description"]))
        if name in schema["required"]
        else (python_type(field) | None, pydantic.Field(None, description=field["description"]))
        for name, field in schema["properties"].items()
    }
    model = pydantic.create_model("Record", __doc__=schema["description"], **fields)
    # In `Mode.JSON`, which its page on Ollama shows, so small a model often replies with the schema itself.
    client = instructor.from_provider(f"ollama/{MODEL}", base_url=f"{server}/v1", mode=instructor.Mode.JSON_SCHEMA)
    system = f"{JOB} Reply with JSON that matches this schema:\n{json.dumps(model.model_json_schema())}"

    def extract(text: str) -> Json:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
        return dict(client.create(response_model=model, messages=messages, max_retries=2, temperature=0))

    return extract


def with_langextract(server: str, schema: Json, samples: list[Json]) -> Extract:
    """It returns passages. A number or a date goes into an attribute, as its docs advise for what is not verbatim."""
    import langextract as lx
    from langextract.prompt_validation import PromptValidationLevel

    fields: Json = schema["properties"]

    def example(sample: Json) -> Any:
        text, found = sample["text"], []
        for name, value in sample["value"].items():
            for item in value if isinstance(value, list) else [value]:
                attributes = None if python_type(fields[name]) in (str, list[str]) else {"value": str(item)}
                found.append(lx.data.Extraction(name, passage(item, text), attributes=attributes))
        found.sort(key=lambda one: text.find(one.extraction_text))
        return lx.data.ExampleData(text=text, extractions=found)

    examples = [example(sample) for sample in within_budget(samples)]
    # Its check of the examples fails on one that has no extraction, and those teach it to find nothing.
    unchecked = PromptValidationLevel.OFF
    classes = "".join(f"\n{name}: {field['description']}" for name, field in fields.items())
    prompt = f"{schema['description']}\nExtract these, in order of appearance. Use the exact text.{classes}"
    settings = {"model_url": server, "temperature": 0, "timeout": 1800, "num_ctx": CONTEXT_TOKENS}
    config = lx.factory.ModelConfig(model_id=MODEL, provider="OllamaLanguageModel", provider_kwargs=settings)

    def extract(text: str) -> Json:
        document = lx.extract(
            text, prompt, examples, config=config, max_char_buffer=4000, prompt_validation_level=unchecked
        )
        value: Json = {}
        # One with no place in the text is invented, and its docs say to leave those out.
        for one in document.extractions:
            if one.char_interval is None or (field := fields.get(one.extraction_class)) is None:
                continue
            if field["type"] == "array":
                value.setdefault(one.extraction_class, []).append(one.extraction_text)
            else:
                value.setdefault(one.extraction_class, (one.attributes or {}).get("value", one.extraction_text))
        return value

    return extract


def with_dspy(server: str, schema: Json, samples: list[Json]) -> Extract:
    # Without this, importing it asks the network for a list of prices.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    import dspy

    settings = {"temperature": 0, "max_tokens": 400, "num_ctx": CONTEXT_TOKENS, "timeout": 1800, "cache": False}
    dspy.configure(lm=dspy.LM(f"ollama_chat/{MODEL}", api_base=server, **settings), adapter=dspy.JSONAdapter())
    outputs = {
        name: (
            python_type(field) if name in schema["required"] else python_type(field) | None,
            dspy.OutputField(desc=field["description"]),
        )
        for name, field in schema["properties"].items()
    }
    signature = dspy.Signature({"text": (str, dspy.InputField()), **outputs}, f"{JOB} {schema['description']}")

    labelled = [
        dspy.Example(text=sample["text"], **{name: sample["value"].get(name) for name in outputs}).with_inputs("text")
        for sample in samples
    ]
    # `Predict` has no reasoning to bootstrap: a demonstration that passed `BootstrapFewShot` would equal its label.
    optimiser = dspy.LabeledFewShot(k=min(DSPY_DEMOS, len(within_budget(samples))))
    program = optimiser.compile(dspy.Predict(signature), trainset=labelled)
    return lambda text: dict(program(text=text).toDict())


def main() -> None:
    name, server, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    # What the libraries print must not be taken for an answer.
    answers, sys.stdout = sys.stdout, sys.stderr
    schema = json.loads((folder / "schema.json").read_bytes())
    samples = [json.loads(line) for line in (folder / "learn.jsonl").read_bytes().splitlines()]
    rivals = {"instructor": with_instructor, "langextract": with_langextract, "dspy": with_dspy}
    extract = rivals[name](server, schema, samples)
    print("ready", file=answers, flush=True)
    for line in sys.stdin.buffer:
        try:
            value: Json | None = extract(json.loads(line))
        except Exception as error:  # Each library has errors of its own, and any of them is a failed record.
            print(f"{name}: {error}"[:300])
            value = None
        print(json.dumps(value, default=str), file=answers, flush=True)


if __name__ == "__main__":
    main()
