"""Times `watch` within one run of all-MiniLM-L6-v2 on SST-2. Arguments: SST2_FOLDER TRAINING_ROWS EPOCHS."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import datasets
import eigenscope
import transformers

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def main(folder, training_rows, epochs):
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)

    def read(name, count=None):
        rows = datasets.Dataset.from_csv(str(folder / name), sep="\t", quoting=3, nrows=count)
        return rows.map(lambda batch: tokenizer(batch["sentence"], truncation=True, max_length=128), batched=True)

    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch, num_train_epochs=epochs, per_device_train_batch_size=16, save_strategy="no", disable_tqdm=True
        )
        trainer = transformers.Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(MODEL),
            arguments,
            train_dataset=read("train.tsv", training_rows),
            eval_dataset=read("dev.tsv"),
            processing_class=tokenizer,
        )
        watcher = eigenscope.watch(trainer, Path(scratch, "results"), method="std")
        began, children = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        trainer.train()
        whole = time.perf_counter() - began
        program = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - children
        snapshots = len(list(Path(scratch).glob("results/runs/*/snapshots/*.h5")))

    training = whole - watcher.seconds
    print(f"training: {training:.1f} s, {trainer.state.global_step} updates, {snapshots} snapshots with step 0")
    print(f"waiting for the recorder: {watcher.seconds:.2f} s, {watcher.seconds / training:.1%}")
    print(f"processor time of `eigenscope record`: {program:.2f} s, {program / training:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
