"""Tables as people save them."""

import csv
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extensa import InputError

TYPES = {("rowan", "Tree"), ("Oak, English", "Tree"), ("fern", "Plant")}
BODY = 'rowan,Tree\n"Oak, English",Tree\nfern,Plant\n'
TRIPLES = "rowan\trdf:type\tTree\nOak, English\trdf:type\tTree\nfern\trdf:type\tPlant\n"


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "\ufeffEntity ID , CLASS\r\n" + BODY.replace("\n", "\r\n"),
        BODY.replace("\n", "\r"),
        "rowan;Tree\nOak, English;Tree\nfern;Plant",
        "rowan|Tree\nOak, English|Tree\nfern|Plant",
        'rowan\tTree\n"Oak, English"\tTree\nfern\tPlant',
        '"rowan"\t"Tree"\n"Oak, English"\t"Tree"\n"fern"\t"Plant"',
        'rowan , Tree\n "Oak, English", Tree\n\n  \n,\nfern,Plant,,\n,,,\n',
        "sep=;\nrowan;Tree\nOak, English;Tree\nfern;Plant",
        'type,entity\nTree,rowan\nTree,"Oak, English"\nPlant,fern',
        ',rowan,Tree\n,"Oak, English",Tree\n,fern,Plant',
        "entity,class\n" + BODY + "entity,class\n" + BODY,
        TRIPLES,
        TRIPLES.replace("\n", " .\n"),
        TRIPLES.replace("\n", "\t.\n"),
        "subject\trelation\tobject\n" + TRIPLES.replace("\n", ".\n"),
        *(("\ufeff" + BODY).encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le")),
        '# A "comment"\n"entity"\t"class"\n"rowan"\t"Tree"\n"Oak, English"\tTree\nfern\tPlant',
        "head\trelation\ttail\n" + TRIPLES.replace("rdf:type", "RDF:Type"),
        TRIPLES.replace("rdf:type", "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"),
        TRIPLES.replace("rdf:type", "wdt:P31"),
        "rowan\tTree\trdf:type\nOak, English\tTree\trdf:type\nfern\tPlant\trdf:type\n",
        'rowan rdf:type Tree\n"Oak, English" rdf:type Tree\nfern rdf:type Plant',
    ],
)
def test_forms_that_need_no_comment(table, text):
    reading = table(text)
    assert (reading.types, reading.warnings) == (TYPES, "")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Garden plants\n\nentity,class\n" + BODY, "line 1: Garden plants"),
        ("Garden plants,\n,\n" + BODY, "line 1: Garden plants"),
        ("Exported,today\nBy,me\n\nentity,class\n" + BODY, "2 rows above"),
        ("species,category\n" + BODY, "'species' as the column of entities"),
        ("entity,class,by\nfern,Plant,me\n" + BODY.replace("\n", ",you\n"), "1 column (by)"),
        ("entity,class,n\n" + BODY.replace("\n", ",1\n") + "Total,,3\n", "line 5, which is a row"),
        (BODY + ",Moss\n", "1 row with an empty cell (line 4)"),
    ],
)
def test_what_is_skipped_is_reported(table, text, warning):
    reading = table(text)
    assert reading.types == TYPES
    assert warning in reading.warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY + "Ash, white,Tree\n", "line 4: found 3 columns instead of 2"),
        (BODY + 'moss,"Plant\nivy,Plant\n', "line 4: .*quote"),
        ("rowan\nfern\n", "line 1: found 1 column"),
        ("a,b,c,d\n", "line 1: found 4 columns"),
        (",entity,class\n0,rowan,Tree\n", "line 1: the first column has no name"),
        ("entity,class\n", "no statements"),
        ("", "no statements"),
        ("rowan,Tree\nÉrable,Tree\n".encode("cp1252"), "line 2: .*UTF-8.*encoding="),
        (BODY.encode("utf-16-le"), "UTF-8"),
        (b"PK\x03\x04workbook", "cannot be unpacked"),
    ],
)
def test_what_cannot_be_read_is_located(table, text, message):
    with pytest.raises(InputError, match=r"types\.csv.*" + message):
        table(text)


def test_bad_rows_can_be_skipped(table):
    reading = table(BODY + "Ash, white,Tree\n", skip_bad_lines=True)
    assert reading.types == TYPES
    assert "1 unreadable row (line 4" in reading.warnings


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_can_be_named(table, encoding):
    assert table("Érable\tTree\n".encode(encoding), encoding=encoding).types == {("Érable", "Tree")}


def test_things_named_like_columns_are_data(table):
    assert len(table("head\trdf:type\tPart\nfoot\trdf:type\tPart\n").types) == 2
    assert len(table("foot,Concept\nhead,Concept\nhand,Concept\n").types) == 3


def test_classes_that_differ_only_in_case_are_reported(table):
    assert "line 4: 'tree' and 'Tree'" in table(BODY + "ash,tree\n").warnings


def test_an_unknown_header_is_never_silently_data(table):
    rows = [f"e{n},C{n % 2}\n" for n in range(12)]
    assert "line 1 is read as data" in table("Species,Family\n" + "".join(rows[:4])).warnings
    text = "Species,Family\n" + "".join(rows)
    with pytest.raises(InputError, match=r"line 1: .*header.*entity=Species,class=Family"):
        table(text)
    assert len(table(text, columns="entity=Species,class=Family").types) == 12
    assert len(table(text, columns="entity,class").types) == 13


def test_quotes_that_no_spreadsheet_would_write_belong_to_the_name(table):
    assert table('"Heroes"\tAlbum\nLow\tAlbum\n').types == {('"Heroes"', "Album"), ("Low", "Album")}


def test_text_axioms_and_literals(table):
    reading = table(
        'rowan\trdf:type\tTree\nrowan\trdfs:label\t"Eberesche"@de\nrowan\trdfs:label\tRowan\n'
        'Tree\trdfs:subClassOf\tPlant\nrowan\theight\t"12"^^xsd:integer\nrowan\tnear\tfern\n'
    )
    assert reading.axioms == {("Tree", "Plant")}
    assert reading.facts["labels"] == ["", "Rowan"]
    assert reading.facts["attributes"] == [[0, 0], [1, 0]]
    assert reading.facts["links"] == [[1, 1, 0]]


@pytest.mark.parametrize("separator", ",\t")
def test_further_columns_give_text_and_a_blank_class_an_untyped_entity(table, separator):
    text = 'entity,class,label,description\nq1,Tree,Rowan,"Red\nberries"\nq2,,Fern,\n'
    facts = table(text.replace(",", separator)).facts
    assert (facts["labels"], facts["types"]) == (["Rowan", "Fern"], [[1], [0]])
    assert facts["descriptions"] == ["Red\nberries", ""]


def test_a_table_of_classes_is_a_hierarchy(read, write):
    types = write({"types.csv": BODY})
    for text in ("subclass,superclass\nTree,Plant\n", "Tree,Plant\n"):
        reading = read(types, write({"more.csv": text}))
        assert (reading.types, reading.axioms) == (TYPES, {("Tree", "Plant")})
    assert read(types, write({"more.csv": "entity,class\nTree,Plant\n"})).axioms == set()


def test_names_are_encoded_under_the_base_and_iris_are_kept(table):
    text = "Oak, English\tCategory:Trees\nhttp://e/fern\t<http://e/Plant>\n100%\tCategory:Trees\n"
    graph = table(text, base="http://e/").graph
    assert graph.entities == ["100%", "Oak, English", "http://e/fern"]
    iris = [graph.iri(name) for name in [*graph.entities, *graph.classes]]
    locals_ = ["100%25", "Oak%2C%20English", "fern", "Category%3ATrees", "Plant"]
    assert iris == ["http://e/" + local for local in locals_]
    assert {node.value for quad in graph.quads() for node in (quad[0], quad[2])} == set(iris)
    assert graph.find_entity("http://e/Oak%2C%20English") == 1


def test_two_spellings_of_an_accent_are_one_name(table):
    decomposed = unicodedata.normalize("NFD", "Conifère")
    assert table(f"fir,Conifère\nyew,{decomposed}\n").graph.classes == ["Conifère"]


NAMES = st.text("ab ,;|\"'#%é<>\\", max_size=6).map(lambda text: f"x{text}y")


@given(
    st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_comes_back(table, pairs, separator, quoting):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(
        [("entity", "class"), *pairs]
    )
    assert table(stream.getvalue(), list_separator="").types == set(pairs)


@pytest.mark.parametrize("header", ["Tree,Family", "dc:identifier,dc:kind"])
def test_a_header_that_looks_like_data_is_doubted(table, header):
    assert "line 1 is read as data" in table(f"{header}\nash,Tree\noak,Tree\n").warnings


def test_columns_in_the_other_order_are_doubted(table):
    text = "Tree,ash\nTree,oak\nPlant,ivy\nPlant,moss\n"
    assert 'columns="class,entity"' in table(text).warnings
    assert ("ash", "Tree") in table(text, columns="class,entity").types


#: Each entity is in a class that all share, and in one of 25 small ones.
OVERLAPPING = [(f"e{n}", class_) for n in range(100) for class_ in ("Thing", f"C{n % 25}")]


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ("{},{}", "class,entity"),
        (",{},{}", ",class,entity"),
        ("{},rdf:type,{}", "object,relation,subject"),
    ],
)
def test_reversed_columns_are_told_where_entities_have_several_classes(table, row, columns):
    forwards = "\n".join(row.format(*pair) for pair in OVERLAPPING)
    backwards = "\n".join(row.format(*pair[::-1]) for pair in OVERLAPPING)
    assert table(forwards).warnings == ""
    assert f'use `columns="{columns}"`' in table(backwards).warnings
    assert table(backwards, columns=columns).types == set(OVERLAPPING)


def test_entities_with_many_classes_each_are_not_taken_for_classes(table):
    text = "\n".join(f"e{n},C{10 * n + k}" for n in range(20) for k in range(5 + n))
    assert table(text).warnings == ""


@pytest.mark.parametrize("name", ["red\noak", "red\toak"])
def test_a_quoted_break_in_the_first_of_some_columns_between_tabs(table, name):
    assert table(f'ash\tTree\n"{name}"\tTree\n').types == {("ash", "Tree"), (name, "Tree")}


def test_bare_quotes_in_two_rows_do_not_join_them(table):
    assert len(table('ash\tTree\n"Low\tAlbum\n12"\tSingle\nelm\tTree\n').types) == 4


def test_sentences_keep_their_full_stops(table):
    reading = table("entity,class,description\nash,Tree,It is tall.\n")
    assert reading.facts["descriptions"] == ["It is tall."]


def test_a_taxonomy_without_a_header_may_have_classes_without_members(read, write):
    taxonomy = write({"a.csv": "Tree,Plant\nPlant,Organism\nOak,Tree\nFern,Plant\nPine,Tree\n"})
    reading = read(taxonomy, write({"b.csv": "a,Oak\nb,Oak\nc,Fern\n"}))
    assert (len(reading.types), len(reading.axioms), reading.warnings) == (3, 5, "")
