"""Talking to a triple store over HTTP, with credentials from the environment and with retries.

``EXTENSA_SPARQL_USER`` and ``EXTENSA_SPARQL_PASSWORD`` answer a Basic or Digest challenge, and
``EXTENSA_SPARQL_TOKEN`` is sent as a bearer token. ``EXTENSA_SPARQL_TIMEOUT`` is how many seconds
the store may stay silent, and ``EXTENSA_SPARQL_CONTACT`` goes into the User-Agent. Redirects are
not followed, so nothing goes to another address.
"""

import os
import re
from collections.abc import Mapping
from importlib.metadata import version
from time import sleep
from typing import IO, Self
from urllib.parse import parse_qs, quote, urlsplit

import requests
from requests.auth import HTTPBasicAuth, HTTPDigestAuth
from urllib3.exceptions import InvalidHeader, NewConnectionError
from urllib3.util import Retry

from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import report
from extensa.kg.namespaces import is_url

ATTEMPTS = 6
DEFAULT_TIMEOUT = 120.0

_BUSY = {429, 502, 503, 504}
#: Seconds. A store that asks for a longer wait is left alone, since to ask early risks a ban.
_LONGEST_WAIT = 3600.0
#: A longer wait than this is announced, so that it does not look like a hang.
_SILENT_WAIT = 30.0
_USER, _PASSWORD, _TOKEN, _TIMEOUT, _CONTACT = (
    f"EXTENSA_SPARQL_{name}" for name in ("USER", "PASSWORD", "TOKEN", "TIMEOUT", "CONTACT")
)


class RefusedError(InputError):
    """The store understood a request, and answered that it cannot carry it out."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Remote:
    """A connection to one URL.

    :ivar name: the URL without its query, which may hold a key. Only this is shown or stored.
    :ivar parameters: the parameters of that query, which go with every request.
    :raises InputError: if the URL is not HTTP, or has credentials in it.
    """

    def __init__(self, url: str) -> None:
        self.name = re.split("[?#]", re.sub("//.*@", "//", url))[0]
        try:
            parts = urlsplit(url)
            valid = is_url(url) and bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError(f"'{self.name}' is not a URL. Give one like https://host/sparql.")
        if "@" in parts.netloc:
            raise InputError(
                f"{self.name}: take the credentials out of the URL, and set {_USER} and "
                f"{_PASSWORD} instead."
            )
        try:
            self._timeout = float(os.environ.get(_TIMEOUT) or DEFAULT_TIMEOUT)
        except ValueError:
            self._timeout = 0
        if not 0 < self._timeout < 1e9:
            raise InputError(f"{_TIMEOUT} is not a positive number. Set it to one, in seconds.")
        self.name = parts._replace(query="", fragment="").geturl()
        self.parameters = parse_qs(parts.query, keep_blank_values=True)
        self._session = requests.Session()
        contact = quote(os.environ.get(_CONTACT, "").strip(), safe="@:/+?=&~%;, ")
        agent = f"extensa/{version('extensa')}"
        self._session.headers["User-Agent"] = f"{agent} ({contact})" if contact else agent
        if token := os.environ.get(_TOKEN, "").strip():
            self._session.headers["Authorization"] = f"Bearer {token}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def request(
        self,
        method: str,
        *,
        params: Mapping[str, str],
        headers: Mapping[str, str],
        body: IO[bytes] | None = None,
        stream: bool = False,
    ) -> requests.Response:
        """Send a request that is safe to repeat, until the store answers it.

        :param params: those that the URL has too keep the URL's value.
        :param stream: leave the answer's body for the caller to read and close.
        :raises InputError: if the store cannot be reached, refuses, or stays busy.
        """

        def send() -> requests.Response:
            if body:
                body.seek(0)
            return self._session.request(
                method,
                self.name,
                params={name: [value] for name, value in params.items()} | self.parameters,
                headers=headers,
                data=body,
                timeout=self._timeout,
                allow_redirects=False,
                stream=stream,
            )

        for attempt in range(ATTEMPTS):
            wait, remedy = 0.25 * 2**attempt, "Try later"
            try:
                response = send()
                if response.status_code == 401 and self._answer_challenge(response):
                    response = send()
            except requests.RequestException as error:
                problem, remedy = self._transient(error), f"Try later, or raise {_TIMEOUT}"
            else:
                if response.status_code in _BUSY:
                    problem = f"it answered {response.status_code} {response.reason}"
                    wait = self._retry_after(response) or wait
                elif not stream and _is_cut_short(response):
                    problem = "it ran out of time, and cut its answer short"
                    remedy = "Raise the store's own time limit, or read a dump of it"
                else:
                    return self._checked(response)
            if attempt + 1 < ATTEMPTS:
                sleep(wait)
        raise InputError(f"{self.name} failed {ATTEMPTS} times: {problem}. {remedy}.")

    def _retry_after(self, response: requests.Response) -> float | None:
        try:
            wait = Retry().parse_retry_after(response.headers["Retry-After"])
        except (KeyError, InvalidHeader):
            return None
        if wait > _LONGEST_WAIT:
            raise InputError(f"{self.name} asks for a wait of over an hour. Try later.")
        if wait > _SILENT_WAIT:
            report(self.name, f"waiting {wait:,.0f} s, as the store asks")
        return wait

    def _answer_challenge(self, response: requests.Response) -> bool:
        user, password = os.environ.get(_USER), os.environ.get(_PASSWORD, "")
        if not user or self._session.auth:
            return False
        if "digest" in response.headers.get("WWW-Authenticate", "").lower():
            self._session.auth = HTTPDigestAuth(user, password)
        else:
            self._session.auth = HTTPBasicAuth(user.encode(), password.encode())
        return True

    def _transient(self, error: requests.RequestException) -> str:
        """Describe a failure that may pass, and raise one that will not.

        The library's own messages are not shown, since they quote the whole URL or a header.
        """
        reason = getattr(error.args[0], "reason", None) if error.args else None
        if isinstance(error, requests.Timeout):
            return f"no answer came within {self._timeout:g} s"
        if isinstance(error, requests.exceptions.SSLError):
            problem = "its TLS certificate is not trusted. Name the issuer's in REQUESTS_CA_BUNDLE"
        elif isinstance(reason, NewConnectionError) or isinstance(error, ValueError):
            problem = "cannot connect. Check the address, and that the store is running"
        else:
            return "the connection broke"
        raise InputError(f"{self.name}: {problem}.") from None

    def _checked(self, response: requests.Response) -> requests.Response:
        status = response.status_code
        if status < 300:
            return response
        start = f"{self.name} answered {status} {response.reason}"
        if status < 400:
            target = response.headers.get("Location", "").partition("?")[0]
            raise InputError(f"{start}. If you trust it, give the new address: {target}")
        if status in (401, 403):
            public = f" A public service may want your e-mail address in {_CONTACT}."
            raise InputError(
                f"{start}. Check {_USER} and {_PASSWORD}, or {_TOKEN}.{public * (status == 403)}"
            )
        detail = " ".join(re.sub("<[^<>]*>", " ", response.text[:2000]).split())
        secrets = [os.environ.get(_PASSWORD), os.environ.get(_TOKEN)]
        for secret in filter(None, secrets + [v for vs in self.parameters.values() for v in vs]):
            detail = detail.replace(secret, "...")
        raise RefusedError(f"{start} ({detail[:200]}). Check the address.", status)


def _is_cut_short(response: requests.Response) -> bool:
    """Recognise a query that ran out of time after the store had sent status 200.

    Virtuoso says so in a header. Fuseki appends a comment, and other stores just stop.
    """
    start, end = response.content[:80].lstrip(), response.content[-80:].rstrip()
    return response.headers.get("X-SQL-State") == "S1TAT" or (
        response.ok and (end.endswith(b"##") or (start[:1] == b"{" and end[-1:] != b"}"))
    )
