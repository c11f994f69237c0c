defaults: [custom, _self_]

name: grants
sample: grants.csv
note: These proposals and grades are synthetic, drawn by a model-written script. They are not a benchmark.
merge_by: 0
