"""From the cells of tables to RDF statements, with Python work only once per distinct text."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.pairs import rank_in_group
from extensa.kg._base.warnings import counted, report
from extensa.kg.indexing.predicates import spellings
from extensa.kg.indexing.vocabulary import TEXT, TYPE
from extensa.kg.namespaces import OWL, RDF, RDFS, SKOS
from extensa.kg.quads import DEFAULT_GRAPH, distinct_rows
from extensa.kg.readers.options import for_table
from extensa.kg.readers.quad_builder import QuadBuilder, SourceQuads
from extensa.kg.readers.tabular import checks, values
from extensa.kg.readers.tabular.cells import EMPTY, Cells, flag_cells
from extensa.kg.readers.tabular.names import KEYWORDS, Names

#: In a column of terms, a row that has none.
_ABSENT = 0
#: Neo4j numbers nodes within ID spaces, which it writes as ``:ID(Person)``.
_ID_SPACE = re.compile(r"(?i):(?:start_|end_)?id\((.+?)\)")

#: Gives the terms that a cell holds.
_Terms = Callable[[str], Sequence[str]]


def add_tables(sources: Mapping[Cells, SourceQuads], builder: QuadBuilder) -> None:
    """Add the statements of each table to its source.

    :raises InputError: if a header is not known.
    """
    if not (tables := [cells for cells in sources if not checks.is_prior_result(cells)]):
        return
    names, qualify = Names(tables, builder), _id_spaces_collide(tables)
    blocks = {}
    for cells in tables:
        blocks[cells] = _Converter(cells, names, builder, qualify=qualify).convert()
        sources[cells].blocks += blocks[cells]
        names.finish(cells.name)
        checks.report_near_duplicates(cells)
    hierarchies = [
        cells
        for cells in tables
        if checks.recognise_hierarchy(cells, blocks[cells][0], builder, sources[cells].is_schema)
    ]
    for cells in tables:
        if not cells.header and len(cells.rows):
            checks.check_first_row(cells, tables, is_hierarchy=cells in hierarchies)
        if cells.is_guessed:
            checks.report_reversed_columns(cells, blocks[cells], builder)


def _id_spaces_collide(tables: Collection[Cells]) -> bool:
    """Whether one identifier names things in two ID spaces."""
    spaces = defaultdict[str, set[str]](set)
    for cells in tables:
        for at in cells.columns("entity"):
            if space := _ID_SPACE.search(cells.title(at)):
                spaces[space[1]].update(cells.distinct(cells.rows[:, at]))
    return sum(map(len, spaces.values())) > len(set(chain(*spaces.values())))


class _Converter:
    """Turns one table into statements.

    :param qualify: whether to start an identifier with its ID space.
    """

    def __init__(self, cells: Cells, names: Names, builder: QuadBuilder, *, qualify: bool) -> None:
        self._cells, self._names, self._builder, self._qualify = cells, names, builder, qualify
        self._rows, self._roles, self._layout = cells.rows, cells.roles, cells.layout
        self._term_of_text = np.zeros(len(cells.texts), np.int32)
        self._blocks: list[Ints] = []
        given = for_table(builder.options.list_separator, cells.name)
        usual = cells.layout.list_separator if cells.header else ""
        self._list_separator = given[-1] if given else usual

    def convert(self) -> list[Ints]:
        """Give blocks of quads. The memberships of the first column of classes come first."""
        cells, read = self._cells, np.zeros(len(self._rows), bool)
        assigned = cells.columns(*self._roles)
        unused = [at for at, name in enumerate(cells.header) if name and at not in assigned]
        if cells.columns("entity", "subclass"):
            keys = self._add_classes()
            read |= keys != _ABSENT
            attributes = [
                at for at in unused if "entity" in self._roles and self._is_unique(keys, at)
            ]
            unused = [at for at in unused if at not in attributes]
            for at in [*cells.columns("attribute"), *attributes, *cells.columns("link")]:
                self._add_attribute(keys, at)
            checks.report_unsplit_lists(cells, self._list_separator)
        if "subject" in self._roles:
            read |= self._add_links()

        if lines := [f"line {line}" for line in cells.lines[~read].tolist()]:
            report(cells.name, f"skipped {counted(len(lines), 'row')} with an empty cell", lines)
        if not cells.stated and (ignored := list(map(cells.title, unused))):
            report(cells.name, f"ignored {counted(len(ignored), 'column')}", ignored)
        return self._blocks

    def _add_classes(self) -> Ints:
        """Add classes, superclasses and text. Give the term that each row is about."""
        entities, subclasses = self._keys("entity"), self._keys("subclass")
        keys = entities if "entity" in self._roles else subclasses
        # An entity whose class is left blank, or a class without a parent, is only declared.
        declared = keys != _ABSENT
        for subjects, role, iri in (
            (entities, "class", RDF + "type"),
            (subclasses, "superclass", RDFS + "subClassOf"),
        ):
            for at in self._cells.columns(role):
                rows, classes = self._explode(subjects, at, self._classes)
                self._add_or_deny(subjects[rows], self._iri(iri), classes, rows)
                declared[rows] = False
        kind = "Class" if np.array_equal(keys, subclasses) else "NamedIndividual"
        self._add(keys[declared], self._iri(RDF + "type"), self._iri(OWL + kind))

        for role, iri, terms_of in (
            ("label", RDFS + "label", _one_text),
            ("alias", SKOS + "altLabel", self._aliases),
            ("description", RDFS + "comment", _one_text),
        ):
            for at in self._cells.columns(role):
                self._add_column(keys, f"<{iri}>", at, terms_of)
        for at in self._cells.columns("class_label") if "class" in self._roles else ():
            rows, classes = self._explode(keys, self._roles["class"][0], self._classes)
            single = np.bincount(rows, minlength=len(keys))[rows] == 1
            labelled = np.zeros_like(keys)
            labelled[rows[single]] = classes[single]
            self._add_column(labelled, f"<{RDFS}label>", at, _one_text)
        return keys

    def _is_unique(self, keys: Ints, at: int) -> bool:
        """Whether a column has one value for each entity, and so describes it and not the row."""
        filled = (keys != _ABSENT) & (self._rows[:, at] != EMPTY)
        pairs = distinct_rows(np.column_stack([keys[filled], self._rows[filled, at]]))
        return bool(np.diff(pairs[:, 0]).all())

    def _add_attribute(self, keys: Ints, at: int) -> None:
        """Add a column as a property: of values, unless they are IRIs or mostly name other rows."""
        cells, names = self._cells, self._names
        name = re.sub(self._layout.annotation, "", cells.title(at)) or cells.title(at)
        texts = cells.distinct(self._rows[keys != _ABSENT, at])
        naming = sum(text in names.keys and not values.datatype_of(text) for text in texts)
        is_link = naming > len(texts) / 2 and at not in cells.columns("attribute")
        if is_link or at in cells.columns("link"):
            return self._add_column(keys, self._relation(name), at, self._linked)
        literals = values.column_terms(cells.name, name, texts)

        def terms_of(text: str) -> list[str]:
            return self._linked(text) if names.iri(text) else literals(text)

        return self._add_column(keys, self._relation(name), at, terms_of)

    def _add_links(self) -> Bools:
        """Add the triples, and flag the rows that have one."""
        builder, at = self._builder, self._roles["object"][0]
        subjects, predicates, column = self._keys("subject"), self._relations(), self._rows[:, at]
        whole: Bools = (subjects != _ABSENT) & (predicates != _ABSENT) & (column != EMPTY)

        chosen = builder.options.label_property
        labels = chain(*(spellings(text, builder.base, builder.prefixes) for text in chosen))
        is_textual = np.isin(predicates, builder.find([*TEXT, *labels]))
        pattern = re.compile(f"{values.TAGGED.pattern}|{self._layout.literal}", re.DOTALL)
        literal = whole & (is_textual | flag_cells(self._cells.texts, column, pattern.fullmatch))

        rows, objects = self._explode(np.where(literal, subjects, _ABSENT), at, self._literals)
        named = np.flatnonzero(whole & ~literal)
        rows, objects = np.r_[named, rows], np.r_[self._keys("object", ~literal)[named], objects]
        self._add_or_deny(subjects[rows], predicates[rows], objects, rows)
        return whole

    def _relations(self) -> Ints:
        """Give each row's first relation or, in a mere list of edges, one named after the file."""
        predicates = np.zeros(len(self._rows), np.int32)
        for at in reversed(self._cells.columns("relation")):
            rows, terms = self._explode(np.ones_like(predicates), at, self._predicates)
            predicates[rows] = terms
        required = {role.rstrip("+") for role in self._layout.required}
        needed = self._roles if self._cells.stated or not required else required
        if "relation" not in needed and not predicates.all():
            default = self._relation(self._cells.stem)
            predicates[predicates == _ABSENT] = self._builder.terms[default]
        return predicates

    def _keys(self, role: str, wanted: Bools | bool = True) -> Ints:
        """Give the term that each row names in a role. Several columns are joined by colons."""
        if not (places := self._cells.columns(role)):
            return np.zeros(len(self._rows), np.int32)
        texts, term = self._cells.texts, self._names.term
        space = _ID_SPACE.findall(self._cells.title(places[0])) if self._qualify else []
        if len(places) == 1 and not space:
            column, terms = np.where(wanted, self._rows[:, places[0]], EMPTY), self._term_of_text
            new = np.flatnonzero(np.bincount(column, minlength=len(terms)) * (terms == _ABSENT))
            new = new[new != EMPTY]
            terms[new] = self._builder.intern(term(texts[at]) for at in new.tolist())
            return terms[column]
        distinct, inverse = np.unique(self._rows[:, places], axis=0, return_inverse=True)
        joined = (
            term(":".join([*space, *(texts[at] for at in row)])) if all(row) else ""
            for row in distinct.tolist()
        )
        return self._builder.intern(joined)[inverse.ravel()]

    def _explode(self, subjects: Ints, at: int, terms_of: _Terms) -> tuple[Ints, Ints]:
        """Give the row and the term of each item in a column, for the rows that have a subject."""
        column = np.where(subjects != _ABSENT, self._rows[:, at], EMPTY)
        distinct = np.flatnonzero(np.bincount(column))
        lists = [terms_of(self._cells.texts[each]) if each else () for each in distinct.tolist()]
        lengths = np.zeros(len(self._cells.texts), np.int64)
        lengths[distinct] = list(map(len, lists))
        starts = np.cumsum(lengths) - lengths
        rows = np.repeat(np.arange(len(column)), lengths[column])
        terms = self._builder.intern(chain.from_iterable(lists))
        return rows, terms[starts[column[rows]] + rank_in_group(rows)]

    def _aliases(self, text: str) -> list[str]:
        return list(map(values.text_term, values.list_items(text, self._list_separator)))

    def _linked(self, text: str) -> list[str]:
        return list(map(self._names.term, values.list_items(text, self._list_separator)))

    def _classes(self, text: str) -> list[str]:
        keywords, items = self._layout.keywords, values.list_items(text, self._list_separator)
        return [
            f"<{keywords[name]}>" if name in keywords else self._names.term(name)
            for name in (self._by_label.get(item, item) for item in items)
            if not re.fullmatch(self._layout.blank, name)
        ]

    @cached_property
    def _by_label(self) -> dict[str, str]:
        """In a table of classes, the class of each label that is unique and no class's name."""
        labels, keys = self._cells.columns("label"), self._cells.columns("subclass")
        if not (labels and keys) or self._roles.get("entity", keys) != keys:
            return {}
        texts, pairs = self._cells.texts, distinct_rows(self._rows[:, [labels[0], keys[0]]])
        unique = (np.bincount(pairs[:, 0])[pairs[:, 0]] == 1) & ~np.isin(pairs[:, 0], pairs[:, 1])
        found = {texts[label]: texts[name] for label, name in pairs[unique].tolist() if name}
        return found | {f"'{label}'": name for label, name in found.items()}

    def _predicates(self, text: str) -> list[str]:
        return [] if re.fullmatch(self._layout.blank, text) else [self._relation(text)]

    def _relation(self, text: str) -> str:
        options = self._builder.options
        named = (*options.type_property, *options.subclass_property, *options.label_property)
        iri = self._layout.keywords.get(text) or KEYWORDS.get(text.strip("<>").lower())
        # An option finds its property by the name as it is written.
        is_named = text in (name.removeprefix("^") for name in named)
        as_written = is_named and not text.startswith(("rdf", "wdt:", "skos:"))
        return f"<{iri}>" if iri and not as_written else self._names.term(text)

    def _literals(self, text: str) -> list[str]:
        is_kgtk = re.fullmatch(self._layout.literal, text)
        return values.kgtk_terms(text) if is_kgtk else _one_text(text)

    def _iri(self, iri: str) -> int:
        return self._builder.terms[f"<{iri}>"]

    def _add_column(self, subjects: Ints, predicate: str, at: int, terms_of: _Terms) -> None:
        rows, objects = self._explode(subjects, at, terms_of)
        self._add(subjects[rows], self._builder.terms[predicate], objects)

    def _add(self, subjects: Ints, predicates: Ints | int, objects: Ints | int) -> None:
        columns = np.broadcast_arrays(subjects, predicates, objects, DEFAULT_GRAPH)
        self._blocks.append(np.stack(columns, axis=1, dtype=np.int32))

    def _add_or_deny(
        self, subjects: Ints, predicates: Ints | int, objects: Ints, rows: Ints
    ) -> None:
        """Add statements from some rows. A denied type is membership of the complement class."""
        self._add(subjects, predicates, objects)
        if not (negated := self._cells.negated[rows]).any():
            return
        builder, denied = self._builder, self._blocks[-1][negated]
        self._blocks[-1] = self._blocks[-1][~negated]
        is_type = np.isin(denied[:, 1], builder.find(TYPE))
        classes, inverse = np.unique(denied[is_type, 2], return_inverse=True)
        complements = builder.intern(builder.blank_term() for _ in classes)
        self._add(denied[is_type, 0], self._iri(RDF + "type"), complements[inverse])
        self._add(complements, self._iri(OWL + "complementOf"), classes)
        if others := int(np.count_nonzero(~is_type)):
            report(self._cells.name, f"left out {counted(others, 'negated link')}")


def _one_text(text: str) -> list[str]:
    return [values.text_term(text)]
