import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

# Where the drawn myapp pods are on the screen: each counts for the nearest node name to its left.
PLACEMENT = """cell => {
    const left = element => element.getBoundingClientRect().left;
    const names = [...cell.querySelectorAll('.js-plotly-plot text')].filter(t => t.textContent.startsWith('k8s-'));
    const counts = {};
    for (const pod of cell.querySelectorAll('.js-plotly-plot path.point')) {
        if (!pod.__data__.htx?.includes('myapp')) continue;
        const node = names.filter(name => left(name) < left(pod) + 5).at(-1).textContent;
        counts[node] = (counts[node] ?? 0) + 1;
    }
    return Object.entries(counts).sort().map(([node, count]) => `${node} ${count}`).join(', ');
}"""


@pytest.mark.parametrize(("lang", "undo"), [("en", "Undo"), ("zh", "撤销")])
def test_the_noexecute_toggle_empties_the_node(open_notebook, lang, undo):
    notebook = open_notebook(f"notebooks/{lang}/05-noexecute.ipynb")
    cell = notebook.run(until="cluster.panel(")
    assert notebook.kernel_errors == []

    def wait_for(placement):
        condition = f"([cell, wanted]) => ({PLACEMENT})(cell) === wanted"
        notebook.page.wait_for_function(condition, arg=[cell.element_handle(), placement], timeout=60_000)

    wait_for("k8s-node01 3, k8s-node02 3")
    toggle = cell.locator('button[title*="taint node k8s-node02 check-mem=memdb:NoExecute"]')
    toggle.click()
    wait_for("k8s-node01 6")
    expect(cell).to_contain_text("$ kubectl taint node k8s-node02 check-mem=memdb:NoExecute")
    expect(toggle).to_contain_class("mod-active")

    cell.get_by_role("button", name=undo).click()
    wait_for("k8s-node01 3, k8s-node02 3")
    expect(toggle).not_to_contain_class("mod-active")
    assert notebook.page_errors == []
