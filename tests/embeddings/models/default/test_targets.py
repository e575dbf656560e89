"""Which untyped entities are of a sort that the graph types."""

import numpy as np
import pytest

import extensa
from extensa.embeddings.models.default.features.entity import entity_features
from extensa.embeddings.models.default.targets import like_typed_entities

PEOPLE = [f":person{n} a :Person ; :bornIn :town ." for n in range(300)]
JOCKEYS = [f":jockey{n} a :Jockey ; :race :derby ." for n in range(40)]


@pytest.fixture
def targets(tmp_path):
    def find(lines):
        path = tmp_path / "graph.ttl"
        path.write_text("\n".join(["@prefix : <http://example.org/> .", *PEOPLE, *JOCKEYS, *lines]))
        facts = extensa.KnowledgeGraph.from_files(path).facts
        found = like_typed_entities(entity_features(facts, None)[0])
        return {name.rpartition("/")[2] for name in np.array(facts.entities)[found]}

    return find


def test_what_shares_its_only_role_with_many_foreign_things_is_foreign(targets):
    horses = [f":horse{n} :race :derby ." for n in range(30)]
    sires = [f":horse{n} :sire :eclipse ." for n in range(15)]
    found = targets([*horses, *sires, ":newcomer :bornIn :town ."])
    assert "newcomer" in found
    assert not any(name.startswith("horse") for name in found)


def test_many_untyped_holders_alone_do_not_make_a_role_foreign(targets):
    assert "rider0" in targets([f":rider{n} :race :derby ." for n in range(30)])


def test_a_new_batch_may_have_a_property_of_its_own(targets):
    batch = [f":rider{n} :race :derby ; :bornIn :town ; :importedFrom :list ." for n in range(30)]
    assert "rider0" in targets(batch)
