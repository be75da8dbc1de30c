"""Experiments: one module each, imported only when named.

A module has `SEEDS`, its default number of seeds, and `run(seeds) -> Report`. If it sets
`TAKES_TRACK = True`, it is called as `run(seeds, track)`, with a path or None.
"""

EXPERIMENTS = {
    "cross": "LWPR and SOGP on the cross function, beside the paper's errors",
}
