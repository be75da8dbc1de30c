"""Experiments: one module each, imported only when named.

A module has `SEEDS`, its default number of seeds, and `run(seeds) -> Report`. If it sets
`TAKES_TRACK = True`, it is called as `run(seeds, circuits)`, with `circuits.Circuits`.
"""

EXPERIMENTS = {
    "cross": "LWPR and SOGP on the cross function, beside the paper's errors",
    "arm": "every learner after one pass over a simulated seven-joint arm's torques",
    "racetrack": "advice against more demonstrations, takeovers and the advice paper's own method",
    "scaffold": "FPS: left, right and straight are taught apart, composed, and then coached",
    "sources": "DWL: weights for a good, a middling and a bad teacher, learned from rated runs",
    "aibo": "the six Aibo tasks and a two-way obstacle, for every learner",
    "positioning": "A-OPI: advice on reaching a goal pose and on following a sinusoid",
}
