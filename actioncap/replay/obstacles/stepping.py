"""The compiled loops of the path optimiser's Gauss-Newton step. Twists are as `pose_with_twists` gives them."""

import numpy as np

from actioncap.compiling import compiled, inner


@compiled
def pulls(
    twists: np.ndarray,
    bones: np.ndarray,
    points: np.ndarray,
    wants: np.ndarray,
    slack: float,
    excess: np.ndarray,
    give: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's Hessian (n, freedoms, freedoms) and gradient (n, freedoms) for its tethers and its bounds.

    Points (n, p, 3) on bones (p,) want to move by `wants` (n, p, 3), and freedoms are `excess` beyond their bounds.
    """
    samples, freedoms = excess.shape
    hessians, gradients = np.zeros((samples, freedoms, freedoms)), np.empty((samples, freedoms))
    slopes = np.empty(freedoms)
    for i in range(samples):
        for f in range(freedoms):
            hessians[i, f, f], gradients[i, f] = (excess[i, f] != 0) / give**2, excess[i, f] / give**2
        for j in range(len(bones)):
            for axis in range(3):
                for f in range(freedoms):
                    slopes[f] = _speed(twists[i, bones[j]], f, points[i, j], axis) / slack
                _add_term(slopes, wants[i, j, axis] / slack, hessians[i], gradients[i])
    return hessians, gradients


@compiled
def add_pushes(
    twists: np.ndarray,
    bones: np.ndarray,
    against: int,
    points: np.ndarray,
    directions: np.ndarray,
    wants: np.ndarray,
    deviation: float,
    hessians: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Add to each sample's Gauss-Newton terms for points (n, s, 3) on bones (s,) that want to go along directions.

    They want to go by `wants` (n, s), where that isn't zero, relative to the bone `against`, or with -1 to the scene.
    """
    slopes, wrench = np.empty(twists.shape[3]), np.empty(6)
    for i in range(points.shape[0]):
        for j in range(points.shape[1]):
            if wants[i, j] == 0:
                continue
            for a in range(3):
                b, c = (a + 1) % 3, (a + 2) % 3
                wrench[a] = directions[i, j, a]
                wrench[3 + a] = points[i, j, b] * directions[i, j, c] - points[i, j, c] * directions[i, j, b]
            own, other = twists[i, bones[j]], twists[i, against]
            for f in range(len(slopes)):
                slope = 0.0
                for a in range(6):
                    slope += wrench[a] * (own[a, f] - (against >= 0) * other[a, f])
                slopes[f] = slope / deviation
            _add_term(slopes, wants[i, j] / deviation, hessians[i], gradients[i])


@compiled
def normal_equations(
    basis: np.ndarray,
    stiffness: np.ndarray,
    ease: np.ndarray,
    weights: np.ndarray,
    hessians: np.ndarray,
    gradients: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Sum the samples' terms over a spline's basis (n, knots), and add those of the bend itself.

    Gives the upper triangle of the Hessian, whose rows go by knot and then by freedom, and the gradient of the weights.
    """
    knots, freedoms = weights.shape
    system, gradient = np.zeros((weights.size, weights.size)), np.zeros((knots, freedoms))
    flat, block = hessians.reshape(len(basis), -1), np.empty(freedoms * freedoms)
    for k in range(knots):
        for f in range(freedoms):
            for i in range(len(basis)):
                gradient[k, f] += basis[i, k] * gradients[i, f]
            for other in range(knots):
                gradient[k, f] += stiffness[k, other] * weights[other, f] / ease[f] ** 2
        for other in range(k, knots):
            block.fill(0.0)
            for i in range(len(basis)):
                share = basis[i, k] * basis[i, other]
                for entry in range(len(block)):
                    block[entry] += share * flat[i, entry]
            for f in range(freedoms):
                block[f * freedoms + f] += stiffness[k, other] / ease[f] ** 2
                for g in range(freedoms):
                    system[k * freedoms + f, other * freedoms + g] = block[f * freedoms + g]
    return system, gradient


@compiled
def furthest_move(twists: np.ndarray, bone: int, points: np.ndarray, changes: np.ndarray) -> float:
    """Along any axis, of the first of the points (n, p, 3), which is on a bone, for small changes (n, freedoms)."""
    furthest = 0.0
    for i in range(len(changes)):
        for axis in range(3):
            move = 0.0
            for f in range(changes.shape[1]):
                move += changes[i, f] * _speed(twists[i, bone], f, points[i, 0], axis)
            furthest = max(furthest, abs(move))
    return furthest


@inner
def _speed(twist: np.ndarray, freedom: int, point: np.ndarray, axis: int) -> float:
    b, c = (axis + 1) % 3, (axis + 2) % 3
    return twist[axis, freedom] + twist[3 + b, freedom] * point[c] - twist[3 + c, freedom] * point[b]


@inner
def _add_term(slopes: np.ndarray, want: float, hessian: np.ndarray, gradient: np.ndarray) -> None:
    for f in range(len(slopes)):
        gradient[f] -= slopes[f] * want
        for g in range(len(slopes)):
            hessian[f, g] += slopes[f] * slopes[g]
