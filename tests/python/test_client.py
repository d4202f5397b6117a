"""The installed Python client, against the real daemon. $TERMSPACE names the binary."""

import os
import subprocess

import pytest
import termspace

PROBLEM = "cnf(goal, negated_conjecture, ~q(c)).\ncnf(rule, axiom, q(X) | ~p(X)).\n"
CLAUSES = [
    "cnf(c2, negated_conjecture, ~p(c), inference(resolution, [], [goal, rule])).",
    "cnf(c3, plain, r(f(f(X)), Y) | ~p(Y), inference(resolution, [], [rule, rule])).",
]


@pytest.fixture
def daemon(tmp_path):
    command = ["serve", "--model", tmp_path / "model", "--socket", tmp_path / "socket"]
    with subprocess.Popen([os.environ["TERMSPACE"], *command], stderr=subprocess.PIPE) as process:
        assert b"listening" in process.stderr.readline()
        process.socket = tmp_path / "socket"
        yield process
        process.kill()


def test_scores_are_those_of_the_command(daemon):
    text = f"% begin problem\n{PROBLEM}% end problem\n" + "".join(CLAUSES)
    command = [os.environ["TERMSPACE"], "score", "-", "--socket", daemon.socket]
    lines = subprocess.check_output(command, input=text, text=True).splitlines()

    with termspace.Client(daemon.socket) as client:
        begun = client.begin(PROBLEM)
        scores = client.score(CLAUSES)

    assert len(begun.scores) == 2 and 0 < begun.share < 1
    assert scores == pytest.approx([float(line.split("\t")[1]) for line in lines])


def test_a_reported_proof_is_stored(daemon, monkeypatch):
    monkeypatch.setenv("TERMSPACE_SOCKET", str(daemon.socket))
    with termspace.Client() as client:
        client.begin(PROBLEM, problem="mine")
        client.score(CLAUSES)

        assert client.report(selected=range(4), used=[2])
        assert client.status()["proofs"] == 1


def test_a_refusal_and_a_lost_daemon_are_errors(daemon):
    with termspace.Client(daemon.socket) as refused, termspace.Client(daemon.socket) as orphan:
        with pytest.raises(termspace.Error, match="not a first-order clause"):
            refused.begin("fof(a, axiom, p & q).")
        daemon.kill()
        daemon.wait()
        for request in [refused.status, orphan.status, lambda: termspace.Client(daemon.socket)]:
            with pytest.raises(termspace.Error, match="daemon"):
                request()
