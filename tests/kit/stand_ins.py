"""Models and tasks for a host without a network. Times do not depend on the weights' values or on the words."""

import json
import math
import random
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
WORDS = [f"w{index}" for index in range(30522 - len(SPECIAL))]
# Each BERT's number of blocks, width and number of heads.
BERTS = {"tiny": (2, 64, 1), "small": (4, 256, 4), "minilm": (6, 384, 12), "large": (24, 1024, 16)}
# The shapes of ModernBERT-base, XLM-R-base and SmolLM2-135M.
OTHERS = {
    "modernbert": {"model_type": "modernbert"},
    "xlm-r": {"model_type": "xlm-roberta", "vocab_size": 250002, "type_vocab_size": 2},
    "smollm2": {"model_type": "llama", "vocab_size": 49152, "hidden_size": 576, "intermediate_size": 1536}
    | {"num_hidden_layers": 30, "num_attention_heads": 9, "num_key_value_heads": 3},
}


def bert_shapes(blocks, width):
    """The shape of each layer's weight, by the layer's name."""
    shapes = {"word_embeddings": (30522, width), "position_embeddings": (512, width)}
    shapes |= {"token_type_embeddings": (2, width), "LayerNorm": (width,)}
    shapes = {f"embeddings.{name}": shape for name, shape in shapes.items()}
    block = {f"attention.{name}": (width, width) for name in ("self.query", "self.key", "self.value", "output.dense")}
    block |= {"intermediate.dense": (4 * width, width), "output.dense": (width, 4 * width)}
    block |= {"attention.output.LayerNorm": (width,), "output.LayerNorm": (width,)}
    shapes |= {f"encoder.layer.{index}.{name}": shape for index in range(blocks) for name, shape in block.items()}
    return shapes | {"pooler.dense": (width, width)}


def write_bert(folder, blocks, width, heads):
    """Its matrices are stretches of one list of draws, which is far quicker than `transformers`."""
    draw = np.random.default_rng(0)
    values = 0.02 * draw.standard_normal(32768 * width, np.float32)
    tensors = {}
    for name, shape in bert_shapes(blocks, width).items():
        first = draw.integers(len(values) - math.prod(shape))
        matrix = values[first : first + math.prod(shape)].reshape(shape)
        tensors[f"{name}.weight"] = matrix if len(shape) == 2 else np.ones(shape, np.float32)
        if not name.endswith("_embeddings"):
            tensors[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    folder.mkdir()
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    config = {"model_type": "bert", "num_hidden_layers": blocks, "hidden_size": width}
    config |= {"num_attention_heads": heads, "intermediate_size": 4 * width}
    (folder / "config.json").write_text(json.dumps(config))


def write_other(folder, settings):
    # `transformers` is imported only here, since it is slow to load.
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**settings)).save_pretrained(folder)


def write_tokenizer(folder):
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + WORDS) + "\n")
    BertWordPieceTokenizer(str(folder / "vocab.txt")).save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"do_lower_case": True, "tokenizer_class": "BertTokenizer"})
    )


def write_task(folder):
    """RTE's files, with about its lengths in tokens and Zipf's frequencies. The hypothesis gives the label away.

    Two further columns hold it as a score and as a set of labels.
    """
    draw = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    for name, count in [("train", 2490), ("dev", 277)]:
        lines = ["index\tsentence1\tsentence2\tlabel\tscore\ttags"]
        for index in range(count):
            length = min(120, math.ceil(draw.lognormvariate(math.log(48), 0.6)))
            premise = " ".join(WORDS[1 + int((len(WORDS) - 2) ** draw.random())] for _ in range(length))
            label = draw.randrange(2)
            labels = [("entailment", "0.25", "joy|awe"), ("not_entailment", "1.5", "fear")][label]
            lines.append("\t".join([str(index), premise, " ".join(5 * [WORDS[label]]), *labels]))
        (folder / f"{name}.tsv").write_text("\n".join(lines) + "\n")


def write_pairs(folder):
    """Queries and documents on eight topics, for which they use different words, so that only training links them.

    A query's answer is on its own topic. Its score with the other document falls with the distance between topics.
    """
    draw = random.Random(0)
    documents = [" ".join((3 + topic) * [WORDS[10 + topic]]) for topic in range(8)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, count in [("train", 500), ("dev", 200)]:
        lines = ["query\tanswer\tother\tcloseness"]
        for _ in range(count):
            topic, other = draw.choices(range(8), k=2)
            query = " ".join(5 * [WORDS[topic]] + draw.choices(WORDS[100:], k=draw.randint(1, 4)))
            lines.append(f"{query}\t{documents[topic]}\t{documents[other]}\t{1 - abs(topic - other) / 8}")
        (folder / f"{name}.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write_task(Path("data/rte"))
    write_pairs(Path("data/pairs"))
    for folder in map(Path, sys.argv[1:]):
        write_bert(folder, *BERTS[folder.name]) if folder.name in BERTS else write_other(folder, OTHERS[folder.name])
        write_tokenizer(folder)
