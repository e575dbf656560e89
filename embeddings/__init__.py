"""Text vectors, the models that learn memberships, and distributional spaces."""

from extensa.embeddings.vectors.files import load_vectors

__all__ = ["load_vectors"]
