"""Detect, crop, segment and paste, on plain arrays."""
