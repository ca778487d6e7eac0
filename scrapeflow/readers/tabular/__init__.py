"""What CSV and fixed-width files, HTML tables, workbooks and Parquet files share.

A format supplies its first rows as a `Grid`, in which `HeaderFinder` finds the header, and the rest as
`Rows`, in which `TableBody` tells records from empty rows, repeated headers, sections, totals and footers,
and fills empty cells. `Records` gives paths their values, and unpivots.
"""
