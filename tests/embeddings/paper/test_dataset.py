from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import jaccard_score

from extensa.embeddings.paper.dataset import Filters, is_freebase_clutter, select
from extensa.kg._base.errors import InputError


def test_each_filter_of_the_paper(make_facts):
    classes = ["/common/topic", "/m/01", "/music/artist", "/nine", "/root", "/ten", "/user/x/y"]
    types = np.ones((20, len(classes)))
    types[0, 4] = 0  # outside the root
    types[1, :3] = 0  # four classes
    types[13:, 3] = types[14:, 5] = 0
    vectors, frequencies = np.ones((20, 2), np.float32), np.full(20, 150)
    vectors[2], frequencies[3] = 0, 149
    facts = make_facts(types, classes)

    dataset = select(facts, 4, vectors, seed=0, filters=Filters(), frequencies=frequencies)
    assert dataset.entities.tolist() == list(range(4, 20))
    assert [classes[each] for each in dataset.concepts] == ["/music/artist", "/ten"]
    assert np.array_equal(dataset.inputs.types.toarray(), types[4:, [2, 5]])
    assert 3 in select(facts, 4, vectors, seed=0, filters=Filters()).entities


@pytest.mark.parametrize("name", ["user/a/default_domain/b", "m/0abc", "common/topic"])
def test_freebase_clutter_in_path_and_iri_spelling(name):
    dotted = name.replace("/", ".")
    assert is_freebase_clutter(f"/{name}")
    assert is_freebase_clutter(f"fb:{dotted}")
    assert is_freebase_clutter(f"http://rdf.freebase.com/ns/{dotted}")
    assert is_freebase_clutter(f"https://www.freebase.com/{name}")
    assert not is_freebase_clutter(f"http://example.org/{name}")
    assert not is_freebase_clutter(f"/base/{name}")


def test_the_split_and_the_fifty_commonest_outputs(make_facts):
    types = np.random.default_rng(0).random((200, 70)) < np.linspace(1, 0.2, 70)
    facts, vectors = make_facts(types), np.ones((200, 1), np.float32)
    dataset = select(facts, 0, vectors, seed=0, filters=Filters())
    parts = [dataset.train, dataset.development, dataset.test]
    assert list(map(len, parts)) == [120, 40, 40]
    assert sorted(np.concatenate(parts)) == list(range(200))
    sizes = types.sum(axis=0)
    assert sizes[dataset.concepts[dataset.outputs]].tolist() == sorted(sizes[1:])[::-1][:50]
    assert set(select(facts, 0, vectors, seed=1, filters=Filters()).test) != set(dataset.test)


def test_highest_jaccard_agrees_with_scikit_learn(world):
    dataset = select(world[0], 0, world[1].names, seed=0, filters=Filters())
    columns = list(dataset.inputs.types.toarray().T)
    best = [max(jaccard_score(a, b) for b in columns if b is not a) for a in columns]
    assert dataset.highest_jaccard() == pytest.approx(np.mean(best))


def test_too_little_data_says_which_filter_took_it(world):
    facts, vectors = world
    with pytest.raises(InputError, match=r"400 are members.* 0 have 14 classes.*`min_concepts=`"):
        select(facts, 0, vectors.names, seed=0, filters=replace(Filters(), min_concepts=14))
