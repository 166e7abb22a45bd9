"""For the benchmark: the time from a click in the panel to the repainted figure. pytest runs it only by name."""

import json
import os
import statistics
from pathlib import Path

import nbformat
import pytest

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
CELL = """from k8slab import Cluster
cluster = Cluster.kubeadm()
cluster.sh("kubectl create deployment web --image=nginx --replicas=30")
cluster.panel(nodes=["node02"], taints=["a:NoExecute"])"""
# From the click until the frame after the one in which the taint's chip appears or goes.
CLICK = """async cell => {
    const drawn = () => cell.querySelector('.js-plotly-plot')?.textContent;
    const frame = () => new Promise(requestAnimationFrame);
    const before = drawn().includes('NoExecute'), start = performance.now();
    cell.querySelector('button.jupyter-button').click();
    while (!drawn() || drawn().includes('NoExecute') === before) await frame();
    await frame();
    return performance.now() - start;
}"""


@pytest.mark.browser
def test_measure(lab, open_notebook):
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=KERNEL), lab.folder / "t.ipynb"
    )
    notebook = open_notebook("t.ipynb")
    cell = notebook.run()
    cell.locator(".js-plotly-plot path.point").first.wait_for()
    evictions = []
    for _ in range(9):
        notebook.page.wait_for_timeout(1000)
        evictions.append(cell.evaluate(CLICK))  # 15 pods are evicted and replaced
        notebook.page.wait_for_timeout(1000)
        cell.get_by_role("button", name="Undo").click()
    assert notebook.page_errors == []
    Path(os.environ["K8SLAB_TIMING"]).write_text(json.dumps(statistics.median(evictions) / 1000), encoding="utf-8")
