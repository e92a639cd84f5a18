"""The peer of bench.py: `transformers` in a plain PyTorch loop. Answers each JSON job on standard input with a line.

Usage: training_peer.py SETTINGS, a JSON object with model, device, bfloat16, compiled, graphs and kind. The kind
is std, repina (with a frozen copy, as the paper describes it), or ceiling (the matrix products alone).
"""

import copy
import json
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import torch
import transformers

settings = SimpleNamespace(**json.loads(sys.argv[1]))
config = transformers.AutoConfig.from_pretrained(settings.model, use_cache=False)
# A decoder's classifier finds each row's end by a padding token.
config.pad_token_id = config.eos_token_id if config.pad_token_id is None else config.pad_token_id
product_type = torch.bfloat16 if settings.bfloat16 else torch.float32
# On Hopper, cuDNN's attention plans again for each new shape, which would make the peer several times slower.
torch.backends.cuda.enable_cudnn_sdp(False)


def clock():
    if settings.device == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def padded(rows):
    longest = max(len(row["input_ids"]) for row in rows)
    # Each shape is a CUDA graph of its own.
    longest += -longest % 16 if settings.graphs else 0
    fillers = {"input_ids": config.pad_token_id, "attention_mask": 0}
    fillers |= {"token_type_ids": 0} if getattr(config, "type_vocab_size", 0) > 1 else {}
    return {
        key: torch.tensor([row[key] + [filler] * (longest - len(row[key])) for row in rows], device=settings.device)
        for key, filler in fillers.items()
    }


def timing_batches(step):
    """The first of a job's batches warms up. With a compiler all do, since a new shape may compile again; a CUDA graph
    is recorded only when its shape comes for the second time."""
    seen = []

    def seconds(job):
        is_new = settings.compiled and job not in seen
        for rows in job["batches"] * (1 + settings.graphs) if is_new else job["batches"][:1]:
            step(rows)
        seen.append(job)
        start = clock()
        for rows in job["batches"][1:]:
            step(rows)
        return clock() - start

    return seconds


def compiled(module):
    mode = "reduce-overhead" if settings.graphs else None
    return torch.compile(module, dynamic=True, mode=mode) if settings.compiled else module


def training():
    classifier = transformers.AutoModelForSequenceClassification
    model = classifier.from_pretrained(settings.model, config=config, dtype=torch.float32).to(settings.device)
    trained = torch.nn.ModuleList([model]).train()
    repina = settings.kind == "repina"
    if repina:
        width = model.config.hidden_size
        frozen = compiled(copy.deepcopy(model.base_model).to(product_type).eval())
        mlp = torch.nn.Sequential(torch.nn.Linear(width, width), torch.nn.Tanh(), torch.nn.Linear(width, width))
        trained.append(mlp.to(settings.device))
    # The Trainer's default is the fused update too.
    optimiser = torch.optim.AdamW(trained.parameters(), lr=2e-5, weight_decay=0, fused=True)
    forward = compiled(model)

    def step(rows):
        inputs = padded(rows)
        labels = torch.tensor([row["label"] for row in rows], device=settings.device)
        with torch.autocast(settings.device, torch.bfloat16, enabled=settings.bfloat16):
            output = forward(**inputs, labels=labels, output_hidden_states=repina)
            loss = output.loss
            if repina:
                with torch.no_grad():
                    wanted = frozen(**inputs).last_hidden_state[:, 0]
                loss = loss + 0.01 * (mlp(output.hidden_states[-1][:, 0]) - wanted).square().sum(1).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()

    return timing_batches(step)


def ceiling():
    """The three products of each block's matrices on the real tokens; of the last block, only keys and values."""
    width, inner = config.hidden_size, config.intermediate_size
    block = [(3 * width, width), (width, width), (inner, width), (width, inner)]

    def random(*shape):
        return torch.randn(shape, dtype=product_type, device=settings.device)

    matrices = [random(*shape) for shape in (config.num_hidden_layers - 1) * block + [(2 * width, width)]]
    back_ends = [torch.nn.functional.linear]
    if settings.device == "cpu" and not settings.bfloat16:
        back_ends.append(lambda left, right: torch.ops.mkldnn._linear_pointwise(left, right, None, "none", [], ""))

    def seconds(job):
        timed = job["batches"][1:]
        tokens = sum(len(row["input_ids"]) for rows in timed for row in rows) // len(timed)
        states = {size: random(tokens, size) for size in {len(matrix) for matrix in matrices}}
        times = []
        for product in [back_ends[0], *back_ends]:
            start = clock()
            for matrix in matrices:
                outputs, inputs = (states[size] for size in matrix.shape)
                product(inputs, matrix)
                product(outputs, matrix.t())
                product(outputs.t(), inputs.t())
            times.append(clock() - start)
        return min(times) * len(timed)

    return seconds


def main():
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    seconds = {"std": training, "repina": training, "ceiling": ceiling}[settings.kind]()
    for line in sys.stdin:
        measured = {"seconds": seconds(json.loads(line))}
        measured["peak_bytes"] = 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
        print(json.dumps(measured), flush=True)


if __name__ == "__main__":
    main()
