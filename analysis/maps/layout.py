"""Where each node goes and how large it is, on a plane about 1,000 units wide. Points are complex numbers."""

from typing import get_args

import numpy as np
import pandas as pd
from scipy import sparse

from topiccrawl.errors import UserError

from ..graphs.matrix import LinkMatrix, contract, inner_links
from ..options import MAX_DRAWN, Layout, MapOptions
from .linlog import relax, separate

WIDTH, HEIGHT = 1000, 720
_LARGEST_RADIUS = 22
_INKED_SHARE = 0.085
_GAP = 0.8
_COHESION = 0.7
_PULL_BETWEEN = 0.3
_MAX_NEW_SHARE = 2 / 3


def lay_out(
    matrix: LinkMatrix, community: np.ndarray, options: MapOptions, earlier: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`x`, `y` and `radius` of every node. Only the strongest are drawn: the others have radius 0.

    Nodes that the table `earlier` has drawn stay where they were, unless most of the nodes are new.
    """
    random = np.random.default_rng(options.seed)
    drawn = np.sort(np.argsort(-matrix.strength, kind="stable")[: options.max_drawn])
    radius = np.zeros(len(community))
    radius[drawn] = _radii(matrix.strength[drawn])
    places = np.full(len(drawn), np.nan, dtype=complex)
    if earlier is not None:
        places = (earlier.x + 1j * earlier.y)[earlier.radius > 0].reindex(matrix.names[drawn]).to_numpy()
    if (new := np.isnan(places)).any():
        group = np.unique(community[drawn], return_inverse=True)[1]
        fresh = _settle(matrix, drawn, group, radius[drawn], options, random)
        places = fresh if new.mean() > _MAX_NEW_SHARE else _among(places, fresh, group)
    points = np.full(len(community), np.nan, dtype=complex)
    points[drawn] = separate(places, radius[drawn] + _GAP, radius[drawn] ** 2 * np.where(new, 1, 100))
    _place_undrawn(points, matrix.undirected, community, random)
    return pd.DataFrame({"x": points.real, "y": points.imag, "radius": radius}, index=matrix.names).round(2)


def _settle(
    matrix: LinkMatrix,
    drawn: np.ndarray,
    group: np.ndarray,
    radius: np.ndarray,
    options: MapOptions,
    random: np.random.Generator,
) -> np.ndarray:
    """The places of the `drawn` nodes, without regard to an earlier map."""
    weights = matrix.undirected[drawn][:, drawn]
    if options.layout == "linlog":
        mass = matrix.strength[drawn] / matrix.strength[drawn].sum()
        weights, to_middle, to_community = weights / matrix.strength[drawn].sum(), 0.1, 0.0
    else:
        room = (radius + radius.mean()) ** 2
        mass = room / room.sum()
        weights, to_middle, to_community = _balanced(weights, mass, group), 1.0, 0.7
    averaging = sparse.csr_array((mass / np.bincount(group, mass)[group], (group, np.arange(len(group)))))

    def gravity(points: np.ndarray) -> np.ndarray:
        return to_community * ((averaging @ points)[group] - points) - to_middle * points

    start = _community_centres(weights, mass, group, to_middle, random)[group]
    start += 0.3 * np.sqrt(np.bincount(group, mass))[group] * _scatter(len(drawn), random)
    return _fit(relax(start, weights, mass, gravity), mass)


def _among(places: np.ndarray, fresh: np.ndarray, group: np.ndarray) -> np.ndarray:
    """`places` with its gaps filled: a new node lies among the old ones as it does in a `fresh` layout."""
    new = np.isnan(places)
    old = np.flatnonzero(~new)
    filled = places.copy()
    for number in np.unique(group[new]):
        joining, fellows = new & (group == number), old[group[old] == number]
        if len(fellows):
            # Each new node keeps its offset from the nearest old members of its community.
            nearness = 1 / (1 + np.abs(fresh[joining, None] - fresh[fellows])) ** 3
            shift = (nearness * (places - fresh)[fellows]).sum(axis=1) / nearness.sum(axis=1)
        else:
            shift = _emptiest_spot(filled[~np.isnan(filled)]) - fresh[joining].mean()
        filled[joining] = fresh[joining] + shift
    return filled


def _emptiest_spot(points: np.ndarray) -> complex:
    spots = (np.linspace(0, WIDTH, 25) + 1j * np.linspace(0, HEIGHT, 18)[:, None]).ravel()
    return spots[np.abs(spots[:, None] - points).min(axis=1).argmax()]


def check_layout(options: MapOptions) -> None:
    if options.layout not in get_args(Layout):
        raise UserError(f"The layout must be {' or '.join(get_args(Layout))}, not {options.layout!r}.")
    if not 2 <= options.max_drawn <= MAX_DRAWN:
        raise UserError(f"A picture can show from 2 to {MAX_DRAWN:,} nodes, not {options.max_drawn:,}.")


def _radii(strength: np.ndarray) -> np.ndarray:
    """Radii that grow with the root of the weighted degree, from a floor that keeps every node visible."""
    relative = 0.12 + 0.88 * np.sqrt(strength / strength.max())
    fitting = np.sqrt(_INKED_SHARE * WIDTH * HEIGHT / (np.pi * (relative**2).sum()))
    return relative * min(fitting, _LARGEST_RADIUS)


def _scatter(count: int, random: np.random.Generator) -> np.ndarray:
    return random.normal(size=count) + 1j * random.normal(size=count)


def _balanced(weights: sparse.csr_array, mass: np.ndarray, group: np.ndarray) -> sparse.csr_array:
    """Weights under which each community fills an area in proportion to its nodes' sizes.

    Under plain LinLog, hubs pile up in the middle of a community and small communities shrink to dots.
    """
    if not weights.nnz:
        return weights
    weights = weights.sqrt()
    for _ in range(3):
        weights = _scaled(weights, mass / np.maximum(weights.sum(axis=1), 1e-300))
    inner = inner_links(weights, group)
    # Nodes of total mass m, tied by a total weight w, settle at distances of about m * m / w.
    wanted = _COHESION * np.bincount(group, mass) ** 1.5
    factor = wanted / np.maximum(np.bincount(group, inner.sum(axis=1)), 1e-300)
    between = _scaled(weights - inner, np.minimum(factor, 1)[group])
    return (_scaled(inner, factor[group]) + _PULL_BETWEEN * between).tocsr()


def _scaled(weights: sparse.csr_array, factor: np.ndarray) -> sparse.csr_array:
    """Each weight times the geometric mean of the factors of its two ends."""
    roots = sparse.diags_array(np.sqrt(factor))
    return (roots @ weights @ roots).tocsr()


def _community_centres(
    weights: sparse.csr_array, mass: np.ndarray, group: np.ndarray, pull: float, random: np.random.Generator
) -> np.ndarray:
    """The least tangled of a few layouts of the communities themselves."""
    between, masses = contract(weights, group), np.bincount(group, mass)
    links = between.tocoo()
    tries = [
        relax(_scatter(len(masses), random) / 2, between, masses, lambda points: -pull * points)
        for _ in range(4 if len(masses) <= 100 else 1)
    ]
    return min(tries, key=lambda points: (links.data * np.abs(points[links.row] - points[links.col])).sum())


def _fit(points: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """`points` turned to lie along the x axis, and stretched a little to fill the frame."""
    points = points - (points * mass).sum()
    points *= np.exp(-0.5j * np.angle((mass * points**2).sum()))
    x_scale, y_scale = WIDTH / np.ptp(points.real), HEIGHT / max(np.ptp(points.imag), 1e-9)
    x, y = points.real * min(x_scale, 1.4 * y_scale), points.imag * min(x_scale, y_scale)
    return x - x.min() + 1j * (y - y.min())


def _place_undrawn(
    points: np.ndarray, weights: sparse.csr_array, community: np.ndarray, random: np.random.Generator
) -> None:
    """Put each node that has no place near its community's placed neighbours, or else on the rim."""
    inner = inner_links(weights, community)
    placed = ~np.isnan(points)
    middle = points[placed].mean()
    rim = 1.05 * np.abs(points[placed] - middle).max()
    offsets = 6 * _scatter(len(points), random)
    for _ in range(100):
        pull = inner @ placed.astype(float)
        if not (reached := (pull > 0) & ~placed).any():
            break
        points[reached] = (inner @ np.nan_to_num(points))[reached] / pull[reached] + offsets[reached]
        placed |= reached
    angles = random.uniform(0, 2 * np.pi, community.max() + 1)[community]
    points[~placed] = (middle + rim * np.exp(1j * angles) + offsets)[~placed]
