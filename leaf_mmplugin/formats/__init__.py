"""Readers and writers: files in, plain arrays out."""
