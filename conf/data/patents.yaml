defaults: [custom, _self_]

name: patents
sample: patents.tsv
note: These patent abstracts are a model-written, model-labelled sample, not a benchmark.
