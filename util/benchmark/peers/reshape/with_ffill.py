"""pandas, on one core. Prices become floats."""

import sys

import pandas as pd

frame = pd.read_csv(sys.argv[1])
frame[["region", "shop"]] = frame[["region", "shop"]].ffill()
frame.to_csv("out.csv", index=False)
