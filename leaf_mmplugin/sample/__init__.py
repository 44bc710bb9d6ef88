"""A drawn sample of labelled leaves, for the demo, the tests and the benchmarks."""
