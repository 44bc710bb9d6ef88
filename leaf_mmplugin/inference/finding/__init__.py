"""Prediction without a model: a network says what is a leaf, and colours say where it ends."""
