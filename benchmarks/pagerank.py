"""PageRank of a large web-like graph, against igraph: CPU time, peak memory and error.

    python -m benchmarks.pagerank [--pages N] [--links N]

Each side runs in a process of its own, on one thread. It needs Linux or macOS.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SITE_SIZE = 500


def web_like(pages, links):
    """Most links stay within their site, a few pages get most, and a tenth have none out.

    Sites matter: on a graph without them the power method converges in a few steps.
    """
    random = np.random.default_rng(0)
    count = round(links * 1.25)
    sources = random.integers(0, pages, count, dtype=np.int32)
    sources = sources[sources % 10 != 9]
    skew = random.random(len(sources)) ** 2
    near = np.minimum(sources - sources % SITE_SIZE + skew * SITE_SIZE, pages - 1)
    targets = np.where(random.random(len(sources)) < 0.9, near, skew * pages).astype(np.int64)
    keys = np.sort((sources.astype(np.int64) * pages + targets)[sources != targets])
    keys = random.permutation(keys[np.diff(keys, prepend=-1) > 0])[:links]
    return np.array(np.divmod(np.sort(keys), pages), np.int32)


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def run_step(step, folder, pages, links):
    if step == "graph":
        np.save(folder / "links.npy", edges := web_like(pages, links))
        return {"links": edges.shape[1]}
    edges = np.load(folder / "links.npy")
    if step == "igraph":
        import igraph

        # Building igraph's graph is not timed; building ours is.
        graph = igraph.Graph(pages, edges.T, directed=True)
        start = time.process_time()
        ranks = graph.pagerank(damping=0.85)
    else:
        from lagotto.focus.pagerank import link_graph, pagerank

        start = time.process_time()
        ranks = pagerank(link_graph(*edges, pages))
    seconds = time.process_time() - start
    np.save(folder / f"{step}.npy", ranks)
    return {"seconds": seconds, "megabytes": peak_megabytes()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--links", type=int, default=20_000_000)
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.step:
        print(json.dumps(run_step(given.step[0], Path(given.step[1]), given.pages, given.links)))
        return
    command = [sys.executable, "-m", "benchmarks.pagerank", *sys.argv[1:], "--step"]
    alone = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        graph, ours, theirs = (
            json.loads(subprocess.check_output([*command, step, folder], env=alone))
            for step in ("graph", "lagotto", "igraph")
        )
        error = np.abs(np.load(f"{folder}/lagotto.npy") - np.load(f"{folder}/igraph.npy")).sum()
    ratio = ours["seconds"] / theirs["seconds"]
    print(f"{given.pages:,} pages, {graph['links']:,} links")
    for name, side in (("lagotto", ours), ("igraph", theirs)):
        print(f"{name:8} {side['seconds']:5.1f} s  {side['megabytes']:5.0f} MB")
    print(f"time ratio {ratio:.2f}, L1 error {error:.1e}")
    sys.exit(bool(ratio > 1.5 or ours["megabytes"] >= 1000 or error >= 1e-6))


if __name__ == "__main__":
    main()
