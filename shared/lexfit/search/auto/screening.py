"""Judge every MERGE of a base with a pool member at once, and add the best, one after another.

With Q an orthonormal basis of the kept columns and r the residual, adding the column c = b * m,
with every coefficient refitted, lowers the squared error by (c·r)² / (c·c - |Q c|²). For all
bases b and members m, those inner products are matrix products, and no c is ever built.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.formula.dispatch import CODES, apply
from lexfit.formula.linear import dot, factorise, solve
from lexfit.search.auto.derivation import PRODUCT, SPARE, Pool, inner_block
from lexfit.search.auto.refining import OWN_COLUMNS, refine

Singles = NDArray[np.float32]

_KINDS, _LOG = len(CODES) - PRODUCT, CODES["log"]
_SINGLE_NOISE = 3e-6  # the share of c·c below which single precision cannot see what is new in c


class Picks(NamedTuple):
    """MERGEs, each a base and a member of the pool, with the column that the two make."""

    pairs: Ints  # (picks, 2)
    columns: Floats
    errors: Floats  # the mean squared residual that each leaves


class Bases(NamedTuple):
    values: Floats  # (bases, rows)
    costs: Floats


@kernel
def best_merges(
    kept: Floats, target: Floats, bases: Bases, pool: Pool, price: float, most: int, rivals: int
) -> tuple[Picks, Picks, int]:
    """Add up to `most` columns, each the one with the lowest log(error) + price * cost.

    Return that chain; the rivals for its first place, each the best of a family of blocks; and the
    passes that fitting took. Arrays of columns are (columns, rows).
    """
    rows, members = len(target), len(pool.costs) - SPARE
    columns, residual = np.empty((OWN_COLUMNS + len(kept) + most + 1, rows)), target.copy()
    basis, rank = columns[OWN_COLUMNS:], 0
    for column in kept:
        _copy(column, basis[rank])
        rank += _extend(basis, rank, residual)

    values = _logarithms(pool.values[:members]) if pool.logs else pool.values[:members]
    single_bases, single_pool = _singles(bases.values), _singles(values)
    novel = np.dot(single_bases * single_bases, (single_pool * single_pool).T)  # c·c - |Q c|²
    noise = np.float32(_SINGLE_NOISE) * novel
    base_odds, member_odds = np.exp(price * bases.costs), np.exp(price * pool.costs)
    families = _families(pool, members)

    chain, first = _new_picks(most, rows), _new_picks(rivals, rows)
    later = _new_picks(2, rows)
    made, counted, spare, passes = 0, 0, members, 0
    squares = dot(residual, residual)
    while made < most and 1e-27 * rows < squares < np.inf:
        basis[rank] = residual / np.sqrt(squares)
        products = np.dot(_pairings(basis[counted : rank + 1], single_bases), single_pool.T)
        shortlist = _shortlist(products, novel, noise, base_odds, member_odds, families)
        picks, counted, best, lowest = later if made else first, rank, -1, np.inf
        for i, (base, member) in enumerate(shortlist[: len(picks.errors)]):
            odds = base_odds[base] * member_odds[member]
            if pool.kinds[member] == PRODUCT or spare + 2 > len(pool.costs):
                _multiply(bases.values[base], values[member], picks.columns[i])
            else:
                _copy(bases.values[base], columns[0])
                own = columns[: OWN_COLUMNS + rank]
                passes += refine(pool, member, spare, own, residual, picks.columns[i])
                member, spare = spare, spare + 2
            picks.pairs[i, 0], picks.pairs[i, 1] = base, member
            _copy(picks.columns[i], basis[rank])
            if _orthonormalise(basis, rank):
                left = max(squares - dot(basis[rank], residual) ** 2, 1e-14 * squares)
                picks.errors[i] = left / rows
                if left * odds < lowest:
                    best, lowest = i, left * odds
        if best < 0:
            break
        chain.pairs[made, 0], chain.pairs[made, 1] = picks.pairs[best, 0], picks.pairs[best, 1]
        _copy(picks.columns[best], chain.columns[made])
        _copy(picks.columns[best], basis[rank])
        rank += _extend(basis, rank, residual)
        squares = dot(residual, residual)
        chain.errors[made] = squares / rows
        made += 1
    return Picks(chain.pairs[:made], chain.columns[:made], chain.errors[:made]), first, passes


@kernel
def _new_picks(count: int, rows: int) -> Picks:
    return Picks(np.zeros((count, 2), np.int64), np.empty((count, rows)), np.full(count, np.inf))


@kernel
def _families(pool: Pool, members: int) -> Ints:
    """Blocks are of one family if they apply the same functions, and to sums or not alike."""
    families, numbers, count = np.empty(members, np.int64), np.full((_KINDS, _KINDS, 2), -1), 0
    for member in range(members):
        inner = inner_block(pool, member)
        within = pool.kinds[inner] - PRODUCT if inner >= 0 else 0
        key = pool.kinds[member] - PRODUCT, within, int(pool.numbers[member, 1] != 0)
        if numbers[key] < 0:
            numbers[key], count = count, count + 1
        families[member] = numbers[key]
    return families


@kernel
def _logarithms(values: Floats) -> Floats:
    logs, flat = np.empty_like(values), values.ravel()
    apply(_LOG, flat, flat, logs.ravel())
    return logs


@kernel
def regress(columns: Floats, target: Floats) -> Floats:
    """Least-squares coefficients, with 0 for a column that the ones before it already give."""
    count = len(columns)
    gram, moments, out = np.empty((count, count)), np.empty(count), np.empty(count)
    for i in range(count):
        moments[i] = dot(columns[i], target)
        for j in range(i + 1):
            gram[i, j] = dot(columns[i], columns[j])
    factorise(gram, count, gram)
    solve(gram, count, moments, out)
    return out


@kernel
def _singles(columns: Floats) -> Singles:
    """Each column at length 1 in single precision, or zeros if it is not finite."""
    singles = np.zeros(columns.shape, np.float32)
    for i in range(len(columns)):
        column, out = columns[i], singles[i]
        squares = dot(column, column)
        if 0 < squares < np.inf:
            scale = 1 / np.sqrt(squares)
            for row in range(len(column)):
                value = column[row] * scale
                out[row] = value if abs(value) > 1e-8 else 0.0  # Subnormal products are slow.
    return singles


@kernel
def _pairings(directions: Floats, bases: Singles) -> Singles:
    out = np.empty((len(directions) * len(bases), bases.shape[1]), np.float32)
    for i in range(len(directions)):
        for j in range(len(bases)):
            direction, base, pairing = directions[i], bases[j], out[i * len(bases) + j]
            for row in range(len(base)):
                pairing[row] = direction[row] * base[row]
    return out


@kernel
def _shortlist(
    products: Singles,
    novel: Singles,
    noise: Singles,
    base_odds: Floats,
    member_odds: Floats,
    families: Ints,
) -> Ints:
    """Take the new directions' parts off `novel`, and rank the best pair of each family."""
    count, members = novel.shape
    best, lowest = np.zeros((members, 2), np.int64), np.full(members, np.inf)
    scores = np.empty(members)
    for base in range(count):
        rest, floor, along = novel[base], noise[base], products[len(products) - count + base]
        for direction in range(len(products) // count - 1):
            part = products[direction * count + base]
            for member in range(members):
                rest[member] -= part[member] * part[member]
        for member in range(members):
            gain = along[member] * along[member] / (abs(rest[member]) + floor[member])
            scores[member] = (1.001 - gain) * base_odds[base] * member_odds[member]
        for member in range(members):
            family = np.uint64(families[member])
            if scores[member] < lowest[family]:
                best[family, 0], best[family, 1], lowest[family] = base, member, scores[member]
    ranked, found, known = np.empty_like(best), 0, lowest[: families.max() + 1]
    while known.min() < np.inf:
        top = np.argmin(known)
        ranked[found, 0], ranked[found, 1], known[top] = best[top, 0], best[top, 1], np.inf
        found += 1
    return ranked[:found]


@step
def _extend(basis: Floats, rank: int, residual: Floats) -> bool:
    """Take basis[rank] into the basis and out of the residual, unless it adds nothing."""
    if not _orthonormalise(basis, rank):
        return False
    _subtract(residual, dot(basis[rank], residual), basis[rank])
    return True


@step
def _orthonormalise(basis: Floats, rank: int) -> bool:
    column = basis[rank]
    before = dot(column, column)
    for i in range(rank):
        _subtract(column, dot(basis[i], column), basis[i])
    after = dot(column, column)
    if not 1e-16 * before < after < np.inf:
        return False
    scale = 1 / np.sqrt(after)
    for row in range(len(column)):
        column[row] *= scale
    return True


@step
def _subtract(column: Floats, share: float, direction: Floats) -> None:
    for row in range(len(column)):
        column[row] -= share * direction[row]


@step
def _multiply(a: Floats, b: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = a[row] * b[row]


@step
def _copy(column: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = column[row]
