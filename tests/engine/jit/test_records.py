import ctypes

from secateur.engine.jit.records import Array, Int16, Record, UInt8, shape


class Inner(Record):
    small: UInt8
    large: int


class Outer(Record):
    flag: bool
    grid: Array[Int16] = shape(3, 200)
    inner: Array[Inner] = shape(2)
    last: UInt8


def test_a_quick_view_shares_each_field_with_numpy():
    records = Outer.zeros(1)
    view = Outer.quick_view(records)
    view.flag, view.grid[2][7], view.inner[1].large, view.last = True, -5, 1 << 40, 9
    record = records[0]
    assert (record.flag, record.grid[2, 7], record.last) == (True, -5, 9)
    assert record.inner.tolist() == [(0, 0), (0, 1 << 40)]
    assert ctypes.sizeof(view) == Outer.dtype.itemsize
