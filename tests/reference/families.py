"""Each family's hidden states, logits and gradients in `transformers`, and checkpoints in every file format."""

import json
import sys
import zipfile
from collections import OrderedDict
from pathlib import Path
from unittest import mock

import torch
from safetensors.torch import save_file
from streams import engine_dropout
from tiny_models import VARIANTS, as_engine_holds, layer_states, make_model, make_rows, padded, pool, save_case

LENGTHS = [9, 23, 1, 4, 40]
LABELS = [0, 2, 1, 1, 0]
DROPOUT_SEED = 7


def describe_family(variant, folder):
    model = make_model(variant)
    model.save_pretrained(folder)
    rows = make_rows(model.config, LENGTHS)
    inputs = padded(model.config, rows)
    mask = inputs["attention_mask"]
    output = model(**inputs, labels=torch.tensor(LABELS), output_hidden_states=True)
    output.loss.backward()
    expected = {"logits": output.logits}
    for layer, states in enumerate(layer_states(output)):
        expected[f"states.{layer}"] = states[mask.bool()]
    expected["mean"] = pool(model.config, states, mask, "mean")

    # The longest row is among them, so this is the mean over 40 positions, whatever they hold.
    expected["padded_mean"] = states.mean(1)

    # One row has no padding, so the same seed gives the same masks if dropout is in the same places.
    with engine_dropout(DROPOUT_SEED):
        dropped = model.train()(**padded(model.config, rows[:1]), output_hidden_states=True)
    expected["dropped"] = layer_states(dropped)[-2]

    gradients = as_engine_holds(model, {name: parameter.grad for name, parameter in model.named_parameters()})
    description = {"model": str(folder), "rows": rows, "labels": LABELS, "dropout_seed": DROPOUT_SEED}
    save_case(folder, description, expected=expected, gradients=gradients)


class Trap:
    """A reader that executes pickles would make this file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def write_formats(root):
    def folder_for(name, model, dtype=torch.float32):
        model.config.architectures = [type(model).__name__]
        model.config.save_pretrained(root / name)
        weights = {key: value.to(dtype) for key, value in model.named_parameters()}
        save_case(root / name, {"model": str(root / name)}, expected=weights)
        return root / name

    def save_bin(name, model, state, **options):
        torch.save(state, folder_for(name, model) / "pytorch_model.bin", **options)

    bert = make_model("bert")
    state = bert.state_dict()
    bert.save_pretrained(folder_for("sharded_safetensors", bert), max_shard_size="8KB")
    for dtype in (torch.float16, torch.bfloat16, torch.float64):
        name = str(dtype).removeprefix("torch.")
        cast = {key: value.to(dtype) for key, value in state.items()}
        save_file(cast, folder_for(name, bert, dtype) / "model.safetensors")
        torch.save(cast, folder_for(f"zip_{name}", bert, dtype) / "pytorch_model.bin")

    save_bin("zip", bert, state)
    save_bin("legacy", bert, state, _use_new_zipfile_serialization=False)
    save_bin("protocol_4", bert, dict(bert.named_parameters()), pickle_protocol=4)
    save_bin("no_prefix", bert, {key.removeprefix("bert."): value for key, value in state.items()})
    save_bin("wrapped", bert, {f"module.{key}": value for key, value in state.items()})

    # With no room in the 32-bit fields, a small archive is laid out as one beyond 4 GB is.
    for name, compression in [("zip64", zipfile.ZIP_STORED), ("compressed", zipfile.ZIP_DEFLATED)]:
        with (
            zipfile.ZipFile(root / "zip" / "pytorch_model.bin") as source,
            mock.patch("zipfile.ZIP64_LIMIT", 0),
            zipfile.ZipFile(folder_for(name, bert) / "pytorch_model.bin", "w", compression) as copy,
        ):
            for member in source.namelist():
                copy.writestr(member, source.read(member))

    # As TensorFlow's converter left them: old names, and matrices that are transposed views of a shared storage.
    old = OrderedDict()
    for key, value in state.items():
        name = key.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
        old[name] = torch.stack([value.t(), value.t()])[1].t()
    old["bert.embeddings.position_ids"] = torch.arange(48).expand(1, -1)
    old["cls.predictions.decoder.weight"] = old["bert.embeddings.word_embeddings.weight"]
    old["config"] = {"dropout": 0.1, "name": "old", "sizes": [1, 2**40, -(2**40)], "flag": True, "nothing": None}
    old["trap"] = Trap(root / "executed")
    save_bin("old_names", bert, old, _use_new_zipfile_serialization=False)

    folder = folder_for("sharded_bin", bert)
    shard_of = {key: f"pytorch_model-{index % 2}.bin" for index, key in enumerate(state)}
    for shard in set(shard_of.values()):
        torch.save({key: value for key, value in state.items() if shard_of[key] == shard}, folder / shard)
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": shard_of}))

    bart = make_model("bart")
    save_bin("tied", bart, bart.state_dict())
    tied_once = {key: value for key, value in bart.state_dict().items() if "shared" not in key}
    save_bin("tied_without_shared", bart, tied_once)


def write_smallest_files(folder):
    """Where fuzzing starts from."""
    folder.mkdir()
    matrix = torch.arange(6.0).view(2, 3)
    state = OrderedDict(a=matrix, b=matrix.t()[1:], c=torch.nn.Parameter(matrix.half()), d=torch.arange(2))
    torch.save(state, folder / "zip.bin")
    torch.save(state, folder / "legacy.bin", _use_new_zipfile_serialization=False)
    torch.save(state, folder / "protocol_4.bin", _use_new_zipfile_serialization=False, pickle_protocol=4)
    save_file({key: value.detach().contiguous().clone() for key, value in state.items()}, folder / "model.safetensors")


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for variant in VARIANTS:
        describe_family(variant, root / variant)
    write_formats(root / "formats")
    write_smallest_files(root / "smallest")
