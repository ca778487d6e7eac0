"""What CSV files, HTML tables and workbooks share.

A format supplies its first rows as a `Grid`, in which `HeaderFinder` finds the header, and the rest as
`Rows`, in which `Table` tells records from empty rows, repeated headers, banners, totals and footers.
"""
