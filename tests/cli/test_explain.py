import re
from xml.etree import ElementTree

import chess
import pytest
from commands import BACK_RANK, ROOT, secateur

from secateur.cli.explain.command import best_case

pytestmark = pytest.mark.usefixtures("warm_engine")


def walk(branch):
    yield branch
    for child in branch["branches"]:
        yield from walk(child)


def test_the_same_value_from_ever_fewer_nodes():
    run = secateur("explain", "--json")
    minimax, plain, ordered = run.json["searches"]
    assert run.status == 0
    assert minimax["value"] == plain["value"] == ordered["value"]
    assert minimax["nodes"] > plain["nodes"] > ordered["nodes"]


def test_the_most_valuable_victim_comes_first_though_it_is_guarded():
    run = secateur(
        "explain", "--fen", "4k3/8/4p3/3r4/n7/8/8/3Q2K1 w - - 0 1", "--depth", 1, "--json"
    )
    assert [branch["text"] for branch in run.json["tree"]["branches"][:2]] == [
        "1. Qxd5",
        "1. Qxa4+",
    ]


def test_the_docs_show_what_it_prints(tmp_path):
    run = secateur("explain", "--json", "--svg", tmp_path / "tree.svg")
    page = (ROOT / "docs" / "alpha-beta.md").read_text("utf-8")
    for search in run.json["searches"]:
        assert re.search(rf"{search['name']} +\+{search['value']} +{search['nodes']:,} ", page)
    drawn, shown = (folder / "tree.svg" for folder in (tmp_path, ROOT / "docs"))
    assert drawn.read_text("utf-8") == shown.read_text("utf-8")


def test_best_case_of_a_uniform_tree():
    assert best_case([1, 3, 9, 27]) == 3 + (3 + 3 - 1) + (9 + 3 - 1)
    assert best_case([1, 5, 0, 0]) == 5


def test_the_tree_accounts_for_every_move_and_only_a_cutoff_cuts():
    report = secateur("explain", "--width", 3, "--json").json

    def check(board, parent):
        moves = [each for each in parent["branches"] if each["value"]]
        notes = [int(each["text"].split()[0]) for each in parent["branches"] if not each["value"]]
        assert len(moves) + sum(notes) == board.legal_moves.count()
        if parent["branches"][-1]["kind"] == "cut":
            assert parent["branches"][-2]["kind"] == "cutoff"
            assert parent["value"].startswith("<=" if board.turn == chess.BLACK else ">=")
        for move in (each for each in moves if each["branches"]):
            board.push_san(move["text"].split(".")[-1].strip())
            check(board, move)
            board.pop()

    check(chess.Board(report["fen"]), report["tree"])
    branches = list(walk(report["tree"]))
    assert "cut" in {branch["kind"] for branch in branches}
    best_line = [branch["value"] for branch in branches if branch["kind"] == "best"]
    assert best_line == [f"= {report['searches'][0]['value']:+}"] * 4


def test_the_legend_gives_the_edge_at_which_each_side_cuts():
    fen = "4k3/1p3p2/2n1r3/3P4/8/5N2/5PP1/6K1 b - - 0 1"
    out = secateur("explain", "--fen", fen).out
    assert re.search(r"by Black cuts .* above beta.*\n.*by White cuts .* below alpha", out)
    wide = "--depth", 4, "--width", 8, "--json"
    cutoffs = {
        ("..." in branch["text"], branch["value"][:2])
        for branch in walk(secateur("explain", "--fen", fen, *wide).json["tree"])
        if branch["kind"] == "cutoff"
    }
    assert cutoffs == {(True, ">="), (False, "<=")}


def test_a_mate_in_the_terminal():
    assert "1. Rb8# " in secateur("explain", "--fen", BACK_RANK, "--depth", 2).out


def test_an_id_stays_text_in_svg(tmp_path):
    picture = tmp_path / "tree.svg"
    run = secateur("explain", "--fen", f'{BACK_RANK} id "<b>[/]&\x01";', "--svg", picture)
    texts = [element.text for element in ElementTree.parse(picture).iterfind("{*}text")]
    assert texts[0].startswith(r"<b>[/]&\x01")
    assert run.out.startswith(r"<b>[/]&\x01")
    assert any(text.startswith("1. Rb8#") for text in texts)


def test_a_slow_depth_is_refused_with_the_estimate(monkeypatch):
    times = iter([0, 0.042])  # for the 420 nodes of its trial
    monkeypatch.setattr("secateur.cli.explain.command.perf_counter", times.__next__)
    run = secateur("explain", "--fen", chess.STARTING_FEN, "--depth", 8)
    assert (run.status, run.out) == (2, "")
    assert re.search(r"about 71\.4 days .* try --depth 4", run.err)
