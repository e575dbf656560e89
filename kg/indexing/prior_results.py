"""Keeping extensa's own results out of its input, so that it never learns from them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import match_triples, pack
from extensa.kg._base.warnings import counted, report
from extensa.kg.namespaces import OWL, RDF, RESULTS_GRAPH, XT
from extensa.kg.quads import Statements

#: The comment that ends each line on which an export of plain types or links states a prediction.
PREDICTED = "# predicted by extensa"
#: Version 0.2.0 wrote this one comment above all its predictions. What follows is not read.
PREDICTIONS_MARK = "# Predicted by extensa. It will not learn from what follows this line."

#: The IRI of the Fuzzy OWL 2 export, and the namespace in which fuzzy-dl-owl2 looks for degrees.
FUZZY_ONTOLOGY = XT + "fuzzy"
FUZZY_DL = "http://www.semanticweb.org/ontologies/fuzzydl_ontology#"

_PREDICTION = re.compile(rf"^<[^>\n]*> <([^>\n]*)> <[^>\n]*> \. {PREDICTED}", re.M)


def without_predictions(blocks: Iterable[str], source: object) -> Iterator[tuple[int, str]]:
    """Turn the marked lines of Turtle or N-Triples into comments, and warn of how many there were.

    :param blocks: texts of whole lines. They end at a line that is :data:`PREDICTIONS_MARK`.
    :returns: the number of each block's first line, and its text.
    """
    counts, line = Counter[str](), 1
    for block in blocks:
        end = ("\n" + block).find("\n" + PREDICTIONS_MARK)
        text = block if end < 0 else block[:end]
        if PREDICTED in text:
            predicates = _PREDICTION.findall(text)
            counts.update("type" if each == RDF + "type" else "link" for each in predicates)
            text = _PREDICTION.sub("#", text)
        yield line, text
        line += text.count("\n")
        if end >= 0:
            what = f"set aside what follows line {line}, which marks it as extensa's predictions"
            remedy = "If you have checked them and want them read as facts, delete that line"
            report(source, what, remedy=remedy)
            break
    for kind, count in counts.items():
        remedy = f"To have one read as a fact, delete '{PREDICTED}' from its line"
        report(source, f"set aside {counted(count, kind)} that extensa predicted", remedy=remedy)


def without_results(statements: Statements, source: str) -> Statements:
    """Drop weighted assertions, their provenance, and the triples that they mark as not asserted.

    That is every statement in the results graph or about something whose class is in ``xt:``,
    and each triple that a predicted or entailed ``xt:Membership`` or ``xt:Link`` describes, or
    that the Fuzzy OWL 2 export gives a degree.
    """
    quads = statements.quads
    typings = statements.pairs(RDF + "type")
    our_classes = statements.mask(statements.in_namespaces(typings[:, 1], [XT]))
    ours = statements.mask(typings[our_classes[typings[:, 1]], 0])
    dropped = ours[quads[:, 0]] | statements.mask(statements.find([RESULTS_GRAPH]))[quads[:, 3]]
    spaces = (XT, FUZZY_DL) if statements.find([FUZZY_ONTOLOGY]) else ()
    graded = statements.pairs(*(space + "fuzzyLabel" for space in spaces))[:, 0]
    if not dropped.any() and not len(graded):
        return statements

    def values(iri: str) -> Ints:
        column = np.zeros(len(statements.terms), np.int64)
        pairs = statements.pairs(iri)
        column[pairs[:, 0]] = pairs[:, 1]
        return column

    guessed = np.isin(values(XT + "status"), statements.find([XT + "Predicted", XT + "Entailed"]))
    weighted = pack(values(XT + "entity"), values(XT + "class"))
    annotated = pack(values(OWL + "annotatedSource"), values(OWL + "annotatedTarget"))
    guesses = np.r_[weighted[guessed], annotated[graded]]
    rows = np.flatnonzero(np.isin(quads[:, 1], statements.find([RDF + "type"])) & ~dropped)
    crisp = rows[np.isin(pack(quads[rows, 0], quads[rows, 2]), guesses)]
    links = np.column_stack(
        [values(XT + part)[guessed] for part in ("subject", "relation", "object")]
    )
    crisp = np.r_[crisp, np.flatnonzero((match_triples(quads[:, :3], links) >= 0) & ~dropped)]
    dropped[crisp] = True
    report(
        source,
        f"set aside {counted(int(dropped.sum()), 'statement')} of an earlier extensa result"
        + (f", {len(crisp):,} of them predictions stated as facts" if len(crisp) else ""),
    )
    return replace(statements, quads=quads[~dropped])
