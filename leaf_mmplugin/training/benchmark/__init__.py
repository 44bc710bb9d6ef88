"""What `benchmark` trains, how it runs the trainings, and what it keeps of them."""
