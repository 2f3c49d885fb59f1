"""Simple implementations of Life, other rules, capture and soups, which the tests compare against.

They share no code with the package. A two-state pattern is a set of (x, y), and a pattern with more
states is a dict from (x, y) to a nonzero state.
"""

import hashlib
from collections import Counter
from itertools import product

SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1)]
AROUND = [step for step in product((-1, 0, 1), repeat=2) if step != (0, 0)]


def picture(*rows):
    """Returns the cells that are drawn as "O" in `rows`."""
    return {(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "O"}


GLIDER = picture(".O.", "..O", "OOO")
BLOCK = picture("OO", "OO")


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def advanced(cells, generations, birth=(3,)):
    """Advances `cells` under the rule with these birth counts, and survival on 2 or 3."""
    for _ in range(generations):
        tally = Counter((x + dx, y + dy) for x, y in cells for dx, dy in AROUND)
        cells = {cell for cell, n in tally.items() if n in ((2, 3) if cell in cells else birth)}
    return cells


def glider_at(generation):
    return moved(advanced(GLIDER, generation % 4), generation // 4, generation // 4)


def flood(cells, starts, steps):
    """Returns the cells that `starts` can reach within `cells`, by the offsets in `steps`."""
    reached, front = set(starts), list(starts)
    while front:
        x, y = front.pop()
        fresh = {(x + dx, y + dy) for dx, dy in steps} & cells - reached
        reached |= fresh
        front += fresh
    return reached


def captured(rows, diagonal):
    """Returns `rows` with every O that cannot reach the edge turned into X."""
    holes = picture(*rows)
    edge = {(x, y) for x, y in holes if x in (0, len(rows[0]) - 1) or y in (0, len(rows) - 1)}
    safe = flood(holes, edge, AROUND if diagonal else SIDES)
    return [
        "".join("O" if (x, y) in safe else "X" for x in range(len(row)))
        for y, row in enumerate(rows)
    ]


def soup(seed, number):
    """Returns Catagolue's C1 soup, which is the bits of a hash in 16 rows of 16."""
    bits = int.from_bytes(hashlib.sha256(f"{seed}{number}".encode()).digest(), "big")
    return {(n % 16, n // 16) for n in range(256) if bits >> (255 - n) & 1}


def shape(cells):
    """Returns a canonical form of `cells` that is the same in any position and orientation."""
    forms = []
    for sx, sy, order in product((1, -1), repeat=3):
        form = [(sx * x, sy * y)[::order] for x, y in cells]
        left, top = map(min, zip(*form, strict=True))
        forms.append(tuple(sorted(moved(form, -left, -top))))
    return min(forms)


APGCODES = {
    shape(BLOCK): "xs4_33",
    shape(picture("OOO")): "xp2_7",
    shape(picture(".OO.", "O..O", ".OO.")): "xs6_696",
    shape(picture(".OO.", "O..O", ".O.O", "..O.")): "xs7_2596",
    shape(picture("OO.", "O.O", ".O.")): "xs5_253",
    shape(picture("OO.", "O.O", ".OO")): "xs6_356",
    shape(picture(".O.", "O.O", ".O.")): "xs4_252",
    shape(picture(".OO.", "O..O", "O..O", ".OO.")): "xs8_6996",
    shape(GLIDER): "xq4_153",
    shape(advanced(GLIDER, 1)): "xq4_153",
}


def counts(ash):
    """Counts the connected groups of cells by apgcode. Only the objects in `APGCODES` are known."""
    ash, found = set(ash), Counter()
    while ash:
        island = flood(ash, [min(ash)], AROUND)
        found[APGCODES[shape(island)]] += 1
        ash -= island
    return found


def state_picture(*rows):
    """Returns the states that are drawn as digits in `rows`. A dot is state 0."""
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    return {cell: int(mark) for cell, mark in marks.items() if mark != "."}


def moved_states(states, dx, dy):
    return {(x + dx, y + dy): state for (x, y), state in states.items()}


def advanced_states(states, generations, rule, reach=1):
    """Advances `states`. `rule` takes a cell's state and a dict of neighbors' states by offset."""
    offsets = [step for step in product(range(-reach, reach + 1), repeat=2) if step != (0, 0)]
    for _ in range(generations):
        near = {(x + dx, y + dy) for x, y in states for dx, dy in offsets} | set(states)
        later = {}
        for x, y in near:
            around = {(dx, dy): states.get((x + dx, y + dy), 0) for dx, dy in offsets}
            later[x, y] = rule(states.get((x, y), 0), around)
        states = {cell: state for cell, state in later.items() if state}
    return states


def wireworld(state, around):
    if state == 3 and list(around.values()).count(1) in (1, 2):
        return 1
    return {0: 0, 1: 2, 2: 3, 3: 3}[state]


def generations_rule(survival, birth, states):
    def rule(state, around):
        count = list(around.values()).count(1)
        if state == 0:
            return int(count in birth)
        return 1 if state == 1 and count in survival else (state + 1) % states

    return rule


def life_history(state, around):
    """The rule LifeHistory, without its boundary state, 6."""
    count = sum(neighbor % 2 for neighbor in around.values())
    if state % 2:
        return state if count in (2, 3) else {1: 2, 3: 4, 5: 4}[state]
    return {0: 1, 2: 1, 4: 3}[state] if count == 3 else state


DRIFT_TABLE = """\
@RULE Drift
@TABLE
n_states:3
neighborhood:oneDimensional
var a={0,1,2}
var b=a
var c=a
a,b,c,b
"""


def drift(_state, around):
    """The rule of `DRIFT_TABLE`: each cell takes the state of its left neighbor."""
    return around[-1, 0]


def half_density_soup(width, height, seed):
    """Returns `Pattern.soup` for density 0.5 and up to 64 columns: a SplitMix64 word per row."""
    cells = set()
    for y in range(height):
        seed = word = (seed + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        word ^= word >> 31
        cells |= {(x, y) for x in range(width) if word >> x & 1}
    return cells
