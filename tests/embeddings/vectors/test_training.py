import os
import subprocess
import sys

import numpy as np
import pytest

from extensa.embeddings.vectors.training import name_frequencies, train_on_corpus
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import Executor

GROUPS = np.arange(40) % 2


def separation(vectors):
    """Give the share of entities whose nearest neighbour is in their own group."""
    similarity = vectors @ vectors.T - 2 * np.eye(len(vectors))
    return (GROUPS[similarity.argmax(axis=1)] == GROUPS).mean()


def linked(type_of):
    return "".join(
        f"ex:e{n:02} a ex:{type_of(n)} ; ex:{'ab'[n % 2]} ex:e{(n + 2) % 40:02}, "
        f"ex:e{(n * 3 + 6) % 40:02} .\n"
        for n in range(40)
    )


@pytest.mark.slow
def test_walks_bring_linked_entities_together(embedding_of):
    found = embedding_of(linked(lambda n: "C"))
    assert separation(found.vectors.names) > 0.9
    assert found.coverage.startswith("40 of ")


@pytest.mark.slow
def test_descriptions_bring_entities_and_new_text_together(embedding_of):
    topics = ["sings loud songs on stage", "flows past green banks slowly"]
    found = embedding_of(
        "".join(f'ex:e{n:02} a ex:C ; rdfs:comment "{topics[n % 2]}" .\n' for n in range(40))
    )
    assert separation(found.vectors.names) > 0.9
    (song,) = found.embedder.embed_texts(["Loud songs"])
    assert not GROUPS[np.argsort(-found.vectors.texts @ song)[:10]].any()


@pytest.mark.slow
def test_types_and_the_schema_leave_no_trace_in_the_vectors(embedding_of):
    plain = embedding_of(linked(lambda n: "C")).vectors
    schema = 'ex:C0 rdfs:subClassOf ex:C1 ; rdfs:label "e00" . ex:a rdfs:domain ex:C0 .'
    typed = embedding_of(linked(lambda n: f"C{n % 3}") + schema).vectors
    np.testing.assert_array_equal(plain.names, typed.names)
    np.testing.assert_array_equal(plain.texts, typed.texts)
    assert not np.array_equal(plain.names, embedding_of(linked(str), seed=1).vectors.names)


@pytest.fixture
def corpus(tmp_path):
    random = np.random.default_rng(0)
    filler = [f"word{n}" for n in range(300)]
    frames = ["{} sings loud songs", "{} flows past banks"]
    lines = [
        f"{frames[n % 2].format(f'Name{n:02}')} {' '.join(random.choice(filler, 3))}."
        for n in random.integers(40, size=1500)
    ]
    lines += [f"{random.choice(filler)} New York {random.choice(filler)}." for _ in range(40)]
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join([*lines, "York minster."]))
    return path


@pytest.mark.slow
def test_a_corpus_gives_vectors_of_words_and_phrases(embedding_of, corpus):
    names = "".join(f'ex:e{n:02} a ex:C ; rdfs:label "Name{n:02}" .\n' for n in range(40))
    found = embedding_of(names + 'ex:z a ex:C ; rdfs:label "New York" .', corpus=corpus)
    assert separation(found.vectors.names[:40]) > 0.9
    phrase = train_on_corpus(corpus, 0, Executor()).get_vector("New_York", norm=True)
    np.testing.assert_allclose(found.vectors.names[40], phrase, atol=1e-6)


@pytest.mark.slow
def test_another_process_trains_the_same_vectors(corpus):
    script = (
        "import sys; from extensa.embeddings.vectors.training import Executor, train_on_corpus; "
        "sys.stdout.buffer.write(train_on_corpus(sys.argv[1], 3, Executor()).vectors.tobytes())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    other = subprocess.check_output([sys.executable, "-c", script, corpus], env=environment)
    assert other == train_on_corpus(corpus, 3, Executor()).vectors.tobytes()


def test_a_name_is_as_frequent_as_its_rarest_word(graph_of, corpus):
    labels = ["York", "New York", "York minster", "Old York"]
    graph = graph_of("".join(f'ex:e{n} a ex:C ; rdfs:label "{x}" .' for n, x in enumerate(labels)))
    assert name_frequencies(graph.facts, corpus).tolist() == [41, 40, 1, 0]


@pytest.mark.parametrize("text", ["", "Each word once."])
def test_too_little_text_is_refused(tmp_path, text):
    (tmp_path / "note.txt").write_text(text)
    with pytest.raises(InputError, match=r"note\.txt.*too little text"):
        train_on_corpus(tmp_path, 0, Executor())
