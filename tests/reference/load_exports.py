"""Loads each exported model under a folder as a user would, and answers its request.json with logits in result.json."""

import json
import sys
from pathlib import Path

import peft
import torch
from tiny_models import padded
from transformers import AutoModelForSequenceClassification


def ways_to_load(folder, original):
    if (folder / "adapter_config.json").exists():
        base = AutoModelForSequenceClassification.from_pretrained(original)
        return {
            "alone": peft.AutoPeftModelForSequenceClassification.from_pretrained(folder),
            "on the original": peft.PeftModel.from_pretrained(base, folder),
        }
    model, problems = AutoModelForSequenceClassification.from_pretrained(folder, output_loading_info=True)
    assert not any(problems.values()), f"{folder}: {problems}"
    return {"alone": model}


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for folder in Path(sys.argv[1]).iterdir():
        request = json.loads((folder / "request.json").read_text())
        models = ways_to_load(folder, request["original"])
        config = models["alone"].config
        inputs = padded(config, request["rows"])
        logits = {way: model.eval()(**inputs).logits.flatten().tolist() for way, model in models.items()}
        (folder / "result.json").write_text(json.dumps({"logits": logits, "labels": list(config.id2label.values())}))
