"""Find, outline and measure plant leaves. Importing this loads neither torch nor MMSeg."""

__version__ = "0.1.0"
