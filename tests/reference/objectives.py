"""Each method's objective, written plainly from its definition with PyTorch, `transformers` and `peft`."""

import copy
import functools
import math
import re

import peft
import torch
import torch.nn.functional as F
import transformers
from streams import derive_seed
from tiny_models import DECODERS, layer_states, padded, pool
from torch import nn


def debiased_loss(logits, labels, bias, settings):
    """`bias` holds the bias-only model's log-probabilities for the same rows."""
    if settings["debias"] == "poe":
        return F.cross_entropy(logits.log_softmax(1) + bias, labels)
    weights = 1 - bias.exp()[torch.arange(len(labels)), labels]
    total = (weights * F.cross_entropy(logits, labels, reduction="none")).sum()
    return total / (len(labels) if settings.get("debias_scale") == "batch" else weights.sum())


class Std(nn.Module):
    """Stays in evaluation mode, which turns dropout off."""

    def __init__(self, model, case):
        super().__init__()
        self.model, self.config, self.case, self.options = model, model.config, case, case["parameters"]
        self.task_weight, self.penalty_weight = 1, self.options.get("lambda") or 0

    def before_update(self, step, total_steps):
        self.step = step

    def after_training(self):
        """May change the weights that are kept."""

    def task_loss(self, logits, labels):
        settings = self.case["training"]
        if "debias" not in settings:
            return F.cross_entropy(logits, labels)
        bias = torch.tensor(self.case["bias"])[self.first_row() :][: len(labels)]
        return debiased_loss(logits, labels, bias, settings)

    def penalty(self, inputs, labels, output):
        return torch.zeros(())

    def first_row(self):
        starts = range(0, len(self.case["rows"]), self.case["training"]["batch_size"])
        return starts[self.step % len(starts)]

    def vectors(self, inputs, output, layer=-1, pooling="cls"):
        return pool(self.config, layer_states(output)[layer], inputs["attention_mask"], pooling)

    def buffers_to_share(self):
        return {}

    def named_weights(self):
        """The trained weights, under the engine's names."""
        wrappers = r"^model\.(base_model\.(model\.)?)?|\.modules_to_save|\.parametrizations|\.original$|\.default"
        names = {name: re.sub(wrappers, "", name) for name, _ in self.named_parameters()}
        names["model.prompt_encoder.default.embedding.weight"] = self.case.get("adapter", self.case["method"])
        return {names[name]: value for name, value in self.named_parameters() if value.requires_grad}


class Repina(Std):
    def __init__(self, model, case):
        super().__init__(model, case)
        self.frozen = copy.deepcopy(model).requires_grad_(False)
        width = self.config.hidden_size
        self.mlp = nn.ModuleList(nn.Linear(width, width) for _ in range(self.options.get("depth", 0)))
        # The last layer is drawn all the same. From 0, its first gradients are rounding errors, which Adam magnifies.
        self.residual = self.options.get("start") == "identity"
        if self.options.get("strength"):
            inputs = padded(self.config, case["rows"])
            targets = self.regularised(self.frozen, inputs, self.frozen(**inputs, output_hidden_states=True))
            targets = targets[inputs["attention_mask"].bool()] if targets.dim() == 3 else targets
            self.penalty_weight = self.options["strength"] / self.distance(targets, targets.mean(0)).mean().item()

    def regularised(self, model, inputs, output):
        read = getattr(self.config, "classifier_pooling", "cls")
        as_in_paper = self.options.get("lambda") or self.options.get("start") == "glorot"
        layer, pooling = self.options.get("layer", -1), self.options.get("pooling", read if as_in_paper else "mean")
        if pooling == "pooler" and self.config.model_type == "modernbert":
            return model.head(self.vectors(inputs, output, layer, read))
        if pooling == "pooler":
            return model.bert.pooler(output.hidden_states[-1])
        return layer_states(output)[layer] if pooling == "tokens" else self.vectors(inputs, output, layer, pooling)

    def distance(self, vectors, wanted):
        squares = (vectors - wanted).pow(2)
        return squares.mean(-1) if self.options.get("reduction") == "mean" else squares.sum(-1)

    def penalty(self, inputs, labels, output):
        wanted = self.regularised(self.frozen, inputs, self.frozen(**inputs, output_hidden_states=True))
        vectors = tuned = self.regularised(self.model, inputs, output)
        for index, linear in enumerate(self.mlp):
            vectors = linear(vectors.tanh() if index else vectors)
        vectors = self.options.get("scale", 1) * vectors
        distances = self.distance(tuned + vectors if self.residual else vectors, wanted)
        if distances.dim() == 2:
            distances = (distances * inputs["attention_mask"]).sum(1) / inputs["attention_mask"].sum(1)
        return distances.mean()


class WeightConsolidation(Std):
    def __init__(self, model, case):
        super().__init__(model, case)
        anchored = model if case["keep_head"] else model.base_model
        self.anchors = [(value, value.detach().clone()) for value in anchored.parameters()]

    def penalty(self, inputs, labels, output):
        return sum((value - anchor).pow(2).sum() for value, anchor in self.anchors)


class Noisy(Std):
    def noisy_logits(self, inputs, detach):
        method_seed = derive_seed(derive_seed(self.case["seed"], "step", self.step), "method")
        generator = torch.Generator().manual_seed(derive_seed(method_seed, "noise"))
        real, scale = inputs["attention_mask"].bool(), self.options["noise_scale"]

        def add_noise(module, ids, words):
            noise = torch.zeros_like(words)
            if self.options.get("noise") == "uniform":
                noise[real] = noise[real].uniform_(-scale, scale, generator=generator)
            else:
                noise[real] = noise[real].normal_(0, scale, generator=generator)
            return (words.detach() if detach else words) + noise

        is_bart = self.config.model_type == "bart"
        table = self.model.model.encoder.embed_tokens if is_bart else self.model.get_input_embeddings()
        with table.register_forward_hook(add_noise):
            return self.model(**inputs).logits


class DataAugmentation(Noisy):
    def penalty(self, inputs, labels, output):
        return self.task_loss(self.noisy_logits(inputs, detach=False), labels)


class R3f(Noisy):
    def __init__(self, model, case):
        super().__init__(model, case)
        self.normalised = self.options.get("spectral_norm", False)
        if self.normalised:
            nn.utils.parametrizations.spectral_norm(model.classifier).eval()

    def buffers_to_share(self):
        if not self.normalised:
            return {}
        norm = self.model.classifier.parametrizations.weight[0]
        return {"spectral_norm.u": norm._u, "spectral_norm.v": norm._v}

    def before_update(self, step, total_steps):
        super().before_update(step, total_steps)
        if self.normalised:
            # In training mode, reading the weight makes one power iteration.
            _ = self.model.classifier.train().weight
            self.model.classifier.eval()

    def penalty(self, inputs, labels, output):
        clean, noisy = output.logits.log_softmax(1), self.noisy_logits(inputs, detach=True).log_softmax(1)
        return sum(F.kl_div(a, b, log_target=True, reduction="batchmean") for a, b in [(clean, noisy), (noisy, clean)])


class Contrastive(Std):
    def __init__(self, model, case):
        super().__init__(model, case)
        self.task_weight = 1 - self.penalty_weight
        self.all_labels = torch.tensor(case["labels"])

    @torch.no_grad()
    def before_update(self, step, total_steps):
        self.step = step
        if self.options["against"] == "centres" and step % (total_steps // self.options["refreshes"]) == 0:
            inputs = padded(self.config, self.case["rows"])
            vectors = F.normalize(self.vectors(inputs, self.model(**inputs, output_hidden_states=True)))
            self.stand_ins = torch.stack([vectors[self.all_labels == label].mean(0) for label in self.all_labels])

    def penalty(self, inputs, labels, output):
        """Appendix H's first formula, term by term. With centres, each training row's stands in for it."""
        vectors = F.normalize(self.vectors(inputs, output))
        others, other_labels, first = vectors, labels, 0
        if self.options["against"] == "centres":
            others, other_labels, first = self.stand_ins, self.all_labels, self.first_row()
        total = torch.zeros(())
        for row, (vector, label) in enumerate(zip(vectors, labels, strict=True), start=first):
            terms = {k: (vector @ other / self.options["temperature"]).exp() for k, other in enumerate(others)}
            del terms[row]
            positives = [k for k in terms if other_labels[k] == label]
            total = total - sum((terms[j] / sum(terms.values())).log() / len(positives) for j in positives)
        return total


class Mixout(Std):
    """Swaps each linear layer's output for that of its mixed matrix, while gradients are on."""

    def __init__(self, model, case):
        super().__init__(model, case)
        for name, module in model.named_modules():
            if isinstance(module, nn.Linear):
                module.register_forward_hook(functools.partial(self.mix, name, module.weight.detach().clone()))

    def mix(self, name, start, module, arguments, output):
        if not torch.is_grad_enabled():
            return output
        method_seed = derive_seed(derive_seed(self.case["seed"], "step", self.step), "method")
        generator = torch.Generator().manual_seed(derive_seed(derive_seed(method_seed, "mixout"), f"{name}.weight"))
        p = self.options["probability"]
        swapped = torch.empty(module.in_features).uniform_(-1, 1, generator=generator) < 2 * p - 1
        matrix = (torch.where(swapped, start, module.weight) - p * start) / (1 - p)
        return F.linear(arguments[0], matrix, module.bias)


class WiseFt(Std):
    def __init__(self, model, case):
        super().__init__(model, case)
        self.pretrained = copy.deepcopy(model.state_dict())

    def after_training(self):
        self.tuned = copy.deepcopy(self.model.state_dict())
        self.mix(self.options["mix"])

    def mix(self, share):
        self.model.load_state_dict({k: (1 - share) * self.pretrained[k] + share * v for k, v in self.tuned.items()})


def fit_linear(layer, vectors, labels, settings):
    """With the study's optimiser and schedule, in file order."""
    batches = torch.arange(len(labels)).split(settings["batch_size"]) * settings["epochs"]
    optimiser = torch.optim.AdamW(layer.parameters(), settings["learning_rate"], weight_decay=0)
    warmup = math.ceil(settings["warmup_ratio"] * len(batches))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, warmup, len(batches))
    for batch in batches:
        F.cross_entropy(layer(vectors[batch]), labels[batch]).backward()
        nn.utils.clip_grad_norm_(layer.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def probe_then_tune(model, case):
    options = case["parameters"]
    last = [module for module in model.modules() if isinstance(module, nn.Linear)][-1]
    entering, inputs = [], padded(model.config, case["rows"])
    with torch.no_grad(), last.register_forward_pre_hook(lambda _, arguments: entering.append(arguments[0])):
        model(**inputs)
    # A decoder's classifier scores every token, and then picks.
    vectors = entering[0] if entering[0].ndim == 2 else pool(model.config, entering[0], inputs["attention_mask"], "cls")
    probing = {"epochs": options["probe_epochs"], "learning_rate": options["probe_learning_rate"]}
    fit_linear(last, vectors, torch.tensor(case["labels"]), case["training"] | probing)
    return Std(model, case)


def all_blocks(model):
    lists = [module for module in model.modules() if isinstance(module, nn.ModuleList)]
    blocks = [block for stack in lists for block in stack]
    # A norm after the top block counts as part of it.
    final = [getattr(model.base_model, name, None) for name in ("norm", "final_norm", "ln_f")]
    return [*blocks[:-1], nn.ModuleList([blocks[-1], *filter(None, final)])]


def top_blocks(model, count):
    blocks = all_blocks(model)
    return blocks[len(blocks) - count :]


def pooler(model):
    if model.config.model_type == "modernbert":
        return [model.head]
    return [model.bert.pooler] if model.config.model_type == "bert" else []


@torch.no_grad()
def draw_afresh(model, parts, seed):
    names = {module: name for name, module in model.named_modules()}
    for module in nn.ModuleList(parts).modules():
        if isinstance(module, nn.Linear):
            generator = torch.Generator().manual_seed(derive_seed(seed, f"{names[module]}.weight"))
            module.weight.normal_(0, 0.02, generator=generator)
            if module.bias is not None:
                module.bias.zero_()
        elif isinstance(module, nn.LayerNorm):
            module.reset_parameters()
        elif type(module).__name__.endswith("RMSNorm"):
            module.weight.fill_(1)


@torch.no_grad()
def start_as_linear(model, seed):
    """`head_start = "linear"`, for BERT. The classifier is drawn by `torch.nn.Linear` itself."""
    with torch.random.fork_rng():
        torch.manual_seed(derive_seed(derive_seed(seed, "head"), "classifier.weight"))
        drawn = nn.Linear(model.classifier.in_features, model.classifier.out_features)
    model.classifier.weight.copy_(drawn.weight)
    dense = model.bert.pooler.dense
    # That class draws uniformly within ±1/√inputs.
    deviation = torch.distributions.Uniform(-1, 1).stddev / math.sqrt(dense.in_features)
    factor = max(1, deviation / dense.weight.double().pow(2).mean().sqrt())
    for value in dense.parameters():
        value.mul_(factor)


def reinit(model, case):
    parts = top_blocks(model, case["parameters"]["layers"]) + pooler(model)
    draw_afresh(model, parts, derive_seed(case["seed"], "method"))
    return Std(model, case)


def head_only(model, case):
    model.base_model.requires_grad_(False)
    nn.ModuleList(top_blocks(model, case["parameters"]["layers"]) + pooler(model)).requires_grad_(True)
    return Std(model, case)


def retrain_head(model, case):
    head = [part for part in model.children() if part is not model.base_model]
    draw_afresh(model, head + pooler(model), derive_seed(case["seed"], "head"))
    return head_only(model, case)


def read_last_real_token(body, arguments, keywords, output):
    """Given vectors rather than ids, a decoder's classifier reads its last position, even if that is padding."""
    states = output.last_hidden_state
    output["last_hidden_state"] = pool(body.config, states, keywords["attention_mask"].long(), "cls")[:, None]
    return output


def with_peft(model, case):
    options, family = case["parameters"], model.config.model_type
    # The parts of heads that peft does not know by name.
    heads = {"bart": ["classification_head"], "deberta": ["pooler"], "deberta-v2": ["pooler"]}.get(family)
    if case["method"] == "lora":
        config = peft.LoraConfig(
            task_type="SEQ_CLS",
            r=options["rank"],
            lora_alpha=options["alpha"],
            target_modules={"distilbert": ["q_lin", "v_lin"], "mpnet": ["q", "v"], "modernbert": ["Wqkv"]}.get(family),
            fan_in_fan_out=family == "gpt2",
            modules_to_save=heads,
        )
    else:
        kind = peft.PrefixTuningConfig if case["method"] == "prefix" else peft.PromptTuningConfig
        config = kind(task_type="SEQ_CLS", num_virtual_tokens=options["tokens"])
        config.modules_to_save = heads
        config.num_layers, config.num_attention_heads = model.config.num_hidden_layers, model.config.num_attention_heads
        if case["method"] == "prompt":
            config.token_dim = model.get_input_embeddings().embedding_dim
            if family in DECODERS:
                model.base_model.register_forward_hook(read_last_real_token, with_kwargs=True)
    return Std(peft.get_peft_model(model, config).eval(), case)


OBJECTIVES = {
    "std": Std,
    "reweight": Std,
    "repina-i": Repina,
    "repina-mlp": Repina,
    "wc": WeightConsolidation,
    "r3f": R3f,
    "reinit": reinit,
    "da": DataAugmentation,
    "scl": Contrastive,
    "lp-ft": probe_then_tune,
    "mixout": Mixout,
    "wise-ft": WiseFt,
    "head-only": head_only,
    "retrain-head": retrain_head,
    "lora": with_peft,
    "prefix": with_peft,
    "prompt": with_peft,
}


def combined(model, case):
    """The case's objective, on a model that the methods it is with have altered, and with their penalties."""
    objective = OBJECTIVES[case["method"]](model, case)
    others = []
    for name, parameters in case["with"].items():
        others.append(OBJECTIVES[name](objective.model, case | {"method": name, "parameters": parameters}))
        objective.model = others[-1].model
        case["adapter"] = name
    return objective, others
