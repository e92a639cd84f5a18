"""Tiny checkpoints of every family with matching tokenisers, and Eigenscope's and `transformers`' outputs for them."""

import csv
import io
import json
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import peft
import tiny_models
import tokenizers
import torch
import transformers
import workbench

FAMILIES = ["bert", "roberta", "xlm_roberta", "camembert", "mpnet", "electra", "deberta", "deberta_v3", "bart"]
FAMILIES += ["distilbert", "modernbert", *tiny_models.DECODERS]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
TEXTS = [text for text, _, _ in workbench.examples(6, 3)] + ["A Great  CAT, 42 dogs", "sad</s>", "ΟΔΟΣ café"]


def eigenscope(*arguments, status=0):
    done = subprocess.run(["eigenscope", *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def edit(file, **changes):
    file = Path(file)
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | changes))


@cache
def merged_bytes():
    trained = tokenizers.ByteLevelBPETokenizer()
    texts = [text for text, _, _ in workbench.examples(200, 1)]
    trained.train_from_iterator(texts, vocab_size=400, special_tokens=SPECIAL, show_progress=False)
    model = json.loads(trained.to_str())["model"]
    return {"vocab": model["vocab"], "merges": [tuple(merge) for merge in model["merges"]]}


def tokenizer_of(family):
    words = SPECIAL + workbench.VOCABULARY + ["Great", "οδος"]
    if family in ("bert", "electra", "distilbert", "mpnet"):
        kind = transformers.MPNetTokenizer if family == "mpnet" else transformers.BertTokenizer
        return kind(vocab={word: index for index, word in enumerate(words)})
    if family in ("xlm_roberta", "camembert", "deberta_v3"):
        pieces = [(word, 0.0) if word[0] in "<[" else ("▁" + word, -1.0) for word in words] + [("▁", -2.0)]
        kinds = {"xlm_roberta": "XLMRoberta", "camembert": "Camembert", "deberta_v3": "DebertaV2"}
        special = {"additional_special_tokens": []} if family == "camembert" else {}
        return getattr(transformers, kinds[family] + "Tokenizer")(vocab=pieces, **special)
    if family in ("gpt2", "qwen2", "qwen3"):
        kind = transformers.GPT2Tokenizer if family == "gpt2" else transformers.Qwen2Tokenizer
        return kind(**merged_bytes(), unk_token="<unk>", bos_token="<s>", eos_token="</s>", pad_token="<pad>")
    roberta = transformers.RobertaTokenizer(**merged_bytes())
    if family in ("roberta", "bart", "deberta"):
        return roberta
    # A Llama or a Mistral then ends each row with its padding token.
    padding = "<pad>" if family == "modernbert" else "</s>"
    return transformers.PreTrainedTokenizerFast(tokenizer_object=roberta.backend_tokenizer, pad_token=padding)


def write_checkpoint(folder, family, labels=3, **changes):
    """Without labels, the checkpoint has no head. Its weights are large enough for every term to affect the output."""
    tokenizer = tokenizer_of(family)
    model_type, sizes = tiny_models.VARIANTS[family]
    sizes = sizes | {"vocab_size": len(tokenizer), "max_position_embeddings": 200} | changes
    if family != "mpnet":
        sizes["pad_token_id"] = tokenizer.pad_token_id
    config = transformers.AutoConfig.for_model(model_type, num_labels=labels or 2, **sizes)
    torch.manual_seed(1)
    model = (transformers.AutoModelForSequenceClassification if labels else transformers.AutoModel).from_config(config)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter), alpha=0.2)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def load(folder):
    """Loads the model as a user would. Custom code is trusted only if the folder has Python files."""
    trusted = any(Path(folder).rglob("*.py"))
    transformers.dynamic_module_utils.HF_MODULES_CACHE = str(Path("modules").absolute())
    is_adapter = (Path(folder) / "adapter_config.json").exists()
    kind = (
        peft.AutoPeftModelForSequenceClassification if is_adapter else transformers.AutoModelForSequenceClassification
    )
    model = kind.from_pretrained(folder, trust_remote_code=trusted).eval()
    return model, transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=trusted)


@torch.no_grad()
def logits_of(model, tokenizer, rows=TEXTS):
    rows = [row if isinstance(row, tuple) else (row,) for row in rows]
    inputs = [tokenizer(*row, truncation=True, return_tensors="pt") for row in rows]
    return torch.cat([model(**row).logits for row in inputs])


def write_rows(file, header, rows):
    with open(file, "w", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return file


def predict(model, *flags, rows=TEXTS):
    """Returns the predicted probabilities, or the scores of a regression."""
    paired = isinstance(rows[0], tuple)
    file = write_rows("new.csv", ["premise", "hypothesis"] if paired else ["text"], rows if paired else zip(rows))
    printed = eigenscope("predict", file, "--model", model, "--precision", "fp32", *flags).stdout
    table = list(csv.DictReader(io.StringIO(printed)))
    names = [name for name in table[0] if name.startswith("probability_")] or ["prediction"]
    return np.array([[float(row[name]) for name in names] for row in table])


def assert_predicts_as(folder, model, tokenizer, rows=TEXTS):
    np.testing.assert_allclose(predict(folder, rows=rows), logits_of(model, tokenizer, rows).softmax(1), atol=2e-5)


def run_study(text, workspace="results"):
    """Runs the study, and returns the workspace's runs, each with its `folder`."""
    Path("study.toml").write_text(text)
    eigenscope("run", "study.toml", "--workspace", workspace)
    folders = sorted(Path(workspace, "runs").iterdir())
    return [json.loads((folder / "run.json").read_text()) | {"folder": folder} for folder in folders]
