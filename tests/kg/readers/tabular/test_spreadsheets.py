"""Workbooks and data frames give what the same table gives as CSV."""

import datetime
import io
import zipfile

import pytest

from extensa import InputError, KnowledgeGraph

CSV = "id,name,type,height,planted\n1,Rowan,Tree|Plant,2.5,2019-03-14\n2,NA,Fern,,\n"
ROWS = [
    ["id", "name", "type", "height", "planted"],
    [1, "Rowan", "Tree|Plant", 2.5, datetime.datetime(2019, 3, 14)],
    [2, "NA", "Fern", None, None],
]


def workbook(sheets, edit=lambda book: None):
    book = pytest.importorskip("openpyxl").Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_sheet_is_a_table(table):
    reading = table(workbook({"Plants": ROWS, "Empty": []}), "book.xlsx")
    assert (set(reading.graph.quads()), reading.warnings) == (set(table(CSV).graph.quads()), "")


def test_an_opendocument_sheet_is_a_table(table):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (["entity", "class"], ["ash", "Tree"])
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert table(stream.getvalue(), "book.ods").types == {("ash", "Tree")}


def test_each_visible_sheet_is_read_or_named(table):
    sheets = {
        "Notes": [["Kept by"], ["the gardener"]],
        "Plants": [["Survey"], [], *ROWS],
        "Classes": [["subclass", "superclass"], ["Tree", "Plant"]],
        "Old": [["entity", "class"], ["moss", "Tree"]],
    }
    content = workbook(sheets, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    reading = table(content, "book.xlsx")
    assert (len(reading.types), reading.axioms) == (3, {("Tree", "Plant")})
    assert "1 sheet of no known layout (Notes)" in reading.warnings


def test_an_option_can_be_for_one_sheet(table):
    content = workbook({"Plants": ROWS, "More": [["a", "b", "c", "d"], ["ivy", "Vine", 1, 2]]})
    reading = table(content, "book.xlsx", columns="book.xlsx#More:entity=a,class=b")
    assert reading.types > {("ivy", "Vine"), ("2", "Fern")}


def test_a_merged_cell_holds_for_each_of_its_rows(table):
    rows = [["class", "entity"], ["Tree", "ash"], [None, "oak"]]
    content = workbook({"A": rows}, lambda book: book["A"].merge_cells("A2:A3"))
    assert table(content, "book.xlsx").types == {("ash", "Tree"), ("oak", "Tree")}


def test_a_workbook_of_too_many_cells_is_refused(table):
    content = workbook({"A": ROWS}, lambda book: book["A"].cell(1_048_576, 16_384, "x"))
    with pytest.raises(InputError, match=r"book\.xlsx.*limit"):
        table(content, "book.xlsx")


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.slow
def test_a_frame_is_a_table(table, library):
    columns = {name: list(cells) for name, *cells in zip(*ROWS, strict=True)}
    columns["type"] = [["Tree", "Plant"], ["Fern"]]
    graph = KnowledgeGraph.from_frames(pytest.importorskip(library).DataFrame(columns))
    assert set(graph.quads()) == set(table(CSV).graph.quads())


def test_frames_beside_files(read, write):
    pandas = pytest.importorskip("pandas")
    indexed = pandas.DataFrame({"plant": ["ash"], "family": ["e:Tree"]}).set_index("plant")
    unnamed = pandas.DataFrame([["ash", "rdf:type", "e:Plant"]])
    ontology = write({"a.ttl": "@prefix e: <http://e/> . e:Tree e:p e:q ."})
    reading = read(indexed, ontology, unnamed, columns="frame 1:entity=plant,class=family")
    assert reading.types == {("ash", "Tree"), ("ash", "Plant")}
    with pytest.raises(InputError, match=r"frame 1.*plant, family"):
        read(indexed)


def test_a_cell_with_a_time_of_day_is_a_date_and_time(table):
    rows = [["id", "type", "seen"], ["ash", "Tree", datetime.datetime(2020, 1, 2, 10, 30)]]
    graph, warnings = table(workbook({"A": rows}), "book.xlsx")
    literal = '"2020-01-02T10:30:00"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    assert (graph.facts.literals, warnings) == ([literal], "")


@pytest.mark.parametrize(
    ("name", "cells", "is_reported"),
    [
        ("planted", [43538, 44137], True),
        ("Birth date", [23538, 43832.4375], True),
        ("x", [43538, datetime.datetime(2020, 11, 2)], True),
        ("salary", [43538, 44137], False),
        ("speed", [43538, 44137], False),
        ("planted", [43538, 12], False),
    ],
)
def test_dates_that_lost_their_format_are_reported(table, name, cells, is_reported):
    rows = [["id", "type", name], *([f"e{n}", "Tree", cell] for n, cell in enumerate(cells))]
    warnings = table(workbook({"A": rows}), "book.xlsx").warnings
    assert ("look like a spreadsheet's dates" in warnings) == is_reported
