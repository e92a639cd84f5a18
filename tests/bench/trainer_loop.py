"""The peer of whole studies: a script that loops over `Trainer`. Usage: trainer_loop.py JOB, a JSON object.

With `default_study`, it also measures after every epoch and at WiSE-FT's mixes of the first run. Its second run stands
for REPINA's, without the cost of a frozen copy.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import torch
import transformers
from contestants import length, read_task

job = SimpleNamespace(**{"default_study": False} | json.loads(sys.argv[1]))
job.data = Path(job.data)


@torch.no_grad()
def measure(trainer, rows):
    """The accuracy, and each layer's eigenvalues for [CLS] and [MEAN]."""
    vectors, right = [], 0
    for batch in trainer.get_test_dataloader(rows):
        with torch.autocast(job.device, torch.bfloat16, enabled=job.bfloat16):
            output = trainer.model.eval()(**batch, output_hidden_states=True)
        states, real = torch.stack(output.hidden_states).float(), batch["attention_mask"].unsqueeze(2)
        vectors.append(torch.cat([states[:, :, 0], (states * real).sum(2) / real.sum(1)]))
        right += (output.logits.argmax(1) == batch["labels"]).sum().item()
    # Each split's spectra are those of 256 rows.
    splits = torch.cat(vectors, 1).double().chunk(2 if job.default_study else 1, 1)
    return right / len(rows), [torch.linalg.eigvalsh(own[:, :256] @ own[:, :256].mT).cpu() for own in splits]


def run(seed, train, evaluated, tokenizer, folder):
    transformers.set_seed(seed)
    arguments = transformers.TrainingArguments(
        folder,
        seed=seed,
        num_train_epochs=job.epochs,
        learning_rate=2e-5,
        per_device_train_batch_size=job.batch,
        per_device_eval_batch_size=32,
        bf16=job.bfloat16,
        use_cpu=job.device == "cpu",
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
        train_sampling_strategy="group_by_length" if job.default_study else "random",
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(job.model)
    trainer = transformers.Trainer(model, arguments, train_dataset=train, processing_class=tokenizer)
    trainer.remove_callback(transformers.PrinterCallback)
    start = {name: value.clone() for name, value in model.state_dict().items()} if job.default_study else {}
    # Runs share the measures of the pre-trained model.
    measured = [] if job.default_study and seed > 1 else [measure(trainer, evaluated)]

    class EveryEpoch(transformers.TrainerCallback):
        def on_epoch_end(self, _arguments, state, _control, **_rest):
            if job.default_study or state.global_step == state.max_steps:
                measured.append(measure(trainer, evaluated))

    trainer.add_callback(EveryEpoch())
    trainer.train()
    if job.default_study and seed == 1:
        tuned = {name: value.clone() for name, value in model.state_dict().items()}
        for tenths in range(1, 10):
            model.load_state_dict({name: start[name].lerp(value, tenths / 10) for name, value in tuned.items()})
            measured.append(measure(trainer, evaluated))
    torch.save(measured, Path(folder) / f"{seed}.pt")


def main():
    # On Hopper, cuDNN's attention plans again for each new shape, which would slow the peer.
    torch.backends.cuda.enable_cudnn_sdp(False)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    rows = random.Random(0).sample(read_task(job, "rte"), job.rows + job.evaluated)
    # Sorted rows need little padding.
    evaluated = sorted(rows[job.rows :], key=length)
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.model)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, job.runs + 1):
            run(seed, rows[: job.rows], evaluated, tokenizer, folder)


if __name__ == "__main__":
    main()
