"""`scrapeflow.to_arrow`, on all cores. Amounts become exact decimals."""

import sys

from pyarrow import feather

import scrapeflow

if __name__ == "__main__":
    feather.write_feather(scrapeflow.to_arrow(*sys.argv[1:]), "out.arrow", compression="uncompressed")
