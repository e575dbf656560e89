"""Commands on the Freebase sample, each as a whole process, against rdflib's parser in one run.

    python benchmarks/commands.py [RESULT_FOLDER]

Without a folder, it first times ``enrich``, once. The other times are the least of three runs.
"""

import argparse
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from loading import Cost, measure, rdflib_seconds

from extensa import datasets

COMMAND = """
import os, sys
from extensa.cli import main
sys.stdout = open(os.devnull, "w")
main({arguments!r})
"""
USES = [
    ["complete", "Frank Sinatra"],
    ["complete", "--all", "--top", "100", "--format", "tsv"],
    ["complete", "--text", "American actor, producer and rapper"],
    ["explain", "Frank Sinatra", "fb:film.actor"],
    ["audit"],
    ["members", "fb:film.actor and not fb:music.artist"],
]


def run(arguments: list[str], runs: int) -> Cost:
    """Time a command."""
    return measure(COMMAND.format(arguments=arguments), Path(), runs)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="the result of enrich on the Freebase sample")
    folder = parser.parse_args().folder

    files = datasets.freebase_files()
    yardstick = rdflib_seconds()
    print("| Work | Clock | CPU | Peak memory | Clock in R |\n|---|---|---|---|---|")

    def row(work: str, cost: Cost) -> None:
        ratio = cost.wall / yardstick
        print(f"| {work} | {cost} | {f'{ratio:.1f} R' if ratio >= 1 else f'R / {1 / ratio:.1f}'} |")

    with TemporaryDirectory() as scratch:
        if folder is None:
            folder = str(Path(scratch, "out"))
            row("`enrich`", run(["enrich", *map(str, files), "-o", folder], 1))
        for name, *rest in USES:
            row(f"`{shlex.join([name, 'DIR', *rest])}`", run([name, folder, *rest], 3))


if __name__ == "__main__":
    main()
