"""Real Trainers' output folders in every state that people import them in, with what `transformers` computes."""

import json
import shutil
import sys
from pathlib import Path

import torch
import transformers
from workbench import examples, write_model

NAMES = ["bad", "good"]
FACES = {"bad": ":-(", "good": ":-)"}


def train(base, out, rows, added=(), callbacks=None, **settings):
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base, id2label=dict(enumerate(NAMES)))
    if added:
        tokenizer.add_tokens(list(added))
        model.resize_token_embeddings(len(tokenizer))
    encoded = [{**tokenizer(text), "label": NAMES.index(label)} for text, label in rows]
    usual = {"max_steps": 20, "save_steps": 10, "logging_steps": 5, "learning_rate": 1e-2, "save_only_model": True}
    arguments = transformers.TrainingArguments(out, use_cpu=True, report_to=[], disable_tqdm=True, **usual | settings)
    trainer = transformers.Trainer(
        model, arguments, train_dataset=encoded, eval_dataset=encoded, processing_class=tokenizer, callbacks=callbacks
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    trainer.save_model()
    return trainer.predict(encoded).predictions.ravel().tolist()


class CopyInMidRun(transformers.TrainerCallback):
    def on_save(self, args, state, control, **kwargs):
        if state.global_step == 10:
            shutil.copytree(args.output_dir, args.output_dir + "_in_mid_run")


def main(folder):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    base = folder / "model"
    write_model(base)
    moods = [(text, mood) for text, mood, _ in examples(40, 2)]
    faces = [(f"the {topic} {FACES[mood]}", mood) for _, mood, topic in examples(40, 2)]
    (folder / "faces.tsv").write_text("text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in faces))
    # The highest loss counts as the best, so that the first checkpoint is kept.
    worst = {"eval_strategy": "steps", "eval_steps": 10, "metric_for_best_model": "loss", "greater_is_better": True}
    logits = {
        "added": train(base, str(folder / "added"), faces, added=FACES.values()),
        "best": train(base, str(folder / "best"), moods, load_best_model_at_end=True, **worst),
        "plain": train(base, str(folder / "plain"), moods, callbacks=[CopyInMidRun()]),
    }
    (folder / "logits.json").write_text(json.dumps(logits))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
