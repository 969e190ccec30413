"""Sums each shop's sales by the hour: python shop_hours.py SALES.csv OUTPUT_FOLDER"""

import sys
from datetime import datetime

import jetsnake
from jetsnake import agg

with jetsnake.connect() as jet:
    sales = jet.read_csv(sys.argv[1], types={"amount": float, "at": datetime}, on_error="skip")
    hours = sales.with_timestamps("at").key_by("shop").window(jetsnake.tumbling(3600))
    hours.aggregate(sales=agg.count(), total=agg.sum("amount")).write_csv(sys.argv[2], mode="overwrite")
