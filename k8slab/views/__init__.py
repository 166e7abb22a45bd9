"""What the learner sees. The only layer that knows Plotly, widgets and HTML; each module loads on first use."""
