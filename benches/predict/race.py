"""The race that benches/predict-race sets up. usage: race.py PICOGP ROWS"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

INPUTS = [f"x{i}" for i in range(8)]
POINTS, LENGTH, NOISE, RUNS = 256, 1.5, 0.01, 3
PEER = Path(__file__).resolve().with_name("peer.py")


def write_inputs(rows):
    import pickle

    import numpy as np
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF

    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (POINTS, len(INPUTS)))
    y = np.sin(x.sum(axis=1)) + random.normal(0, NOISE**0.5, POINTS)
    np.savetxt("train.csv", np.column_stack([x, y]), delimiter=",", header=",".join(INPUTS + ["y"]), comments="")
    model = GaussianProcessRegressor(RBF(LENGTH), alpha=NOISE, optimizer=None).fit(x, y)
    Path("model.pickle").write_bytes(pickle.dumps((model, INPUTS)))

    points = random.uniform(-1, 1, (rows, len(INPUTS)))
    np.savetxt("points.csv", points, fmt="%.6f", delimiter=",", header=",".join(INPUTS), comments="")
    header, body = Path("points.csv").read_bytes().split(b"\n", 1)
    with open("tenfold.csv", "wb") as file:
        file.writelines([header, b"\n"] + [body] * 10)


def check_answers():
    import numpy as np
    import pandas as pd

    ours, theirs = pd.read_csv("ours.csv"), pd.read_csv("peer.csv")
    assert list(ours) == list(theirs)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)


def apart(job, *arguments):
    """Keeps this process small, since a child's peak memory starts from its parent's."""
    process = multiprocessing.get_context("fork").Process(target=job, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(f"{job.__name__} failed")


def measure(command, output):
    """The seconds that a command takes, and its peak memory in MB."""
    with open(output, "wb") as file:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} failed")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def race(picogp, rows):
    apart(write_inputs, rows)
    settings = ["-k", f"rbf(l={LENGTH})", "--noise", str(NOISE), "--mean", "zero", "--no-train"]
    measure([picogp, "fit", "train.csv", "-o", "model.pgp", *settings], os.devnull)

    ours, peer = [], []
    for _ in range(RUNS):
        ours.append(measure([picogp, "predict", "model.pgp", "points.csv"], "ours.csv"))
        peer.append(measure([sys.executable, PEER, "model.pickle", "points.csv"], "peer.csv"))
    apart(check_answers)
    _, tenfold = measure([picogp, "predict", "model.pgp", "tenfold.csv"], os.devnull)

    print("workload\tours\tbest_peer\tpeer_name\tratio")
    for name, own, other in zip(["predict-seconds", "predict-megabytes"], min(ours), min(peer)):
        print(f"{name}\t{own:.2f}\t{other:.2f}\tpandas + scikit-learn\t{other / own:.1f}")
    print(f"predict-megabytes-tenfold\t{tenfold:.2f}\t\t\t")


with tempfile.TemporaryDirectory() as folder:
    program = os.path.abspath(sys.argv[1])
    os.chdir(folder)
    race(program, int(sys.argv[2]))
