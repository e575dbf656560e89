"""What the server allows a client to use."""

from dataclasses import dataclass

#: The most bytes in a request's body. The longest query fits, even percent-encoded.
MAX_BODY = 2 << 20
#: The most bytes in a request's address and headers.
MAX_HEAD = 128 << 10
#: A reply is passed on in pieces of this many bytes, which is all that a slow client holds up.
CHUNK = 256 << 10
#: The routes that run a user's query, and so may never end. The :class:`Limits` hold for these.
LIMITED = ("/sparql", "/api/preview")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits that can be set.

    :param seconds: how long one query may run, and a client may pause in reading a reply. Building
        the store and warming up the model don't count.
    :param megabytes: how much memory the running queries may take together. Past it, the largest
        is stopped.
    :param workers: how many queries run at once. Others wait their turn.
    """

    seconds: float = 30
    megabytes: int = 4096
    workers: int = 16
