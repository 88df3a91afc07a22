"""What the kernels trust cannot be replaced: a Network, a Packed and a table of counts."""

import copy
import pickle

import networkx as nx
import numpy as np
import pytest

import ddslearn as dds

ROWS = [[0, 1, None], [1, 1, 0]]
STATE = {
    "Network": "labels indptr indices degrees schedule work audiences matrix max_degree",
    "Packed": "words known shape",
    "Counts": "network table size starts layout stack observed",
}
COPIES = {
    "itself": lambda item: item,
    "copy": copy.copy,
    "deep copy": copy.deepcopy,
    "pickle": lambda item: pickle.loads(pickle.dumps(item)),
}


def examples():
    network = dds.Network(nx.path_graph("abc"))
    counts = dds.count(network, ROWS, ROWS)
    return {"Network": network, "Packed": dds.pack(ROWS, list("abc")), "Counts": counts}


def refused(change, *arguments):
    try:
        change(*arguments)
    except AttributeError:
        return True
    return False


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("kind", STATE)
def test_state_cannot_be_replaced_or_deleted(kind, how):
    item = COPIES[how](examples()[kind])
    for name in STATE[kind].split():
        assert refused(setattr, item, name, np.arange(3)), name
        getattr(item, name)  # which fills any cache
        assert refused(delattr, item, name), name


@pytest.mark.parametrize("how", COPIES)
def test_arrays_that_kernels_index_by_are_read_only(how):
    network, _, counts = map(COPIES[how], examples().values())
    arrays = [network.indptr, network.indices, network.degrees, network.schedule, network.work]
    for array in *arrays, *network.audiences, counts.starts, counts.table, (counts + counts).table:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 10**6


def test_counts_keep_their_own_copy_of_a_table():
    counts = examples()["Counts"]
    table = counts.table.copy()
    again = dds.Counts(counts.network, table, counts.size)
    table[:] = -1
    assert again == counts


def test_changing_a_networks_matrices_leaves_it_alone():
    network = examples()["Network"]
    network.matrix.indices[:] = network.influences.indices[:] = 10**6
    assert network == examples()["Network"]


def test_new_labels_of_packed_bits_are_checked():
    bits = examples()["Packed"]
    with pytest.raises(ValueError, match="same vertices"):
        bits.labels = list("abcd")
    bits.labels = list("cba")
    assert dds.pack(bits, list("abc")).unpack().tolist() == [row[::-1] for row in ROWS]


def test_packed_bits_share_no_shape_and_no_labels_with_their_maker():
    words, labels = np.zeros((3, 8), np.uint64), list("abc")
    bits = dds.Packed(words, 2, ~words, labels)
    for array in words, bits.words, bits.known:
        array.resize((6, 4))
    labels.append("d")
    bits.labels.append("e")
    assert bits.words.shape == bits.known.shape == (3, 8) and bits.labels == list("abc")
