"""The network's file, in both formats."""

import struct
import zlib
from pathlib import Path

import chess
import pytest
from network_model import evaluate, sample_network

from secateur.engine.nnue.netfile import (
    HEADER,
    LIMITS,
    blank_network,
    layers_of,
    network_of,
    read_network,
    write_network,
)

NETWORK = sample_network(128)
FORMAT_1 = Path(__file__).with_name("format1.net")  # the network that 0.1.0 shipped
# What 0.1.0 made of it.
FORMAT_1_SCORES = {
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1": 25,
    "r1bqk2r/pp2npbp/2n3p1/2p1p3/2P5/NP1pPNP1/PB1P1PBP/R2Q1RK1 b kq - 3 11": 32,
    "r3kbr1/p4p1p/b3pP2/3pN3/P7/1n1P1N2/1P2KP1P/R1B4R w q - 0 21": 5,
    "r6r/4pkbp/2p3p1/2P2p2/p3p3/P1B4P/1PK2PP1/3RR3 w - - 0 25": -84,
    "2r5/pp1bkp2/1n2p2p/P6B/1N3N2/1P2b1P1/7P/3R3K b - - 0 32": 215,
    "7k/p7/Pp2b3/2p1Pp1p/2P1pb1q/1P2p1RP/7K/4QB2 w - - 0 41": -103,
    "r7/1K3k1p/1p6/1P6/3b1PP1/1p6/8/7R w - - 0 45": -323,
    "8/5pk1/6p1/1r5p/p6P/R4PP1/6K1/8 w - - 0 44": -151,
    "8/2k2p2/1p1b2p1/p2P3p/P1K2P1P/3N2P1/8/8 b - - 2 47": 53,
    "8/1p4k1/p5p1/P2p3p/3P1P1P/1P2K3/8/8 w - - 0 50": 21,
}


def resealed(data, offset, number):
    body = data[:offset] + struct.pack("<H", number) + data[offset + 2 : -4]
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize("large_weight", [0, 250])
def test_a_file_keeps_the_network(large_weight, tmp_path):
    network = sample_network(128, large_weight)
    write_network(tmp_path / "good.net", network)
    assert read_network(tmp_path / "good.net").tobytes() == network.tobytes()
    assert abs(layers_of(network)["piece_weights"]).max() == large_weight + 25


def test_a_format_1_network_scores_as_it_did():
    network = read_network(FORMAT_1)
    for fen, score in FORMAT_1_SCORES.items():  # it cut off the fraction that we round
        assert evaluate(network, chess.Board(fen)) == pytest.approx(score, abs=1), fen


def test_the_largest_weights_of_format_1_still_load(tmp_path):
    data, rows = FORMAT_1.read_bytes(), struct.pack("<h", 504) * 769 * 256
    data = data[: HEADER.size] + rows + data[HEADER.size + len(rows) :]
    (tmp_path / "large.net").write_bytes(resealed(data, HEADER.size, 504))
    assert layers_of(read_network(tmp_path / "large.net"))["piece_weights"].min() == 504


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a Secateur network"),
        (lambda data: b"PK" + data, "not a Secateur network"),
        (lambda data: data[:-1], "length"),
        (lambda data: data * 3, "length"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "checksum"),
        (lambda data: resealed(data, 8, 9), "version 9"),
        (lambda data: resealed(data, 12, 64), "64 hidden units"),
        (lambda data: resealed(data, HEADER.size, 0x8000), "overflow"),
        (lambda data: resealed(data, HEADER.size, 600), "overflow"),
    ],
)
def test_a_damaged_file_is_refused_by_name(version, damage, cause, tmp_path):
    path = tmp_path / "bad.net"
    write_network(path, NETWORK)
    path.write_bytes(damage((FORMAT_1 if version == 1 else path).read_bytes()))
    with pytest.raises(ValueError, match=rf"bad\.net: .*{cause}"):
        read_network(path)


@pytest.mark.parametrize("name", LIMITS)
def test_a_weight_past_its_limit_is_refused(name, tmp_path):
    layers = layers_of(blank_network(128))
    layers[name].flat[-1] = -LIMITS[name] - 1
    write_network(tmp_path / "large.net", network_of(layers))
    with pytest.raises(ValueError, match=name.replace("_", " ")):
        read_network(tmp_path / "large.net")


@pytest.mark.parametrize("name", ["missing.net", "."])
def test_an_unreadable_path_is_refused(name, tmp_path):
    with pytest.raises(ValueError, match="cannot load the network"):
        read_network(tmp_path / name)
