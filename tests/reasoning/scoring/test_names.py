import numpy as np
import pytest

from extensa.reasoning.scoring.lexical.names import ClassNames
from extensa.reasoning.scoring.lexical.phrases import genus, head_phrase, phrase_of


def kinds_of(names, descriptions=None, sizes=None):
    """Give the classes that the first one's name or description names as its kind."""
    sizes = np.array(sizes or [1] * len(names), float)
    parsed = ClassNames.from_texts(names, descriptions or [""] * len(names), sizes)
    others = np.arange(1, len(names))
    return others[parsed.agree(others * 0, others)].tolist()


@pytest.mark.parametrize(
    ("text", "head"),
    [
        ("public universities of Spain", "public university"),
        ("SoccerPlayer", "soccer player"),
        ("city designated by government ordinance", "city"),
        ("state (polity)", "state"),
        ("Person100007846", "person"),
        ("", ""),
    ],
)
def test_the_head_phrase(text, head):
    assert " ".join(head_phrase(phrase_of(text))) == head


def test_a_name_is_a_kind_of_its_head_and_not_of_its_complement():
    assert kinds_of(["mayor of a city", "Mayor", "City"]) == [1]


def test_a_definition_names_its_genus():
    assert genus("A type of heat exchanger that cools water.")[:2] == ("heat", "exchanger")
    assert kinds_of(["AHU", "Zonk", "Air"], ["A zonk that moves air", "", ""]) == [1]


def test_hypernyms_go_upwards_only():
    assert kinds_of(["racing greyhound", "Animal", "Building"]) == [1]
    assert kinds_of(["Animal", "Greyhound"]) == []


def test_a_name_means_the_homonym_with_most_members():
    assert kinds_of(["port city", "city", "city"], sizes=[9, 2, 300]) == [2]


def test_opaque_names_say_nothing():
    assert kinds_of(["c1", "c11", "Q1", "1", "", "都市"]) == []


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("non-metropolitan county", "metropolitan county"),
        ("tonic-clonic seizure", "clonic seizure"),
        ("city or town", "town"),
        ("low vitamin D level", "vitamin A level"),
    ],
)
def test_part_of_a_modifier_names_no_kind(name, other):
    assert kinds_of([name, other]) == []


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("port city", "city/town"),
        ("University", "colleges and universities"),
        ("private not-for-profit zonk", "zonk"),
        ("food and drink zonk", "zonk"),
    ],
)
def test_kinds_are_found_through_conjunctions_and_hyphens(name, other):
    assert kinds_of([name, other]) == [1]


def test_hypernyms_imply_the_words_of_a_name_that_wordnet_lacks():
    names = ["county of Ohio", "administrative territorial entity", "musical instrument"]
    features = ClassNames.from_texts(names, [""] * 3, np.ones(3)).features(
        np.array([0, 0]), np.array([1, 2])
    )
    assert features["name_implies"][0] > 0.8
    assert features["name_implies"][1] == 0
