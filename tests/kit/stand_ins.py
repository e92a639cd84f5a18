"""A model and a task for a host without a network. Times do not depend on the weights' values or on the words."""

import json
import math
import random
import sys
from pathlib import Path

import torch
import transformers

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
WORDS = [f"w{index}" for index in range(30522 - len(SPECIAL))]
# Blocks, width.
SHAPES = {"tiny": (2, 64), "small": (4, 256), "large": (24, 1024)}


def write_model(folder, blocks, width):
    shape = {"hidden_size": width, "num_attention_heads": width // 64, "intermediate_size": 4 * width}
    transformers.BertModel(transformers.BertConfig(num_hidden_layers=blocks, **shape)).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + WORDS) + "\n")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": True}))


def write_task(folder):
    """RTE's files, with about its lengths in tokens and Zipf's frequencies. The hypothesis gives the label away."""
    draw = random.Random(0)
    folder.mkdir(parents=True)
    for name, count in [("train", 2490), ("dev", 277)]:
        lines = ["index\tsentence1\tsentence2\tlabel"]
        for index in range(count):
            length = min(120, math.ceil(draw.lognormvariate(math.log(48), 0.6)))
            premise = " ".join(WORDS[1 + int((len(WORDS) - 2) ** draw.random())] for _ in range(length))
            label = draw.randrange(2)
            lines.append(
                f"{index}\t{premise}\t{' '.join(5 * [WORDS[label]])}\t{['entailment', 'not_entailment'][label]}"
            )
        (folder / f"{name}.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    write_task(Path("data/rte"))
    for name in sys.argv[1:]:
        write_model(Path(name), *SHAPES[name])
