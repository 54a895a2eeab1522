import io
import os
import re
import sys
from argparse import Namespace
from html.parser import HTMLParser
from itertools import count, islice

import chess
import chess.pgn
import pytest
from chess.engine import Cp, Limit, Mate, PovScore
from commands import secateur, write

from secateur import Engine
from secateur.cli.annotate import games
from secateur.cli.annotate.destinations import default_output
from secateur.cli.annotate.reading import parse_game, split_games
from secateur.cli.annotate.review import review_game
from secateur.cli.annotate.stretches import Evaluation, cut, search_stretch
from secateur.cli.annotate.writing import annotated_pgn
from secateur.cli.batch.parallel import BATCHES_PER_WORKER, LARGEST_BATCH
from secateur.cli.chances import winning_chances

pytestmark = pytest.mark.usefixtures("warm_engine")

NAME = "<script>Réti</script>\x1b[2J"
SCHOLAR = f"""\
[Event "Club night"]
[White "{NAME}"]
[Black "Black"]
[Result "1-0"]

{{ Before }} 1. e4 {{ [%clk 0:05:00] Best by test }} e5 (1... c5 $1 {{ Sharper }} 2. Nf3) 2. Bc4 Nc6
3. Qh5 Nf6 4. Qxf7# 1-0"""
ILLEGAL = '[Event "Illegal"]\n\n1. e4   e5 {kept}\n2. Ke3 Nc6 *'
VARIANT = '[Event "Variant"]\n[Variant "Atomic"]\n\n1. e4 e5 *'
LONG = (
    "1. Nf3 Nf6 2. Ng1 Ng8 " + "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6 a4 a5 b4 b5 c4 c5 *"
)
QUICK = "--nodes", 3000, "--jobs", 1


def read_games(text):
    file = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(file), None))


def annotated(pgn, scores, better="g1f3"):
    """With the given scores for White, in place of a search."""
    [text] = split_games(pgn.splitlines())
    line = [chess.Move.from_uci(better)]
    evaluations = [Evaluation(PovScore(Cp(score), chess.WHITE), line) for score in scores]
    return annotated_pgn(text, review_game(parse_game(text), evaluations))


@pytest.fixture(scope="module")
def result(tmp_path_factory, warm_engine):
    folder = tmp_path_factory.mktemp("annotate")
    source = write(folder, SCHOLAR, "", ILLEGAL, "", VARIANT, "", LONG, name="games.pgn")
    return secateur("annotate", source, *QUICK, "--html", folder / "page.html"), folder


def test_a_blunder_is_marked_and_what_was_there_is_kept(result):
    run, _ = result
    game = read_games(run.out)[0]
    first, *_, blunder, mate = game.mainline()
    assert blunder.nags == {chess.pgn.NAG_BLUNDER}
    assert blunder.eval().white() == Mate(1)
    assert blunder.parent.variations[1].san() in ("g6", "Qe7", "Qf6", "Nh6")
    assert (game.headers["White"], first.clock(), mate.eval()) == (NAME, 300, None)
    for kept in "{ Before }", "Best by test", "( 1... c5 $1 { Sharper } 2. Nf3 )":
        assert kept in " ".join(run.out.split())
    assert re.search(r"Black: accuracy \d+%, .* 1 blunder\n", run.err)
    assert "\x1b" not in run.err


def test_bad_games_pass_through_and_the_rest_run(result):
    run, _ = result
    assert run.status == 2
    assert f"{ILLEGAL}\n\n{VARIANT}\n\n" in run.out
    assert re.search(r"pgn:9: game 2 .*Ke3.*\n.*pgn:14: game 3 .*Atomic", run.err)
    assert all(node.eval() for node in read_games(run.out)[3].mainline())


def test_a_game_with_no_moves_is_named_and_kept(tmp_path):
    forfeit = '[Event "Forfeit"]\n\n1-0'
    run = secateur("annotate", write(tmp_path, SCHOLAR, "", forfeit), *QUICK)
    assert run.status == 0
    assert run.out.endswith(f"{forfeit}\n\n")
    assert re.findall(r"Game (\d) has no moves", run.err) == ["2"]


def test_annotating_again_on_more_cores_changes_nothing(result):
    run, folder = result
    again = secateur("annotate", write(folder, run.out), "--nodes", 3000, "--jobs", 2)
    assert again.out == run.out


def test_the_page_is_self_contained_and_names_stay_text(result):
    run, folder = result
    tags, texts, links, ids = [], [], set(), set()

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            links.update(value for name, value in attributes if name in ("href", "src"))
            ids.add(f"#{dict(attributes).get('id')}")

        def handle_data(self, data):
            texts.append(data)

    Reader().feed((folder / "page.html").read_text(encoding="utf-8"))
    assert "script" not in tags
    assert any("<script>Réti</script>" in text for text in texts)
    assert links - ids == {"data:,"}
    assert tags.count("figure") == run.err.count("better:") > 0


@pytest.mark.parametrize(
    ("before", "after", "nags"),
    [(0, -20, set()), (0, -80, {6}), (0, -135, {2}), (0, -300, {4}), (1500, 1000, set())],
)
def test_marks_follow_lost_chances_and_not_centipawns(before, after, nags):
    [game] = read_games(annotated("1. e4 *", [before, after]))
    assert game.next().nags == nags


def test_chances_are_even_at_zero_and_certain_at_mate():
    scores = Mate(0), Mate(-2), Cp(0), Mate(3), -Mate(0)
    assert list(map(winning_chances, scores)) == [0, 0, 50, 100, 100]


@pytest.mark.parametrize("pgn", ["1. e4 *", "1. e4?? { Mine } *", "1. e4! (1. Nf3 d5) *"])
def test_a_second_opinion_replaces_ours_and_keeps_the_owners(pgn):
    marked = annotated(pgn, [0, -300])
    assert "prefers Nf3" in marked
    assert marked.count("1. Nf3") == len(re.findall(r"\$\d", marked)) == 1
    assert annotated(marked, [0, 0]) == annotated(pgn, [0, 0])


def test_a_line_of_ours_that_was_added_to_stays():
    marked = annotated("1. e4 *", [0, -300]).replace(")", "1... d5 )")
    assert "d5" in annotated(marked, [0, 0])


@pytest.mark.parametrize(
    "text",
    [
        '[Event "a"]\n\n1. e4 e5\n\n2. Nf3 *\n[Event "b"]\n1. d4 *',
        'My games\n\n[Event "a"] [Site "?"] 1.e4 e5 2.Nf3 *\n\nRound 2\n[Event "b"] 1.d4',
        '[Event "a"]\n1. e4 e5 2. Nf3 1-0[Event "b"]\n1. d4 *',
        "1. e4 e5 2. Nf3\n\n1. d4",
        "1. e4 (\n\n1. c4 ) e5 2. Nf3 *\n1. d4",
        "1 e4 e5 2 Nf3 *\n1 d4 *",
        '[Event "a"]\n[White-Team "b"]\n[Black "c"]\n1. e4 e5 2. Nf3 *\n1. d4 *',
        "1. e2-e4 e7e5 2. ♘f3 += ½-½\n1. d4 1-0",
        '1. e4 { a\n\n[Note "b"] 1-0\n} e5 ; c {\n2. Nf3 *\n\n1. d4 *',
    ],
)
def test_ways_of_typing_two_games(text):
    found = [parse_game(each) for each in split_games(text.splitlines()) if each.is_game]
    assert [[node.san() for node in game.mainline()] for game in found] == [
        ["e4", "e5", "Nf3"],
        ["d4"],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. e4 e5 2. Sf3 *", "'Sf3'"),
        ("1. Sf3 d5 *", "'Sf3'"),
        ("1. e4 is best e5 *", "'is'"),
        ("1. e4 { open e5 *", "never closed"),
        ("1. e4 (1. d4 e5 *", "brackets"),
        pytest.param("Nf3 Nf6 Ng1 Ng8 " * 501, "1,000 moves", id="long"),
        ("1. e4 (1. d5) e5 *", "d5"),
        ("1. e4 e5 1-0 1. d4 d5 0-1", "follow a result"),
        ('[Event "a"]\n[WhiteElo 1500]\n[Black "b"]\n\n1. e4 *', "tag.*WhiteElo"),
        ('[FEN "8/8/8/8/8/8/P7/K7 w - - 0 1"]\n\n1. a3 *', "0 kings"),
    ],
)
def test_a_game_that_would_lose_something_is_refused(text, cause):
    bad, good = split_games([*text.splitlines(), '[Event "next"]', "1. d4 *"])
    assert parse_game(good).next().san() == "d4"
    with pytest.raises(ValueError, match=cause):
        parse_game(bad)


def test_an_open_bracket_spoils_only_its_own_game():
    bad, good = split_games(["1. e4 (1. d4 e5 *", "1. d4 *"])
    assert (bad.lines, good.lines) == (["1. e4 (1. d4 e5 *"], ["1. d4 *"])


def test_a_game_without_moves_keeps_its_tags_from_the_next():
    texts = split_games(['[White "a"]', '[Result "1-0"]', "", '[White "b"]', "1. e4 *"])
    assert [text.tags for text in texts] == [[("White", "a"), ("Result", "1-0")], [("White", "b")]]


@pytest.mark.parametrize(
    ("tag", "typed", "written"),
    [("?", "1-0", "1-0"), ("1:0", "", "*"), ("½-½", "½-½", "1/2-1/2"), ("0-1", "", "0-1")],
)
def test_the_moves_end_in_a_result_whatever_the_tag_holds(tag, typed, written):
    pgn = annotated(f'[Result "{tag}"]\n1. e4 {typed}', [0, 0])
    assert (pgn.splitlines()[0], pgn.split()[-1]) == (f'[Result "{tag}"]', written)


def test_a_symbol_may_touch_its_move():
    [text] = split_games(["1.e4!± f6+- 2.Qh5++- g6= 3.Qh4+= e5N *"])
    nags = [node.nags for node in parse_game(text).mainline()]
    assert nags == [{1, 16}, {18}, {18}, {10}, {14}, {146}]


def test_a_null_move_in_check_is_not_judged():
    game = read_games("1. e4 f6 2. Qh5+ -- 3. Nc3 g6 *")[0]
    with Engine() as engine:
        searched = search_stretch(engine, *cut(game, 0), limit=Limit(depth=2))
    assert [index for index, each in enumerate(searched.evaluations) if not each] == [4]
    assert [each.moves for each in review_game(game, searched.evaluations).players.values()] == [
        2,
        2,
    ]


def test_the_input_is_never_overwritten(tmp_path, monkeypatch):
    source = write(tmp_path, SCHOLAR, name="games.pgn")
    os.link(source, tmp_path / "link.pgn")
    for option in "--output", "--html":
        run = secateur("annotate", source, option, tmp_path / "link.pgn")
        assert (run.status, source.read_text(encoding="utf-8")) == (2, SCHOLAR)
        assert "never overwritten" in run.err

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    default_output(source).touch()
    with pytest.raises(ValueError, match=r"games-annotated\.pgn exists"):
        default_output(source)


def test_files_without_a_game_replace_no_output(tmp_path):
    sources = [write(tmp_path, "Dear Sir,", name=name) for name in ("a.pgn", "b.pgn")]
    output = write(tmp_path, SCHOLAR, name="earlier.pgn")
    run = secateur("annotate", *sources, *QUICK, "--output", output)
    assert (run.status, run.err.count("holds no game")) == (2, 2)
    assert output.read_text(encoding="utf-8") == SCHOLAR


def test_an_endless_file_of_bad_games_is_streamed():
    numbers = count()
    entries = (games.Entry(None, number) for number in numbers)
    args = Namespace(option=[], jobs=1, scheduler=None)
    results = games.search_entries(entries, Limit(depth=1), args)
    assert [entry.number for entry in islice(results, 2000)] == list(range(2000))
    results.close()
    assert next(numbers) <= 2000 + BATCHES_PER_WORKER * LARGEST_BATCH


def test_public_games_come_back_with_their_moves_and_tags(shared):
    paths = sorted((shared / "games").iterdir())
    run = secateur("annotate", *paths, "--depth", 1, "--jobs", 1)
    before = [game for path in paths for game in read_games(path.read_text(encoding="utf-8-sig"))]
    assert len(before) == 18
    for old, new in zip(before, read_games(run.out), strict=True):
        assert list(old.mainline_moves()) == list(new.mainline_moves())
        assert old.headers.items() <= new.headers.items()
    assert run.err.count("left as it was") == 2
