import gzip
import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

import extensa
from extensa.cli import COMMANDS
from extensa.completion.suspects import likely_wrong

COMMAND = [sys.executable, "-m", "extensa"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    outcome = cli(name, "--help")
    assert outcome.status == 0
    assert f"extensa {name}" in outcome.out


def test_the_version_is_the_packages(cli):
    assert cli("--version").out == f"extensa {extensa.__version__}\n"


def test_the_summary_shows_quality_and_each_kind_of_find(demo_run, demo):
    _, outcome = demo_run
    assert f"MRR {demo.manifest.quality.mrr:.3f}" in " ".join(outcome.out.split())
    assert f"{demo.manifest.completeness:.1%}" in outcome.out
    sections = {text.split(":")[0].split("\n")[0]: text for text in outcome.out.split("\n\n")}
    assert "predicted" in sections["Missing types"].splitlines()[2]
    assert demo.audit(top=1)[0].entity_label in sections["Suspect types"]
    assert demo.graph.label(next(iter(demo.comparison)).subclass) in sections["New axioms"]
    assert "Athlete" in sections["Declared axioms"]
    assert "University" in sections["Declared axioms"]


def test_the_suggested_commands_work(cli, demo_run, tiny_file, tmp_path):
    for outcome in (demo_run[1], cli("enrich", tiny_file, "-o", tmp_path / "my results")):
        steps = [shlex.split(line) for line in outcome.out.partition("\nNext\n")[2].splitlines()]
        steps = [step[1:] for step in steps if step[0] == "extensa" and step[1] != "serve"]
        assert steps
        assert [cli(*step).status for step in steps] == [0] * len(steps)


@pytest.mark.parametrize(
    ("arguments", "columns", "call"),
    [
        (
            ["complete", "Tiber", "Kyoto"],
            "entity class degree support status",
            lambda kb: kb.complete(["Tiber", "Kyoto"], top=3),
        ),
        (["complete", "--all"], "entity class", lambda kb: kb.complete(top=3)),
        (
            [
                "complete",
                "--text",
                "singer",
                "--type",
                "Person",
                "--relation",
                "fb:music.group_member.membership=ABBA",
            ],
            "entity class degree",
            lambda kb: kb.complete_new(
                text="singer",
                types="Person",
                relations={"fb:music.group_member.membership": "ABBA"},
                top=3,
            ),
        ),
        (["audit"], "entity class support", lambda kb: kb.audit(top=3)),
        (
            ["explain", "Frank Sinatra", "Film actor"],
            "reason weight sparql",
            lambda kb: kb.explain("Frank Sinatra", "Film actor", top=3),
        ),
    ],
)
def test_commands_print_what_the_api_gives(cli, demo, demo_folder, arguments, columns, call):
    name, *rest = arguments
    table, tsv, as_json = (
        cli(name, demo_folder, *rest, "--top", 3, "--format", format)
        for format in ("table", "tsv", "json")
    )
    expected = call(demo)
    assert json.loads(as_json.out) == expected.to_dicts()
    assert " ".join(tsv.rows[0]).startswith(columns)
    assert len(tsv.rows) == len(expected)
    assert getattr(expected[0], "class_label", expected[0][0]) in table.out
    assert table.err == tsv.err == ""


def test_audit_says_where_the_suspects_end(cli, demo, demo_folder):
    count = len(likely_wrong(demo.result))
    assert cli("audit", demo_folder, "--top", count).err == ""
    assert f"Only the first {count} " in cli("audit", demo_folder, "--top", count + 1).err


def test_the_freebase_demo_reads_the_sample(cli, tiny_file, tmp_path, monkeypatch):
    sample = tmp_path / "freebase"
    sample.mkdir()
    (sample / "graph.ttl.gz").write_bytes(gzip.compress(tiny_file.read_bytes()))
    (sample / "ontology.ttl").write_text("<a:x> a <a:Tree> .")
    monkeypatch.setenv("EXTENSA_DATA", str(tmp_path))
    assert cli("demo", "--freebase", "-o", tmp_path / "out").status == 0
    inputs = extensa.load(tmp_path / "out").manifest.inputs
    assert [each.name for each in inputs] == ["graph.ttl.gz", "ontology.ttl"]


def test_explain_shows_its_queries_on_request(cli, demo_folder):
    arguments = ["explain", demo_folder, "Frank Sinatra", "Film actor"]
    assert "SELECT" not in cli(*arguments).out
    assert "SELECT" in cli(*arguments, "--sparql").out


def test_fail_on_sets_the_status_and_still_writes_the_result(cli, tiny_file, tmp_path):
    out = tmp_path / "out"
    failed = cli("enrich", tiny_file, "-o", out, "--fail-on", "reversed, Confirmed")
    assert failed.status == 1
    assert "confirmed: ex:Tree under ex:Plant" in failed.err
    assert len(extensa.load(out).comparison) == 1
    assert cli("enrich", tiny_file, "-o", out, "--fail-on", "unsupported,reversed").status == 0


def test_settings_reach_the_manifest(cli, tiny_file, tmp_path):
    settings = "--seed 7 --strictness 0.6 --completeness 0.8 --completeness ex:Tree=0.5"
    assert cli("enrich", tiny_file, "-o", tmp_path / "out", *settings.split()).status == 0
    manifest = extensa.load(tmp_path / "out").manifest
    assert (manifest.seed, manifest.settings["strictness"]) == (7, 0.6)
    assert manifest.settings["completeness"] == 0.8
    assert manifest.settings["class_completeness"] == {"http://example.org/Tree": 0.5}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("enrich absent.ttl -o new", "absent.ttl"),
        ("enrich tiny.ttl -o tiny.ttl", "is a file"),
        ("enrich tiny.ttl -o new --fail-on wrong", "no verdict 'wrong'"),
        ("enrich tiny.ttl -o new --completeness most", "such as 0.8"),
        ("complete absent Oak", "no such folder"),
        ("complete . Oak", "no manifest.json"),
        ("complete out", "Say what to complete"),
        ("complete out Oak --all", "in one way"),
        ("complete out Oka", "Oak"),
        ("complete out --relation x", "RELATION=ENTITY"),
        ("audit out", "no model"),
    ],
)
def test_bad_input_ends_in_one_message(cli, result, monkeypatch, command, message):
    monkeypatch.chdir(result.parent)
    outcome = cli(*command.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.count("Error: ") == 1
    assert message in outcome.err
    assert not (result.parent / "new").exists()


def test_awkward_labels_survive_every_output(cli, tmp_path):
    label = '=cmd|"tab\there"\nnext \x1b[2J [bold]'
    path, out = tmp_path / "g.ttl", tmp_path / "out"
    path.write_text(
        "@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        f":x a :A ; rdfs:label {json.dumps(label)} . :y a :B .\n"
        f":A rdfs:subClassOf :B ; rdfs:label {json.dumps(label)} ."
    )
    shown = cli("enrich", path, "-o", out).out + cli("complete", out, ":x").out
    assert shown.count(r'=cmd|"tab\there"\nnext \x1b[2J [bold]') == 1
    assert (
        json.loads(cli("complete", out, ":x", "--format", "json").out)[0]["entity_label"] == label
    )
    for table in out.glob("*.tsv"):
        rows = [line.split("\t") for line in table.read_text().split("\n")[:-1]]
        assert {len(row) for row in rows} == {len(rows[0])}
        assert not any(cell.startswith("=") for row in rows for cell in row)


@pytest.mark.slow
def test_output_is_utf8_whatever_the_locale(tmp_path):
    (tmp_path / "g.tsv").write_text(
        "東京\trdf:type\tA\nx\trdf:type\tB\nA\trdfs:subClassOf\tB\n", "utf-8"
    )
    extensa.enrich(extensa.KnowledgeGraph.from_files(tmp_path / "g.tsv")).save(tmp_path / "out")
    command = [*COMMAND, "complete", tmp_path / "out", "--all", "--format", "tsv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "東京\tB" in printed.decode()


@pytest.mark.parametrize("scope", ["--all", "Tiber"])
def test_a_closed_pipe_ends_quietly(demo_folder, scope):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "complete", demo_folder, scope]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert run.stderr == b""


@pytest.mark.slow
def test_ctrl_c_ends_quietly_and_writes_nothing(tmp_path):
    command = [*COMMAND, "demo", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Reading"))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (MemoryError(), 2, "not enough memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), 2, "not enough memory"),
        (ZeroDivisionError("a bug"), 3, "a fault in extensa"),
    ],
)
def test_a_crash_never_passes_for_a_failed_check(
    cli, tiny_file, tmp_path, monkeypatch, error, status, message
):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("extensa.pipeline.learn", fail)
    outcome = cli("enrich", tiny_file, "-o", tmp_path / "out", "--fail-on", "reversed")
    assert (outcome.status, "Traceback" in outcome.err) == (status, status == 3)
    assert message in outcome.err
