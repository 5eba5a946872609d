"""A glTF file's nodes and the mesh that they move, as arrays in the file's own axes and units."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from actioncap.geometry.transforms import apply
from actioncap.gltf.document import Document, node_matrix

MOST_NODES, MOST_LEVELS, MOST_VERTICES = 5000, 100, 2_000_000
_TRIANGLES = 4


@dataclass(frozen=True, eq=False)
class Tree:
    names: list[str]
    children: list[list[int]]
    parents: np.ndarray  # (nodes,), -1 for a root
    order: list[int]  # the nodes of the scene, parents first
    local: np.ndarray  # (nodes, 4, 4) at rest, with any scale

    def line(self, node: int) -> list[int]:
        """From its root down to a node."""
        return [*self.line(self.parents[node]), int(node)] if node >= 0 else []

    def between(self, top: int, node: int) -> list[int]:
        """Down to a node, from just below one of its ancestors."""
        return self.line(node)[len(self.line(top)) :]

    def below(self, node: int) -> list[int]:
        """A node and all that hangs from it, parents first."""
        return [node, *(each for child in self.children[node] for each in self.below(child))]

    def fork(self, nodes: Iterable[int]) -> int:
        """The lowest node that has all of these at or below it, or -1."""
        shared = [level[0] for level in zip(*map(self.line, nodes), strict=False) if len(set(level)) == 1]
        return shared[-1] if shared else -1

    def posed(self, rotations: dict[int, np.ndarray]) -> np.ndarray:
        """World matrices (nodes, 4, 4), with some nodes turned to given world rotations and the rest as they rest."""
        world = self.local.copy()
        for node in self.order:
            if self.parents[node] >= 0:
                world[node] = world[self.parents[node]] @ world[node]
            if node in rotations:
                world[node, :3, :3] = rotations[node] * np.linalg.norm(world[node, :3, :3], axis=0)
        return world


@dataclass(frozen=True, eq=False)
class Armature(Tree):
    """In the pose that the mesh was bound in, which need not be the one that the nodes rest in."""

    bound: np.ndarray  # (nodes, 4, 4) world matrices
    vertices: np.ndarray  # (v, 3); none for a bare skeleton
    faces: np.ndarray  # (f, 3)
    weights: sparse.csr_array  # (v, nodes)
    skinned: np.ndarray  # (nodes,) whether a skin has weight on each; a rigid mesh on a node doesn't count

    @property
    def places(self) -> np.ndarray:
        return self.bound[:, :3, 3]

    @cached_property
    def carried(self) -> np.ndarray:
        """(nodes,) how many vertices move with each node. In a bare skeleton every bone counts as one."""
        totals = self.weights.sum(axis=0) if len(self.vertices) else np.ones(len(self.names))
        for node in reversed(self.order):
            totals[node] += totals[self.children[node]].sum()
        return totals

    def live_children(self, node: int) -> list[int]:
        """Without the markers, sockets and handles that move nothing."""
        return [child for child in self.children[node] if self.carried[child] > 0]

    def flesh(self, node: int) -> np.ndarray:
        """The vertices (n, 3) that mostly go with a node or what hangs from it."""
        return self.vertices[self.weights[:, self.below(node)].sum(axis=1) > 0.5]

    def outline(self, node: int) -> np.ndarray:
        """Its flesh, or in a bare skeleton the places of its bones."""
        return self.flesh(node) if len(self.vertices) else self.places[self.below(node)]

    def part(self, nodes: Iterable[int]) -> "Armature":
        """With only the vertices that go wholly with these nodes."""
        kept = self.weights[:, list(nodes)].sum(axis=1) > 0.999
        faces = (np.cumsum(kept) - 1)[self.faces[kept[self.faces].all(axis=1)]]
        return replace(self, vertices=self.vertices[kept], faces=faces, weights=self.weights[np.flatnonzero(kept)])

    def moved(self, matrix: np.ndarray) -> "Armature":
        return replace(self, bound=matrix @ self.bound, vertices=apply(matrix, self.vertices))


def read_armature(file: Document) -> Armature:
    tree = _tree(file)
    bound = _bind_pose(file, tree)
    vertices, faces, weights = [np.zeros((0, 3))], [np.zeros((0, 3), int)], [sparse.csr_array((0, len(bound)))]
    skinned = np.zeros(len(bound), bool)
    for node, attributes, triangles in _meshes(file, tree):
        start, points = sum(map(len, vertices)), file.array(attributes["POSITION"]).astype(float)
        if start + len(points) > MOST_VERTICES:
            raise ValueError(f"it has more than {MOST_VERTICES} vertices")
        if "skin" in file.nodes[node] and "JOINTS_0" in attributes:
            joints, unbind = skin_of(file, file.nodes[node]["skin"])
            slots, shares = influences(file, attributes)
            skinned[joints[slots[shares > 0]]] = True
        else:
            joints, unbind = np.array([node]), np.eye(4)
            slots, shares = np.zeros((len(points), 1), int), np.ones((len(points), 1))
        moves, rows = bound[joints] @ unbind, np.indices(slots.shape)[0].ravel()
        moved = [share[:, None] * apply(moves[slot], points) for slot, share in zip(slots.T, shares.T, strict=True)]
        vertices.append(np.sum(moved, axis=0))
        faces.append(start + np.arange(len(points))[triangles])
        weights.append(sparse.csr_array((shares.ravel(), (rows, joints[slots].ravel())), (len(points), len(bound))))
    if not all(np.isfinite(values).all() for values in (bound, *vertices)):
        raise ValueError("some of its numbers are not finite")
    mesh = np.vstack(vertices), np.vstack(faces), sparse.vstack(weights, format="csr")
    return Armature(tree.names, tree.children, tree.parents, tree.order, tree.local, bound, *mesh, skinned)


def _tree(file: Document) -> Tree:
    if not 0 < len(file.nodes) <= MOST_NODES:
        raise ValueError(f"it has {len(file.nodes)} nodes, and a rig has 1 to {MOST_NODES}")
    children = [list(node.get("children", ())) for node in file.nodes]
    parents, order, level = np.full(len(children), -1), list[int](), list(file.roots)
    for _ in range(MOST_LEVELS):
        order += level
        if len(set(order)) < len(order) or min(order, default=0) < 0:
            raise ValueError("its nodes don't form a tree")
        for node in level:
            parents[children[node]] = node
        level = [child for node in level for child in children[node]]
    if level:
        raise ValueError(f"its nodes nest deeper than {MOST_LEVELS}")
    names = [str(node.get("name") or f"node_{index}") for index, node in enumerate(file.nodes)]
    return Tree(names, children, parents, order, np.array([*map(node_matrix, file.nodes)]))


def _bind_pose(file: Document, tree: Tree) -> np.ndarray:
    """The largest skin's bind rotations on the nodes' own bone lengths. Its places and scales may hide quantisation."""
    rest, skins = tree.posed({}), [skin_of(file, index) for index in range(len(file.json.get("skins", ())))]
    if not skins:
        return rest
    joints, unbind = max(skins, key=lambda skin: len(skin[0]))
    left, _, right = np.linalg.svd(unbind[:, :3, :3])
    rotations = np.swapaxes(left @ right, 1, 2)
    if (np.linalg.det(rotations) * np.linalg.det(rest[joints]) <= 0).any() or np.allclose(unbind, np.eye(4)):
        return rest
    return tree.posed(dict(zip(joints.tolist(), rotations, strict=True)))


def skin_of(file: Document, index: int) -> tuple[np.ndarray, np.ndarray]:
    """Its nodes (joints,) and their inverse bind matrices (joints, 4, 4)."""
    skin = file.json["skins"][index]
    joints = np.array(skin["joints"])
    if "inverseBindMatrices" not in skin:
        return joints, np.tile(np.eye(4), (len(joints), 1, 1))
    return joints, file.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(joints)].swapaxes(1, 2).astype(float)


def _meshes(file: Document, tree: Tree) -> Iterator[tuple[int, dict[str, int], np.ndarray]]:
    """Each set of vertices in the scene: its node, its attributes and its triangles (f, 3)."""
    for node in (node for node in tree.order if "mesh" in file.nodes[node]):
        shared: dict[int, tuple[dict[str, int], list[np.ndarray]]] = {}
        for primitive in file.json["meshes"][file.nodes[node]["mesh"]]["primitives"]:
            attributes = primitive["attributes"]
            if primitive.get("mode", _TRIANGLES) == _TRIANGLES and "POSITION" in attributes:
                indexed = "indices" in primitive
                corners = (
                    file.array(primitive["indices"]) if indexed else np.arange(len(file.array(attributes["POSITION"])))
                )
                shared.setdefault(attributes["POSITION"], (attributes, []))[1].append(corners.reshape(-1, 3))
        yield from ((node, attributes, np.vstack(faces)) for attributes, faces in shared.values())


def influences(file: Document, attributes: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex, indices into its skin's joints, and weights that add up to one."""
    sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
    slots, shares = (np.hstack([file.array(attributes[kind + n]) for n in sets]) for kind in ("JOINTS", "WEIGHTS"))
    return np.where(shares > 0, slots, 0), shares / np.maximum(shares.sum(axis=1, keepdims=True, dtype=float), 1e-9)
