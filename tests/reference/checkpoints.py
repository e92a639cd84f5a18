"""What `transformers` computes with published checkpoints. Usage: checkpoints.py FOLDER [HUB_ID...]"""

import sys
from pathlib import Path

import torch
import transformers
from tiny_models import download, layer_states, padded, pool, save_case, tokenise

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PAIRS = [
    ("The ferry left before dawn.", "A boat departed early."),
    ("Nobody in the café had heard of the composer, although her songs played there daily.", "She was famous."),
    ("Rain.", "It is dry."),
    ("Prices rose by 3.5% in 2019, the ministry said on Tuesday.", "Prices fell, according to the ministry."),
]
# Beyond ModernBERT's window and MPNet's last bucket.
LONG_PAIR = tuple(" ".join(side * 4) for side in zip(*PAIRS, strict=True))


@torch.no_grad()
def describe(name, folder):
    source = download(name)
    config = transformers.AutoConfig.from_pretrained(source)
    has_head = config.architectures[0].endswith("ForSequenceClassification")
    loader = transformers.AutoModelForSequenceClassification if has_head else transformers.AutoModel
    rows = tokenise(source, PAIRS if name == SMALL_MODEL else [*PAIRS, LONG_PAIR])
    inputs = padded(config, rows)
    output = loader.from_pretrained(source, dtype=torch.float32)(**inputs, output_hidden_states=True)
    mask = inputs["attention_mask"]
    expected = {"logits": output.logits} if has_head else {}
    for layer, states in enumerate(layer_states(output)):
        expected[f"states.{layer}"] = states[mask.bool()]
        for pooling in ("cls", "mean"):
            expected[f"{pooling}.{layer}"] = pool(config, states, mask, pooling)
    save_case(folder / name.split("/")[-1], {"model": source, "rows": rows}, expected=expected)


if __name__ == "__main__":
    for name in sys.argv[2:] or [SMALL_MODEL]:
        describe(name, Path(sys.argv[1]))
