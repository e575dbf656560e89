import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import extensa
from extensa.curation.decisions import Decisions
from extensa.server.running import running

pytestmark = pytest.mark.slow

FB = "http://rdf.freebase.com/ns/"
ASK = "/sparql?query=ASK{}"


def test_the_report_is_served_and_knows_it(http, url, demo_folder):
    reply = http.get(url)
    assert b'"served":true' in reply.content
    assert b'"served":false' in (demo_folder / "report.html").read_bytes()
    assert reply.headers["Content-Security-Policy"] == "frame-ancestors 'none'"


@pytest.mark.parametrize("path", ["/manifest.json", "/%2e%2e/demo/manifest.json", "/api/_describe"])
def test_nothing_else_is_served(http, url, path):
    assert http.get(url + path).status_code == 404


def test_every_example_query_has_rows(http, url):
    info = http.get(f"{url}/api/info").json()
    assert (info["prefixes"]["fb"], len(info["examples"])) == (FB, 5)
    for example in info["examples"]:
        reply = http.post(f"{url}/sparql", data={"query": example["query"]})
        assert reply.json()["results"]["bindings"], example["title"]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("london", ["London", "Jack London", "Imperial College London"]),
        ("EDITH", ["Édith Piaf"]),
        ("blue eyes", ["Frank Sinatra"]),
        ("fb:en.seine", ["Seine"]),
        ("Frank Sinatar", ["Frank Sinatra"]),
    ],
)
def test_search_puts_the_best_match_first(http, url, text, labels):
    rows = http.get(f"{url}/api/search", params={"q": text, "top": len(labels)}).json()["rows"]
    assert [row["label"] for row in rows] == labels


def test_an_entity_comes_with_its_asserted_types(http, url, demo):
    entity = http.get(f"{url}/api/entity", params={"entity": "Seine"}).json()
    assert entity["description"] == "river in northern France"
    asserted = {class_ for name, class_ in demo.graph.memberships() if name == entity["entity"]}
    assert {row["class"] for row in entity["types"]} == asserted


def test_complete_and_explain_answer_as_the_api_does(http, url, demo):
    def rows(route, **parameters):
        posted = http.post(f"{url}/api/{route}", json=parameters).json()["rows"]
        assert posted
        assert http.get(f"{url}/api/{route}", params=parameters).json()["rows"] == posted
        return posted

    sinatra, new = "Frank Sinatra", {"text": "American singer", "types": ["Film actor"], "top": 3}
    assert rows("complete", entity=sinatra, top=4) == demo.complete(sinatra, top=4).to_dicts()
    assert rows("complete", **new) == demo.complete_new(**new).to_dicts()
    expected = demo.explain(sinatra, "fb:film.actor").to_dicts()
    assert rows("explain", entity=sinatra, **{"class": "fb:film.actor"}) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"entity": "Frank Sinatr"}', "nearest"),
        ("{}", "'entity' is missing"),
        ('{"entity": 3}', "takes text"),
        ('{"entity": "Seine", "top": 0}', "whole number"),
        ('{"entity": "Seine", "top": 1e99}', "whole number"),
        ('{"entity": "Seine", "text": "river"}', "either"),
        ('{"types": [null]}', "takes text"),
        ('{"types": [[]]}', "takes text"),
        ("[1]", "JSON object"),
        ("{", "not valid JSON"),
        pytest.param("[" * 1_000_000, "not valid JSON", id="deep"),
    ],
)
def test_bad_parameters_are_named(http, url, body, message):
    reply = http.post(f"{url}/api/complete", body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 400
    assert message in reply.json()["error"]


def test_any_refusal_under_api_is_whole_json(http, url):
    name = "é" * 90_000
    reply = http.post(f"{url}/api/entity", json={"entity": name})
    assert (reply.status_code, name in reply.json()["error"]) == (400, True)
    assert http.get(f"{url}/api/sparql").json() == {"error": "Not Found"}


def test_it_listens_on_loopback_alone(url):
    port = int(url.rpartition(":")[2])
    sockets = [each for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in sockets if each.laddr.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", ASK, "/api/info"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "example.org"}, 400),
        ({"Host": "localhost.example.org"}, 400),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused(http, url, path, headers, status):
    reply = http.get(url + path, headers=headers)
    assert reply.status_code == status
    assert "Access-Control-Allow-Origin" not in reply.headers


def test_a_link_from_elsewhere_opens_the_report_but_runs_no_query(http, url):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert [http.get(url + path, headers=link).status_code for path in ("/", ASK)] == [200, 403]


def test_a_named_origin_is_let_in(http, demo_folder):
    friend = {"Origin": "http://localhost:3000"}
    with running(demo_folder, origins=["http://localhost:3000/"]) as url:
        asking = friend | {"Access-Control-Request-Method": "POST"}
        for reply in (http.options(url + ASK, headers=asking), http.get(url + ASK, headers=friend)):
            assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (
                200,
                friend["Origin"],
            )
        assert http.get(url + ASK, headers={"Origin": "http://localhost:3001"}).status_code == 403


def test_a_replaced_result_is_served_from_then_on(http, demo_folder, tmp_path):
    folder = shutil.copytree(demo_folder, tmp_path / "out", ignore=lambda *_: ["cache"])
    (tmp_path / "ash.ttl").write_text("<urn:ash> a <urn:Tree> .")
    query = {"query": "ASK { <urn:ash> ?p ?o }"}
    with running(folder) as url:
        assert not http.get(f"{url}/sparql", params=query).json()["boolean"]
        extensa.enrich(extensa.KnowledgeGraph.from_files(tmp_path / "ash.ttl")).save(folder)
        assert http.get(f"{url}/sparql", params=query).json()["boolean"]


def test_no_query_fails_while_the_folder_is_replaced(http, tiny, result):
    def replace_often():
        for _ in range(8):
            tiny.save(result)

    with running(result) as url, ThreadPoolExecutor() as pool:
        statuses, saving = {http.get(url + ASK).status_code}, pool.submit(replace_often)
        while not saving.done():
            statuses.add(http.get(url + ASK).status_code)
        saving.result()
    assert statuses == {200}


def test_only_the_servers_own_page_changes_decisions(http, result):
    change = {"changes": [{"entity": "urn:a", "class": "urn:B", "decision": "accept"}]}
    with running(result, origins=["http://localhost:3000"]) as url:
        route = f"{url}/api/decisions"
        for origin in ("http://localhost:3000", "http://localhost:3001", "null"):
            assert http.post(route, json=change, headers={"Origin": origin}).status_code == 403
        assert http.post(route, data=json.dumps(change)).status_code == 415
        assert http.get(route, params={"changes": json.dumps(change)}).status_code == 400
        assert not (result / "decisions.json").exists()
        assert http.post(route, json=change, headers={"Origin": url}).ok
    assert len(Decisions.from_file(result / "decisions.json")) == 1


def test_a_decisions_file_that_cannot_be_read_is_left_alone(http, result):
    (result / "decisions.json").write_text("{ half an edit")
    change = {"changes": [{"entity": "urn:a", "class": "urn:B", "decision": "accept"}]}
    with running(result) as url:
        assert "is not JSON" in http.post(f"{url}/api/decisions", json=change).json()["error"]
    assert (result / "decisions.json").read_text() == "{ half an edit"


def test_a_read_only_result_is_left_as_it_is(http, demo_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(demo_folder, tmp_path / "out", ignore=lambda *_: ["cache"])
    # Permissions don't bind root, who may be running the tests.
    monkeypatch.setattr("os.access", lambda path, mode: path != folder)
    with running(folder) as url:
        assert http.get(url + ASK).json()["boolean"]
    assert not (folder / "cache").exists()


def test_the_command_names_a_taken_port_and_a_wrong_folder(cli, url, demo_folder, tmp_path):
    assert "Choose another --port" in cli("serve", demo_folder, "--port", url.split(":")[2]).err
    assert "not an extensa result" in cli("serve", tmp_path, "--port", 0).err
