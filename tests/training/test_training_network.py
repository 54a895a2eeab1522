"""Training, with a stand-in teacher that counts material. One test needs the real teacher."""

import itertools
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import chess
import numpy as np
import pytest
from network_model import evaluate, position_of, real_layers, real_output, sample_network

from secateur.engine.board.convert import read_position, write_position
from secateur.engine.board.position import Position
from secateur.engine.jit.decorators import entry_point
from secateur.engine.jit.records import as_numpy
from secateur.engine.nnue.inputs import PIECE_ROWS, ROWS
from secateur.engine.nnue.netfile import blank_network, layers_of, read_network, write_network
from training import teacher, teacher_file, train_network
from training.games import Sample, read_games
from training.gradient import CHANCES_SCALE, find_slopes
from training.labeller import Labeller
from training.optimiser import Optimiser
from training.pool import Example, Pool, unpack
from training.run_folder import resume_run
from training.teacher import Desk, Teacher, teacher_score

VALUES = [100, 300, 300, 500, 900]
STOCKFISH = os.environ.get("STOCKFISH") or train_network.parse_options([]).stockfish


@entry_point
def unpack_into(example: Example, position: Position) -> None:
    unpack(example, position)


@entry_point
def score_of(teacher: Teacher, desk: Desk, position: Position) -> int:
    return teacher_score(teacher, desk, position)


def board_of(example):
    position = Position.new()
    unpack_into(example, position)
    return read_position(position)


def lead_of(board):
    return sum(
        value * (len(board.pieces(kind, board.turn)) - len(board.pieces(kind, not board.turn)))
        for kind, value in enumerate(VALUES, chess.PAWN)
    )


def chances(scores):
    return 1 / (1 + np.exp(-np.array(scores) / CHANCES_SCALE))


@pytest.fixture(scope="module")
def samples():
    samples, choose = Sample.zeros(200 * 20), random.Random(3).choice
    for index, sample in enumerate(samples):
        if index % 20 == 0:
            board = chess.Board()
        for _ in range(7):
            board.push(choose(list(board.legal_moves) or [chess.Move.null()]))
            if board.is_checkmate():
                board.pop()
        write_position(board, sample.position)
        sample.game = index // 20
    return samples


@pytest.fixture(scope="module")
def counter():
    counter = Teacher.new()
    planes = as_numpy(counter.material).reshape(32, 11, -1)
    for kind, value in enumerate(VALUES):
        planes[:, 2 * kind] = round(value * teacher.UNITS_PER_CENTIPAWN * teacher.OUTPUT_SCALE)
        planes[:, 2 * kind + 1] = -planes[:, 2 * kind]
    return counter


@pytest.fixture(scope="module")
def examples(samples, counter):
    return Labeller(counter, samples, threads=2).make(600, np.random.default_rng(1))


@pytest.fixture
def train(samples, counter, tmp_path, monkeypatch):
    np.save(tmp_path / "games.npy", samples)
    monkeypatch.setattr(train_network, "load_teacher", lambda _: counter)
    monkeypatch.setattr(train_network, "VALIDATION_EXAMPLES", 1000)
    monkeypatch.setattr(train_network, "FRESH_EXAMPLES", 50_000)
    monkeypatch.setattr(train_network, "WARM_UP_STEPS", 1)
    monkeypatch.setattr(train_network, "REPORT_STEPS", (1000, 1000))
    folders = ["--games", tmp_path, "--run", tmp_path, "--examples", tmp_path]
    common = [*folders, "--pool", 300_000, "--reuse", 1, "--width", 128, "--samples", 1000]
    common += ["--batch", 1000]
    return lambda *options: train_network.main([str(word) for word in [*common, *options]])


def test_examples_are_fresh_legal_and_labelled_for_the_side_to_move(samples, examples, counter):
    played = {read_position(sample.position).board_fen() for sample in samples}
    boards, desk = [board_of(example) for example in examples], Desk.new()
    assert len({board.board_fen() for board in boards} - played) > 0.8 * len(boards)
    for board, example in zip(boards, examples, strict=True):
        assert board.is_valid()
        assert not board.is_check()
        assert example.score == score_of(counter, desk, position_of(board))
        assert np.sign(example.score) == np.sign(lead_of(board))


def test_the_pool_keeps_the_latest_examples_on_disk_too(examples, tmp_path):
    pool = Pool(300, tmp_path)
    for start in range(0, 600, 200):
        pool.add(examples[start : start + 200])
        assert len(pool) == min(start + 200, 300)
        pool.save()
    assert (pool.examples == examples[300:]).all()
    small = Pool(10, tmp_path)
    small.add(examples[:10])
    small.save()
    assert (Pool(410, tmp_path).examples[:400] == examples[200:]).all()


def test_games_saved_by_the_first_release_load():
    games = read_games([Path(__file__).with_name("games_format1.npy")]).view(np.recarray)
    assert len(games) == 60
    assert all(read_position(sample.position).is_valid() for sample in games)


def test_too_many_games_are_thinned_out_evenly(tmp_path):
    games = Path(__file__).with_name("games_format1.npy")
    paths = [games, shutil.copy(games, tmp_path)]
    whole = read_games(paths)
    assert len(read_games(paths, most=110)) == pytest.approx(110, abs=len(paths))
    assert (read_games(paths, most=120) == whole).all()
    assert (read_games(paths, most=40) == whole[::3]).all()


def test_the_gradient_matches_finite_differences(examples):
    """Along a random direction in each layer."""
    network, chosen, threshold, scale = sample_network(128), examples[::15].copy(), 1e-6, 3e-5
    optimiser = Optimiser(network)
    share = optimiser.shares[0]
    share.pair_scales = scale
    loss = find_slopes(network[0], optimiser._rounded_heads, share, chosen, threshold, 1)
    boards, layers = [board_of(example) for example in chosen], real_layers(network)
    # Measured from the integer network's output, so that its rounding does not count as error.
    rounding = [evaluate(network, board) - real_output(layers, board) for board in boards]

    def real_loss(layers):
        outputs = np.add([real_output(layers, board) for board in boards], rounding)
        return np.sum((chances(outputs) - chances(chosen.score)) ** 2)

    assert loss == pytest.approx(real_loss(layers))
    deltas = np.hstack(share.deltas["of"][:2, : share.sides]) / (2 * scale)
    sides = np.split(share.sides_with_row, share.row_starts[1 : ROWS + 1])[:ROWS]
    rows = np.array([deltas[each].sum(0) for each in sides])
    found = {"piece_weights": rows[:PIECE_ROWS], "attack_weights": rows[PIECE_ROWS:]}
    for name, layer in layers.items():
        slopes = found[name] if name in found else share.head_slopes[name][:, : layer.shape[1]]
        slopes = slopes * threshold * 2 / CHANCES_SCALE * 200 / (127 * 64)
        step = 1e-4 * np.random.default_rng(1).random(layer.shape) * np.sign(slopes)
        change = real_loss(layers | {name: layer + step}) - real_loss(layers | {name: layer - step})
        assert change / 2 == pytest.approx((slopes * step).sum(), rel=0.05), name


def test_leaving_out_small_slopes_is_right_on_average(examples):
    network, batch = sample_network(128), examples[np.arange(600).repeat(25)]

    def head_slopes(threshold):
        optimiser = Optimiser(network)
        share = optimiser.shares[0]
        find_slopes(network[0], optimiser._rounded_heads, share, batch, threshold, 1)
        return share.head_slopes["first_weights"] * threshold, share.sides

    (exact, all_sides), (sampled, sides) = head_slopes(1e-6), head_slopes(0.06)
    assert sides < 0.8 * all_sides
    assert np.linalg.norm(sampled - exact) < 0.1 * np.linalg.norm(exact)


def test_training_clips_piece_weights_to_bytes():
    pieces = layers_of(sample_network(128, large_weight=200))["piece_weights"]
    optimiser = Optimiser(sample_network(128, large_weight=200))
    optimiser.publish()
    assert (layers_of(optimiser.network)["piece_weights"] == pieces.clip(-127, 127)).all()
    assert not optimiser.network["has_excess"]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_stopped_run_resumes_and_learns(threads, train, tmp_path, monkeypatch):
    def saved():
        optimiser = Optimiser(blank_network(128))
        return optimiser, resume_run(tmp_path, optimiser)

    def stop_at_step_9(peak, step, _finished):
        if step == 9:
            raise KeyboardInterrupt
        return peak

    monkeypatch.setattr(train_network, "VALIDATION_EXAMPLES", 10_000)  # some 100 walks
    train("--threads", threads, "--samples", 4000)
    first, early = saved()
    assert first.steps == 4
    assert read_network(tmp_path / "network.net").tobytes() == first.network.tobytes()
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="resumes"):
        patch.setattr(train_network, "learning_rate", stop_at_step_9)
        train("--threads", threads, "--samples", 300_000)
    train("--threads", threads, "--samples", 300_000, "--reuse", 2)
    last, late = saved()
    assert last.steps == 300
    assert late.reports[:1] == early.reports
    assert late.seconds > early.seconds
    # From seed to seed, 0.35 to 0.4 of the loss is left on full boards. So few walks reach the
    # later phases that 0.55 to 0.7 is left there.
    left = np.divide(late.reports[-1].validation, late.reports[0].validation)
    assert (left < [0.5, 0.85, 0.85]).all()
    assert "training" in (tmp_path / "loss.svg").read_text("utf-8")


def test_a_run_counts_its_samples_when_the_batch_changes(train, tmp_path):
    train("--samples", 2000)
    train("--samples", 10_000, "--batch", 4000)
    optimiser = Optimiser(blank_network(128))
    assert resume_run(tmp_path, optimiser).reports[-1].samples == 10_000
    assert optimiser.steps == 4


def test_a_resumed_run_keeps_a_network_that_it_would_clip(train, tmp_path, capsys):
    train()
    write_network(tmp_path / "network.net", sample_network(128, large_weight=200))
    before = (tmp_path / "network.net").read_bytes()
    train("--samples", 2000)
    assert (tmp_path / "unclipped.net").read_bytes() == before
    assert "unclipped.net" in capsys.readouterr().out


def test_a_checkpoint_restores_a_network_once_the_damaged_one_is_deleted(train, tmp_path):
    train()
    path = tmp_path / "network.net"
    whole = path.read_bytes()
    path.write_bytes(whole[:-1])
    with pytest.raises(SystemExit, match=r"network\.net.*Delete it"):
        train()
    assert path.read_bytes() == whole[:-1]
    path.unlink()
    train()
    assert path.read_bytes() == whole


@pytest.mark.parametrize("offset", [8, 10])  # a member's flags, and its compression
def test_a_checkpoint_with_a_damaged_index_is_named(offset, train, tmp_path):
    train()
    path = tmp_path / "checkpoint.npz"
    content = bytearray(path.read_bytes())
    content[content.rfind(b"PK\1\2") + offset] ^= 65
    path.write_bytes(content)
    with pytest.raises(SystemExit, match=r"checkpoint\.npz is damaged"):
        train()


def test_a_batch_past_the_limit_is_refused(train, capsys):
    with pytest.raises(SystemExit):
        train("--batch", 32_769)
    assert "(one for each thread) to 32768" in capsys.readouterr().err


def test_a_run_on_several_threads_is_repeatable_at_any_speed(train, tmp_path, monkeypatch):
    monkeypatch.setattr(train_network, "REPORT_STEPS", (4, 4))
    for run, tick in (tmp_path / "fast", 0.001), (tmp_path / "slow", 1000):
        monkeypatch.setattr(train_network, "perf_counter", itertools.count(0, tick).__next__)
        train("--threads", 2, "--samples", 20_000, "--run", run, "--examples", run)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/network.net"))
    assert first == second


def test_another_run_can_train_on_from_a_network_but_not_over_it(train, tmp_path):
    train()
    first = read_network(tmp_path / "network.net")
    train("--run", tmp_path / "on", "--init", tmp_path / "network.net", "--rate", 1e-9, "--seed", 2)
    assert read_network(tmp_path / "on" / "network.net").tobytes() == first.tobytes()
    with pytest.raises(SystemExit, match=r"checkpoint\.npz .* not for width 256"):
        train("--width", 256)
    (tmp_path / "checkpoint.npz").unlink()
    with pytest.raises(SystemExit, match=r"network\.net would be overwritten"):
        train()
    assert read_network(tmp_path / "network.net").tobytes() == first.tobytes()


def test_a_trained_network_starts_with_all_its_examples(train, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(train_network, "FRESH_EXAMPLES", 1000)
    train()
    monkeypatch.setattr(train_network, "learning_rate", stop)
    with pytest.raises(SystemExit, match="resumes"):
        train("--run", tmp_path / "on", "--init", tmp_path / "network.net", "--samples", 5000)
    assert len(Pool(10_000, tmp_path)) == 5000


def test_games_are_played_until_some_can_be_held_out(samples, tmp_path, monkeypatch):
    games = iter([2, 0])  # only the last is one to hold out

    def play(*_):
        game = next(games)
        np.save(tmp_path / f"{game}.npy", samples[20 * game :][:20])

    np.save(tmp_path / "games.npy", samples[20:40])
    monkeypatch.setattr(train_network, "self_play", play)
    options = train_network.parse_options(["--games", str(tmp_path)])
    starts, held_out = train_network.gather_games(options)
    assert (set(starts["game"]), set(held_out["game"])) == ({1, 2}, {0})


def test_a_finished_run_says_so_and_labels_nothing(train, tmp_path, capsys):
    train()
    on = "--run", tmp_path / "on", "--init", tmp_path / "network.net"
    train(*on)
    train(*on, "--examples", tmp_path / "fresh")
    assert "finished" in capsys.readouterr().out
    assert not (tmp_path / "fresh").exists()


@pytest.mark.parametrize("name", ["checkpoint.npz", "1.examples", "games.npy"])
@pytest.mark.parametrize("content", [b"", b"nonsense"])
def test_a_damaged_input_is_named_and_kept(name, content, train, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SystemExit, match=name):
        train()
    assert (tmp_path / name).read_bytes() == content


def test_a_missing_or_wrong_teacher_is_named(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"from the teacher .*absent"):
        teacher_file.load_teacher(str(tmp_path / "absent"))
    monkeypatch.setattr(teacher_file, "export_network", lambda _: bytes(100))
    with pytest.raises(ValueError, match=r"older is not Stockfish 17\.1"):
        teacher_file.load_teacher("older")


def test_the_teacher_agrees_with_stockfish(samples):
    if not shutil.which(STOCKFISH):
        pytest.skip("Stockfish is not installed")
    boards = [read_position(sample.position) for sample in samples[:200]]
    # In a lopsided position Stockfish turns to its small network.
    boards = [board for board in boards if not board.is_check() and abs(lead_of(board)) <= 200]
    commands = "".join(f"position fen {board.epd()} 0 9\neval\n" for board in boards) + "quit\n"
    reply = subprocess.run([STOCKFISH], input=commands, capture_output=True, text=True).stdout
    if not reply.startswith("Stockfish 17.1"):
        pytest.skip("the installed Stockfish is not 17.1")
    real, desk = teacher_file.load_teacher(STOCKFISH), Desk.new()
    for board, pawns in zip(boards, re.findall(r"Final evaluation +([-+]\S+)", reply), strict=True):
        for_white = score_of(real, desk, position_of(board)) * (1 if board.turn else -1)
        # Stockfish cuts off a fraction at each step.
        assert for_white == pytest.approx(100 * float(pawns), abs=2.5, rel=0.01)
