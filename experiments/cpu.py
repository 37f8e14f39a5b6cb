"""Makes PyTorch repeatable."""

import torch


def seed_torch(seed: int) -> None:
    """Seed PyTorch and keep it to one thread, since sums depend on how they are split."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
