"""The one training loop: its recipe, optimiser, checkpoints and device."""
