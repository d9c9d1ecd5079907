"""HTML and Plotly figures. Nothing here imports Gradio."""
