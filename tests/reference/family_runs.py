"""Tiny models of newer families, for whole studies.

`family_runs.py train FOLDER TYPE...` writes FOLDER/TYPE, a base model, and FOLDER/TYPE-trainer, a Trainer's output.
`family_runs.py score FOLDER MODEL...` loads each as a user would. Both print the logits of the evaluation rows.
"""

import json
import sys
from pathlib import Path

import torch
import transformers
from tiny_models import DECODERS
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from workbench import VOCABULARY, examples

NAMES = ["bad", "good"]


def write_base(folder, model_type):
    words = Tokenizer(models.WordPiece({word: index for index, word in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if model_type not in DECODERS:
        words.post_processor = processors.RobertaProcessing(("[SEP]", 3), ("[CLS]", 2))
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]").save_pretrained(folder)
    sizes = dict(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=48)
    ids = dict(vocab_size=len(VOCABULARY), pad_token_id=0, bos_token_id=2, eos_token_id=3)
    own = dict(classifier_pooling="mean", cls_token_id=2, sep_token_id=3) if model_type == "modernbert" else {}
    config = transformers.AutoConfig.for_model(model_type, initializer_range=0.1, **sizes, **ids, **own)
    transformers.AutoModel.from_config(config).save_pretrained(folder)


def train(base, out):
    tokenizer = AutoTokenizer.from_pretrained(base)
    model = AutoModelForSequenceClassification.from_pretrained(base, id2label=dict(enumerate(NAMES)))
    rows = [{**tokenizer(text), "label": NAMES.index(mood)} for text, mood, _ in examples(32, 1)]
    settings = dict(max_steps=4, save_steps=4, learning_rate=1e-2, use_cpu=True, report_to=[], disable_tqdm=True)
    arguments = transformers.TrainingArguments(out, **settings)
    trainer = transformers.Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return out / "checkpoint-4"


@torch.no_grad()
def logits_of(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    model = AutoModelForSequenceClassification.from_pretrained(folder, trust_remote_code=True).eval()
    batch = tokenizer([text for text, _, _ in examples(40, 2)], padding=True, return_tensors="pt")
    return model(**batch).logits.flatten().tolist()


def main(action, root, names):
    torch.manual_seed(0)
    # Where it copies an export's own class.
    transformers.dynamic_module_utils.HF_MODULES_CACHE = str(root / "modules")
    logits = {}
    for name in names:
        if action == "train":
            write_base(root / name, name)
        logits[name] = logits_of(train(root / name, root / f"{name}-trainer") if action == "train" else root / name)
    print(json.dumps(logits))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
