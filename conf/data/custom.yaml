# Every `data.*` key. The other files here start from this one; docs/data.md has examples.
path: null       # a file or a folder
name: null       # what runs are called; by default after the path
unlabelled: null # more texts, without labels, for model=distilled

# Reading. Null means "find it out". Columns go by name, or by position from 0.
text: null       # the text column, or a list of columns to join
label: null
encoding: null
delimiter: null  # tab, or the characters between fields
header: null     # true or false
sheet: null      # of a workbook, by name or position
strip: null      # regular expressions to cut from every text, in training and in prediction

# Tables.
kind: auto       # auto, text or table
names: null      # column names for a file without a header
columns: null    # the feature columns; by default all but the label and ids
ignore: null     # columns that are not features
grades: null     # ordered grades from best to worst, or a score for each
decimal: null    # point or comma, where a number such as 1,234 could mean either
merge_by: null   # an id column: rows with the same id become one row of means

# Classes.
classes: null    # keep only these
per_class: null  # draw this many rows of each class: a count, a list in the order of `classes`, or a mapping
draw: 0          # the seed of that draw
positive: null   # the positive label of a binary task
scores: null     # a score for each label

# Values for the keys above that name columns or labels. Each is used if its key is null and the
# data has those columns or labels, so that a study also runs on other data.
where_they_fit: null

# Where a named corpus is looked for when there is no path, in this order.
sample: null     # a file bundled with wenbench
local: null      # its place inside the folder that WENBENCH_CORPORA names
url: null        # the address of a folder that holds `files`
files: null      # the files to download, each with its git blob id
source: null     # where to get it, for the message when it is not found
note: null       # said in every run, such as the corpus's terms
mark: null       # a regular expression in its texts, by which a bare data.path is known to be this corpus
