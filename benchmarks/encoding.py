"""Every contender gets the same distinct sentences, threads and token limit, and is timed in processor time."""

import json
import os
import site
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from benchmarks import encoding_scores
from benchmarks.measuring import Figure, seconds, speed_up
from benchmarks.policies import contract_of, policy_of_words
from summarizers.encoders.devices import precision_name
from summarizers.encoders.transformer import WINDOW_TOKENS, Encoder
from summarizers.io.disk_cache import cache_folder
from summarizers.systems.registry import ENCODER

REPEATS, CALIBRATED_ON, ALONE = 3, 100, 100
# These need an older transformers than ours, and a datasets that suits it.
PEERS = ("sentence-transformers[onnx,openvino]==5.7.0", "datasets<5")
# ONNX Runtime and OpenVINO report on their use unless they are told not to.
NO_TELEMETRY = dict.fromkeys(("ORT_DISABLE_TELEMETRY", "OPENVINO_TELEMETRY_OPTOUT", "NNCF_CI"), "1")

Vectors = NDArray[np.float32]


def run() -> Iterator[Figure]:
    peers = environment_of_peers()
    with tempfile.TemporaryDirectory() as os.environ["PRIVSUM_CACHE"]:
        yield from speeds(peers)
        yield from encoding_scores.figures()


def speeds(peers: Path) -> Iterator[Figure]:
    torch.set_num_threads(1)  # Idle threads spin, which would count as work.
    sentences = list(dict.fromkeys(sentence.text for sentence in contract_of(policy_of_words(30_000)).sentences))
    texts, calibration = sentences[:-CALIBRATED_ON], sentences[-CALIBRATED_ON:]
    os.environ["PRIVSUM_DEVICE"] = "cpu"
    ours = Encoder(str(ENCODER.default))
    plain_time, exact = plain_loop(ours.name, texts)
    our_time, vectors = with_cold_cache(ours, texts)
    title = f"Encoding {len(texts):,} sentences in {precision_name()}, against a plain transformers loop"
    yield speed_up(title, plain_time, our_time, 4)
    yield Figure(
        "The largest difference between the two", 1000 * np.abs(vectors - exact).max().item(), "thousandths", at_most=50
    )
    alone = np.concatenate([ours.text_vectors([text]) for text in texts[:ALONE]])
    yield Figure("A vector moves from the plain loop's by at most", moved(vectors, exact), "% of its length")
    yield Figure(
        "Alone, it moves from its batch's by at most", moved(alone, vectors[:ALONE]), "% of its length", at_most=1
    )
    with encoding_scores.in_precision("float32"):
        yield Figure("With PRIVSUM_PRECISION=float32", plain_time / with_cold_cache(ours, texts)[0], "times as fast")

    with tempfile.TemporaryDirectory() as folder:
        task = {"texts": texts, "calibration": calibration, "limit": WINDOW_TOKENS, "repeats": REPEATS, "alone": ALONE}
        Path(folder, "task.json").write_text(json.dumps(task | {"threads": torch.get_num_threads()}))
        script = Path(__file__).with_name("encoding_peer.py")
        subprocess.run([peers, "-P", script, ours.name, folder], env=os.environ | NO_TELEMETRY, check=True)
        theirs = json.loads(Path(folder, "seconds.json").read_text())
        for name, their_time in theirs.items():
            with np.load(Path(folder, f"{name}.npz")) as made:
                drift, by_batch = moved(made["vectors"], exact), moved(made["alone"], made["vectors"][:ALONE])
            detail = f"(its vectors move by {drift:.2f}%, and by {by_batch:.2f}% with their batch)"
            yield Figure(
                f"Against sentence-transformers on {name}", their_time / our_time, "times as fast", detail=detail
            )
    close = min((name for name in theirs if "int8" not in name), key=theirs.get)
    yield speed_up(f"Against its best back end of 16 bits or more, {close}", theirs[close], our_time, 1)
    best = min(theirs, key=theirs.get)
    yield speed_up(f"Against its best back end, {best}", theirs[best], our_time, 1)


def plain_loop(name: str, texts: Sequence[str]) -> tuple[float, Vectors]:
    tokenizer, model, means = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name), []

    @torch.no_grad()
    def loop() -> None:
        for start in range(0, len(texts), 32):
            some = texts[start : start + 32]
            batch = tokenizer(some, padding=True, truncation=True, max_length=WINDOW_TOKENS, return_tensors="pt")
            mask = batch["attention_mask"][..., None]
            means.append(((model(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)).numpy())

    return seconds(loop, clock=time.process_time), np.concatenate(means)


def with_cold_cache(encoder: Encoder, texts: Sequence[str]) -> tuple[float, Vectors]:
    """It also leaves the cache cold."""
    made, kept = [], os.environ["PRIVSUM_CACHE"]

    def encode() -> None:
        with tempfile.TemporaryDirectory() as os.environ["PRIVSUM_CACHE"]:
            made.append(encoder.text_vectors(texts))

    taken = seconds(encode, REPEATS, time.process_time)
    os.environ["PRIVSUM_CACHE"] = kept
    return taken, made[0]


def moved(these: Vectors, those: Vectors) -> float:
    """Return the longest way between a pair, in percent, once each has the length 1."""
    these, those = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (these, those))
    return 100 * float(np.linalg.norm(these - those, axis=1).max())


def environment_of_peers() -> Path:
    """Return the Python of an environment that sees our packages, PyTorch among them, behind its own."""
    folder = cache_folder() / f"encoding-peers-{sys.implementation.cache_tag}"
    python, installed = folder / "bin/python", folder / "installed"
    wanted = [*PEERS, f"torch=={torch.__version__}"]
    if not (installed.exists() and json.loads(installed.read_text()) == [sys.prefix, *wanted]):
        venv.create(folder, clear=True, symlinks=True)
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "ours.pth").write_text("\n".join(site.getsitepackages()))
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--no-compile", "--no-warn-conflicts", *wanted], check=True
        )
        installed.write_text(json.dumps([sys.prefix, *wanted]))
    return python
