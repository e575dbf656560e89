"""Explanations say what SPARQL counts, and evaluate measures a user's graph."""

import re

import pytest
import rdflib

from extensa import datasets

pytestmark = pytest.mark.slow


def test_every_count_is_what_its_query_gives(demo):
    kinds = set()
    for entity, class_ in [
        ("Frank Sinatra", "fb:film.actor"),
        ("Frank Sinatra", "fb:people.deceased_person"),
        ("Jack London", "fb:location.citytown"),
        ("Lake Garda", "fb:location.location"),
    ]:
        for row in demo.explain(entity, class_, top=20):
            if row.sparql:
                stated = re.match(r"(\d+) of (\d+) entities (in|linked|with \W?)", row.reason)
                (counted,) = demo.query(row.sparql)
                assert [int(number) for number in counted] == [int(stated[1]), int(stated[2])]
                kinds.add(stated[3])
    assert {"in", "linked", "with ", "with “"} <= kinds


def test_a_second_engine_counts_the_same(demo):
    source = rdflib.Graph().parse(datasets.example_files()[0])
    row = next(
        row
        for row in demo.explain("Frank Sinatra", "fb:film.actor")
        if "?e <" in row.sparql and "REGEX" not in row.sparql
    )
    ((count, total),) = source.query(row.sparql)
    assert row.reason.startswith(f"{count} of {total} ")


def test_the_side_that_prevailed_comes_first(demo):
    def first_weight(entity, class_):
        return next(row.weight for row in demo.explain(entity, class_) if row.weight is not None)

    assert first_weight("Frank Sinatra", "fb:film.actor") > 0
    assert first_weight("Jack London", "fb:location.citytown") < 0


def test_evaluate_puts_the_model_above_both_baselines(cli):
    result = cli("evaluate", datasets.example_files()[0], "--format", "tsv")
    mrr = {row["model"]: float(row["mrr"]) for row in result.rows}
    assert mrr["default"] > mrr["SDType"] > mrr["frequency"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "paper"], "--root"),
        (["--show", "entities"], "thresholds"),
        ([], "too small"),
    ],
)
def test_evaluate_says_what_is_wrong(cli, tmp_path, options, message):
    (tmp_path / "types.tsv").write_text("oak\tTree\nfern\tPlant\n")
    result = cli("evaluate", tmp_path / "types.tsv", *options)
    assert result.status != 0
    assert message in result.err
