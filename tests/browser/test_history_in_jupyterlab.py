import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CELL = """from k8slab import Cluster
cluster = Cluster.kubeadm()
cluster.sh("kubectl run first --image=nginx; kubectl run second --image=nginx")
cluster.view.history()"""


def test_a_step_forward_repaints_the_sentence_and_the_picture(lab, open_notebook):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    document = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(document, lab.folder / "history.ipynb")
    notebook = open_notebook("history.ipynb")
    cell = notebook.run()
    picture = cell.locator(".js-plotly-plot")
    expect(picture).to_contain_text("first", timeout=60_000)
    expect(picture).not_to_contain_text("second")

    cell.locator("button:has(.fa-step-forward)").click()
    expect(cell).to_contain_text("second was placed on", timeout=60_000)
    expect(picture).to_contain_text("second", timeout=60_000)
    assert notebook.kernel_errors == notebook.page_errors == []
