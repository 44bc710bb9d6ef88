"""Labelled photos as other tools save them. Each format's reader gives a `Source`."""
