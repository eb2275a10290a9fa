"""Reports: the terminal, Markdown, JSON, HTML and LaTeX."""
