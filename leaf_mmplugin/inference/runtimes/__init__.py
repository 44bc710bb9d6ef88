"""Ways to run a network: each maps a batch of canvases to the raw output."""
