"""Times ``collect()`` of a million items for each line of its input, against the member that its arguments name."""

import json
import sys
import time

import jetsnake

if __name__ == "__main__":
    with jetsnake.connect(sys.argv[1], cluster_name=sys.argv[2]) as jet:
        items = [f"item-{n}" for n in range(1_000_000)]
        print("{}", flush=True)
        for _ in sys.stdin:
            started = time.perf_counter()
            results = jet.items(items).map_batches("src/bench/python/handlers/echo_strings.py").collect()
            seconds = time.perf_counter() - started
            if results != ["echo-" + item for item in items]:
                sys.exit("the results are wrong")
            print(json.dumps({"seconds": seconds}), flush=True)
