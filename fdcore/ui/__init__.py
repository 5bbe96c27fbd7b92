"""What the pages share. The shell draws each page's title and the data and recipe pickers.

state: the data set and recipe. jobs: background work. widgets: values that outlive a page.
output: figures, tables and downloads. messages: errors, explanations and users' text.
recipe_form: widgets for the recipe's settings. labels: the words for them.
"""
