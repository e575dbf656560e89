"""Cut WordNet's common nouns down to ``reasoning/scoring/lexical/wordnet.json.gz``.

Run ``python benchmarks/build_hypernyms.py FOLDER -o FILE``, where the folder holds ``data.noun``
and ``index.noun`` of WordNet 3.0, as ``/usr/share/wordnet`` of Debian's ``wordnet-base`` does.
"""

import argparse
import gzip
from pathlib import Path

import msgspec

from extensa.reasoning.scoring.lexical.phrases import phrase_of
from extensa.reasoning.scoring.lexical.wordnet import SENSE_WEIGHTS, WordNet


def records(path: Path) -> list[list[str]]:
    """Split the lines after the licence into their fields, less the gloss."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def build(folder: Path) -> WordNet:
    """Keep the synsets that are no instances, and the lemmas that are written in lower case."""
    hypernyms, lemmas = {}, {}
    for offset, _, _, count, *rest in records(folder / "data.noun"):
        words = 2 * int(count, 16)
        pointers = rest[words + 1 :]
        if "@i" not in pointers[::4]:
            hypernyms[offset] = [pointers[i + 1] for i, x in enumerate(pointers) if x == "@"]
            lemmas[offset] = rest[:words:2]
    senses: dict[str, list[str]] = {}
    for lemma, _, count, *rest in records(folder / "index.noun"):
        common = [x for x in rest[-int(count) :] if lemma in lemmas.get(x, ())]
        # A plural that has senses of its own, such as "works", sorts after its singular.
        senses.setdefault(" ".join(phrase_of(lemma)), []).extend(common)
    senses = {lemma: own[: len(SENSE_WEIGHTS)] for lemma, own in senses.items() if lemma and own}
    numbers: dict[str, int] = {}

    def number(offset: str) -> int:
        if offset not in numbers:
            for above in hypernyms.get(offset, ()):
                number(above)
            numbers[offset] = len(numbers)
        return numbers[offset]

    numbered = {lemma: tuple(map(number, own)) for lemma, own in senses.items()}
    return WordNet(numbered, [tuple(map(number, hypernyms.get(x, ()))) for x in numbers])


def main() -> None:
    """Write the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    text = msgspec.json.encode(build(arguments.folder))
    arguments.output.write_bytes(gzip.compress(text, mtime=0))


if __name__ == "__main__":
    main()
