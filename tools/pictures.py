"""Pictures of simulated laps. Needs the `teach` extra."""

from pathlib import Path

from matplotlib.figure import Figure

from ..drivers.sim.racetrack import SPEED, Variant
from ..drivers.sim.track import Track
from .evaluation import Lap


def draw_laps(path: Path, track: Track, variant: Variant, laps: dict[str, Lap]) -> None:
    """A panel per lap, with the path coloured by speed."""
    figure = Figure(figsize=(5.5 * len(laps), 5.5), layout="compressed")
    panels = figure.subplots(1, len(laps), squeeze=False)[0]
    for panel, (title, lap) in zip(panels, laps.items(), strict=True):
        for border in track.borders(variant.width_scale):
            panel.plot(border.real, border.imag, color="0.6", linewidth=0.6)
        _, x, y, _, speed, _ = lap.trace.T
        panel.scatter(x, y, c=speed, s=5, vmin=0, vmax=SPEED.high, zorder=2)
        panel.set_title(f"{title}: {lap.completed:.0%} of the lap at {lap.speed:.2f} m/s")
        panel.set_aspect("equal")
        panel.set_axis_off()
    figure.colorbar(panels[0].collections[0], ax=panels, label="simulated speed (m/s)", shrink=0.7)
    figure.savefig(path, dpi=110, bbox_inches="tight")
