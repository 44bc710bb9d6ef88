"""The tables and the plot of a benchmark."""
