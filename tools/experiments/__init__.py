"""Experiments: one module each, imported only when named.

A module has `SEEDS`, its default number of seeds, and `run(seeds) -> Report`. If it sets
`TAKES_TRACK = True`, it is called as `run(seeds, track)`, with a path or None.
"""

EXPERIMENTS = {
    "cross": "LWPR and SOGP on the cross function, beside the paper's errors",
    "arm": "every learner after one pass over a simulated seven-joint arm's torques",
    "positioning": "A-OPI: advice on reaching a goal pose and on following a sinusoid",
}
