"""Wide tables, and the options that say how to read them."""

import pytest

from extensa import InputError

WIDE = """\
Species;Family;Height;Planted;Beside;Status
oak;Fagaceae;20,5;2019-03-14;ash;seen
ash;Oleaceae;NA;2020-11-02;oak;seen
elm;Oleaceae;9;;;ruled out
"""
ROLES = "entity=Species,class=Family"


def values(graph, subject):
    return {
        quad.predicate.value.removeprefix("urn:name:"): str(quad.object).split("#")[0]
        for quad in graph.quads()
        if quad.subject.value == "urn:name:" + subject and "www.w3" not in quad.predicate.value
    }


def test_a_table_of_no_known_layout_is_refused_with_its_columns(table):
    with pytest.raises(InputError, match=r"6 columns.*Species, Family.*columns="):
        table(WIDE)


@pytest.mark.parametrize(
    "columns", [ROLES, {"entity": "species", "class": 2}, ["entity=Species", "class=Family"]]
)
def test_the_other_columns_are_values_and_links(table, columns):
    reading = table(WIDE, columns=columns)
    assert reading.types == {("oak", "Fagaceae"), ("ash", "Oleaceae"), ("elm", "Oleaceae")}
    assert values(reading.graph, "oak") == {
        "Height": '"20.5"^^<http://www.w3.org/2001/XMLSchema',
        "Planted": '"2019-03-14"^^<http://www.w3.org/2001/XMLSchema',
        "Beside": "<urn:name:ash>",
        "Status": '"seen"',
    }
    assert ("Height" in values(reading.graph, "ash"), reading.warnings) == (False, "")


def test_columns_can_be_ignored_or_made_links(table):
    graph = table(WIDE, columns=ROLES + ",link=Status,ignore=*").graph
    assert values(graph, "oak") == {"Status": "<urn:name:seen>"}


def test_without_a_column_of_entities_each_row_is_one(table):
    reading = table("petal,species\n1,setosa\n1,virginica\n", "iris.csv", columns="class=species")
    assert reading.types == {("iris row 2", "setosa"), ("iris row 3", "virginica")}
    assert reading.graph.relations == ["petal"]


@pytest.mark.parametrize("cell", ["1,234", "01/02/2024", "14 Mar 2019", "about 3", "12%"])
def test_an_ambiguous_value_stays_text_with_a_warning(table, cell):
    reading = table(f"id;class;size\na;A;1\nb;A;2\nc;A;{cell}\n")
    assert values(reading.graph, "c") == {"size": f'"{cell}"'}
    assert f"column 'size' as text ({cell})" in reading.warnings


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("Status=seen", {"oak", "ash"}),
        ("status != RULED*", {"oak", "ash"}),
        ("Species=oak|elm", {"oak", "elm"}),
        (["Family=Oleaceae", "Planted="], {"elm"}),
    ],
)
def test_rows_can_be_chosen(table, where, kept):
    assert {entity for entity, _ in table(WIDE, columns=ROLES, where=where).types} == kept


def test_rows_can_deny_a_class(table):
    graph = table(WIDE, columns=ROLES, negated="Status=ruled out").graph
    assert [(graph.entities[e], graph.classes[c]) for e, c in graph.schema.negated] == [
        ("elm", "Oleaceae")
    ]
    assert len(graph.memberships()) == 2


def test_options_can_be_for_one_file(read_all):
    reading = read_all(
        {"wide.csv": WIDE, "more.txt": "Fagaceae~Plant+Woody\n", "last.csv": "id,type\nivy,Vine"},
        columns=["wide.csv:" + ROLES, "*.txt:subclass,superclass"],
        delimiter="more.txt:~",
        list_separator="more.txt:+",
        where="wide.csv:Species=oak",
    )
    assert reading.types == {("oak", "Fagaceae"), ("ivy", "Vine")}
    assert reading.axioms == {("Fagaceae", "Plant"), ("Fagaceae", "Woody")}


def test_a_list_that_was_not_split_is_reported(table):
    assert 'list_separator=";"' in table("entity,class\na,X; Y\nb,Y\n").warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "entity=Species,class=Famly"}, "no column 'Famly'. It has: Species, Family"),
        ({"columns": "thing=Species"}, "cannot hold 'thing'"),
        ({"columns": "subject=Species"}, "which column holds the object"),
        ({"columns": ROLES, "where": "Status"}, "not a condition"),
        ({"columns": ROLES, "where": "other.csv:Status=seen"}, "applies to no table"),
        ({"delimiter": "::"}, "no delimiter"),
        ({"prefix": "HP"}, "does not declare a prefix"),
    ],
)
def test_a_wrong_option_is_named(table, options, message):
    with pytest.raises(InputError, match=message):
        table(WIDE, **options)


def test_a_header_above_columns_given_by_number_is_doubted(table):
    reading = table("Gene,Score,Term,Note\ng1,2,GO:1,x\n", columns="entity=1,class=3")
    assert "line 1 is read as data" in reading.warnings


def test_attributes_named_like_the_ends_of_an_edge(table):
    reading = table("id,name,type,start,end\ng1,abc,Gene,10,90\n")
    assert (reading.types, reading.graph.relations) == ({("g1", "Gene")}, ["end", "start"])
    assert len(table("id,type,source,target\ne1,near,a,b\n").graph.links) == 1
