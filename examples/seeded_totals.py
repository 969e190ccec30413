"""Gives a stream its first state, and reads that from the running job and from its checkpoint."""

import jetsnake


def total(payment: tuple[str, int], state: jetsnake.State) -> tuple[str, int]:
    state.value = (state.value or 0) + payment[1]
    return state.key, state.value


with jetsnake.connect() as jet:
    history = jet.items(("A", 100), ("B", 200))
    payments = jet.read_journal("payments").key_by(lambda payment: payment[0])
    job = payments.with_initial_state(history).map_stateful(total).start("totals", to_map="totals", fresh=True)

    jet.items([("A", 5)]).write_map("payments")
    jet.read_journal("totals").take(1)  # Waits for the payment's result.
    print(job.state("A"))  # 105

    job.stop()
    print(sorted(jet.read_state("totals")))  # [('A', 105), ('B', 200)]
