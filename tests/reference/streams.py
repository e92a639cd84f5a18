"""The engine's random streams, so that a reference can be fed the same noise and the same dropout masks."""

import itertools
from unittest import mock

import torch


def split_mix(seed):
    for state in itertools.count(seed + 0x9E3779B97F4A7C15, 0x9E3779B97F4A7C15):
        bits = state % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield bits ^ bits >> 31


def derive_seed(seed, stream, position=0):
    mixed = next(split_mix(seed))
    for letter in stream.encode():
        mixed = next(split_mix(mixed ^ letter))
    return next(split_mix(mixed ^ next(split_mix(position))))


def engine_dropout(seed):
    """A context in which PyTorch's dropout takes the engine's masks, one after another."""
    masks_drawn = itertools.count()

    def dropout(values, p=0.5, training=True, inplace=False):
        if not training or p == 0:
            return values
        draws = split_mix(derive_seed(seed, "mask", next(masks_drawn)))
        halves = (half for bits in draws for half in (bits % 2**32, bits >> 32))
        kept = [half >= int(p * 2**32) for half in itertools.islice(halves, values.numel())]
        return values * torch.tensor(kept).view(values.shape) / (1 - p)

    return mock.patch("torch.nn.functional.dropout", dropout)
