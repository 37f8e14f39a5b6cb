"""The trained-network tier: a VAE and pairs of MLPs on MNIST digits (PyTorch)."""
