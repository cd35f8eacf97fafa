"""The category tree, and the classifier that sorts pages into it. No I/O."""
