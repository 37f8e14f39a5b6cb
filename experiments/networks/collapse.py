"""mnist_collapse: a VAE retrained, generation after generation, on its predecessor's samples."""

from dataclasses import dataclass, field

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from experiments.cpu import seed_torch
from experiments.job import Job, Track
from experiments.networks import digits

SIDE = 28
ZOOM = 3

STAND_IN = (
    "The digits come from a small convolutional variational autoencoder whose first generation "
    "was trained on only 5,000 of the MNIST images of LeCun, Cortes and Burges."
)


@dataclass(frozen=True)
class Config:
    seed: int = 15
    latent: int = 16
    epochs: int = 12
    batch: int = 50
    learning_rate: float = 0.003
    columns: int = 10
    row_generations: tuple[int, ...] = (0, 4, 8, 12, 15)
    # Derived: where the figure finds the rows of a montage that has no margin or text.
    crop: dict[str, int] = field(init=False, default_factory=lambda: {"top": 0, "left": 0})
    row_centres: tuple[float, ...] = field(init=False)

    def __post_init__(self) -> None:
        centres = tuple((row + 0.5) * SIDE * ZOOM for row in range(len(self.row_generations)))
        object.__setattr__(self, "row_centres", centres)


def _train_decoder(images: Tensor, config: Config) -> nn.Module:
    encoder = nn.Sequential(
        nn.Unflatten(1, (1, SIDE, SIDE)),
        nn.Conv2d(1, 16, 4, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, 4, stride=2, padding=1),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(32 * 7 * 7, 2 * config.latent),
    )
    decoder = nn.Sequential(
        nn.Linear(config.latent, 32 * 7 * 7),
        nn.ReLU(),
        nn.Unflatten(1, (32, 7, 7)),
        nn.ConvTranspose2d(32, 16, 4, stride=2, padding=1),
        nn.ReLU(),
        nn.ConvTranspose2d(16, 1, 4, stride=2, padding=1),
        nn.Flatten(),
    )
    parameters = [*encoder.parameters(), *decoder.parameters()]
    optimiser = torch.optim.Adam(parameters, config.learning_rate, fused=True)
    for _ in range(config.epochs):
        for batch in images[torch.randperm(len(images))].split(config.batch):
            mean, log_variance = encoder(batch).chunk(2, dim=1)
            logits = decoder(mean + torch.randn_like(mean) * (log_variance / 2).exp())
            divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
            loss = binary_cross_entropy_with_logits(logits, batch, reduction="sum") + divergence
            optimiser.zero_grad()
            (loss / len(batch)).backward()
            optimiser.step()
    return decoder


def run(config: Config, track: Track) -> Image.Image:
    seed_torch(config.seed)
    images, _ = digits.load()
    shown = []
    for _generation in track(range(max(config.row_generations) + 1), "generations"):
        decoder = _train_decoder(images, config)
        with torch.no_grad():
            images = decoder(torch.randn(len(images), config.latent)).sigmoid()
        shown.append(torch.hstack(list(images[: config.columns].view(-1, SIDE, SIDE))))
    grid = torch.vstack([shown[generation] for generation in config.row_generations])
    montage = Image.fromarray((grid * 255).round().byte().numpy())
    return montage.resize((montage.width * ZOOM, montage.height * ZOOM), Image.Resampling.NEAREST)


JOB = Job(Config(), run, STAND_IN)
