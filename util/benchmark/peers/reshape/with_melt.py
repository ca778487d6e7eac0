"""pandas, on one core. The records come year by year, not row by row."""

import sys

import pandas as pd

frame = pd.read_csv(sys.argv[1]).melt(id_vars=["area", "series"], var_name="year", value_name="value")
frame.to_csv("out.csv", index=False)
