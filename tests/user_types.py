"""A user's program, for mypy alone: it is never run.

mypy reports an `ignore` that is not needed, so each marked line must be refused.
"""

import dask.array as da
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp
import zarr

import ddslearn as dds

graph: nx.Graph = nx.Graph([(0, 1)])
array = np.zeros((4, 2), np.uint8)
system = dds.ThresholdSystem(graph, 1)

# GraphLike
dds.Network(nx.MultiDiGraph([("a", "b")]))
dds.Network(sp.csr_array((2, 2)))
dds.Network(sp.coo_matrix((2, 2)))
dds.VERM(dds.Network(graph))
dds.Network("edges.txt")  # type: ignore[arg-type]
dds.Network([(0, 1)])  # type: ignore[arg-type]
dds.VERM(array)  # type: ignore[arg-type]
dds.VERM(system)  # type: ignore[arg-type]

# States
rows = [[0, 1], [1, 1]]
dds.count(graph, array, np.ma.array(array))
dds.count(graph, rows, [[True, None], [1.0, float("nan")]])
dds.count(graph, pd.DataFrame(array), dds.pack(array))
dds.count(graph, da.from_array(array), zarr.create_array({}, data=array))
dds.count(graph, [array[0]], [{0: 1, 1: 0}])
system.step([0, 1])
system.step({0: 1, 1: 0})
system.step(pd.Series([0, 1]))
dds.pack("before.csv")  # type: ignore[arg-type]
dds.pack(graph)  # type: ignore[arg-type]
dds.pack(None)  # type: ignore[arg-type]
dds.VERM(graph).fit(1000, array)  # type: ignore[arg-type]

# PerVertex
by_label = {"a": 1, "b": 2}
dds.ThresholdSystem(graph, by_label)
dds.ThresholdSystem(graph, [1, 2])
dds.ThresholdSystem(graph, range(2))
dds.ThresholdSystem(graph, array[0])
dds.ThresholdSystem(graph, pd.Series([1, 2]))
system.sample(10, noise=0.2)
system.sample(10, noise=np.float32(0.2))
dds.adoption_snapshots(graph, {0: 1, 1: "never"}, never="never")
dds.ThresholdSystem(graph, "majority")  # type: ignore[arg-type]
dds.ThresholdSystem(graph, {1, 2})  # type: ignore[arg-type]
system.sample(10, noise=None)  # type: ignore[arg-type]
