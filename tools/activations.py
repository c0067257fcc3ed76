"""Prints the tables in src/kernel/networks/: the logistic function as a mixture of normal distribution
functions, and the Gauss-Hermite rule. Needs scipy."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, ndtr, roots_hermitenorm

np.seterr(all="ignore")
x = np.linspace(0, 26, 2601)[1:]


def mixture(logs):
    weights, sds = np.exp(logs).reshape(2, -1)
    return weights / weights.sum(), sds


def error(logs):
    weights, sds = mixture(logs)
    return ndtr(-x[:, None] / sds) @ weights - expit(-x)


for terms in 5, 7:
    logs = np.concatenate([-np.linspace(-1, 2.5, terms) ** 2, np.linspace(-0.3, 1.4, terms)])
    # Lawson's reweighting turns least squares into a minimax fit.
    emphasis = np.ones_like(x)
    for _ in range(30):
        logs = least_squares(lambda logs: 1e6 * np.sqrt(emphasis) * error(logs), logs, method="lm").x
        emphasis *= np.abs(error(logs)) / np.abs(error(logs)).max() + 0.1
        emphasis /= emphasis.mean()
    weights, sds = mixture(logs)
    print(f"{np.column_stack([weights, sds**2]).tolist()} // error {np.abs(error(logs)).max():.0e}")

nodes, weights = roots_hermitenorm(64)
rule = np.column_stack([nodes, weights / weights.sum()])
print(rule[(nodes > 0) & (rule[:, 1] > 1e-24)].tolist())
