"""Derive (the paper's Algorithm 1), as a kernel that runs a batch of derivations."""

from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import inlined, kernel, step
from lexfit.search.mgp.merge import (
    BINARY,
    INCOMPLETE,
    SEMANTIC,
    UNARY,
    Builder,
    Object,
    is_function,
    merge,
)
from lexfit.search.mgp.semantics import Records, Semantics, beats, is_under
from lexfit.search.streams import Stream, below, open_stream, uniform

COMPOSITION = ("total", "atomic", "operator", "incomplete", "semantic")


class Numeration(NamedTuple):
    """What each workspace of a round starts from."""

    categories: Ints  # (atoms, 2): each operator atom is drawn from codes[first : first + count]
    codes: Ints
    variables: int  # how many are drawn
    inputs: int  # The first nodes are the variables.
    seeds: Ints  # the nodes of the archives' members, and of the best object so far
    known: int  # how many nodes those take up


class Batch(NamedTuple):
    seed: int
    stage: int
    first: int  # derivation
    stop: int
    record: float  # the error to get under
    keep_all: bool  # whether to report objects that set no record too


@kernel
def derive_batch(
    builder: Builder, numeration: Numeration, batch: Batch, composition: Ints
) -> tuple[Floats, Ints, Ints]:
    """Run the derivations, and report on semantic objects in the order that they were made.

    Return a row for each (its derivation, its size, and its error if that set a record), all their
    postfix codes end to end, and each derivation's count of merges. `composition` is empty, or
    has a row to fill for the start and for each step.
    """
    semantics, record = builder.semantics, batch.record
    entries = len(numeration.categories) + numeration.variables + len(numeration.seeds)
    room = entries + builder.rules.steps  # An elite that merges with its own part adds an entry.
    workspace, made = np.empty((room, 4), np.int64), np.empty(builder.rules.steps, np.int64)
    merges = np.empty(batch.stop - batch.first, np.int64)
    kept, codes = np.empty((0, 3)), np.empty(0, np.int64)
    objects = written = 0
    for derivation in range(batch.first, batch.stop):
        open_stream(builder.stream, batch.seed, batch.stage, derivation)
        builder.free[0], builder.free[1] = numeration.known, numeration.known + 1
        _fill(workspace, numeration, builder.stream)
        steps = _derive(builder, workspace, entries, made, composition)
        merges[derivation - batch.first] = steps
        for node in made[:steps]:
            is_record = node >= 0 and is_under(semantics, node, record)
            if is_record:
                record = semantics.nodes[node].error
            if is_record or (node >= 0 and batch.keep_all):
                size = semantics.nodes[node].size
                if objects == len(kept):
                    kept = np.concatenate((kept, np.empty((objects + 16, 3))))
                if written + size > len(codes):
                    codes = np.concatenate((codes, np.empty(written + size, np.int64)))
                kept[objects, 0], kept[objects, 1] = derivation, size
                kept[objects, 2] = record if is_record else np.inf
                _write(semantics, node, codes[written : written + size])
                objects, written = objects + 1, written + size
    return kept[:objects], codes[:written], merges


@step
def _fill(workspace: Ints, numeration: Numeration, stream: Stream) -> None:
    categories, seeds = numeration.categories, numeration.seeds
    for atom in range(len(categories)):
        code = numeration.codes[categories[atom, 0] + below(stream, categories[atom, 1])]
        _put(workspace, atom, Object(UNARY if is_function(code) else BINARY, -1, 1 << code, 0))
    atoms = len(categories) + numeration.variables
    for atom in range(len(categories), atoms):
        _put(workspace, atom, Object(SEMANTIC, below(stream, numeration.inputs), 0, 0))
    for seed in range(len(seeds)):
        _put(workspace, atoms + seed, Object(SEMANTIC, seeds[seed], 0, 1))


@step
def _derive(builder: Builder, workspace: Ints, entries: int, made: Ints, composition: Ints) -> int:
    """One derivation. Note each merge's expression in `made`, or -1, and return their count."""
    semantics, rules, stream, _ = builder
    elitist = rules.elitist_survival or rules.elitist_selection > 0
    elite = _elite_of(semantics, workspace[:entries]) if elitist else -1
    for merges in range(rules.steps + 1):
        if len(composition):
            _count(workspace[:entries], composition[merges])
        if merges == rules.steps or entries < 2:
            break
        favoured = rules.elitist_selection > 0 and uniform(stream) < rules.elitist_selection
        first = elite if favoured and elite >= 0 else below(stream, entries)
        left, second = _get(workspace, first), -1
        if rules.external_merge < 1 and _has_parts(semantics.nodes, left):
            external = uniform(stream) < rules.external_merge
        else:
            external = True
        if external:
            second = below(stream, entries - 1)
            second += second >= first
            right = _get(workspace, second)
        else:
            right = _part_of(semantics.nodes, left, stream)
        new = merge(builder, left, right)
        made[merges] = new.node if new.kind == SEMANTIC else -1

        deposed = not rules.elitist_survival and elite >= 0 and elite in (first, second)
        for entry in (max(first, second), min(first, second)):
            if entry >= 0 and (entry != elite or deposed):  # The last entry fills the gap.
                entries -= 1
                _put(workspace, entry, _get(workspace, entries))
                elite = entry if elite == entries else elite
        _put(workspace, entries, new)
        entries += 1
        if deposed:
            elite = _elite_of(semantics, workspace[:entries])
        elif elitist and _displaces(semantics, workspace, entries - 1, elite):
            elite = entries - 1
    return merges


@step
def _elite_of(semantics: Semantics, workspace: Ints) -> int:
    """The first entry with the lowest finite error, or -1."""
    elite = -1
    for entry in range(len(workspace)):
        if _displaces(semantics, workspace, entry, elite):
            elite = entry
    return elite


@inlined
def _displaces(semantics: Semantics, workspace: Ints, entry: int, elite: int) -> bool:
    challenger = _get(workspace, entry)
    if challenger.kind != SEMANTIC:
        return False
    if elite < 0:
        return is_under(semantics, challenger.node, np.inf)
    return beats(semantics, challenger.node, _get(workspace, elite).node)


@inlined
def _has_parts(nodes: Records, whole: Object) -> bool:
    return whole.kind == INCOMPLETE or (whole.kind == SEMANTIC and nodes[whole.node].size > 1)


@inlined
def _part_of(nodes: Records, whole: Object, stream: Stream) -> Object:
    """For internal MERGE: any expression inside an object, each as likely as another."""
    node, itself = whole.node, int(whole.kind == SEMANTIC)
    place = itself + below(stream, nodes[node].size - itself)  # in prefix order
    while place:
        left, right = nodes[node].left, nodes[node].right
        place -= 1
        node, place = (
            (left, place) if place < nodes[left].size else (right, place - nodes[left].size)
        )
    return Object(SEMANTIC, node, 0, 1)


@inlined
def _get(workspace: Ints, i: int) -> Object:
    return Object(workspace[i, 0], workspace[i, 1], workspace[i, 2], workspace[i, 3])


@inlined
def _put(workspace: Ints, i: int, entry: Object) -> None:
    workspace[i, 0], workspace[i, 1], workspace[i, 2], workspace[i, 3] = entry


@step
def _count(workspace: Ints, counts: Ints) -> None:
    """Fill in one row of COMPOSITION. An atom also counts as an operator or a semantic object."""
    counts[0] = len(workspace)
    for i in range(len(workspace)):
        entry = _get(workspace, i)
        counts[1] += entry.depth == 0
        counts[2] += entry.kind >= BINARY
        counts[3] += entry.kind == INCOMPLETE
        counts[4] += entry.kind == SEMANTIC


@step
def _write(semantics: Semantics, root: int, codes: Ints) -> None:
    """An expression's codes in postfix order, written from the last."""
    pending, depth = semantics.pending, 1
    pending[0] = root
    for place in range(len(codes) - 1, -1, -1):
        depth -= 1
        node = semantics.nodes[pending[depth]]
        codes[place] = node.code
        if node.code >= 0:
            pending[depth], pending[depth + 1] = node.left, node.right
            depth += 1 if is_function(node.code) else 2
