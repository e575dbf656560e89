"""What the server allows a client to use."""

from dataclasses import dataclass

#: The most bytes in a request's body. The longest query fits, even percent-encoded.
MAX_BODY = 2 << 20
#: The most bytes in a request's address and headers.
MAX_HEAD = 128 << 10


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits that can be set.

    :param seconds: how long one request may run. Building the store doesn't count.
    :param megabytes: how much memory the running requests may take together. Past it, the largest
        is stopped.
    :param workers: how many requests run at once. Others wait their turn.
    """

    seconds: float = 30
    megabytes: int = 4096
    workers: int = 16
