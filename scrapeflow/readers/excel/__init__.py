"""Workbooks. python-calamine reads the cells; a module for each format surveys what it does not tell."""

from scrapeflow.readers.excel.reader import ExcelReader as ExcelReader
