"""Loads each exported model under a folder as a user would, and answers its request.json with logits in result.json."""

import json
import sys
from pathlib import Path

import peft
import torch
from tiny_models import DECODERS, padded
from transformers import AutoModelForSequenceClassification, dynamic_module_utils


def ways_to_load(folder, original):
    if (folder / "adapter_config.json").exists():
        base = AutoModelForSequenceClassification.from_pretrained(original)
        return {
            "alone": peft.AutoPeftModelForSequenceClassification.from_pretrained(folder),
            "on the original": peft.PeftModel.from_pretrained(base, folder),
        }
    own_class = (folder / "mean_pooled.py").exists()
    if own_class:
        try:
            AutoModelForSequenceClassification.from_pretrained(folder, trust_remote_code=False)
            sys.exit(f"{folder} loads without its class, and would read the first token")
        except ValueError:
            pass
    model, problems = AutoModelForSequenceClassification.from_pretrained(
        folder, output_loading_info=True, trust_remote_code=own_class
    )
    assert not any(problems.values()), f"{folder}: {problems}"
    return {"alone": model}


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    # Where it copies an export's own class.
    dynamic_module_utils.HF_MODULES_CACHE = str(Path(sys.argv[1]) / "modules")
    for folder in list(Path(sys.argv[1]).iterdir()):
        request = json.loads((folder / "request.json").read_text())
        models = ways_to_load(folder, request["original"])
        config = models["alone"].config
        # After a prompt, a decoder's classifier cannot tell padding from text.
        one_by_one = config.model_type in DECODERS and "prompt" in folder.name
        batches = [[row] for row in request["rows"]] if one_by_one else [request["rows"]]
        logits = {
            way: torch.cat([model.eval()(**padded(config, rows)).logits for rows in batches]).flatten().tolist()
            for way, model in models.items()
        }
        (folder / "result.json").write_text(
            json.dumps({"logits": logits, "labels": list(config.id2label.values()), "problem": config.problem_type})
        )
