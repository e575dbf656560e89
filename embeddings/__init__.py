"""Text vectors, the models that learn memberships, and distributional spaces."""
