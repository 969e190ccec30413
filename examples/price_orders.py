import jetsnake

with jetsnake.connect() as jet:
    job = (
        jet.read_journal("orders")
        .map(lambda order: (order[0], order[1]["units"] * 2.5))
        .start("pricing", to_map="prices")
    )
    jet.items([("first", {"units": 4})]).write_map("orders")
    print(jet.read_journal("prices").take(1), job.status)
    job.cancel()
