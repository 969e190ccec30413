"""Converts sales, and skips the rows that are not valid: python sales_to_parquet.py SALES.csv OUTPUT_FOLDER"""

import sys
from datetime import datetime

import jetsnake

with jetsnake.connect() as jet:
    sales = jet.read_csv(sys.argv[1], types={"amount": float, "at": datetime}, on_error="skip")
    sales.write_parquet(sys.argv[2])
