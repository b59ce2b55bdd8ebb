"""Pictures of lipids and leaflets. Each function takes and returns an axis."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from lipidlab import style
from lipidlab.twostate import cells
from lipidlab.twostate.molecules import Species

COLOURS = np.array([style.GEL, style.LD])  # by is_fluid
PHASES = {"gel": style.GEL, "fluid": style.LD, "ld": style.LD, "lo": style.LO}


def sticks(ax: Axes, points: np.ndarray, species: Species, colours: ArrayLike, width: float = 0.8) -> Axes:
    """Draw the bonds of lipids (n, atoms, 2), each in its colour, with a dot on the phosphorus."""
    each = np.broadcast_to(to_rgba_array(colours), (len(points), 4))
    bonds = np.stack([points[:, 1:], points[:, species.parents[1:]]], axis=2)
    lines = LineCollection(list(bonds.reshape(-1, 2, 2)), colors=each.repeat(bonds.shape[1], axis=0), linewidths=width)
    ax.add_collection(lines)
    ax.plot(*points[:, species.head].T, "o", color=style.ORANGE, markersize=3 * width + 1)
    ax.set_aspect("equal")
    return ax


def leaflet(ax: Axes, centres: np.ndarray, box: np.ndarray, colours: ArrayLike) -> Axes:
    """Draw one leaflet's Voronoi cells from above, filling the periodic box."""
    a, b = box[:2, :2]
    outline = Polygon(np.array([-a - b, a - b, a + b, b - a]) / 2, fill=False, linewidth=0.8)
    ax.add_patch(outline)
    shapes = [corners[:, :2] for corners in cells.voronoi(centres, box).polytopes]
    reach = np.abs(outline.get_xy()).max(axis=0)
    tiles = [(corners + i * a + j * b, k) for i in (-1, 0, 1) for j in (-1, 0, 1) for k, corners in enumerate(shapes)]
    polygons, owners = zip(*[tile for tile in tiles if (np.abs(tile[0]).min(axis=0) < reach).all()], strict=True)
    faces = to_rgba_array(colours)[list(owners)]
    patches = PolyCollection(polygons, facecolors=faces, edgecolors="w", linewidths=min(0.6, 50 / len(shapes)))
    ax.add_collection(patches).set_clip_path(outline)
    ax.set(xlim=(-reach[0], reach[0]), ylim=(-reach[1], reach[1]), aspect="equal")
    ax.set_axis_off()
    return ax


def polyhedra(ax: Any, points: np.ndarray, lipids: int, box: np.ndarray, depth: float) -> Any:
    """Draw a row of cells on a 3D axis. The first ``lipids`` of ``points`` are real, and the rest ghosts."""
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection
    from scipy.spatial import ConvexHull

    corners = cells.voronoi(points, box, depth).polytopes
    middles = np.array([each.mean(axis=0) for each in corners])
    row = np.flatnonzero(np.abs(points[:lipids, 1] % box[1, 1] - box[1, 1] / 4) < 4.5)
    for i in row:
        faces = corners[i][ConvexHull(corners[i]).simplices]
        normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
        light = np.abs(normals @ [0.5, -0.7, 0.5]) / (np.linalg.norm(normals, axis=1) + 1e-12)
        colour = to_rgba_array([style.SKY if points[i, 2] > 0 else style.ORANGE])[:, :3]
        ax.add_collection3d(
            Poly3DCollection(faces, facecolors=colour * (0.55 + 0.45 * light[:, None]), antialiased=False)
        )
    if len(points) > lipids:
        ax.plot(*middles[row, :2].T, points[lipids + row, 2], "o", color=style.GRAY)
    half = box[0, 0] / 2 + 5
    ax.set(xlim=(-half, half), ylim=(0, box[1, 1] / 2), zlim=(-depth / 2, depth / 2))
    ax.set_box_aspect((2 * half, box[1, 1] / 2, depth), zoom=1.1)
    ax.view_init(12, -75)
    ax.set_axis_off()
    return ax
