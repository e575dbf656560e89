from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extensa import InputError
from extensa.embeddings.individuals import count_space as spaces
from extensa.embeddings.individuals.count_space import Space, count_windows
from extensa.embeddings.text.tokenizer import Text


def space_of(text):
    return Space.from_texts([Text.from_string(text)])


def count(space, word, context):
    return space.counts[space.index[word], space.index[context]]


@given(st.lists(st.integers(-1, 7), max_size=60), st.integers(1, 20))
def test_windows_are_counted_as_by_a_double_loop(sequence, stride):
    expected = np.zeros((6, 4), int)
    for i, row in enumerate(sequence):
        for j, column in enumerate(sequence):
            if 0 < abs(i - j) <= 5 and 0 <= row < 6 and 0 <= column < 4:
                expected[row, column] += 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spaces, "_STRIDE", stride)
        counts = count_windows(np.array(sequence, int), np.array(sequence, int), (6, 4))
    assert (counts.toarray() == expected).all()


def test_vectors_are_ppmi_of_unit_length(people):
    space = people.background
    joint = space.counts.toarray() / space.counts.sum()
    with np.errstate(divide="ignore"):
        weights = np.maximum(np.log(joint / np.outer(joint.sum(1), joint.sum(0))), 0)
    expected = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    vectors = space.vectors(np.arange(len(space.words))).toarray()
    assert vectors == pytest.approx(expected, abs=1e-5)


def test_words_are_lemmas_and_the_window_skips_function_words_and_sentence_ends():
    space = space_of("The mice, as it were, ran. And then they ate one red apple, pear, plum, fig.")
    assert count(space, "mouse", "run") == count(space, "mouse", "pear") == 1
    assert count(space, "mouse", "plum") == 0
    assert not {"the", "mice", "they"} & set(space.words)


def test_a_name_is_not_counted_as_the_word_that_it_looks_like():
    space = space_of("Toad sang. So Toad danced, and Miss Bates saw Toad near a toad.")
    assert space.uses[space.index["toad"], 0] == 1
    assert "bate" not in space.words


def test_no_window_reaches_into_another_file(written):
    space = Space.from_corpus([written("red apple", "a.txt"), written("green pear", "b.txt")])
    assert (count(space, "red", "apple"), count(space, "apple", "green")) == (1, 0)


def test_the_commonest_words_are_the_contexts(monkeypatch):
    monkeypatch.setattr(spaces, "WORDS", 3)
    monkeypatch.setattr(spaces, "CONTEXTS", 2)
    space = space_of("fig pear pear plum plum plum apple")
    assert (space.words, space.contexts) == (["plum", "pear", "fig"], ["plum", "pear"])


def test_nouns_are_told_by_their_grammar():
    space = space_of("She polished the kettle. The kettle was bright, and she saw a bear run.")
    assert set(np.array(space.words)[space.is_noun]) == {"kettle", "bear"}


def test_a_saved_space_is_known_by_its_content(people, tmp_path):
    people.background.save(tmp_path / "saved.txt")
    space = Space.open(tmp_path / "saved.txt")
    assert space.words == people.background.words
    assert (space.counts != people.background.counts).nnz == 0
    assert (space.uses == people.background.uses).all()


def test_a_space_saved_by_version_0_2_opens():
    space = Space.open(Path(__file__).parent / "cases" / "0.2.0.space")
    built = Space.from_texts([Text.from_string("A dog saw a cat, and the cat saw a bird.")])
    assert space.words == built.words
    assert (space.counts != built.counts).nnz == 0


def test_a_damaged_space_is_refused(people, tmp_path):
    people.background.save(path := tmp_path / "saved")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="Build it again"):
        Space.open(path)


def test_a_text_without_words_is_refused(written):
    with pytest.raises(InputError, match="no words"):
        Space.from_corpus(written("... 12 and 13"))


def test_a_blob_of_data_is_cut_to_the_length_of_a_word():
    assert max(map(len, space_of("red " + "abc" * 10_000).words)) == 64
