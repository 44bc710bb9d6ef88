"""Numbers from masks: the leaves in them, their traits and their scores."""
