"""Vectors from a sentence-transformers model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from extensa.embeddings.models.base import Vectors
from extensa.embeddings.models.devices import torch_device
from extensa.embeddings.vectors.embedder import Embedder, class_names, entity_names
from extensa.kg._base.arrays import Floats
from extensa.kg._base.errors import InputError, require_extra
from extensa.kg._base.parallel import Executor, split
from extensa.kg.facts import Facts

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

#: Texts are sorted by their number of tokens in groups of this many, so batches need no padding.
_GROUP = 8192
#: A batch holds about this many tokens, which keeps its activations in the processor's cache.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 32_768}
_MODULES = "modules.json"
_PROBE = "The Rhine is a river that flows through Basel and Cologne."
#: Devices round differently, by far less than this. Another pooling or model differs by more.
_MIN_PROBE_COSINE = 0.999


@dataclass(eq=False)
class SentenceEncoder(Embedder):
    """A sentence-transformers model, loaded at first use. Code that comes with it is never run.

    The first load records which model it was, and every later one must give the same model.

    :param name: the model's name on the Hugging Face Hub, or its folder.
    :param revision: its commit on the Hub, once known.
    :param probe: its vector of a fixed sentence, once known.
    :param device: ``cpu`` or ``cuda``.
    :param download: whether a model that is not on this machine may be fetched.
    """

    name: str
    revision: str | None = None
    probe: Floats | None = None
    device: str = "cpu"
    download: bool = True

    def __post_init__(self) -> None:
        if (folder := Path(self.name).expanduser()).is_dir():
            self.name = str(folder.resolve())

    def embed_facts(self, facts: Facts, executor: Executor) -> Vectors:
        """Encode each entity's name, its ``name: description`` and each class's words."""
        names = entity_names(facts)
        texts = [
            f"{name}: {description}" if description else name
            for name, description in zip(names, facts.descriptions, strict=True)
        ]
        rows = self._encode([*names, *texts, *class_names(facts)], executor)
        return Vectors(*np.split(rows, [len(names), 2 * len(names)]))

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Encode names or descriptions."""
        return self._encode(texts, Executor())

    def _encode(self, texts: Sequence[str], executor: Executor) -> Floats:
        distinct = sorted({text for text in texts if text.strip()}, key=lambda t: (len(t), t))
        executor.report("Encoding text", 0, len(distinct))
        # The last row stays zero, for blank texts.
        rows = np.zeros((len(distinct) + 1, self._model.get_embedding_dimension() or 0), np.float32)
        done = 0
        for group in split(len(distinct), _GROUP):
            for batch in self._batches(distinct[group]):
                positions = [group.start + position for position in batch]
                rows[positions] = self._model.encode(
                    [distinct[position] for position in positions],
                    batch_size=len(batch),
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
                done += len(batch)
                executor.report("Encoding text", done, len(distinct))
        row_of = {text: row for row, text in enumerate(distinct)}
        return rows[[row_of.get(text, -1) for text in texts]]

    def _batches(self, texts: Sequence[str]) -> list[list[int]]:
        """Group the positions of texts that have nearly the same number of tokens."""
        tokenizer = self._model.tokenizer
        if callable(tokenizer):
            lengths = [len(ids) for ids in tokenizer(list(texts), truncation=True)["input_ids"]]
        else:  # static embeddings, which pad nothing
            lengths = [1] * len(texts)
        budget = _BATCH_TOKENS.get(self._model.device.type, _BATCH_TOKENS["cpu"])
        batches: list[list[int]] = [[]]
        for position in sorted(range(len(texts)), key=lengths.__getitem__):
            if batches[-1] and (len(batches[-1]) + 1) * lengths[position] > budget:
                batches.append([])
            batches[-1].append(position)
        return batches

    @cached_property
    def _model(self) -> SentenceTransformer:
        require_extra("sentence_transformers", extra="encoder", purpose="A sentence encoder")
        device = str(torch_device(self.device))
        from safetensors import SafetensorError
        from transformers.utils import logging

        bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            try:  # A model that is here already loads with no request, and so also when offline.
                model = self._load(device, offline=True)
            except (OSError, TypeError, ValueError):
                if not self.download:
                    raise
                model = self._load(device, offline=False)
        except (OSError, TypeError, ValueError, SafetensorError) as error:
            raise self._unavailable(str(error)) from error
        finally:
            if bars:
                logging.enable_progress_bar()  # type: ignore[no-untyped-call]
        probe = np.asarray(model.encode([_PROBE], normalize_embeddings=True)[0], np.float32)
        if self.probe is None:
            self.probe = probe
        elif probe.shape != self.probe.shape or probe @ self.probe < _MIN_PROBE_COSINE:
            raise self._unavailable("what is there now gives other vectors")
        return model

    def _load(self, device: str, *, offline: bool) -> SentenceTransformer:
        """Load the model, and refuse one that has lost its list of modules.

        sentence-transformers takes such a model for a bare transformer, and adds mean pooling.
        """
        from huggingface_hub import try_to_load_from_cache
        from sentence_transformers import SentenceTransformer

        folder = Path(self.name)
        cached = partial(try_to_load_from_cache, self.name, revision=self.revision)
        if folder.is_dir():
            lost = not (folder / _MODULES).exists() and any(folder.glob("*sentence_*.json"))
        else:  # The cache also knows which files the Hub doesn't have.
            lost = offline and cached(_MODULES) is None
        if lost and self.probe is None:  # Otherwise the probe decides.
            raise FileNotFoundError(f"its {_MODULES} is not on this machine")
        model = SentenceTransformer(
            self.name,
            device=device,
            revision=self.revision,
            trust_remote_code=False,
            local_files_only=offline,
        )
        for file in () if folder.is_dir() else map(cached, (_MODULES, "config.json")):
            if isinstance(file, str):
                self.revision = Path(file).parent.name  # The cache has a folder per commit.
        return model

    def _unavailable(self, error: str) -> InputError:
        reason = error.partition("\n")[0].rstrip(".")
        if self.download:
            remedy = "Name a sentence-transformers model on the Hugging Face Hub, or its folder"
        elif Path(self.name).is_absolute():
            remedy = "The result was made with it. Put the model's folder back there"
        else:
            revision = f" --revision {self.revision}" if self.revision else ""
            remedy = (
                "The result was made with it. If you trust it, fetch it with "
                f"'hf download {self.name}{revision}'"
            )
        return InputError(f"{self.name}: this encoder cannot be loaded ({reason}). {remedy}.")
