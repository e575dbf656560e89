"""What a run found, in plain words."""


def summarise(kb):
    return repr(kb)


def next_steps(kb):
    return []
