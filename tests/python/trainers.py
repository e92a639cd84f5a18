"""Small Trainers on the workbench's task. As a script, it trains a watched one: BENCH [STEP_TO_BE_KILLED_AT]."""

import json
import os
import signal
import sys
from pathlib import Path

import eigenscope
import transformers
from workbench import examples

NAMES = ["bad", "good"]


def rows_of(tokenizer, count, seed, names=NAMES, with_text=True):
    return [
        {**tokenizer(text), "label": names.index(mood), **({"text": text} if with_text else {})}
        for text, mood, _ in examples(count, seed)
    ]


def make_trainer(bench, model=None, rows=None, kind=transformers.Trainer, extras=None, **settings):
    """`rows` makes a split from the tokeniser, a count and a seed; `model` makes the model."""
    transformers.set_seed(settings.setdefault("seed", 1))
    tokenizer = transformers.AutoTokenizer.from_pretrained(bench / "model")
    usual = {"num_train_epochs": 2, "learning_rate": 1e-2, "per_device_train_batch_size": 16, "logging_steps": 1}
    quiet = {"use_cpu": True, "report_to": [], "disable_tqdm": True, "save_strategy": "no", "output_dir": "out"}
    rows = rows or rows_of
    parts = {"train_dataset": rows(tokenizer, 160, 1), "eval_dataset": rows(tokenizer, 40, 2)}
    trainer = kind(
        model() if model else classifier(bench),
        transformers.TrainingArguments(**usual | quiet | settings),
        **parts | {"processing_class": tokenizer} | (extras or {}),
    )
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer


def classifier(bench, **settings):
    settings = settings or {"id2label": dict(enumerate(NAMES))}
    return transformers.AutoModelForSequenceClassification.from_pretrained(bench / "model", **settings)


def watched(trainer, workspace="results", method="mine", **options):
    """Trains, and returns the run's id."""
    watcher = eigenscope.watch(trainer, workspace, method=method, **options)
    trainer.train()
    return watcher.run


def logged(trainer, key="loss"):
    return [line[key] for line in trainer.state.log_history if key in line]


def record_of(run, workspace="results"):
    return json.loads(Path(workspace, "runs", run, "run.json").read_text())


class At(transformers.TrainerCallback):
    """Acts before the update that follows `step`."""

    def __init__(self, step, act):
        self.step, self.act = step, act

    def on_step_begin(self, args, state, control, **_):
        if state.global_step == self.step:
            self.act()


if __name__ == "__main__":
    script = make_trainer(Path(sys.argv[1]), save_strategy="steps", save_steps=8)
    if len(sys.argv) > 2:
        script.add_callback(At(int(sys.argv[2]), lambda: os.kill(os.getpid(), signal.SIGKILL)))
    watched(script, snapshots=4)
