"""Running queries over a graph and its results."""

from __future__ import annotations

import ctypes
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import Any, TypeAlias, TypeVar

import pyoxigraph as ox

from extensa.kg._base.errors import InputError
from extensa.kg.sparql.cache import Cache
from extensa.kg.sparql.patterns import find_scope
from extensa.kg.sparql.store import Contents, merged
from extensa.kg.sparql.validation import Dataset, Query

Term: TypeAlias = ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple
Results: TypeAlias = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples
#: A SPARQL function. ``None`` leaves its value unbound, and an exception fails the query.
Function: TypeAlias = Callable[..., Term | None]
#: Gives a context to be in during slow work that is done once, for all later queries.
Phase: TypeAlias = Callable[[], AbstractContextManager[object]]
T = TypeVar("T")

#: Enough for Oxigraph to recurse through any query within the limits.
_STACK = 128 << 20
#: The cached stores, by whether they hold the named graphs apart.
_STORE_NAMES = {False: "sparql-union", True: "sparql-graphs"}
#: Below this many triples, the whole store is built in about the time that choosing a part takes.
MIN_FOR_PART = 100_000
#: A part holds this many triples at most, which take about 550 MB.
MAX_PART = 1_000_000
_STARTING = threading.Lock()


class Engine:
    """Answers SPARQL 1.1 queries. No query changes anything, reads a file or calls a server.

    The store is built when a query first needs it. It holds the named graphs apart only for the
    queries that ask about them.

    :param contents: what queries see.
    :param prefixes: those that queries need not declare.
    :param functions: extension functions, by IRI.
    :param cache: where to keep the store. It is in memory if there is none, or it can't be written.
    :param indexing: gives a context to be in while a store is built.
    :param quick_start: whether the first query, which is often the only one, may be answered from
        a temporary store of the triples that it can match.
    """

    def __init__(
        self,
        contents: Contents,
        *,
        prefixes: Mapping[str, str],
        functions: Mapping[str, Function],
        cache: Cache | None = None,
        indexing: Phase = nullcontext,
        quick_start: bool = True,
    ) -> None:
        self.prefixes, self.function_iris = prefixes, list(functions)
        self._contents, self._cache, self._indexing = contents, cache, indexing
        self._functions = {ox.NamedNode(iri): function for iri, function in functions.items()}
        self._stores: dict[bool, ox.Store] = {}
        self._quick_start = quick_start and contents.size >= MIN_FOR_PART
        self._opening = threading.Lock()

    def run(self, text: str, read: Callable[[Results], T], dataset: Dataset | None = None) -> T:
        """Run a query. Ctrl-C returns at once, and ends the work at its next row.

        :param read: consumes the results, which can't leave the thread that made them.
        :param dataset: takes the place of the query's ``FROM`` and ``FROM NAMED``.
        :raises InputError: if the query is invalid, is not allowed or passes a limit.
        """
        return _on_deep_stack(partial(self._run, text, read, dataset))

    def _run(self, text: str, read: Callable[[Results], T], dataset: Dataset | None) -> T:
        query = Query(text, self.prefixes, self._contents.base)
        named_graphs = query.names_graphs or bool(dataset)
        failures: list[Exception] = []
        functions = {iri: partial(_call, each, failures) for iri, each in self._functions.items()}
        try:
            store = self._store(text, named_graphs)
            store, graphs = self._select(store, dataset or _dataset_of(query))
            # The results get no name: rdflib's parser leaves this frame to the garbage collector,
            # and only this thread may drop them.
            answer = read(
                store.query(
                    query.runnable,
                    base_iri=query.base,
                    prefixes=query.prefixes,
                    custom_functions=functions,  # type: ignore[arg-type]
                    **graphs,
                )
            )
        except SyntaxError as error:
            raise query.explain(error) from None
        except (OSError, RuntimeError) as error:
            if self._cache and "Corruption" in str(error):
                self._stores.pop(named_graphs, None)
                self._cache.discard(_STORE_NAMES[named_graphs])
                raise InputError(
                    f"{self._cache.folder} was damaged, and will be rebuilt. Run the query again."
                ) from None
            if isinstance(error, OSError):
                raise
            raise InputError(f"The query can't be answered: {error}.") from None
        if failures:
            raise failures[0]
        return answer

    def _select(self, store: ox.Store, dataset: Dataset) -> tuple[ox.Store, dict[str, Any]]:
        """Give the store and the arguments with which a query runs on a dataset.

        The default graph is the merge of its graphs, with each triple once. Oxigraph matches a
        triple once for each graph that it is given, so graphs that overlap are merged in a copy.
        """
        if not dataset:
            return store, {}
        default, named = _nodes(dataset.default), _nodes(dataset.named)
        if len(default) < 2 or not self._contents.overlap(dataset.default):
            return store, {"default_graph": default, "named_graphs": named}
        copy = ox.Store()
        copy.bulk_extend(merged(store, default))
        for name in named:
            copy.bulk_extend(store.quads_for_pattern(None, None, None, name))
        return copy, {"default_graph": ox.DefaultGraph(), "named_graphs": named}

    def _store(self, text: str, named_graphs: bool) -> ox.Store:
        with self._opening:
            if named_graphs in self._stores:
                return self._stores[named_graphs]
            store = self._cache.find(_STORE_NAMES[named_graphs]) if self._cache else None
            if store is None and not named_graphs and (part := self._part(text)) is not None:
                return part
            self._stores[named_graphs] = self._build(named_graphs) if store is None else store
            return self._stores[named_graphs]

    def _part(self, text: str) -> ox.Store | None:
        is_first, self._quick_start = self._quick_start, False
        scope = find_scope(text, self.prefixes) if is_first else None
        return None if scope is None else self._contents.part(scope, MAX_PART)

    def _build(self, named_graphs: bool) -> ox.Store:
        fill = partial(self._contents.fill, named_graphs=named_graphs)
        with self._indexing():
            if self._cache:
                with suppress(OSError):
                    return self._cache.build(_STORE_NAMES[named_graphs], fill)
            return fill(ox.Store())


def _dataset_of(query: Query) -> Dataset:
    with suppress(SyntaxError):  # Running the query will point at the mistake.
        return query.dataset()
    return Dataset()


def _nodes(iris: Sequence[str]) -> list[ox.NamedNode]:
    try:
        return [ox.NamedNode(iri) for iri in dict.fromkeys(iris)]
    except ValueError as error:
        raise InputError(f"A graph must be named by a full IRI: {error}.") from None


def _call(function: Function, failures: list[Exception], *arguments: Term) -> Term | None:
    """Keep a function's exception, which Oxigraph would turn into an unbound value in silence."""
    if not failures:
        try:
            return function(*arguments)
        except Exception as error:
            failures.append(error)
    return None


def _on_deep_stack(work: Callable[[], T]) -> T:
    """Run in a thread with a deep stack. The caller only waits, so that signals reach it."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            # Oxigraph's iterators must be dropped by this thread, so no frame may keep one.
            traceback.clear_frames(error.__traceback__)
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    with _STARTING:
        usual = threading.stack_size(_STACK)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    try:
        return outcome.result()
    except KeyboardInterrupt:
        # Pass it on, or a runaway query would go on filling a notebook's memory with rows.
        if thread.ident and not outcome.done():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident), ctypes.py_object(KeyboardInterrupt)
            )
        raise
