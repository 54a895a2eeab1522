"""What a training run keeps in its folder: a checkpoint, the network and a plot of the loss."""

import json
import shutil
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from secateur.engine.nnue.netfile import read_network, write_network
from training.optimiser import Optimiser

CHECKPOINT, NETWORK, PLOT = "checkpoint.npz", "network.net", "loss.svg"
PHASES = {"23-32 pieces": range(23, 33), "15-22": range(15, 23), "2-14": range(2, 15)}


@dataclass
class Report:
    samples: int
    training: float  # the loss
    validation: list[float]  # in each of the PHASES


@dataclass
class History:
    seconds: float = 0.0  # without start-up
    reports: list[Report] = field(default_factory=list)

    @property
    def samples(self) -> int:
        return self.reports[-1].samples if self.reports else 0


def save_run(folder: Path, optimiser: Optimiser, history: History) -> None:
    """Files are renamed into place, so a kill at any moment leaves whole ones."""
    scratch = folder / "scratch.npz"
    write_network(scratch, optimiser.network)
    scratch.replace(folder / NETWORK)
    np.savez(scratch, allow_pickle=False, notes=json.dumps(asdict(history)), **optimiser.state)
    scratch.replace(folder / CHECKPOINT)
    plot_losses(history.reports).savefig(folder / PLOT)


def resume_run(folder: Path, optimiser: Optimiser) -> History:
    """Restores the optimiser and its network from the folder's checkpoint, if there is one."""
    path = folder / CHECKPOINT
    if not path.exists():
        if (folder / NETWORK).exists():
            raise ValueError(f"{folder / NETWORK} would be overwritten: choose another --run")
        return History()
    try:
        with path.open("rb") as file, np.load(file) as checkpoint:
            for name, state in optimiser.state.items():
                state[...] = checkpoint[name].reshape(state.shape)
            notes = json.loads(str(checkpoint["notes"]))
    except EOFError, KeyError, OSError, RuntimeError, ValueError, zipfile.BadZipFile:
        raise ValueError(
            f"{path} is damaged, or is not for width {optimiser.network['width'][0]}. A new --run "
            f"can go on from its network, with --init {folder / NETWORK}"
        ) from None
    optimiser.publish()
    if not (folder / NETWORK).exists():
        write_network(folder / NETWORK, optimiser.network)
    try:
        read_network(folder / NETWORK)
    except ValueError as error:
        raise ValueError(f"{error}. Delete it, and the checkpoint will restore it") from None
    return History(notes["seconds"], [Report(**report) for report in notes["reports"]])


def keep_unclipped(folder: Path) -> None:
    """Training clips piece weights to bytes, which must not cost a run its last network."""
    path, copy = folder / NETWORK, folder / "unclipped.net"
    if path.exists() and read_network(path)["has_excess"].any():
        shutil.copyfile(path, copy)
        print(f"Training clips piece weights to bytes. The network so far is kept as {copy}")


def plot_losses(reports: list[Report]) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    samples = [report.samples / 1e6 for report in reports]
    axes.plot(samples, [report.training for report in reports], "k:", label="training")
    axes.plot(samples, [report.validation for report in reports], label=[*PHASES])
    axes.set(xlabel="M samples", ylabel="loss", yscale="log")
    axes.legend()
    return figure
