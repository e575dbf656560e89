"""Sum the cues of each individual's mentions into the features that its kind is judged by.

Small added counts keep a few mentions from proving much. Constant factors only bring the features
to a like size, since all their weights are fitted under one penalty.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from extensa.embeddings.individuals.count_space import ppmi
from extensa.embeddings.individuals.mention_features import descriptions, grammatical_cues
from extensa.embeddings.individuals.noun_model import NounModel
from extensa.embeddings.text import lexicon
from extensa.embeddings.text.grammar import PREPOSITIONS
from extensa.embeddings.text.lexicon import COARSE_TYPES
from extensa.embeddings.text.ner import Mentions, count_words, positions_in_window
from extensa.embeddings.text.tokenizer import Text
from extensa.kg._base.arrays import Floats, Sparse

#: Descriptions that are part of the name, and so say no more for being repeated.
_IN_NAME = ("title", "head", "surname")
_OF_PLACES = ("after in", "after at", "after on", "after to", "after the", "local ending")
_OF_PEOPLE = ("after endearing", "honorific", "addressed", "diminutive ending")
#: Names take other words than nouns do: "at Longbourn" but "in the house". So these families of
#: kinds have cues of their own.
_FAMILIES = {
    **dict.fromkeys(("building", "settlement", "region", "water", "landform"), _OF_PLACES),
    **dict.fromkeys(("child", "servant"), _OF_PEOPLE),
}
#: How twenty nouns of an ordinary text fall among the coarse types.
_COARSE_PRIOR = np.array([7.0, 5.0, 5.0, 1.0, 2.0])


@dataclass(frozen=True, eq=False)
class MentionFeatures:
    """Counts over mentions, with a row for each individual.

    :param words: the nouns of the text.
    :param frequencies: how often the text uses each, outside names.
    :param sizes: the number of mentions.
    :param cues: how many show each grammatical cue.
    :param described: for each way of describing, how often each of ``words`` does.
    :param contexts: how often each context of the background is near.
    """

    nouns: NounModel
    words: Sequence[str]
    frequencies: Floats
    sizes: Floats
    cues: dict[str, Floats]
    described: dict[str, Sparse]
    contexts: Sparse

    @classmethod
    def of_mentions(
        cls, text: Text, mentions: Mentions, nouns: NounModel, kinds: Sequence[str]
    ) -> Self:
        """Give each mention a row. The nouns of ``kinds`` count as nouns whatever their grammar."""
        lemmas = np.unique(text.lemmas)
        spelled = text.spell(lemmas.tolist())
        chosen = nouns.are_nouns(spelled) | np.isin(spelled, kinds)
        words = text.spell(lemmas[chosen].tolist())
        is_noun = text.among(words)
        described = {
            way: count_words(text, positions, words, in_names=True)
            for way, positions in descriptions(text, mentions, is_noun).items()
        }
        return cls(
            nouns,
            words,
            text.frequencies[lemmas[chosen]].astype(np.float64),
            np.ones(len(mentions)),
            {name: shown * 1.0 for name, shown in grammatical_cues(text, mentions).items()},
            described,
            count_words(text, positions_in_window(text, mentions), nouns.space.contexts),
        )

    def summed(self, groups: Sparse) -> Self:
        """Add rows up, by a matrix of new rows × present rows."""
        return replace(
            self,
            sizes=groups @ self.sizes,
            cues={name: groups @ counts for name, counts in self.cues.items()},
            described={name: groups @ counts for name, counts in self.described.items()},
            contexts=groups @ self.contexts,
        )

    def coarse_features(self) -> dict[str, Floats]:
        """Give the features that tell coarse types apart: individual × type, or one column."""
        size = self.sizes[:, None]
        cues = {name: counts[:, None] for name, counts in self.cues.items()}
        listed = self.nouns.listed_coarse_types(self.words)
        listed /= np.maximum(listed.sum(axis=1, keepdims=True), 1)
        in_text = self.frequencies @ listed + _COARSE_PRIOR
        in_text /= in_text.sum()
        features = {
            "bias": np.full_like(size, 5),
            "mentions": np.log(size) / 2,
            "coarse types in the text": np.ones_like(size) * np.log(in_text * 20 / _COARSE_PRIOR),
        }
        for name, counts in cues.items():
            features[name] = 2 * np.sqrt(counts / (size + 1))
        for cue in "then", "soon", "bound", "subject":
            he, she = cues[f"{cue} he"], cues[f"{cue} she"]
            features[f"{cue} he, not she"] = np.log((he + 1) / (she + 1))
        for cue in "near", "soon", "owns":
            beastly, human = cues[f"{cue} beastly"], cues[f"{cue} human"]
            features[f"{cue} beastly, not human"] = np.log((beastly + 0.5) / (human + 1))
        near = self.described["near"] @ listed + 5 * in_text
        features["near"] = np.log(near / near.sum(axis=1, keepdims=True) / in_text)
        for name in _IN_NAME:
            features[name] = 3 * np.sqrt(self.described[name] @ listed / size)
        definite = np.minimum(2 * cues["after the"] / size, 1)
        guessed = self._guessed_coarse_types(("head", "definition", "apposition"))
        features["definite head"] = features["head"] * definite
        features["unlisted head"] = 3 * (self.described["head"] @ guessed) / size * definite
        features["of"] = np.log1p(self.described["of"] @ listed)
        for name in "definition", "apposition":
            votes = self.described[name] @ (listed + guessed / 2)
            features[name] = np.log1p(2 * votes)
            features[f"{name} share"] = 3 * votes / (votes.sum(axis=1, keepdims=True) + 1)
            features[f"{name} rate"] = 3 * np.sqrt(votes / size)
        return features

    def kind_features(self, kinds: Sequence[str]) -> dict[str, Floats]:
        """Give what tells a kind from the rest of its coarse type, as individual × kind."""
        nouns = self.nouns
        coarse_types = nouns.coarse_types(kinds)
        is_a = nouns.is_a(self.words, kinds)
        same_type = nouns.listed_coarse_types(self.words) @ (coarse_types > 0.3).T > 0
        # The peers of a kind are the nouns under it, and those of its coarse type not above it.
        peers = is_a | (same_type & ~nouns.is_a(kinds, self.words).T)
        siblings = peers & ~is_a
        usual = (self.frequencies @ is_a + 1) / (self.frequencies @ peers + 20)
        near = (self.described["near"] @ is_a + 5 * usual) / (self.described["near"] @ peers + 5)
        features = {
            "bias": np.ones_like(near),
            "person": np.ones_like(near) * coarse_types[:, :2].max(axis=1),
            "usual in the text": np.ones_like(near) * np.log(usual / 0.1),
            "usual nearby": np.log(near / usual),
        }
        for name in "title", "head", "definition", "apposition", "of":
            scale = self.sizes[:, None] if name in _IN_NAME else 1
            features[f"{name} agrees"] = np.log1p(3 * (self.described[name] @ is_a) / scale)
            features[f"{name} differs"] = np.log1p(3 * (self.described[name] @ siblings) / scale)
        own = ppmi(self.contexts, nouns.space.base_rates)
        contrast = nouns.vectors(kinds)
        totals = np.maximum(coarse_types.sum(axis=1, keepdims=True), 1e-9)
        prototypes = coarse_types @ nouns.prototypes / totals
        contrast -= prototypes * (contrast * prototypes).sum(axis=1, keepdims=True)
        features["contexts"] = 20 * (own @ contrast.T)
        after = np.column_stack([self.cues[f"after {name}"] for name in PREPOSITIONS])
        uses = self.frequencies[:, None] * peers + 1e-6
        typical = uses.T @ nouns.prepositions(self.words) / uses.sum(axis=0)[:, None]
        fit = after @ np.log(nouns.prepositions(kinds) / typical).T
        features["prepositions"] = fit / (self.sizes[:, None] + 2)
        for family, members in zip(_FAMILIES, nouns.is_a(kinds, list(_FAMILIES)).T, strict=True):
            features[family] = np.ones_like(near) * members
            for cue in _FAMILIES[family]:
                shown = np.sqrt(self.cues[cue] / (self.sizes + 1))
                features[f"{family} {cue}"] = np.outer(shown, members)
        return features

    def _guessed_coarse_types(self, ways: Sequence[str]) -> Floats:
        """Give the likely coarse types of the unlisted nouns that describe a mention."""
        used = np.unique(np.concatenate([self.described[way].indices for way in ways]))
        unlisted = [word for word in used.tolist() if not lexicon.hypernyms_of(self.words[word])]
        coarse_types = np.zeros((len(self.words), len(COARSE_TYPES)))
        coarse_types[unlisted] = self.nouns.coarse_types([self.words[word] for word in unlisted])
        return coarse_types
