title: lipidlab
author: the lipidlab authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, runs, lipidlab, tests, recipes, benchmarks]
bibtex_bibfiles: [book/references.bib]

# A bare `jupyter-book build .` runs the chapters itself. `lipidlab build` runs them through papermill instead.
execute:
  execute_notebooks: force
  timeout: -1
  stderr_output: remove

html:
  home_page_in_navbar: true

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  extra_extensions:
    - sphinx.ext.mathjax
    - sphinx-mathjax-offline
    - sphinx_exercise
    - lipidlab.runner.extension
  recursive_update: true
  config:
    nb_custom_formats:
      .py: [jupytext.reads, {fmt: "py:percent"}]
    nb_execution_raise_on_error: true
    nb_code_prompt_show: "Show the code"
    nb_code_prompt_hide: "Hide the code"
    html_static_path: [book/_static]
    html_css_files: [lipidlab.css]
    html_copy_source: false
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      show_toc_level: 1
