"""Saving decisions in a result folder that another run replaces."""

from threading import Thread

import extensa
from extensa.curation.decisions import Decisions
from extensa.curation.working_file import WorkingFile
from extensa.storage import save

ENTRY = {"entity": "a", "class": "A", "decision": "accept"}


def test_a_decision_saved_during_a_swap_is_kept(result, monkeypatch):
    working = WorkingFile(result / "decisions.json", "first", Decisions())
    working.change([ENTRY])
    saving = Thread(target=working.change, args=[[ENTRY | {"entity": "b"}]])
    keep_own_files = save.keep_own_files

    def keep_and_then_decide(*arguments):
        keep_own_files(*arguments)
        saving.start()
        saving.join(timeout=0.5)

    monkeypatch.setattr(save, "keep_own_files", keep_and_then_decide)
    extensa.load(result).save(result)
    saving.join()
    saved = Decisions.from_file(result / "decisions.json")
    assert {statement.subject for statement in saved.accepts} == {"a", "b"}
