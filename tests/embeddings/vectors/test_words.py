from pathlib import Path

import numpy as np
import pytest

from extensa.embeddings import load_vectors
from extensa.embeddings.vectors import words
from extensa.embeddings.vectors.sources import Sources, embedder_from_tensors, embedder_to_tensors
from extensa.kg._base.errors import InputError, InputWarning


@pytest.fixture
def file_of(tmp_path):
    """Write a file in which each key has an axis of its own."""

    def write(keys):
        rows = zip(keys, np.eye(len(keys)), strict=True)
        text = "".join(f"{key} {' '.join(map(str, row))}\n" for key, row in rows)
        path = tmp_path / "vectors.txt"
        path.write_text(f"{len(keys)} {len(keys)}\n{text}", encoding="utf-8")
        return path

    return write


def keys_in(vector, keys):
    return [key for key, value in zip(keys, vector, strict=True) if value]


@pytest.mark.parametrize(
    ("label", "key"),
    [
        ("Frank Sinatra", "Frank_Sinatra"),
        ("Frank Sinatra", "frank_sinatra"),
        ("frank  sinatra", "Frank_Sinatra"),
        ("Frank Sinatra", "Frank Sinatra"),
        ("Frank Sinatra", "ENTITY/Frank_Sinatra"),
        ("Frank Sinatra (singer)", "Frank_Sinatra"),
        ("Frank A. Sinatra", "Frank_A._Sinatra"),
        ("Sinatra, Frank", "Sinatra_Frank"),
        ("Sinatra 65", "Sinatra_##"),
        ("Frank Cafe\u0301", "Frank_Café"),
    ],
)
def test_a_name_is_found_as_a_phrase_before_its_words(embedding_of, file_of, label, key):
    keys = ["Frank", "Sinatra", key]
    found = embedding_of(f'ex:a a ex:C ; rdfs:label "{label}" .', vectors=file_of(keys))
    assert keys_in(found.vectors.names[0], keys) == [key]


def test_name_then_alias_then_words_and_the_count_of_those_found(embedding_of, file_of):
    keys = ["Ol'_Blue_Eyes", "Paris", "paris", "Lutetia", "river", "thames", "singer", "Frank"]
    found = embedding_of(
        """
        ex:a a ex:Singer ; rdfs:label "Frank Sinatra" ; skos:altLabel "Frank", "Ol' Blue Eyes" .
        ex:b a ex:C ; rdfs:label "Paris" ; skos:altLabel "Lutetia" ; rdfs:comment "on a river" .
        ex:c a ex:C ; rdfs:label "The River Thames" .
        ex:d a ex:C ; rdfs:label "Unheard of" .
        ex:riverThames a ex:C .
        """,
        vectors=file_of(keys),
    )
    assert [keys_in(row, keys) for row in found.vectors.names] == [
        ["Ol'_Blue_Eyes"],
        ["Paris"],
        ["river", "thames"],
        [],
        ["river", "thames"],
    ]
    assert keys_in(found.vectors.texts[1], keys) == ["Paris", "river"]
    assert [keys_in(row, keys) for row in found.vectors.classes] == [[], ["singer"]]
    assert np.linalg.norm(found.vectors.names, axis=1) == pytest.approx([1, 1, 1, 0, 1])
    assert found.coverage.startswith("4 of 5 entities got a vector from ")


@pytest.mark.parametrize(
    "key",
    [
        "http://rdf.freebase.com/ns/m.02_fj",
        "<http://rdf.freebase.com/ns/m.02_fj>",
        "fb:m.02_fj",
        "/m/02_fj",
        "m.02_fj",
    ],
)
def test_vectors_keyed_by_entity(embedding_of, file_of, key):
    keys = ["other", key]
    found = embedding_of('fb:m.02_fj a ex:C ; rdfs:label "Frank Sinatra" .', vectors=file_of(keys))
    assert keys_in(found.vectors.names[0], keys) == [key]


def test_an_identifier_that_is_also_a_word_is_not_taken_for_a_key(embedding_of, file_of):
    keys = ["42", "oak"]
    found = embedding_of('ex:42 a ex:C ; rdfs:label "Oak" .', vectors=file_of(keys))
    assert keys_in(found.vectors.names[0], keys) == ["oak"]


def test_fasttext_gives_unseen_words_a_vector(embedding_of):
    path = Path(__file__).parent / "cases" / "vectors-fasttext-bin" / "vectors.bin"
    found = embedding_of('ex:a a ex:C ; rdfs:label "treetop" .', vectors=path)
    expected = load_vectors(path).get_vector("treetop", norm=True)
    np.testing.assert_allclose(found.vectors.names[0], expected, atol=1e-6)


def test_a_stored_table_has_the_common_words_and_the_graphs(embedding_of, file_of, monkeypatch):
    monkeypatch.setattr(words, "COMMON_WORDS", 1)
    keys = ["tree", "rare", "oak"]
    path = file_of(keys)
    found = embedding_of('ex:a a ex:C ; rdfs:label "Oak" .', vectors=path)
    path.unlink()
    stored = embedder_from_tensors(embedder_to_tensors(found.embedder))
    texts = ["A rare oak tree", "", "unknown"]
    assert [keys_in(row, keys) for row in stored.embed_texts(texts)] == [["tree", "oak"], [], []]
    np.testing.assert_array_equal(stored.embed_texts(texts), found.embedder.embed_texts(texts))


def test_a_file_that_matches_nothing_is_reported(embedding_of, file_of):
    with pytest.warns(InputWarning, match=r"0 of 1 entities.*vectors\.txt"):
        embedding_of("ex:a a ex:C .", vectors=file_of(["eiche", "baum"]))


def test_which_models_get_vectors():
    models = ["default", "ds", "onto", "ontods"]
    assert [model for model in models if Sources().needed_by(model)] == ["ds", "ontods"]
    assert Sources(encoder="name").needed_by("default")
    with pytest.raises(InputError, match="Choose one"):
        Sources(vectors="glove.txt", encoder="name")
