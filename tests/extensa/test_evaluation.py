"""An evaluation states no more than the hidden types show."""

import numpy as np
import pytest

import extensa

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def complete_graph(tmp_path_factory):
    """Six groups with three certain classes each, and nothing missing."""
    random, lines = np.random.default_rng(0), ["@prefix : <http://example.org/> ."]
    for number in range(600):
        group = number % 6
        types = ", ".join(f":{name}{group}" for name in "ABC")
        lines.append(f":p{number} a {types} ; :r{group} :p{random.integers(600)} .")
    path = tmp_path_factory.mktemp("evaluation") / "groups.ttl"
    path.write_text("\n".join(lines))
    return path


def test_a_complete_graph_is_measured_with_no_correction(complete_graph):
    found = extensa.evaluate(extensa.KnowledgeGraph.from_files(complete_graph))
    assert found.held_out == pytest.approx(360, abs=50)
    rows = [row for row in found.thresholds if row.predictions]
    assert [row.precision for row in rows] == pytest.approx([row.hidden for row in rows])
    own = found.scores[0]
    assert own.low < own.precision <= own.high
    assert min(own.mrr, own.precision, own.recall) > 0.7
    further = [row for row in found.precision if row.kind == "further type"]
    assert [row.cases == row.predictions > 200 for row in further] == [True, True]


def test_only_the_entities_to_predict_for_lose_types(complete_graph):
    graph = extensa.KnowledgeGraph.from_files(complete_graph, predict_for="*1")
    assert extensa.evaluate(graph).held_out == pytest.approx(36, abs=15)


def test_the_command_says_what_its_figures_do_not_show(cli, complete_graph):
    outcome = cli("evaluate", complete_graph, "--format", "tsv")
    assert [row["model"] for row in outcome.rows] == ["default", "frequency", "SDType"]
    assert "Precision of further types, as measured" in outcome.err
    assert "extensa sample" in outcome.err
