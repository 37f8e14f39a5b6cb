"""The language-model tier: LoRA specialists of a tiny character-level transformer."""
