"""A decoder-only transformer as a function of its weights, so that merging is arithmetic."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding, layer_norm, linear, relu

from experiments.job import Ints
from experiments.language.tasks import PROMPT, VOCABULARY, WIDTH

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Transformer:
    layers: int = 2
    width: int = 64
    heads: int = 4

    def matrices(self) -> dict[str, tuple[int, int]]:
        """The shapes of the blocks' weight matrices, which are the ones that LoRA adapts."""
        d = self.width
        shapes = {"qkv": (3 * d, d), "mix": (d, d), "up": (4 * d, d), "down": (d, 4 * d)}
        return {f"{n}{i}": shape for i in range(self.layers) for n, shape in shapes.items()}

    def initial(self) -> Weights:
        shapes = self.matrices() | {
            "token": (len(VOCABULARY), self.width),
            "position": (PROMPT + WIDTH - 1, self.width),
            "head": (len(VOCABULARY), self.width),
        }
        return {name: torch.randn(shape) * 0.05 for name, shape in shapes.items()}

    def logits(self, weights: Weights, tokens: Tensor) -> Tensor:
        """Next-character logits from the ``=`` of each line onwards."""
        batch, length = tokens.shape
        future = torch.full((length, length), -torch.inf).triu(1)

        def project(x: Tensor, name: str) -> Tensor:
            return linear(layer_norm(x, (self.width,)), weights[name])

        x = embedding(tokens, weights["token"]) + weights["position"][:length]
        for i in range(self.layers):
            qkv = project(x, f"qkv{i}").view(batch, length, 3, self.heads, -1)
            q, k, v = qkv.permute(2, 0, 3, 1, 4)
            attention = (q @ k.mT * q.shape[-1] ** -0.5 + future).softmax(dim=-1)
            x = x + linear((attention @ v).transpose(1, 2).flatten(2), weights[f"mix{i}"])
            if i == self.layers - 1:
                x = x[:, PROMPT - 1 :]
            x = x + linear(relu(project(x, f"up{i}")), weights[f"down{i}"])
        return project(x, "head")

    def loss(self, weights: Weights, examples: Ints) -> Tensor:
        """Cross-entropy of the answers."""
        lines = torch.from_numpy(examples)
        logits = self.logits(weights, lines[:, :-1])
        return cross_entropy(logits.flatten(0, 1), lines[:, PROMPT:].flatten())

    def accuracy(self, weights: Weights, examples: Ints) -> float:
        """The exact-match verifier.

        Greedy decoding gives the answer exactly when every character is the likeliest one after
        the right characters before it, so one pass is enough.
        """
        lines = torch.from_numpy(examples)
        guesses = self.logits(weights, lines[:, :-1]).argmax(dim=-1)
        return float((guesses == lines[:, PROMPT:]).all(dim=1).double().mean())

    def answer(self, weights: Weights, examples: Ints) -> tuple[Tensor, Tensor]:
        """Greedy answers to the examples' prompts, and the probability given to each answer."""
        lines, confidence = torch.from_numpy(examples[:, :PROMPT]), torch.ones(len(examples))
        for _ in range(WIDTH):
            probability, token = self.logits(weights, lines)[:, -1].softmax(dim=-1).max(dim=-1)
            lines, confidence = torch.column_stack([lines, token]), confidence * probability
        return lines[:, PROMPT:], confidence
