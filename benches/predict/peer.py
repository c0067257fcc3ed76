"""What `picogp predict` does, in pandas and scikit-learn. usage: peer.py MODEL POINTS.csv"""

import pickle
import sys

import numpy as np
import pandas as pd

# Batches that stay in the cache are faster than one large call, and far smaller.
BATCH = 2048

with open(sys.argv[1], "rb") as file:
    model, inputs = pickle.load(file)
points = pd.read_csv(sys.argv[2], usecols=inputs)[inputs].to_numpy()
batches = [model.predict(points[i : i + BATCH], return_std=True) for i in range(0, len(points), BATCH)]
mean, sd = (np.concatenate(part) for part in zip(*batches))
results = pd.DataFrame({"y_mean": mean, "y_sd": sd, "y_sd_obs": np.sqrt(sd**2 + model.alpha)})
results.to_csv(sys.stdout, index=False)
