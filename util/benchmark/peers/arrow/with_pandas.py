"""pandas with its default parser, on one core. Amounts become floats."""

import sys

import pandas as pd

frame = pd.read_csv(sys.argv[1], sep=";", decimal=",", dtype={"account": str}, keep_default_na=False)
frame["sold"] = pd.to_datetime(frame["sold"], format="%d.%m.%Y")
frame.to_feather("out.arrow", compression="uncompressed")
