"""The peers of features.py. Usage: feature_peers.py NAME ARGUMENT...

Each peer prepares, as a notebook's earlier cells would, and returns its work. Only that work is timed.
"""

import json
import statistics
import sys
import time
from pathlib import Path

BATCH_ROWS = 32
LONGEST = 256


def texts_in(path):
    return [json.loads(line)["text"] for line in Path(path).read_text().splitlines()]


def pandas_table(path):
    import pandas as pd

    def summarise():
        rows = pd.read_csv(path, sep="\t", quoting=3)
        texts = rows["sentence"].str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True).str.strip()
        return rows["label"].value_counts(), texts.duplicated().sum()

    return summarise


def tokenizers(path, model):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{model}/tokenizer.json")
    tokenizer.no_padding()
    return lambda: "\n".join(json.dumps([row.ids, row.type_ids]) for row in tokenizer.encode_batch(texts_in(path)))


def mapping(method, path, out):
    import numpy as np

    if method == "tsne":
        from sklearnex.manifold import TSNE as Projection
    else:
        from umap import UMAP as Projection

    vectors = np.load(path)
    # Above 4,096 rows, umap-learn compiles the path that it then needs.
    Projection().fit_transform(vectors[:5000])
    return lambda: np.save(out, Projection().fit_transform(vectors))


def load_model(command, model, precision):
    import torch
    import transformers

    kind = transformers.AutoModel if command == "embed" else transformers.AutoModelForSequenceClassification
    return kind.from_pretrained(model, dtype=torch.bfloat16 if precision == "bf16" else torch.float32).eval()


def in_sorted_batches(command, path, graph, forward):
    """`forward` takes NumPy's input_ids and attention_mask, and gives the last states or the logits."""
    import numpy as np
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{graph}.tokenizer")
    tokenizer.no_padding()
    tokenizer.enable_truncation(LONGEST)

    def work(most=None):
        rows = sorted((row.ids for row in tokenizer.encode_batch_fast(texts_in(path)[:most])), key=len)
        results = []
        for first in range(0, len(rows), BATCH_ROWS):
            batch = rows[first : first + BATCH_ROWS]
            ids = np.array([row + [-1] * (len(batch[-1]) - len(row)) for row in batch])
            output = forward({"input_ids": ids.clip(0), "attention_mask": (ids >= 0).astype(int)})
            real = (ids >= 0)[:, :, None].astype("f4")
            results.append((output[:, 0], (output * real).sum(1) / real.sum(1)) if command == "embed" else output)
        return results

    work(4)
    return work


def pytorch(command, path, model, precision, graph):
    import torch

    module = load_model(command, model, precision)

    @torch.inference_mode()
    def forward(batch):
        return module(**{name: torch.from_numpy(values) for name, values in batch.items()})[0].float().numpy()

    return in_sorted_batches(command, path, graph, forward)


def export_onnx(command, model, out):
    """Writes the graph, and beside it the tokeniser and the graph as ONNX Runtime's optimiser fuses it."""
    import torch
    import transformers
    from onnxruntime.transformers import optimizer

    module = load_model(command, model, "fp32")
    module.set_attn_implementation("eager")

    class Plain(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.module = module

        def forward(self, input_ids, attention_mask):
            return self.module(input_ids=input_ids, attention_mask=attention_mask)[0]

    names, ids = ["input_ids", "attention_mask"], torch.full((2, 8), 1000)
    axes = {name: {0: "rows", 1: "tokens"} for name in names}
    example = ids, torch.ones_like(ids).tril(5)
    torch.onnx.export(Plain().eval(), example, out, input_names=names, dynamic_axes=axes, dynamo=False)
    optimizer.optimize_model(out).save_model_to_file(f"{out}.fused")
    transformers.AutoTokenizer.from_pretrained(model).backend_tokenizer.save(f"{out}.tokenizer")
    return lambda: None


def onnx_runtime(command, path, _model, _precision, graph):
    """Runs in float32, since ONNX Runtime has no bfloat16 products for x86."""
    import onnxruntime

    session = onnxruntime.InferenceSession(f"{graph}.fused")
    return in_sorted_batches(command, path, graph, lambda batch: session.run(None, batch)[0])


def open_vino(command, path, _model, precision, graph):
    # Its package reports each import to Intel unless its converter cannot be loaded.
    sys.modules["openvino.tools.ovc"] = None
    import openvino

    hints = {"INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32"}
    compiled = openvino.Core().compile_model(graph, "CPU", hints)
    return in_sorted_batches(command, path, graph, lambda batch: compiled(batch)[0])


def ceiling(command, path, model, precision):
    """The time of the matrix products alone, with attention's, on the real tokens of the distinct rows.

    All are taken at the best rate that MKL or oneDNN reaches on a block's matrices, which oneDNN may pack in advance.
    For `predict`, the last block needs only keys and values.
    """
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(model)
    rows = transformers.AutoTokenizer.from_pretrained(model)(texts_in(path), truncation=True, max_length=LONGEST)
    lengths = [len(row) for row in set(map(tuple, rows["input_ids"]))]
    width, inner = config.hidden_size, getattr(config, "intermediate_size", None) or config.hidden_dim
    shapes = [(3 * width, width), (width, width), (inner, width), (width, inner)]
    block_weights = sum(rows * columns for rows, columns in shapes)
    blocks = config.num_hidden_layers - (command == "predict")
    weights = blocks * block_weights + 2 * width * width * (command == "predict")
    multiplications = sum(length * weights + blocks * 2 * length * length * width for length in lengths)

    kind, chunk = torch.bfloat16 if precision == "bf16" else torch.float32, 1536
    matrices = [torch.randn(shape, dtype=kind) for shape in config.num_hidden_layers * shapes]
    states = {size: torch.randn(chunk, size, dtype=kind) for size in (width, inner)}
    packed = [torch.ops.mkldnn._reorder_linear_weight(matrix, chunk) for matrix in matrices]

    def seconds(product, factors):
        start = time.perf_counter()
        for matrix in factors:
            product(states[matrix.shape[1]], matrix)
        return time.perf_counter() - start

    def by_onednn(left, right):
        return torch.ops.mkldnn._linear_pointwise(left, right, None, "none", [], "")

    ways = [(torch.nn.functional.linear, matrices), (by_onednn, matrices), (by_onednn, packed)]
    fastest = min(ways, key=lambda way: min(seconds(*way), seconds(*way)))
    # The command cannot choose its moments on a shared machine, so this is a median and not the best time.
    return (
        statistics.median(seconds(*fastest) for _ in range(7))
        * multiplications
        / (chunk * config.num_hidden_layers * block_weights)
    )


def main(name, *arguments):
    work = globals()[name](*arguments)
    start = time.perf_counter()
    if callable(work):
        work()
    print(time.perf_counter() - start if callable(work) else work)


if __name__ == "__main__":
    main(*sys.argv[1:])
