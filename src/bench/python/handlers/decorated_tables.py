import table_work

import jetsnake

with_pandas = jetsnake.pandas_batch(table_work.of_frame)
with_arrow = jetsnake.arrow_batch(table_work.of_table)
with_numpy = jetsnake.numpy_batch(table_work.of_images)
