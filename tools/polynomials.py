"""Prints the minimax coefficients in src/num/real.rs, lowest power first. Needs mpmath."""

from struct import pack, unpack

from mpmath import acos, atan, atanh, cos, log, lu_solve, matrix, mp, mpf, pi, sin, sqrt

mp.dps = 60

# name: (function, weight of its error, interval, terms in f32, terms in f64)
FITS = {
    "EXP2": (lambda f: (2**-f - 1) / f, lambda f: abs(f) * 2**f, (-0.5, 0.5), 5, 10),
    "LOG2": (lambda u: 2 * atanh(sqrt(u)) / sqrt(u) / log(2), lambda u: 1 / 3, (0, 0.0295), 4, 8),
    "SINE": (lambda u: sin(2 * pi * sqrt(u)) / sqrt(u), sqrt, (0, 0.0625), 5, 9),
    "ATAN": (lambda u: atan(sqrt(u)) / sqrt(u), lambda u: 1, (0, 1), 9, 20),
    "RELU": (lambda c: (sqrt(1 - c * c) - c * acos(c)) / (pi * (1 - c) ** 1.5), lambda c: (1 - c) ** 1.5, (0, 1), 5, 15),
}


def nodes(low, high, count):
    return [(low + high) / 2 - (high - low) / 2 * cos(pi * (i + mpf(0.4)) / count) for i in range(count)]


def remez(function, weight, interval, terms):
    grid = [(x, function(x), weight(x)) for x in nodes(*interval, 2000)]
    peaks = [(x, None) for x in nodes(*interval, terms + 1)]
    for _ in range(10):
        rows = [[x**j for j in range(terms)] + [(-1) ** i / weight(x)] for i, (x, _) in enumerate(peaks)]
        fit = list(lu_solve(matrix(rows), matrix([function(x) for x, _ in peaks])))[:terms]
        peaks = []
        for x, y, w in grid:
            error = w * (sum(c * x**j for j, c in enumerate(fit)) - y)
            if not peaks or peaks[-1][1] * error < 0:
                peaks.append((x, error))
            elif abs(error) > abs(peaks[-1][1]):
                peaks[-1] = (x, error)
    return [float(c) for c in fit], float(max(abs(error) for _, error in peaks))


def shortest_f32(value):
    (value,) = unpack("f", pack("f", value))
    digits = (f"{value:.{places}g}" for places in range(1, 10))
    return next(float(text) for text in digits if pack("f", float(text)) == pack("f", value))


for name, (function, weight, interval, short, long) in FITS.items():
    fit, error = remez(function, weight, interval, short)
    print(f"f32 {name}: {[shortest_f32(c) for c in fit]}, // error {error:.0e}")
    fit, error = remez(function, weight, interval, long)
    print(f"f64 {name}: {fit}, // error {error:.0e}")
