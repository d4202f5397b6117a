"""A client for the termspace daemon. Clauses are TPTP text, and a lower score is selected sooner.

with termspace.Client("/tmp/termspace.sock") as client:
    client.begin("cnf(goal, negated_conjecture, ~q(c)). cnf(rule, axiom, q(X) | ~p(X)).")
    [score] = client.score("cnf(c2, plain, ~p(c), inference(resolution, [], [goal, rule])).")
"""

from __future__ import annotations

import contextlib
import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgpack

__all__ = ["Begun", "Client", "Error"]

_VERSION = 1


class Error(Exception):
    """The daemon has refused a request, or has gone. The client is closed."""


@dataclass(frozen=True)
class Begun:
    """The daemon's advice for a search."""

    share: float
    """The share of the picks that should go to the lowest score."""
    cutoff: float
    """The prover's own queues may ignore clauses that score above this."""
    scores: list[float]
    """Of the initial clauses."""


class Client:
    """One connection, for one search at a time. Clauses are numbered from 0 in the order sent."""

    def __init__(
        self, path: str | os.PathLike[str] | None = None, timeout: float | None = 60
    ) -> None:
        """Connects to the socket at `path`, or else at $TERMSPACE_SOCKET.

        `timeout` is the most seconds to wait for any answer.
        """
        address = os.environ.get("TERMSPACE_SOCKET", "") if path is None else os.fspath(path)
        if not address:
            raise Error("give the daemon's socket, or set TERMSPACE_SOCKET")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout)
        self._replies = self._socket.makefile("rb")
        try:
            abstract = address.startswith("@") and not os.path.exists(address)
            self._socket.connect("\0" + address[1:] if abstract else address)
        except OSError as error:
            self.close()
            raise Error(f"no daemon answers at {address}: {error}") from error
        self._ask({"hello": {"version": _VERSION}})

    def begin(self, clauses: str | Iterable[str] = "", problem: str | None = None) -> Begun:
        """Begins a search with its initial clauses. The searches of one problem may share a name."""
        return Begun(**self._ask({"begin": {"clauses": _tptp(clauses), "problem": problem}}))

    def score(self, clauses: str | Iterable[str]) -> list[float]:
        """The score of each new clause of the search."""
        return list(self._ask({"score": _tptp(clauses)}))

    def report(self, selected: Iterable[int], used: Iterable[int]) -> bool:
        """Ends the search with a proof, of the clauses `used`. True once it is safely stored."""
        return bool(self._ask({"proof": {"selected": list(selected), "used": list(used)}}))

    def status(self) -> dict[str, Any]:
        """What `termspace status --json` prints."""
        return dict(self._ask("status"))

    def close(self) -> None:
        """Hangs up."""
        self._replies.close()
        self._socket.close()

    def __enter__(self) -> Client:  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: object) -> Any:
        body = msgpack.packb(request)
        try:
            # A daemon that has no room says so in text, and hangs up without reading.
            with contextlib.suppress(BrokenPipeError):
                self._socket.sendall(len(body).to_bytes(4, "big") + body)
            header = self._read(4)
            if header == b"% er":
                raise Error(
                    (header + self._replies.readline()).decode().removeprefix("% error").strip()
                )
            [(kind, value)] = msgpack.unpackb(self._read(int.from_bytes(header, "big"))).items()
            if kind == "error":
                raise Error(value)
        except BaseException as error:
            # A reply that comes late must not be taken for that of the next request.
            self.close()
            if isinstance(error, OSError):
                raise Error(f"the daemon does not answer: {error}") from error
            raise
        return value

    def _read(self, length: int) -> bytes:
        data = self._replies.read(length)
        if len(data) < length:
            raise Error("the daemon hung up")
        return data


def _tptp(clauses: str | Iterable[str]) -> dict[str, str]:
    return {"tptp": clauses if isinstance(clauses, str) else "\n".join(clauses)}
