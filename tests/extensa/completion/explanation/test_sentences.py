"""Values, blank nodes and paths decide classes, and each gets a sentence that SPARQL confirms."""

import re

import numpy as np
import pytest
import rdflib

import extensa

pytestmark = pytest.mark.slow

PREFIXES = "@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> ."
CLASSES = [
    "Heavy",
    "Ancient",
    "Active",
    "Coded",
    "Quoted",
    "French",
    "Diabetic",
    "Southern",
    "Academic",
    "Probe",
]


@pytest.fixture(scope="module")
def case():
    """Give a result in which the first 40 entities have lost their classes, and the truth."""
    random, lines, truth = np.random.default_rng(0), [PREFIXES], {}
    for row in range(400):
        weight, year, glucose, pulse, town, firm = random.integers(1, 150, 6)
        active, letter, note, country, point = random.integers(3, size=5)
        label = f"B{random.integers(99)}_{['ZNT', 'SAT', 'DMP'][point]}{random.integers(99)}"
        truth[row] = dict.fromkeys(CLASSES) | {
            "Heavy": weight > 100,
            "Ancient": year > 100,
            "Active": active == 0,
            "Coded": letter == 0,
            "Quoted": note == 0,
            "French": country == 0,
            "Diabetic": glucose > 100,
            "Southern": town % 3 == 0,
            "Academic": firm % 3 == 0,
            "Probe": point == 0,
        }
        classes = "".join(f", :{name}" for name in CLASSES if truth[row][name] and row >= 40)
        lines.append(
            f""":e{row} a :Item {classes}; <{rdflib.RDFS.label}> "{label}"; :weight {weight}.5;
            :made "-{year:04}"^^xsd:gYear; :active {"true" if active == 0 else "false"};
            :code "{"EFG"[letter]}{random.integers(9999)}"; :note '{['"}', "#", "<b>"][note]}';
            :address [ :country "{["FR", "DE", "IT"][country]}" ]; :home :town{town};
            :test [ a :Glucose; :value {glucose} ], [ a :Pulse; :value {pulse} ];
            :firm :firm{firm} . :town{town} :region :region{town % 3} .
            :firm{firm} a :{"University" if firm % 3 == 0 else "Shop"} ."""
        )
    graph = extensa.KnowledgeGraph.from_rdflib(rdflib.Graph().parse(data="\n".join(lines)))
    return extensa.enrich(graph), truth


@pytest.mark.parametrize(
    ("class_", "expected"),
    [
        ("Heavy", r"with “weight” of 10\d\.5 or more"),
        ("Ancient", r"with “made” of -010\d or earlier"),
        ("Active", "with “active” equal to “true”"),
        ("Coded", "with “code” (starting with “E”|containing “e”)"),
        ("Quoted", 'with “note” equal to “"}”'),
        ("French", "linked by “address” to something with “country” .* “(FR|F|fr)”"),
        ("Diabetic", r"linked by “test” to something in Glucose and with “value” of 10\d or more"),
        ("Southern", "linked by “home” to something linked by “region” to region0"),
        ("Academic", "linked by “firm” to something in University"),
        ("Probe", "with “znt” in their name or description"),
    ],
)
def test_the_deciding_evidence_ranks_the_members_and_is_told_first(case, class_, expected):
    kb, truth = case
    supports = {
        row: kb.membership(f"http://example.org/e{row}", class_).support for row in range(40)
    }
    members = [row for row in supports if truth[row][class_]]
    others = [row for row in supports if not truth[row][class_]]
    assert np.mean([supports[a] > supports[b] for a in members for b in others]) > 0.97
    first = kb.explain(f"http://example.org/e{max(members, key=supports.get)}", class_)[0]
    assert re.fullmatch(rf"\d+ of \d+ entities {expected} are in {class_} \(\d+%\)\.", first.reason)


@pytest.mark.parametrize("class_", CLASSES)
def test_every_count_is_what_its_query_gives(case, class_):
    kb, _ = case
    for row in (0, 1, 50):
        for reason in kb.explain(f"http://example.org/e{row}", class_, top=20):
            (counted,) = kb.query(reason.sparql)
            assert reason.reason.startswith("{} of {} ".format(*counted)), reason.sparql


def test_each_side_is_in_order_of_strength(case):
    weights = [row.weight for row in case[0].explain("http://example.org/e50", "Heavy", top=20)]
    for side in ([w for w in weights if w > 0], [-w for w in weights if w < 0]):
        assert side == sorted(side, reverse=True)


def test_an_asserted_type_has_reasons(case):
    kb, truth = case
    row = next(row for row in range(40, 400) if truth[row]["French"])
    assert "“country”" in kb.explain(f"http://example.org/e{row}", "French")[0].reason


def test_reasons_on_freebase_fit_two_lines(demo):
    for row in list(demo.complete(top=1))[:60]:
        assert all(len(each.reason) < 200 for each in demo.explain(row.entity, row.class_))
