"""The tuner, mostly with a stand-in for the games. One test compiles the tuning build."""

import os
import shutil
import subprocess
import sys
from random import Random

import chess
import pytest
from uci_client import ROOT, UciClient

from secateur.engine import tuning
from training import tune_search
from training.spsa import Spsa
from training.tuning_games import adjudicated

SOURCE = "A = tunable(20, 0, 100)\nB = tunable(-20, -1_000, 0)  # why\nFIXED = 3\n"


def lead_of(sides, random):
    """A is best at 70, and B at -600."""
    first, second = (abs(side["A"] - 70) + abs(side["B"] + 600) / 10 for side in sides)
    return sum(1 if random.random() < 0.5 + (second - first) / 200 else -1 for _ in range(2))


def test_spsa_finds_the_best_values_through_noise():
    spsa, random = Spsa.of_source(SOURCE, 10_000), Random(0)
    for pair in range(spsa.pairs):
        spsa.learn(lead_of(spsa.rivals(pair), random))
    assert spsa.values == pytest.approx({"A": 70, "B": -600}, rel=0.1)


def test_a_stopped_run_resumes_to_the_same_end_and_writes_it_back(tmp_path, monkeypatch):
    def run(folder, stop_after=None):
        def play(_, pairings, *__):
            for count, pairing in enumerate(pairings):
                if count == stop_after:
                    raise KeyboardInterrupt
                yield pairing.number, lead_of(pairing.sides, Random(str(pairing.sides)))

        monkeypatch.setattr(tune_search, "spread", play)
        source.write_text(SOURCE)
        tune_search.main([str(book), "--games", "600", "--run", str(tmp_path / folder)])
        return source.read_text()

    source, book = tmp_path / "parameters.py", tmp_path / "book.epd"
    book.write_text(chess.Board().epd())
    monkeypatch.setattr(tune_search, "SOURCE", source)
    monkeypatch.setenv(tuning.VARIABLE, "")
    with pytest.raises(SystemExit, match="resumes"):
        run("stopped", 100)
    assert source.read_text() == SOURCE
    written = run("stopped")
    assert written == run("whole") != SOURCE
    assert written.endswith(", -1_000, 0)  # why\nFIXED = 3\n")
    assert (tmp_path / "whole" / "parameters.svg").exists()
    with pytest.raises(SystemExit, match="finished run"):
        run("whole")
    (tmp_path / "whole" / "state.json").write_text("{")
    with pytest.raises(SystemExit, match=r"state\.json is damaged"):
        run("whole")


def test_games_are_adjudicated_only_when_both_sides_agree():
    assert adjudicated([0, *[600] * 6]) == 1
    assert adjudicated([-600] * 6) == -1
    assert adjudicated([600, 0] * 6) is None
    assert adjudicated([0] * 49) is None
    assert adjudicated([0] * 50) == 0


def test_the_tuning_build_plays_alike_until_a_parameter_is_set(uci, tmp_path):
    usual = uci.go("go depth 8").field("nodes")
    with UciClient(SECATEUR_TUNING=1) as client:
        assert any("FUTILITY_MARGIN type spin" in line for line in client.sync("uci"))
        assert client.go("go depth 8").field("nodes") == usual
        changed = client.go("setoption name futility_margin value 130;ucinewgame;go depth 8")
        assert changed.field("nodes") != usual
        assert (
            "from -30 to 130"
            in client.go("setoption name FUTILITY_MARGIN value 999;go depth 1").said
        )

    # Real games, on a copy whose parameters may be rewritten.
    for folder in ("engine", "perft", "secateur", "training"):
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True)
    (tmp_path / "book.epd").write_text(chess.Board().epd())
    command = [sys.executable, "-m", "training.tune_search", "book.epd", "--games=2", "--jobs=1"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    said = subprocess.check_output([*command, "--time=0.1"], cwd=tmp_path, env=environment)
    assert b"2 of 2 games" in said
