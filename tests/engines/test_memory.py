import time

import numpy as np

from sim.engines import memory


def test_a_column_keeps_its_values_after_the_rest_of_its_table_has_gone():
    table = memory.room(2**22 + 5, threads=2)
    first, last = table[:1000], table[-1000:].view(np.int8)
    first[:], last[:] = 7, 3
    memory.fetch(last[1:])
    del table
    time.sleep(0.02)  # pages are given back by other threads
    assert set(first) == {7}
    assert set(last) == {3}


def test_giving_a_table_back_leaves_its_neighbours_alone():
    before, table, after = (memory.room(2**22 + 5, threads=3) for _ in range(3))
    for each in (before, table, after):
        each[:1000] = each[-1000:] = 9
    del table, each
    time.sleep(0.02)
    assert all(set(each[:1000]) | set(each[-1000:]) == {9} for each in (before, after))
